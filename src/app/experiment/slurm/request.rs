//! What an array asks of Slurm: its tasks, and a grant that holds any one of their runs.

use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::time::Duration;

use super::{ExperimentError, Result, Settings, commands};
use crate::app::experiment::{Experiment, Run};
use crate::config::{Size, Value};

pub struct Request {
    /// With the cores and memory that the runs need, where the file names none.
    pub settings: Settings,
    /// The indexes of each task's runs.
    pub tasks: Vec<Vec<usize>>,
}

impl Request {
    /// `None` without runs.
    pub fn new(experiment: &Experiment, indexes: &[usize]) -> Result<Option<Self>> {
        if indexes.is_empty() {
            return Ok(None);
        }
        let runs = || indexes.iter().map(|&index| &experiment.runs[index]);
        let mut settings = experiment.slurm.clone();
        for run in runs() {
            check_fit(run, &settings).map_err(|cause| {
                let (file, name) = (experiment.file.display(), &run.variant.name);
                ExperimentError::Mistake(format!("{file}: the variant `{name}` {cause}"))
            })?;
        }
        let threads = runs().filter_map(|run| run.variant.config.threads).max();
        settings.cores = settings.cores.or(NonZeroUsize::new(threads.unwrap_or(1)));
        let mut options = settings.options.iter();
        if !options.any(|option| option.0.starts_with("--mem-per")) {
            let memory = runs().filter_map(|run| run.variant.config.memory).max();
            let with_cache =
                |size: Size| Size::from_bytes(size.bytes().saturating_add(size.bytes() / 3));
            settings.memory = settings.memory.or(memory.map(with_cache));
        }

        let max_tasks = commands::array_limit().unwrap_or(usize::MAX);
        let limits = indexes.iter().copied().zip(runs().map(Run::time_limit));
        let tasks = deal(limits.collect(), max_tasks.min(settings.max_tasks.get()));
        Ok(Some(Self { settings, tasks }))
    }
}

fn check_fit(run: &Run, settings: &Settings) -> Result<(), String> {
    let config = &run.variant.config;
    if let (Some(threads), Some(cores)) = (config.threads, settings.cores)
        && threads > cores.get()
    {
        return Err(format!(
            "has {threads} threads, but [slurm] has `cores = {cores}`"
        ));
    }
    if let (Some(needed), Some(granted)) = (config.memory, settings.memory)
        && needed > granted
    {
        return Err(format!(
            "has {needed} of memory, but [slurm] grants {granted}"
        ));
    }
    // It would start again in every slot, for ever.
    let slot = settings.working_time();
    if run.variant.outside.is_some() && run.time_limit().is_none_or(|limit| limit >= slot) {
        return Err(format!(
            "cannot checkpoint, so it needs a time limit below {}, or a longer `time` in [slurm]",
            slot.to_text()
        ));
    }
    Ok(())
}

/// Deals the runs like cards, the longest first, so that no task gets all the hard ones.
fn deal(mut runs: Vec<(usize, Option<Duration>)>, max_tasks: usize) -> Vec<Vec<usize>> {
    runs.sort_by_key(|&(_, limit)| Reverse(limit.unwrap_or(Duration::MAX)));
    let count = max_tasks.min(runs.len()).max(1);
    let mut tasks = vec![Vec::new(); count];
    for (turn, (index, _)) in runs.into_iter().enumerate() {
        tasks[turn % count].push(index);
    }
    // Within a task, runs keep the order of the file.
    tasks.iter_mut().for_each(|task| task.sort_unstable());
    tasks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_runs_are_spread_over_the_tasks() {
        let limits = [None, Some(1), Some(900), Some(1), Some(1)];
        let limits = limits.map(|limit| limit.map(Duration::from_secs));
        let runs = Vec::from_iter(limits.into_iter().enumerate());
        assert_eq!(deal(runs.clone(), 2), [vec![0, 1, 4], vec![2, 3]]);
        assert_eq!(deal(runs, 1000), [[0], [2], [1], [3], [4]]);
    }
}
