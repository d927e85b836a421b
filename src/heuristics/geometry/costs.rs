//! Reduced costs: what each move wastes, beyond bringing its box along a cheapest route.
//!
//! Under [dual values](super::DualValues), a move from place `p` to `q` has the reduced cost
//! `1 + alone(q) - alone(p)`. It is 0 on a cheapest route, and mostly 2 for a detour. Along a box's
//! route these add up to its moves, less what it paid alone at the start, plus at most the value of
//! its target. So a solution is at least as long as the dual values' bound plus its reduced costs.

use serde::{Deserialize, Serialize};

use super::{BoxMove, DualValues, WideBoard};
use crate::board::{Board, Cell, Push, Side};

/// The cost of each push. A pull costs what the push that it undoes costs.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Costs(Vec<[u8; 4]>);

impl Costs {
    /// A move to a place that reaches no target is in no solution, so any cost is sound for it.
    const MAX: u8 = 100;

    /// `place` numbers a box's cell and the player's as `duals` does.
    pub fn reduced(
        board: &Board,
        side: Side,
        duals: &DualValues,
        place: impl Fn(Cell, Cell) -> usize,
    ) -> Self {
        let mut costs = Self::zero(board);
        for from in board.cells() {
            for (direction, shift) in side.shifts(board, from) {
                let before = duals.alone(place(from, shift.stands));
                let after = duals.alone(place(shift.to, shift.lands));
                let waste = before
                    .zip(after)
                    .map_or(u32::MAX, |(before, after)| 1 + after - before);
                *costs.of_mut(
                    side,
                    &BoxMove {
                        from,
                        direction,
                        shift,
                    },
                ) = waste.min(Self::MAX.into()) as u8;
            }
        }
        costs
    }

    pub fn zero(board: &Board) -> Self {
        Self(vec![[0; 4]; board.cell_count()])
    }

    #[inline(always)]
    pub fn of(&self, side: Side, step: &BoxMove) -> u32 {
        let Push { from, direction } = step.as_push(side);
        self.0[usize::from(from)][direction.index()].into()
    }

    pub fn of_mut(&mut self, side: Side, step: &BoxMove) -> &mut u8 {
        let Push { from, direction } = step.as_push(side);
        &mut self.0[usize::from(from)][direction.index()]
    }

    /// What is left when `used`, which is nowhere more, is taken away.
    pub fn less(&self, used: &Self) -> Self {
        let rest = |(all, used): (&[u8; 4], &[u8; 4])| [0, 1, 2, 3].map(|way| all[way] - used[way]);
        Self(self.0.iter().zip(&used.0).map(rest).collect())
    }

    /// The costs of a part of the board, given the cell of the whole that each of its cells is.
    pub fn of_part(&self, cells: &[Option<Cell>]) -> Self {
        Self(
            cells
                .iter()
                .map(|cell| cell.map_or([0; 4], |cell| self.0[usize::from(cell)]))
                .collect(),
        )
    }

    /// Each cell's moves that cost nothing.
    pub fn free_moves(&self, wide: &WideBoard) -> Vec<Vec<BoxMove>> {
        let is_free = |step: &&BoxMove| self.of(wide.side, step) == 0;
        let from = |cell| {
            wide.moves_from(cell)
                .iter()
                .filter(is_free)
                .copied()
                .collect()
        };
        wide.board.cells().map(from).collect()
    }
}
