//! The prover's rounds, and the choice of each one's bound.
//!
//! A round with bound `B` drops a state when its depth plus its estimate passes `B`. That spares
//! every solution of up to `B` pushes, so the round either meets on an optimal one or proves that
//! there is none so short. A round's bound may fall while it runs, and its filter may improve.

use serde::{Deserialize, Serialize};

use super::Schedule;

use crate::search::{OpenRound, Prover, Round, RoundRecord, Verdict};
use crate::store::Result;
use crate::work::Limits;

/// A round's work should be about this many times the last one's.
const GROWTH: f64 = 3.0;
/// Smaller rounds say too little about growth to take longer steps from them.
const TELLING_EXPANDED: u64 = 20_000;
/// A bound that drops less than this share of the new states is not worth another round.
const MIN_DROPPED: f64 = 0.05;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RoundState {
    pub bound: Option<u64>,
    pub expanded: u64,
    /// The bound and the work of the round before.
    last: Option<(u64, u64)>,
}

impl Schedule<'_> {
    pub(super) fn prove(
        &mut self,
        prover: &mut dyn Prover,
        upper: Option<u64>,
        limits: &Limits,
    ) -> Result<Option<Verdict>> {
        let (config, lower) = (self.shared.config, self.shared.statistics.bound());
        // One round below the best solution is a whole proof. Choose-best needs the one at it.
        let enough = upper.map(|upper| {
            if config.preference().is_some() {
                upper
            } else {
                upper.saturating_sub(self.unit())
            }
        });
        let steered = config.round_bound.filter(|&bound| bound >= lower);
        let wanted = steered
            .or(self.state.round.bound.map(|bound| bound.max(lower)))
            .into_iter()
            .chain(enough)
            .min();
        if self
            .state
            .round
            .bound
            .zip(wanted)
            .is_some_and(|(bound, wanted)| wanted > bound)
        {
            self.start_round(prover, wanted);
        }
        self.state.round.bound = wanted;
        let judges = self.tables.as_ref().map(|tables| tables.judges.clone());
        prover.set_round(Round {
            bound: wanted,
            judges,
            reorders: config.reorders(),
            vicinity: None,
        });
        self.show_round();
        let verdict = self.run_prover(prover, self.slice(), limits)?;
        self.show_round();
        match verdict {
            Some(Verdict::Exceeded(bound)) => self.end_round(prover, bound),
            Some(verdict @ (Verdict::Optimal(_) | Verdict::Unsolvable)) => {
                self.record_round();
                return Ok(Some(verdict));
            }
            verdict => return Ok(verdict),
        }
        Ok(None)
    }

    /// The least difference between two lengths of a solution.
    pub(super) fn unit(&self) -> u64 {
        if self.shared.config.parity { 2 } else { 1 }
    }

    pub(super) fn start_round(&mut self, prover: &mut dyn Prover, bound: Option<u64>) {
        self.raise(self.shared.statistics.proved_bound());
        prover.restart();
        (self.state.round.bound, self.state.round.expanded) = (bound, 0);
        self.resumed_at = None;
        self.round_began = Some((bound, self.state.pattern_boxes));
    }

    fn end_round(&mut self, prover: &mut dyn Prover, bound: u64) {
        self.raise(bound + 1);
        self.record_round();
        let (round, unit) = (&self.state.round, self.unit());
        let is_telling = round.expanded >= TELLING_EXPANDED && !self.is_cramped;
        let further = round
            .last
            .filter(|&(earlier, _)| is_telling && earlier < bound)
            .map_or(0, |(earlier, expanded)| {
                let (step, growth) = (
                    (bound - earlier) / unit,
                    round.expanded as f64 / expanded.max(1) as f64,
                );
                let steps = step as f64 * GROWTH.ln() / growth.max(1.01).ln();
                (steps as u64).clamp(1, 2 * step.max(1)) - 1
            });
        let prunes = !is_telling
            || prover
                .share_too_far()
                .is_none_or(|share| share >= MIN_DROPPED);
        let earlier = round.last.filter(|&(earlier, _)| earlier < bound);
        self.growth_per_push = earlier.map(|(earlier, expanded)| {
            let growth = round.expanded as f64 / expanded.max(1) as f64;
            growth.max(1.0).powf(((bound - earlier) as f64).recip())
        });
        self.state.round.last = Some((bound, round.expanded));
        self.start_round(
            prover,
            prunes.then(|| self.shared.statistics.bound() + further * unit),
        );
    }

    /// A guess that the round has passed already is no guess.
    fn show_round(&self) {
        let round = &self.state.round;
        let expected = round
            .last
            .zip(round.bound)
            .map(|((last, expanded), bound)| {
                let pushes = bound.saturating_sub(last) as f64;
                let growth = self
                    .growth_per_push
                    .map_or(GROWTH, |each| each.powf(pushes));
                (expanded as f64 * growth) as u64
            });
        self.shared.statistics.note_open_round(OpenRound {
            bound: round.bound,
            expanded: round.expanded,
            expected: expected.filter(|&expected| expected > round.expanded),
        });
    }

    fn record_round(&self) {
        self.shared.statistics.note_round(RoundRecord {
            bound: self.state.round.bound,
            expanded: self.state.round.expanded,
            pattern_boxes: self.state.pattern_boxes,
            pi_corrals: self.shared.config.reorders() && self.shared.config.pi_corrals,
            rules: self.shared.config.round_rules(),
        });
    }
}
