//! Small groups of cells, and their numbers in the combinatorial number system.

use crate::board::{Board, Cell, WALL};
use crate::config::MAX_PATTERN_BOXES;

/// Rising, and then `WALL`.
pub type Group = [Cell; MAX_PATTERN_BOXES];

/// The number of groups of `size` among `cells`.
pub fn count(cells: usize, size: usize) -> u64 {
    (0..size as u64).fold(1, |product, index| {
        product * (cells as u64).saturating_sub(index) / (index + 1)
    })
}

pub fn of(cells: impl Iterator<Item = Cell>) -> Group {
    let mut group = [WALL; MAX_PATTERN_BOXES];
    group
        .iter_mut()
        .zip(cells)
        .for_each(|(slot, cell)| *slot = cell);
    group.sort_unstable();
    group
}

/// The group with `cell` in place of the one at `index`.
#[inline(always)]
pub fn with(group: Group, index: usize, cell: Cell) -> Group {
    let own = |at: usize| if at == index { cell } else { group[at] };
    let ordered = |one: Cell, other: Cell| (one.min(other), one.max(other));
    // A sorting network, which needs no branch.
    let ((a, b), (c, d)) = (ordered(own(0), own(1)), ordered(own(2), own(3)));
    let ((a, c), (b, d)) = (ordered(a, c), ordered(b, d));
    let (b, c) = ordered(b, c);
    [a, b, c, d]
}

/// Moves to the next rising list of numbers under `count`; false after the last.
pub fn advance(indexes: &mut [usize], count: usize) -> bool {
    let has_room = |&at: &usize| indexes[at] + 1 < indexes.get(at + 1).copied().unwrap_or(count);
    let Some(at) = (0..indexes.len()).find(has_room) else {
        return false;
    };
    indexes[at] += 1;
    indexes[..at]
        .iter_mut()
        .zip(0..)
        .for_each(|(index, first)| *index = first);
    true
}

/// Numbers the groups among some cells from 0, in the order of [`advance`].
pub struct Ranking {
    /// Rising. A cell's index here is its *slot*.
    pub cells: Vec<Cell>,
    /// For each cell and each place in a group, what it adds there.
    terms: Vec<[usize; MAX_PATTERN_BOXES]>,
}

impl Ranking {
    pub fn new(board: &Board, cells: Vec<Cell>) -> Self {
        let mut terms = vec![[0; MAX_PATTERN_BOXES]; board.cell_count()];
        for (slot, &cell) in cells.iter().enumerate() {
            terms[usize::from(cell)] = std::array::from_fn(|at| count(slot, at + 1) as usize);
        }
        Self { cells, terms }
    }

    #[inline(always)]
    pub fn rank(&self, group: &Group) -> usize {
        let term = |at: usize| {
            self.terms
                .get(usize::from(group[at]))
                .map_or(0, |terms| terms[at])
        };
        term(0) + term(1) + term(2) + term(3)
    }

    pub fn group(&self, slots: &[usize]) -> Group {
        std::array::from_fn(|at| slots.get(at).map_or(WALL, |&slot| self.cells[slot]))
    }
}
