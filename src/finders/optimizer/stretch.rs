//! Some pushes of a solution as a puzzle of their own: from the position before them to the one
//! after, with the player able to go on.

use std::sync::Arc;

use super::Aim;
use crate::board::{Board, Cell, Position, Push, WALL, Walker};

#[derive(Clone, Hash)]
pub struct Stretch {
    pub boxes: Vec<Cell>,
    pub player: Cell,
    pub pushes: Vec<Push>,
    /// Where the player stands for the push that follows; `WALL` at the solution's end.
    pub exit: Cell,
}

impl Stretch {
    pub fn whole(board: &Board, pushes: Vec<Push>) -> Self {
        let Position { boxes, player } = board.start.clone();
        Self {
            boxes,
            player,
            pushes,
            exit: WALL,
        }
    }

    /// The index of each push's box, and where the boxes end.
    pub fn played(&self, board: &Board) -> (Vec<usize>, Vec<Cell>) {
        let (mut ends, mut index_at) = (self.boxes.clone(), vec![0; board.cell_count()]);
        for (index, &cell) in ends.iter().enumerate() {
            index_at[usize::from(cell)] = index as u16;
        }
        let owners = self.pushes.iter().map(|push| {
            let (index, to) = (
                index_at[usize::from(push.from)],
                board.next(push.from, push.direction),
            );
            (index_at[usize::from(to)], ends[usize::from(index)]) = (index, to);
            usize::from(index)
        });
        (owners.collect(), ends)
    }

    /// The pushes in `range`, whose boxes are `owners`.
    pub fn part(&self, board: &Board, owners: &[usize], range: std::ops::Range<usize>) -> Self {
        let (mut boxes, mut player) = (self.boxes.clone(), self.player);
        for (push, &owner) in self.pushes[..range.start].iter().zip(owners) {
            (boxes[owner], player) = (board.next(push.from, push.direction), push.from);
        }
        let stands = |push: &Push| board.next(push.from, push.direction.opposite());
        Self {
            boxes,
            player,
            exit: self.pushes.get(range.end).map_or(self.exit, stands),
            pushes: self.pushes[range].to_vec(),
        }
    }

    /// With the shortest walks, and the one to the exit. `None` if a push cannot be made.
    pub fn cost(&self, board: &Arc<Board>, aim: Aim) -> Option<u64> {
        let mut walker = Walker::new(board);
        walker.set_boxes(&self.boxes);
        let (mut player, mut moves) = (self.player, 0);
        let walk = |walker: &mut Walker, from, to| {
            walker.measure(from, to);
            walker.steps_to(to).map(u64::from)
        };
        for &Push { from, direction } in &self.pushes {
            let index = walker.boxes().iter().position(|&cell| cell == from)?;
            let to = Some(board.next(from, direction)).filter(|&to| walker.is_free(to))?;
            moves += walk(&mut walker, player, board.next(from, direction.opposite()))? + 1;
            walker.move_box(index, to);
            player = from;
        }
        if self.exit != WALL {
            moves += walk(&mut walker, player, self.exit)?;
        }
        Some(aim.cost(self.pushes.len() as u64, moves))
    }
}

/// Where each run of one box's pushes begins, and then the end.
pub fn run_starts(owners: &[usize]) -> Vec<usize> {
    let is_start = |&at: &usize| at == 0 || owners.get(at) != Some(&owners[at - 1]);
    (0..=owners.len()).filter(is_start).collect()
}
