//! Results that cannot both be true.
//!
//! A replayed solution is a fact, so each claim about a puzzle is held against its shortest
//! solution. Every repeat takes part, and a level that is in two sets is one puzzle.

use std::collections::HashMap;
use std::fmt;

use super::words;
use crate::app::experiment::result::{EndedRun, Results, RunStatus};

#[derive(Debug)]
pub struct Disagreement<'a> {
    /// The run whose claim the solution refutes.
    pub claimant: EndedRun<'a>,
    pub claim: Claim,
    /// The run with the shortest solution.
    pub witness: EndedRun<'a>,
}

/// In rising order of how much it says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    LowerBound(u64),
    Optimum(u64),
    Unsolvable,
}

/// One for each puzzle that has any, in the order of the experiment.
pub fn find(results: &Results) -> Vec<Disagreement<'_>> {
    let mut places = HashMap::new();
    let mut puzzles: Vec<Vec<EndedRun>> = Vec::new();
    for run in results.ended() {
        let puzzle = (&run.row.fingerprint, &run.result.claim);
        let place = *places.entry(puzzle).or_insert_with(|| {
            puzzles.push(Vec::new());
            puzzles.len() - 1
        });
        puzzles[place].push(run);
    }
    puzzles.iter().filter_map(|runs| among(runs)).collect()
}

fn among<'a>(runs: &[EndedRun<'a>]) -> Option<Disagreement<'a>> {
    // A solution without a length in this unit still refutes "unsolvable".
    let length = |run: &EndedRun| run.result.length.unwrap_or(u64::MAX);
    let solvers = runs.iter().filter(|run| run.result.solution.is_some());
    let witness = *solvers.min_by_key(|run| (length(run), run.result.status))?;
    let refuted = |&run: &EndedRun<'a>| Some((refuted_claim(run, length(&witness))?, run));
    let (claim, claimant) = runs
        .iter()
        .filter_map(refuted)
        .max_by_key(|&(claim, _)| claim)?;
    Some(Disagreement {
        claimant,
        claim,
        witness,
    })
}

fn refuted_claim(EndedRun { result, .. }: EndedRun, shortest: u64) -> Option<Claim> {
    match (result.status, result.length) {
        (RunStatus::Failed | RunStatus::Invalid, _) => None,
        (RunStatus::Unsolvable, _) => Some(Claim::Unsolvable),
        (RunStatus::Optimal, Some(length)) if length > shortest => Some(Claim::Optimum(length)),
        _ => (result.lower_bound > shortest).then_some(Claim::LowerBound(result.lower_bound)),
    }
}

impl fmt::Display for Disagreement<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (claimant, witness) = (self.claimant, self.witness);
        let level = words::level(claimant.row);
        let unit = words::name(&claimant.result.claim);
        write!(out, "{level}, in {unit}: {} ", run_name(claimant))?;
        match self.claim {
            Claim::LowerBound(bound) => write!(out, "claims a lower bound of {bound}"),
            Claim::Optimum(length) => write!(out, "claims an optimum of {length}"),
            Claim::Unsolvable => write!(out, "claims that there is no solution"),
        }?;
        write!(out, ", but {} ", run_name(witness))?;
        match (witness.result.status, witness.result.length) {
            (RunStatus::Optimal, Some(length)) => write!(out, "has an optimum of {length}"),
            (_, Some(length)) => write!(out, "has a solution of {length}"),
            (_, None) => write!(out, "has a solution"),
        }?;
        match words::level(witness.row) {
            twin if twin != level => write!(out, " for the same puzzle, {twin}"),
            _ => Ok(()),
        }
    }
}

fn run_name(EndedRun { row, .. }: EndedRun) -> String {
    let variant = words::name(&row.variant);
    format!("{variant} (run {})", words::name(&row.id))
}
