//! A file layer that fails at a chosen call. It syncs only its model of the disk, to stay fast.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::power_cut::{Disk, Loss};
use crate::job::folder::layout;
use crate::store::filesystem::{FileSystem, RealFileSystem};

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// The call fails, and nothing after it reaches the disk.
    Crash,
    /// The call fails alone.
    Once(ErrorKind),
}

#[derive(Clone, Copy, Debug)]
pub struct Trouble {
    pub fault: Fault,
    /// Counted from 0.
    pub call: usize,
    /// Picks syncs that are left out, to show that the tests would notice.
    pub skips_sync: fn(&Path) -> bool,
}

pub struct FaultyFiles {
    /// A real folder, in which the job's folder will be made.
    root: PathBuf,
    trouble: Trouble,
    /// Runs before each new table up to the fault: no commit is half done then.
    between_commits: Box<dyn Fn() + Send + Sync>,
    state: Mutex<State>,
}

struct State {
    disk: Disk,
    calls: usize,
    has_renamed: bool,
}

impl FaultyFiles {
    pub fn new(
        root: &Path,
        trouble: Trouble,
        between_commits: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        Self {
            root: root.into(),
            trouble,
            between_commits: Box::new(between_commits),
            state: Mutex::new(State {
                disk: Disk::new(),
                calls: 0,
                has_renamed: false,
            }),
        }
    }

    pub fn calls(&self) -> usize {
        self.state.lock().unwrap().calls
    }

    pub fn leave(&self, loss: Loss, target: &Path) {
        self.state.lock().unwrap().disk.leave(loss, target);
    }

    fn inside<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.root).unwrap()
    }

    /// Counts a call and, unless it is to fail, makes it on the real files and then on the model.
    fn call(
        &self,
        path: &Path,
        real: impl FnOnce() -> io::Result<()>,
        model: impl FnOnce(&mut Disk, &Path),
    ) -> io::Result<()> {
        let mut state = self.state.lock().unwrap();
        let call = state.calls;
        state.calls += 1;
        match self.trouble.fault {
            Fault::Crash if call >= self.trouble.call => return Err(ErrorKind::Other.into()),
            Fault::Once(kind) if call == self.trouble.call => return Err(kind.into()),
            _ => {}
        }
        // The lock does not come through this layer, but its name can be lost like any other.
        let lock = Path::new(self.inside(path).iter().next().unwrap_or_default());
        let lock = lock.join(layout::LOCK);
        if !state.disk.has(&lock) && self.root.join(&lock).exists() {
            state.disk.create(&lock);
        }
        real().map(|()| model(&mut state.disk, self.inside(path)))
    }
}

impl FileSystem for FaultyFiles {
    fn create(&self, path: &Path) -> io::Result<()> {
        if is_table(path)
            && self.calls() <= self.trouble.call
            && std::mem::take(&mut self.state.lock().unwrap().has_renamed)
        {
            (self.between_commits)();
        }
        self.call(path, || RealFileSystem.create(path), Disk::create)
    }

    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        if self.calls() == self.trouble.call {
            let part = &bytes[..bytes.len() / 2];
            RealFileSystem.append(path, part)?;
            let disk = &mut self.state.lock().unwrap().disk;
            disk.bytes(self.inside(path)).extend(part);
        }
        let real = || RealFileSystem.append(path, bytes);
        self.call(path, real, |disk, path| disk.bytes(path).extend(bytes))
    }

    fn sync(&self, path: &Path) -> io::Result<()> {
        let sync = |disk: &mut Disk, path: &Path| {
            if !(self.trouble.skips_sync)(path) {
                disk.sync(path);
            }
        };
        self.call(path, || Ok(()), sync)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.state.lock().unwrap().has_renamed = true;
        // Some file systems write a file out when it replaces another, which is slow.
        let real = || {
            let _ = RealFileSystem.remove(to);
            RealFileSystem.rename(from, to)
        };
        self.call(from, real, |disk, from| disk.rename(from, self.inside(to)))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.call(path, || RealFileSystem.remove(path), Disk::remove)
    }

    fn truncate(&self, path: &Path, length: u64) -> io::Result<()> {
        let real = || RealFileSystem.truncate(path, length);
        self.call(path, real, |disk, path| {
            disk.bytes(path).truncate(length as usize)
        })
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        let real = || RealFileSystem.create_folder(path);
        self.call(path, real, Disk::create_folder)
    }

    fn remove_folder(&self, path: &Path) -> io::Result<()> {
        self.call(path, || RealFileSystem.remove_folder(path), Disk::remove)
    }
}

pub fn is_table(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "table")
}

/// The real files, without the wait for a sync.
pub struct HastyFiles;

impl FileSystem for HastyFiles {
    fn create(&self, path: &Path) -> io::Result<()> {
        RealFileSystem.create(path)
    }

    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        RealFileSystem.append(path, bytes)
    }

    fn sync(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let _ = RealFileSystem.remove(to);
        RealFileSystem.rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        RealFileSystem.remove(path)
    }

    fn truncate(&self, path: &Path, length: u64) -> io::Result<()> {
        RealFileSystem.truncate(path, length)
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        RealFileSystem.create_folder(path)
    }

    fn remove_folder(&self, path: &Path) -> io::Result<()> {
        RealFileSystem.remove_folder(path)
    }
}
