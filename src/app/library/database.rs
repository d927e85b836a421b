//! The library's file: opened when it is needed, and checked at the start of every transaction.
//!
//! It has a write-ahead log, so readers wait for nobody and a commit survives a kill without a
//! sync. Writers take turns. A file that is not a library of our schema is never written to.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use super::error::{Fault, LibraryError, Result};
use super::queries::{APPLICATION_ID, Queries, SCHEMA_VERSION};

/// How long a writer waits for its turn.
const PATIENCE: Duration = Duration::from_secs(60);
const BETWEEN_TRIES: Duration = Duration::from_millis(5);

pub(super) struct Database {
    pub path: PathBuf,
    connection: Mutex<Option<Connection>>,
}

impl Database {
    pub fn new(path: PathBuf) -> Self {
        let connection = Mutex::default();
        Self { path, connection }
    }

    /// Runs `work` on one state of the file; `None` while there is no library.
    pub fn read<T>(&self, work: impl FnOnce(&Queries) -> Result<T, Fault>) -> Result<Option<T>> {
        let exists = self.path.try_exists();
        if !exists.map_err(|error| self.unusable(&error))? {
            return Ok(None);
        }
        self.connected(OpenFlags::empty(), |connection| {
            let transaction = connection.transaction()?;
            let has_tables = self.has_tables(&transaction)?;
            has_tables.then(|| work(&Queries(&transaction))).transpose()
        })
    }

    /// Commits all that `work` does, or none of it.
    pub fn write<T>(&self, work: impl FnOnce(&Queries) -> Result<T, Fault>) -> Result<T> {
        if let Some(folder) = self.path.parent().filter(|folder| !folder.is_dir()) {
            std::fs::create_dir_all(folder).map_err(|error| self.unusable(&error))?;
        }
        self.connected(OpenFlags::SQLITE_OPEN_CREATE, |connection| {
            if !self.has_tables(&*connection.transaction()?)? {
                start_log(connection)?;
            }
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let queries = Queries(&transaction);
            // Another process may have come first.
            if !self.has_tables(&transaction)? {
                queries.create()?;
            }
            let result = work(&queries)?;
            transaction.commit()?;
            Ok(result)
        })
    }

    /// SQLite syncs the log when it closes the file too, but tells nobody of an error there.
    pub fn sync(&self) -> Result<()> {
        let slot = self.connection.lock();
        let Some(connection) = slot.as_ref().filter(|open| open.total_changes() > 0) else {
            return Ok(());
        };
        let synced = connection.query_row("PRAGMA wal_checkpoint", [], |_| Ok(()));
        synced.map_err(|error| Fault::from(error).in_file(&self.path))
    }

    fn connected<T>(
        &self,
        more_flags: OpenFlags,
        work: impl FnOnce(&mut Connection) -> Result<T, Fault>,
    ) -> Result<T> {
        // A panic has rolled its transaction back.
        let mut slot = self.connection.lock();
        let run = || match &mut *slot {
            Some(connection) => work(connection),
            None => work(slot.insert(self.connect(more_flags)?)),
        };
        run().map_err(|fault| fault.in_file(&self.path))
    }

    fn connect(&self, more_flags: OpenFlags) -> rusqlite::Result<Connection> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(&self.path, flags | more_flags)?;
        connection.busy_timeout(PATIENCE)?;
        connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA cell_size_check = ON")?;
        Ok(connection)
    }

    /// False for a file with nothing in it yet, and an error for anything but a library of ours.
    fn has_tables(&self, connection: &Connection) -> Result<bool, Fault> {
        let number = |query| connection.query_row(query, [], |row| row.get::<_, i64>(0));
        let path = self.path.clone();
        let application = number("PRAGMA application_id")?;
        match (application, number("PRAGMA user_version")?) {
            (APPLICATION_ID, SCHEMA_VERSION) => Ok(true),
            (APPLICATION_ID, found) if found > SCHEMA_VERSION => {
                Err(LibraryError::Newer { path, found }.into())
            }
            (0, 0) if number("SELECT count(*) FROM sqlite_schema")? == 0 => Ok(false),
            _ => {
                let why = "it is a database, but not one of sokodeep's".into();
                Err(LibraryError::Damaged { path, why }.into())
            }
        }
    }

    fn unusable(&self, error: &std::io::Error) -> LibraryError {
        let (path, why) = (self.path.clone(), error.to_string());
        LibraryError::Unusable { path, why }
    }
}

/// When two processes do this at once, SQLite refuses one of them without waiting.
fn start_log(connection: &Connection) -> rusqlite::Result<()> {
    let started = Instant::now();
    loop {
        match connection.query_row("PRAGMA journal_mode = WAL", [], |_| Ok(())) {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && started.elapsed() < PATIENCE =>
            {
                std::thread::sleep(BETWEEN_TRIES);
            }
            result => return result,
        }
    }
}
