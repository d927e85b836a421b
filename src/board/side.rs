//! The two sides of a search: pushes from the start, and pulls from the goal.

use std::collections::VecDeque;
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

    /// The moves of a box on `from` that no wall prevents.
    #[inline(always)]
    pub fn shifts(self, board: &Board, from: Cell) -> impl Iterator<Item = (Direction, Shift)> {
        let shift = move |direction| Some((direction, self.shift(board, from, direction)?));
        Direction::ALL.into_iter().filter_map(shift)
    }

    /// For each cell, the fewest of this side's moves that bring a lone box from it to one of
    /// `targets`, wherever the player is.
    pub fn distances_to(self, board: &Board, targets: &[Cell]) -> Vec<u16> {
        self.costs_to(board, targets.iter().map(|&cell| (0, cell)).collect())
    }

    /// The same, where ending on each target has a cost of its own.
    pub fn costs_to(self, board: &Board, mut targets: Vec<(u16, Cell)>) -> Vec<u16> {
        let mut costs = vec![UNREACHABLE; board.cell_count()];
        for &(cost, cell) in &targets {
            costs[usize::from(cell)] = cost;
        }
        // Both lists are in order of cost, so this is Dijkstra's algorithm without a heap.
        targets.sort_unstable_by(|one, other| other.cmp(one));
        let mut queue = VecDeque::new();
        while let Some((cost, cell)) = targets
            .pop_if(|target| queue.front().is_none_or(|front| *target < *front))
            .or_else(|| queue.pop_front())
        {
            let cost = cost.min(UNREACHABLE - 2) + 1;
            for (_, shift) in self.opposite().shifts(board, cell) {
                if cost < costs[usize::from(shift.to)] {
                    costs[usize::from(shift.to)] = cost;
                    queue.push_back((cost, shift.to));
                }
            }
        }
        costs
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
