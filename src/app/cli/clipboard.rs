//! `--clipboard` and `--copy`.
//!
//! X11 keeps no text: it asks the program that copied it. So a second process of this program, the
//! holder, outlives the command and answers until the text is replaced or the display closes.

use std::fmt::Display;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use arboard::Clipboard;
use itertools::Itertools;

use super::exit::{Failure, Status};
use super::text;
use crate::format::Entry;
use crate::level::Solution;

/// The hidden subcommand that runs [`hold`].
pub const HOLDER: &str = "hold-clipboard";
/// What the holder answers once it has the clipboard. Anything else says why it has not.
const HELD: &str = "held";
/// The text goes to X11 in one request, and those end at 16 MiB.
const MAX_COPIED_BYTES: usize = 8 << 20;

fn open() -> Result<Clipboard, Failure> {
    Clipboard::new().map_err(|error| {
        let why = match std::env::var("DISPLAY") {
            _ if cfg!(target_os = "macos") => error.to_string(),
            Ok(display) if !display.is_empty() => format!("the display {display} does not answer"),
            _ => "DISPLAY is not set, and it takes X11 or XWayland".to_owned(),
        };
        Failure::fault(format_args!("there is no clipboard: {why}"))
    })
}

pub fn read() -> Result<String, Failure> {
    open()?.get_text().map_err(|error| match error {
        arboard::Error::ContentNotAvailable => Failure::usage("the clipboard holds no text"),
        error => Failure::fault(format_args!("cannot read the clipboard: {error}")),
    })
}

/// Gathers the solutions of a run, to copy them at its end.
pub struct Copier {
    /// Found at the start, since an upgrade during a long run would hide it.
    program: io::Result<PathBuf>,
    /// Each level's name and moves.
    solutions: Vec<(String, String)>,
    levels: usize,
    bytes: usize,
}

impl Copier {
    /// Fails if there is no clipboard.
    pub fn new() -> Result<Self, Failure> {
        open()?;
        Ok(Self {
            program: std::env::current_exe(),
            solutions: Vec::new(),
            levels: 0,
            bytes: 0,
        })
    }

    pub fn add(&mut self, entry: &Entry, solution: Option<&Solution>) {
        self.levels += 1;
        if let Some(moves) = solution.map(Solution::lurd).filter(|it| !it.is_empty()) {
            let name = text::level_name(entry.number, &entry.title);
            self.bytes += name.len() + moves.len();
            if self.bytes <= MAX_COPIED_BYTES {
                self.solutions.push((name, moves));
            }
        }
    }

    /// A failure is reported here, since it must not stop the results from being saved.
    pub fn finish(self) -> Status {
        let text = match self.solutions.as_slice() {
            _ if self.bytes > MAX_COPIED_BYTES => {
                let limit = MAX_COPIED_BYTES >> 20;
                return cannot_copy(format_args!("the solutions have more than {limit} MiB"));
            }
            [] => {
                text::warning("there are no moves to copy, so the clipboard is as it was");
                return Status::Success;
            }
            [(_, moves)] if self.levels == 1 => moves.clone(),
            all => {
                let block = |(name, moves): &(String, String)| format!("; {name}\n{moves}\n");
                all.iter().map(block).join("\n")
            }
        };
        let copied = if cfg!(target_os = "macos") {
            set(&text).map(drop)
        } else {
            self.program
                .and_then(|program| start_holder(program, &text))
        };
        copied.map_or_else(cannot_copy, |()| Status::Success)
    }
}

fn cannot_copy(why: impl Display) -> Status {
    text::error(format_args!("cannot copy to the clipboard: {why}"));
    Status::Fault
}

/// Returns when the text can be pasted.
fn start_holder(program: PathBuf, text: &str) -> io::Result<()> {
    let mut command = Command::new(program);
    command.arg(HOLDER).current_dir("/").stderr(Stdio::null());
    let mut holder = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    if let Some(mut input) = holder.stdin.take() {
        input.write_all(text.as_bytes())?;
    }
    let mut answer = String::new();
    if let Some(output) = holder.stdout.take() {
        BufReader::new(output).read_line(&mut answer)?;
    }
    match answer.trim_end() {
        HELD => Ok(()),
        "" => Err(io::Error::other(
            "the process that holds the text has ended",
        )),
        why => Err(io::Error::other(why)),
    }
}

fn set(text: &str) -> io::Result<Clipboard> {
    let mut clipboard = Clipboard::new().map_err(io::Error::other)?;
    clipboard.set_text(text).map_err(io::Error::other)?;
    // The answer to this shows that the display has dealt with the request before it.
    clipboard.get_text().map_err(io::Error::other)?;
    Ok(clipboard)
}

/// Puts standard input on the clipboard, and stays for as long as it is there.
pub fn hold() -> Status {
    detach();
    let held = io::read_to_string(io::stdin()).and_then(|text| Ok((set(&text)?, text)));
    let answer = held
        .as_ref()
        .map_or_else(ToString::to_string, |_| HELD.into());
    // The command may be gone already.
    let _ = writeln!(io::stdout(), "{answer}");
    let Ok((mut clipboard, text)) = held else {
        return Status::Fault;
    };
    // The crate can wait for a new owner, but then waits for ever if the display closes.
    while clipboard.get_text().is_ok_and(|now| now == text) {
        std::thread::sleep(Duration::from_secs(1));
    }
    Status::Success
}

/// Leaves the terminal, and lets go of the pipes and locks that the command had inherited.
#[allow(unsafe_code)]
fn detach() {
    // It fails only for the leader of a group, which a spawned process is not.
    let _ = rustix::process::setsid();
    let open = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open = open.filter_map(|file| file.file_name().to_str()?.parse().ok());
    for descriptor in open.filter(|&number| number > 2).collect::<Vec<i32>>() {
        // SAFETY: the process has one thread and has no file of its own open, so nothing owns these.
        unsafe { libc::close(descriptor) };
    }
}
