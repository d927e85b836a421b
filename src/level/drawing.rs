//! The picture of a level: ragged rows of tiles, stored end to end.
//!
//! One byte a character and one offset a row, so a long row above many short ones costs no more
//! than its text.

use super::{LevelError, Square};

/// What one square shows, as a set of flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Tile(u8);

impl Tile {
    const EMPTY: Self = Self(0);
    pub const WALL: Self = Self(1);
    pub const GOAL: Self = Self(2);
    pub const BOX: Self = Self(4);
    pub const PLAYER: Self = Self(8);
    /// The player reaches this square when the boxes are removed.
    pub const REACHED: Self = Self(16);

    pub fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }

    pub fn with(self, flag: Self) -> Self {
        Self(self.0 | flag.0)
    }

    pub fn without(self, flag: Self) -> Self {
        Self(self.0 & !flag.0)
    }

    fn from_xsb(character: char) -> Option<Self> {
        Some(match character {
            ' ' | '-' | '_' => Self::EMPTY,
            '#' => Self::WALL,
            '.' => Self::GOAL,
            '$' => Self::BOX,
            '*' => Self::BOX.with(Self::GOAL),
            '@' => Self::PLAYER,
            '+' => Self::PLAYER.with(Self::GOAL),
            _ => return None,
        })
    }

    fn to_xsb(self) -> char {
        let on_goal_or = |on_goal, plain| if self.has(Self::GOAL) { on_goal } else { plain };
        if self.has(Self::WALL) {
            '#'
        } else if self.has(Self::BOX) {
            on_goal_or('*', '$')
        } else if self.has(Self::PLAYER) {
            on_goal_or('+', '@')
        } else {
            on_goal_or('.', ' ')
        }
    }
}

/// Rows of tiles without common indentation or trailing spaces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Drawing {
    tiles: Vec<Tile>,
    /// Where each row starts in `tiles`, and where the last one ends.
    row_starts: Vec<usize>,
    width: usize,
}

impl Drawing {
    /// Reads XSB rows. Also returns the indentation that was removed.
    pub fn parse<'a>(
        rows: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<(Self, usize), LevelError> {
        let (mut indentation, mut characters, mut height) = (usize::MAX, 0, 0);
        for row in rows.clone() {
            if let Some(first) = row.bytes().position(|byte| byte != b' ') {
                indentation = indentation.min(first);
            }
            characters += row.len();
            height += 1;
        }
        let mut drawing = Self {
            tiles: Vec::with_capacity(characters),
            row_starts: Vec::with_capacity(height + 1),
            width: 0,
        };
        drawing.row_starts.push(0);
        for (y, row) in rows.enumerate() {
            let row = row.trim_end_matches(' ').get(indentation..).unwrap_or("");
            for (x, character) in row.chars().enumerate() {
                let tile = Tile::from_xsb(character).ok_or_else(|| {
                    let x = x + indentation;
                    LevelError::at(Square { x, y }, super::Flaw::UnknownCharacter(character))
                })?;
                drawing.tiles.push(tile);
            }
            // An empty row is written as one dash, so that is how it is held.
            if row.is_empty() {
                drawing.tiles.push(Tile::EMPTY);
            }
            drawing.width = drawing.width.max(row.len());
            drawing.row_starts.push(drawing.tiles.len());
        }
        Ok((drawing, indentation))
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.row_starts.len() - 1
    }

    fn offset(&self, square: Square) -> Option<usize> {
        let end = *self.row_starts.get(square.y.checked_add(1)?)?;
        let start = self.row_starts[square.y];
        (square.x < end - start).then(|| start + square.x)
    }

    /// The tile on a square, or nothing past the end of its row.
    pub fn tile(&self, square: Square) -> Option<Tile> {
        self.offset(square).map(|offset| self.tiles[offset])
    }

    pub fn tile_mut(&mut self, square: Square) -> Option<&mut Tile> {
        self.offset(square).map(|offset| &mut self.tiles[offset])
    }

    pub fn rows(&self) -> impl Iterator<Item = &[Tile]> {
        let bounds = self.row_starts.windows(2);
        bounds.map(|bounds| &self.tiles[bounds[0]..bounds[1]])
    }

    /// Every square with its tile, in reading order.
    pub fn squares(&self) -> impl Iterator<Item = (Square, Tile)> {
        self.rows().enumerate().flat_map(|(y, row)| {
            let tiles = row.iter().enumerate();
            tiles.map(move |(x, &tile)| (Square { x, y }, tile))
        })
    }

    /// XSB rows that parse to this drawing. Floor that trimming would lose is a dash.
    pub fn to_rows(&self) -> Vec<String> {
        let starts_empty = |row: &[Tile]| row[0].to_xsb() == ' ';
        let looks_indented = self.rows().all(starts_empty);
        let draw = |row: &[Tile]| {
            let tiles = row.iter().enumerate();
            tiles
                .map(|(x, tile)| match tile.to_xsb() {
                    ' ' if x + 1 == row.len() || (x == 0 && looks_indented) => '-',
                    character => character,
                })
                .collect()
        };
        self.rows().map(draw).collect()
    }
}
