//! From a list of pushes to the player's steps, by the shortest walk before each push.

use std::sync::Arc;

use super::{Board, Cell, Position, Walker, mirror};
use crate::level::Direction;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Push {
    pub from: Cell,
    pub direction: Direction,
}

impl Push {
    /// Where the box is afterwards.
    #[inline]
    pub fn to(self, board: &Board) -> Cell {
        board.next(self.from, self.direction)
    }

    /// Where the player is before.
    #[inline]
    pub fn stands(self, board: &Board) -> Cell {
        board.next(self.from, self.direction.opposite())
    }
}

impl Board {
    /// The one push that turns the boxes of `before` into those of `after`.
    pub fn push_between(&self, before: &Position, after: &Position) -> Option<Push> {
        let [before, after] = [before, after].map(|position| {
            let mut boxes = position.boxes.clone();
            boxes.sort_unstable();
            boxes
        });
        let only_in = |these: &[Cell], others: &[Cell]| {
            let is_own = |cell: &Cell| others.binary_search(cell).is_err();
            these.iter().copied().find(is_own)
        };
        let (from, to) = (only_in(&before, &after)?, only_in(&after, &before)?);
        let direction = Direction::ALL[self.around(from).iter().position(|&next| next == to)?];
        Some(Push { from, direction })
    }

    /// The pushes among legal steps from the start, given in the level's own directions.
    pub fn pushes_of(&self, steps: impl Iterator<Item = Direction>) -> Vec<Push> {
        let (mut has_box, mut player) = (self.flags(&self.start.boxes), self.start.player);
        let push = |direction| {
            player = self.next(player, direction);
            std::mem::take(&mut has_box[usize::from(player)]).then(|| {
                has_box[usize::from(self.next(player, direction))] = true;
                Push {
                    from: player,
                    direction,
                }
            })
        };
        steps
            .map(|step| mirror(step, self.transposed))
            .filter_map(push)
            .collect()
    }

    /// The steps, in the level's own directions, that make `pushes` from the start.
    /// `None` if one of them cannot be made.
    pub fn route(self: &Arc<Self>, pushes: &[Push]) -> Option<Vec<Direction>> {
        let mut walker = Walker::new(self);
        walker.set_boxes(&self.start.boxes);
        let mut player = self.start.player;
        let mut steps: Vec<Direction> = Vec::new();
        for &push in pushes {
            for left in (0..walker.play(player, push)?).rev() {
                // Of the shortest walks, prefer one that goes straight on.
                let mut choices = steps.last().copied().into_iter().chain(Direction::ALL);
                let step =
                    choices.find(|&step| walker.steps_to(self.next(player, step)) == Some(left))?;
                player = self.next(player, step);
                steps.push(step);
            }
            player = push.from;
            steps.push(push.direction);
        }
        let upright = steps.into_iter().map(|step| mirror(step, self.transposed));
        Some(upright.collect())
    }
}
