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
use crate::app::experiment::folder::LastRun;
use crate::app::experiment::outside::Outside;
use crate::app::experiment::{Experiment, Run};
use crate::config::Config;
use crate::solver::JobError;

#[derive(Serialize, Deserialize)]
pub struct Plan {
    name: String,
    file: PathBuf,
    parallel: Option<usize>,
    pub scratch: Option<Scratch>,
    #[serde(default)]
    pub lead: Duration,
    levels: Vec<Puzzle>,
    variants: Vec<PinnedVariant>,
    runs: Vec<PinnedRun>,
}

#[derive(Serialize, Deserialize)]
struct PinnedVariant {
    name: String,
    /// As TOML.
    config: String,
    outside: Option<Outside>,
    key: String,
    solver: String,
}

#[derive(Serialize, Deserialize)]
struct PinnedRun {
    id: String,
    key: String,
    level: usize,
    variant: usize,
    repeat: u32,
}

/// Numbers the values that many runs share, so that each is written once.
struct Shared<'a, T> {
    values: Vec<&'a T>,
    numbers: HashMap<*const T, usize>,
}

impl<'a, T> Shared<'a, T> {
    fn new() -> Self {
        Self {
            values: Vec::new(),
            numbers: HashMap::new(),
        }
    }

    fn number(&mut self, value: &'a Arc<T>) -> usize {
        *self.numbers.entry(Arc::as_ptr(value)).or_insert_with(|| {
            self.values.push(value);
            self.values.len() - 1
        })
    }
}

impl Plan {
    pub fn new(experiment: &Experiment, request: &Request) -> Self {
        let (mut levels, mut variants) = (Shared::new(), Shared::new());
        let runs = request.tasks.iter().flatten().map(|&index| {
            let run = &experiment.runs[index];
            PinnedRun {
                id: run.id.clone(),
                key: run.key.clone(),
                level: levels.number(&run.level),
                variant: variants.number(&run.variant),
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
            levels: levels.values.into_iter().cloned().collect(),
            variants: variants
                .values
                .into_iter()
                .map(PinnedVariant::new)
                .collect(),
        }
    }

    /// An experiment of just these runs.
    pub fn into_experiment(self, dir: &Path, ids: &HashSet<&String>) -> Result<Experiment> {
        let levels: Vec<_> = self.levels.into_iter().map(Arc::new).collect();
        let variants = self.variants.into_iter().map(PinnedVariant::restore);
        let variants = variants.collect::<Result<Vec<_>>>()?;
        let runs = self
            .runs
            .into_iter()
            .filter(|run| ids.contains(&run.id))
            .map(|run| {
                Some(Run {
                    id: run.id,
                    key: run.key,
                    level: Arc::clone(levels.get(run.level)?),
                    variant: Arc::clone(variants.get(run.variant)?),
                    repeat: run.repeat,
                })
            });
        let damaged = || ExperimentError::Fault("the submission's plan is damaged".into());
        // A later build may have worked in the folder since, and stays the one to report.
        let last_run = LastRun::read(dir)?;
        Ok(Experiment {
            runs: runs.collect::<Option<_>>().ok_or_else(damaged)?,
            file: self.file,
            dir: dir.into(),
            name: self.name,
            slurm: Settings::default(),
            variants: variants
                .iter()
                .map(|variant| variant.name.clone())
                .collect(),
            parallel: self.parallel,
            this_run: last_run.clone(),
            last_run,
            missing_solver: None,
        })
    }
}

impl PinnedVariant {
    fn new(variant: &Variant) -> Self {
        Self {
            name: variant.name.clone(),
            config: variant.config.to_toml(),
            outside: variant.outside.clone(),
            key: variant.key.clone(),
            solver: variant.solver.clone(),
        }
    }

    fn restore(self) -> Result<Arc<Variant>> {
        let mut config = Config::default();
        config
            .apply_toml("the plan", &self.config)
            .map_err(JobError::from)?;
        let Self {
            name,
            outside,
            key,
            solver,
            ..
        } = self;
        Ok(Arc::new(Variant {
            name,
            config,
            outside,
            key,
            solver,
            offset: 0,
        }))
    }
}
