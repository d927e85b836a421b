//! An attempt that starts from what is known already.

use super::Attempt;
use crate::level::Solution;
use crate::solver::{Outcome, Result};
use crate::work::Limits;

/// What is proved of a level's pushes. The greater says more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bound {
    /// No solution has fewer.
    Pushes(u64),
    Unsolvable,
}

impl Bound {
    pub fn pushes(self) -> Option<u64> {
        match self {
            Self::Pushes(pushes) => Some(pushes),
            Self::Unsolvable => None,
        }
    }

    pub fn is_refuted_by(self, solution: &Solution) -> bool {
        self > Self::Pushes(solution.metrics().pushes)
    }
}

#[derive(Default)]
pub struct Prior {
    /// Of those that are equally long, a search takes the first.
    pub solutions: Vec<Solution>,
    pub bound: Option<Bound>,
}

impl Attempt<'_> {
    /// Keeps its incumbent, unless the prior has a shorter one.
    pub fn start_from(&mut self, prior: Prior) {
        let objective = self.config.objective;
        let solutions = self.incumbent.take().into_iter().chain(prior.solutions);
        self.incumbent = solutions.min_by_key(|solution| objective.count(solution));
        if let Some(best) = &self.incumbent {
            self.statistics.note_upper_bound(objective.count(best));
        }
        let stands = |bound: &Bound| !self.incumbent.iter().any(|best| bound.is_refuted_by(best));
        match prior.bound.filter(stands) {
            Some(Bound::Pushes(pushes)) => self.statistics.assume_bound(pushes),
            Some(Bound::Unsolvable) => self.is_known_unsolvable = true,
            None => {}
        }
    }

    /// The outcome, if the prior leaves nothing to search for. Choose-best always has something.
    pub(super) fn known_outcome(&self, limits: &Limits) -> Result<Option<Outcome>> {
        if self.is_known_unsolvable {
            return Ok(Some(Outcome::Unsolvable));
        }
        let pushes = self.incumbent.as_ref().map(|best| best.metrics().pushes);
        let assumed = Some(self.statistics.assumed_bound()).filter(|&bound| bound > 0);
        if assumed.is_none() || assumed != pushes || self.config.preference().is_some() {
            return Ok(None);
        }
        let solution = self.replay(&self.incumbent_pushes(), true)?;
        Ok(Some(Outcome::Optimal(self.polish(solution, limits))))
    }
}
