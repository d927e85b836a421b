//! Pseudo-random choices that depend on nothing but a seed, so that a search repeats exactly.

use crate::store::Key;

pub struct Dice(pub u64);

impl Dice {
    /// 32 random bits.
    pub fn roll(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(1).hash().hash();
        self.0 >> 32
    }

    pub fn pick<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[self.roll() as usize % N]
    }
}
