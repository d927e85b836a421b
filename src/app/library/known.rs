//! What the library knows of one level, and what it holds but does not believe.

use std::fmt;

use super::Category;
use super::queries::BoundRow;
use crate::format::replay_lurd;
use crate::job::Bound;
use crate::job::builds::{self, Builds};
use crate::level::{Level, Solution};

#[derive(Clone, Debug, Default)]
pub struct Known {
    /// Replayed on the level that was asked about. By pushes, then moves.
    pub solutions: Vec<Solution>,
    /// The strongest bound that is believed.
    pub proof: Option<Proof>,
    pub doubts: Vec<Doubt>,
    /// Forced moves alone solve the level, or it starts solved and no way to leave it is known.
    pub is_trivial: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    pub bound: Bound,
    pub builds: Builds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// The first solution is proved to have the fewest pushes.
    Optimal,
    Solved,
    Unsolvable,
    Trivial,
    Unsolved,
}

/// Something stored that is passed over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt {
    BrokenSolution,
    BrokenBound,
    /// A solution with this many pushes contradicts the proof.
    Refuted(Proof, u64),
}

impl Known {
    /// Weighs what is stored of `level`, which needs `forced` pushes more than its normal form.
    /// A solution that could not be replayed on it is `None`.
    pub(super) fn weigh(
        level: &Level,
        forced: u64,
        solutions: impl Iterator<Item = Option<Solution>>,
        bounds: Vec<BoundRow>,
    ) -> Self {
        let mut known = Self::default();
        for solution in solutions {
            match solution {
                Some(solution) if known.solutions.contains(&solution) => {}
                Some(solution) => known.solutions.push(solution),
                None => known.doubts.push(Doubt::BrokenSolution),
            }
        }
        (known.solutions).sort_by_key(|solution| Category::Pushes.rank(solution));
        for BoundRow { builds, bound } in bounds {
            let bound = match bound {
                Some(Bound::Pushes(pushes)) => Bound::Pushes(with_parity(level, pushes + forced)),
                Some(Bound::Unsolvable) => Bound::Unsolvable,
                None => {
                    known.doubts.push(Doubt::BrokenBound);
                    continue;
                }
            };
            known.consider(Proof { bound, builds });
        }
        known
    }

    fn consider(&mut self, proof: Proof) {
        let best = self.solutions.first();
        if let Some(best) = best.filter(|best| proof.bound.is_refuted_by(best)) {
            let pushes = best.metrics().pushes;
            self.doubts.push(Doubt::Refuted(proof, pushes));
        } else if (self.proof.as_ref()).is_none_or(|held| held.bound < proof.bound) {
            self.proof = Some(proof);
        }
    }

    pub fn standing(&self) -> Standing {
        let bound = self.proof.as_ref().map(|proof| proof.bound);
        match self.solutions.first().map(|best| best.metrics().pushes) {
            Some(pushes) if bound == Some(Bound::Pushes(pushes)) => Standing::Optimal,
            Some(_) => Standing::Solved,
            None if self.is_trivial => Standing::Trivial,
            None if bound == Some(Bound::Unsolvable) => Standing::Unsolvable,
            None => Standing::Unsolved,
        }
    }

    /// No solution has fewer pushes.
    pub fn lower_bound(&self) -> u64 {
        let pushes = self.proof.as_ref().and_then(|proof| proof.bound.pushes());
        pushes.unwrap_or(0)
    }

    /// The categories in which each solution is the best.
    pub fn honours(&self) -> Vec<Vec<Category>> {
        let mut honours = vec![Vec::new(); self.solutions.len()];
        for category in Category::ALL {
            for best in category.best(&self.solutions, 1) {
                honours[best].push(category);
            }
        }
        honours
    }
}

pub(super) fn replay(normal: &Level, moves: &str) -> Option<Solution> {
    let solution = replay_lurd(normal, moves).ok()?;
    (solution.metrics().pushes > 0).then_some(solution)
}

/// The least number from `pushes` on that a solution can have. Each push changes the colour of one
/// box's square, so the colours under the boxes and the goals say whether it is odd.
fn with_parity(level: &Level, pushes: u64) -> u64 {
    let pieces = level.boxes().iter().chain(level.goals());
    let colours: u64 = pieces.map(|square| (square.x + square.y) as u64).sum();
    pushes + (pushes + colours) % 2
}

impl Standing {
    pub fn name(self) -> &'static str {
        ["optimal", "solved", "unsolvable", "trivial", "unsolved"][self as usize]
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BrokenSolution => {
                f.write_str("a solution in the library does not replay, and is passed over")
            }
            Self::BrokenBound => {
                f.write_str("a bound in the library is damaged, and is not believed")
            }
            Self::Refuted(Proof { bound, builds }, pushes) => {
                let claim = match bound {
                    Bound::Pushes(least) => format!("that it needs {least} pushes"),
                    Bound::Unsolvable => "that it is unsolvable".into(),
                };
                let last = builds::short(builds.last());
                write!(
                    f,
                    "the library has from version {builds} {claim}, but a solution with {pushes} \
                     replays, so that is not believed; `sokodeep library drop-bounds {last}` \
                     drops all bounds of that build"
                )
            }
        }
    }
}
