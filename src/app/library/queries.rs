//! The schema, and every query. All moves and pushes here are those of a normal form.

use rusqlite::{Connection, OptionalExtension, Params, Result, Row, params};

use crate::job::Bound;
use crate::job::builds::Builds;

/// `Soko`, in the file's header.
pub(super) const APPLICATION_ID: i64 = 0x536F_6B6F;
pub(super) const SCHEMA_VERSION: i64 = 1;
pub(super) const KEPT_AT_FIRST: u32 = 3;
/// The most solutions that may be kept in a category.
pub const MAX_KEPT: u32 = 100;

const SCHEMA: &str = "
CREATE TABLE levels (
    id INTEGER PRIMARY KEY,
    key BLOB NOT NULL UNIQUE,
    title TEXT NOT NULL,
    board TEXT NOT NULL
) STRICT;
CREATE TABLE solutions (
    id INTEGER PRIMARY KEY,
    level INTEGER NOT NULL REFERENCES levels,
    moves TEXT NOT NULL
) STRICT;
CREATE INDEX solutions_by_level ON solutions (level);
CREATE TABLE bounds (
    level INTEGER NOT NULL REFERENCES levels,
    version TEXT NOT NULL,
    pushes INTEGER, -- null if there is no solution
    checksum INTEGER NOT NULL,
    PRIMARY KEY (level, version)
) STRICT, WITHOUT ROWID;
CREATE TABLE settings (name TEXT PRIMARY KEY, value INTEGER NOT NULL) STRICT, WITHOUT ROWID;
";

pub(super) type Id = i64;

pub(super) struct LevelRow {
    pub key: Vec<u8>,
    pub title: String,
    /// As SOK, with its numbers.
    pub board: String,
}

pub(super) struct BoundRow {
    pub builds: Builds,
    /// `None` if the row does not match its checksum.
    pub bound: Option<Bound>,
}

/// Within a transaction.
pub(super) struct Queries<'a>(pub &'a Connection);

impl Queries<'_> {
    pub fn create(&self) -> Result<()> {
        self.0.execute_batch(&format!(
            "{SCHEMA} PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION};"
        ))
    }

    fn all<T>(
        &self,
        query: &str,
        by: impl Params,
        read: impl Fn(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.0.prepare(query)?.query_map(by, read)?.collect()
    }

    pub fn level_ids(&self) -> Result<Vec<Id>> {
        self.all("SELECT id FROM levels ORDER BY id", [], |row| row.get(0))
    }

    pub fn level_id(&self, key: &[u8]) -> Result<Option<Id>> {
        let query = "SELECT id FROM levels WHERE key = ?";
        self.0.query_row(query, [key], |row| row.get(0)).optional()
    }

    pub fn level(&self, id: Id) -> Result<LevelRow> {
        let query = "SELECT key, title, board FROM levels WHERE id = ?";
        self.0.query_row(query, [id], |row| {
            let (key, title, board) = row.try_into()?;
            Ok(LevelRow { key, title, board })
        })
    }

    pub fn add_level(&self, key: &[u8], title: &str, board: &str) -> Result<Id> {
        let query = "INSERT INTO levels (key, title, board) VALUES (?, ?, ?)";
        self.0.execute(query, params![key, title, board])?;
        Ok(self.0.last_insert_rowid())
    }

    /// The oldest first.
    pub fn solutions(&self, level: Id) -> Result<Vec<(Id, String)>> {
        let query = "SELECT id, moves FROM solutions WHERE level = ? ORDER BY id";
        self.all(query, [level], |row| {
            let moves = row.get_ref(1)?.as_bytes().unwrap_or_default();
            Ok((row.get(0)?, String::from_utf8_lossy(moves).into()))
        })
    }

    pub fn add_solution(&self, level: Id, moves: &str) -> Result<Id> {
        let query = "INSERT INTO solutions (level, moves) VALUES (?, ?)";
        self.0.execute(query, params![level, moves])?;
        Ok(self.0.last_insert_rowid())
    }

    pub fn remove_solution(&self, id: Id) -> Result<()> {
        let query = "DELETE FROM solutions WHERE id = ?";
        self.0.execute(query, [id]).map(drop)
    }

    pub fn bounds(&self, level: Id, key: &[u8]) -> Result<Vec<BoundRow>> {
        let query = "SELECT version, pushes, checksum FROM bounds WHERE level = ? ORDER BY version";
        self.all(query, [level], |row| {
            let (version, pushes, stored): (String, Option<i64>, i64) = row.try_into()?;
            let is_whole = stored == checksum(key, &version, pushes);
            let bound = pushes.map_or(Bound::Unsolvable, |n| Bound::Pushes(n.cast_unsigned()));
            let bound = is_whole.then_some(bound);
            let builds = Builds(version);
            Ok(BoundRow { builds, bound })
        })
    }

    pub fn set_bound(&self, level: Id, key: &[u8], builds: &Builds, bound: Bound) -> Result<()> {
        let query = "REPLACE INTO bounds (level, version, pushes, checksum) VALUES (?, ?, ?, ?)";
        let pushes = bound.pushes().map(u64::cast_signed);
        let values = params![level, builds.0, pushes, checksum(key, &builds.0, pushes)];
        self.0.execute(query, values).map(drop)
    }

    pub fn provers(&self) -> Result<Vec<Builds>> {
        let query = "SELECT DISTINCT version FROM bounds ORDER BY version";
        self.all(query, [], |row| row.get(0).map(Builds))
    }

    /// Levels of which nothing else is known go with them.
    pub fn drop_bounds(&self, build: &str) -> Result<usize> {
        let query = "DELETE FROM bounds WHERE version = ?";
        let mut dropped = 0;
        for builds in self.provers()?.iter().filter(|all| all.include(build)) {
            dropped += self.0.execute(query, [&builds.0])?;
        }
        self.0.execute_batch(
            "DELETE FROM levels WHERE id NOT IN (SELECT level FROM solutions UNION SELECT level FROM bounds)",
        )?;
        Ok(dropped)
    }

    pub fn kept(&self) -> Result<u32> {
        let query = "SELECT value FROM settings WHERE name = 'keep'";
        let kept: Option<u32> = self.0.query_row(query, [], |row| row.get(0)).optional()?;
        Ok(kept.unwrap_or(KEPT_AT_FIRST).clamp(1, MAX_KEPT))
    }

    pub fn set_kept(&self, kept: u32) -> Result<()> {
        let query = "REPLACE INTO settings (name, value) VALUES ('keep', ?)";
        self.0.execute(query, [kept]).map(drop)
    }
}

/// SQLite does not notice a changed byte in a value, and a bound cannot be replayed.
fn checksum(key: &[u8], version: &str, pushes: Option<i64>) -> i64 {
    let pushes = pushes.map_or_else(|| "null".into(), |pushes| pushes.to_string());
    let text = format!("\n{version}\n{pushes}");
    crc32fast::hash(&[key, text.as_bytes()].concat()).into()
}
