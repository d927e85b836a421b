//! What all plots share: the SVG document, the frame with its axes, colours, marks and labels.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::Axis;
use crate::app::experiment::report::words;

pub type PlotError = DrawingAreaErrorKind<std::io::Error>;
/// An SVG document.
pub type Drawn = Result<String, PlotError>;
pub type Pixel = (i32, i32);
pub type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub const WIDTH: u32 = 560;
/// The most characters of a label that fit across a plot.
const LABEL: usize = 60;
/// Has a contrast of about 4.5 with both white and black.
pub const INK: RGBColor = RGBColor(0x76, 0x76, 0x76);

/// The number of lines that one plot can tell apart.
pub const MAX_LINES: usize = 8;
const COLOURS: [RGBColor; MAX_LINES] = [
    RGBColor(0x2b, 0x83, 0xd6),
    RGBColor(0xdd, 0x64, 0x10),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x5f, 0xa5),
    RGBColor(0xb0, 0x8a, 0x00),
    RGBColor(0x8d, 0x70, 0xe0),
    RGBColor(0x1a, 0x9f, 0xb5),
    RGBColor(0xe0, 0x48, 0x55),
];

pub fn document(height: u32, draw: impl FnOnce(&Canvas) -> Result<(), PlotError>) -> Drawn {
    let mut svg = String::new();
    {
        let canvas = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
        draw(&canvas)?;
        canvas.present()?;
    }
    Ok(svg)
}

/// Draws the axes in the top `height` pixels, and gives the way from values to pixels.
pub fn frame(
    canvas: &Canvas,
    height: u32,
    (x, x_title): (Axis, &str),
    (y, y_title): (Axis, &str),
) -> Result<impl Fn((f64, f64)) -> Pixel + use<>, PlotError> {
    let (top, _) = canvas.split_vertically(height);
    let mut chart = ChartBuilder::on(&top)
        .margin_top(12)
        .margin_right(36)
        .x_label_area_size(46)
        .y_label_area_size(80)
        .build_cartesian_2d(x, y)?;
    chart
        .configure_mesh()
        .x_desc(words::clipped(x_title, LABEL))
        .y_desc(words::clipped(y_title, LABEL))
        .label_style(font())
        .axis_desc_style(font())
        .axis_style(INK)
        .bold_line_style(INK.mix(0.25))
        .draw()?;
    let coordinates = chart.as_coord_spec().clone();
    Ok(move |point| coordinates.translate(&point))
}

/// Writes text that starts, or with `HPos::Right` ends, at a pixel.
pub fn label(canvas: &Canvas, text: &str, at: Pixel, anchor: HPos) -> Result<(), PlotError> {
    let style = font().pos(Pos::new(anchor, VPos::Center));
    canvas.draw_text(&words::clipped(text, LABEL), &style, at)
}

fn font() -> TextStyle<'static> {
    ("sans-serif", 16.5).into_font().color(&INK)
}

/// A colour and a mark, both of which differ among the first [`MAX_LINES`].
#[derive(Clone, Copy)]
pub struct Pen(pub usize);

impl Pen {
    pub fn colour(self) -> RGBColor {
        COLOURS[self.0 % MAX_LINES]
    }

    pub fn line(self, canvas: &Canvas, pixels: &[Pixel]) -> Result<(), PlotError> {
        canvas.draw(&PathElement::new(pixels, self.colour().stroke_width(2)))
    }

    pub fn mark(self, canvas: &Canvas, (x, y): Pixel) -> Result<(), PlotError> {
        let corners: &[Pixel] = match self.0 % MAX_LINES {
            0 => return canvas.draw(&Circle::new((x, y), 5, self.colour().filled())),
            1 => &[(-4, -4), (4, -4), (4, 4), (-4, 4)],
            2 => &[(0, -7), (6, 4), (-6, 4)],
            3 => &[(0, -7), (6, 0), (0, 7), (-6, 0)],
            4 => &[(0, 7), (6, -4), (-6, -4)],
            5 => &[(-5, -6), (5, -6), (-5, 6), (5, 6)],
            6 => return canvas.draw(&Circle::new((x, y), 5, self.colour().stroke_width(2))),
            _ => return canvas.draw(&Cross::new((x, y), 5, self.colour().stroke_width(2))),
        };
        let corners: Vec<_> = corners.iter().map(|(dx, dy)| (x + dx, y + dy)).collect();
        canvas.draw(&Polygon::new(corners, self.colour()))
    }
}
