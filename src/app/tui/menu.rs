//! A box of choices over the screen, and the list of keys.

use ratatui::buffer::Buffer;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::symbols::border;
use ratatui::widgets::{Block, Clear, Widget};

use super::board::{Look, window};
use super::frame::write_choice;

const ASCII_BORDER: border::Set = border::Set {
    top_left: "+",
    top_right: "+",
    bottom_left: "+",
    bottom_right: "+",
    vertical_left: "|",
    vertical_right: "|",
    horizontal_top: "-",
    horizontal_bottom: "-",
};

pub struct Menu<A> {
    title: &'static str,
    /// A line without an action is only read.
    lines: Vec<(String, Option<A>)>,
    selected: usize,
}

impl<A: Default> Menu<A> {
    pub fn new(title: &'static str, choices: impl IntoIterator<Item = (impl ToString, A)>) -> Self {
        let line = |(text, action)| (ToString::to_string(&text), Some(action));
        Self {
            title,
            lines: choices.into_iter().map(line).collect(),
            selected: 0,
        }
    }

    pub fn page(title: &'static str, text: &str) -> Self {
        Self {
            title,
            lines: text.lines().map(|line| (line.into(), None)).collect(),
            selected: 0,
        }
    }

    /// Gives an action when the menu closes: the default one if none was chosen.
    pub fn press(&mut self, key: KeyCode) -> Option<A> {
        let is_page = self.lines[self.selected].1.is_none();
        match key {
            _ if move_selection(&mut self.selected, self.lines.len(), key) => None,
            KeyCode::Enter | KeyCode::Char(' ') if !is_page => self.lines[self.selected].1.take(),
            _ => (is_page || key == KeyCode::Esc).then(A::default),
        }
    }

    pub fn draw(&self, look: Look, buffer: &mut Buffer) {
        let widths = self.lines.iter().map(|(text, _)| text.chars().count());
        let fit = |wanted: usize, room: u16| wanted.min(room.into()) as u16;
        let screen = buffer.area;
        let width = fit(widths.fold(self.title.len(), usize::max) + 6, screen.width);
        let height = fit(self.lines.len() + 2, screen.height);
        let (x, y) = ((screen.width - width) / 2, (screen.height - height) / 2);
        let area = Rect::new(x, y, width, height);
        let border = if look.is_ascii {
            ASCII_BORDER
        } else {
            border::ROUNDED
        };
        let block = Block::bordered()
            .border_set(border)
            .title(format!(" {} ", self.title));
        let inner = block.inner(area);
        Clear.render(area, buffer);
        block.render(area, buffer);
        let (shown, _) = window(self.lines.len(), inner.height.into(), self.selected);
        for (row, index) in inner.rows().zip(shown) {
            let (text, action) = &self.lines[index];
            let is_selected = index == self.selected && action.is_some();
            write_choice(buffer, row, &format!(" {text}"), Style::new(), is_selected);
        }
    }
}

/// Says whether `key` is one that moves through a list.
pub fn move_selection(selected: &mut usize, count: usize, key: KeyCode) -> bool {
    let change = match key {
        KeyCode::Up | KeyCode::Char('k') => -1,
        KeyCode::Down | KeyCode::Char('j') => 1,
        KeyCode::PageUp => -10,
        KeyCode::PageDown => 10,
        KeyCode::Home => isize::MIN,
        KeyCode::End => isize::MAX,
        _ => return false,
    };
    *selected = selected
        .saturating_add_signed(change)
        .min(count.saturating_sub(1));
    true
}
