//! From a file to its runs: every level under every variant, for every repeat.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::file::{self, Document, Puzzle, Variant};
use super::folder::LastRun;
use super::{Experiment, ExperimentError, Result, identity};

const MAX_RUNS: usize = 1_000_000;

#[derive(Clone)]
pub struct Run {
    /// The name of its folder: `key`, and the build of its solver.
    pub id: String,
    pub(super) key: String,
    pub level: Arc<Puzzle>,
    pub variant: Arc<Variant>,
    /// From 1.
    pub repeat: u32,
}

impl Run {
    /// Over all its resumes.
    pub fn time_limit(&self) -> Option<Duration> {
        self.variant.config.time_limit.total()
    }

    /// The run's id under the builds that a folder remembers.
    pub(super) fn id_in(&self, last_run: &LastRun) -> String {
        match last_run.builds.get(&self.variant.solver) {
            Some(build) if build.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
                format!("{}-{build}", self.key)
            }
            _ => self.id.clone(),
        }
    }
}

impl Experiment {
    /// Reads and checks the file and all that it names. Nothing is written.
    pub fn load(file: &Path, dir: Option<&Path>) -> Result<Self> {
        let absolute =
            |path: &Path| std::path::absolute(path).map_err(ExperimentError::io("find", path));
        let stem = file.file_stem().unwrap_or_default();
        let dir = absolute(&dir.map_or_else(|| default_dir(file), Path::to_path_buf))?;
        let last_run = LastRun::read(&dir)?;
        let mut document = Document::read(file, &last_run)?;
        let layout = document.layout()?;
        let levels = file::levels(&mut document, &layout.set)?;
        let variants = file::variants(&mut document, &layout)?;
        let repeats = layout.repeats.map_or(1, u32::from);
        let count = levels
            .len()
            .saturating_mul(variants.len())
            .saturating_mul(repeats as usize);
        if count > MAX_RUNS {
            return Err(document.mistake(
                0,
                format_args!("it asks for {count} runs, and the most is {MAX_RUNS}"),
            ));
        }

        let mut this_run = LastRun::new();
        let mut missing_solver = None;
        for variant in &variants {
            if this_run.builds.contains_key(&variant.solver) {
                continue;
            }
            let build = build_of(variant, &document).or_else(|error| {
                missing_solver = Some(error.clone());
                last_run.builds.get(&variant.solver).cloned().ok_or(error)
            })?;
            this_run.builds.insert(variant.solver.clone(), build);
        }
        this_run.variables = document.into_variables();
        Ok(Self {
            file: absolute(file)?,
            dir,
            name: layout
                .name
                .unwrap_or_else(|| stem.to_string_lossy().into_owned()),
            runs: runs(&levels, &variants, repeats, &this_run),
            slurm: layout.slurm,
            variants: variants
                .iter()
                .map(|variant| variant.name.clone())
                .collect(),
            parallel: layout.parallel.map(usize::from),
            last_run,
            this_run,
            missing_solver,
        })
    }
}

fn default_dir(file: &Path) -> PathBuf {
    let mut name = file.file_stem().unwrap_or_default().to_owned();
    name.push("-results");
    file.with_file_name(name)
}

fn build_of(variant: &Variant, document: &Document) -> Result<String> {
    match &variant.outside {
        None => identity::own_binary()
            .and_then(|binary| identity::build(&[binary]))
            .map_err(ExperimentError::io(
                "read",
                Path::new("the running program"),
            )),
        Some(outside) => {
            let program = outside.program.display();
            if !file::is_executable(&outside.program) {
                return Err(document.mistake(
                    variant.offset,
                    format_args!("`{program}` is not an executable file"),
                ));
            }
            identity::build(&outside.files()).map_err(|error| {
                document.mistake(
                    variant.offset,
                    format_args!("cannot read `{program}`: {error}"),
                )
            })
        }
    }
}

/// Variants take turns, so that a half-finished experiment can compare them.
fn runs(
    levels: &[Arc<Puzzle>],
    variants: &[Arc<Variant>],
    repeats: u32,
    builds: &LastRun,
) -> Vec<Run> {
    let mut runs = Vec::new();
    for repeat in 1..=repeats {
        for level in levels {
            for variant in variants {
                let mut run = Run {
                    id: String::new(),
                    key: identity::key([&level.fingerprint, &variant.key, &repeat.to_string()]),
                    level: Arc::clone(level),
                    variant: Arc::clone(variant),
                    repeat,
                };
                run.id = run.id_in(builds);
                runs.push(run);
            }
        }
    }
    runs
}
