//! The turns and mirror images under which a level stays the same.

use super::{Board, Cell, WALL};

impl Board {
    /// Each symmetry but the identity, as the image of every cell. It keeps the floor, the goals
    /// and the start's boxes; the player may land anywhere. Numbers are not looked at.
    pub fn symmetries(&self) -> Vec<Vec<Cell>> {
        let extent = |of: fn(&(usize, usize)) -> usize| self.places.iter().map(of).max();
        let (Some(right), Some(bottom)) = (extent(|place| place.0), extent(|place| place.1)) else {
            return Vec::new();
        };
        let mut grid = vec![WALL; (right + 1) * (bottom + 1)];
        for (cell, &(x, y)) in self.cells().zip(&self.places) {
            grid[y * (right + 1) + x] = cell;
        }
        let image = |cell: Cell, turn: u8| {
            let (x, y) = self.place(cell);
            let x = if turn & 1 == 0 { x } else { right - x };
            let y = if turn & 2 == 0 { y } else { bottom - y };
            let (x, y) = if turn & 4 == 0 { (x, y) } else { (y, x) };
            Some(grid[y * (right + 1) + x]).filter(|&image| image != WALL)
        };
        let keeps = |cells: &[Cell], turn| {
            let stays = |&cell| image(cell, turn).is_some_and(|image| cells.contains(&image));
            cells.iter().all(stays)
        };
        let turns = 1..if right == bottom { 8 } else { 4 };
        let mut symmetries: Vec<Vec<Cell>> = turns
            .filter(|&turn| keeps(&self.goals, turn) && keeps(&self.start.boxes, turn))
            .filter_map(|turn| self.cells().map(|cell| image(cell, turn)).collect())
            .collect();
        // In a single row or column, a mirror can leave every cell where it is.
        symmetries.retain(|images| !images.iter().copied().eq(self.cells()));
        symmetries
    }
}
