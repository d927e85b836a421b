//! Writes a collection in any format, and keeps count of what that format has no place for.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::entry::Entry;
use super::kind::Format;
use super::loss::Loss;
use super::{lab, slc, write};

/// The levels that have lost one kind of thing. There are none if the file itself has.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Affected {
    pub first: Option<usize>,
    pub count: usize,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum WriteError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("level {0} cannot be written: {1}")]
    DoesNotFit(usize, String),
}

pub(crate) struct Writer<'a> {
    out: &'a mut dyn Write,
    format: Format,
    losses: BTreeMap<Loss, Affected>,
}

impl<'a> Writer<'a> {
    pub fn begin(out: &'a mut dyn Write, format: Format, notes: &[String]) -> io::Result<Self> {
        let losses = match format {
            Format::Xsb | Format::Sok => write::write_file_notes(out, notes).map(|()| vec![])?,
            Format::Slc => slc::write::begin(out, notes)?,
            Format::Lab => Vec::from_iter((!notes.is_empty()).then_some(Loss::FileNotes)),
        };
        let losses = losses.into_iter().map(|loss| (loss, Affected::default()));
        Ok(Self {
            out,
            format,
            losses: losses.collect(),
        })
    }

    /// A LAB file takes only one.
    pub fn add(&mut self, entry: &Entry) -> Result<(), WriteError> {
        let losses = match self.format {
            Format::Xsb => write::write_xsb_entry(&mut self.out, entry).map(|()| vec![])?,
            Format::Sok => write::write_entry(&mut self.out, entry, &[]).map(|()| vec![])?,
            Format::Slc => slc::write::level(self.out, entry)?,
            Format::Lab => self.add_as_lab(entry)?,
        };
        for loss in losses {
            let affected = self.losses.entry(loss).or_default();
            affected.first.get_or_insert(entry.number);
            affected.count += 1;
        }
        Ok(())
    }

    fn add_as_lab(&mut self, entry: &Entry) -> Result<Vec<Loss>, WriteError> {
        let level = entry.level.as_ref().map_err(|why| why.cause().to_owned());
        let text = level.and_then(lab::draw);
        let text = text.map_err(|why| WriteError::DoesNotFit(entry.number, why))?;
        self.out.write_all(text.as_bytes())?;
        let mut losses = Loss::beyond_the_board(entry);
        losses.extend((!entry.title.is_empty()).then_some(Loss::Title));
        losses.extend(entry.remarks().next().map(|_| Loss::Notes));
        Ok(losses)
    }

    pub fn end(self) -> io::Result<BTreeMap<Loss, Affected>> {
        if self.format == Format::Slc {
            slc::write::end(self.out)?;
        }
        Ok(self.losses)
    }
}
