//! A private place for the tables of a search that keeps nothing.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use tempfile::TempDir;

use super::machine;
use crate::config::Config;
use crate::store::filesystem::RealFileSystem;
use crate::store::lock::{Lock, lock};
use crate::store::{Budget, Folder, Home, Result, StoreError};

pub const SCRATCH_PREFIX: &str = "scratch-";

/// It is made in the user's cache folder when first needed, and removed with its tables.
pub fn private_folder(config: &Config, disk_bytes: u64) -> Arc<Folder> {
    let home = Box::new(Scratch::default());
    let folder = Folder::new(home, Arc::new(RealFileSystem), Budget::new(disk_bytes));
    folder.use_scratch(config.scratch.as_deref());
    folder
}

/// The lock tells the folder from one that a crash left. It is closed first, since on NFS an open
/// file keeps a name in its folder.
#[derive(Default)]
struct Scratch(Mutex<Option<(Lock, TempDir)>>);

impl Home for Scratch {
    fn prepare(&self) -> Result<PathBuf> {
        let mut made = self.0.lock().expect("no writer panics");
        if let Some((_, folder)) = &*made {
            return Ok(folder.path().to_owned());
        }
        let cache = machine::cache_folder();
        let folder = std::fs::create_dir_all(&cache)
            .and_then(|()| TempDir::with_prefix_in(SCRATCH_PREFIX, &cache))
            .map_err(StoreError::io("create", &cache))?;
        let path = folder.path().to_owned();
        let taken = || StoreError::io("lock", &path)(ErrorKind::WouldBlock.into());
        *made = Some((lock(&path)?.ok_or_else(taken)?, folder));
        Ok(path)
    }
}
