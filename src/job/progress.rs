//! A look at a running job, for the terminal and for `status`.

use serde::{Deserialize, Serialize};

use crate::board::PerSide;
use crate::search::{OpenRound, Report};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Progress {
    pub level: usize,
    pub title: String,
    /// On this level, over all resumes.
    pub seconds: f64,
    pub lower_bound: u64,
    /// The length of the best solution.
    #[serde(default)]
    pub best: Option<u64>,
    #[serde(default)]
    pub round: Option<OpenRound>,
    pub search: Report,
    /// States expanded for each second of a side's own time, in its latest finished layers.
    pub rates: PerSide<f64>,
    pub memory_bytes: u64,
    pub memory_limit: u64,
    pub disk_bytes: u64,
    pub disk_limit: u64,
}
