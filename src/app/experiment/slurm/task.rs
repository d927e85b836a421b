//! One task of an array, on its node, for one slot.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs};

use super::commands::QueuedTask;
use super::scratch::Scratch;
use super::{ExperimentError, Result, Submission, commands, log};
use crate::app::experiment::runner::Grant;
use crate::app::experiment::{Experiment, identity};
use crate::config::Config;

/// Slurm may send its warning this much before the lead.
const EARLIEST_WARNING: Duration = Duration::from_secs(60);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
const TICK: Duration = Duration::from_millis(50);

pub struct Task {
    /// Of this task's runs alone.
    pub experiment: Experiment,
    pub grant: Grant,
    pub array: usize,
    pub index: usize,
    /// From 1.
    pub slot: usize,
    /// What is amiss, but does not stop the task.
    pub warnings: Vec<String>,
    lead: Duration,
    requeue_mark: PathBuf,
}

impl Task {
    /// How long to wait for a run's lock. A cancelled task may hold it until Slurm kills it, which
    /// by default is after half a minute.
    pub const PATIENCE: Duration = Duration::from_secs(120);

    /// Takes up the part of a submission that Slurm's variables name.
    pub fn open(folder: &Path) -> Result<Self> {
        let number = |name: &str| env::var(name).ok()?.parse::<usize>().ok();
        let (array, index) = number("SLURM_ARRAY_JOB_ID")
            .zip(number("SLURM_ARRAY_TASK_ID"))
            .ok_or_else(|| ExperimentError::Mistake("only a job array can start a task".into()))?;
        let missing =
            || ExperimentError::Fault(format!("{}: there is no submission here", folder.display()));
        let submission = Submission::open(folder)?.ok_or_else(missing)?;
        // A long log is no reason to stop.
        let _ = log::shorten(&submission.log(index));
        let requeue_mark = submission.requeue_mark(index);
        let _ = fs::remove_file(&requeue_mark);

        let (plan, mut warnings) = (submission.plan()?, Vec::new());
        let lead = plan.lead;
        let mut grant = grant(number);
        match plan.scratch.as_ref().map(make_scratch).transpose() {
            Ok(scratch) => grant.scratch = scratch,
            Err(why) => warnings.push(format!(
                "no scratch folder, so the shared one serves: {why}"
            )),
        }
        let mut experiment =
            plan.into_experiment(&submission.dir, &submission.due_runs(index).collect())?;
        experiment.parallel = experiment.parallel.map(|runs| runs.min(grant.cores));
        warnings.extend(leave_changed_solvers(&mut experiment));
        Ok(Self {
            experiment,
            grant,
            array,
            index,
            slot: number("SLURM_RESTART_COUNT").unwrap_or(0).saturating_add(1),
            warnings,
            lead,
            requeue_mark,
        })
    }

    /// Asks for another slot, unless the task was cancelled meanwhile. Slurm then sends SIGTERM.
    /// After a failure it tells `warn`, and tries again for as long as the slot may last.
    pub fn requeue(
        &self,
        is_terminated: impl Fn() -> bool,
        warn: impl Fn(&ExperimentError),
    ) -> Result<()> {
        let mut pauses = pauses(self.lead + EARLIEST_WARNING);
        while !is_terminated() {
            let Err(error) = self.requeue_if_running(&is_terminated) else {
                break;
            };
            let Some(pause) = pauses.next() else {
                return Err(error);
            };
            warn(&error);
            let started = Instant::now();
            while started.elapsed() < pause && !is_terminated() {
                std::thread::sleep(TICK);
            }
        }
        Ok(())
    }

    /// `scontrol requeue` would bring a cancelled task back too.
    fn requeue_if_running(&self, is_terminated: impl Fn() -> bool) -> Result<()> {
        let job = env::var("SLURM_JOB_ID");
        let job = job.unwrap_or_else(|_| format!("{}_{}", self.array, self.index));
        let tasks = commands::tasks_of_job(&job)?;
        let is_running = |task: &QueuedTask| task.index == self.index && task.state == "RUNNING";
        if !tasks.iter().any(is_running) || is_terminated() {
            return Ok(());
        }
        // Without the mark a `submit` may send the runs twice, and their locks make that harmless.
        let _ = fs::File::create(&self.requeue_mark);
        commands::requeue(self.array, self.index).inspect_err(|_| {
            let _ = fs::remove_file(&self.requeue_mark);
        })
    }
}

/// Pauses that fill `time`. They grow, since a controller is busiest when a whole array is warned.
fn pauses(mut time: Duration) -> impl Iterator<Item = Duration> {
    let longer = |pause: &Duration| Some((*pause * 2).min(LONGEST_PAUSE));
    std::iter::successors(Some(FIRST_PAUSE), longer).take_while(move |&pause| {
        let has_time = !time.is_zero();
        time = time.saturating_sub(pause);
        has_time
    })
}

fn grant(number: impl Fn(&str) -> Option<usize>) -> Grant {
    let positive = |name| number(name).filter(|&number| number > 0);
    let mut grant = Grant::of_this_machine(&Config::default());
    grant.cores = positive("SLURM_CPUS_PER_TASK").unwrap_or(1);
    let by_cores = positive("SLURM_MEM_PER_CPU").map(|each| each.saturating_mul(grant.cores));
    if let Some(mebibytes) = positive("SLURM_MEM_PER_NODE").or(by_cores) {
        // As for a single job, a quarter is left to the page cache, which the grant also covers.
        grant.memory_bytes = (mebibytes as u64).saturating_mul(1 << 20) / 4 * 3;
    }
    grant
}

fn make_scratch(scratch: &Scratch) -> Result<PathBuf, String> {
    let path = scratch.expand(|name| env::var_os(name))?;
    fs::create_dir_all(&path)
        .map_err(|error| format!("cannot create {}: {error}", path.display()))?;
    Ok(path)
}

/// An outside solver cannot be copied, since it may need the files around it. If it has changed,
/// its results would be filed under the old build, so its runs are left to the next `submit`.
fn leave_changed_solvers(experiment: &mut Experiment) -> Vec<String> {
    let (mut is_same, mut warnings) = (HashMap::new(), Vec::new());
    experiment.runs.retain(|run| {
        let Some(outside) = &run.variant.outside else {
            return true;
        };
        *is_same.entry(run.variant.name.clone()).or_insert_with(|| {
            let is_same =
                identity::build(&outside.files()).is_ok_and(|build| run.id.ends_with(&build));
            if !is_same {
                let name = &run.variant.name;
                warnings.push(format!(
                    "the solver of `{name}` has changed or is not on this node; its runs are left"
                ));
            }
            is_same
        })
    });
    warnings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tries_go_on_for_the_whole_lead() {
        let lead = Duration::from_secs(300);
        let total: Duration = pauses(lead).sum();
        assert!((lead..lead + LONGEST_PAUSE).contains(&total), "{total:?}");
        assert_eq!(pauses(lead).max(), Some(LONGEST_PAUSE));
    }

    #[test]
    fn memory_is_granted_for_the_node_or_for_each_core() {
        for (variable, mebibytes) in [("SLURM_MEM_PER_NODE", 300), ("SLURM_MEM_PER_CPU", 1200)] {
            let variables = HashMap::from([("SLURM_CPUS_PER_TASK", 4), (variable, 400)]);
            let grant = grant(|name| variables.get(name).copied());
            assert_eq!((grant.cores, grant.memory_bytes), (4, mebibytes << 20));
        }
    }
}
