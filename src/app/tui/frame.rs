//! What every screen has: a title, a line of figures, a message, and the keys.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use crate::format::{Entry, printable};

/// Where the window is lower than this, the title and the spare line of the message give way.
const ROOMY_HEIGHT: u16 = 12;

#[derive(Default)]
pub struct Frame {
    pub title: String,
    pub figures: String,
    pub message: (String, Style),
    /// Each is kept on one line.
    pub keys: &'static [&'static str],
}

impl Frame {
    /// Returns the area that is left in the middle.
    pub fn draw(&self, buffer: &mut Buffer) -> Rect {
        let area = buffer.area;
        let (width, is_roomy) = (usize::from(area.width), area.height >= ROOMY_HEIGHT);
        let mut keys = wrap(self.keys.iter().copied(), "  ", width);
        keys.truncate(if is_roomy { 3 } else { 1 });
        // The message has its lines even when it is empty, so that the board stays where it is.
        let mut message = wrap(printable(&self.message.0).split(' '), " ", width);
        message.resize(
            message
                .len()
                .clamp(if is_roomy { 2 } else { 1 }, if is_roomy { 4 } else { 2 }),
            String::new(),
        );
        let title = is_roomy.then(|| (self.title.clone(), Style::new().bold()));
        let figures = wrap(self.figures.split("  "), "  ", width)
            .into_iter()
            .take(2);
        let top: Vec<_> = title
            .into_iter()
            .chain(figures.map(|line| (line, Style::new())))
            .collect();
        let bottom: Vec<_> = (message.into_iter().map(|line| (line, self.message.1)))
            .chain(keys.into_iter().map(|line| (line, Style::new().dim())))
            .collect();
        let middle = area
            .height
            .saturating_sub((top.len() + bottom.len()) as u16);
        let below = top.len() as u16 + middle;
        for (y, (text, style)) in (0..).zip(&top).chain((below..).zip(&bottom)) {
            write(
                buffer,
                Rect {
                    y,
                    height: 1,
                    ..area
                },
                text,
                *style,
            );
        }
        Rect {
            y: top.len() as u16,
            height: middle,
            ..area
        }
        .intersection(area)
    }
}

/// One line, cut to its area. Whatever the text holds, it stays text.
pub fn write(buffer: &mut Buffer, area: Rect, text: &str, style: Style) {
    let area = area.intersection(buffer.area);
    if !area.is_empty() {
        buffer.set_stringn(area.x, area.y, printable(text), area.width.into(), style);
    }
}

fn wrap<'a>(pieces: impl Iterator<Item = &'a str>, gap: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for piece in pieces {
        match lines.last_mut() {
            Some(line) if line.chars().count() + gap.len() + piece.chars().count() <= width => {
                line.extend([gap, piece])
            }
            _ => lines.push(piece.into()),
        }
    }
    lines
}

pub fn level_name(entry: &Entry) -> String {
    match entry.title.as_str() {
        "" => format!("Level {}", entry.number),
        title => format!("Level {}: {title}", entry.number),
    }
}

pub fn pushes(count: u64) -> String {
    format!("{count} {}", if count == 1 { "push" } else { "pushes" })
}
