//! The experiment's file. What can be wrong keeps its place in the text, so a mistake names its line.

mod sets;
mod variants;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

pub use sets::{Puzzle, levels};
pub use variants::{Variant, is_executable, variants};

use super::folder::LastRun;
use super::{ExperimentError, Result};
use crate::config::{read_text, syntax_cause};

type Keys<V> = BTreeMap<Spanned<String>, V>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layout {
    pub name: Option<String>,
    pub repeats: Option<NonZeroU32>,
    pub parallel: Option<NonZeroUsize>,
    #[serde(default)]
    settings: Keys<toml::Value>,
    #[serde(default)]
    pub set: Vec<sets::Table>,
    #[serde(default)]
    variant: Vec<Spanned<variants::Table>>,
    #[serde(default)]
    pub slurm: super::slurm::Settings,
}

pub struct Document<'a> {
    name: String,
    text: String,
    /// What paths are relative to.
    home: PathBuf,
    last_run: &'a LastRun,
    variables: BTreeMap<String, String>,
}

impl<'a> Document<'a> {
    pub fn read(file: &Path, last_run: &'a LastRun) -> Result<Self> {
        let text = read_text(file).map_err(ExperimentError::io("read", file))?;
        let absolute = std::path::absolute(file).map_err(ExperimentError::io("find", file))?;
        Ok(Self {
            name: file.display().to_string(),
            text: text.trim_start_matches('\u{feff}').into(),
            home: absolute.parent().unwrap_or(&absolute).into(),
            last_run,
            variables: BTreeMap::new(),
        })
    }

    pub fn layout(&self) -> Result<Layout> {
        toml::from_str(&self.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let is_toml = self.text.parse::<toml::Table>().is_ok();
            if is_toml {
                self.mistake(offset, error.message())
            } else {
                self.mistake(offset, syntax_cause(&self.text, offset, error.message()))
            }
        })
    }

    pub fn mistake(&self, offset: usize, cause: impl Display) -> ExperimentError {
        let line = 1 + self
            .text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count();
        ExperimentError::Mistake(format!("{}, line {line}: {cause}", self.name))
    }

    /// The text with each `${NAME}` taken from the environment, or else from the last run.
    fn expand(&mut self, text: &Spanned<String>) -> Result<String> {
        let (mut expanded, mut rest) = (String::new(), text.get_ref().as_str());
        while let Some((before, after)) = rest.split_once("${") {
            let at = text.span().start;
            let (name, after) = after
                .split_once('}')
                .ok_or_else(|| self.mistake(at, "`${` is not closed"))?;
            let value = std::env::var(name)
                .ok()
                .or_else(|| self.last_run.variables.get(name).cloned());
            let value = value.ok_or_else(|| {
                self.mistake(
                    at,
                    format_args!("the environment variable `{name}` is not set"),
                )
            })?;
            expanded.extend([before, &value]);
            self.variables.insert(name.into(), value);
            rest = after;
        }
        Ok(expanded + rest)
    }

    /// The variables that the file used.
    pub fn into_variables(self) -> BTreeMap<String, String> {
        self.variables
    }
}

fn in_written_order<V>(keys: &Keys<V>) -> Vec<(&Spanned<String>, &V)> {
    let mut entries = Vec::from_iter(keys);
    entries.sort_by_key(|(key, _)| key.span().start);
    entries
}
