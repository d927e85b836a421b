//! Routes of pushes, for the fewest moves or box changes at the fewest pushes.
//!
//! ```text
//! | state | player's cell | direction of the last push | first cost | second cost |
//! ```
//! Of keys that differ only in cost, the least is the cheapest, and is the one that a merge keeps.

use std::sync::Arc;

use super::routes::{Costs, Preference, Routes, cheapest_of, routes_to};
use crate::board::{Cell, Position, Push, Side, WALL, Walker};
use crate::level::Direction;
use crate::search::Space;
use crate::search::layers::{Expander, Flow, Sink};
use crate::search::prover::broken_path;
use crate::search::space::CellExpander;
use crate::store::{Codec, Key, Result, Table};

#[derive(Clone, Copy)]
pub struct PushRoutes {
    player_bits: usize,
    /// What one move and one box change add to the cost.
    per_move: u64,
    per_change: u64,
    max_cost: u64,
}

/// A route without its state.
#[derive(Clone, Copy)]
struct Arrival {
    player: Cell,
    direction: Direction,
    cost: u64,
}

impl PushRoutes {
    pub fn new(space: &Space, costs: Costs) -> Self {
        // The first cost's unit is more than the second can ever add up to.
        let (per_move, per_change) = match costs.preference {
            Preference::Moves | Preference::Pushes => (1, 0),
            Preference::MovesThenBoxChanges => (costs.pushes + 1, 1),
            Preference::BoxChangesThenMoves => {
                (1, costs.pushes * space.board.cell_count() as u64 + 1)
            }
        };
        let max_cost = costs
            .moves
            .saturating_mul(per_move)
            .saturating_add(costs.box_changes.saturating_mul(per_change));
        Self {
            player_bits: space.packing.player_bits,
            per_move,
            per_change,
            max_cost,
        }
    }

    pub fn cost_bits(&self) -> usize {
        (u64::BITS - self.max_cost.leading_zeros()) as usize
    }

    /// What a route's key has below its state.
    pub fn extra_bits(&self) -> usize {
        self.player_bits + 2 + self.cost_bits()
    }

    fn pack<K: Key>(&self, state: &K, arrival: Arrival) -> K {
        let last_push = u64::from(arrival.player) << 2 | arrival.direction.index() as u64;
        state.shifted_up(self.extra_bits()).with_low(
            self.extra_bits(),
            last_push << self.cost_bits() | arrival.cost,
        )
    }

    fn arrival<K: Key>(&self, key: &K) -> Arrival {
        let last_push = key.field(self.cost_bits(), self.player_bits + 2);
        Arrival {
            player: (last_push >> 2) as Cell,
            direction: Direction::ALL[last_push as usize & 3],
            cost: key.field(0, self.cost_bits()),
        }
    }

    /// The cost after `push`, made at the end of a walk of `steps` from `before`.
    fn cost_after(&self, space: &Space, before: Arrival, steps: u16, push: Push) -> u64 {
        // Only the start costs nothing, and it has no last push.
        let is_same_box =
            before.cost > 0 && space.board.next(before.player, before.direction) == push.from;
        before.cost
            + (u64::from(steps) + 1) * self.per_move
            + u64::from(!is_same_box) * self.per_change
    }
}

impl<K: Key> Routes<K> for PushRoutes {
    fn start(&self, space: &Space) -> K {
        let state = state_of(space, &mut Walker::new(&space.board), &space.board.start);
        self.pack(
            &state,
            Arrival {
                player: space.board.start.player,
                direction: Direction::Left,
                cost: 0,
            },
        )
    }

    fn expander(&self, space: &Arc<Space>) -> Box<dyn Expander<K>> {
        Box::new(RouteExpander {
            space: Arc::clone(space),
            keys: *self,
            states: CellExpander::new(space, Side::Forward),
            state: None,
            children: Vec::new(),
        })
    }

    fn cheapest_path(
        &self,
        space: &Arc<Space>,
        routes: &[Table<K>],
        codec: &mut Codec<K>,
    ) -> Result<Vec<Push>> {
        let (last, earlier) = routes.split_last().ok_or_else(broken_path)?;
        let mut best = cheapest_of(last, self.cost_bits(), codec)?;
        let mut walker = Walker::new(&space.board);
        let mut pushes = Vec::new();
        for table in earlier.iter().rev() {
            let key = best.take().ok_or_else(broken_path)?;
            let after = self.arrival(&key);
            let push = Push {
                from: after.player,
                direction: after.direction,
            };
            let shift = Side::Forward
                .shift(&space.board, push.from, push.direction)
                .ok_or_else(broken_path)?;
            let mut before = Position {
                player: shift.stands,
                ..space.packing.unpack(&key.shifted_down(self.extra_bits()))
            };
            *before
                .boxes
                .iter_mut()
                .find(|cell| **cell == shift.to)
                .ok_or_else(broken_path)? = push.from;

            let state: K = state_of(space, &mut walker, &before);
            walker.measure(shift.stands, WALL);
            let leads_here = |key: &&K| {
                let before = self.arrival(*key);
                walker
                    .steps_to(before.player)
                    .is_some_and(|steps| self.cost_after(space, before, steps, push) == after.cost)
            };
            table.scan(&routes_to(state, self.extra_bits()), codec, |keys| {
                best = best.or_else(|| keys.iter().find(leads_here).copied())
            })?;
            pushes.push(push);
        }
        best.ok_or_else(broken_path)?;
        pushes.reverse();
        Ok(pushes)
    }
}

/// Leaves the position's boxes in `walker`.
fn state_of<K: Key>(space: &Space, walker: &mut Walker, position: &Position) -> K {
    walker.set_boxes(&position.boxes);
    space.packing.pack(
        &position.boxes,
        walker.explore(position.player),
        &mut Vec::new(),
    )
}

struct RouteExpander<K> {
    space: Arc<Space>,
    keys: PushRoutes,
    states: CellExpander,
    /// The routes to one state are neighbours, and share its children.
    state: Option<K>,
    children: Vec<(K, Push)>,
}

impl<K: Key> Expander<K> for RouteExpander<K> {
    fn expand(&mut self, parents: &[K], sink: &mut Sink<K>) -> Flow {
        for parent in parents {
            let state = parent.shifted_down(self.keys.extra_bits());
            if self.state.take() != Some(state) {
                self.children.clear();
                self.states.each_child(&state, sink, |child, push, _| {
                    self.children.push((child, push));
                    Ok(())
                })?;
            }
            self.state = Some(state);
            let before = self.keys.arrival(parent);
            let walker = &mut self.states.walker;
            walker.measure(before.player, WALL);
            for (child, push) in &self.children {
                let steps =
                    walker.steps_to(self.space.board.next(push.from, push.direction.opposite()));
                let cost =
                    steps.map(|steps| self.keys.cost_after(&self.space, before, steps, *push));
                if let Some(cost) = cost.filter(|&cost| cost <= self.keys.max_cost) {
                    sink.push(self.keys.pack(
                        child,
                        Arrival {
                            player: push.from,
                            direction: push.direction,
                            cost,
                        },
                    ));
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
