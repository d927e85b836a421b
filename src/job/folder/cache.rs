//! The folders in the user's cache folder: jobs that had no folder of their own, and the
//! crate's scratch folders of tables.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use super::claim::{self, Contents};
use super::inspect::{age, checkpoint_age};
use super::manifest::Manifest;
use super::{Claim, layout};
use crate::job;
use crate::solver::{JobError, SCRATCH_PREFIX, machine};
use crate::store::filesystem::RealFileSystem;
use crate::store::{Result, StoreError, lock, table_number};

const JOB_PREFIX: &str = "job-";
/// A folder is made before it can be locked, so one this new may have an owner all the same.
const TIME_TO_LOCK: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Job,
    /// The start of a job that has no manifest yet, and so nothing to resume.
    Unfinished,
    /// Tables of the crate's `solve`, which cannot be resumed.
    Scratch,
}

/// A folder of ours.
pub struct Kept {
    pub path: PathBuf,
    pub kind: Kind,
    pub holder: Option<String>,
    pub bytes: u64,
    /// Since its last checkpoint or, without one, its last change.
    pub age: Option<Duration>,
    /// What the user called the file of levels, and the positions that were asked for.
    pub source: Option<String>,
    pub selection: Option<String>,
    /// Why the manifest cannot be read.
    pub error: Option<StoreError>,
}

/// The folders in the cache, oldest first. Anything else that lies there is left out.
pub fn list() -> Result<Vec<Kept>> {
    let cache = machine::cache_folder();
    let names = layout::names(&cache)?;
    let mut folders: Vec<_> = names
        .iter()
        .filter_map(|name| in_cache(&cache, name))
        .collect();
    folders.sort_by(|a, b| b.age.cmp(&a.age).then_with(|| a.path.cmp(&b.path)));
    Ok(folders)
}

/// The folder in the cache with this name or path, or else the job at this path.
pub fn find(given: &Path) -> job::Result<Kept> {
    let cache = machine::cache_folder();
    let is_cache = |parent: &Path| {
        parent.as_os_str().is_empty() || parent.canonicalize().ok() == cache.canonicalize().ok()
    };
    let name = given.file_name().and_then(|name| name.to_str());
    let name = name.filter(|_| given.parent().is_some_and(is_cache));
    match name.and_then(|name| in_cache(&cache, name)) {
        Some(kept) => Ok(kept),
        None if given.is_dir() && claim::contents(given)? == Contents::Job => {
            Ok(Kept::read(given.into(), Kind::Job))
        }
        None => Err(JobError::Io(format!(
            "{}: there is no job here",
            given.display()
        ))),
    }
}

fn in_cache(cache: &Path, name: &str) -> Option<Kept> {
    let path = cache.join(name);
    // A link may lead to a job that its owner means to keep.
    path.symlink_metadata()
        .ok()
        .filter(|found| found.is_dir())?;
    let kind = match claim::contents(&path).ok()? {
        Contents::Job => Kind::Job,
        Contents::Empty if name.starts_with(JOB_PREFIX) => Kind::Unfinished,
        _ if name.starts_with(SCRATCH_PREFIX) => Kind::Scratch,
        Contents::Empty | Contents::Foreign => return None,
    };
    Some(Kept::read(path, kind))
}

impl Kept {
    fn read(path: PathBuf, kind: Kind) -> Self {
        let (manifest, error) = match (kind == Kind::Job).then(|| Manifest::read(&path)) {
            Some(Ok((manifest, _))) => (Some(manifest), None),
            Some(Err(error)) => (None, Some(error)),
            None => (None, None),
        };
        let committed = manifest
            .as_ref()
            .and_then(|manifest| checkpoint_age(&path, manifest));
        Self {
            kind,
            holder: lock::holder(&path)
                .or_else(|| is_being_made(&path).then(|| "a process that is starting".into())),
            bytes: layout::size(&path),
            age: committed.or_else(|| age(&path)),
            source: manifest
                .as_ref()
                .map(|manifest| manifest.levels.name.clone()),
            selection: manifest.and_then(|manifest| manifest.selection),
            error,
            path,
        }
    }

    pub fn can_resume(&self) -> bool {
        self.kind == Kind::Job && self.holder.is_none() && self.error.is_none()
    }

    /// Removes our own files, under the lock, and the folder if nothing else is in it.
    pub fn remove(&self) -> job::Result<()> {
        let in_use = |holder: &str| {
            JobError::InUse(format!("{}: it is in use by {holder}", self.path.display()))
        };
        if let Some(holder) = &self.holder {
            return Err(in_use(holder));
        }
        // This version does not know which files are a newer job's own.
        if let Some(error @ StoreError::NewerFormat { .. }) = &self.error {
            return Err(error.into());
        }
        if self.kind != Kind::Scratch {
            let may_be_empty = self.kind == Kind::Unfinished;
            let claim = Claim::take(Arc::new(RealFileSystem), &self.path, may_be_empty)?;
            return Ok(claim.remove_job()?);
        }
        let lock = lock::lock(&self.path)?.ok_or_else(|| in_use("another process"))?;
        layout::remove_files(&RealFileSystem, &self.path, |name| {
            table_number(name).is_some() || name == layout::LOCK
        })?;
        drop(lock);
        Ok(layout::remove_if_empty(&RealFileSystem, &self.path)?)
    }
}

/// An owner signs the lock file as soon as it holds it, and only then writes anything else.
fn is_being_made(folder: &Path) -> bool {
    let is_signed = folder
        .join(layout::LOCK)
        .metadata()
        .is_ok_and(|lock| lock.len() > 0);
    let is_bare =
        layout::names(folder).is_ok_and(|names| names.iter().all(|name| name == layout::LOCK));
    is_bare && !is_signed && age(folder).is_some_and(|age| age < TIME_TO_LOCK)
}
