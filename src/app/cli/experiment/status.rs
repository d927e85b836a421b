//! `sokodeep experiment status`. It writes nothing, and works while the runs go on.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, BufWriter, Write};

use serde::Serialize;

use super::display::run_name;
use super::target::Target;
use crate::app::cli::exit::{Failure, Status};
use crate::app::cli::text::{self, counted, printable};
use crate::app::experiment::result::RunStatus;
use crate::app::experiment::slurm::Queue;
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
    let experiment = args.target.load()?.into_last_made()?;
    let queued = queued_runs(&experiment);
    let line = |run| Line::new(&experiment, run, &queued);
    let lines: Vec<_> = experiment.runs.iter().map(line).collect();
    let mut out = BufWriter::new(io::stdout().lock());
    if args.json {
        for line in &lines {
            text::write_json(&mut out, line)?;
        }
    } else {
        write_page(&mut out, &experiment, &lines)?;
    }
    out.flush()?;
    Ok(Status::Success)
}

/// The ids of the runs that Slurm has in hand. A folder can be looked at without Slurm too.
fn queued_runs(experiment: &Experiment) -> HashSet<String> {
    let is_finished = |run| matches!(experiment.state(run), RunState::Finished(_));
    if experiment.runs.iter().all(is_finished) {
        return HashSet::new();
    }
    let queue = Queue::ask(&experiment.dir);
    let warn =
        |error: &_| text::warning(format_args!("cannot tell which runs are queued: {error}"));
    queue.inspect_err(warn).unwrap_or_default().runs
}

impl<'a> Line<'a> {
    fn new(experiment: &Experiment, run: &'a Run, queued: &HashSet<String>) -> Self {
        let is_queued = queued.contains(&run.id);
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
                _ => state.name(),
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
    let runs = counted(lines.len(), "run");
    let heading = format!(
        "{}: {runs}, in {}",
        experiment.name,
        experiment.dir.display()
    );
    writeln!(out, "{}", printable(&heading))?;
    let mut states = BTreeMap::<_, u64>::new();
    let mut words = BTreeMap::<_, BTreeMap<_, u64>>::new();
    for line in lines {
        let word = line.status.map_or(line.state, RunStatus::name);
        *states.entry(line.state).or_default() += 1;
        *words
            .entry(line.variant)
            .or_default()
            .entry(word)
            .or_default() += 1;
    }
    writeln!(out, "{}\n", text::tally(states))?;
    let names = experiment.variants.iter().map(|name| printable(name));
    let width = names.map(|name| name.chars().count()).max().unwrap_or(0);
    for variant in &experiment.variants {
        let tally = text::tally(words.remove(variant.as_str()).unwrap_or_default());
        writeln!(out, "{:<width$}  {tally}", printable(variant))?;
    }
    for state in [RunState::Running, RunState::Failed].map(RunState::name) {
        let named: Vec<_> = lines.iter().filter(|line| line.state == state).collect();
        if !named.is_empty() {
            writeln!(out, "\n{state}:")?;
        }
        for line in named.iter().take(MAX_NAMED) {
            let why = line.error.as_deref().map(printable);
            let why = why.map_or(String::new(), |why| format!(": {why}"));
            writeln!(out, "  {}  {}{why}", line.id, run_name(line.run))?;
        }
        if named.len() > MAX_NAMED {
            writeln!(out, "  and {} more", named.len() - MAX_NAMED)?;
        }
    }
    Ok(())
}
