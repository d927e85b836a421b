//! Settings and half-played games, each a small JSON file with a version.
//!
//! A file that cannot be understood is never written over: a damaged one is set aside, and one
//! from a newer program is left alone.

use std::collections::HashSet;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::job::export;
use crate::store::StoreError;

const VERSION: u64 = 1;
const MAX_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    pub compact: bool,
    pub warnings: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            compact: false,
            warnings: true,
        }
    }
}

/// Less is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Best {
    pub pushes: u64,
    pub moves: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedGame {
    /// As LURD. Those after the first `made` were undone.
    pub steps: String,
    pub made: usize,
    pub best: Option<Best>,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u64,
    #[serde(flatten)]
    content: T,
}

pub struct Saves {
    pub may_write: bool,
    /// Files that are there, but could be neither read nor set aside.
    untouchable: HashSet<PathBuf>,
}

impl Saves {
    pub fn new(may_write: bool) -> Self {
        Self {
            may_write,
            untouchable: HashSet::new(),
        }
    }

    /// `None` if there is no such file. `accept` may find the content damaged. The error is for the player.
    pub fn read<T: DeserializeOwned, U>(
        &mut self,
        path: &Path,
        accept: impl FnOnce(T) -> Option<U>,
    ) -> Result<Option<U>, String> {
        let mut bytes = Vec::new();
        match std::fs::File::open(path)
            .and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes))
        {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(self.leave(path, &format!("cannot be read ({error})"))),
            Ok(_) => {}
        }
        let json = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes);
        let version = serde_json::from_slice::<Versioned<()>>(json).map(|file| file.version);
        if version.is_ok_and(|version| version > VERSION) {
            return Err(self.leave(path, "is from a newer sokodeep"));
        }
        let file = serde_json::from_slice::<Versioned<T>>(json).ok();
        let accepted = file.and_then(|file| accept(file.content));
        accepted.map(Some).ok_or_else(|| self.set_aside(path))
    }

    fn leave(&mut self, path: &Path, why: &str) -> String {
        self.untouchable.insert(path.into());
        format!("A save {why}, and is left as it is: {}", path.display())
    }

    fn set_aside(&mut self, path: &Path) -> String {
        let mut names = (1..1000).map(|number| path.with_extension(format!("damaged-{number}")));
        let free = names.find(|name| !name.exists()).filter(|_| self.may_write);
        match free.filter(|aside| std::fs::rename(path, aside).is_ok()) {
            Some(aside) => format!("A damaged save was set aside as {}", aside.display()),
            None => self.leave(path, "is damaged"),
        }
    }

    pub fn write(&self, path: &Path, content: &impl Serialize) -> Result<(), String> {
        if !self.may_write || self.untouchable.contains(path) {
            return Ok(());
        }
        let version = VERSION;
        let json = serde_json::to_string(&Versioned { version, content });
        let json = json.expect("plain data always encodes") + "\n";
        // If the folder cannot be made, the write says why.
        path.parent().map(std::fs::create_dir_all);
        let written = export::write_whole(path, |out| {
            Ok(out
                .write_all(json.as_bytes())
                .map_err(StoreError::io("write", path))?)
        });
        written.map_err(|why| format!("Progress is not saved: {why}"))
    }
}
