//! Choose-best: the cheapest of all the optimal solutions, exactly.
//!
//! The prover leaves a *corridor*: for each number of pushes, a layer that holds every state which
//! an optimal solution has then. Its meeting layer holds only those. A sweep of pulls narrows the
//! layers before it to the same. Then the cheapest *routes* go from the start through the layers,
//! one push at a time, with the player's true cell. Past the meeting, every state that they reach
//! is on an optimal solution, since the backward layer there says how far it is from the goal.
//!
//! Under the moves objective an edge is a step, not a push, and a route's cost is its pushes.
//!
//! Exact only if the prover's rules keep every optimal solution, as deadlock tests do.

mod by_pushes;
mod by_steps;
mod routes;
mod saved;

use std::sync::Arc;

use by_pushes::PushRoutes;
use by_steps::StepRoutes;
pub use routes::{Costs, Preference};
use routes::{RouteBits, Routes};
pub use saved::SavedChooser;

use super::layers::{Expanders, Grown, Growth, MergeRules, Recipe, Within, Workers};
use super::{Space, Statistics, Verdict};
use crate::board::Side;
use crate::store::{
    AnyTable, Key, KeyTask, Loader, Result, Saver, Store, Table, TableKind, TableWriter, with_key,
};
use crate::work::{Limits, ThreadPool};

/// A layer for each number of pushes from the start.
pub struct Corridor {
    pub layers: Vec<AnyTable>,
    /// The layer that holds exactly the states of optimal solutions.
    pub meeting: usize,
}

pub struct ChooserSetup {
    pub space: Arc<Space>,
    pub costs: Costs,
    pub store: Arc<Store>,
    pub pool: Arc<ThreadPool>,
    pub statistics: Arc<Statistics>,
}

/// A chooser on keys of any width.
pub trait Chooser: Send {
    fn start(&mut self, corridor: Corridor);
    /// Works on. After a pause or a limit it can be called again.
    fn advance(&mut self, limits: &Limits) -> Result<Verdict>;
    fn save(&mut self, saver: &mut Saver) -> Result<SavedChooser>;
    fn load(&mut self, saved: &SavedChooser, loader: &Loader) -> Result<()>;
}

/// The costs must [fit](Costs::fit).
pub fn chooser(setup: ChooserSetup) -> Box<dyn Chooser> {
    let bits = setup.costs.key_bits(&setup.space);
    with_key(setup.space.packing.key_bits() + bits.extra, setup)
}

impl KeyTask for ChooserSetup {
    type Output = Box<dyn Chooser>;

    fn run<K: Key>(self) -> Self::Output {
        let Self {
            space,
            costs,
            store,
            pool,
            statistics,
        } = self;
        let bits = costs.key_bits(&space);
        let keys: Arc<dyn Routes<K>> = match costs.preference {
            Preference::Pushes => Arc::new(StepRoutes {
                max_pushes: costs.pushes,
                cost_bits: bits.cost,
                player_bits: space.packing.player_bits,
            }),
            _ => Arc::new(PushRoutes::new(&space, costs)),
        };
        let routes = Arc::clone(&keys);
        let (for_pulls, for_routes) = (Arc::clone(&space), Arc::clone(&space));
        Box::new(Cheapest::<K> {
            corridor: Vec::new(),
            narrow_from: 0,
            routes: Vec::new(),
            growth: None,
            pulls: Expanders::new(move || for_pulls.expander(Side::Backward)),
            pushes: Expanders::new(move || routes.expander(&for_routes)),
            workers: Workers::new(store, pool),
            space,
            costs,
            bits,
            keys,
            statistics,
        })
    }
}

struct Cheapest<K> {
    space: Arc<Space>,
    costs: Costs,
    bits: RouteBits,
    keys: Arc<dyn Routes<K>>,
    corridor: Vec<Table<K>>,
    /// The first layer of the corridor that holds only states of optimal solutions.
    narrow_from: usize,
    /// For each number of pushes, the cheapest cost of each state with each last push.
    routes: Vec<Table<K>>,
    growth: Option<Growth<K>>,
    pulls: Expanders<K>,
    pushes: Expanders<K>,
    workers: Workers<K>,
    statistics: Arc<Statistics>,
}

impl<K: Key> Chooser for Cheapest<K> {
    fn start(&mut self, corridor: Corridor) {
        self.corridor = corridor.layers.into_iter().map(AnyTable::typed).collect();
        self.narrow_from = corridor.meeting;
    }

    fn advance(&mut self, limits: &Limits) -> Result<Verdict> {
        if self.routes.is_empty() {
            let start = [self.keys.start(&self.space)];
            self.routes.push(TableWriter::write(
                &self.workers.store.clone(),
                TableKind::Layer,
                &start,
                self.workers.codec(),
            )?);
        }
        while self.routes.len() < self.corridor.len() {
            // The first layer is the start alone, and needs no narrowing.
            let is_sweep = self.narrow_from > 1;
            match self.grow(is_sweep, limits)? {
                Grown::Layer(layer) if layer.is_empty() => return Err(super::prover::broken_path()),
                Grown::Layer(layer) if is_sweep => {
                    self.narrow_from -= 1;
                    self.corridor[self.narrow_from] = layer;
                }
                Grown::Layer(layer) => self.routes.push(layer),
                Grown::OutOfWork => return Ok(Verdict::OutOfWork),
                Grown::Paused | Grown::Met(_) => return Ok(Verdict::Paused),
            }
            self.growth = None;
            if limits.is_due() && self.routes.len() < self.corridor.len() {
                return Ok(Verdict::Paused);
            }
        }
        self.keys
            .cheapest_path(&self.space, &self.routes, self.workers.codec())
            .map(Verdict::Optimal)
    }

    fn save(&mut self, saver: &mut Saver) -> Result<SavedChooser> {
        self.saved(saver)
    }

    fn load(&mut self, saved: &SavedChooser, loader: &Loader) -> Result<()> {
        self.restore(saved, loader)
    }
}

impl<K: Key> Cheapest<K> {
    fn grow(&mut self, is_sweep: bool, limits: &Limits) -> Result<Grown<K>> {
        let (side, parents, expanders, within) = if is_sweep {
            let within = Within {
                table: &self.corridor[self.narrow_from - 1],
                extra_bits: 0,
            };
            (
                Side::Backward,
                &self.corridor[self.narrow_from],
                &mut self.pulls,
                within,
            )
        } else {
            let within = Within {
                table: &self.corridor[self.routes.len()],
                extra_bits: self.bits.extra,
            };
            (
                Side::Forward,
                &self.routes[self.routes.len() - 1],
                &mut self.pushes,
                within,
            )
        };
        let cost_bits = if is_sweep { 0 } else { self.bits.cost };
        let rules = MergeRules {
            within: Some(within),
            cost_bits,
            ..MergeRules::open()
        };
        let growth = self.growth.get_or_insert_with(|| Growth::new(0.0));
        self.statistics
            .count(side, growth, limits, |growth, max_parents, reached| {
                growth.advance(
                    &Recipe {
                        parents,
                        rules,
                        max_parents,
                        limits,
                        reached,
                    },
                    expanders,
                    &mut self.workers,
                )
            })
    }
}
