//! Routes of single steps, for the fewest pushes at the fewest moves.
//!
//! ```text
//! | state | pushes |
//! ```
//! The state has the player's true cell already, so the rest of a solution depends on it alone.

use std::sync::Arc;

use super::routes::{Routes, cheapest_of, routes_to};
use crate::board::{Push, Side};
use crate::search::Space;
use crate::search::layers::{Expander, Flow, Sink, all_children};
use crate::search::prover::broken_path;
use crate::store::{Codec, Key, Result, Table};

#[derive(Clone, Copy)]
pub struct StepRoutes {
    pub max_pushes: u64,
    pub cost_bits: usize,
    pub player_bits: usize,
}

impl StepRoutes {
    fn pack<K: Key>(&self, state: &K, pushes: u64) -> K {
        state
            .shifted_up(self.cost_bits)
            .with_low(self.cost_bits, pushes)
    }

    fn unpack<K: Key>(&self, route: &K) -> (K, u64) {
        (
            route.shifted_down(self.cost_bits),
            route.field(0, self.cost_bits),
        )
    }

    /// 1 if the step between two states is a push.
    fn pushes_between<K: Key>(&self, one: &K, other: &K) -> u64 {
        u64::from(one.with_low(self.player_bits, 0) != other.with_low(self.player_bits, 0))
    }
}

impl<K: Key> Routes<K> for StepRoutes {
    fn start(&self, space: &Space) -> K {
        let start = &space.board.start;
        let boxes: K = space.packing.pack(&start.boxes, 0, &mut Vec::new());
        self.pack(
            &boxes.with_low(self.player_bits, space.first_step_cell()),
            0,
        )
    }

    fn expander(&self, space: &Arc<Space>) -> Box<dyn Expander<K>> {
        Box::new(RouteExpander {
            routes: *self,
            states: space.expander(Side::Forward),
        })
    }

    fn cheapest_path(
        &self,
        space: &Arc<Space>,
        routes: &[Table<K>],
        codec: &mut Codec<K>,
    ) -> Result<Vec<Push>> {
        let (last, earlier) = routes.split_last().ok_or_else(broken_path)?;
        let end = cheapest_of(last, self.cost_bits, codec)?.ok_or_else(broken_path)?;
        let (mut state, mut pushes) = self.unpack(&end);
        let mut backward = space.expander(Side::Backward);
        let mut path = vec![state];
        for table in earlier.iter().rev() {
            let mut step_before = None;
            for parent in all_children(&mut *backward, &[state])? {
                table.scan(&routes_to(parent, self.cost_bits), codec, |keys| {
                    let mut routes = keys.iter().map(|key| self.unpack(key));
                    let leads_here = |(parent, before): &(K, u64)| {
                        before + self.pushes_between(parent, &state) == pushes
                    };
                    step_before = step_before.or(routes.find(leads_here));
                })?;
            }
            (state, pushes) = step_before.ok_or_else(broken_path)?;
            path.push(state);
        }
        Ok(space.pushes_along(path.iter().rev()))
    }
}

struct RouteExpander<K> {
    routes: StepRoutes,
    states: Box<dyn Expander<K>>,
}

impl<K: Key> Expander<K> for RouteExpander<K> {
    fn expand(&mut self, parents: &[K], sink: &mut Sink<K>) -> Flow {
        for parent in parents {
            let (state, before) = self.routes.unpack(parent);
            for child in all_children(&mut *self.states, &[state])? {
                let pushes = before + self.routes.pushes_between(&state, &child);
                if pushes <= self.routes.max_pushes {
                    sink.push(self.routes.pack(&child, pushes));
                }
            }
            sink.make_room()?;
        }
        Ok(())
    }

    fn nanoseconds_each(&self) -> u64 {
        2 * self.states.nanoseconds_each()
    }
}
