//! The terminal on standard error, for live progress that never waits for it.
//!
//! Indicatif's own target would also hide itself under `NO_COLOR`, and progress has no colour.

use std::io;
use std::time::{Duration, Instant};

use console::Term;
use indicatif::TermLike;
use parking_lot::Mutex;

use super::streams;

const FIRST_GAP: Duration = Duration::from_secs(2);
const LONGEST_GAP: Duration = Duration::from_secs(15 * 60);

/// Where there is no terminal, plain lines come ever less often, so that a week's log stays small.
pub struct Pacing {
    last: Instant,
    gap: Duration,
}

impl Pacing {
    pub fn new() -> Self {
        Self {
            last: Instant::now(),
            gap: FIRST_GAP,
        }
    }

    /// Whether a line is due. If so, the wait for the next one begins.
    pub fn take_turn(&mut self) -> bool {
        let is_due = self.last.elapsed() >= self.gap;
        if is_due {
            self.last = Instant::now();
            self.gap = (self.gap * 3 / 2).min(LONGEST_GAP);
        }
        is_due
    }
}

/// Gathers one frame.
#[derive(Debug, Default)]
pub struct Screen(Mutex<String>);

impl Screen {
    fn move_cursor(&self, count: usize, direction: char) -> io::Result<()> {
        match count {
            0 => Ok(()),
            _ => self.write_str(&format!("\x1b[{count}{direction}")),
        }
    }
}

impl TermLike for Screen {
    fn width(&self) -> u16 {
        Term::stderr().size().1
    }

    fn height(&self) -> u16 {
        Term::stderr().size().0
    }

    fn move_cursor_up(&self, count: usize) -> io::Result<()> {
        self.move_cursor(count, 'A')
    }

    fn move_cursor_down(&self, count: usize) -> io::Result<()> {
        self.move_cursor(count, 'B')
    }

    fn move_cursor_right(&self, count: usize) -> io::Result<()> {
        self.move_cursor(count, 'C')
    }

    fn move_cursor_left(&self, count: usize) -> io::Result<()> {
        self.move_cursor(count, 'D')
    }

    fn write_line(&self, line: &str) -> io::Result<()> {
        self.write_str(&format!("{line}\n"))
    }

    fn write_str(&self, text: &str) -> io::Result<()> {
        self.0.lock().push_str(text);
        Ok(())
    }

    fn clear_line(&self) -> io::Result<()> {
        self.write_str("\r\x1b[2K")
    }

    fn flush(&self) -> io::Result<()> {
        streams::tell(std::mem::take(&mut *self.0.lock()).as_bytes());
        Ok(())
    }
}
