//! Routes of pushes, for the fewest moves or box changes at the fewest pushes.
//!
//! ```text
//! | state | player's cell | direction of the last push | first cost | second cost |
//! ```

use std::sync::Arc;

use super::routes::{Costs, Preference, RouteBits, Routes};
use crate::board::{Cell, Position, Push, Side, WALL, Walker};
use crate::level::Direction;
use crate::search::Space;
use crate::search::layers::{Expander, Flow, Sink};
use crate::search::prover::broken_path;
use crate::search::space::CellExpander;
use crate::store::{Codec, Key, Result, Table};

#[derive(Clone)]
pub struct PushRoutes {
    space: Arc<Space>,
    pub bits: RouteBits,
    /// What one move and one box change add to the cost.
    per_move: u64,
    per_change: u64,
    max_cost: u64,
}

impl PushRoutes {
    pub fn new(space: &Arc<Space>, costs: Costs) -> Self {
        // The first cost's unit is more than the second can ever add up to.
        let (per_move, per_change) = match costs.preference {
            Preference::Moves | Preference::Pushes => (1, 0),
            Preference::MovesThenBoxChanges => (costs.pushes + 1, 1),
            Preference::BoxChangesThenMoves => {
                (1, costs.pushes * space.board.cell_count() as u64 + 1)
            }
        };
        let of_moves = costs.moves.saturating_mul(per_move);
        let max_cost = of_moves.saturating_add(costs.box_changes.saturating_mul(per_change));
        Self {
            space: Arc::clone(space),
            bits: RouteBits::new(space.packing.player_bits + 2, max_cost),
            per_move,
            per_change,
            max_cost,
        }
    }

    fn route<K: Key>(&self, state: &K, last: Push, cost: u64) -> K {
        let last = u64::from(last.from) << 2 | last.direction.index() as u64;
        self.bits.route(state, last, cost)
    }

    /// It leaves the player on its `from`.
    fn last_push<K: Key>(&self, route: &K) -> Push {
        let last = route.field(self.bits.cost, self.bits.extra - self.bits.cost);
        Push {
            from: (last >> 2) as Cell,
            direction: Direction::ALL[last as usize & 3],
        }
    }

    /// The cost of `route` after a walk of `steps` and then `push`.
    fn cost_after<K: Key>(&self, route: &K, steps: u16, push: Push) -> u64 {
        let cost = self.bits.cost_of(route);
        // Only the start costs nothing, and it has no last push.
        let is_same_box = cost > 0 && self.last_push(route).to(&self.space.board) == push.from;
        cost + (u64::from(steps) + 1) * self.per_move + u64::from(!is_same_box) * self.per_change
    }

    /// Leaves `boxes` in `walker`.
    fn state_of<K: Key>(&self, walker: &mut Walker, boxes: &[Cell], player: Cell) -> K {
        walker.set_boxes(boxes);
        self.space.key_of(boxes, walker.explore(player))
    }
}

impl<K: Key> Routes<K> for PushRoutes {
    fn start(&self) -> K {
        let Position { boxes, player } = &self.space.board.start;
        let state = self.state_of(&mut Walker::new(&self.space.board), boxes, *player);
        self.bits.route(&state, u64::from(*player) << 2, 0)
    }

    fn expander(&self) -> Box<dyn Expander<K>> {
        Box::new(RouteExpander {
            routes: self.clone(),
            states: CellExpander::new(&self.space, Side::Forward),
            state: None,
            children: Vec::new(),
        })
    }

    fn pushes_to(&self, end: K, earlier: &[Table<K>], codec: &mut Codec<K>) -> Result<Vec<Push>> {
        let Space { board, packing, .. } = &*self.space;
        let mut walker = Walker::new(board);
        let (mut route, mut pushes) = (end, Vec::new());
        for routes in earlier.iter().rev() {
            let (push, cost) = (self.last_push(&route), self.bits.cost_of(&route));
            let shift = Side::Forward.shift(board, push.from, push.direction);
            let shift = shift.ok_or_else(broken_path)?;
            let mut boxes = packing.unpack(&self.bits.state_of(&route)).boxes;
            let moved = boxes.iter_mut().find(|cell| **cell == shift.to);
            *moved.ok_or_else(broken_path)? = push.from;

            let state = self.state_of(&mut walker, &boxes, shift.stands);
            walker.measure(shift.stands, WALL);
            let leads_here = |before: &K| {
                let steps = walker.steps_to(self.last_push(before).from);
                steps.is_some_and(|steps| self.cost_after(before, steps, push) == cost)
            };
            let before = self.bits.find(routes, state, codec, leads_here)?;
            route = before.ok_or_else(broken_path)?;
            pushes.push(push);
        }
        pushes.reverse();
        Ok(pushes)
    }
}

struct RouteExpander<K> {
    routes: PushRoutes,
    states: CellExpander,
    /// The routes to one state are neighbours, and share its children.
    state: Option<K>,
    children: Vec<(K, Push)>,
}

impl<K: Key> Expander<K> for RouteExpander<K> {
    fn expand(&mut self, parents: &[K], sink: &mut Sink<K>) -> Flow {
        let routes = &self.routes;
        for parent in parents {
            let state = routes.bits.state_of(parent);
            if self.state.take() != Some(state) {
                self.children.clear();
                self.states.each_child(&state, sink, |child, push, _| {
                    self.children.push((child, push));
                    Ok(())
                })?;
            }
            self.state = Some(state);
            let walker = &mut self.states.mover.walker;
            walker.measure(routes.last_push(parent).from, WALL);
            for &(child, push) in &self.children {
                let steps = walker.steps_to(push.stands(&routes.space.board));
                let cost = steps.map(|steps| routes.cost_after(parent, steps, push));
                if let Some(cost) = cost.filter(|&cost| cost <= routes.max_cost) {
                    sink.push(routes.route(&child, push, cost));
                    sink.make_room()?;
                }
            }
        }
        Ok(())
    }

    fn nanoseconds_each(&self) -> u64 {
        Expander::<K>::nanoseconds_each(&self.states) / 2 + 1
    }
}
