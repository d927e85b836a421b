//! The two sides of a search: pushes from the start, and pulls from the goal.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use super::{Board, Cell, WALL};
use crate::level::Direction;

pub const UNREACHABLE: u16 = u16::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Forward,
    Backward,
}

/// One push or pull, from the box's point of view.
#[derive(Clone, Copy, Debug)]
pub struct Shift {
    pub to: Cell,
    /// Where the player is before and after.
    pub stands: Cell,
    pub lands: Cell,
}

impl Shift {
    /// The two cells that must be free of boxes.
    pub fn needs(&self, side: Side) -> [Cell; 2] {
        match side {
            Side::Forward => [self.to, self.stands],
            Side::Backward => [self.to, self.lands],
        }
    }
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Forward, Self::Backward];

    pub fn opposite(self) -> Self {
        match self {
            Self::Forward => Self::Backward,
            Self::Backward => Self::Forward,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Forward => "forward",
            Self::Backward => "backward",
        }
    }

    /// How this side moves a box from `from` one cell in `direction`, if no wall prevents it.
    #[inline(always)]
    pub fn shift(self, board: &Board, from: Cell, direction: Direction) -> Option<Shift> {
        let to = board.next(from, direction);
        let (stands, lands) = match self {
            Self::Forward => (board.next(from, direction.opposite()), from),
            Self::Backward => (to, board.next(to, direction)),
        };
        (to != WALL && stands != WALL && lands != WALL).then_some(Shift { to, stands, lands })
    }

    /// For each cell, the fewest of this side's moves that bring a lone box from it to one of
    /// `targets`, wherever the player is.
    pub fn distances_to(self, board: &Board, targets: &[Cell]) -> Vec<u16> {
        let mut distances = vec![UNREACHABLE; board.cell_count()];
        targets
            .iter()
            .for_each(|&target| distances[usize::from(target)] = 0);
        let (mut queue, mut done) = (targets.to_vec(), 0);
        while let Some(&cell) = queue.get(done) {
            done += 1;
            for shift in Direction::ALL
                .into_iter()
                .filter_map(|direction| self.opposite().shift(board, cell, direction))
            {
                if distances[usize::from(shift.to)] == UNREACHABLE {
                    distances[usize::from(shift.to)] = distances[usize::from(cell)] + 1;
                    queue.push(shift.to);
                }
            }
        }
        distances
    }

    /// The side of a box on which the player is, before and after moving it in `direction`.
    pub fn player_side(self, direction: Direction) -> Direction {
        match self {
            Self::Forward => direction.opposite(),
            Self::Backward => direction,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PerSide<T> {
    pub forward: T,
    pub backward: T,
}

impl<T> PerSide<T> {
    pub fn from_fn(mut make: impl FnMut(Side) -> T) -> Self {
        Self {
            forward: make(Side::Forward),
            backward: make(Side::Backward),
        }
    }
}

impl<T> Index<Side> for PerSide<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::Forward => &self.forward,
            Side::Backward => &self.backward,
        }
    }
}

impl<T> IndexMut<Side> for PerSide<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        match side {
            Side::Forward => &mut self.forward,
            Side::Backward => &mut self.backward,
        }
    }
}
