//! An order in which a side can fill its targets, found by taking the boxes off them again.
//!
//! It only guides the beam, so it need not be right.

use crate::board::{Cell, Position, UNREACHABLE};
use crate::heuristics::{Distances, Geometry};

/// The indexes of the targets, in groups; within a group, any order will do.
pub struct FillOrder(Vec<Vec<usize>>);

impl FillOrder {
    pub fn new(geometry: &Geometry) -> Self {
        let Geometry {
            board,
            side,
            places,
            ..
        } = geometry;
        let (targets, sources) = (board.target(*side), board.source(*side));
        let (mut filled, mut groups) = (Vec::from_iter(0..targets.len()), Vec::new());
        while !filled.is_empty() {
            let can_come_last = |&last: &usize| {
                let walls: Vec<Cell> = filled
                    .iter()
                    .filter(|&&other| other != last)
                    .map(|&other| targets[other])
                    .collect();
                let distances = Distances::to(&[targets[last]], board, places, *side, &walls);
                let mut starts = sources
                    .iter()
                    .filter(|cell| !walls.contains(cell))
                    .flat_map(|&cell| (0..4).map(move |side| usize::from(cell) * 4 + side));
                starts.any(|place| distances.from(place)[0] != UNREACHABLE)
            };
            let (last, earlier): (Vec<_>, Vec<_>) =
                filled.iter().partition(|index| can_come_last(index));
            // Where boxes would have to be parked, the rest count as one group.
            let (group, rest) = if last.is_empty() {
                (earlier, last)
            } else {
                (last, earlier)
            };
            groups.push(group);
            filled = rest;
        }
        groups.reverse();
        Self(groups)
    }

    /// How many targets are left to fill in order, and how near a box is to one of the next.
    pub fn remaining(&self, geometry: &Geometry, position: &Position) -> (usize, u16) {
        let Geometry {
            board,
            side,
            wide,
            places,
            distances,
            ..
        } = geometry;
        let (targets, boxes) = (board.target(*side), wide.set(&position.boxes));
        let (mut packed, mut left) = (wide.set(&[]), targets.len());
        for group in &self.0 {
            let is_filled = |index: &&usize| wide.has(&boxes, targets[**index]);
            let filled = group
                .iter()
                .filter(is_filled)
                .map(|&index| packed = packed | wide.set(&[targets[index]]))
                .count();
            left -= filled;
            if filled < group.len() {
                let loose = position
                    .boxes
                    .iter()
                    .filter(|&&cell| !wide.has(&packed, cell));
                let rows = loose.map(|&cell| distances.from(places.of(cell, position.player)));
                let next: Vec<_> = group.iter().filter(|index| !is_filled(index)).collect();
                return (
                    left,
                    rows.flat_map(|row| next.iter().map(|&&index| row[index]))
                        .min()
                        .unwrap_or(0),
                );
            }
        }
        (0, 0)
    }
}
