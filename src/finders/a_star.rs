//! A* in memory, for pushes that cost less than the incumbent's.
//!
//! It keeps the nodes and their order. Its user makes the children and knows the goals.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::board::{Cell, Push};
use crate::level::Direction;

#[derive(Clone, Copy)]
pub struct Node<S> {
    pub state: S,
    pub cost: u64,
    pub parent: u32,
    /// The push from the parent, which leaves the player on `push.from`.
    pub push: Push,
}

#[derive(Default)]
pub struct AStar<S> {
    pub nodes: Vec<Node<S>>,
    min_cost: FxHashMap<S, u64>,
    /// By cost plus heuristic; of equals, the newest comes first.
    open: BinaryHeap<(Reverse<u64>, u32)>,
    pub upper_bound: u64,
    best: Option<u32>,
}

impl<S: Copy + Eq + Hash> AStar<S> {
    /// Starts from `state`, and keeps only the buffers of the search before.
    pub fn start(&mut self, state: S, player: Cell, upper_bound: u64) {
        self.nodes.clear();
        self.min_cost.clear();
        self.open.clear();
        (self.upper_bound, self.best) = (upper_bound, None);
        self.open.push((Reverse(0), 0));
        self.nodes.push(Node {
            state,
            cost: 0,
            parent: u32::MAX,
            push: Push {
                from: player,
                direction: Direction::Left,
            },
        });
    }

    /// The next node to expand, with its number; `None` once none can beat the upper bound.
    pub fn pop(&mut self) -> Option<(u32, Node<S>)> {
        loop {
            let (_, number) = self.open.pop().filter(|(f, _)| f.0 < self.upper_bound)?;
            let node = self.nodes[number as usize];
            let least = self.min_cost.get(&node.state);
            if least.is_none_or(|&least| node.cost <= least) {
                return Some((number, node));
            }
        }
    }

    /// Adds `node` if it is the cheapest way to its state. No goal through it costs under `f`.
    #[inline]
    pub fn add(&mut self, node: Node<S>, f: u64) -> bool {
        let is_cheapest = self.is_cheapest(node.state, node.cost);
        if is_cheapest {
            self.open.push((Reverse(f), self.nodes.len() as u32));
            self.nodes.push(node);
        }
        is_cheapest
    }

    /// Notes the cost if it is.
    pub fn is_cheapest(&mut self, state: S, cost: u64) -> bool {
        match self.min_cost.entry(state) {
            Entry::Occupied(known) if *known.get() <= cost => return false,
            entry => entry.insert_entry(cost),
        };
        true
    }

    /// Takes the node at `number` as the best goal, if it is.
    pub fn offer_goal(&mut self, number: u32, cost: u64) {
        if cost < self.upper_bound {
            (self.upper_bound, self.best) = (cost, Some(number));
        }
    }

    /// The pushes to the best goal, if one has beaten the incumbent.
    pub fn best_pushes(&self) -> Option<Vec<Push>> {
        let earlier = |node: &&Node<S>| self.nodes.get(node.parent as usize);
        let path = std::iter::successors(self.nodes.get(self.best? as usize), earlier);
        let mut pushes: Vec<_> = path.map(|node| node.push).collect();
        pushes.pop();
        pushes.reverse();
        Some(pushes)
    }
}
