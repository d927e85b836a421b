//! The named parts of a checkpoint.
//!
//! A reader skips a section that it does not know, and starts afresh on one that is missing. A body
//! has no field names, so one that changes its shape needs a new name.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Result, SavedTable, StoreError, encoding};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sections(BTreeMap<String, Section>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Section {
    /// Those that the body names, so that a reader can check them without knowing its shape.
    tables: Vec<SavedTable>,
    body: Vec<u8>,
}

impl Sections {
    pub fn put(&mut self, name: &str, body: &impl Serialize) {
        self.put_with_tables(name, body, []);
    }

    pub fn put_with_tables<'t>(
        &mut self,
        name: &str,
        body: &impl Serialize,
        tables: impl IntoIterator<Item = &'t SavedTable>,
    ) {
        let section = Section {
            tables: tables.into_iter().cloned().collect(),
            body: encoding::to_bytes(body),
        };
        self.0.insert(name.into(), section);
    }

    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let body = self
            .0
            .get(name)
            .map(|section| encoding::from_bytes(&section.body));
        body.transpose().map_err(|why| {
            StoreError::damaged(format!("the checkpoint's section `{name}`").as_ref(), why)
        })
    }

    pub fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        let body = self.get(name)?;
        self.0.remove(name);
        Ok(body)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn tables(&self) -> impl Iterator<Item = &SavedTable> {
        self.0.values().flat_map(|section| &section.tables)
    }

    /// Drops each section that has a damaged table.
    pub fn keep_whole(&mut self, is_whole: &mut dyn FnMut(&SavedTable) -> bool) {
        self.0
            .retain(|_, section| section.tables.iter().all(&mut *is_whole));
    }
}
