//! A level's floor as linked cells, which can become wall. It costs no more than the floor,
//! however far the drawing stretches.

use std::collections::{BTreeSet, VecDeque};

use crate::level::numbers::{OLD_UNNUMBERED, UNNUMBERED};
use crate::level::{Direction, Level, Square};

/// Why a cell has become wall.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    DeadEnd,
    CorneredBox,
    StillBox,
    CutOff,
}

#[derive(Clone, Debug)]
pub struct Cell {
    pub square: Square,
    /// The adjacent cells in the level, also those that have become wall.
    links: [Option<u16>; 4],
    pub box_number: Option<u64>,
    pub goal_number: Option<u64>,
    pub walled: Option<Reason>,
}

impl Cell {
    pub fn has_box(&self) -> bool {
        self.box_number.is_some()
    }

    /// Whether it is as a solution leaves it: bare, or a goal with a box of its number.
    pub fn is_settled(&self) -> bool {
        self.box_number == self.goal_number
    }

    pub fn link(&self, direction: Direction) -> Option<usize> {
        self.links[direction.index()].map(usize::from)
    }
}

#[derive(Clone, Debug)]
pub struct Plan {
    /// In the order of [`Level::floor`].
    pub cells: Vec<Cell>,
    pub player: usize,
    /// The steps from the level's start to `player`.
    pub lead_in: Vec<Direction>,
    unsettled: usize,
}

impl Plan {
    pub fn of(level: &Level) -> Self {
        let bare = |&square| Cell {
            square,
            links: [None; 4],
            box_number: None,
            goal_number: None,
            walled: None,
        };
        let mut cells: Vec<_> = level.floor().iter().map(bare).collect();
        link(&mut cells);
        for (index, &square) in level.boxes().iter().enumerate() {
            cells[cell_at(level, square)].box_number = Some(level.box_number(index));
        }
        for (index, &square) in level.goals().iter().enumerate() {
            cells[cell_at(level, square)].goal_number = Some(level.goal_number(index));
        }
        Self {
            unsettled: cells.iter().filter(|cell| !cell.is_settled()).count(),
            cells,
            player: cell_at(level, level.player()),
            lead_in: Vec::new(),
        }
    }

    pub fn is_solved(&self) -> bool {
        self.unsettled == 0
    }

    pub fn is_floor(&self, cell: usize) -> bool {
        self.cells[cell].walled.is_none()
    }

    pub fn floor(&self) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(|&cell| self.is_floor(cell))
    }

    /// The adjacent cell, if it is still floor.
    pub fn neighbour(&self, cell: usize, direction: Direction) -> Option<usize> {
        let next = self.cells[cell].link(direction);
        next.filter(|&next| self.is_floor(next))
    }

    pub fn exits(&self, cell: usize) -> impl Iterator<Item = (Direction, usize)> {
        let exit = move |direction| Some((direction, self.neighbour(cell, direction)?));
        Direction::ALL.into_iter().filter_map(exit)
    }

    pub fn move_box(&mut self, from: usize, to: usize) {
        let unsettled = |cells: &[Cell]| {
            usize::from(!cells[from].is_settled()) + usize::from(!cells[to].is_settled())
        };
        self.unsettled -= unsettled(&self.cells);
        self.cells[to].box_number = self.cells[from].box_number.take();
        self.unsettled += unsettled(&self.cells);
    }

    /// For each cell that `from` reaches through cells that are `open`, the last step of a shortest
    /// way there. `from` itself has an arbitrary one.
    pub fn flood(&self, from: usize, open: fn(&Cell) -> bool) -> Vec<Option<Direction>> {
        let mut last_steps = vec![None; self.cells.len()];
        last_steps[from] = Some(Direction::Left);
        let mut queue = VecDeque::with_capacity(32);
        queue.push_back(from);
        while let Some(cell) = queue.pop_front() {
            for (direction, next) in self.exits(cell) {
                if last_steps[next].is_none() && open(&self.cells[next]) {
                    last_steps[next] = Some(direction);
                    queue.push_back(next);
                }
            }
        }
        last_steps
    }

    /// Gives the pieces that are left the numbers that a file of this level would be read with:
    /// none if they are all alike, and an unused one for a 99 that would now mean "unnumbered".
    pub fn tidy_numbers(&mut self) {
        let numbers = || self.floor().filter_map(|cell| self.cells[cell].box_number);
        let mut used = BTreeSet::new();
        used.extend(numbers());
        let (old, new) = match used.first() {
            Some(&only) if used.len() == 1 => (only, UNNUMBERED),
            _ if (numbers().count() as u64) < OLD_UNNUMBERED => {
                let unused = (1..OLD_UNNUMBERED).find(|number| !used.contains(number));
                (OLD_UNNUMBERED, unused.unwrap_or(OLD_UNNUMBERED))
            }
            _ => return,
        };
        for cell in &mut self.cells {
            for number in [&mut cell.box_number, &mut cell.goal_number] {
                if *number == Some(old) {
                    *number = Some(new);
                }
            }
        }
    }
}

/// The cell of a square of the level's floor.
pub fn cell_at(level: &Level, square: Square) -> usize {
    level.floor().partition_point(|&other| other < square)
}

/// The cells are in reading order, so the one to the right, and the one below, only move on.
fn link(cells: &mut [Cell]) {
    const _: () = assert!(Level::MAX_FLOOR <= u16::MAX as usize);
    for direction in [Direction::Right, Direction::Down] {
        let mut next = 0;
        for cell in 0..cells.len() {
            let wanted = cells[cell].square.step(direction);
            while next + 1 < cells.len() && Some(cells[next].square) < wanted {
                next += 1;
            }
            if Some(cells[next].square) == wanted {
                cells[cell].links[direction.index()] = Some(next as u16);
                cells[next].links[direction.opposite().index()] = Some(cell as u16);
            }
        }
    }
}
