//! A finder: breadth-first search that keeps only the most promising states of each layer.
//!
//! It proves nothing. States are ranked by the targets filled in order, the regions into which the
//! boxes cut the floor, and the nearest box. The lower bound sorts them into classes by the pushes
//! that they have wasted; most of the beam goes to the best class, and some to the next few.

mod fill_order;

use std::sync::{Arc, Mutex};

use fill_order::FillOrder;
use hashbrown::HashTable;

use crate::board::{Push, Side};
use crate::search::Space;
use crate::search::filter::Judge;
use crate::search::layers::{Expander, all_children};
use crate::store::{Key, KeyTask, Result, with_key};
use crate::work::{Limits, ThreadPool};

/// What a state that stays in the beam takes in memory, for each byte of its key.
pub const BEAM_BYTES_PER_KEY_BYTE: u64 = 5;
const KEYS_PER_SHARE: usize = 128;

pub struct BeamSetup {
    pub space: Arc<Space>,
    pub side: Side,
    pub judge: Arc<Judge>,
    pub reorders: bool,
    pub width: usize,
    /// The longest solution that is of use.
    pub max_pushes: u32,
    /// No solution is shorter, so there is no telling apart the states that promise this or less.
    pub min_pushes: u32,
    /// Varies the ranking from one beam to the next.
    pub variant: u64,
    pub threads: usize,
    pub pool: Arc<ThreadPool>,
}

pub enum Sweep {
    /// A layer was made from this many states.
    Expanded(u64),
    Found(Vec<Push>),
    /// The beam died out.
    Ended,
    Stopped,
}

/// A beam on keys of any width.
pub trait Beam: Send {
    fn advance(&mut self, limits: &Limits) -> Result<Sweep>;
}

pub fn beam(setup: BeamSetup) -> Box<dyn Beam> {
    with_key(setup.space.packing.key_bits(), setup)
}

impl KeyTask for BeamSetup {
    type Output = Box<dyn Beam>;

    fn run<K: Key>(self) -> Self::Output {
        Box::new(Layers::<K> {
            order: FillOrder::new(&self.judge.bounds.geometry),
            expander: self.space.expander_with(self.side, self.reorders),
            layers: Vec::new(),
            seen: HashTable::new(),
            goals: Vec::new(),
            setup: self,
        })
    }
}

struct Layers<K> {
    setup: BeamSetup,
    order: FillOrder,
    expander: Box<dyn Expander<K>>,
    /// Each is sorted.
    layers: Vec<Vec<K>>,
    seen: HashTable<K>,
    goals: Vec<K>,
}

/// Less is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ranked<K> {
    promised: u32,
    rank: u64,
    key: K,
}

impl<K: Key> Beam for Layers<K> {
    fn advance(&mut self, limits: &Limits) -> Result<Sweep> {
        let BeamSetup { space, side, .. } = &self.setup;
        let roots = |side| all_children(&mut *space.roots(side), &[K::ZERO]);
        let mut children = match self.layers.last() {
            Some(parents) => all_children(&mut *self.expander, parents)?,
            None => {
                self.goals = roots(side.opposite())?;
                roots(*side)?
            }
        };
        if let Some(&goal) = children
            .iter()
            .find(|key| self.goals.binary_search(key).is_ok())
        {
            return self.pushes_to(goal).map(Sweep::Found);
        }
        children.retain(|key| self.seen.find(key.hash(), |other| other == key).is_none());
        let Some(ranked) = self.rank(&children, limits)? else {
            return Ok(Sweep::Stopped);
        };
        let layer = select(ranked, self.setup.width);
        if layer.is_empty() {
            return Ok(Sweep::Ended);
        }
        for key in &layer {
            self.seen.insert_unique(key.hash(), *key, K::hash);
        }
        self.layers.push(layer);
        Ok(Sweep::Expanded(
            self.layers.iter().nth_back(1).map_or(0, Vec::len) as u64,
        ))
    }
}

impl<K: Key> Layers<K> {
    /// `None` if a stop came first.
    fn rank(&mut self, keys: &[K], limits: &Limits) -> Result<Option<Vec<Ranked<K>>>> {
        let (setup, order, depth) = (&self.setup, &self.order, self.layers.len() as u32);
        let geometry = &setup.judge.bounds.geometry;
        // One more push is needed at least, or the state would be a goal.
        let Some(room) = setup.max_pushes.checked_sub(depth).filter(|&room| room > 0) else {
            return Ok(Some(Vec::new()));
        };
        let all = Mutex::new(Some(Vec::new()));
        let share = keys.len().div_ceil(setup.threads).max(KEYS_PER_SHARE);
        setup
            .pool
            .for_each(keys.chunks(share), setup.threads, |keys| {
                let (mut ranked, mut left) = (Vec::new(), keys.iter());
                let is_whole = setup.judge.each(keys, room, limits, |position, estimate| {
                    let (Some(&key), Some(estimate)) =
                        (left.next(), estimate.filter(|&estimate| estimate <= room))
                    else {
                        return;
                    };
                    let (unfilled, nearest) = order.remaining(geometry, position);
                    let regions = geometry
                        .wide
                        .regions(geometry.wide.floor ^ geometry.wide.set(&position.boxes))
                        .count();
                    let (unfilled, regions, nearest) =
                        (unfilled as u64, regions as u64, u64::from(nearest));
                    let merit = match setup.variant % 3 {
                        0 => (unfilled << 8 | regions) << 16 | nearest,
                        1 => (regions << 8 | unfilled) << 16 | nearest,
                        _ => (unfilled + regions) << 16,
                    };
                    let luck = (key.hash() ^ setup.variant).hash() >> 40;
                    ranked.push(Ranked {
                        promised: (depth + estimate).max(setup.min_pushes),
                        rank: merit << 24 | luck,
                        key,
                    });
                });
                let mut all = all.lock().expect("no worker panics");
                *all = all.take().filter(|_| is_whole).map(|mut all| {
                    all.append(&mut ranked);
                    all
                });
            });
        Ok(all.into_inner().expect("no worker panics"))
    }

    /// `goal` is a child of the last layer.
    fn pushes_to(&self, goal: K) -> Result<Vec<Push>> {
        let BeamSetup { space, side, .. } = &self.setup;
        let mut undo = space.expander::<K>(side.opposite());
        let mut path = vec![goal];
        for layer in self.layers.iter().rev() {
            let parents = all_children(&mut *undo, &path[path.len() - 1..])?;
            path.extend(
                parents
                    .into_iter()
                    .find(|key| layer.binary_search(key).is_ok()),
            );
        }
        if *side == Side::Forward {
            path.reverse();
        }
        Ok(space.pushes_along(path.iter()))
    }
}

/// Gives each class, from the best, half of the room that is left.
fn select<K: Key>(mut ranked: Vec<Ranked<K>>, width: usize) -> Vec<K> {
    ranked.sort_unstable();
    let (mut kept, mut passed_over) = (Vec::new(), Vec::new());
    for class in ranked.chunk_by(|a, b| a.promised.div_ceil(2) == b.promised.div_ceil(2)) {
        let (taken, rest) = class.split_at(class.len().min((width - kept.len()).div_ceil(2)));
        kept.extend(taken.iter().map(|state| state.key));
        passed_over.extend(rest.iter().take(width).map(|state| state.key));
    }
    kept.extend(passed_over.into_iter().take(width - kept.len()));
    kept.sort_unstable();
    kept
}
