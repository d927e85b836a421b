//! `sokodeep library`, and what `solve` and `list` need of the library.

mod add;
mod export;
mod find;
mod list;
mod lookup;

use std::collections::BTreeSet;
use std::io::{self, Write};

use itertools::Itertools;

pub use lookup::{look_up, report_remarks};

use super::exit::{Failure, Status};
use super::text::{self, counted};
use crate::app::library::{Library, MAX_KEPT};
use crate::job::builds::{self, Builds};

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
        #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_KEPT)))]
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
    let solutions = counted(kept, "solution");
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
        let others = others.iter().join(", ");
        text::note(format_args!("the bounds that stay are from {others}"));
    }
    let bounds = counted(dropped, "bound");
    let line = format!("dropped {bounds} of version {}", text::printable(build));
    let record = serde_json::json!({ "version": build, "dropped": dropped });
    print(if json { record.to_string() } else { line })
}

fn print(line: String) -> Result<Status, Failure> {
    writeln!(io::stdout(), "{line}")?;
    Ok(Status::Success)
}
