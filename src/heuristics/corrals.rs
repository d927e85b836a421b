//! What it costs to open a corral, learned by a small search when the corral is first met.
//!
//! Take the boxes in and around a corral, and remove all others. An A* search then pushes those
//! boxes alone. A box that no longer borders on a shut area leaves the search, at what it would
//! cost alone under the [dual values](super::geometry::DualValues). If no way is left for all to
//! leave or to reach goals, the state is dead. Else the least f-value on the open list is a lower
//! bound on the group's cost, also when the search is cut short. What that is beyond the boxes
//! alone is a penalty, which adds up with the patterns that share no box with it.
//!
//! Admissible: taking boxes away never makes a level harder. A penalty depends on its corral
//! alone, so the cache never changes a result.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::geometry::{CellSet, Geometry, WideBoard};
use super::patterns::{PatternDatabase, Penalties, SharedPatterns};
use super::{Evaluator, Heuristic, Setup};
use crate::board::{Cell, Position, Side, WALL};
use crate::level::Direction;

const MAX_BOXES: usize = 9;
/// Smaller groups are left to the patterns.
const MIN_BOXES: usize = 3;
const MAX_EXPANDED: usize = 60;
/// With the hash table's own share, at its emptiest and while it grows.
const BYTES_PER_CORRAL: usize = 4 * (size_of::<Group>() + 2);

/// Some boxes, in a fixed order and then `WALL`, and a cell of the player's region.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Group {
    cells: [Cell; MAX_BOXES],
    player: Cell,
}

impl Group {
    /// `None` if there are too many.
    fn of(wide: &WideBoard, boxes: CellSet, player: Cell) -> Option<Self> {
        let mut cells = [WALL; MAX_BOXES];
        for (index, cell) in wide.cells_of(boxes).enumerate() {
            *cells.get_mut(index)? = cell;
        }
        Some(Self { cells, player })
    }

    fn boxes(&self) -> &[Cell] {
        &self.cells[..self.cells.partition_point(|&cell| cell != WALL)]
    }
}

struct Corrals {
    patterns: SharedPatterns,
    adds_penalties: bool,
}

pub fn heuristic(setup: &Setup) -> Option<Box<dyn Heuristic>> {
    let corrals = Corrals {
        patterns: setup.patterns.clone(),
        adds_penalties: setup.config.corral_penalties,
    };
    setup
        .config
        .corral_deadlocks
        .then(|| Box::new(corrals) as _)
}

impl Heuristic for Corrals {
    fn name(&self) -> &'static str {
        "corrals"
    }

    fn evaluator(&self, side: Side, cache_bytes: usize) -> Option<Box<dyn Evaluator>> {
        let evaluator =
            CorralEvaluator::new(self.patterns.of(side), self.adds_penalties, cache_bytes);
        // Pulls open a corral from outside at once, so there is nothing to learn of them.
        (side == Side::Forward).then(|| Box::new(evaluator) as _)
    }
}

#[derive(Clone)]
pub struct CorralEvaluator {
    patterns: Arc<PatternDatabase>,
    /// Without this, corrals only tell deadlocks.
    adds_penalties: bool,
    cache: CorralCache,
    penalties: Penalties,
}

impl CorralEvaluator {
    pub fn new(patterns: Arc<PatternDatabase>, adds_penalties: bool, cache_bytes: usize) -> Self {
        Self {
            patterns,
            adds_penalties,
            cache: CorralCache {
                learned: FxHashMap::default(),
                max_learned: cache_bytes / BYTES_PER_CORRAL,
                search: Opening::default(),
                found: Vec::new(),
            },
            penalties: Penalties::default(),
        }
    }
}

impl Evaluator for CorralEvaluator {
    fn evaluate(&mut self, position: &Position, _: u32) -> Option<u32> {
        let corrals = self.cache.corrals_of(&self.patterns, position)?;
        // Without a corral's penalty, the sum below is the patterns' own value.
        if corrals.is_empty() || !self.adds_penalties {
            return Some(0);
        }
        self.patterns
            .find(&position.boxes, position.player, &mut self.penalties)?;
        for (group, penalty) in corrals {
            self.patterns
                .add_group(group.boxes(), *penalty, &mut self.penalties);
        }
        let Geometry { duals, places, .. } = &*self.patterns.geometry;
        duals.bound(places, position, self.penalties.best())
    }
}

#[derive(Clone)]
struct CorralCache {
    /// Each corral's penalty; `None` if it is dead.
    learned: FxHashMap<Group, Option<u8>>,
    max_learned: usize,
    search: Opening,
    found: Vec<(Group, u8)>,
}

impl CorralCache {
    /// The corrals that have a penalty, with no box in two of them. `None` if one is dead.
    fn corrals_of(
        &mut self,
        patterns: &PatternDatabase,
        position: &Position,
    ) -> Option<&[(Group, u8)]> {
        self.found.clear();
        let wide = &patterns.geometry.wide;
        let boxes = wide.set(&position.boxes);
        let region = wide.region(wide.floor ^ boxes, position.player);
        let unreached = wide.floor ^ region;
        let (mut left, mut charged) = (unreached ^ boxes, CellSet::EMPTY);
        while !left.is_empty() {
            let area = wide.first_region(left);
            // Areas and boxes that touch are taken together, or else only what is nearest.
            let whole = wide.flood(area, unreached);
            let fence = wide.around(area) & boxes;
            let choices = [whole & boxes, fence | wide.around(fence) & boxes, fence];
            let taken = choices.iter().position(|set| set.len() <= MAX_BOXES);
            left = left & !if taken == Some(0) { whole } else { area };
            let Some(members) = taken.map(|taken| choices[taken]) else {
                continue;
            };
            let beside = wide.cells_of(wide.around(members) & region).next();
            let group = Group::of(wide, members, beside.unwrap_or(position.player));
            let Some(group) = group.filter(|_| members.len() >= MIN_BOXES) else {
                continue;
            };
            let penalty = self.penalty(patterns, group)?;
            if penalty > 0 && !members.meets(charged) {
                charged = charged | members;
                self.found.push((group, penalty));
            }
        }
        Some(&self.found)
    }

    fn penalty(&mut self, patterns: &PatternDatabase, group: Group) -> Option<u8> {
        if let Some(&penalty) = self.learned.get(&group) {
            return penalty;
        }
        if self.learned.len() >= self.max_learned {
            self.learned.clear();
        }
        let penalty = self.search.penalty(patterns, group);
        self.learned.insert(group, penalty);
        penalty
    }
}

/// The search that opens one corral, with its buffers.
#[derive(Clone, Default)]
struct Opening {
    /// By f-value, and of equals the one with the highest cost so far.
    open: BinaryHeap<(Reverse<u32>, u32, Group)>,
    min_cost: FxHashMap<Group, u32>,
    penalties: Penalties,
}

impl Opening {
    /// `None` if the corral is dead.
    fn penalty(&mut self, patterns: &PatternDatabase, group: Group) -> Option<u8> {
        let wide = &patterns.geometry.wide;
        self.open.clear();
        self.min_cost.clear();
        let alone = cost_alone(patterns, wide.set(group.boxes()), group.player)?;
        self.arrive(patterns, wide.set(group.boxes()), group.player, 0);
        let (mut proved, mut expanded) = (alone, 0);
        loop {
            let (Reverse(f_value), cost, group) = self.open.pop()?;
            proved = proved.max(f_value);
            let boxes = wide.set(group.boxes());
            if expanded == MAX_EXPANDED || !boxes.meets(!wide.targets) {
                return Some((proved - alone).min(u32::from(u8::MAX) - 1) as u8);
            }
            if self.min_cost[&group] == cost {
                expanded += 1;
                self.expand(patterns, group, boxes, cost);
            }
        }
    }

    fn expand(&mut self, patterns: &PatternDatabase, group: Group, boxes: CellSet, cost: u32) {
        let (board, wide) = (&patterns.geometry.board, &patterns.geometry.wide);
        let region = wide.region(wide.floor ^ boxes, group.player);
        for &from in group.boxes() {
            let allowed = Direction::ALL
                .into_iter()
                .filter(|&direction| wide.can_move(from, direction));
            for push in allowed.filter_map(|direction| Side::Forward.shift(board, from, direction))
            {
                if wide.has(&region, push.stands) && !wide.has(&boxes, push.to) {
                    self.arrive(patterns, boxes ^ wide.set(&[from, push.to]), from, cost + 1);
                }
            }
        }
    }

    /// Opens the state, less the boxes that leave, unless it is dead or known as cheaply.
    fn arrive(
        &mut self,
        patterns: &PatternDatabase,
        boxes: CellSet,
        player: Cell,
        cost: u32,
    ) -> Option<()> {
        let wide = &patterns.geometry.wide;
        if wide.frozen(boxes).meets(!wide.targets) {
            return None;
        }
        let region = wide.region(wide.floor ^ boxes, player);
        let unreached = wide.floor ^ region;
        let staying = wide.flood(unreached ^ boxes, unreached) & boxes;
        let cost = cost + cost_alone(patterns, boxes ^ staying, player)?;
        let group = Group::of(wide, staying, wide.cells_of(region).next()?)?;
        match self.min_cost.entry(group) {
            Entry::Occupied(known) if *known.get() <= cost => return None,
            entry => entry.insert_entry(cost),
        };
        let penalty = patterns.penalty(group.boxes(), player, &mut self.penalties)?;
        let f_value = cost + cost_alone(patterns, staying, player)? + penalty;
        self.open.push((Reverse(f_value), cost, group));
        Some(())
    }
}

fn cost_alone(patterns: &PatternDatabase, boxes: CellSet, player: Cell) -> Option<u32> {
    let geometry = &patterns.geometry;
    let cost = |cell| geometry.duals.alone(geometry.places.of(cell, player));
    geometry.wide.cells_of(boxes).map(cost).sum()
}
