//! The prover: breadth-first search from both ends, over sorted layers.
//!
//! Each side keeps all its layers, and each new layer is tested against the other side's last.
//! With the sides at depths `f` and `b` and no meeting so far, no solution has `f + b` edges or
//! fewer, since its state after `f` edges would be in both last layers. So the first meeting is
//! optimal, and a side that runs out proves that there is no solution.

mod path;
mod round;
mod saved;
mod sharing;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Instant;

pub(super) use path::broken_path;
pub use round::{FILTERED_WORK, Restriction, Round};
pub use saved::SavedProver;
pub use sharing::followers_prover;

use super::chooser::Corridor;
use super::distributed::{Followers, Moves, Tie};
use super::filter::Tally;
use super::layers::{
    Expanders, Frontier, Grown, Growth, MergeRules, Recipe, Sharing, Within, Workers,
};
use super::report::LayerReport;
use super::{LowerBound, Space, Statistics};
use crate::board::{PerSide, Position, Push, Side};
use crate::store::{
    Key, KeyRange, KeyTask, Loader, Result, Saver, Store, Table, TableKind, TableWriter, with_key,
};
use crate::work::{Limits, ThreadPool};

pub enum Verdict {
    /// The pushes of a solution that none beats.
    Optimal(Vec<Push>),
    /// The pushes of some solution, from a search that proves nothing.
    Found(Vec<Push>),
    Unsolvable,
    /// A round has proved that every solution is longer than its bound.
    Exceeded(LowerBound),
    /// A search that proves nothing has ended without a solution.
    GaveUp,
    /// The limits asked for a pause or a stop.
    Paused,
    OutOfWork,
}

pub enum Collected {
    Corridor(Corridor),
    Paused,
}

pub struct ProverSetup {
    pub space: Arc<Space>,
    /// The one side that may grow, if not both.
    pub only: Option<Side>,
    pub store: Arc<Store>,
    pub pool: Arc<ThreadPool>,
    pub statistics: Arc<Statistics>,
    pub followers: Option<Arc<Followers>>,
}

/// A prover on keys of any width.
pub trait Prover: Send {
    /// Searches on. After a pause or a limit it can be called again.
    fn advance(&mut self, limits: &Limits) -> Result<Verdict>;
    /// The bound must not rise, unless [`Self::restart`] comes first.
    fn set_round(&mut self, round: Round);
    /// Drops every layer.
    fn restart(&mut self);
    /// Frees the workers' buffers for another layered search. They come back when they are needed.
    fn release_buffers(&mut self);
    /// The share of its new states that this round dropped for its bound, if it is known.
    fn share_too_far(&self) -> Option<f64>;
    /// How many ranks its layers have grown large enough for.
    fn ranks(&self) -> u64;
    /// After a solution of at least one push, turns from proving to [`Self::collect_meeting`].
    fn start_collecting(&mut self);
    /// Finishes the layer that met, for all its meetings, and then gives up the layers.
    fn collect_meeting(&mut self, limits: &Limits) -> Result<Collected>;
    /// Shows `visit` each state of the finished layers with its side and depth, while it returns
    /// true. Says whether it has seen them all.
    fn visit_states(
        &mut self,
        visit: &mut dyn FnMut(Side, usize, &Position) -> bool,
    ) -> Result<bool>;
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
            statistics,
            followers,
        } = self;
        let expanders = |side, reorders| sharing::expanders(&space, Moves { side, reorders });
        Box::new(Bidirectional::<K> {
            sides: PerSide::from_fn(|side| {
                Frontier::new(
                    space.period(side),
                    side == Side::Forward && space.root_is_apart(),
                )
            }),
            expanders: PerSide::from_fn(|side| expanders(side, false)),
            reordering: expanders(Side::Forward, true),
            round: Round::default(),
            tallies: PerSide::default(),
            growing: None,
            workers: Workers::new(store, pool),
            space,
            only,
            statistics,
            followers,
            tie: Tie::default(),
        })
    }
}

struct Bidirectional<K> {
    space: Arc<Space>,
    only: Option<Side>,
    sides: PerSide<Frontier<K>>,
    expanders: PerSide<Expanders<K>>,
    /// For the forward side, in a round that reorders.
    reordering: Expanders<K>,
    round: Round,
    tallies: PerSide<Tally>,
    growing: Option<Growing<K>>,
    workers: Workers<K>,
    statistics: Arc<Statistics>,
    followers: Option<Arc<Followers>>,
    tie: Tie,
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

    fn set_round(&mut self, round: Round) {
        self.round = round;
    }

    fn restart(&mut self) {
        self.drop_layers();
    }

    fn release_buffers(&mut self) {
        self.workers.release_buffers();
    }

    fn share_too_far(&self) -> Option<f64> {
        round::share_too_far(&self.tallies)
    }

    fn ranks(&self) -> u64 {
        self.tie.ranks()
    }

    fn visit_states(
        &mut self,
        visit: &mut dyn FnMut(Side, usize, &Position) -> bool,
    ) -> Result<bool> {
        let (mut position, mut goes_on) = (Position::default(), true);
        for side in Side::BOTH {
            for (depth, layer) in self.sides[side].layers().iter().enumerate() {
                layer.scan(&KeyRange::ALL, self.workers.codec(), |keys| {
                    goes_on = goes_on
                        && keys.iter().all(|key| {
                            self.space.packing.unpack_into(key, &mut position);
                            visit(side, depth, &position)
                        });
                })?;
                if !goes_on {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn start_collecting(&mut self) {
        // None of the finished keys met.
        self.growing
            .iter_mut()
            .for_each(|growing| growing.growth.forget_finished());
    }

    fn collect_meeting(&mut self, limits: &Limits) -> Result<Collected> {
        let mut growing = self.growing.take().unwrap_or_else(|| self.start_layer());
        // The layer's parents were all expanded once, so a further pass is no new work.
        match self.grow(
            &mut growing,
            true,
            &Limits {
                max_expanded: u64::MAX,
                ..*limits
            },
        ) {
            Ok(Grown::Layer(meeting)) if meeting.is_empty() => Err(broken_path()),
            Ok(Grown::Layer(meeting)) => Ok(Collected::Corridor(
                self.take_corridor(growing.side, meeting),
            )),
            unfinished => {
                self.growing = Some(growing);
                unfinished.map(|_| Collected::Paused)
            }
        }
    }

    fn advance(&mut self, limits: &Limits) -> Result<Verdict> {
        loop {
            if let Some(verdict) = self.verdict_at_bound() {
                return Ok(verdict);
            }
            let mut growing = self.growing.take().unwrap_or_else(|| self.start_layer());
            let side = growing.side;
            match self.grow(&mut growing, false, limits) {
                Ok(Grown::Layer(layer)) if layer.is_empty() => {
                    return Ok(self.verdict_on_running_out(side));
                }
                Ok(Grown::Layer(layer)) => self.record(growing, layer),
                unfinished => {
                    self.growing = Some(growing);
                    return Ok(match unfinished? {
                        Grown::Met(key) => self
                            .path_through(key, side, limits)?
                            .map_or(Verdict::Paused, |pushes| {
                                self.round.verdict_on_meeting(pushes)
                            }),
                        Grown::OutOfWork => Verdict::OutOfWork,
                        _ => Verdict::Paused,
                    });
                }
            }
            if limits.is_due() || self.statistics.is_above_ceiling() {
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
        let leaving = self.is_at_root_apart().then_some(Side::Forward);
        let cheaper = || {
            Side::BOTH
                .into_iter()
                .min_by_key(|&side| self.sides[side].next_cost())
        };
        let side = unseeded
            .or(leaving)
            .or(self.only)
            .or_else(cheaper)
            .unwrap_or(Side::Forward);
        Growing {
            side,
            growth: Growth::new(self.sides[side].bytes_per_parent),
            seconds: 0.0,
        }
    }

    /// Whether the forward side has yet to leave a solved start. Until it has, nothing can meet.
    fn is_at_root_apart(&self) -> bool {
        self.space.root_is_apart() && self.sides.forward.layers().len() <= 1
    }

    /// With `collect`, the layer keeps only the states that meet the other side.
    fn grow(
        &mut self,
        growing: &mut Growing<K>,
        collect: bool,
        limits: &Limits,
    ) -> Result<Grown<K>> {
        let (started, side) = (Instant::now(), growing.side);
        self.sides[side].fold_small_layers(&mut self.workers)?;
        let shared = self.share(growing)?;
        let meeting = self.sides[side.opposite()].layers().last();
        let Some(parents) = self.sides[side].layers().last() else {
            let rules = MergeRules {
                meeting: meeting.filter(|_| !self.is_at_root_apart()),
                ..MergeRules::open()
            };
            let store = Arc::clone(&self.workers.store);
            let parents =
                &TableWriter::write(&store, TableKind::Run, &[K::ZERO], self.workers.codec())?;
            let space = Arc::clone(&self.space);
            let reached = AtomicU64::new(0);
            let recipe = Recipe {
                rules,
                ..Recipe::of_children(parents, limits, &reached)
            };
            return growing.growth.advance(
                &recipe,
                &mut Expanders::new(move || space.folded(space.roots(side))),
                &mut self.workers,
            );
        };
        let rules = if collect {
            MergeRules {
                within: meeting.map(|table| Within {
                    table,
                    extra_bits: 0,
                }),
                ..MergeRules::open()
            }
        } else {
            MergeRules {
                without: self.sides[side].seen_by_next(),
                filter: self.round.filter(
                    side,
                    self.sides[side].layers().len(),
                    &self.tallies[side],
                    &self.space.packing,
                ),
                meeting,
                ..MergeRules::open()
            }
        };
        let reorders = self.round.reorders && side == Side::Forward;
        let sharing = shared.map(|search| Sharing {
            search,
            moves: Moves { side, reorders },
            grandparents: self.sides[side].grandparents(),
        });
        let expanders = if reorders {
            &mut self.reordering
        } else {
            &mut self.expanders[side]
        };
        let grown = self.statistics.count(
            side,
            &mut growing.growth,
            limits,
            |growth, max_parents, reached| {
                let recipe = Recipe {
                    parents,
                    rules,
                    max_parents,
                    limits,
                    reached,
                    sharing,
                };
                growth.advance(&recipe, expanders, &mut self.workers)
            },
        );
        growing.seconds += started.elapsed().as_secs_f64();
        grown
    }

    /// The forward layers, the meeting, and the backward layers from the deepest.
    fn take_corridor(&mut self, grown: Side, meeting: Table<K>) -> Corridor {
        let mut layers = PerSide::from_fn(|side| self.sides[side].take_layers());
        layers[grown.opposite()].pop();
        let PerSide { forward, backward } = layers;
        let index = forward.len();
        let layers = forward
            .into_iter()
            .chain([meeting])
            .chain(backward.into_iter().rev());
        Corridor {
            layers: layers.map(Into::into).collect(),
            meeting: index,
        }
    }

    fn record(&mut self, growing: Growing<K>, layer: Table<K>) {
        let Growing {
            side,
            growth,
            seconds,
        } = growing;
        // Whole microseconds keep the stored records short.
        let seconds = (seconds * 1e6).round() / 1e6;
        let mut report = self.statistics.lock();
        report.sides[side].layers.push(LayerReport {
            states: layer.len(),
            bytes: layer.bytes(),
            seconds,
        });
        self.sides[side].push(layer);
        self.sides[side].bytes_per_parent = growth.bytes_per_parent;
        report.growing = None;
        report.update_bound();
        drop(report);
        self.statistics.note_raise();
    }
}
