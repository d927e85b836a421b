//! A stretch of a solution's pushes, with what comes just before and after it.

use crate::board::{Board, Cell, Push, WALL};

/// The position between two pushes.
#[derive(Clone, Hash)]
pub struct Moment {
    pub boxes: Vec<Cell>,
    pub player: Cell,
    /// Where the box that was pushed last is; `WALL` before the first push.
    pub last_box: Cell,
}

impl Moment {
    pub fn start(board: &Board) -> Self {
        Self {
            boxes: board.start.boxes.clone(),
            player: board.start.player,
            last_box: WALL,
        }
    }

    /// Makes a legal push, and returns the index of its box.
    pub fn play(&mut self, board: &Board, push: Push) -> usize {
        let index = self.boxes.iter().position(|&cell| cell == push.from);
        let index = index.expect("a push has a box");
        (self.player, self.last_box) = (push.from, push.to(board));
        self.boxes[index] = self.last_box;
        index
    }
}

#[derive(Hash)]
pub struct Window<'a> {
    pub before: &'a Moment,
    pub pushes: &'a [Push],
    /// The index of each push's box.
    pub owners: &'a [usize],
    /// The push that follows, whose walk and box change depend on how the window ends.
    pub next: Option<Push>,
    /// The boxes whose pushes may change. The others keep their pushes, in their order.
    pub free: &'a [usize],
}

/// Where each *streak* begins, and then the end. A streak is the pushes of one box with no other
/// box between, and `owners` are the pushes' boxes.
pub fn streak_starts(owners: &[usize]) -> Vec<usize> {
    let is_start = |&at: &usize| at == 0 || owners.get(at) != Some(&owners[at - 1]);
    (0..=owners.len()).filter(is_start).collect()
}
