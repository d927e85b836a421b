//! Targets with fees, so that boxes can be costed alone, or in small groups, and then added up.
//!
//! Charge a box a fee for the target that it ends on. A solution fills each target once, so its
//! moves are what all the boxes pay, less the sum of the fees. Letting each box choose its cheapest
//! target can only lower that. Any fees are sound; the matching's dual values at the side's source
//! make the bound equal the matching there. The idea is from tkwa's goal-priced pattern databases.

use super::distances::{Distances, Place, Places};
use crate::board::{Position, UNREACHABLE};

/// Keeps the fees in a small range on levels where some target is all but out of reach.
const MAX_FEE: i32 = 1000;

pub struct DualValues {
    pub values: Vec<u16>,
    all_fees: u32,
    /// For each place, the least of distance plus fee.
    alone: Vec<u16>,
}

impl DualValues {
    pub fn new(distances: &Distances, target_values: &[i32]) -> Self {
        let values: Vec<u16> = target_values
            .iter()
            .map(|value| (-value).clamp(0, MAX_FEE) as u16)
            .collect();
        let cheapest = |row: &[u16]| {
            row.iter()
                .zip(&values)
                .map(|(distance, fee)| distance.saturating_add(*fee))
                .min()
                .unwrap_or(UNREACHABLE)
        };
        Self {
            alone: distances.rows().map(cheapest).collect(),
            all_fees: values.iter().copied().map(u32::from).sum(),
            values,
        }
    }

    /// `None` if no target can be reached.
    #[inline(always)]
    pub fn alone(&self, place: Place) -> Option<u32> {
        Some(self.alone[place])
            .filter(|&price| price != UNREACHABLE)
            .map(u32::from)
    }

    /// `gain` is what groups of the boxes cost beyond their members alone.
    pub fn bound(&self, places: &Places, position: &Position, gain: u32) -> Option<u32> {
        let paid: Option<u32> = position
            .boxes
            .iter()
            .map(|&cell| self.alone(places.of(cell, position.player)))
            .sum();
        Some((paid? + gain).saturating_sub(self.all_fees))
    }
}
