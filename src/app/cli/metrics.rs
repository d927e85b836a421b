//! The six metrics of a solution, as JSON fields and in words.

use serde::Serialize;

use super::text::counted;
use crate::level::{Metrics, Solution};

/// Every field is null where there is no solution.
#[derive(Serialize)]
pub struct MetricFields {
    pushes: Option<u64>,
    moves: Option<u64>,
    box_lines: Option<u64>,
    box_changes: Option<u64>,
    pushing_sessions: Option<u64>,
    player_lines: Option<u64>,
}

impl MetricFields {
    pub fn of(solution: Option<&Solution>) -> Self {
        let metric = |pick: fn(Metrics) -> u64| solution.map(Solution::metrics).map(pick);
        Self {
            pushes: metric(|metrics| metrics.pushes),
            moves: metric(|metrics| metrics.moves),
            box_lines: metric(|metrics| metrics.box_lines),
            box_changes: metric(|metrics| metrics.box_changes),
            pushing_sessions: metric(|metrics| metrics.pushing_sessions),
            player_lines: metric(|metrics| metrics.player_lines),
        }
    }
}

/// `12 pushes, 40 moves`.
pub fn size(solution: &Solution) -> String {
    let Metrics { pushes, moves, .. } = solution.metrics();
    format!("{}, {}", counted(pushes, "push"), counted(moves, "move"))
}

pub fn in_words(solution: &Solution) -> String {
    let metrics = solution.metrics();
    let counts = [
        counted(metrics.moves, "move"),
        counted(metrics.pushes, "push"),
        counted(metrics.box_lines, "box line"),
        counted(metrics.box_changes, "box change"),
        counted(metrics.pushing_sessions, "pushing session"),
        counted(metrics.player_lines, "player line"),
    ];
    counts.join(", ")
}
