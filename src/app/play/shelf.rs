//! The levels on offer: from a file, a job, the built-in pack or a downloaded collection.

use std::path::{Path, PathBuf};

use crate::config::Objective;
use crate::format::Entry;
use crate::job::Source;
use crate::job::folder::inspect::Snapshot;
use crate::level::Solution;
use crate::solver::{Answer, JobError};

const BUILT_IN: &str = include_str!("../../../levels/pack.sok");

pub struct Item {
    pub entry: Entry,
    /// Besides those stored with the level, each with where it is from.
    found: Vec<(String, Solution)>,
    /// Proved: no solution has fewer pushes.
    pub lower_bound: u64,
}

impl Item {
    pub fn new(entry: Entry) -> Self {
        Self::answered(entry, None, Objective::Pushes)
    }

    /// With what a search under `objective` has found and proved.
    pub fn answered(entry: Entry, answer: Option<&Answer>, objective: Objective) -> Self {
        let solution = answer.and_then(|answer| answer.outcome.solution());
        // A bound on a level that starts solved depends on whether it had to be left.
        let counts_pushes = objective != Objective::Moves
            && entry.level.as_ref().is_ok_and(|level| !level.is_solved());
        Self {
            entry,
            found: Vec::from_iter(solution.map(|solution| ("the solver".into(), solution.clone()))),
            lower_bound: answer
                .filter(|_| counts_pushes)
                .map_or(0, |answer| answer.lower_bound),
        }
    }

    pub fn add(&mut self, origin: &str, solution: Solution) {
        self.found.insert(0, (origin.into(), solution));
    }

    /// Those that replay, each with where it is from.
    pub fn solutions(&self) -> Vec<(String, Solution)> {
        let stored = self.entry.solutions.iter().filter_map(|stored| {
            let solution = self
                .entry
                .level
                .as_ref()
                .ok()?
                .replay(stored.directions().ok()?)
                .ok()?;
            Some((format!("the file: {}", stored.title), solution))
        });
        self.found.iter().cloned().chain(stored).collect()
    }
}

pub struct Shelf {
    pub name: String,
    pub items: Vec<Item>,
}

impl Shelf {
    pub fn read(source: &Source) -> Result<Self, JobError> {
        let item = |entry: Result<Entry, _>| entry.map(Item::new);
        Ok(Self {
            name: source.name.clone(),
            items: source
                .entries(None)
                .map(item)
                .collect::<Result<_, JobError>>()?,
        })
    }

    pub fn of_job(folder: &Path) -> Result<Self, JobError> {
        let snapshot = Snapshot::take(folder)?;
        let objective = snapshot.config.objective;
        let items = snapshot.levels(None)?.map(|view| {
            view.map(|view| Item::answered(view.entry, view.answer.as_ref(), objective))
        });
        Ok(Self {
            name: folder.display().to_string(),
            items: items.collect::<Result<_, _>>()?,
        })
    }
}

/// A collection that can be asked for by name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pack {
    pub name: String,
    /// `None` for the built-in one.
    file: Option<PathBuf>,
}

impl Pack {
    /// The built-in pack, and then what the download script has put in the user's data folder.
    pub fn all() -> Vec<Self> {
        let folder =
            dirs::data_dir().and_then(|data| data.join("sokodeep/collections").read_dir().ok());
        let mut files: Vec<_> = folder
            .into_iter()
            .flatten()
            .flatten()
            .map(|file| file.path())
            .collect();
        files.retain(|file| file.is_file() && file.extension().is_some());
        files.sort();
        let downloaded = files.into_iter().filter_map(|file| {
            Some(Self {
                name: file.file_stem()?.to_string_lossy().into(),
                file: Some(file),
            })
        });
        [Self {
            name: "built-in".into(),
            file: None,
        }]
        .into_iter()
        .chain(downloaded)
        .collect()
    }

    /// By its name in any case, or by the start of only one name.
    pub fn named(name: &str) -> Result<Self, JobError> {
        let (all, wanted) = (Self::all(), name.to_lowercase());
        let begun: Vec<_> = all
            .iter()
            .filter(|pack| pack.name.to_lowercase().starts_with(&wanted))
            .collect();
        // The downloaded names end in their number of levels, as in Microban_155.
        let is_whole = |pack: &&&Pack| {
            let lower = pack.name.to_lowercase();
            let rest = &lower[wanted.len()..];
            rest.is_empty()
                || rest
                    .strip_prefix('_')
                    .is_some_and(|count| count.parse::<u32>().is_ok())
        };
        let found = begun
            .iter()
            .find(is_whole)
            .or(begun.first().filter(|_| begun.len() == 1));
        found.map(|&pack| pack.clone()).ok_or_else(|| {
            let names: Vec<_> = all.iter().map(|pack| pack.name.as_str()).collect();
            JobError::Usage(format!(
                "`{name}` names no one pack; there are: {}",
                names.join(", ")
            ))
        })
    }

    pub fn open(&self) -> Result<Shelf, JobError> {
        let Some(file) = &self.file else {
            let mut shelf = Shelf::read(&Source::read(
                "The built-in pack".into(),
                BUILT_IN.as_bytes(),
            )?)?;
            // Each was found by a search to the very end.
            for item in &mut shelf.items {
                item.lower_bound = item
                    .solutions()
                    .first()
                    .map_or(0, |(_, solution)| solution.metrics().pushes);
            }
            return Ok(shelf);
        };
        Ok(Shelf {
            name: self.name.clone(),
            ..Shelf::read(&Source::open(file)?)?
        })
    }
}
