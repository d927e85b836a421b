//! Which rank has which keys and runs, as a checkpoint holds it.

use serde::{Deserialize, Serialize};

use crate::search::layers::SavedRuns;
use crate::search::layers::runs::Runs;
use crate::store::{Files, Key, KeyRange, Loader, Result, SavedRange, Store};
use crate::work::link::COORDINATOR;

#[derive(Clone, Default)]
pub struct Roster {
    pub ranks: Vec<SavedRank>,
    /// Those that the runs are in.
    pub files: Files,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedRank {
    pub owned: SavedRange,
    /// They hold every child so far that lies in that range, and maybe others.
    pub runs: SavedRuns,
}

impl Roster {
    /// The coordinator's runs.
    pub fn load_own<K: Key>(self, store: &Store) -> Result<Runs<K>> {
        Runs::load(
            &self.ranks[COORDINATOR].runs,
            &Loader::of(store, self.files),
        )
    }

    /// For other ranks. Each gets the runs of all whose keys it takes over, and only a compaction
    /// under way is lost.
    pub fn dealt_to<K: Key>(&self, owned: &[KeyRange<K>]) -> Self {
        let new_rank = |&owned: &KeyRange<K>| {
            let overlaps = |rank: &&SavedRank| owned.overlap(&rank.owned.typed()).is_some();
            let mut runs = SavedRuns::default();
            runs.add(
                self.ranks
                    .iter()
                    .filter(overlaps)
                    .flat_map(|it| &it.runs.list),
            );
            let owned = owned.into();
            SavedRank { owned, runs }
        };
        let ranks = Vec::from_iter(owned.iter().map(new_rank));
        let files = (self.files).used_by(ranks.iter().flat_map(|rank| rank.runs.tables()));
        Self { ranks, files }
    }
}
