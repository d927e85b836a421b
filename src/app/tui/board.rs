//! Draws a position. Every tile has a sign of its own, so nothing rests on colour alone.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};

use crate::app::play::Game;
use crate::level::Square;

#[derive(Clone, Copy, Debug)]
pub struct Look {
    pub is_ascii: bool,
    pub has_colour: bool,
    pub is_compact: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tile {
    Floor,
    Wall,
    Goal,
    Box,
    Placed,
    Player,
    PlayerOnGoal,
    Dead,
    Hinted,
    Destination,
    Walk,
}

impl Look {
    pub fn paint(self, colour: Color) -> Style {
        if self.has_colour {
            Style::new().fg(colour)
        } else {
            Style::new()
        }
    }

    pub fn sign(self, tile: Tile) -> &'static str {
        let signs = match tile {
            Tile::Floor => ["  ", " ", "  ", " "],
            Tile::Wall => ["▒▒", "▒", "##", "#"],
            Tile::Goal => ["··", "·", ". ", "."],
            Tile::Box => ["[]", "□", "$ ", "$"],
            Tile::Placed => ["██", "■", "* ", "*"],
            Tile::Player => ["@ ", "@", "@ ", "@"],
            Tile::PlayerOnGoal => ["@·", "+", "+ ", "+"],
            Tile::Dead => ["XX", "X", "X ", "X"],
            Tile::Hinted => ["??", "?", "? ", "?"],
            Tile::Destination => ["!!", "!", "! ", "!"],
            Tile::Walk => ["o ", "o", "o ", "o"],
        };
        signs[2 * usize::from(self.is_ascii) + usize::from(self.is_compact)]
    }

    fn style(self, tile: Tile) -> Style {
        match tile {
            Tile::Floor | Tile::Wall => Style::new(),
            Tile::Goal | Tile::Placed => self.paint(Color::Green),
            Tile::Box => self.paint(Color::Yellow).bold(),
            Tile::Player | Tile::PlayerOnGoal | Tile::Walk => self.paint(Color::Cyan).bold(),
            Tile::Dead => self.paint(Color::Red).reversed(),
            Tile::Hinted | Tile::Destination => self.paint(Color::Magenta).reversed(),
        }
    }
}

/// What of a level never moves.
pub struct Scenery {
    rows: Vec<String>,
    /// Of the longest number; 0 without numbers.
    digits: usize,
}

impl Scenery {
    pub fn new(game: &Game) -> Self {
        let level = &game.level;
        let numbers = (0..level.boxes().len()).map(|index| level.box_number(index));
        let highest = numbers.max().filter(|_| level.is_numbered());
        Self {
            rows: level.rows(),
            digits: highest.map_or(0, |number| number.to_string().len()),
        }
    }

    /// The tile, and its number or 0.
    fn tile(&self, game: &Game, square: Square) -> (Tile, u64) {
        let level = &game.level;
        if !level.is_floor(square) {
            let tile = match self.rows[square.y].as_bytes().get(square.x) {
                Some(b'#') => Tile::Wall,
                Some(b'*') => Tile::Placed,
                Some(b'$') => Tile::Box,
                Some(b'.') => Tile::Goal,
                _ => Tile::Floor,
            };
            return (tile, 0);
        }
        let goal = level.goals().binary_search(&square).ok();
        let goal = goal.map(|goal| level.goal_number(goal));
        match (game.box_at(square), square == game.situation().player, goal) {
            (Some(index), ..) if game.is_placed(index) => (Tile::Placed, level.box_number(index)),
            (Some(index), ..) => (Tile::Box, level.box_number(index)),
            (None, true, Some(number)) => (Tile::PlayerOnGoal, number),
            (None, true, None) => (Tile::Player, 0),
            (None, false, Some(number)) => (Tile::Goal, number),
            (None, false, None) => (Tile::Floor, 0),
        }
    }

    /// A level that does not fit is scrolled to `focus`. `marks` replace the tiles under them.
    pub fn draw(
        &self,
        game: &Game,
        marks: &[(Square, Tile)],
        focus: Square,
        look: Look,
        area: Rect,
        buffer: &mut Buffer,
    ) {
        let look = Look {
            is_compact: look.is_compact || self.digits > 0,
            ..look
        };
        let width = if look.is_compact { 1 + self.digits } else { 2 };
        let (columns, left) = window(game.level.width(), usize::from(area.width) / width, focus.x);
        let (rows, top) = window(game.level.height(), area.height.into(), focus.y);
        let mut put = |square: Square, tile: Option<Tile>| {
            let (own, number) = self.tile(game, square);
            let tile = tile.unwrap_or(own);
            let text = match tile {
                Tile::Wall if self.digits > 0 => look.sign(tile).repeat(width),
                _ if number > 0 && self.digits > 0 => format!("{}{number}", look.sign(tile)),
                _ => look.sign(tile).into(),
            };
            let x = area.x + ((left + square.x - columns.start) * width) as u16;
            let y = area.y + (top + square.y - rows.start) as u16;
            buffer.set_stringn(x, y, text, width, look.style(tile));
        };
        for y in rows.clone() {
            columns.clone().for_each(|x| put(Square { x, y }, None));
        }
        let is_shown = |square: &Square| columns.contains(&square.x) && rows.contains(&square.y);
        for &(square, tile) in marks.iter().filter(|(square, _)| is_shown(square)) {
            put(square, Some(tile));
        }
    }
}

/// The part of `size` that is shown in `room`, and the margin before it.
pub fn window(size: usize, room: usize, focus: usize) -> (std::ops::Range<usize>, usize) {
    if size <= room {
        return (0..size, (room - size) / 2);
    }
    let first = focus.saturating_sub(room / 2).min(size - room);
    (first..first + room, 0)
}
