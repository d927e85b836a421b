//! A task's log. Slurm appends to it in every slot, so the task cuts it back when it is long.

use std::fs::OpenOptions;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

const MAX_BYTES: u64 = 1 << 20;

/// Keeps the last lines, in place, since the file is open as this process's output.
pub fn shorten(path: &Path) -> io::Result<()> {
    let file = OpenOptions::new().read(true).write(true).open(path)?;
    let length = file.metadata()?.len();
    if length <= MAX_BYTES {
        return Ok(());
    }
    let mut tail = vec![0; MAX_BYTES as usize / 2];
    file.read_exact_at(&mut tail, length - MAX_BYTES / 2)?;
    let lines = &tail[memchr::memchr(b'\n', &tail).map_or(0, |end| end + 1)..];
    file.write_all_at(lines, 0)?;
    file.set_len(lines.len() as u64)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_long_log_keeps_its_last_whole_lines() {
        let log = tempfile::NamedTempFile::new().unwrap();
        let lines: String = (0..200_000).map(|n| format!("line {n}\n")).collect();
        fs::write(&log, &lines).unwrap();
        shorten(log.path()).unwrap();
        let kept = fs::read_to_string(&log).unwrap();
        assert!(kept.starts_with("line ") && lines.ends_with(&kept));
        assert!((MAX_BYTES / 4..MAX_BYTES).contains(&(kept.len() as u64)));

        shorten(log.path()).unwrap();
        assert_eq!(fs::read_to_string(&log).unwrap(), kept);
    }
}
