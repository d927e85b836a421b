//! A file of levels in any format, read one entry at a time.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use super::decode::{Lines, Source};
use super::entry::Entry;
use super::error::{Fatal, FormatError};
use super::kind::{Format, Head};
use super::{MAX_FILE_BYTES, foreign, lab, slc, sok};

/// The entries of an XSB, SOK, SLC or LAB file, in order. Only one is in memory at a time.
///
/// The content tells the format. A bad level is an [`Entry`] like any other. A [`FormatError`] is
/// about the file, and is the last item. A file without a level gives one.
///
/// ```
/// let text = "First\n#####\n#@$.#\n#####\n";
/// for entry in sokodeep::Collection::from_reader("example", text.as_bytes()) {
///     let entry = entry?;
///     assert_eq!((entry.title.as_str(), entry.level?.width()), ("First", 5));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Collection {
    name: String,
    /// Until the first entry is asked for.
    unread: Option<Source>,
    /// From then until the end or an error.
    entries: Option<Entries>,
}

type Entries = Box<dyn Iterator<Item = Result<Entry, Fatal>> + Send>;

impl Collection {
    /// Opens a file. One of more than 256 MiB is refused.
    pub fn open(path: &Path) -> Result<Self, FormatError> {
        let name = path.display().to_string();
        let open = || {
            let file = File::open(path)?;
            if file.metadata()?.len() > MAX_FILE_BYTES {
                return Err(Fatal::too_large());
            }
            Ok(file)
        };
        let file = open().map_err(|fatal| fatal.in_file(&name))?;
        Ok(Self::from_reader(name, file))
    }

    /// Reads from anything. `name` stands for it in errors.
    pub fn from_reader(name: impl Into<String>, reader: impl Read + Send + 'static) -> Self {
        Self {
            name: name.into(),
            unread: Some(Box::new(reader)),
            entries: None,
        }
    }

    /// What errors call this file.
    pub fn name(&self) -> &str {
        &self.name
    }

    fn first(&mut self, mut source: Source) -> Result<Option<Entry>, Fatal> {
        let head = Head::read(&mut source)?;
        let (format, name) = (head.format(), self.name.clone());
        let lines = Lines::new(Box::new(Cursor::new(head.bytes).chain(source)));
        let mut entries: Entries = match format {
            Format::Xsb | Format::Sok => Box::new(sok::Reader::new(name, lines)),
            Format::Slc => Box::new(slc::Reader::new(name, lines, &head.lines)),
            Format::Lab => Box::new(std::iter::once(lab::read(&name, lines))),
        };
        let first = entries.next().transpose().map_err(|fatal| match fatal {
            Fatal::Content(_) if foreign::is_sln(&self.name) => foreign::sln(),
            fatal => fatal,
        })?;
        self.entries = Some(entries);
        Ok(first)
    }
}

impl Iterator for Collection {
    type Item = Result<Entry, FormatError>;

    fn next(&mut self) -> Option<Self::Item> {
        let item = match self.unread.take() {
            Some(source) => self.first(source).transpose(),
            None => self.entries.as_mut()?.next(),
        };
        if !matches!(item, Some(Ok(_))) {
            self.entries = None;
        }
        Some(item?.map_err(|fatal| fatal.in_file(&self.name)))
    }
}
