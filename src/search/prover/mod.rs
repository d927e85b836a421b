//! The prover: breadth-first search from both ends, over sorted layers.
//!
//! Each side keeps all its layers, and each new layer is tested against the other side's last.
//! With the sides at depths `f` and `b` and no meeting so far, no solution has `f + b` pushes or
//! fewer, since its state after `f` pushes would be in both last layers. So the first meeting is
//! optimal, and a side that runs out proves that there is no solution.

mod frontier;
mod path;
mod saved;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use frontier::Frontier;
pub use saved::SavedProver;

use super::layers::{Crew, Expanders, Grown, Growth, Pool, Recipe, Sieve};
use super::report::LayerReport;
use super::{Gauge, Pace, Space};
use crate::board::{PerSide, Push, Side};
use crate::store::{
    Key, KeyTask, Loader, Result, Saver, Store, Table, TableKind, TableWriter, with_key,
};

pub enum Verdict {
    /// No solution has fewer pushes.
    Optimal(Vec<Push>),
    Unsolvable,
    /// The pace asked for a pause or a stop.
    Paused,
    OutOfWork,
}

pub struct ProverSetup {
    pub space: Arc<Space>,
    /// The one side that may grow, if not both.
    pub only: Option<Side>,
    pub store: Arc<Store>,
    pub pool: Arc<Pool>,
    pub gauge: Arc<Gauge>,
}

/// A prover on keys of any width.
pub trait Prover: Send {
    /// Searches on. After a pause or a limit it can be called again.
    fn advance(&mut self, pace: &Pace) -> Result<Verdict>;
    fn save(&mut self, saver: &mut Saver) -> Result<SavedProver>;
    /// Puts a new prover where a saved one, of the same setup, was.
    fn load(&mut self, saved: &SavedProver, loader: &Loader) -> Result<()>;
}

pub fn prover(setup: ProverSetup) -> Box<dyn Prover> {
    with_key(setup.space.packing.key_bits(), setup)
}

impl KeyTask for ProverSetup {
    type Output = Box<dyn Prover>;

    fn run<K: Key>(self) -> Self::Output {
        let Self {
            space,
            only,
            store,
            pool,
            gauge,
        } = self;
        Box::new(Bidirectional::<K> {
            sides: PerSide::from_fn(|_| Frontier::new()),
            expanders: PerSide::from_fn(|side| {
                let space = Arc::clone(&space);
                Expanders::new(move || space.expander(side))
            }),
            growing: None,
            crew: Crew::new(store, pool),
            space,
            only,
            gauge,
        })
    }
}

struct Bidirectional<K> {
    space: Arc<Space>,
    only: Option<Side>,
    sides: PerSide<Frontier<K>>,
    expanders: PerSide<Expanders<K>>,
    growing: Option<Growing<K>>,
    crew: Crew<K>,
    gauge: Arc<Gauge>,
}

struct Growing<K> {
    side: Side,
    growth: Growth<K>,
    seconds: f64,
}

impl<K: Key> Prover for Bidirectional<K> {
    fn save(&mut self, saver: &mut Saver) -> Result<SavedProver> {
        self.saved(saver)
    }

    fn load(&mut self, saved: &SavedProver, loader: &Loader) -> Result<()> {
        self.restore(saved, loader)
    }

    fn advance(&mut self, pace: &Pace) -> Result<Verdict> {
        loop {
            let mut growing = self.growing.take().unwrap_or_else(|| self.start_layer());
            let side = growing.side;
            match self.grow(&mut growing, pace) {
                Ok(Grown::Layer(layer)) if layer.is_empty() => return Ok(Verdict::Unsolvable),
                Ok(Grown::Layer(layer)) => self.record(growing, layer),
                unfinished => {
                    self.growing = Some(growing);
                    return Ok(match unfinished? {
                        Grown::Met(key) => self
                            .path_through(key, side, pace)?
                            .map_or(Verdict::Paused, Verdict::Optimal),
                        Grown::OutOfWork => Verdict::OutOfWork,
                        _ => Verdict::Paused,
                    });
                }
            }
            if pace.is_due() {
                return Ok(Verdict::Paused);
            }
        }
    }
}

impl<K: Key> Bidirectional<K> {
    /// Chooses by counts of states alone, so that the order never depends on the machine.
    fn start_layer(&self) -> Growing<K> {
        let unseeded = Side::BOTH
            .into_iter()
            .find(|&side| self.sides[side].layers().is_empty());
        let backward_is_cheaper =
            || self.sides.backward.next_cost() < self.sides.forward.next_cost();
        let cheaper = || {
            if backward_is_cheaper() {
                Side::Backward
            } else {
                Side::Forward
            }
        };
        let side = unseeded.or(self.only).unwrap_or_else(cheaper);
        let mut report = self.gauge.lock();
        report.growing = unseeded.is_none().then_some(side);
        self.gauge.reached.store(0, Relaxed);
        self.gauge.counted.store(0, Relaxed);
        Growing {
            side,
            growth: Growth::new(self.sides[side].bytes_per_parent),
            seconds: 0.0,
        }
    }

    fn grow(&mut self, growing: &mut Growing<K>, pace: &Pace) -> Result<Grown<K>> {
        let (started, side, before) = (Instant::now(), growing.side, growing.growth.expanded);
        self.sides[side].fold_small_layers(&mut self.crew)?;
        let sieve = Sieve {
            without: self.sides[side].seen_by_next(),
            meeting: self.sides[side.opposite()].layers().last(),
        };
        let reached = &self.gauge.reached;
        let Some(parents) = self.sides[side].layers().last() else {
            let store = Arc::clone(&self.crew.store);
            let parents =
                &TableWriter::write(&store, TableKind::Run, &[K::ZERO], self.crew.codec())?;
            let space = Arc::clone(&self.space);
            let recipe = Recipe {
                parents,
                sieve,
                most_parents: 1,
                pace,
                reached,
            };
            return growing.growth.advance(
                &recipe,
                &mut Expanders::new(move || space.roots(side)),
                &mut self.crew,
            );
        };
        let most_parents = pace
            .most_expanded
            .saturating_sub(self.gauge.lock().expanded() - before);
        let recipe = Recipe {
            parents,
            sieve,
            most_parents,
            pace,
            reached,
        };
        let grown = growing
            .growth
            .advance(&recipe, &mut self.expanders[side], &mut self.crew);

        growing.seconds += started.elapsed().as_secs_f64();
        let mut report = self.gauge.lock();
        report.sides[side].expanded += growing.growth.expanded - before;
        self.gauge.counted.store(growing.growth.expanded, Relaxed);
        self.gauge.reached.store(growing.growth.expanded, Relaxed);
        grown
    }

    fn record(&mut self, growing: Growing<K>, layer: Table<K>) {
        let Growing {
            side,
            growth,
            seconds,
        } = growing;
        // Whole microseconds keep the stored records short.
        let seconds = (seconds * 1e6).round() / 1e6;
        let mut report = self.gauge.lock();
        report.sides[side].layers.push(LayerReport {
            states: layer.len(),
            bytes: layer.bytes(),
            seconds,
        });
        self.sides[side].push(layer);
        self.sides[side].bytes_per_parent = growth.bytes_per_parent;
        report.growing = None;
        report.update_bound();
    }
}
