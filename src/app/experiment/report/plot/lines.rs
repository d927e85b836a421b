//! Plots of a few lines, with a key below them.

use itertools::Itertools;
use plotters::prelude::Ranged;
use plotters::style::text_anchor::HPos;

use super::axis::Axis;
use super::canvas::{Canvas, Drawn, Pen, Pixel, PlotError, document, frame, label};
use crate::job::BoundsAt;

const HEIGHT: u32 = 300;
const KEY_ROW: u32 = 20;
const PIXELS_BETWEEN_MARKS: i32 = 70;

type Point = (f64, f64);
/// A name, and points from left to right.
type Line<'a> = (&'a str, Vec<Point>);

/// For each name, how many of its times are within each time.
pub fn proved_by_time(variants: &[(&str, Vec<f64>)]) -> Drawn {
    let x = Axis::log_seconds(variants.iter().flat_map(|(_, times)| times).copied());
    let end = x.range().end;
    let lines = variants.iter().map(|(name, times)| {
        let times = times.iter().copied().sorted_by(f64::total_cmp);
        let counts = times.zip((1..).map(f64::from));
        (*name, steps([(0.0, 0.0)].into_iter().chain(counts), end))
    });
    let lines: Vec<_> = lines.collect();
    let y = Axis::counts(highest(&lines));
    plot((x, "time for each level"), (y, "levels proved"), &lines)
}

/// The number of states at each depth, on each side.
pub fn layers(forward: &[u64], backward: &[u64]) -> Drawn {
    let sides = [("forward", forward), ("backward", backward)];
    let lines = sides.map(|(name, sizes)| {
        let points = sizes.iter().enumerate().filter(|&(_, &size)| size > 0);
        let points = points.map(|(depth, &size)| (depth as f64, size as f64));
        (name, points.collect())
    });
    let x = Axis::counts(forward.len().max(backward.len()) as f64 - 1.0);
    let y = Axis::log_counts(highest(&lines));
    plot((x, "depth"), (y, "states in the layer"), &lines)
}

/// The lower bound and the best solution's length, in `unit`, up to the time `end`.
pub fn bounds(history: &[BoundsAt], end: f64, unit: &str) -> Drawn {
    let times = history.iter().map(|at| at.seconds);
    let end = times.clone().fold(end, f64::max);
    let line = |bound: fn(&BoundsAt) -> Option<u64>| {
        let point = |at: &BoundsAt| Some((at.seconds, bound(at)? as f64));
        steps(history.iter().filter_map(point), end)
    };
    let lines = [
        ("lower bound", line(|at| Some(at.lower))),
        ("best solution", line(|at| at.upper)),
    ];
    let x = Axis::log_seconds(times.chain([end]).filter(|&time| time > 0.0));
    plot((x, "time"), (Axis::counts(highest(&lines)), unit), &lines)
}

/// Holds each value until the next, and the last until `end`.
fn steps(changes: impl Iterator<Item = Point>, end: f64) -> Vec<Point> {
    let mut points: Vec<Point> = Vec::new();
    for (x, y) in changes {
        points.extend(points.last().map(|&(_, before)| (x, before)));
        points.push((x, y));
    }
    points.extend(points.last().map(|&(_, last)| (end, last)));
    points
}

fn highest(lines: &[Line]) -> f64 {
    let points = lines.iter().flat_map(|(_, points)| points);
    points.map(|&(_, y)| y).fold(0.0, f64::max)
}

fn plot(x: (Axis, &str), y: (Axis, &str), lines: &[Line]) -> Drawn {
    document(HEIGHT + KEY_ROW * lines.len() as u32 + 8, |canvas| {
        let pixel = frame(canvas, HEIGHT, x, y)?;
        for (index, (name, points)) in lines.iter().enumerate() {
            let pixels: Vec<_> = points.iter().copied().map(&pixel).collect();
            let (pen, pixels) = (Pen(index), thinned(&pixels));
            pen.line(canvas, &pixels)?;
            // Each line starts its marks elsewhere, so that equal lines do not hide each other's.
            let offset = PIXELS_BETWEEN_MARKS * index as i32 / lines.len() as i32;
            for place in places_for_marks(&pixels, offset) {
                pen.mark(canvas, place)?;
            }
            let note = if points.is_empty() { " (none)" } else { "" };
            key_row(canvas, pen, &format!("{name}{note}"))?;
        }
        Ok(())
    })
}

fn key_row(canvas: &Canvas, pen: Pen, name: &str) -> Result<(), PlotError> {
    let y = (HEIGHT + KEY_ROW * pen.0 as u32 + 14) as i32;
    pen.line(canvas, &[(44, y), (72, y)])?;
    pen.mark(canvas, (58, y))?;
    label(canvas, name, (80, y), HPos::Left)
}

/// The same picture from at most four points in each column of pixels.
fn thinned(pixels: &[Pixel]) -> Vec<Pixel> {
    let mut kept = Vec::new();
    for column in pixels.chunk_by(|one, other| one.0 == other.0) {
        let (first, last) = (column[0], column[column.len() - 1]);
        let extremes = column.iter().min().into_iter().chain(column.iter().max());
        kept.push(first);
        kept.extend(extremes.filter(|&&pixel| pixel != first && pixel != last));
        kept.push(last);
    }
    kept.dedup();
    kept
}

/// Evenly spaced places on a line; on a line too short for that, its end.
fn places_for_marks(pixels: &[Pixel], offset: i32) -> Vec<Pixel> {
    let mut places = Vec::new();
    let mut x = pixels.first().map_or(0, |first| first.0) + offset;
    for (&(left, from), &(right, to)) in pixels.iter().tuple_windows() {
        while left < right && x < right {
            places.push((x, from + (to - from) * (x - left) / (right - left)));
            x += PIXELS_BETWEEN_MARKS;
        }
    }
    if places.is_empty() {
        places.extend(pixels.last());
    }
    places
}
