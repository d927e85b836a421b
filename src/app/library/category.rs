//! The ways in which a solution can be the best.

use serde::Serialize;

use crate::level::Solution;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    Pushes,
    Moves,
    BoxLines,
    BoxChanges,
}

impl Category {
    pub const ALL: [Self; 4] = [Self::Pushes, Self::Moves, Self::BoxLines, Self::BoxChanges];

    pub fn name(self) -> &'static str {
        ["pushes", "moves", "box lines", "box changes"][self as usize]
    }

    /// Less is better. Ties go by the other metrics, in the order in which players quote them.
    pub fn rank(self, solution: &Solution) -> [u64; 7] {
        let of = solution.metrics();
        [
            [of.pushes, of.moves, of.box_lines, of.box_changes][self as usize],
            of.moves,
            of.pushes,
            of.box_lines,
            of.box_changes,
            of.pushing_sessions,
            of.player_lines,
        ]
    }

    /// The indexes of the best `count` solutions. Of equal ones, the earlier is better.
    pub fn best(self, solutions: &[Solution], count: usize) -> Vec<usize> {
        let mut indexes: Vec<_> = (0..solutions.len()).collect();
        indexes.sort_by_key(|&index| self.rank(&solutions[index]));
        indexes.truncate(count);
        indexes
    }
}
