//! The optimizers alone, on solutions that a user brings, within the limits of the settings.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use super::Limit;
use super::config::{Config, Objective};
use super::machine::{self, Limits};
use super::single::private_folder;
use crate::board::Board;
use crate::level::{Level, Solution};
use crate::optimize::{Aim, Effort, Means, Optimizer, Reach, keep_pushing_same_box};
use crate::search::Pace;

impl Config {
    /// Less is better, in the order that [`improve`] has under these settings.
    pub(crate) fn rank_of(&self, solution: &Solution) -> [u64; 4] {
        let (first, pushes) = (self.objective.count(solution), solution.metrics().pushes);
        let [third, fourth] = if self.optimize_moves {
            self.polishing_order().rank_of(solution)
        } else {
            [solution.metrics().moves, solution.metrics().box_changes]
        };
        [first, pushes, third, fourth]
    }
}

/// What became of each of `solutions`, none worse than it was, and the limit that cut the work short.
pub fn improve(
    level: &Level,
    solutions: &[&Solution],
    config: &Config,
    stop: &AtomicBool,
) -> (Vec<Solution>, Option<Limit>) {
    let time = config.time_limit.total();
    let pace = Pace {
        stop_at: time.and_then(|time| Instant::now().checked_add(time)),
        stop,
        ..Pace::unlimited()
    };
    let improved = if config.optimize_moves {
        let (order, must_stop) = (config.polishing_order(), || pace.must_stop());
        let polish = |solution: &&Solution| {
            keep_pushing_same_box(level, solution, order, Effort::Thorough, &must_stop)
        };
        solutions.iter().map(polish).collect()
    } else {
        let reach = time.map_or(Reach::Brief, |_| Reach::Widest);
        Shortener::new(level, config, pace).shorten_all(solutions, reach)
    };
    let limit = if stop.load(Relaxed) {
        Limit::Signal
    } else {
        Limit::Time
    };
    (improved, pace.must_stop().then_some(limit))
}

struct Shortener<'a> {
    level: &'a Level,
    config: &'a Config,
    board: Arc<Board>,
    means: Means,
    pace: Pace<'a>,
}

impl<'a> Shortener<'a> {
    fn new(level: &'a Level, config: &'a Config, pace: Pace<'a>) -> Self {
        let limits = Limits::resolve(config, &machine::cache_folder(), 0);
        Self {
            level,
            config,
            board: Arc::new(Board::new(level)),
            means: Means {
                // The rest is for copies of the solutions, and of the board.
                bytes: (machine::memory_left(limits.memory) / 4 * 3) as usize,
                most_search_bytes: usize::MAX,
                threads: limits.threads,
                folder: private_folder(config, &limits),
                pool: Arc::default(),
            },
            pace,
        }
    }

    /// Each gets the quick passes, and then the best of them the rest, with all as its seeds.
    fn shorten_all(&self, solutions: &[&Solution], reach: Reach) -> Vec<Solution> {
        if let [only] = solutions {
            return vec![self.shorten(only, &[], reach)];
        }
        let quickly = |solution: &&Solution| self.shorten(solution, &[], Reach::Quick);
        let mut improved: Vec<_> = solutions.iter().map(quickly).collect();
        let best = (0..improved.len()).min_by_key(|&at| self.config.rank_of(&improved[at]));
        if let Some(best) = best {
            improved[best] = self.shorten(&improved[best], &improved, reach);
        }
        improved
    }

    fn shorten(&self, solution: &Solution, seeds: &[Solution], reach: Reach) -> Solution {
        if self.pace.must_stop() {
            return solution.clone();
        }
        let aim = match self.config.objective {
            Objective::Moves => Aim::MovesThenPushes,
            Objective::Pushes | Objective::Any => Aim::PushesThenMoves,
        };
        let pushes_of = |solution: &Solution| self.board.pushes_of(solution.directions());
        let mut best = pushes_of(solution);
        let mut optimizer = Optimizer::new(&self.board, aim, best.clone(), self.means.clone());
        for seed in seeds {
            optimizer.offer(pushes_of(seed));
        }
        while !optimizer.is_done(reach) && !self.pace.must_stop() {
            match optimizer.step(&self.pace) {
                Ok(true) if self.config.start_with_end_position && optimizer.best().is_empty() => {}
                Ok(true) => best = optimizer.best().to_vec(),
                Ok(false) => {}
                // Tables that cannot be written cost only the pass that wanted them.
                Err(_) => drop(optimizer.free_disk()),
            }
        }
        let steps = self.board.route(&best);
        let shorter = steps.and_then(|steps| self.level.replay(steps).ok());
        let choices = [solution.clone()].into_iter().chain(shorter);
        choices
            .min_by_key(|choice| self.config.rank_of(choice))
            .expect("there is a first")
    }
}
