//! Whose turn it is.
//!
//! Each part has a clock, which its work advances the more slowly the larger its share, and the
//! part whose clock is behind goes next. A part that narrows the gap has its clock put back, so
//! the work moves to whichever is making progress.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Features,
    Optimizer,
    Beam,
    Prover,
}

impl Part {
    pub const ALL: [Self; 4] = [Self::Features, Self::Optimizer, Self::Beam, Self::Prover];
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Clocks([f64; 4]);

impl Clocks {
    /// A part without a share waits. It keeps up with the others, or it would have every turn
    /// once it gets one.
    pub fn next(&mut self, share: impl Fn(Part) -> f64) -> Part {
        let working = Part::ALL.into_iter().filter(|&part| share(part) > 0.0);
        let behind = working.min_by(|&a, &b| self.0[a as usize].total_cmp(&self.0[b as usize]));
        let next = behind.unwrap_or(Part::Prover);
        for part in Part::ALL.into_iter().filter(|&part| share(part) <= 0.0) {
            self.0[part as usize] = self.0[part as usize].max(self.0[next as usize]);
        }
        next
    }

    pub fn charge(&mut self, part: Part, work: u64, share: f64) {
        self.0[part as usize] += work.max(1) as f64 / share;
    }

    pub fn reward(&mut self, part: Part) {
        self.0[part as usize] *= 0.75;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn turns_of_the_beam(is_rewarded: bool) -> usize {
        let share = |part| [0.0, 0.0, 25.0, 75.0][part as usize];
        let mut clocks = Clocks::default();
        let turn = |number| {
            let part = clocks.next(share);
            clocks.charge(part, 300, share(part));
            if is_rewarded && number % 100 == 99 {
                clocks.reward(Part::Beam);
            }
            part
        };
        (0..400)
            .map(turn)
            .filter(|&part| part == Part::Beam)
            .count()
    }

    #[test]
    fn turns_follow_the_shares_and_move_to_the_part_that_gains() {
        assert_eq!(turns_of_the_beam(false), 100);
        assert!(turns_of_the_beam(true) > 120);
    }
}
