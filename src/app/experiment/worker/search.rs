//! A run of our own solver: a job of one level, whose folder lasts only until it has a result.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::{Order, note_solution};
use crate::app::experiment::Result;
use crate::app::experiment::folder::RunFolder;
use crate::app::experiment::result::{RunResult, RunStatus};
use crate::app::experiment::usage::Usage;
use crate::board::PerSide;
use crate::config::Config;
use crate::format::Entry;
use crate::job::{Job, Observer, Progress, Record, Source, priority};
use crate::solver::{Answer, JobError, Limit, Outcome, machine};

const ONLY_LEVEL: usize = 1;
const BETWEEN_NOTES: Duration = Duration::from_secs(1);

struct Watcher<'a> {
    folder: &'a RunFolder,
    earlier: Usage,
    started: Instant,
    noted: crossbeam::atomic::AtomicCell<Instant>,
    /// The answer, or why the level is invalid under these settings.
    ending: OnceLock<std::result::Result<Answer, String>>,
}

pub fn run(
    order: &Order,
    source: Source,
    config: Config,
    folder: &RunFolder,
    stop: &AtomicBool,
) -> Result<()> {
    let started = Instant::now();
    let mut job = Job::start_until_finished(source, config, &folder.job(), order.has_failed)?;
    let earlier = job
        .record(ONLY_LEVEL)?
        .map_or_else(Usage::default, |record| {
            let noted = folder.usage();
            Usage {
                wall_seconds: record.seconds,
                resumes: noted.resumes + 1,
                ..noted
            }
        });
    let spent = Duration::try_from_secs_f64(earlier.wall_seconds).unwrap_or_default();
    job.config.time_limit = job
        .config
        .time_limit
        .total()
        .map(|limit| limit.saturating_sub(spent))
        .into_iter()
        .collect();
    priority::apply(job.config.priority);
    machine::return_freed_memory();

    let watcher = Watcher {
        folder,
        earlier,
        started,
        noted: started.into(),
        ending: OnceLock::new(),
    };
    let mut is_finished = false;
    // The result must be safe before the job's folder goes.
    let ending = job.run(&watcher, stop, || {
        let result = match watcher.ending.get() {
            Some(Ok(answer)) if answer.outcome.limit() != Some(Limit::Signal) => result(
                order,
                &job.config,
                answer,
                job.record(ONLY_LEVEL)?,
                watcher.usage(),
            ),
            Some(Err(why)) => order.refusal(RunStatus::Invalid, watcher.usage(), why.clone()),
            _ => return Ok(()),
        };
        folder
            .write_result(&result)
            .map_err(|error| JobError::Io(error.to_string()))?;
        is_finished = true;
        Ok(())
    });
    drop(job);
    if is_finished {
        return folder.remove_work();
    }
    let noted = folder.write_usage(&watcher.usage());
    ending.error.map_or(noted, |error| Err(error.into()))
}

fn result(
    order: &Order,
    config: &Config,
    answer: &Answer,
    record: Option<Record>,
    usage: Usage,
) -> RunResult {
    let status = match answer.outcome {
        Outcome::Optimal(_) => RunStatus::Optimal,
        Outcome::Solved(..) => RunStatus::Solved,
        Outcome::Unsolvable => RunStatus::Unsolvable,
        Outcome::Stopped(_) => RunStatus::Stopped,
    };
    let mut result = RunResult {
        lower_bound: answer.lower_bound,
        stop: answer.outcome.limit(),
        stored: Some(answer.stored),
        table_bytes: Some(answer.table_bytes),
        ..order.result(status, usage)
    };
    if let Some(solution) = answer.outcome.solution() {
        note_solution(&mut result, solution, config.objective);
    }
    if let Some(record) = record {
        let sides = &record.search.sides;
        result.expanded = Some(PerSide::from_fn(|side| sides[side].expanded));
        result.layers = PerSide::from_fn(|side| {
            sides[side]
                .layers
                .iter()
                .map(|layer| layer.states)
                .collect()
        });
        result.peak_disk_bytes = Some(record.peak_disk_bytes);
        result.bytes_written = Some(record.bytes_written);
        result.bounds = record.bounds;
    }
    result
}

impl Watcher<'_> {
    fn usage(&self) -> Usage {
        self.earlier.plus_own(self.started.elapsed().as_secs_f64())
    }
}

impl Observer for Watcher<'_> {
    fn level_ended(&self, entry: &Entry, answer: Option<&Answer>) {
        let why_invalid = || {
            entry
                .level
                .as_ref()
                .err()
                .map(ToString::to_string)
                .unwrap_or_default()
        };
        self.ending
            .get_or_init(|| answer.cloned().ok_or_else(why_invalid));
    }

    /// Notes the usage now and then, since a kill leaves no time for it.
    fn progress(&self, _: &Progress) {
        if self.noted.load().elapsed() >= BETWEEN_NOTES {
            self.noted.store(Instant::now());
            let _ = self.folder.write_usage(&self.usage());
        }
    }
}
