//! The text of the experiment's file, with the lines of its mistakes and its variables.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::app::experiment::folder::Environment;
use crate::app::experiment::{ExperimentError, Result};
use crate::config::{line_at, read_text, syntax_cause};

pub struct Document<'a> {
    name: String,
    text: String,
    /// What paths are relative to.
    pub home: PathBuf,
    last: &'a Environment,
    /// Those that the file has used.
    pub variables: BTreeMap<String, String>,
}

impl<'a> Document<'a> {
    pub fn read(file: &Path, last: &'a Environment) -> Result<Self> {
        let text = read_text(file).map_err(ExperimentError::io("read", file))?;
        let absolute = std::path::absolute(file).map_err(ExperimentError::io("find", file))?;
        Ok(Self {
            name: file.display().to_string(),
            text: text.trim_start_matches('\u{feff}').into(),
            home: absolute.parent().unwrap_or(&absolute).into(),
            last,
            variables: BTreeMap::new(),
        })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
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
        let line = line_at(&self.text, offset);
        ExperimentError::Mistake(format!("{}, line {line}: {cause}", self.name))
    }

    pub fn mistake_in<T>(&self, value: &Spanned<T>, cause: impl Display) -> ExperimentError {
        self.mistake(value.span().start, cause)
    }

    /// The text with each `${NAME}` taken from the environment, or else from the last one.
    pub fn expand(&mut self, text: &Spanned<String>) -> Result<String> {
        let (mut expanded, mut rest) = (String::new(), text.get_ref().as_str());
        while let Some((before, after)) = rest.split_once("${") {
            let Some((name, after)) = after.split_once('}') else {
                return Err(self.mistake_in(text, "`${` is not closed"));
            };
            let remembered = || self.last.variables.get(name).cloned();
            let Some(value) = std::env::var(name).ok().or_else(remembered) else {
                let cause = format!("the environment variable `{name}` is not set");
                return Err(self.mistake_in(text, cause));
            };
            expanded.extend([before, &value]);
            self.variables.insert(name.into(), value);
            rest = after;
        }
        Ok(expanded + rest)
    }
}
