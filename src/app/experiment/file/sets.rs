//! `[[set]]`: the levels of a file, each made to stand alone.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::document::Document;
use crate::app::experiment::{Result, identity};
use crate::config::as_text;
use crate::format::{Encoding, Entry, write_entry};
use crate::job::{self, Selection, Source};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SetSection {
    name: Option<String>,
    file: Spanned<String>,
    levels: Option<Spanned<toml::Value>>,
    encoding: Option<Encoding>,
}

/// One level of a set.
#[derive(Clone, Serialize, Deserialize)]
pub struct Puzzle {
    pub set: String,
    /// The position in the set's file, from 1.
    pub number: usize,
    pub title: String,
    pub fingerprint: String,
    /// A file of this level alone, with no stored solution; or why the level is invalid.
    pub text: Result<String, String>,
}

pub fn levels(document: &mut Document, tables: &[SetSection]) -> Result<Vec<Arc<Puzzle>>> {
    if tables.is_empty() {
        return Err(document.mistake(0, "an experiment needs a `[[set]]` with a `file` of levels"));
    }
    let (mut levels, mut names) = (Vec::new(), BTreeSet::new());
    for table in tables {
        let given = document.expand(&table.file)?;
        let (path, at) = (document.home.join(given), table.file.span().start);
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = table.name.clone().unwrap_or_else(|| stem.into_owned());
        if !names.insert(name.clone()) {
            let cause = format!("two sets are called `{name}`; give one another `name`");
            return Err(document.mistake(at, cause));
        }
        let chosen = table.levels.as_ref();
        let selection_at = chosen.map_or(at, |levels| levels.span().start);
        let selection = chosen.map(|levels| as_text(levels.get_ref()).parse::<Selection>());
        let selection = selection
            .transpose()
            .map_err(|cause| document.mistake(selection_at, cause))?;
        let source = Source::open(&path).map_err(|error| document.mistake(at, error))?;
        let source = source.in_encoding(table.encoding);
        source
            .check(selection.as_ref())
            .map_err(|error| document.mistake(selection_at, error))?;
        for entry in source.entries(selection.as_ref()) {
            let entry = entry.map_err(|error| document.mistake(at, error))?;
            levels.push(Arc::new(Puzzle::new(&name, entry)));
        }
    }
    Ok(levels)
}

impl Puzzle {
    fn new(set: &str, mut entry: Entry) -> Self {
        let title = std::mem::replace(&mut entry.title, "Level".into());
        entry.solutions.clear();
        if !entry.level.as_ref().is_ok_and(|level| level.is_numbered()) {
            entry.notes.clear();
        }
        let mut text = Vec::new();
        // Writing to memory cannot fail.
        let _ = write_entry(&mut text, &entry, &[]);
        let text = String::from_utf8_lossy(&text).into_owned();
        let (fingerprint, text) = match &entry.level {
            Ok(level) => (job::fingerprint(level), Ok(text)),
            Err(error) => (identity::key([text]), Err(error.to_string())),
        };
        Self {
            set: set.into(),
            number: entry.number,
            title,
            fingerprint,
            text,
        }
    }
}
