//! What Slurm has of an experiment, and the sending of what it lacks.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::{Request, Result, Submission, commands, pinned, script, submission};
use crate::app::experiment::{Experiment, RunState};

/// What Slurm still has of an experiment.
#[derive(Default)]
pub struct Queue {
    /// The ids of the runs that a task will make, or is making.
    pub runs: HashSet<String>,
    pub arrays: BTreeSet<String>,
    /// The runs of tasks that are on their way out, and may still be writing a checkpoint.
    released: HashSet<String>,
    ended: Vec<Submission>,
}

/// The array that `submit` sent.
pub struct Sent {
    pub array: String,
    pub runs: usize,
    pub tasks: usize,
    pub folder: PathBuf,
}

impl Queue {
    /// Slurm is asked only if something was submitted.
    pub fn ask(dir: &Path) -> Result<Self> {
        let (submissions, mut queue) = (Submission::all(dir)?, Self::default());
        for submission in submissions {
            let tasks = commands::tasks_named(submission.job_name())?;
            if tasks.is_empty() {
                queue.ended.push(submission);
                continue;
            }
            for task in tasks {
                let runs = submission.due_runs(task.index).cloned();
                // Slurm shows a requeued task in this state too, on its way back to the queue.
                if task.state == "COMPLETING" && !submission.requeue_mark(task.index).exists() {
                    queue.released.extend(runs);
                } else {
                    queue.runs.extend(runs);
                    queue.arrays.insert(task.array);
                }
            }
        }
        Ok(queue)
    }

    /// The runs that nobody has finished or is going to, each once.
    fn unclaimed(&self, experiment: &Experiment) -> Vec<usize> {
        let mut claimed: HashSet<_> = self.runs.iter().collect();
        let is_unclaimed = |&index: &usize| {
            let run = &experiment.runs[index];
            claimed.insert(&run.id)
                && match experiment.state(run) {
                    RunState::Finished(_) => false,
                    RunState::Running => self.released.contains(&run.id),
                    _ => true,
                }
        };
        (0..experiment.runs.len()).filter(is_unclaimed).collect()
    }
}

/// The batch script that `submit` would send now, if any. Nothing is written.
pub fn preview(experiment: &Experiment) -> Result<Option<String>> {
    experiment.check_runnable()?;
    let runs = Queue::ask(&experiment.dir)?.unclaimed(experiment);
    let Some(request) = Request::new(experiment, &runs)? else {
        return Ok(None);
    };
    script::batch_script(&request, &Submission::next(experiment, &request)?).map(Some)
}

/// Sends the unclaimed runs, if there are any. Also gives the queue as it was before.
pub fn submit(experiment: &Experiment) -> Result<(Option<Sent>, Queue)> {
    commands::require_sbatch()?;
    experiment.prepare_folder()?;
    let lock = submission::lock(&experiment.dir)?;
    let queue = Queue::ask(&experiment.dir)?;
    queue.ended.iter().try_for_each(Submission::retire)?;
    let Some(request) = Request::new(experiment, &queue.unclaimed(experiment))? else {
        return Ok((None, queue));
    };
    let submission = Submission::next(experiment, &request)?;
    let script = script::batch_script(&request, &submission)?;
    let overruled = script::overruled_variables(&request.settings);
    let array = submission
        .write(&pinned::Plan::new(experiment, &request), &script)
        .and_then(|()| commands::sbatch(&submission.folder, submission::SCRIPT, &lock, &overruled))
        // After a time-out Slurm may have the array after all; it then finds nothing to run.
        .inspect_err(|_| submission.withdraw())?;
    let sent = Sent {
        array,
        runs: request.tasks.iter().map(Vec::len).sum(),
        tasks: request.tasks.len(),
        folder: submission.folder,
    };
    Ok((Some(sent), queue))
}
