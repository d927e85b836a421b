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
    pub fn fit(self, space: &Space) -> bool {
        self.key_bits(space).extra < 64
    }

    pub(super) fn key_bits(self, space: &Space) -> RouteBits {
        if self.preference == Preference::Pushes {
            let cost = (u64::BITS - self.pushes.leading_zeros()) as usize;
            return RouteBits { extra: cost, cost };
        }
        let routes = PushRoutes::new(space, self);
        RouteBits {
            extra: routes.extra_bits(),
            cost: routes.cost_bits(),
        }
    }
}

/// How many bits a route's key has below its state, and how many of those are its cost.
#[derive(Clone, Copy)]
pub struct RouteBits {
    pub extra: usize,
    pub cost: usize,
}

pub trait Routes<K>: Send + Sync {
    fn start(&self, space: &Space) -> K;
    /// Makes the routes that are one edge longer.
    fn expander(&self, space: &Arc<Space>) -> Box<dyn Expander<K>>;
    /// Follows the cheapest route of the last table back to the start.
    fn cheapest_path(
        &self,
        space: &Arc<Space>,
        routes: &[Table<K>],
        codec: &mut Codec<K>,
    ) -> Result<Vec<Push>>;
}

pub fn cheapest_of<K: Key>(
    routes: &Table<K>,
    cost_bits: usize,
    codec: &mut Codec<K>,
) -> Result<Option<K>> {
    let mut cheapest: Option<K> = None;
    routes.scan(&KeyRange::ALL, codec, |keys| {
        let seen = cheapest.iter().chain(keys).copied();
        cheapest = seen.min_by_key(|key| key.field(0, cost_bits));
    })?;
    Ok(cheapest)
}

/// The keys of all routes to `state`.
pub fn routes_to<K: Key>(state: K, extra_bits: usize) -> KeyRange<K> {
    let from = state.shifted_up(extra_bits);
    let to = state.plus(&K::from_words(&[1])).shifted_up(extra_bits);
    KeyRange {
        from,
        to: (to > from).then_some(to),
    }
}
