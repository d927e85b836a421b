//! The levels on offer: from a file, a job, the built-in pack or a downloaded collection.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::config::Objective;
use crate::format::{Entry, replay_lurd};
use crate::job::Source;
use crate::job::folder::inspect::{LevelView, Snapshot};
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
            let solution = replay_lurd(self.entry.valid()?, &stored.moves).ok()?;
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
        Ok(Self {
            name: source.name.clone(),
            items: source.entries(None).map_ok(Item::new).try_collect()?,
        })
    }

    pub fn of_job(folder: &Path) -> Result<Self, JobError> {
        let snapshot = Snapshot::take(folder)?;
        let objective = snapshot.config.objective;
        let item = |view: LevelView| Item::answered(view.entry, view.answer.as_ref(), objective);
        Ok(Self {
            name: folder.display().to_string(),
            items: snapshot.levels(None)?.map_ok(item).try_collect()?,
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
        let folder = dirs::data_dir().map(|data| data.join("sokodeep/collections"));
        let files = folder
            .iter()
            .flat_map(std::fs::read_dir)
            .flatten()
            .flatten();
        let mut packs = vec![Self {
            name: "built-in".into(),
            file: None,
        }];
        for file in files.map(|file| file.path()).sorted() {
            if let (Some(stem), Some(_)) = (file.file_stem(), file.extension())
                && file.is_file()
            {
                packs.push(Self {
                    name: stem.to_string_lossy().into(),
                    file: Some(file),
                });
            }
        }
        packs
    }

    /// By its name in any case, or by the start of only one name.
    pub fn named(name: &str) -> Result<Self, JobError> {
        let (all, wanted) = (Self::all(), name.to_lowercase());
        let rest = |pack: &Pack| Some(pack.name.to_lowercase().strip_prefix(&wanted)?.to_owned());
        // The downloaded names end in their number of levels, as in Microban_155.
        let is_count = |count: &str| count.parse::<u32>().is_ok();
        let is_whole =
            |rest: String| rest.is_empty() || rest.strip_prefix('_').is_some_and(is_count);
        let whole = all.iter().find(|pack| rest(pack).is_some_and(is_whole));
        let only = all.iter().filter(|pack| rest(pack).is_some()).exactly_one();
        whole.or(only.ok()).cloned().ok_or_else(|| {
            let names = all.iter().map(|pack| &pack.name).join(", ");
            JobError::Usage(format!("`{name}` names no one pack; there are: {names}"))
        })
    }

    pub fn open(&self) -> Result<Shelf, JobError> {
        let Some(file) = &self.file else {
            let source = Source::read("The built-in pack".into(), BUILT_IN.as_bytes())?;
            let mut shelf = Shelf::read(&source)?;
            // Each was found by a search to the very end.
            for item in &mut shelf.items {
                if let Some((_, solution)) = item.solutions().first() {
                    item.lower_bound = solution.metrics().pushes;
                }
            }
            return Ok(shelf);
        };
        Ok(Shelf {
            name: self.name.clone(),
            ..Shelf::read(&Source::open(file)?)?
        })
    }
}
