//! Dual values of the targets, so that boxes can be costed alone, or in small groups, and added up.
//!
//! Let a box pay the value of the target that it ends on. A solution fills each target once, so its
//! moves are what all the boxes pay, less the sum of the values. Letting each box choose its
//! cheapest target can only lower that, so any values give an admissible heuristic. The matching's
//! dual values at the side's source make it equal the matching there. The idea is from tkwa's
//! goal-priced pattern databases.

use super::distances::{Distances, Place, Places};
use crate::board::{Board, Cell, Position, Side, UNREACHABLE};

/// Keeps the values in a small range on levels where some target is all but out of reach.
const MAX_VALUE: i32 = 1000;

pub struct DualValues {
    pub values: Vec<u16>,
    sum: i64,
    /// For each place, the least of distance plus value.
    alone: Vec<u16>,
}

impl DualValues {
    pub fn new(distances: &Distances, target_values: &[i32]) -> Self {
        let in_range = |value: &i32| (-value).clamp(0, MAX_VALUE) as u16;
        let values: Vec<u16> = target_values.iter().map(in_range).collect();
        let cheapest = |row: &[u16]| {
            let costs = row.iter().zip(&values).map(|(a, b)| a.saturating_add(*b));
            costs.min().unwrap_or(UNREACHABLE)
        };
        Self::with(distances.rows().map(cheapest).collect(), values)
    }

    /// For pushes onto any `targets`, on a board of any size. A place is then just a cell.
    pub fn by_cell(board: &Board, targets: &[Cell], values: Vec<u16>) -> Self {
        let ends = values.iter().copied().zip(targets.iter().copied());
        Self::with(Side::Forward.costs_to(board, ends.collect()), values)
    }

    fn with(alone: Vec<u16>, values: Vec<u16>) -> Self {
        let sum = values.iter().copied().map(i64::from).sum();
        Self { values, sum, alone }
    }

    /// `None` if no target can be reached.
    #[inline(always)]
    pub fn alone(&self, place: Place) -> Option<u32> {
        let cost = self.alone[place];
        (cost != UNREACHABLE).then_some(cost.into())
    }

    /// The bound for boxes on `places`, which may be below zero.
    #[inline(always)]
    pub fn total(&self, places: impl Iterator<Item = Place>) -> Option<i64> {
        let paid: Option<u32> = places.map(|place| self.alone(place)).sum();
        Some(i64::from(paid?) - self.sum)
    }

    /// `penalty` is what groups of the boxes cost beyond their members alone.
    pub fn bound(&self, places: &Places, position: &Position, penalty: u32) -> Option<u32> {
        let place = |&cell: &Cell| places.of(cell, position.player);
        let total = self.total(position.boxes.iter().map(place))?;
        Some((total + i64::from(penalty)).max(0) as u32)
    }
}
