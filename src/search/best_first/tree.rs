//! One side's nodes, and the order in which they are taken.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashTable;

use super::{BestFirstSetup, Ranking};
use crate::board::{Position, Push, Side};
use crate::heuristics::{Evaluator, Maximum};
use crate::search::Metric;
use crate::search::layers::{Expander, collect_children};
use crate::store::{Key, Result, StoreError};
use crate::work::Limits;

/// The index of states is in parts, so that growing one neither stalls the search nor doubles it.
const PARTS: usize = 64;
const NO_PARENT: u32 = u32::MAX;

struct Node<K> {
    key: K,
    parent: u32,
    cost: u32,
}

pub enum Taken {
    Goal(Vec<Push>),
    /// Every state has been expanded.
    Nothing,
    More,
}

pub struct Tree<K> {
    pub side: Side,
    pub expanded: u64,
    pub lower_bound: u32,
    nodes: Vec<Node<K>>,
    index: Vec<HashTable<u32>>,
    /// By rank; of equals, the costliest so far and then the newest comes first.
    open: BinaryHeap<(Reverse<u32>, u32, u32)>,
    max_open: usize,
    /// The other side's roots, sorted.
    goals: Vec<K>,
    expander: Box<dyn Expander<K>>,
    heuristic: Maximum,
    position: Position,
}

/// All the children of `parent`; `None` if a stop came first.
fn children<K: Key>(
    expander: &mut dyn Expander<K>,
    parent: K,
    setup: &BestFirstSetup,
    limits: &Limits,
) -> Result<Option<Vec<K>>> {
    let capacity = (setup.memory_bytes / 8) as usize / size_of::<K>();
    let mut too_many = |_: &mut Vec<K>| Err(StoreError::MemoryLimit);
    collect_children(expander, &[parent], capacity, &mut too_many, limits)
}

impl<K: Key> Tree<K> {
    pub fn new(setup: &BestFirstSetup, side: Side) -> Result<Self> {
        let space = &setup.space;
        let roots = |side| {
            let unlimited = Limits::unlimited();
            let roots = children(&mut *space.roots(side), K::ZERO, setup, &unlimited);
            roots.map(|roots| roots.expect("nothing stops a search without limits"))
        };
        let mut tree = Self {
            side,
            expanded: 0,
            lower_bound: 0,
            nodes: Vec::new(),
            index: (0..PARTS).map(|_| HashTable::new()).collect(),
            open: BinaryHeap::new(),
            max_open: 0,
            goals: roots(side.opposite())?,
            expander: space.expander(side),
            heuristic: Maximum::new(&setup.heuristics, side, setup.cache_bytes),
            position: Position::default(),
        };
        if !tree.goals.is_empty() {
            roots(side)?.into_iter().try_for_each(|key| {
                tree.add(
                    setup,
                    Node {
                        key,
                        parent: NO_PARENT,
                        cost: 0,
                    },
                )
            })?;
        }
        tree.lower_bound = tree.open.peek().map_or(0, |&(Reverse(rank), ..)| rank);
        Ok(tree)
    }

    pub fn open_count(&self) -> usize {
        self.open.len()
    }

    pub fn nanoseconds_each(&self) -> u64 {
        self.expander.nanoseconds_each()
    }

    pub fn bytes(&self) -> u64 {
        // A slot of the index takes five bytes, and up to 2.3 slots serve a node.
        let nodes = self.nodes.len() * (size_of::<Node<K>>() + 12);
        (nodes + self.max_open * size_of::<[u32; 3]>() + size_of_val(self.goals.as_slice())) as u64
    }

    /// Expands up to `count` states.
    pub fn grow(&mut self, setup: &BestFirstSetup, count: u64, limits: &Limits) -> Result<Taken> {
        let until = self.expanded + count;
        while let Some(&(Reverse(rank), cost, number)) = self.open.peek() {
            let Node {
                key,
                parent,
                cost: min_cost,
            } = self.nodes[number as usize];
            if cost > min_cost {
                self.open.pop();
                continue;
            }
            if setup.ranking == Ranking::AStar {
                self.lower_bound = rank;
            }
            if !is_apart(setup, parent) && self.goals.binary_search(&key).is_ok() {
                return Ok(Taken::Goal(self.pushes_to(setup, number)));
            }
            let made = if self.expanded < until {
                children(&mut *self.expander, key, setup, limits)?
            } else {
                None
            };
            let Some(made) = made else {
                return Ok(Taken::More);
            };
            self.open.pop();
            self.expanded += 1;
            let boxes = |key: &K| key.with_low(setup.space.packing.player_bits, 0);
            for child in made {
                let counts = setup.counted == Metric::Moves || boxes(&child) != boxes(&key);
                self.add(
                    setup,
                    Node {
                        key: child,
                        parent: number,
                        cost: cost + u32::from(counts),
                    },
                )?;
            }
        }
        Ok(Taken::Nothing)
    }

    fn add(&mut self, setup: &BestFirstSetup, node: Node<K>) -> Result<()> {
        let (hash, nodes) = (node.key.hash(), &mut self.nodes);
        let part = &mut self.index[(hash >> 40) as usize % PARTS];
        let known = part
            .find(hash, |&number| nodes[number as usize].key == node.key)
            .copied();
        if known.is_some_and(|number| {
            setup.ranking == Ranking::Greedy || nodes[number as usize].cost <= node.cost
        }) {
            return Ok(());
        }
        setup
            .space
            .packing
            .unpack_into(&node.key, &mut self.position);
        let Some(h_value) = self.heuristic.evaluate(&self.position, u32::MAX) else {
            return Ok(());
        };
        let fresh = u32::try_from(nodes.len())
            .ok()
            .filter(|&number| number != NO_PARENT);
        let number = known.or(fresh).ok_or(StoreError::MemoryLimit)?;
        let rank = if setup.ranking == Ranking::AStar {
            node.cost + h_value
        } else {
            h_value
        };
        self.open.push((Reverse(rank), node.cost, number));
        self.max_open = self.max_open.max(self.open.len());
        if known.is_some() {
            nodes[number as usize] = node;
            return Ok(());
        }
        let is_indexed = !is_apart(setup, node.parent);
        nodes.push(node);
        if is_indexed {
            part.insert_unique(hash, number, |&number| nodes[number as usize].key.hash());
        }
        Ok(())
    }

    fn pushes_to(&self, setup: &BestFirstSetup, goal: u32) -> Vec<Push> {
        let path = std::iter::successors(self.nodes.get(goal as usize), |node| {
            self.nodes.get(node.parent as usize)
        });
        let mut keys: Vec<_> = path.map(|node| &node.key).collect();
        if self.side == Side::Forward {
            keys.reverse();
        }
        setup.space.pushes_along(keys.into_iter())
    }
}

/// A root that must be left is no goal, and the search may come back to its state.
fn is_apart(setup: &BestFirstSetup, parent: u32) -> bool {
    parent == NO_PARENT && setup.space.root_is_apart()
}
