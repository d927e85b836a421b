//! Progress on standard error: three live lines on a terminal, else a plain line now and then.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::board::Side;
use crate::cli::text;
use crate::job::Progress;
use crate::job::config::Size;

/// Plain lines come ever less often, so that a week's log stays small.
const FIRST_GAP: Duration = Duration::from_secs(2);
const LONGEST_GAP: Duration = Duration::from_secs(15 * 60);

pub enum Display {
    Live(Option<ProgressBar>),
    Plain { last: Instant, gap: Duration },
}

impl Display {
    pub fn new() -> Self {
        if io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
        {
            Self::Live(None)
        } else {
            Self::Plain {
                last: Instant::now(),
                gap: FIRST_GAP,
            }
        }
    }

    pub fn show(&mut self, progress: &Progress) {
        match self {
            Self::Live(bar) => {
                let bar = bar.get_or_insert_with(|| {
                    let style = ProgressStyle::with_template("{msg}")
                        .unwrap_or_else(|_| ProgressStyle::default_spinner());
                    // Indicatif's own stderr target hides itself under NO_COLOR; these lines have no colour.
                    let target =
                        ProgressDrawTarget::term_like(Box::new(console::Term::buffered_stderr()));
                    ProgressBar::with_draw_target(None, target).with_style(style)
                });
                let [forward, backward] = Side::BOTH.map(|side| side_columns(progress, side));
                bar.set_message(format!("{}\n{forward}\n{backward}", heading(progress)));
            }
            Self::Plain { last, gap } if last.elapsed() >= *gap => {
                (*last, *gap) = (Instant::now(), (*gap * 3 / 2).min(LONGEST_GAP));
                let [forward, backward] = Side::BOTH.map(|side| side_words(progress, side));
                // Nobody may be reading any more, and the work goes on all the same.
                let _ = writeln!(io::stderr(), "{}; {forward}; {backward}", heading(progress));
            }
            Self::Plain { .. } => {}
        }
    }

    /// Makes way for other text.
    pub fn clear(&mut self) {
        if let Self::Live(bar) = self {
            bar.take().iter().for_each(ProgressBar::finish_and_clear);
        }
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.clear();
    }
}

fn heading(progress: &Progress) -> String {
    let name = text::level_name(progress.level, &progress.title);
    format!(
        "{name}: {}, lower bound {}",
        text::clock(progress.seconds),
        progress.lower_bound
    )
}

/// Depth, states, bytes and rate.
fn figures(progress: &Progress, side: Side) -> (u64, String, String, String) {
    let report = &progress.search.sides[side];
    let bytes = Size::from_bytes(report.bytes()).approximate().to_string();
    (
        report.depth(),
        text::grouped(report.states()),
        bytes,
        text::grouped(progress.rates[side] as u64),
    )
}

fn side_columns(progress: &Progress, side: Side) -> String {
    let (depth, states, bytes, rate) = figures(progress, side);
    let mark = if progress.search.growing == Some(side) {
        '>'
    } else {
        ' '
    };
    format!(
        "{mark} {:<8}  depth {depth:>4}  {states:>14} states  {bytes:>10}  {rate:>11}/s",
        side.name()
    )
}

fn side_words(progress: &Progress, side: Side) -> String {
    let (depth, states, bytes, rate) = figures(progress, side);
    format!(
        "{} depth {depth}, {states} states, {bytes}, {rate}/s",
        side.name()
    )
}
