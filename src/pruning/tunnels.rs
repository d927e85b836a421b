//! Tunnels: a box that is part of the way through a corridor goes on before anything else moves.
//!
//! Take a box off its goal, with a wall on each hand there and on the next cell too. If its next
//! push can only be onto that cell, a solution makes that push some time. Until then the next cell
//! is a dead end that no other box may enter, since the two would freeze. So the push can be made
//! at once, and only it need be tried. The rule looks at the state alone, and every edge stays one
//! push, so the sides cannot jump over each other.
//!
//! It keeps the fewest pushes but not every solution with them: one side only, and no choose-best.

use super::BoxMoves;
use crate::board::{Bits, Board, Cell, Side, SidesOfBox, WALL};
use crate::level::Direction;

pub struct Tunnels<const N: usize> {
    /// For each direction, the cells from which a box must go on that way if the player can push it.
    onward: [Bits<N>; 4],
    stride: u32,
}

impl<const N: usize> Tunnels<N> {
    /// `spot` gives a cell's bit. `None` if the level has no tunnel.
    pub fn new(
        board: &Board,
        moves: &BoxMoves,
        stride: u32,
        spot: impl Fn(Cell) -> usize,
    ) -> Option<Self> {
        let onward = onward_cells(board, moves).map(|cells| cells.into_iter().map(&spot).collect());
        let tunnels = Self { onward, stride };
        (tunnels.onward != [Bits::EMPTY; 4]).then_some(tunnels)
    }

    /// The cell that the push to make at once ends on, if there is one.
    #[inline(always)]
    pub fn next_cell(&self, boxes: Bits<N>, region: Bits<N>) -> Option<Bits<N>> {
        let mut ends = Bits::EMPTY;
        for direction in Direction::ALL {
            let movers =
                boxes & self.onward[direction.index()] & region.step(direction, self.stride);
            ends = ends | movers.step(direction, self.stride);
        }
        let ends = ends & !boxes;
        (!ends.is_empty()).then(|| Bits::from_iter([ends.lowest()]))
    }
}

fn onward_cells(board: &Board, moves: &BoxMoves) -> [Vec<Cell>; 4] {
    let (sides, is_goal) = (SidesOfBox::new(board), board.flags(&board.goals));
    Direction::ALL.map(|ahead| {
        let is_narrow = |cell| {
            let mut hands = Direction::ALL
                .into_iter()
                .filter(|&hand| hand != ahead && hand != ahead.opposite());
            hands.all(|hand| board.next(cell, hand) == WALL)
        };
        let can_come_back = |cell| {
            moves.allows(Side::Forward, cell, ahead.opposite())
                && sides
                    .reachable(cell, ahead.opposite())
                    .any(|side| side == ahead)
        };
        let goes_on = |&cell: &Cell| {
            moves.allows(Side::Forward, cell, ahead)
                && !is_goal[usize::from(cell)]
                && is_narrow(cell)
                && is_narrow(board.next(cell, ahead))
                && !can_come_back(cell)
        };
        board.cells().filter(goes_on).collect()
    })
}
