//! Some pushes of a solution as a puzzle of their own: from the position before them to the one
//! after, with the player able to go on.

use std::sync::Arc;

use super::Aim;
use crate::board::{Board, Cell, Position, Push, WALL, Walker};

#[derive(Clone, Hash)]
pub struct Stretch {
    pub start: Position,
    pub pushes: Vec<Push>,
    /// Where the player stands for the push that follows; `WALL` at the solution's end.
    pub exit: Cell,
}

impl Stretch {
    pub fn whole(board: &Board, pushes: Vec<Push>) -> Self {
        Self {
            start: board.start.clone(),
            pushes,
            exit: WALL,
        }
    }

    /// The index of each push's box, and where the boxes end.
    pub fn played(&self, board: &Board) -> (Vec<usize>, Vec<Cell>) {
        let mut ends = self.start.boxes.clone();
        let mut index_at = vec![0; board.cell_count()];
        for (index, &cell) in ends.iter().enumerate() {
            index_at[usize::from(cell)] = index as u16;
        }
        let owners = self.pushes.iter().map(|push| {
            let (index, to) = (index_at[usize::from(push.from)], push.to(board));
            (index_at[usize::from(to)], ends[usize::from(index)]) = (index, to);
            usize::from(index)
        });
        (owners.collect(), ends)
    }

    /// The pushes in `range`, whose boxes are `owners`.
    pub fn part(&self, board: &Board, owners: &[usize], range: std::ops::Range<usize>) -> Self {
        let mut start = self.start.clone();
        for (push, &owner) in self.pushes[..range.start].iter().zip(owners) {
            (start.boxes[owner], start.player) = (push.to(board), push.from);
        }
        let next = self.pushes.get(range.end);
        Self {
            start,
            pushes: self.pushes[range].to_vec(),
            exit: next.map_or(self.exit, |push| push.stands(board)),
        }
    }

    /// With the shortest walks, and the one to the exit. `None` if a push cannot be made.
    pub fn moves(&self, board: &Arc<Board>) -> Option<u64> {
        let mut walker = Walker::new(board);
        walker.set_boxes(&self.start.boxes);
        let (mut player, mut moves) = (self.start.player, 0);
        for &push in &self.pushes {
            moves += u64::from(walker.play(player, push)?) + 1;
            player = push.from;
        }
        if self.exit != WALL {
            walker.measure(player, self.exit);
            moves += u64::from(walker.steps_to(self.exit)?);
        }
        Some(moves)
    }

    pub fn cost(&self, board: &Arc<Board>, aim: Aim) -> Option<u64> {
        Some(aim.cost(self.pushes.len() as u64, self.moves(board)?))
    }
}
