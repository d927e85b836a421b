//! Symmetry: of the states that are turns or mirror images of each other, only the least is kept.
//!
//! A symmetry here keeps the floor, the goals and the start's boxes. So a state and its images are
//! equally far from the goal, and every rule and heuristic of either side treats them alike.
//! Both sides fold in the same way, and so still meet. A path among folded states is unfolded from
//! the real start. It keeps the fewest pushes, but not the moves: no choose-best.

use std::sync::Arc;

use super::Space;
use crate::board::{Bits, Cell, Layout, Side};
use crate::search::layers::{Expander, Flow, Sink, all_children};
use crate::store::{Key, KeyRange, Result};

const PARENTS_AT_ONCE: usize = 64;

/// Some boxes under one symmetry, as a key without the player and as a bitboard.
#[derive(Clone, Copy)]
struct Image<K> {
    key: K,
    bits: [u64; 8],
}

/// Finds the least image of a key. It is fastest on keys that differ little from the last.
struct Folder<K> {
    player_bits: usize,
    layout: Layout,
    floor: [u64; 8],
    cell_of_spot: Vec<Cell>,
    /// For each symmetry, each key bit's image with its spot, and the spot of each cell's image.
    bit_images: Vec<Vec<(u16, u16)>>,
    cell_images: Vec<Vec<u16>>,
    last_boxes: K,
    images: Vec<Image<K>>,
}

impl<K: Key> Folder<K> {
    fn new(space: &Space) -> Option<Self> {
        let (board, packing) = (&space.board, &space.packing);
        let layout = board.layout.filter(|_| !space.symmetries.is_empty())?;
        let spot = |cell| layout.spot(board, cell);
        let bit_images = space.symmetries.iter().map(|images| {
            let mut bits = vec![(0, 0); packing.key_bits()];
            for (cell, &image) in board.cells().zip(images) {
                if let Some((from, to)) = packing.bit_of(cell).zip(packing.bit_of(image)) {
                    bits[from] = (to as u16, spot(image));
                }
            }
            bits
        });
        let spots = |images: &Vec<Cell>| images.iter().copied().map(spot).collect();
        let blank = Image {
            key: K::ZERO,
            bits: [0; 8],
        };
        Some(Self {
            player_bits: packing.player_bits,
            layout,
            floor: Bits::from_iter(board.cells().map(|cell| spot(cell).into())).0,
            cell_of_spot: layout.cell_of_each_spot(board),
            bit_images: bit_images.collect(),
            cell_images: space.symmetries.iter().map(spots).collect(),
            last_boxes: K::ZERO,
            images: vec![blank; space.symmetries.len()],
        })
    }

    fn fold(&mut self, key: K) -> K {
        let boxes = key.with_low(self.player_bits, 0);
        let changed = boxes.xor(&std::mem::replace(&mut self.last_boxes, boxes));
        let mut min_boxes = boxes;
        for (image, bits) in self.images.iter_mut().zip(&self.bit_images) {
            changed.for_each_bit(|bit| {
                let (bit, spot) = bits[bit];
                image.key.flip_field(bit.into(), 1);
                image.bits[usize::from(spot) / 64 % 8] ^= 1 << (spot % 64);
            });
            min_boxes = min_boxes.min(image.key);
        }
        let player = key.field(0, self.player_bits) as usize;
        let mut least = key;
        for (image, spots) in self.images.iter().zip(&self.cell_images) {
            if image.key == min_boxes {
                let lowest = lowest_reached(self.layout, &self.floor, &image.bits, spots[player]);
                let player = self.cell_of_spot[lowest];
                least = least.min(min_boxes.with_low(self.player_bits, player.into()));
            }
        }
        least
    }
}

fn lowest_reached(layout: Layout, floor: &[u64; 8], boxes: &[u64; 8], player: u16) -> usize {
    fn flood<const N: usize>(free: [u64; 8], player: usize, stride: u32) -> usize {
        let free = Bits::<N>(std::array::from_fn(|index| free[index]));
        Bits::from_iter([player]).flood(free, stride).lowest()
    }
    let flood = match layout.words {
        1 => flood::<1>,
        2 => flood::<2>,
        3 => flood::<3>,
        4 => flood::<4>,
        6 => flood::<6>,
        _ => flood::<8>,
    };
    let free = Bits(*floor) ^ Bits(*boxes);
    flood(free.0, player.into(), layout.stride)
}

struct Folding<K> {
    expander: Box<dyn Expander<K>>,
    folder: Folder<K>,
    children: Vec<K>,
}

impl<K: Key> Expander<K> for Folding<K> {
    fn begin(&mut self, parents: u64) {
        self.expander.begin(parents);
    }

    fn expand(&mut self, parents: &[K], sink: &mut Sink<K>) -> Flow {
        for parents in parents.chunks(PARENTS_AT_ONCE) {
            self.children.clear();
            let mut unfolded = Sink {
                keys: &mut self.children,
                range: KeyRange::ALL,
                capacity: usize::MAX,
                spill: &mut |_| Ok(()),
                limits: sink.limits,
            };
            self.expander.expand(parents, &mut unfolded)?;
            for &child in &self.children {
                sink.push(self.folder.fold(child));
                sink.make_room()?;
            }
        }
        Ok(())
    }

    fn nanoseconds_each(&self) -> u64 {
        2 * self.expander.nanoseconds_each()
    }
}

impl Space {
    /// Makes `expander` give each child as the least of its images.
    pub fn folded<K: Key>(&self, expander: Box<dyn Expander<K>>) -> Box<dyn Expander<K>> {
        match Folder::new(self) {
            None => expander,
            Some(folder) => Box::new(Folding {
                expander,
                folder,
                children: Vec::new(),
            }),
        }
    }

    /// Turns a path of folded states into one from the real start. False if it is no path.
    pub fn unfold<K: Key>(self: &Arc<Self>, path: &mut [K]) -> Result<bool> {
        let Some(mut folder) = Folder::new(self) else {
            return Ok(true);
        };
        let mut expander = self.expander(Side::Forward);
        let mut choices = all_children(&mut *self.roots(Side::Forward), &[K::ZERO])?;
        for state in path {
            let Some(&real) = choices.iter().find(|&&key| folder.fold(key) == *state) else {
                return Ok(false);
            };
            *state = real;
            choices = all_children(&mut *expander, &[real])?;
        }
        Ok(true)
    }
}
