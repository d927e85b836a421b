//! All that the search of one level needs in order to go on: table files, and named sections.

mod format_1;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub use format_1::SnapshotFormat1;

use crate::search::layers::SavedSearch;
use crate::search::{SavedChooser, SavedProver};
use crate::store::{Result, SavedFiles, SavedTable, Sections, StoreError};

/// The layers of the plain search.
pub const LAYERS: &str = "layers";
/// The prover's layers once it takes turns. They may be under a bound, so they mean nothing
/// without [`SCHEDULE`].
pub const SCHEDULED_LAYERS: &str = "scheduled-layers";
pub const SCHEDULE: &str = "schedule";
/// For choose-best: layers that have met, of which the growing one keeps only its meetings.
pub const MEETING: &str = "meeting";
/// For choose-best: the cheapest routes through the optimal states.
pub const ROUTES: &str = "routes";

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    /// Of the space whose keys the tables hold.
    pub signature: u32,
    pub files: SavedFiles,
    pub sections: Sections,
}

impl Snapshot {
    /// Checks the length of every table file in `folder`, and its blocks until `is_enough`.
    pub fn check(&self, folder: &Path, is_enough: &dyn Fn() -> bool) -> Result<()> {
        self.files.check_lengths(folder)?;
        let mut tables = self.sections.tables();
        tables.try_for_each(|table| self.files.check_blocks(table, folder, is_enough))
    }

    /// Drops the tables that are damaged, and all that was made from them. Returns the damage.
    pub fn repair(&mut self, folder: &Path) -> Result<Vec<StoreError>> {
        let mut errors = Vec::new();
        keep_whole(&mut self.sections, &mut |table| {
            let checked = self.files.check_blocks(table, folder, &|| false);
            checked.map_err(|error| errors.push(error)).is_ok()
        })?;
        // A file that cannot be read just now may be whole, and must not be given up.
        let is_passing = |error: &StoreError| !matches!(error, StoreError::Damaged { .. });
        if let Some(other) = errors.iter().position(is_passing) {
            return Err(errors.swap_remove(other));
        }
        self.files.keep_only(self.sections.tables());
        Ok(errors)
    }
}

/// The searches go back to their last whole layers. Any other section is kept or dropped whole.
fn keep_whole(
    sections: &mut Sections,
    is_whole: &mut dyn FnMut(&SavedTable) -> bool,
) -> Result<()> {
    let mut provers = Vec::new();
    for name in [LAYERS, SCHEDULED_LAYERS, MEETING] {
        if let Some(mut prover) = sections.take::<SavedProver>(name)? {
            // A round that has met holds every optimal path, and will meet again without its bound.
            let must_meet_again = !prover.keep_whole(is_whole) && name == MEETING;
            provers.push((if must_meet_again { LAYERS } else { name }, prover));
        }
    }
    let mut chooser = sections.take::<SavedChooser>(ROUTES)?;
    chooser.take_if(|chooser| !chooser.keep_whole(is_whole));
    sections.keep_whole(is_whole);
    for (name, prover) in provers {
        prover.put(sections, name);
    }
    if let Some(chooser) = chooser {
        sections.put_with_tables(ROUTES, &chooser, chooser.tables());
    }
    Ok(())
}
