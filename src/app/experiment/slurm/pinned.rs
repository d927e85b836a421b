//! All that an array needs of its experiment, as it was at submission. A task reads neither the
//! experiment's file nor the levels and configs that it names, so these may change meanwhile.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::scratch::Scratch;
use super::{ExperimentError, Request, Result, Settings};
use crate::app::experiment::file::{Puzzle, Variant};
use crate::app::experiment::folder::Environment;
use crate::app::experiment::{Experiment, Run};

#[derive(Serialize, Deserialize)]
pub struct Plan {
    name: String,
    file: PathBuf,
    parallel: Option<usize>,
    pub scratch: Option<Scratch>,
    #[serde(default)]
    pub lead: Duration,
    levels: Vec<Puzzle>,
    variants: Vec<Variant>,
    runs: Vec<PinnedRun>,
}

#[derive(Serialize, Deserialize)]
struct PinnedRun {
    id: String,
    key: String,
    level: usize,
    variant: usize,
    repeat: u32,
}

/// Where `value` is in `values`, so that what many runs share is written once. `places` has those
/// that are there, by address.
fn place<T: Clone>(
    value: &Arc<T>,
    values: &mut Vec<T>,
    places: &mut HashMap<*const T, usize>,
) -> usize {
    *places.entry(Arc::as_ptr(value)).or_insert_with(|| {
        values.push(T::clone(value));
        values.len() - 1
    })
}

impl Plan {
    pub fn new(experiment: &Experiment, request: &Request) -> Self {
        let (mut levels, mut level_places) = Default::default();
        let (mut variants, mut variant_places) = Default::default();
        let runs = request.tasks.iter().flatten().map(|&index| {
            let run = &experiment.runs[index];
            PinnedRun {
                id: run.id.clone(),
                key: run.key.clone(),
                level: place(&run.level, &mut levels, &mut level_places),
                variant: place(&run.variant, &mut variants, &mut variant_places),
                repeat: run.repeat,
            }
        });
        Self {
            runs: runs.collect(),
            name: experiment.name.clone(),
            file: experiment.file.clone(),
            parallel: experiment.parallel,
            scratch: request.settings.scratch.clone(),
            lead: request.settings.lead(),
            levels,
            variants,
        }
    }

    /// An experiment of just these runs.
    pub fn into_experiment(self, dir: &Path, ids: &HashSet<&String>) -> Result<Experiment> {
        let levels: Vec<_> = self.levels.into_iter().map(Arc::new).collect();
        let variants: Vec<_> = self.variants.into_iter().map(Arc::new).collect();
        let runs = self.runs.into_iter().filter(|run| ids.contains(&run.id));
        let runs = runs.map(|run| {
            Some(Run {
                id: run.id,
                key: run.key,
                level: Arc::clone(levels.get(run.level)?),
                variant: Arc::clone(variants.get(run.variant)?),
                repeat: run.repeat,
            })
        });
        let damaged = || ExperimentError::Fault("the submission's plan is damaged".into());
        Ok(Experiment {
            runs: runs.collect::<Option<_>>().ok_or_else(damaged)?,
            file: self.file,
            dir: dir.into(),
            name: self.name,
            slurm: Settings::default(),
            variants: variants.iter().map(|it| it.name.clone()).collect(),
            parallel: self.parallel,
            // A later build may have worked in the folder since, and stays the one to report.
            environment: Environment::read(dir)?,
            missing_solver: None,
        })
    }
}
