//! `sokodeep library`, and what `solve` and `list` need of the library.

mod add;
mod consulting;
mod export;
mod find;
mod list;

use std::collections::BTreeSet;
use std::io::{self, Write};

pub use consulting::Consulting;

use super::exit::{Failure, Status};
use super::input;
use super::text::{self, counted};
use crate::app::library::{Doubt, Known, Library, LibraryError};
use crate::format::Entry;
use crate::job::builds::{self, Builds};

const SETTINGS: &[&str] = &["box-order", "goal-order", "priority"];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Replay solutions, and keep the best of them
    Add(add::Args),
    /// Show the known solutions of levels, for each level as you have it
    Find(find::Args),
    /// Show the levels that the library has
    List(list::Args),
    /// Write the library, or a file's levels with their known solutions, as SOK
    Export(export::Args),
    /// Show or set how many solutions a level keeps in each category
    Keep {
        /// The new number. Solutions beyond it are removed at once
        #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(Library::MAX_KEPT)))]
        count: Option<u32>,
        /// Print a JSON object
        #[arg(long)]
        json: bool,
    },
    /// Forget the bounds that one version or commit of sokodeep had a part in
    DropBounds {
        /// A version, at least 7 digits of a commit, or both as `library list` shows them
        #[arg(id = "prover", value_name = "BUILD")]
        build: String,
        /// Print a JSON object
        #[arg(long)]
        json: bool,
    },
}

pub fn run(command: &Command) -> Result<Status, Failure> {
    let library = &Library::open()?;
    let status = match command {
        Command::Add(args) => add::run(library, args),
        Command::Find(args) => find::run(library, args),
        Command::List(args) => list::run(library, args),
        Command::Export(args) => export::run(library, args),
        Command::Keep { count, json } => keep(library, *count, *json),
        Command::DropBounds { build, json } => drop_bounds(library, build, *json),
    }?;
    library.sync()?;
    Ok(status)
}

fn keep(library: &Library, count: Option<u32>, json: bool) -> Result<Status, Failure> {
    let removed = count.map_or(Ok(0), |count| library.set_kept(count))?;
    let kept = library.kept()?;
    let solutions = counted(kept.into(), "solution", "solutions");
    let mut line = format!("a level keeps {solutions} in each category");
    if removed > 0 {
        line += &format!("; {removed} removed");
    }
    let record = serde_json::json!({ "keep": kept, "removed": removed });
    print(if json { record.to_string() } else { line })
}

fn drop_bounds(library: &Library, build: &str, json: bool) -> Result<Status, Failure> {
    let dropped = library.drop_bounds(build)?;
    // Also after a drop: a bound that names no commit may be of the one that was meant.
    let provers = library.provers()?;
    let others = BTreeSet::from_iter(provers.iter().flat_map(Builds::names).map(builds::short));
    if !others.is_empty() {
        let others = Vec::from_iter(others).join(", ");
        text::note(format_args!("the bounds that stay are from {others}"));
    }
    let bounds = counted(dropped as u64, "bound", "bounds");
    let line = format!("dropped {bounds} of version {}", text::printable(build));
    let record = serde_json::json!({ "version": build, "dropped": dropped });
    print(if json { record.to_string() } else { line })
}

fn print(line: String) -> Result<Status, Failure> {
    writeln!(io::stdout(), "{line}").map_err(Failure::output)?;
    Ok(Status::Success)
}

/// What is known of an entry of `file`, unless it is invalid. Warns of what is not believed.
pub fn look_up(library: &Library, file: &str, entry: &Entry) -> Result<Option<Known>, Failure> {
    let Ok(level) = &entry.level else {
        return Ok(None);
    };
    let known = library.page(level).find()?;
    warn_of(&known.doubts, file, entry.number);
    Ok(Some(known))
}

/// The same, for a command that has not yet said what is wrong with the entry.
fn check_and_look_up(
    library: &Library,
    file: &str,
    entry: &Entry,
) -> Result<Option<Known>, Failure> {
    input::print_warnings(file, entry);
    entry.level.as_ref().err().into_iter().for_each(text::error);
    look_up(library, file, entry)
}

fn warn_of(doubts: &[Doubt], file: &str, number: usize) {
    for doubt in doubts {
        text::warning(format_args!("{file}: level {number}: {doubt}"));
    }
}

impl From<LibraryError> for Failure {
    fn from(error: LibraryError) -> Self {
        Self::fault(error)
    }
}
