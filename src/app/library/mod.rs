//! The user's solutions and proved bounds, in one SQLite file, under the normal form of each level.
//!
//! [`Library::open`] makes no file. [`Library::page`] gives a level's [`Page`], which adds and finds
//! solutions in the terms of the level as the user has it.
//!
//! Nothing that is read is believed as it stands: a solution is replayed, and a bound must match
//! its checksum and be refuted by no solution. Each call is one transaction.

mod category;
mod database;
mod error;
mod for_jobs;
mod known;
mod page;
mod queries;
#[cfg(test)]
mod tests;

use std::io::Cursor;
use std::path::{Path, PathBuf};

pub use category::Category;
use database::Database;
pub use error::LibraryError;
use error::Result;
pub use for_jobs::{JobLibrary, Remark};
pub use known::{Doubt, Known, Standing};
pub use page::{Added, Page};
use queries::LevelRow;
pub use queries::MAX_KEPT;

use crate::format::{Collection, Entry};
use crate::job::Selection;
use crate::job::builds::Builds;
use crate::level::Level;

/// Can be shared by threads, and its file by processes.
pub struct Library {
    database: Database,
}

impl Library {
    /// The library in the user's data folder. Its file is made when something is first stored.
    pub fn open() -> Result<Self> {
        let folder = dirs::data_dir().ok_or(LibraryError::NoDataFolder)?;
        Self::in_folder(&folder.join("sokodeep"))
    }

    pub fn in_folder(folder: &Path) -> Result<Self> {
        Self::at(folder.join("library.sqlite"))
    }

    pub fn at(path: PathBuf) -> Result<Self> {
        let database = Database::new(path);
        database.read(|_| Ok(()))?;
        Ok(Self { database })
    }

    pub fn path(&self) -> &Path {
        &self.database.path
    }

    /// Where `level` has its solutions and bounds, whether or not there are any yet.
    pub fn page<'a>(&'a self, level: &'a Level) -> Page<'a> {
        Page::new(&self.database, level)
    }

    /// Gives `visit` each stored level in its normal form, numbered in the order of arrival.
    /// `visit` must not use the library.
    pub fn each<E: From<LibraryError>>(
        &self,
        selection: Option<&Selection>,
        mut visit: impl FnMut(&Entry, Known) -> Result<(), E>,
    ) -> Result<(), E> {
        let visited = self.database.read(|queries| {
            let ids = (1..).zip(queries.level_ids()?);
            for (number, id) in ids.filter(|(n, _)| selection.is_none_or(|s| s.contains(*n))) {
                let row = queries.level(id)?;
                let (entry, level) = self.draw(number, &row)?;
                let solutions = queries.solutions(id)?;
                let replayed = solutions.iter().map(|row| known::replay(&level, &row.1));
                let known = Known::weigh(&level, 0, replayed, queries.bounds(id, &row.key)?);
                if let Err(error) = visit(&entry, known) {
                    return Ok(Err(error));
                }
            }
            Ok(Ok(()))
        })?;
        visited.unwrap_or(Ok(()))
    }

    /// How many levels it has.
    pub fn count(&self) -> Result<usize> {
        let ids = self.database.read(|queries| Ok(queries.level_ids()?))?;
        Ok(ids.map_or(0, |ids| ids.len()))
    }

    /// How many solutions a level keeps in each category.
    pub fn kept(&self) -> Result<u32> {
        let kept = self.database.read(|queries| Ok(queries.kept()?))?;
        Ok(kept.unwrap_or(queries::KEPT_AT_FIRST))
    }

    /// Sets that number, and returns how many solutions this has removed.
    pub fn set_kept(&self, kept: u32) -> Result<usize> {
        self.database.write(|queries| {
            queries.set_kept(kept)?;
            let mut removed = 0;
            for (number, id) in (1..).zip(queries.level_ids()?) {
                if queries.solutions(id)?.len() > kept as usize {
                    let (_, level) = self.draw(number, &queries.level(id)?)?;
                    removed += page::trim(queries, id, &level)?.len();
                }
            }
            Ok(removed)
        })
    }

    /// Each set of builds that has proved a stored bound.
    pub fn provers(&self) -> Result<Vec<Builds>> {
        let provers = self.database.read(|queries| Ok(queries.provers()?))?;
        Ok(provers.unwrap_or_default())
    }

    /// Makes all that was stored durable. On NFS, only this tells that it found no room.
    pub fn sync(&self) -> Result<()> {
        self.database.sync()
    }

    /// Forgets each bound that the named builds had a part in, and returns how many that was.
    pub fn drop_bounds(&self, build: &str) -> Result<usize> {
        if !self.provers()?.iter().any(|builds| builds.include(build)) {
            return Ok(0);
        }
        self.database
            .write(|queries| Ok(queries.drop_bounds(build)?))
    }

    fn draw(&self, number: usize, row: &LevelRow) -> Result<(Entry, Level)> {
        let damaged = || LibraryError::Damaged {
            path: self.path().into(),
            why: format!("the board of level {number} cannot be read"),
        };
        let entry = Collection::from_reader("", Cursor::new(row.board.clone())).next();
        let mut entry = entry.and_then(|entry| entry.ok()).ok_or_else(damaged)?;
        let level = entry.level.clone().map_err(|_| damaged())?;
        (entry.number, entry.title) = (number, row.title.clone());
        Ok((entry, level))
    }
}
