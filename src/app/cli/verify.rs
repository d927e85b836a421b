//! `sokodeep verify`: replays given or stored solutions, and prints a line for each.

use std::io::{self, Write};

use serde::Serialize;

use super::brought::{Brought, Candidate};
use super::exit::{Failure, Status};
use super::metrics::{self, MetricFields};
use super::settings::Settings;
use super::text::{self, printable};
use crate::format::Entry;

const SETTINGS: &[&str] = &["box-order", "goal-order", "priority"];

#[derive(clap::Args)]
#[command(mut_args = Settings::only(SETTINGS))]
pub struct Args {
    #[command(flatten)]
    brought: Brought,
    /// Print one JSON object for each solution
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Serialize)]
struct Record<'a> {
    level: usize,
    title: &'a str,
    /// The title of a stored solution.
    solution_title: Option<&'a str>,
    valid: bool,
    #[serde(flatten)]
    metrics: MetricFields,
    error: Option<&'a String>,
}

pub fn run(args: &Args) -> Result<Status, Failure> {
    let config = args.settings.heed(SETTINGS)?;
    let source = args.brought.open()?.numbered_by(&config);
    let mut status = Status::Success;
    args.brought.each(
        &source,
        |_| Ok(()),
        |entry, candidates| {
            if candidates
                .iter()
                .any(|candidate| candidate.solution.is_err())
            {
                status = Status::Invalid;
            }
            candidates
                .iter()
                .try_for_each(|candidate| print(entry, candidate, args.json))
        },
    )?;
    Ok(status)
}

fn print(
    entry: &Entry,
    Candidate { title, solution }: &Candidate,
    json: bool,
) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    if json {
        let record = Record {
            level: entry.number,
            title: &entry.title,
            solution_title: title.as_deref(),
            valid: solution.is_ok(),
            metrics: MetricFields::of(solution.as_ref().ok()),
            error: solution.as_ref().err(),
        };
        return text::write_json(&mut out, &record);
    }
    let which = title
        .as_ref()
        .map(|title| format!(", {title}"))
        .unwrap_or_default();
    let verdict = match solution {
        Ok(solution) => format!("valid: {}", metrics::in_words(solution)),
        Err(why) => format!("invalid: {why}"),
    };
    writeln!(
        out,
        "{}",
        printable(&format!("level {}{which}: {verdict}", entry.number))
    )
    .map_err(Failure::output)
}
