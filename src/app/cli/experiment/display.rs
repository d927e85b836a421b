//! An experiment's progress on standard error: a bar on a terminal, else a plain line now and then.

use std::io;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::app::cli::screen::{Pacing, Screen};
use crate::app::cli::{streams, text};
use crate::app::experiment::Run;
use crate::app::experiment::result::{RunResult, RunStatus};
use crate::app::experiment::runner::{Observer, Summary};

const REDRAWS_PER_SECOND: u8 = 10;

pub struct Display {
    bar: Option<ProgressBar>,
    plain: Option<Pacing>,
    /// How many runs have ended under it.
    pub ended: u64,
}

impl Display {
    pub fn new(is_quiet: bool) -> Self {
        let is_live = text::can_draw(&io::stderr());
        Self {
            bar: (is_live && !is_quiet).then(bar),
            plain: (!is_live && !is_quiet).then(Pacing::new),
            ended: 0,
        }
    }
}

fn bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{elapsed_precise} {wide_bar} {pos}/{len} {msg}");
    let screen = Box::new(Screen::default());
    let target = ProgressDrawTarget::term_like_with_hz(screen, REDRAWS_PER_SECOND);
    ProgressBar::with_draw_target(None, target).with_style(style.expect("the template is valid"))
}

impl Observer for Display {
    fn run_ended(&mut self, run: &Run, result: &RunResult) {
        self.ended += 1;
        let Some(why) = &result.error else { return };
        let word = match result.status {
            RunStatus::Failed => "failed",
            _ => "is invalid",
        };
        let tell = || text::error(format_args!("{} {word}: {why}", run_name(run)));
        match &self.bar {
            Some(bar) => bar.suspend(tell),
            None => tell(),
        }
    }

    fn progress(&mut self, summary: Summary, running: usize) {
        if streams::is_telling() {
            return;
        }
        let done = summary.finished + summary.failed;
        let all = done + summary.left;
        let message = format!("{running} running, {} failed", summary.failed);
        if let Some(bar) = &self.bar {
            bar.update(|state| {
                state.set_len(all as u64);
                state.set_pos(done as u64);
            });
            bar.set_message(message);
        } else if self.plain.as_mut().is_some_and(Pacing::take_turn) {
            streams::tell(format!("{done} of {all} runs done, {message}\n").as_bytes());
        }
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

/// `starter, Level 3 (its title), forward, repeat 2`.
pub fn run_name(run: &Run) -> String {
    let level = text::level_name(run.level.number, &run.level.title);
    let mut name = format!("{}, {level}, {}", run.level.set, run.variant.name);
    if run.repeat > 1 {
        name += &format!(", repeat {}", run.repeat);
    }
    text::printable(&name).into_owned()
}
