//! One task of an array, on its node, for one slot.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use super::scratch::Scratch;
use super::{ExperimentError, Result, Submission, commands, log};
use crate::experiment::runner::Grant;
use crate::experiment::{Experiment, identity};
use crate::job::config::Config;

/// A controller is busiest when a whole array is warned at once.
const REQUEUE_TRIES: u32 = 4;
const BETWEEN_TRIES: Duration = Duration::from_secs(2);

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
    job_name: String,
}

impl Task {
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

        let (plan, mut warnings) = (submission.plan()?, Vec::new());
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
            job_name: submission.job_name().into(),
        })
    }

    /// Asks for another slot, unless the task was cancelled meanwhile. Slurm then sends SIGTERM.
    pub fn requeue(&self, is_terminated: impl Fn() -> bool) -> Result<()> {
        let mut outcome = Ok(());
        for _ in 0..REQUEUE_TRIES {
            if is_terminated() {
                return Ok(());
            }
            outcome = self.requeue_if_running();
            if outcome.is_ok() {
                break;
            }
            std::thread::sleep(BETWEEN_TRIES);
        }
        outcome
    }

    /// `scontrol requeue` would bring a cancelled task back too.
    fn requeue_if_running(&self) -> Result<()> {
        let tasks = commands::squeue(&self.job_name)?;
        if tasks
            .iter()
            .any(|task| task.index == self.index && task.state == "RUNNING")
        {
            commands::requeue(self.array, self.index)?;
        }
        Ok(())
    }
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

fn make_scratch(scratch: &Scratch) -> std::result::Result<PathBuf, String> {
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
    fn memory_is_granted_for_the_node_or_for_each_core() {
        for (variable, mebibytes) in [("SLURM_MEM_PER_NODE", 300), ("SLURM_MEM_PER_CPU", 1200)] {
            let variables = HashMap::from([("SLURM_CPUS_PER_TASK", 4), (variable, 400)]);
            let grant = grant(|name| variables.get(name).copied());
            assert_eq!((grant.cores, grant.memory_bytes), (4, mebibytes << 20));
        }
    }
}
