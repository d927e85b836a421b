//! The times of two variants against each other, a mark for each level.

use std::collections::HashSet;

use plotters::prelude::*;

use super::axis::Axis;
use super::canvas::{Drawn, INK, Pen, Pixel, document, frame};

const HEIGHT: u32 = 500;
const MAX_MARKS: usize = 1500;

/// A time is `None` for a level that is not proved.
pub fn scatter(names: [&str; 2], levels: &[[Option<f64>; 2]]) -> Drawn {
    let times = levels.iter().flatten().flatten().copied();
    let axis = Axis::log_seconds(times).with_beyond("no proof");
    let ends = axis.range();
    document(HEIGHT, |canvas| {
        let pixel = frame(canvas, HEIGHT, (axis.clone(), names[0]), (axis, names[1]))?;
        let diagonal = [ends.start, ends.end].map(|time| pixel((time, time)));
        canvas.draw(&PathElement::new(diagonal, INK))?;
        let mark = |&[x, y]: &[Option<f64>; 2]| {
            let place = pixel((x.unwrap_or(ends.end), y.unwrap_or(ends.end)));
            (place, x.is_some() && y.is_some())
        };
        for (place, both_prove) in thinned(levels.iter().map(mark).collect()) {
            let style = if both_prove {
                Pen(0).colour().mix(0.75).filled()
            } else {
                Pen(1).colour().stroke_width(2)
            };
            canvas.draw(&Circle::new(place, 4, style))?;
        }
        Ok(())
    })
}

/// Keeps one mark in each square of a grid just coarse enough, so crowds thin and outliers stay.
fn thinned(mut marks: Vec<(Pixel, bool)>) -> Vec<(Pixel, bool)> {
    let mut square = 1;
    while marks.len() > MAX_MARKS {
        let mut taken = HashSet::new();
        marks.retain(|&((x, y), kind)| taken.insert((x / square, y / square, kind)));
        square += 1;
    }
    marks
}
