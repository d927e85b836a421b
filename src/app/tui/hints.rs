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

/// The pushes of the next box, until another is pushed.
struct NextPushes {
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
    Showing(NextPushes),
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
            State::Showing(next) if next.shows_destination => return Some(next.steps),
            State::Showing(next) => State::Showing(NextPushes {
                shows_destination: true,
                ..next
            }),
            _ if is_lost => State::Lost,
            _ => self
                .recall(game)
                .map_or_else(|| search(game), State::Showing),
        };
        None
    }

    /// An optimal line if there is one, and else the shortest, so that hints never go in circles.
    fn recall(&self, game: &Game) -> Option<NextPushes> {
        let along = |lines, bound| {
            let hint = hint_from_known(&game.level, game.situation(), lines, bound)?;
            NextPushes::of(game, hint)
        };
        let found = self.found.as_ref().and_then(|(line, optimal_from)| {
            let mut next = along(std::slice::from_ref(line), 0)?;
            next.is_optimal = next.pushes_left <= *optimal_from;
            Some(next)
        });
        let lines = along(&self.known, self.lower_bound)
            .into_iter()
            .chain(found);
        lines.min_by_key(|next| (next.pushes_left, !next.is_optimal))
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
        self.state = NextPushes::of(game, hint).map_or(otherwise, |next| {
            self.found =
                line.map(|line| (line, if next.is_optimal { next.pushes_left } else { 0 }));
            State::Showing(next)
        });
        true
    }

    pub fn marks(&self) -> Vec<(Square, Tile)> {
        let State::Showing(next) = &self.state else {
            return Vec::new();
        };
        let mut marks = vec![(next.from, Tile::Hinted)];
        if next.shows_destination {
            marks.push((next.to, Tile::Destination));
        }
        marks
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
            State::Showing(next) => {
                let (what, then) = if next.shows_destination {
                    ("the box marked ? goes to the ! on the board", "plays it")
                } else {
                    ("the box marked ? is next", "shows where")
                };
                let worth = if next.is_optimal {
                    "This is optimal"
                } else {
                    "This works, but may not be the shortest"
                };
                let left = pushes(next.pushes_left);
                format!("Hint: {what}. {worth}: {left} to go. i {then}.")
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

impl NextPushes {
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
