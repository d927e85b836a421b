//! The one writer's lock on a folder. It is the kernel's, so a crash leaves none behind.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{Read, Write};
use std::path::Path;
use std::time::Duration;

use super::{Result, StoreError};

pub const LOCK: &str = "sokodeep.lock";
/// `status` holds the lock for an instant, to see whether it is free.
const TRIES: u32 = 20;
const BETWEEN_TRIES: Duration = Duration::from_millis(10);
const MAX_LOCK_BYTES: u64 = 4096;

/// Names its holder while it is held, so a refused run leaves the file as it found it.
pub struct Lock {
    file: File,
    earlier_text: Vec<u8>,
}

impl Lock {
    /// The text is only a courtesy: a full disk must not keep a job from opening.
    fn replace_text(mut file: &File, text: &[u8]) {
        let _ = file.set_len(0).and_then(|()| file.write_all(text));
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        Self::replace_text(&self.file, &self.earlier_text);
    }
}

/// `None` if another process holds it. The file is opened for writing, as NFS demands.
pub fn lock(folder: &Path) -> Result<Option<Lock>> {
    let path = folder.join(LOCK);
    let file = OpenOptions::new()
        .read(true)
        .create(true)
        .append(true)
        .open(&path)
        .map_err(StoreError::io("open", &path))?;
    for _ in 0..TRIES {
        match file.try_lock() {
            Ok(()) => {
                let host =
                    sysinfo::System::host_name().unwrap_or_else(|_| "an unknown host".into());
                let mut earlier_text = Vec::new();
                let _ = (&file).take(MAX_LOCK_BYTES).read_to_end(&mut earlier_text);
                let text = format!("process {} on {host}\n", std::process::id());
                Lock::replace_text(&file, text.as_bytes());
                return Ok(Some(Lock { file, earlier_text }));
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(BETWEEN_TRIES),
            Err(TryLockError::Error(error)) => return Err(StoreError::io("lock", &path)(error)),
        }
    }
    Ok(None)
}

/// Who holds the lock, if anyone does.
pub fn holder(folder: &Path) -> Option<String> {
    let path = folder.join(LOCK);
    let is_held = matches!(
        File::open(&path).ok()?.try_lock_shared(),
        Err(TryLockError::WouldBlock)
    );
    is_held.then(|| {
        let text = std::fs::read_to_string(&path).unwrap_or_default();
        text.lines().next().unwrap_or("another process").to_owned()
    })
}
