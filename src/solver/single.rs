//! One level, solved on the calling thread, with nothing kept afterwards.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use super::attempt::Attempt;
use super::machine::{self, Resources};
use super::{Answer, JobError, Limit, Outcome};
use crate::config::Config;
use crate::job::folder::cache::ScratchFolder;
use crate::level::Level;
use crate::search::{Report, Statistics};
use crate::store::filesystem::RealFileSystem;
use crate::store::{self, Budget, Folder, Home, MemoryPlan, Store};
use crate::work::Limits;

/// Solves `level` within the limits of `config`.
///
/// Tables that outgrow memory go to a private folder in the user's cache folder, which is
/// removed at the end. The memory limit covers the whole process, the caller's data included.
pub fn solve(level: &Level, config: &Config) -> Result<Answer, JobError> {
    solve_watched(
        level,
        config,
        None,
        &AtomicBool::new(false),
        &OnceLock::new(),
    )
}

/// The same, where setting `stop` acts as the time limit does, and `gauge` is given what another
/// thread can watch. `own_bytes` are for this search alone, in place of the limit on the process.
pub fn solve_watched(
    level: &Level,
    config: &Config,
    own_bytes: Option<u64>,
    stop: &AtomicBool,
    statistics: &OnceLock<Arc<Statistics>>,
) -> Result<Answer, JobError> {
    config.validate()?;
    let started = Instant::now();
    let numbered = match config.orders().0 {
        [boxes, goals] if boxes.is_empty() && goals.is_empty() => None,
        [boxes, goals] => Some(
            level
                .with_numbers(&boxes, &goals)
                .map_err(|why| JobError::Usage(why.to_string()))?,
        ),
    };
    let level = numbered.as_ref().unwrap_or(level);
    let resources = Resources::resolve(config, &machine::cache_folder(), 0);
    let Some(plan) = MemoryPlan::new(
        config.planned_memory(
            level,
            own_bytes.unwrap_or_else(|| machine::memory_left(resources.memory)),
        ),
        resources.threads,
    ) else {
        return Ok(answer(
            Outcome::Stopped(Limit::Memory),
            &Report::default(),
            started,
        ));
    };
    let folder = private_folder(config, &resources);
    let mut attempt = Attempt::new(
        level,
        config,
        Arc::new(Store::new(plan, folder)),
        Arc::default(),
    );
    statistics.get_or_init(|| Arc::clone(&attempt.statistics));
    let time = config.time_limit.total();
    let limits = Limits {
        stop_at: time.and_then(|time| started.checked_add(time)),
        stop,
        max_expanded: config.max_expanded.unwrap_or(u64::MAX),
        ..Limits::unlimited()
    };
    let outcome = attempt
        .advance(&limits)?
        .unwrap_or_else(|| attempt.stopped_by(attempt.limit_at_time_up()));
    Ok(answer(outcome, &attempt.statistics.read(), started))
}

/// A place for tables that is made when first needed, and removed with them.
pub(super) fn private_folder(config: &Config, resources: &Resources) -> Arc<Folder> {
    let (home, disk) = (Box::new(Scratch::default()), Budget::new(resources.disk));
    let folder = Folder::new(home, Arc::new(RealFileSystem), disk);
    folder.use_scratch(config.scratch.as_deref());
    folder
}

fn answer(outcome: Outcome, report: &Report, started: Instant) -> Answer {
    Answer {
        outcome,
        lower_bound: report.lower_bound,
        time: started.elapsed(),
        expanded: report.expanded(),
        stored: report.states(),
        table_bytes: report.bytes(),
    }
}

/// A folder that is made when first needed and removed on drop.
#[derive(Default)]
struct Scratch(Mutex<Option<ScratchFolder>>);

impl Home for Scratch {
    fn prepare(&self) -> store::Result<PathBuf> {
        let mut folder = self.0.lock().expect("no writer panics");
        if let Some(folder) = &*folder {
            return Ok(folder.path().to_owned());
        }
        Ok(folder.insert(ScratchFolder::create()?).path().to_owned())
    }
}
