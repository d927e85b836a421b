//! The fewest moves that bring a lone box to each target, given the side that the player is on.
//!
//! A box in a corridor may have to go away from its goal before the player can get behind it, and
//! these distances count that (Junghanns' backout conflicts). Other boxes only add to them.

use crate::board::{Board, Cell, Side, SidesOfBox, UNREACHABLE, WALL};
use crate::level::Direction;

/// A box's cell times four, plus the first of its sides that the player can walk to.
pub type Place = usize;

pub struct Places {
    sides: SidesOfBox,
    /// For each cell of the player, and then each of the box, that first side.
    first_side: Vec<u8>,
    cell_count: usize,
}

impl Places {
    pub fn new(board: &Board) -> Self {
        let cell_count = board.cell_count();
        let mut first_side = vec![u8::MAX; cell_count * cell_count];
        for cell in board.cells() {
            for side in Direction::ALL {
                let mut open = vec![board.next(cell, side)];
                while let Some(player) = open.pop() {
                    let known = (player != WALL && player != cell).then(|| {
                        &mut first_side[usize::from(player) * cell_count + usize::from(cell)]
                    });
                    if let Some(known @ &mut u8::MAX) = known {
                        *known = side.index() as u8;
                        open.extend(Direction::ALL.map(|direction| board.next(player, direction)));
                    }
                }
            }
        }
        Self {
            sides: SidesOfBox::new(board),
            first_side,
            cell_count,
        }
    }

    #[inline(always)]
    pub fn of(&self, cell: Cell, player: Cell) -> Place {
        let side = self.first_side[usize::from(player) * self.cell_count + usize::from(cell)];
        usize::from(cell) * 4 + usize::from(side & 3)
    }
}

#[derive(Clone)]
pub struct Distances {
    /// For each place, a row with each target.
    moves: Vec<u16>,
    targets: usize,
}

impl Distances {
    /// With `walls` on some of the targets. A place keeps its meaning on the open board, and has
    /// the least distance of the sides that the walls may have parted.
    pub fn new(board: &Board, places: &Places, side: Side, walls: &[Cell]) -> Self {
        Self::to(board.target(side), board, places, side, walls)
    }

    /// The same, with a column for each of `targets`.
    pub fn to(
        targets: &[Cell],
        board: &Board,
        places: &Places,
        side: Side,
        walls: &[Cell],
    ) -> Self {
        let walled = board.with_walls(walls);
        let sides = SidesOfBox::new(&walled);
        let mut moves = vec![UNREACHABLE; board.cell_count() * 4 * targets.len()];
        let (mut is_reached, mut queue) = (Vec::new(), Vec::new());
        for (column, &target) in targets.iter().enumerate() {
            is_reached.clear();
            is_reached.resize(board.cell_count() * 4, false);
            queue.clear();
            queue.extend(Direction::ALL.map(|player| (target, player, 0)));
            let mut done = 0;
            while let Some(&(cell, arrived, distance)) = queue.get(done) {
                done += 1;
                if std::mem::replace(
                    &mut is_reached[usize::from(cell) * 4 + arrived.index()],
                    true,
                ) {
                    continue;
                }
                if let Some(first) = places.sides.reachable(cell, arrived).next() {
                    let least = &mut moves
                        [(usize::from(cell) * 4 + first.index()) * targets.len() + column];
                    *least = distance.min(*least);
                }
                for player in sides.reachable(cell, arrived) {
                    is_reached[usize::from(cell) * 4 + player.index()] = true;
                    let undone =
                        side.opposite()
                            .shift(&walled, cell, side.opposite().player_side(player));
                    queue.extend(undone.map(|shift| (shift.to, player, distance + 1)));
                }
            }
        }
        Self {
            moves,
            targets: targets.len(),
        }
    }

    #[inline(always)]
    pub fn from(&self, place: Place) -> &[u16] {
        &self.moves[place * self.targets..][..self.targets]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[u16]> {
        self.moves.chunks(self.targets)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.moves.as_slice())
    }
}
