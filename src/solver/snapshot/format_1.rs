//! Reads the snapshots of job format 1, which had one of five fixed shapes.
//!
//! Its patterns are left behind, to be built again: it did not store the dual values under which
//! their penalties hold.

use serde::Deserialize;

use super::{LAYERS, MEETING, ROUTES, SCHEDULE, SCHEDULED_LAYERS, Snapshot};
use crate::search::layers::SavedSearch;
use crate::search::{LowerBound, SavedChooser, SavedProver};
use crate::solver::schedule::{Phase, Rounds, SavedSchedule, Work};
use crate::store::{SavedFiles, SavedTable, Sections};

#[derive(Deserialize)]
pub struct SnapshotFormat1 {
    signature: u32,
    files: SavedFiles,
    search: Search,
}

#[derive(Deserialize)]
enum Search {
    Proving(SavedProver),
    Collecting(SavedProver),
    Choosing(SavedChooser),
    InRounds(SavedProver, Schedule),
    InTurns(SavedProver, Schedule, Turns),
}

#[derive(Deserialize)]
struct Schedule {
    is_in_rounds: bool,
    work: Work,
    proved: u64,
    rounds: Rounds,
    _pattern_boxes: usize,
    build_after: u64,
    beams: u64,
    _patterns: SavedTable,
}

#[derive(Default, Deserialize)]
struct Turns {
    _is_scouting: bool,
    clocks: [f64; 4],
    strategies: u64,
    optimized: (usize, usize),
}

impl From<SnapshotFormat1> for Snapshot {
    fn from(old: SnapshotFormat1) -> Self {
        let mut sections = Sections::default();
        match old.search {
            Search::Proving(prover) => prover.put(&mut sections, LAYERS),
            Search::Collecting(prover) => prover.put(&mut sections, MEETING),
            Search::Choosing(chooser) => {
                sections.put_with_tables(ROUTES, &chooser, chooser.tables())
            }
            Search::InRounds(prover, schedule) => {
                put_schedule(&mut sections, prover, schedule, &Turns::default())
            }
            Search::InTurns(prover, schedule, turns) => {
                put_schedule(&mut sections, prover, schedule, &turns)
            }
        }
        Self {
            signature: old.signature,
            files: old.files,
            sections,
        }
    }
}

fn put_schedule(sections: &mut Sections, prover: SavedProver, old: Schedule, turns: &Turns) {
    let parts = ["feature-space", "optimizer", "beam", "prover"].map(String::from);
    let schedule = SavedSchedule {
        phase: if old.is_in_rounds {
            Phase::Rounds
        } else {
            Phase::Scouting
        },
        work: old.work,
        proved: LowerBound::of_earlier_run(old.proved),
        rounds: old.rounds,
        build_after: old.build_after,
        clocks: parts.into_iter().zip(turns.clocks).collect(),
    };
    prover.put(sections, SCHEDULED_LAYERS);
    sections.put(SCHEDULE, &schedule);
    sections.put("feature-space", &turns.strategies);
    sections.put("optimizer", &turns.optimized);
    sections.put("beam", &old.beams);
}
