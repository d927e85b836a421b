//! A submission's folder, under `slurm/` in the experiment's.
//!
//! It is complete before `sbatch` is called, and holds a job name that nothing else has. So after
//! a crash at any point, `squeue` tells whether the array was sent.

use std::fs::{self, DirEntry, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::pinned::Plan;
use super::{ExperimentError, Request, Result};
use crate::app::experiment::disk::{open_lock, read, remove};
use crate::app::experiment::folder::RunFolder;
use crate::app::experiment::{Experiment, RunState, identity};
use crate::store::filesystem;

pub const BINARY: &str = "sokodeep";
pub const SCRIPT: &str = "batch.sh";
pub const LOG_PATTERN: &str = "task-%a.log";
const SUBMISSIONS: &str = "slurm";
const LOCK: &str = "submit.lock";
const PLAN: &str = "plan.json";
const RECORD: &str = "tasks.json";
const NAME_LETTERS: usize = 32;
const TOKEN_DIGITS: usize = 12;

pub struct Submission {
    /// The experiment's folder.
    pub dir: PathBuf,
    pub folder: PathBuf,
    record: Record,
    /// By the file system's clock.
    written: Option<SystemTime>,
}

/// Other builds read this too, unlike the plan.
#[derive(Serialize, Deserialize)]
struct Record {
    job_name: String,
    /// The ids of each task's runs.
    tasks: Vec<Vec<String>>,
}

/// Waits for the turn to submit.
pub fn lock(dir: &Path) -> Result<File> {
    let path = dir.join(SUBMISSIONS).join(LOCK);
    let lock = || {
        fs::create_dir_all(dir.join(SUBMISSIONS))?;
        let file = open_lock(&path)?;
        file.lock().map(|()| file)
    };
    lock().map_err(ExperimentError::io("lock", &path))
}

impl Submission {
    /// Those that Slurm may still have.
    pub fn all(dir: &Path) -> Result<Vec<Self>> {
        let opened = folders(dir)?.into_iter().map(|folder| Self::open(&folder));
        opened.filter_map(Result::transpose).collect()
    }

    /// `None` if it was retired, or never completed.
    pub fn open(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(RECORD);
        let record = match read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            record => record.map_err(ExperimentError::io("read", &path))?,
        };
        Ok(Some(Self {
            dir: folder.ancestors().nth(2).unwrap_or(folder).into(),
            folder: folder.into(),
            record,
            written: path.metadata().and_then(|file| file.modified()).ok(),
        }))
    }

    /// A new one, not yet written.
    pub fn next(experiment: &Experiment, request: &Request) -> Result<Self> {
        let dir = experiment.dir.clone();
        let unique = format!("{dir:?} {:?} {}", SystemTime::now(), std::process::id());
        let token = &identity::key([unique])[..TOKEN_DIGITS];
        // squeue would split the name at a comma.
        let name: String = experiment.name.chars().take(NAME_LETTERS).collect();
        let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let id = |&run: &usize| experiment.runs[run].id.clone();
        let ids = |task: &Vec<usize>| task.iter().map(id).collect();
        let number = folders(&dir)?.len() + 1;
        Ok(Self {
            folder: dir.join(SUBMISSIONS).join(format!("{number}-{token}")),
            dir,
            record: Record {
                job_name: format!("{name}-{token}"),
                tasks: request.tasks.iter().map(ids).collect(),
            },
            written: None,
        })
    }

    pub fn job_name(&self) -> &str {
        &self.record.job_name
    }

    pub fn log(&self, task: usize) -> PathBuf {
        self.folder
            .join(LOG_PATTERN.replace("%a", &task.to_string()))
    }

    /// Exists from a task's request for another slot until that slot begins.
    pub fn requeue_mark(&self, task: usize) -> PathBuf {
        self.log(task).with_extension("requeued")
    }

    pub fn plan(&self) -> Result<Plan> {
        let path = self.folder.join(PLAN);
        read(&path).map_err(ExperimentError::io("read", &path))
    }

    /// The ids of a task's runs, less those that have failed since it was submitted: to try them
    /// again in every slot might never end.
    pub fn due_runs(&self, task: usize) -> impl Iterator<Item = &String> {
        let ids = self.record.tasks.get(task).into_iter().flatten();
        ids.filter(|id| {
            let run = RunFolder::new(&self.dir, id);
            run.result_time() <= self.written || run.state() != RunState::Failed
        })
    }

    pub fn write(&self, plan: &Plan, script: &str) -> Result<()> {
        let path = |name| self.folder.join(name);
        let write = || {
            fs::create_dir(&self.folder)?;
            let binary = identity::own_binary()?;
            write_synced(&path(BINARY), &fs::read(&binary)?)?;
            fs::set_permissions(path(BINARY), binary.metadata()?.permissions())?;
            write_synced(&path(SCRIPT), script.as_bytes())?;
            write_synced(&path(PLAN), &serde_json::to_vec(plan)?)?;
            let unfinished = path(RECORD).with_added_extension("new");
            write_synced(&unfinished, &serde_json::to_vec(&self.record)?)?;
            fs::rename(unfinished, path(RECORD))?;
            let mut folders = self.folder.ancestors().take(3);
            folders.try_for_each(filesystem::sync)
        };
        write().map_err(ExperimentError::io("write", &self.folder))
    }

    /// For one that Slurm did not take. What cannot be removed is retired by the next `submit`.
    pub fn withdraw(&self) {
        let _ = fs::remove_dir_all(&self.folder);
    }

    /// For one that has left the queue. Its script and logs stay.
    pub fn retire(&self) -> Result<()> {
        let mut paths = [BINARY, PLAN, RECORD].into_iter();
        paths.try_for_each(|name| remove(&self.folder.join(name)))
    }
}

fn folders(dir: &Path) -> Result<Vec<PathBuf>> {
    let path = dir.join(SUBMISSIONS);
    let list = fs::read_dir(&path).and_then(|entries| entries.collect::<io::Result<Vec<_>>>());
    match list {
        Ok(all) => Ok(all
            .iter()
            .map(DirEntry::path)
            .filter(|it| it.is_dir())
            .collect()),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(ExperimentError::io("read", &path)(error)),
    }
}

fn write_synced(path: &Path, bytes: &[u8]) -> io::Result<()> {
    filesystem::write(path, bytes)?;
    filesystem::sync(path)
}
