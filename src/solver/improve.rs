//! The optimizers alone, on solutions that a user brings, within the limits of the settings.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::Limit;
use super::machine::{self, Resources};
use super::scratch::private_folder;
use crate::board::{Board, Push};
use crate::config::{Config, Objective};
use crate::finders::optimizer::{Aim, Means, Optimizer, Reach};
use crate::finders::same_box::{Effort, keep_pushing_same_box_watched};
use crate::level::{Level, Solution};
use crate::work::Limits;

/// Between two looks at the same-box pass, each of which replays the whole solution.
const MIN_GAP: Duration = Duration::from_millis(10);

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
///
/// `gained` hears of a gain, with the index of its solution, within half of `checkpoint-every`.
/// `total-time` counts from `started`.
pub fn improve(
    level: &Level,
    solutions: &[&Solution],
    config: &Config,
    started: Instant,
    stop: &AtomicBool,
    gained: &dyn Fn(usize, Solution),
) -> (Vec<Solution>, Option<Limit>) {
    let time = config.time_limit.total();
    let ends = [(Instant::now(), time), (started, config.total_time)];
    let limits = Limits {
        stop_at: ends
            .iter()
            .filter_map(|&(start, time)| start.checked_add(time?))
            .min(),
        stop,
        ..Limits::unlimited()
    };
    let improved = if config.optimize_moves {
        let (order, must_stop) = (config.polishing_order(), || limits.must_stop());
        let polish = |(index, solution): (usize, &&Solution)| {
            let told = Cell::new(Instant::now());
            let watch = |pushes: &[Push]| {
                if told.get().elapsed() >= (config.checkpoint_every / 2).max(MIN_GAP) {
                    replayed(level, &Arc::new(Board::new(level)), pushes)
                        .filter(|better| config.rank_of(better) < config.rank_of(solution))
                        .into_iter()
                        .for_each(|better| gained(index, better));
                    told.set(Instant::now());
                }
            };
            let effort = Effort::Thorough;
            let polished =
                keep_pushing_same_box_watched(level, solution, order, effort, &must_stop, &watch);
            gained(index, polished.clone());
            polished
        };
        solutions.iter().enumerate().map(polish).collect()
    } else {
        let reach = time.map_or(Reach::Brief, |_| Reach::Widest);
        Shortener::new(level, config, limits, gained).shorten_all(solutions, reach)
    };
    let limit = if stop.load(Relaxed) {
        Limit::Signal
    } else {
        Limit::Time
    };
    (improved, limits.must_stop().then_some(limit))
}

struct Shortener<'a> {
    level: &'a Level,
    config: &'a Config,
    board: Arc<Board>,
    means: Means,
    limits: Limits<'a>,
    gained: &'a dyn Fn(usize, Solution),
}

impl<'a> Shortener<'a> {
    fn new(
        level: &'a Level,
        config: &'a Config,
        limits: Limits<'a>,
        gained: &'a dyn Fn(usize, Solution),
    ) -> Self {
        let resources = Resources::resolve(config, &machine::cache_folder(), 0);
        Self {
            level,
            config,
            board: Arc::new(Board::new(level)),
            means: Means {
                // The rest is for copies of the solutions, and of the board.
                bytes: (machine::memory_left(resources.memory) / 4 * 3) as usize,
                max_search_bytes: usize::MAX,
                threads: resources.threads,
                folder: private_folder(config, resources.disk),
                pool: Arc::default(),
            },
            limits,
            gained,
        }
    }

    /// Each gets the quick passes, and then the best of them the rest, with all as its seeds.
    fn shorten_all(&self, solutions: &[&Solution], reach: Reach) -> Vec<Solution> {
        if let [only] = solutions {
            return vec![self.shorten(0, only, &[], reach)];
        }
        let quickly = |(index, solution): (usize, &&Solution)| {
            self.shorten(index, solution, &[], Reach::Quick)
        };
        let mut improved: Vec<_> = solutions.iter().enumerate().map(quickly).collect();
        let best = (0..improved.len()).min_by_key(|&at| self.config.rank_of(&improved[at]));
        if let Some(best) = best {
            improved[best] = self.shorten(best, &improved[best], &improved, reach);
        }
        improved
    }

    fn shorten(
        &self,
        index: usize,
        solution: &Solution,
        seeds: &[Solution],
        reach: Reach,
    ) -> Solution {
        if self.limits.must_stop() {
            return solution.clone();
        }
        let aim = match self.config.objective {
            Objective::Moves => Aim::MovesThenPushes,
            Objective::Pushes | Objective::Any => Aim::PushesThenMoves,
        };
        let pushes_of = |solution: &Solution| self.board.pushes_of(solution.directions());
        let pushes = pushes_of(solution);
        // The walks between the same pushes may be shorter already.
        let choices =
            [solution.clone()]
                .into_iter()
                .chain(replayed(self.level, &self.board, &pushes));
        let mut best = choices
            .min_by_key(|choice| self.config.rank_of(choice))
            .expect("there is a first");
        (self.gained)(index, best.clone());
        let mut optimizer = Optimizer::new(&self.board, aim, pushes, self.means.clone());
        for seed in seeds {
            optimizer.offer(pushes_of(seed));
        }
        while !optimizer.is_done(reach) && !self.limits.must_stop() {
            match optimizer.step(&self.limits) {
                Ok(true) if self.config.start_with_end_position && optimizer.best().is_empty() => {}
                Ok(true) => {
                    let shorter = replayed(self.level, &self.board, optimizer.best());
                    let rank = |solution: &Solution| self.config.rank_of(solution);
                    if let Some(shorter) = shorter.filter(|shorter| rank(shorter) < rank(&best)) {
                        best = shorter;
                        (self.gained)(index, best.clone());
                    }
                }
                Ok(false) => {}
                // Tables that cannot be written cost only the pass that wanted them.
                Err(_) => drop(optimizer.free_disk()),
            }
        }
        best
    }
}

fn replayed(level: &Level, board: &Arc<Board>, pushes: &[Push]) -> Option<Solution> {
    level.replay(board.route(pushes)?).ok()
}
