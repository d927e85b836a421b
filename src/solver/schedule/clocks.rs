//! Whose turn it is.
//!
//! Each part has a clock, which its work advances the more slowly the larger its share, and the
//! part whose clock is behind goes next. A part that narrows the gap has its clock put back, so
//! the work moves to whichever is making progress.

/// One for each part.
pub struct Clocks(pub Vec<f64>);

impl Clocks {
    /// A part without a share waits. It keeps up with the others, or it would have every turn
    /// once it gets one.
    pub fn next(&mut self, shares: &[f64]) -> Option<usize> {
        let working = (0..shares.len()).filter(|&part| shares[part] > 0.0);
        let next = working.min_by(|&a, &b| self.0[a].total_cmp(&self.0[b]))?;
        for part in (0..shares.len()).filter(|&part| shares[part] <= 0.0) {
            self.0[part] = self.0[part].max(self.0[next]);
        }
        Some(next)
    }

    pub fn charge(&mut self, part: usize, work: u64, share: f64) {
        self.0[part] += work.max(1) as f64 / share;
    }

    pub fn reward(&mut self, part: usize) {
        self.0[part] *= 0.75;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHARES: [f64; 3] = [0.0, 25.0, 75.0];

    fn turns_of_the_second(is_rewarded: bool) -> usize {
        let mut clocks = Clocks(vec![0.0; SHARES.len()]);
        let turn = |number| {
            let part = clocks.next(&SHARES).unwrap();
            clocks.charge(part, 300, SHARES[part]);
            if is_rewarded && number % 100 == 99 {
                clocks.reward(1);
            }
            part
        };
        (0..400).map(turn).filter(|&part| part == 1).count()
    }

    #[test]
    fn turns_follow_the_shares_and_move_to_the_part_that_gains() {
        assert_eq!(turns_of_the_second(false), 100);
        assert!(turns_of_the_second(true) > 120);
    }
}
