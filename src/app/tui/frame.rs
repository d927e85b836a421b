//! What every screen has: a title, a line of figures, a message, and the keys.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use crate::app::words::counted;
use crate::format::{Entry, printable};

/// Where the window is lower than this, the title and the spare line of the message give way.
const ROOMY_HEIGHT: u16 = 12;

pub struct Frame {
    pub title: String,
    /// As in `keys`, two spaces part the items, and each is kept on one line.
    pub figures: String,
    pub message: (String, Style),
    pub keys: &'static str,
}

impl Frame {
    /// Returns the area that is left in the middle.
    pub fn draw(&self, buffer: &mut Buffer) -> Rect {
        let area = buffer.area;
        let (width, is_roomy) = (usize::from(area.width), area.height >= ROOMY_HEIGHT);
        let mut keys = wrap(self.keys, "  ", width);
        keys.truncate(if is_roomy { 3 } else { 1 });
        // The message has its lines even when it is empty, so that the board stays where it is.
        let mut message = wrap(&printable(&self.message.0), " ", width);
        let (fewest, most) = if is_roomy { (2, 4) } else { (1, 2) };
        message.resize(message.len().clamp(fewest, most), String::new());
        let title = is_roomy.then(|| (self.title.clone(), Style::new().bold()));
        let figures = wrap(&self.figures, "  ", width);
        let mut top = Vec::from_iter(title);
        top.extend(figures.into_iter().take(2).map(|line| (line, Style::new())));
        let bottom: Vec<_> = (message.into_iter().map(|line| (line, self.message.1)))
            .chain(keys.into_iter().map(|line| (line, Style::new().dim())))
            .collect();
        let taken = (top.len() + bottom.len()) as u16;
        let middle = area.height.saturating_sub(taken);
        let band = |y, height| Rect { y, height, ..area };
        let below = top.len() as u16 + middle;
        for (y, (text, style)) in (0..).zip(&top).chain((below..).zip(&bottom)) {
            write(buffer, band(y, 1), text, *style);
        }
        band(top.len() as u16, middle).intersection(area)
    }
}

/// One line, cut to its area. Whatever the text holds, it stays text.
fn write(buffer: &mut Buffer, area: Rect, text: &str, style: Style) {
    let area = area.intersection(buffer.area);
    if !area.is_empty() {
        buffer.set_stringn(area.x, area.y, printable(text), area.width.into(), style);
    }
}

/// A line of a list, behind the cursor if it is selected.
pub fn write_choice(buffer: &mut Buffer, row: Rect, text: &str, style: Style, is_selected: bool) {
    match is_selected {
        true => write(buffer, row, &format!(">{text}"), style.bold()),
        false => write(buffer, row, &format!(" {text}"), style),
    }
}

/// Breaks lines only at a `gap`.
fn wrap(text: &str, gap: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for piece in text.split(gap) {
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
    counted(count, "push")
}
