//! Tells, without a flood fill, that a few boxes on a large floor enclose nothing.
//!
//! The floor falls apart only where walls and boxes, touching at sides or corners, form a loop.
//! Boxes are added one by one to a union-find of the walls; a box that joins an obstacle to
//! itself closes a loop.

use std::collections::HashMap;

use super::{Board, Cell};

/// Sides are at even places, corners at odd ones.
const CLOCKWISE: [(isize, isize); 8] = [
    (0, -1),
    (1, -1),
    (1, 0),
    (1, 1),
    (0, 1),
    (-1, 1),
    (-1, 0),
    (-1, -1),
];

pub struct Enclosure {
    rings: Vec<[u32; 8]>,
    leader: Vec<u32>,
    is_obstacle: Vec<bool>,
    joined: Vec<u32>,
}

impl Board {
    /// What is around each cell, clockwise: a cell, or from `cell_count` up, a connected wall.
    pub fn surroundings(&self) -> Vec<[u32; 8]> {
        let place = |cell| {
            let (x, y) = self.place(cell);
            (x as isize, y as isize)
        };
        let around = |(x, y): (isize, isize)| CLOCKWISE.map(|(dx, dy)| (x + dx, y + dy));
        let mut nodes: HashMap<_, _> = self
            .cells()
            .map(|cell| (place(cell), Some(u32::from(cell))))
            .collect();
        for beside in self.cells().flat_map(|cell| around(place(cell))) {
            nodes.entry(beside).or_insert(None);
        }
        let mut count = self.cell_count() as u32;
        for first in self.cells().flat_map(|cell| around(place(cell))) {
            let mut wall = if nodes[&first].is_none() {
                vec![first]
            } else {
                continue;
            };
            while let Some(square) = wall.pop() {
                if let Some(node @ None) = nodes.get_mut(&square) {
                    *node = Some(count);
                    wall.extend(around(square));
                }
            }
            count += 1;
        }
        let node = |square| nodes[&square].expect("every wall beside the floor is numbered");
        self.cells()
            .map(|cell| around(place(cell)).map(node))
            .collect()
    }
}

impl Enclosure {
    pub fn new(board: &Board) -> Self {
        let rings = board.surroundings();
        let count = rings.iter().flatten().max().map_or(0, |last| last + 1);
        Self {
            rings,
            leader: (0..count).collect(),
            is_obstacle: (0..count as usize)
                .map(|node| node >= board.cell_count())
                .collect(),
            joined: Vec::new(),
        }
    }

    /// True only if the free floor is one region.
    pub fn leaves_one_region(&mut self, boxes: &[Cell]) -> bool {
        let whole = boxes.iter().all(|&cell| self.add_without_loop(cell));
        for node in self.joined.drain(..) {
            self.leader[node as usize] = node;
        }
        for &cell in boxes {
            self.is_obstacle[usize::from(cell)] = false;
        }
        whole
    }

    fn add_without_loop(&mut self, cell: Cell) -> bool {
        let ring = self.rings[usize::from(cell)];
        let blocked = ring.map(|node| self.is_obstacle[node as usize]);
        self.is_obstacle[usize::from(cell)] = true;
        // Free sides cut the ring into arcs, and the obstacles of one arc touch each other.
        let start = (0..8).step_by(2).find(|&side| !blocked[side]).unwrap_or(0);
        let mut arc_is_joined = false;
        for at in (start..start + 8).map(|at| at % 8) {
            if !blocked[at] {
                arc_is_joined &= at % 2 == 1;
            } else if !std::mem::replace(&mut arc_is_joined, true) {
                let obstacle = self.leader_of(ring[at]);
                if obstacle == u32::from(cell) {
                    return false;
                }
                self.leader[obstacle as usize] = cell.into();
                self.joined.push(obstacle);
            }
        }
        true
    }

    fn leader_of(&mut self, mut node: u32) -> u32 {
        while self.leader[node as usize] != node {
            let above = self.leader[self.leader[node as usize] as usize];
            self.leader[node as usize] = above;
            node = above;
        }
        node
    }
}
