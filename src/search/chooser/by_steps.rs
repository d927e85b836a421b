//! Routes of single steps, for the fewest pushes at the fewest moves.
//!
//! ```text
//! | state | pushes |
//! ```
//! The state has the player's true cell already, so the rest of a solution depends on it alone.

use std::sync::Arc;

use super::routes::{RouteBits, Routes};
use crate::board::{Push, Side};
use crate::search::Space;
use crate::search::layers::{Expander, Flow, Sink, all_children};
use crate::search::prover::broken_path;
use crate::store::{Codec, Key, Result, Table};

#[derive(Clone)]
pub struct StepRoutes {
    pub space: Arc<Space>,
    pub bits: RouteBits,
    pub max_pushes: u64,
}

impl StepRoutes {
    /// The pushes of `route` after one more step, to `state`.
    fn cost_after<K: Key>(&self, route: &K, state: &K) -> u64 {
        let boxes = |state: &K| state.with_low(self.space.packing.player_bits, 0);
        self.bits.cost_of(route) + u64::from(boxes(&self.bits.state_of(route)) != boxes(state))
    }
}

impl<K: Key> Routes<K> for StepRoutes {
    fn start(&self) -> K {
        let space = &self.space;
        let boxes: K = space.key_of(&space.board.start.boxes, 0);
        let state = boxes.with_low(space.packing.player_bits, space.first_step_cell());
        self.bits.route(&state, 0, 0)
    }

    fn expander(&self) -> Box<dyn Expander<K>> {
        Box::new(RouteExpander {
            routes: self.clone(),
            states: self.space.expander(Side::Forward),
        })
    }

    fn pushes_to(&self, end: K, earlier: &[Table<K>], codec: &mut Codec<K>) -> Result<Vec<Push>> {
        let mut backward = self.space.expander(Side::Backward);
        let (mut route, mut path) = (end, vec![self.bits.state_of(&end)]);
        for routes in earlier.iter().rev() {
            let (state, cost) = (self.bits.state_of(&route), self.bits.cost_of(&route));
            let leads_here = |before: &K| self.cost_after(before, &state) == cost;
            let mut before = None;
            for parent in all_children(&mut *backward, &[state])? {
                before = before.or(self.bits.find(routes, parent, codec, leads_here)?);
            }
            route = before.ok_or_else(broken_path)?;
            path.push(self.bits.state_of(&route));
        }
        Ok(self.space.pushes_along(path.iter().rev()))
    }
}

struct RouteExpander<K> {
    routes: StepRoutes,
    states: Box<dyn Expander<K>>,
}

impl<K: Key> Expander<K> for RouteExpander<K> {
    fn expand(&mut self, parents: &[K], sink: &mut Sink<K>) -> Flow {
        let Self { routes, states } = self;
        for parent in parents {
            for child in all_children(&mut **states, &[routes.bits.state_of(parent)])? {
                let pushes = routes.cost_after(parent, &child);
                if pushes <= routes.max_pushes {
                    sink.push(routes.bits.route(&child, 0, pushes));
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
