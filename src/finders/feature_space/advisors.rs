//! Advisors: each gives the best move that serves its own end and is not dead.

use super::scoring::{Child, Features};

const COUNT: usize = 7;
/// An advisor gives up after this many dead moves.
const MAX_TRIES: u8 = 12;

/// Which advisors like a move.
#[derive(Clone, Copy)]
pub struct Advice([bool; COUNT]);

impl Advice {
    pub fn on(child: &Child, now: &Features) -> Self {
        let then = &child.features;
        let keeps_packed = then.unpacked <= now.unpacked;
        let is_harmless =
            keeps_packed && then.out_of_plan <= now.out_of_plan && then.regions <= now.regions;
        Self([
            then.unpacked < now.unpacked,
            keeps_packed && then.out_of_plan < now.out_of_plan,
            keeps_packed && then.regions < now.regions,
            keeps_packed && child.explores,
            is_harmless && then.blocked_loops < now.blocked_loops,
            is_harmless && then.hotspots < now.hotspots,
            is_harmless && child.clears,
        ])
    }
}

/// The tries that each advisor has left at one state, whose moves come from the best to the worst.
pub struct Advisors([u8; COUNT]);

impl Advisors {
    pub fn new() -> Self {
        Self([MAX_TRIES; COUNT])
    }

    pub fn would_give(&self, advice: Advice) -> bool {
        self.0
            .iter()
            .zip(advice.0)
            .any(|(&tries, likes)| likes && tries > 0)
    }

    pub fn hear(&mut self, advice: Advice, is_alive: bool) {
        for (tries, _) in self.0.iter_mut().zip(advice.0).filter(|&(_, likes)| likes) {
            *tries = if is_alive { 0 } else { tries.saturating_sub(1) };
        }
    }
}
