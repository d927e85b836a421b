//! The file of levels behind a job. It is read again for each pass, so a pipe is first kept.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use super::{Result, Selection};
use crate::config::Config;
use crate::format::{Collection, Encoding, Entry, FormatError, MAX_FILE_BYTES, Orders};
use crate::solver::{JobError, machine};

/// Up to this size the bytes are held in memory, and a job keeps a second copy of them.
pub const SMALL_BYTES: u64 = 4 << 20;
/// A level may be this part of the memory limit as text, since reading it makes several copies.
const MEMORY_PER_LEVEL_BYTE: u64 = 16;
/// A level of this size is always read. Less memory than that needs is a stop of the search.
const MIN_LEVEL_BYTES: u64 = 256 << 10;

#[derive(Clone)]
enum Content {
    Memory(Arc<[u8]>),
    File(Arc<File>),
}

#[derive(Clone)]
pub struct Source {
    /// What messages call it.
    pub name: String,
    pub length: u64,
    /// As the user named it. Without one, it is guessed.
    pub encoding: Option<Encoding>,
    /// False in a job of format 1, whose levels keep the numbers that they had then.
    pub has_rules: bool,
    content: Content,
    orders: Orders,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let file = File::open(path).map_err(failed(&name))?;
        let metadata = file.metadata().map_err(failed(&name))?;
        if metadata.is_file() && metadata.len() > SMALL_BYTES {
            Self::checked(name, metadata.len(), Content::File(Arc::new(file)))
        } else {
            Self::read(name, file)
        }
    }

    pub fn read(name: String, reader: impl Read) -> Result<Self> {
        let mut reader = reader.take(MAX_FILE_BYTES + 1);
        let mut start = Vec::new();
        (&mut reader)
            .take(SMALL_BYTES + 1)
            .read_to_end(&mut start)
            .map_err(failed(&name))?;
        if start.len() as u64 <= SMALL_BYTES {
            return Self::checked(name, start.len() as u64, Content::Memory(start.into()));
        }
        let mut spool = || {
            let folder = machine::cache_folder();
            std::fs::create_dir_all(&folder)?;
            let mut file = tempfile::tempfile_in(folder)?;
            file.write_all(&start)?;
            let length = start.len() as u64 + io::copy(&mut reader, &mut file)?;
            // Closing any handle of a file reports what could not be written.
            crate::store::filesystem::close(file.try_clone()?)?;
            Ok((length, file))
        };
        let (length, file) = spool().map_err(failed(&name))?;
        Self::checked(name, length, Content::File(Arc::new(file)))
    }

    fn checked(name: String, length: u64, content: Content) -> Result<Self> {
        if length > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(JobError::Usage(format!(
                "{name}: a file of levels may have {limit} MiB at most"
            )));
        }
        Ok(Self {
            name,
            length,
            encoding: None,
            has_rules: true,
            content,
            orders: Orders::default(),
        })
    }

    /// The same levels, with the numbers that the settings give their boxes and goals.
    pub fn numbered_by(self, config: &Config) -> Self {
        Self {
            orders: config.orders(),
            ..self
        }
    }

    pub fn in_encoding(self, encoding: Option<Encoding>) -> Self {
        Self { encoding, ..self }
    }

    fn collection(&self) -> Collection {
        Collection::from_reader(self.name.clone(), self.reader())
            .in_encoding(self.encoding)
            .with_rules(self.has_rules)
    }

    fn reader(&self) -> Reader {
        Reader {
            content: self.content.clone(),
            at: 0,
        }
    }

    /// Gives the bytes to `visit` in pieces, and returns their checksum.
    pub fn copy(&self, mut visit: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<u32> {
        let (mut reader, mut checksum) =
            (self.reader().take(self.length), crc32fast::Hasher::new());
        let mut piece = vec![0; self.length.min(128 << 10) as usize];
        loop {
            match reader.read(&mut piece)? {
                0 if reader.limit() > 0 => {
                    return Err(io::Error::other(format!("{} has changed", self.name)));
                }
                0 => return Ok(checksum.finalize()),
                read => {
                    checksum.update(&piece[..read]);
                    visit(&piece[..read])?;
                }
            }
        }
    }

    /// The levels in `selection`, or all. The file is read no further than the last of them.
    pub fn entries(
        &self,
        selection: Option<&Selection>,
    ) -> impl Iterator<Item = Result<Entry>> + use<> {
        let last = selection.map_or(usize::MAX, Selection::last);
        let selection = selection.cloned();
        let entries = self.collection().take(last);
        let (name, orders) = (self.name.clone(), self.orders.clone());
        let renumber = move |mut entry: Entry| {
            entry.renumber(&name, &orders);
            entry
        };
        entries
            .map(move |entry| Ok(renumber(entry?)))
            .filter(move |entry| match (entry, &selection) {
                (Ok(entry), Some(selection)) => selection.contains(entry.number),
                _ => true,
            })
    }

    /// The notes above the first level that are about the whole file.
    pub fn file_notes(&self) -> Result<Vec<String>> {
        let first = self.entries(None).next().transpose()?;
        Ok(first.map(|entry| entry.file_notes).unwrap_or_default())
    }

    /// Refuses, before any work, a level that could not even be read within the memory limit.
    pub fn check_memory(&self, selection: Option<&Selection>, config: &Config) -> Result<()> {
        let bytes = config
            .memory
            .map(|size| size.bytes() / MEMORY_PER_LEVEL_BYTE);
        let Some(bytes) = bytes.filter(|&bytes| bytes < MAX_FILE_BYTES) else {
            return Ok(());
        };
        // The reader is one board ahead.
        let count = selection
            .map_or(usize::MAX, Selection::last)
            .saturating_add(1);
        Ok(self
            .collection()
            .check_sizes(count, bytes.max(MIN_LEVEL_BYTES))?)
    }

    /// Refuses, before any work, a file without levels or a selection past its end.
    pub fn check(&self, selection: Option<&Selection>) -> Result<()> {
        let last = selection.map_or(1, Selection::last);
        let count = self
            .entries(None)
            .take(last)
            .try_fold(0, |count, entry| entry.map(|_| count + 1))?;
        if count < last {
            let levels = if count == 1 { "level" } else { "levels" };
            Err(JobError::Usage(format!(
                "there is no level {last}: {} has {count} {levels}",
                self.name
            )))
        } else {
            Ok(())
        }
    }
}

fn failed(name: &str) -> impl Fn(io::Error) -> JobError {
    move |error| JobError::Io(format!("{name}: {error}"))
}

impl From<FormatError> for JobError {
    fn from(error: FormatError) -> Self {
        match error {
            FormatError::Io { .. } => Self::Io(error.to_string()),
            FormatError::Content { .. } => Self::Usage(error.to_string()),
        }
    }
}

/// Has its own position, so that several can read one file at once.
struct Reader {
    content: Content,
    at: u64,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = match &self.content {
            Content::Memory(bytes) => (&bytes[self.at as usize..]).read(buffer)?,
            Content::File(file) => file.read_at(buffer, self.at)?,
        };
        self.at += read as u64;
        Ok(read)
    }
}
