//! What a job's folder says of its levels.

use std::fs;

use serde_json::Value;

use super::sandbox::Sandbox;
use super::{wait_for, wait_until};

impl Sandbox {
    /// The last record of a level that has no tables.
    pub fn record(&self, job: &str, level: u64) -> Value {
        let text = self.read(&format!("{job}/records.jsonl"));
        let mut records = text.lines().map(|line| serde_json::from_str(line).unwrap());
        let record = records.rfind(|record: &Value| record["level"] == level);
        record.expect("the level has a record")
    }

    /// The record of a level's last checkpoint. It is written first, so a kill may leave it one
    /// commit ahead.
    pub fn open_record(&self, job: &str, level: u64) -> Option<Value> {
        let bytes = fs::read(self.path(format!("{job}/level-{level}/record.json"))).ok()?;
        Some(serde_json::from_slice(&bytes).unwrap())
    }

    /// Waits until a running job has committed a record of its first level that `is_ready`.
    #[track_caller]
    pub fn wait_for_commit(&self, job: &str, is_ready: impl Fn(&Value) -> bool) -> Value {
        let record = wait_for(|| self.open_record(job, 1).filter(&is_ready));
        // Only the next record shows that the rest of this commit is written.
        wait_until(|| self.open_record(job, 1).as_ref() != Some(&record));
        record
    }

    /// Waits until it has committed more than this many expansions.
    #[track_caller]
    pub fn wait_for_work(&self, job: &str, past: u64) {
        self.wait_for_commit(job, |record| expanded(record) > past);
    }
}

/// Of a record, or of a line of JSON.
pub fn expanded(record: &Value) -> u64 {
    record["expanded"].as_u64().unwrap()
}

/// The number of states in each layer of a record, forward and backward.
pub fn layers(record: &Value) -> [Vec<u64>; 2] {
    ["forward", "backward"].map(|side| {
        let layers = record["search"]["sides"][side]["layers"].as_array();
        let states = |layer: &Value| layer["states"].as_u64().unwrap();
        layers.unwrap().iter().map(states).collect()
    })
}

/// All in a record of the plain search that must not depend on how the job was interrupted.
pub fn findings(record: &Value) -> ([Value; 4], [Vec<u64>; 2]) {
    let fields = ["status", "solution", "lower_bound", "expanded"];
    (fields.map(|field| record[field].clone()), layers(record))
}

/// What holds under any settings: neither bound is worse than it was.
#[track_caller]
pub fn assert_bounds_kept(earlier: &Value, later: &Value) {
    let lower = |record: &Value| record["lower_bound"].as_u64().unwrap();
    let upper = |record: &Value| {
        let moves = record["solution"].as_str();
        moves.map_or(usize::MAX, |moves| {
            moves.matches(char::is_uppercase).count()
        })
    };
    assert!(lower(later) >= lower(earlier), "{earlier}\n{later}");
    assert!(upper(later) <= upper(earlier), "{earlier}\n{later}");
}
