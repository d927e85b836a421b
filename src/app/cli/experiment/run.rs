//! `sokodeep experiment run`.

use std::collections::HashSet;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::{Target, run_name};
use crate::app::cli::exit::{Failure, Status};
use crate::app::cli::screen::Screen;
use crate::app::cli::signals::Signals;
use crate::app::cli::text::counted;
use crate::app::cli::{streams, text};
use crate::app::experiment::result::{RunResult, RunStatus};
use crate::app::experiment::runner::{Grant, Observer, Summary};
use crate::app::experiment::{Experiment, Run, RunState, runner};
use crate::config::Config;

const REDRAWS_PER_SECOND: u8 = 10;
/// Plain lines come ever less often, so that a week's log stays small.
const FIRST_GAP: Duration = Duration::from_secs(2);
const LONGEST_GAP: Duration = Duration::from_secs(15 * 60);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// List the runs and their worst-case time, and start none
    #[arg(long)]
    dry_run: bool,
    /// The cores that all runs share [default: all]
    #[arg(long, value_name = "N")]
    cores: Option<String>,
    /// The memory that all runs share [default: 75% of what the machine grants]
    #[arg(long, value_name = "SIZE")]
    memory: Option<String>,
    /// Show no progress
    #[arg(long, short)]
    quiet: bool,
}

pub fn run(args: &Args) -> Result<Status, Failure> {
    let (experiment, grant) = (args.target.load()?, args.grant()?);
    experiment.check_runnable()?;
    if args.dry_run {
        list(
            &mut BufWriter::new(io::stdout().lock()),
            &experiment,
            &grant,
        )
        .map_err(Failure::output)?;
        return Ok(Status::Success);
    }
    let (signals, started) = (Signals::install()?, Instant::now());
    streams::start(&signals);
    let indexes = Vec::from_iter(0..experiment.runs.len());
    let mut display = Display::new(args.quiet);
    let Summary {
        finished,
        failed,
        left,
    } = runner::run(
        &experiment,
        &indexes,
        grant,
        runner::MIN_PATIENCE,
        signals.flag(),
        &mut display,
    )?;
    let made = counted(display.ended, "run", "runs");
    drop(display);
    let line = format!(
        "{}: {finished} finished, {failed} failed, {left} left; made {made} in {}, in {}",
        experiment.name,
        text::duration(started.elapsed().as_secs_f64()),
        experiment.dir.display()
    );
    streams::print(format!("{}\n", text::printable(&line)).as_bytes());
    if let Some(signal) = signals.received() {
        text::note("the work is kept; the same command goes on from it");
        return Ok(Status::Signal(signal));
    }
    if left > 0 {
        text::warning("the runs that are left are in another process's hands");
    }
    Ok(if failed + left > 0 {
        Status::Fault
    } else if experiment.runs.iter().any(|run| run.level.text.is_err()) {
        Status::Invalid
    } else {
        Status::Success
    })
}

impl Args {
    fn grant(&self) -> Result<Grant, Failure> {
        let mut config = Config::default();
        for (key, value) in [("threads", &self.cores), ("memory", &self.memory)] {
            value
                .iter()
                .try_for_each(|value| config.set(key, value))
                .map_err(Failure::usage)?;
        }
        Ok(Grant::of_this_machine(&config))
    }
}

fn list(out: &mut impl Write, experiment: &Experiment, grant: &Grant) -> io::Result<()> {
    let (mut open, mut unlimited) = (HashSet::new(), 0);
    let (mut total, mut shared, mut longest) = (0.0, 0.0, 0.0_f64);
    for run in &experiment.runs {
        let state = experiment.state(run);
        let limit = run.variant.config.time_limit.to_string();
        writeln!(
            out,
            "{}  {:<10} {limit:>6}  {}",
            run.id,
            super::status::state_name(state),
            run_name(run)
        )?;
        if matches!(state, RunState::Finished(_)) || !open.insert(&run.id) {
            continue;
        }
        let seconds = run.time_limit().unwrap_or_default().as_secs_f64();
        unlimited += u64::from(run.time_limit().is_none());
        total += seconds;
        shared += seconds / grant.width(&run.variant.config, experiment.parallel) as f64;
        longest = longest.max(seconds);
    }
    write!(
        out,
        "\n{}, {} to make; ",
        counted(experiment.runs.len() as u64, "run", "runs"),
        open.len()
    )?;
    if unlimited > 0 {
        writeln!(
            out,
            "no worst case, since {} no time limit",
            counted(unlimited, "has", "have")
        )?;
    } else {
        let [total, here] = [total, shared.max(longest)].map(text::duration);
        writeln!(
            out,
            "the worst case is {total} one after another, and about {here} on this machine"
        )?;
    }
    out.flush()
}

/// Progress on standard error: a bar on a terminal, else a plain line now and then.
pub(super) struct Display {
    bar: Option<ProgressBar>,
    /// When the next plain line is due, and the gap before it.
    plain: Option<(Instant, Duration)>,
    ended: u64,
}

impl Display {
    pub fn new(is_quiet: bool) -> Self {
        let is_live = io::stderr().is_terminal()
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        let bar = (is_live && !is_quiet).then(|| {
            let style =
                ProgressStyle::with_template("{elapsed_precise} {wide_bar} {pos}/{len} {msg}");
            let target = ProgressDrawTarget::term_like_with_hz(
                Box::new(Screen::default()),
                REDRAWS_PER_SECOND,
            );
            ProgressBar::with_draw_target(None, target)
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        });
        let plain = (!is_live && !is_quiet).then(|| (Instant::now() + FIRST_GAP, FIRST_GAP));
        Self {
            bar,
            plain,
            ended: 0,
        }
    }
}

impl Observer for Display {
    fn run_ended(&mut self, run: &Run, result: &RunResult) {
        self.ended += 1;
        let Some(why) = &result.error else { return };
        let word = if result.status == RunStatus::Failed {
            "failed"
        } else {
            "is invalid"
        };
        let tell = || text::error(format_args!("{} {word}: {why}", run_name(run)));
        match &self.bar {
            Some(bar) => bar.suspend(tell),
            None => tell(),
        }
    }

    fn progress(
        &mut self,
        Summary {
            finished,
            failed,
            left,
        }: Summary,
        running: usize,
    ) {
        if streams::is_telling() {
            return;
        }
        let (done, all) = (finished + failed, finished + failed + left);
        let message = format!("{running} running, {failed} failed");
        if let Some(bar) = &self.bar {
            bar.update(|state| {
                state.set_len(all as u64);
                state.set_pos(done as u64);
            });
            bar.set_message(message);
        } else if let Some((_, gap)) = self.plain.filter(|&(due, _)| Instant::now() >= due) {
            let gap = (gap * 3 / 2).min(LONGEST_GAP);
            self.plain = Some((Instant::now() + gap, gap));
            streams::tell(format!("{done} of {all} runs done, {message}\n").as_bytes());
        }
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
