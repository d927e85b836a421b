//! Every call that changes a file, behind one trait so that tests can make any of them fail.
//!
//! No call leaves a file open, so the number of tables is not bound by the limit on open files.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::fd::IntoRawFd;
use std::path::Path;

pub trait FileSystem: Send + Sync {
    /// Fails if the file exists.
    fn create(&self, path: &Path) -> io::Result<()>;
    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;
    /// Makes a file's bytes, or a folder's names, outlive a power cut.
    fn sync(&self, path: &Path) -> io::Result<()>;
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;
    fn remove(&self, path: &Path) -> io::Result<()>;
    fn truncate(&self, path: &Path, length: u64) -> io::Result<()>;
    /// Succeeds if the folder exists.
    fn create_folder(&self, path: &Path) -> io::Result<()>;
    /// Fails unless the folder is empty.
    fn remove_folder(&self, path: &Path) -> io::Result<()>;
}

pub struct RealFileSystem;

impl FileSystem for RealFileSystem {
    fn create(&self, path: &Path) -> io::Result<()> {
        close(File::create_new(path)?)
    }

    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut file = OpenOptions::new().append(true).open(path)?;
        file.write_all(bytes)?;
        close(file)
    }

    fn sync(&self, path: &Path) -> io::Result<()> {
        sync(path)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn truncate(&self, path: &Path, length: u64) -> io::Result<()> {
        let file = OpenOptions::new().write(true).open(path)?;
        file.set_len(length)?;
        close(file)
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        fs::create_dir_all(path)
    }

    fn remove_folder(&self, path: &Path) -> io::Result<()> {
        fs::remove_dir(path)
    }
}

/// As [`fs::write`], with the error of [`close`].
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::create(path)?;
    file.write_all(bytes)?;
    close(file)
}

/// NFS reports a full quota only here, and only once. Dropping the file would hide it.
#[allow(unsafe_code)]
pub fn close(file: File) -> io::Result<()> {
    // SAFETY: the descriptor is ours alone, and is not used again.
    if unsafe { libc::close(file.into_raw_fd()) } == 0 {
        return Ok(());
    }
    match io::Error::last_os_error() {
        // The file is closed all the same, and its bytes are still on their way.
        error if error.kind() == ErrorKind::Interrupted => Ok(()),
        error => Err(error),
    }
}

/// Passes over a folder that its file system has no way to sync.
pub fn sync(path: &Path) -> io::Result<()> {
    let file = File::open(path)?;
    file.sync_all().or_else(|error| match error.kind() {
        ErrorKind::InvalidInput | ErrorKind::Unsupported if file.metadata()?.is_dir() => Ok(()),
        _ => Err(error),
    })
}
