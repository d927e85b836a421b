//! An attempt that starts from what is known already.

use super::Attempt;
use crate::job::Result;
use crate::job::knowledge::{Bound, Prior};
use crate::job::record::Record;
use crate::solver::Outcome;
use crate::work::Limits;

impl Attempt<'_> {
    /// Keeps the best solution that it has, unless the prior has a shorter one.
    pub fn start_from(&mut self, prior: Prior) {
        let objective = self.config.objective;
        let solutions = self.best.take().into_iter().chain(prior.solutions);
        self.best = solutions.min_by_key(|solution| objective.count(solution));
        if let Some(best) = &self.best {
            self.statistics.note_best(objective.count(best));
        }
        let stands = |bound: &Bound| !self.best.iter().any(|best| bound.is_refuted_by(best));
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
        let pushes = self.best.as_ref().map(|best| best.metrics().pushes);
        let assumed = Some(self.statistics.assumed_bound()).filter(|&bound| bound > 0);
        if assumed.is_none() || assumed != pushes || self.config.preference().is_some() {
            return Ok(None);
        }
        let solution = self.replay(&self.best_pushes(), true)?;
        Ok(Some(Outcome::Optimal(self.polish(solution, limits))))
    }

    /// Gives the record its outcome, and marks a proof that is not the search's own.
    pub fn conclude(&self, record: &mut Record, outcome: &Outcome) {
        let assumed = self.statistics.assumed_bound();
        if matches!(outcome, Outcome::Optimal(_)) && assumed > record.lower_bound {
            (record.lower_bound, record.is_borrowed) = (assumed, true);
        }
        record.is_borrowed |= self.is_known_unsolvable;
        record.assumed_bound = assumed;
        record.note_outcome(outcome, self.config.objective);
    }
}
