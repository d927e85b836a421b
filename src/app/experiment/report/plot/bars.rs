//! A bar for each variant: the levels that it proves, and those that it only solves.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{Drawn, INK, Pen, WIDTH, document, label};
use crate::app::experiment::report::words;

const ROW: i32 = 46;
const MARGIN: i32 = 8;
/// The characters that fit beside the counts.
const NAME: usize = 44;

pub struct Coverage<'a> {
    pub name: &'a str,
    pub proved: usize,
    pub solved: usize,
}

/// The full width stands for `levels`.
pub fn coverage(bars: &[Coverage], levels: usize) -> Drawn {
    let right = WIDTH as i32 - MARGIN;
    let x = |count: usize| {
        let fraction = count.min(levels) as f64 / levels.max(1) as f64;
        MARGIN + (fraction * f64::from(right - MARGIN)).round() as i32
    };
    document(bars.len() as u32 * ROW as u32 + 4, |canvas| {
        let colour = Pen(0).colour();
        for (bar, top) in bars.iter().zip((0..).step_by(ROW as usize)) {
            let counts = match bar.solved {
                0 => format!("{} of {levels}", bar.proved),
                solved => format!("{} + {solved} of {levels}", bar.proved),
            };
            let name = words::clipped(bar.name, NAME);
            label(canvas, &name, (MARGIN, top + 14), HPos::Left)?;
            label(canvas, &counts, (right, top + 14), HPos::Right)?;
            let parts = [
                (0, levels, INK.mix(0.15).filled()),
                (0, bar.proved, colour.filled()),
                (bar.proved, bar.proved + bar.solved, colour.into()),
            ];
            for (from, to, style) in parts.into_iter().filter(|(from, to, _)| from < to) {
                let corners = [(x(from), top + 26), (x(to), top + 42)];
                canvas.draw(&Rectangle::new(corners, style))?;
            }
        }
        Ok(())
    })
}
