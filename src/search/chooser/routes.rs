//! A route is a way to a state, with its cost in the low bits of its key. Of keys that differ only
//! in cost the least is the cheapest, and is the one that a merge keeps.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::by_pushes::PushRoutes;
use crate::board::Push;
use crate::level::Solution;
use crate::search::Space;
use crate::search::layers::Expander;
use crate::store::{Codec, Key, KeyRange, Result, Table};

/// What the best solution has the fewest of, after what the objective counts. Checkpoints store it
/// by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Preference {
    Moves,
    MovesThenBoxChanges,
    BoxChangesThenMoves,
    /// After moves.
    Pushes,
}

impl Preference {
    /// Less is better, among solutions with as many pushes.
    #[inline]
    pub fn rank(self, moves: u64, box_changes: u64) -> [u64; 2] {
        match self {
            Self::BoxChangesThenMoves => [box_changes, moves],
            _ => [moves, box_changes],
        }
    }

    pub fn rank_of(self, solution: &Solution) -> [u64; 2] {
        self.rank(solution.metrics().moves, solution.metrics().box_changes)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Costs {
    pub preference: Preference,
    /// Of an optimal solution in hand. No route that costs more is followed.
    pub pushes: u64,
    pub moves: u64,
    pub box_changes: u64,
}

impl Costs {
    /// False only for a solution of many millions of moves, whose cost no key has room for.
    pub fn fit(self, space: &Arc<Space>) -> bool {
        self.key_bits(space).extra < 64
    }

    pub(super) fn key_bits(self, space: &Arc<Space>) -> RouteBits {
        match self.preference {
            Preference::Pushes => RouteBits::new(0, self.pushes),
            _ => PushRoutes::new(space, self).bits,
        }
    }
}

/// How many bits a route's key has below its state, and how many of those are its cost.
#[derive(Clone, Copy)]
pub struct RouteBits {
    pub extra: usize,
    pub cost: usize,
}

impl RouteBits {
    pub fn new(above_cost: usize, max_cost: u64) -> Self {
        let cost = (u64::BITS - max_cost.leading_zeros()) as usize;
        let extra = above_cost + cost;
        Self { extra, cost }
    }

    pub fn route<K: Key>(self, state: &K, above_cost: u64, cost: u64) -> K {
        let low = above_cost << self.cost | cost;
        state.shifted_up(self.extra).with_low(self.extra, low)
    }

    pub fn state_of<K: Key>(self, route: &K) -> K {
        route.shifted_down(self.extra)
    }

    pub fn cost_of<K: Key>(self, route: &K) -> u64 {
        route.field(0, self.cost)
    }

    /// The first of the routes to `state` that is wanted.
    pub fn find<K: Key>(
        self,
        routes: &Table<K>,
        state: K,
        codec: &mut Codec<K>,
        is_wanted: impl Fn(&K) -> bool,
    ) -> Result<Option<K>> {
        let from = state.shifted_up(self.extra);
        let to = state.plus(&K::from_words(&[1])).shifted_up(self.extra);
        let to = (to > from).then_some(to);
        let mut found = None;
        routes.scan(&KeyRange { from, to }, codec, |keys| {
            found = found.or_else(|| keys.iter().copied().find(&is_wanted));
        })?;
        Ok(found)
    }
}

pub trait Routes<K>: Send + Sync {
    fn start(&self) -> K;
    /// Makes the routes that are one edge longer.
    fn expander(&self) -> Box<dyn Expander<K>>;
    /// Follows the route `end` back to the start, through the layers of routes before it.
    fn pushes_to(&self, end: K, earlier: &[Table<K>], codec: &mut Codec<K>) -> Result<Vec<Push>>;
}
