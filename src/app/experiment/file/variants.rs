//! `[[variant]]`: a config with overrides, a grid of them, or an outside solver.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use toml::{Spanned, Value};

use super::{Document, Keys, Layout, in_written_order};
use crate::app::experiment::outside::{Outside, Proves};
use crate::app::experiment::{Result, identity, outside};
use crate::config::{Config, ConfigError, TimeLimits, as_text, is_built_in};

const MAX_IN_A_GRID: usize = 10_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Table {
    name: Option<String>,
    config: Option<Spanned<String>>,
    #[serde(default)]
    settings: Keys<Value>,
    #[serde(default)]
    grid: Keys<Vec<Value>>,
    command: Option<Spanned<Vec<Spanned<String>>>>,
    solution: Option<Spanned<String>>,
    solution_file: Option<String>,
    unsolvable: Option<Spanned<String>>,
    proves: Option<Proves>,
}

pub struct Variant {
    pub name: String,
    /// For an outside solver, only its time limit, memory and threads count.
    pub config: Config,
    pub outside: Option<Outside>,
    /// A hash of its settings.
    pub key: String,
    /// What the folder remembers its executable by.
    pub solver: String,
    /// Where the file defines it.
    pub offset: usize,
}

type Setting<'a> = (&'a Spanned<String>, &'a Value);

pub fn variants(document: &mut Document, layout: &Layout) -> Result<Vec<Arc<Variant>>> {
    if layout.variant.is_empty() {
        return Err(document.mistake(0, "an experiment needs a `[[variant]]`"));
    }
    let (mut variants, mut names) = (Vec::new(), BTreeSet::new());
    for table in &layout.variant {
        let (at, table) = (table.span().start, table.get_ref());
        let offset = table
            .command
            .as_ref()
            .map_or(at, |command| command.span().start);
        let (base, outside) = (table.base(document)?, table.outside(document, at)?);
        for point in table.points(document)? {
            let name = table
                .name_at(&point)
                .ok_or_else(|| document.mistake(at, "a variant needs a `name`"))?;
            if !names.insert(name.clone()) {
                return Err(document.mistake(at, format_args!("two variants are called `{name}`")));
            }
            let settings = [
                in_written_order(&layout.settings),
                in_written_order(&table.settings),
                point,
            ]
            .concat();
            let config = configure(document, base.clone(), &settings, at)?;
            let (key, solver) = if let Some(outside) = &outside {
                outside
                    .arguments(&config)
                    .map_err(|cause| document.mistake(offset, cause))?;
                let key = identity::settings_key(&outside.settings(&config));
                (
                    key.clone(),
                    identity::key([&key, table.program_as_written()]),
                )
            } else {
                (identity::settings_key(&config.to_map()), "sokodeep".into())
            };
            variants.push(Arc::new(Variant {
                name,
                config,
                outside: outside.clone(),
                key,
                solver,
                offset,
            }));
        }
    }
    Ok(variants)
}

fn configure(
    document: &Document,
    mut config: Config,
    settings: &[Setting],
    at: usize,
) -> Result<Config> {
    let mut offsets = BTreeMap::new();
    for (key, value) in settings {
        let offset = key.span().start;
        config
            .set(key.get_ref(), &as_text(value))
            .map_err(|error| document.mistake(offset, error))?;
        offsets.insert(key.get_ref().replace('_', "-"), offset);
    }
    config.validate().map_err(|error| {
        let offset = match &error {
            ConfigError::InvalidValue { key, .. } => offsets.get(key).copied(),
            _ => None,
        };
        document.mistake(offset.unwrap_or(at), error)
    })?;
    // A run has one level, so its passes and its total are one limit.
    let limit = config
        .time_limit
        .total()
        .into_iter()
        .chain(config.total_time.take())
        .min();
    config.time_limit = TimeLimits::from_iter(limit);
    config.scratch = config
        .scratch
        .map(|folder| document.home.join(folder).display().to_string());
    Ok(config)
}

impl Table {
    fn base(&self, document: &mut Document) -> Result<Config> {
        let mut config = Config::default();
        if let Some(given) = &self.config {
            let name = document.expand(given)?;
            let path = if is_built_in(&name) {
                name.into()
            } else {
                document.home.join(name)
            };
            config
                .apply_file(path)
                .map_err(|error| document.mistake(given.span().start, error))?;
        }
        Ok(config)
    }

    /// Every choice of one value for each key of the grid.
    fn points(&self, document: &Document) -> Result<Vec<Vec<Setting<'_>>>> {
        let mut points = vec![Vec::new()];
        for (key, values) in in_written_order(&self.grid) {
            if !(1..=MAX_IN_A_GRID).contains(&(points.len() * values.len())) {
                let cause = format!("a grid needs from 1 to {MAX_IN_A_GRID} combinations");
                return Err(document.mistake(key.span().start, cause));
            }
            let extend = |point: Vec<_>| {
                values
                    .iter()
                    .map(move |value| [&point[..], &[(key, value)]].concat())
            };
            points = points.into_iter().flat_map(extend).collect();
        }
        Ok(points)
    }

    fn name_at(&self, point: &[Setting]) -> Option<String> {
        let name = self
            .name
            .clone()
            .or_else(|| Some(self.config.as_ref()?.get_ref().clone()));
        let choices = point
            .iter()
            .map(|(key, value)| format!("{key}={}", as_text(value)));
        Some(
            name.into_iter()
                .chain(choices)
                .collect::<Vec<_>>()
                .join(" "),
        )
        .filter(|name| !name.is_empty())
    }

    fn program_as_written(&self) -> &str {
        let program = self
            .command
            .as_ref()
            .and_then(|command| command.get_ref().first());
        program.map_or("", |program| program.get_ref())
    }

    fn outside(&self, document: &mut Document, at: usize) -> Result<Option<Outside>> {
        let Some(command) = &self.command else {
            let is_described = self.solution.is_some()
                || self.solution_file.is_some()
                || self.unsolvable.is_some()
                || self.proves.is_some();
            return if is_described {
                Err(document.mistake(at, "an outside solver needs a `command`"))
            } else {
                Ok(None)
            };
        };
        let Some((program, args)) = command.get_ref().split_first() else {
            return Err(document.mistake(command.span().start, "the `command` is empty"));
        };
        let Some(solution) = &self.solution else {
            return Err(document.mistake(
                at,
                "an outside solver needs a pattern that finds its `solution`",
            ));
        };
        let mut foreign = self
            .settings
            .keys()
            .chain(self.grid.keys())
            .filter(|key| !Outside::takes(key.get_ref()));
        if let Some(key) = self.config.as_ref().or(foreign.next()) {
            let cause = "an outside solver takes no settings but time-limit, memory and threads";
            return Err(document.mistake(key.span().start, cause));
        }
        for pattern in self.unsolvable.iter().chain([solution]) {
            outside::pattern(pattern.get_ref())
                .map_err(|cause| document.mistake(pattern.span().start, cause))?;
        }
        let program = document.expand(program)?;
        Ok(Some(Outside {
            program: find_program(&program, &document.home),
            args: args
                .iter()
                .map(|arg| document.expand(arg))
                .collect::<Result<_>>()?,
            home: document.home.clone(),
            solution: solution.get_ref().clone(),
            solution_file: self.solution_file.clone(),
            unsolvable: self.unsolvable.clone().map(Spanned::into_inner),
            proves: self.proves,
        }))
    }
}

/// A bare name is looked for on the `PATH` first.
fn find_program(name: &str, home: &Path) -> PathBuf {
    let folders = std::env::var_os("PATH")
        .filter(|_| !name.contains('/'))
        .unwrap_or_default();
    let mut on_path = std::env::split_paths(&folders).map(|folder| folder.join(name));
    on_path
        .find(|path| path.is_absolute() && is_executable(path))
        .unwrap_or_else(|| home.join(name))
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}
