//! `sokodeep experiment status`. It writes nothing, and works while the runs go on.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use serde::Serialize;

use super::{Target, run_name};
use crate::app::cli::exit::{Failure, Status};
use crate::app::cli::text;
use crate::app::cli::text::{counted, printable};
use crate::app::experiment::result::RunStatus;
use crate::app::experiment::{Experiment, Run, RunState};

/// The most runs that the page names, of those that are running and of those that failed.
const MAX_NAMED: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Print one JSON object for each run
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Line<'a> {
    id: &'a str,
    set: &'a str,
    level: usize,
    title: &'a str,
    variant: &'a str,
    repeat: u32,
    state: &'static str,
    status: Option<RunStatus>,
    error: Option<String>,
    #[serde(skip)]
    run: &'a Run,
}

pub fn run(args: &Args) -> Result<Status, Failure> {
    let experiment = args.target.load()?.into_last_run();
    let queued = super::submit::queued_runs(&experiment);
    let lines: Vec<_> = experiment
        .runs
        .iter()
        .map(|run| Line::new(&experiment, run, queued.contains(&run.id)))
        .collect();
    let mut out = BufWriter::new(io::stdout().lock());
    if args.json {
        lines
            .iter()
            .try_for_each(|line| text::write_json(&mut out, line))?;
    } else {
        write_page(&mut out, &experiment, &lines).map_err(Failure::output)?;
    }
    out.flush().map_err(Failure::output)?;
    Ok(Status::Success)
}

pub fn state_name(state: RunState) -> &'static str {
    match state {
        RunState::Waiting => "waiting",
        RunState::Partial => "partial",
        RunState::Running => "running",
        RunState::Finished(_) => "finished",
        RunState::Failed => "failed",
    }
}

impl<'a> Line<'a> {
    fn new(experiment: &Experiment, run: &'a Run, is_queued: bool) -> Self {
        let state = experiment.state(run);
        let has_error = matches!(
            state,
            RunState::Failed | RunState::Finished(RunStatus::Invalid)
        );
        Self {
            id: &run.id,
            set: &run.level.set,
            level: run.level.number,
            title: &run.level.title,
            variant: &run.variant.name,
            repeat: run.repeat,
            state: match state {
                RunState::Waiting | RunState::Partial | RunState::Failed if is_queued => "queued",
                _ => state_name(state),
            },
            status: match state {
                RunState::Finished(status) => Some(status),
                _ => None,
            },
            error: has_error.then(|| experiment.failure(run)).flatten(),
            run,
        }
    }
}

fn write_page(out: &mut impl Write, experiment: &Experiment, lines: &[Line]) -> io::Result<()> {
    let (name, runs) = (
        printable(&experiment.name),
        counted(lines.len() as u64, "run", "runs"),
    );
    writeln!(
        out,
        "{name}: {runs}, in {}",
        printable(&experiment.dir.to_string_lossy())
    )?;
    writeln!(out, "{}\n", tally(lines.iter().map(|line| line.state)))?;

    let mut words = BTreeMap::<_, Vec<_>>::new();
    for line in lines {
        let word = line.status.map_or(line.state.into(), |status| {
            format!("{status:?}").to_lowercase()
        });
        words.entry(line.variant).or_default().push(word);
    }
    let width = experiment
        .variants
        .iter()
        .map(|name| printable(name).chars().count())
        .max()
        .unwrap_or(0);
    for variant in &experiment.variants {
        let words = words
            .get(variant.as_str())
            .into_iter()
            .flatten()
            .map(String::as_str);
        writeln!(out, "{:<width$}  {}", printable(variant), tally(words))?;
    }

    for state in [RunState::Running, RunState::Failed].map(state_name) {
        let named: Vec<_> = lines.iter().filter(|line| line.state == state).collect();
        if !named.is_empty() {
            writeln!(out, "\n{state}:")?;
        }
        for line in named.iter().take(MAX_NAMED) {
            let why = line
                .error
                .as_ref()
                .map(|why| format!(": {}", printable(why)))
                .unwrap_or_default();
            writeln!(out, "  {}  {}{why}", line.id, run_name(line.run))?;
        }
        if named.len() > MAX_NAMED {
            writeln!(out, "  and {} more", named.len() - MAX_NAMED)?;
        }
    }
    Ok(())
}

/// `3 finished, 1 waiting`.
fn tally<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let mut counts = BTreeMap::<_, u64>::new();
    words.for_each(|word| *counts.entry(word).or_default() += 1);
    counts
        .iter()
        .map(|(word, count)| format!("{count} {word}"))
        .collect::<Vec<_>>()
        .join(", ")
}
