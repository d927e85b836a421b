//! Hints in three stages: which box, then where it goes, and then the moves themselves.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::JoinHandle;
use std::time::Duration;

use super::board::Tile;
use super::frame::pushes;
use crate::app::coach::{Hint, hint_by_search, hint_from_known};
use crate::app::play::Game;
use crate::level::{Direction, Solution, Square};

const SEARCH_TIME: Duration = Duration::from_secs(5);

/// The next run of pushes of one box.
struct Run {
    steps: Vec<Direction>,
    from: Square,
    to: Square,
    pushes_left: u64,
    is_optimal: bool,
    shows_destination: bool,
}

/// Dropping it cancels the search.
struct Search {
    cancel: Arc<AtomicBool>,
    thread: Option<JoinHandle<Hint>>,
}

impl Drop for Search {
    fn drop(&mut self) {
        self.cancel.store(true, Relaxed);
    }
}

#[derive(Default)]
enum State {
    #[default]
    Idle,
    Searching(Search),
    Showing(Run),
    Lost,
    Nothing,
}

#[derive(Default)]
pub struct Hints {
    state: State,
    pub known: Vec<Solution>,
    pub lower_bound: u64,
    /// The last line that a search found, and up to how many pushes before its end it is optimal.
    found: Option<(Solution, u64)>,
}

impl Hints {
    /// Forgets the hint in hand, and says whether a search was cancelled.
    pub fn dismiss(&mut self) -> bool {
        matches!(std::mem::take(&mut self.state), State::Searching(_))
    }

    pub fn is_searching(&self) -> bool {
        matches!(self.state, State::Searching(_))
    }

    pub fn says_lost(&self) -> bool {
        matches!(self.state, State::Lost)
    }

    /// Goes on to the next stage. At the last, it gives the steps to make.
    pub fn ask(&mut self, game: &Game, is_lost: bool) -> Option<Vec<Direction>> {
        self.state = match std::mem::take(&mut self.state) {
            State::Showing(run) if run.shows_destination => return Some(run.steps),
            State::Showing(run) => State::Showing(Run {
                shows_destination: true,
                ..run
            }),
            _ if is_lost => State::Lost,
            _ => self
                .recall(game)
                .map_or_else(|| search(game), State::Showing),
        };
        None
    }

    /// An optimal line if there is one, and else the shortest, so that hints never go in circles.
    fn recall(&self, game: &Game) -> Option<Run> {
        let along = |lines, bound| {
            Run::of(
                game,
                hint_from_known(&game.level, game.situation(), lines, bound)?,
            )
        };
        let found = self.found.as_ref().and_then(|(line, optimal_from)| {
            let run = along(std::slice::from_ref(line), 0)?;
            Some(Run {
                is_optimal: run.pushes_left <= *optimal_from,
                ..run
            })
        });
        let runs = along(&self.known, self.lower_bound)
            .into_iter()
            .chain(found);
        runs.min_by_key(|run| (run.pushes_left, !run.is_optimal))
    }

    /// Takes in a search that has ended, and says whether there was one.
    pub fn poll(&mut self, game: &Game) -> bool {
        let State::Searching(search) = &mut self.state else {
            return false;
        };
        let Some(thread) = search.thread.take_if(|thread| thread.is_finished()) else {
            return false;
        };
        let hint = thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        let line = match &hint {
            Hint::Line { steps, .. } => game.solution_with(steps),
            Hint::Lost | Hint::Nothing => None,
        };
        let otherwise = if matches!(hint, Hint::Lost) {
            State::Lost
        } else {
            State::Nothing
        };
        self.state = Run::of(game, hint).map_or(otherwise, |run| {
            self.found = line.map(|line| (line, if run.is_optimal { run.pushes_left } else { 0 }));
            State::Showing(run)
        });
        true
    }

    pub fn marks(&self) -> Vec<(Square, Tile)> {
        let State::Showing(run) = &self.state else {
            return Vec::new();
        };
        let destination = run.shows_destination.then_some((run.to, Tile::Destination));
        [(run.from, Tile::Hinted)]
            .into_iter()
            .chain(destination)
            .collect()
    }

    pub fn message(&self) -> Option<String> {
        Some(match &self.state {
            State::Idle => return None,
            State::Searching(_) => {
                "Searching for a hint, for up to 5 seconds. Any key cancels.".into()
            }
            State::Lost => {
                "Hint: this position is lost. b undoes to the last one not known to be lost.".into()
            }
            State::Nothing => {
                "Hint: nothing was found. The position may or may not be lost.".into()
            }
            State::Showing(run) => {
                let (what, next) = if run.shows_destination {
                    ("the box marked ? goes to the ! on the board", "plays it")
                } else {
                    ("the box marked ? is next", "shows where")
                };
                let worth = if run.is_optimal {
                    "This is optimal"
                } else {
                    "This works, but may not be the shortest"
                };
                format!(
                    "Hint: {what}. {worth}: {} to go. i {next}.",
                    pushes(run.pushes_left)
                )
            }
        })
    }
}

fn search(game: &Game) -> State {
    let (level, situation) = (Arc::clone(&game.level), game.situation().clone());
    let cancel = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&cancel);
    let thread = std::thread::Builder::new()
        .spawn(move || hint_by_search(&level, &situation, SEARCH_TIME, &flag));
    thread.map_or(State::Nothing, |thread| {
        State::Searching(Search {
            cancel,
            thread: Some(thread),
        })
    })
}

impl Run {
    fn of(game: &Game, hint: Hint) -> Option<Self> {
        let Hint::Line {
            mut steps,
            is_optimal,
        } = hint
        else {
            return None;
        };
        let mut ahead = game.clone();
        steps.iter().all(|&step| ahead.step(step)).then_some(())?;
        let pushes_left = ahead.pushes() - game.pushes();
        let made = ahead.behind()[game.moves()..].iter().enumerate();
        let mut pushed = made.filter_map(|(at, step)| Some((at, step.pushed?)));
        let first = pushed.next()?;
        let (last, index) = pushed
            .take_while(|&(_, index)| index == first.1)
            .last()
            .unwrap_or(first);
        steps.truncate(last + 1);
        ahead.seek(game.moves() + steps.len());
        Some(Self {
            steps,
            from: game.situation().boxes[index],
            to: ahead.situation().boxes[index],
            pushes_left,
            is_optimal,
            shows_destination: false,
        })
    }
}
