//! One side's layers.

use crate::store::{Key, Table};

/// Reading this many old states costs about as much as expanding one.
const SIFTED_PER_EXPANDED: u64 = 64;

pub struct Frontier<K> {
    /// The states at each depth.
    pub layers: Vec<Table<K>>,
    /// What the last layer wrote for each parent, as a guide for the next.
    pub bytes_per_parent: f64,
}

impl<K: Key> Frontier<K> {
    pub fn new() -> Self {
        Self {
            layers: Vec::new(),
            bytes_per_parent: 0.0,
        }
    }

    pub fn push(&mut self, layer: Table<K>, bytes_per_parent: f64) {
        self.layers.push(layer);
        self.bytes_per_parent = bytes_per_parent;
    }

    /// The layers that a child may repeat, the latest first. A push changes the colour of one
    /// box's square, so a state can only come back after an even number of them.
    pub fn same_parity_as_next(&self) -> impl Iterator<Item = &Table<K>> {
        self.layers.iter().rev().skip(1).step_by(2)
    }

    pub fn next_cost(&self) -> u64 {
        let sifted: u64 = self.same_parity_as_next().map(Table::len).sum();
        self.layers.last().map_or(0, Table::len) + sifted / SIFTED_PER_EXPANDED
    }
}
