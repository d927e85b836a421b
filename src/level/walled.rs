//! An open level with the wall that the edge of its drawing stands for.
//!
//! Other programs refuse a row that begins or ends with anything but a wall or a box on a goal.

use std::borrow::Cow;

use super::{Level, Square};

impl Level {
    /// The same puzzle, closed. Its moves and numbers are the same; its squares may be shifted.
    pub(crate) fn walled(&self) -> Cow<'_, Self> {
        if !self.open {
            return Cow::Borrowed(self);
        }
        // A margin of one square on every side has room for the wall.
        let drawn = self
            .rows()
            .into_iter()
            .map(|row| format!(" {}", row.replace('-', " ")));
        let mut rows = vec![Vec::new()];
        rows.extend(drawn.map(String::into_bytes));
        rows.push(Vec::new());
        for square in &self.floor {
            for (y, row) in rows.iter_mut().enumerate().skip(square.y).take(3) {
                row.resize(row.len().max(square.x + 3), b' ');
                for x in (square.x..square.x + 3).filter(|&x| self.is_past_edge(x, y)) {
                    row[x] = b'#';
                }
            }
        }
        let rows: Vec<_> = rows
            .iter()
            .map(|row| String::from_utf8_lossy(row))
            .collect();
        let is_drawn = |row: &Cow<str>| !row.trim().is_empty();
        let first = rows.iter().position(is_drawn).unwrap_or(0);
        let last = rows.iter().rposition(is_drawn).unwrap_or(0);
        let closed = Self::from_rows(&rows[first..=last]).expect("walls outside change no rule");
        Cow::Owned(Self {
            numbers: self.numbers.clone(),
            ..closed
        })
    }

    /// `x` and `y` count the margin.
    fn is_past_edge(&self, x: usize, y: usize) -> bool {
        let (x, y) = (x.wrapping_sub(1), y.wrapping_sub(1));
        self.drawing.tile(Square { x, y }).is_none()
    }
}
