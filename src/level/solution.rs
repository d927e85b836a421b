//! Moves that solve a level, and the six numbers by which solutions are compared.

use serde::Serialize;

use super::Direction;

/// The lengths of a solution. Fewer is better in each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Metrics {
    /// Steps, pushes included.
    pub moves: u64,
    /// Steps that move a box.
    pub pushes: u64,
    /// Pushes whose box or direction differs from that of the push before.
    pub box_lines: u64,
    /// Pushes whose box differs from that of the push before.
    pub box_changes: u64,
    /// Unbroken runs of pushes.
    pub pushing_sessions: u64,
    /// Unbroken runs of steps in one direction.
    pub player_lines: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Move {
    direction: Direction,
    pushes: bool,
}

/// Moves that have been replayed on a level and solve it.
///
/// [`Level::replay`](super::Level::replay) is the only constructor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    moves: Vec<Move>,
    metrics: Metrics,
}

impl Solution {
    /// The moves as letters, pushes in capitals.
    pub fn lurd(&self) -> String {
        let letter = |step: &Move| match step.direction.letter() {
            letter if step.pushes => letter.to_ascii_uppercase(),
            letter => letter,
        };
        self.moves.iter().map(letter).collect()
    }

    /// The player's steps, pushes included.
    pub fn directions(&self) -> impl ExactSizeIterator<Item = Direction> + Clone {
        self.moves.iter().map(|step| step.direction)
    }

    /// Each step, and whether it pushes.
    pub(super) fn steps(&self) -> impl Iterator<Item = (Direction, bool)> {
        self.moves.iter().map(|step| (step.direction, step.pushes))
    }

    /// Its moves, pushes and secondary metrics.
    pub fn metrics(&self) -> Metrics {
        self.metrics
    }
}

/// Records the moves of a replay and counts their metrics.
#[derive(Default)]
pub(super) struct Recorder {
    moves: Vec<Move>,
    metrics: Metrics,
    last_push: Option<(usize, Direction)>,
}

impl Recorder {
    /// Adds a step, with the index of the box that it pushed.
    pub fn record(&mut self, direction: Direction, pushed_box: Option<usize>) {
        let previous = self.moves.last();
        let metrics = &mut self.metrics;
        metrics.moves += 1;
        metrics.player_lines += u64::from(previous.is_none_or(|step| step.direction != direction));
        if let Some(pushed) = pushed_box {
            metrics.pushes += 1;
            metrics.pushing_sessions += u64::from(previous.is_none_or(|step| !step.pushes));
            metrics.box_lines += u64::from(self.last_push != Some((pushed, direction)));
            metrics.box_changes += u64::from(self.last_push.is_none_or(|(last, _)| last != pushed));
            self.last_push = Some((pushed, direction));
        }
        let pushes = pushed_box.is_some();
        self.moves.push(Move { direction, pushes });
    }

    pub fn finish(self) -> Solution {
        let Self { moves, metrics, .. } = self;
        Solution { moves, metrics }
    }
}
