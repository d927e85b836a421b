//! The list of levels, with a preview of the selected one.

use std::collections::HashMap;
use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};

use super::board::{Look, Scenery, window};
use super::frame::{Frame, write_choice};
use super::menu::move_selection;
use crate::app::library::Standing;
use crate::app::play::{Game, Item, Progress, Shelf};

const KEYS: &str = "up/down choose  Enter play  v replay  c collections  ? help  Esc menu  q quit";
const LIST_WIDTH: u16 = 42;

pub struct List {
    pub shelf: Shelf,
    pub selected: usize,
    /// What was found out of the levels that have been on the screen.
    pub marks: HashMap<usize, &'static str>,
}

impl List {
    pub fn new(shelf: Shelf) -> Self {
        Self {
            shelf,
            selected: 0,
            marks: HashMap::new(),
        }
    }

    pub fn item(&self) -> Option<&Item> {
        self.shelf.items.get(self.selected)
    }

    pub fn press(&mut self, key: KeyCode) {
        move_selection(&mut self.selected, self.shelf.items.len(), key);
    }

    pub fn frame(&self) -> Frame {
        let flaw = self.item().and_then(|item| item.entry.error());
        Frame {
            title: self.shelf.name.clone(),
            figures: format!("{} of {}", self.selected + 1, self.shelf.items.len()),
            message: (flaw.unwrap_or_default(), Style::new()),
            keys: KEYS,
        }
    }

    pub fn draw(&mut self, progress: &mut Progress, look: Look, area: Rect, buffer: &mut Buffer) {
        let list = Rect {
            width: LIST_WIDTH.min(area.width / 2 + 8).min(area.width),
            ..area
        };
        let (shown, _) = window(self.shelf.items.len(), area.height.into(), self.selected);
        for (row, index) in list.rows().zip(shown) {
            let entry = &self.shelf.items[index].entry;
            let look_up = || match entry.valid().map(|level| progress.known(level).standing()) {
                Some(Standing::Optimal | Standing::Solved) => "solved",
                Some(Standing::Unsolvable) => "lost",
                Some(Standing::Trivial) => "trivial",
                Some(Standing::Unsolved) => "",
                None => "invalid",
            };
            let mark = *self.marks.entry(index).or_insert_with(look_up);
            let style = if mark == "solved" {
                look.paint(Color::Green)
            } else {
                Style::new()
            };
            let text = format!("{:>4} {mark:<7} {}", entry.number, entry.title);
            write_choice(buffer, row, &text, style, index == self.selected);
        }
        let Some(level) = self.item().and_then(|item| item.entry.valid()) else {
            return;
        };
        let preview = Rect {
            x: list.right() + 1,
            width: (area.width - list.width).saturating_sub(1),
            ..area
        };
        let look = Look {
            is_compact: look.is_compact || 2 * level.width() > preview.width.into(),
            ..look
        };
        let game = Game::new(Arc::new(level.clone()));
        Scenery::new(&game).draw(&game, &[], level.player(), look, preview, buffer);
    }
}
