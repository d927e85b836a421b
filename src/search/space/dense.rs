//! Children on bitboards: the hot path of almost every search.
//!
//! Parents come in key order, so the same child is often made again soon. A small cache of recent
//! box sets, with the player regions already sent for each, drops such a repeat before its freeze
//! test and flood fill. The cache compares whole keys, and what it misses the merge removes.

use std::sync::Arc;

use super::Space;
use super::cpu::{Features, HotLoop};
use crate::board::{Bits, Cell, Layout, Ring, Side};
use crate::level::Direction;
use crate::prune::BitFreeze;
use crate::search::layers::{Expander, Flow, Sink};
use crate::store::Key;

const CACHE_BYTES: usize = 256 << 10;

/// `None` if the level does not fit bitboards.
pub fn expander<K: Key>(
    space: &Arc<Space>,
    side: Side,
    features: Option<Features>,
) -> Option<Box<dyn Expander<K>>> {
    let layout = space.board.layout?;
    space.packing.bit_of(space.board.goals[0])?;
    if const { K::WORDS > 4 } {
        return None;
    }
    Some(match layout.words {
        1 => Dense::<K, 1>::boxed(space, layout, side, features),
        2 => Dense::<K, 2>::boxed(space, layout, side, features),
        3 => Dense::<K, 3>::boxed(space, layout, side, features),
        4 => Dense::<K, 4>::boxed(space, layout, side, features),
        6 => Dense::<K, 6>::boxed(space, layout, side, features),
        _ => Dense::<K, 8>::boxed(space, layout, side, features),
    })
}

/// What is known of one bit of the bitboard.
#[derive(Clone, Copy)]
struct Spot<K, const N: usize> {
    alone: Bits<N>,
    /// The key's bit for a box here.
    key_bit: K,
    next: [u16; 4],
    ring: Ring,
    cell: Cell,
}

struct Tables<K, const N: usize> {
    spots: Vec<Spot<K, N>>,
    spot_of_cell: Vec<u16>,
    spot_of_key_bit: Vec<u16>,
    floor: Bits<N>,
    player_bits: usize,
    freeze: BitFreeze<N>,
    tests_freeze: bool,
}

#[derive(Clone, Copy)]
struct Recent<K, const N: usize> {
    boxes: K,
    /// Player cells that need no child: those of regions already sent, or all after a deadlock.
    covered: Bits<N>,
}

struct Dense<K, const N: usize> {
    tables: Tables<K, N>,
    recent: Vec<Recent<K, N>>,
    features: Option<Features>,
}

impl<K: Key, const N: usize> Dense<K, N> {
    fn boxed(
        space: &Space,
        layout: Layout,
        side: Side,
        features: Option<Features>,
    ) -> Box<dyn Expander<K>> {
        Box::new(Self {
            tables: Tables::new(space, layout, side),
            recent: Vec::new(),
            features,
        })
    }
}

impl<K: Key, const N: usize> Expander<K> for Dense<K, N> {
    fn begin(&mut self, parents: u64) {
        let most = CACHE_BYTES / size_of::<Recent<K, N>>().next_power_of_two();
        let entries = (parents.min(most as u64) as usize * 4)
            .next_power_of_two()
            .clamp(2, most);
        self.recent.clear();
        // No state has an empty set of boxes, so these match nothing.
        self.recent.resize(
            entries,
            Recent {
                boxes: K::ZERO,
                covered: Bits::EMPTY,
            },
        );
    }

    fn expand(&mut self, parents: &[K], sink: &mut Sink<K>) -> Flow {
        let batch = Batch {
            tables: &self.tables,
            recent: &mut self.recent,
            parents,
            sink,
        };
        match self.features {
            Some(features) => features.run(batch),
            None => batch.run(),
        }
    }

    fn nanoseconds_each(&self) -> u64 {
        300
    }
}

impl<K: Key, const N: usize> Tables<K, N> {
    fn new(space: &Space, layout: Layout, side: Side) -> Self {
        let Space {
            board,
            packing,
            moves,
            rules,
            ..
        } = space;
        let spot_of_cell: Vec<u16> = board
            .cells()
            .map(|cell| layout.bit(board.place(cell)) as u16)
            .collect();
        let bit = |cell: Cell| usize::from(spot_of_cell[usize::from(cell)]);
        let blank = Spot {
            alone: Bits::EMPTY,
            key_bit: K::ZERO,
            next: [0; 4],
            ring: Ring::default(),
            cell: 0,
        };
        let mut spots = vec![blank; N * 64];
        let mut spot_of_key_bit = vec![0; packing.key_bits()];
        for cell in board.cells() {
            let spot = &mut spots[bit(cell)];
            spot.alone = Bits::from_iter([bit(cell)]);
            spot.next = Direction::ALL.map(|direction| {
                *spot_of_cell
                    .get(usize::from(board.next(cell, direction)))
                    .unwrap_or(&0)
            });
            spot.ring = Ring::new(&layout, board.place(cell));
            spot.cell = cell;
            if let Some(key_bit) = packing.bit_of(cell) {
                spot.key_bit.flip_field(key_bit, 1);
                spot_of_key_bit[key_bit] = bit(cell) as u16;
            }
        }
        let movable = |direction| {
            board
                .cells()
                .filter(|&cell| moves.allows(side, cell, direction))
                .map(bit)
                .collect()
        };
        let freeze = BitFreeze {
            side,
            stride: layout.stride,
            movable: Direction::ALL.map(movable),
            off_target: !board
                .target(side)
                .iter()
                .copied()
                .map(bit)
                .collect::<Bits<N>>(),
        };
        Self {
            floor: board.cells().map(bit).collect(),
            spots,
            spot_of_cell,
            spot_of_key_bit,
            player_bits: packing.player_bits,
            freeze,
            tests_freeze: rules.freeze,
        }
    }
}

struct Parent<K, const N: usize> {
    /// The key without the player.
    key: K,
    boxes: Bits<N>,
    region: Bits<N>,
}

struct Batch<'a, 'b, K, const N: usize> {
    tables: &'a Tables<K, N>,
    recent: &'a mut [Recent<K, N>],
    parents: &'a [K],
    sink: &'a mut Sink<'b, K>,
}

impl<K: Key, const N: usize> HotLoop for Batch<'_, '_, K, N> {
    type Output = Flow;

    #[inline(always)]
    fn run(mut self) -> Flow {
        let mut parent = Parent {
            key: K::ZERO,
            boxes: Bits::EMPTY,
            region: Bits::EMPTY,
        };
        let mut moves = [0u16; 1024];
        for key in self.parents {
            self.load(key, &mut parent);
            let count = self.list_moves(&parent, &mut moves);
            for &chosen in &moves[..count] {
                self.send_child(&parent, usize::from(chosen >> 2), usize::from(chosen & 3));
            }
            self.sink.make_room()?;
        }
        Ok(())
    }
}

impl<K: Key, const N: usize> Batch<'_, '_, K, N> {
    /// Neighbours in key order share most boxes, so only the difference is unpacked.
    #[inline(always)]
    fn load(&self, key: &K, parent: &mut Parent<K, N>) {
        let Tables {
            spots,
            spot_of_cell,
            spot_of_key_bit,
            floor,
            player_bits,
            freeze,
            ..
        } = self.tables;
        let boxes_key = key.with_low(*player_bits, 0);
        boxes_key.xor(&parent.key).for_each_bit(|bit| {
            parent.boxes = parent.boxes ^ spots[usize::from(spot_of_key_bit[bit])].alone;
        });
        parent.key = boxes_key;
        let player = spots[usize::from(spot_of_cell[key.field(0, *player_bits) as usize])].alone;
        parent.region = player.flood(*floor ^ parent.boxes, freeze.stride);
    }

    /// Writes each move as its box's spot times four plus its direction, and returns the count.
    #[inline(always)]
    fn list_moves(&self, parent: &Parent<K, N>, moves: &mut [u16; 1024]) -> usize {
        let BitFreeze {
            side,
            stride,
            movable,
            ..
        } = &self.tables.freeze;
        let free = self.tables.floor ^ parent.boxes;
        let mut count = 0;
        for direction in Direction::ALL {
            let back = direction.opposite();
            let has_room = match side {
                Side::Forward => parent.region.step(direction, *stride) & free.step(back, *stride),
                Side::Backward => (parent.region & free.step(back, *stride)).step(back, *stride),
            };
            let movers = parent.boxes & movable[direction.index()] & has_room;
            for (index, mut word) in movers.0.into_iter().enumerate() {
                // Most words hold at most two, which are written without a branch.
                let end = count + word.count_ones() as usize;
                loop {
                    for _ in 0..2 {
                        let spot = index * 64 + word.trailing_zeros() as usize;
                        moves[count % 1024] = (spot * 4 + direction.index()) as u16;
                        count += 1;
                        word &= word.wrapping_sub(1);
                    }
                    if word == 0 {
                        break;
                    }
                }
                count = end;
            }
        }
        count
    }

    #[inline(always)]
    fn send_child(&mut self, parent: &Parent<K, N>, from: usize, direction: usize) {
        let Tables {
            spots,
            floor,
            player_bits,
            freeze,
            tests_freeze,
            ..
        } = self.tables;
        let from = &spots[from];
        let to = &spots[usize::from(from.next[direction])];
        let player = match freeze.side {
            Side::Forward => from.alone,
            Side::Backward => spots[usize::from(to.next[direction])].alone,
        };
        let key = parent.key.xor(&from.key_bit).xor(&to.key_bit);
        if !self.sink.may_want(&key, *player_bits) {
            return;
        }

        let recent = &mut self.recent[(key.hash() >> 40) as usize & (self.recent.len() - 1)];
        let covered =
            std::hint::select_unpredictable(recent.boxes == key, recent.covered, Bits::EMPTY);
        if covered.meets(player) {
            return;
        }
        let boxes = parent.boxes ^ from.alone ^ to.alone;
        if *tests_freeze && freeze.is_dead(boxes, to.alone) {
            *recent = Recent {
                boxes: key,
                covered: *floor,
            };
            return;
        }

        // Unless the box now parts it, the parent's region is part of the child's.
        let free = *floor ^ boxes;
        let is_whole = !parent.region.meets(to.alone) | to.ring.can_be_bypassed(&free);
        let kept = std::hint::select_unpredictable(is_whole, parent.region & free, Bits::EMPTY);
        let region = (player | kept).flood(free, freeze.stride);
        *recent = Recent {
            boxes: key,
            covered: covered | region,
        };
        self.sink
            .push(key.with_low(*player_bits, spots[region.lowest()].cell.into()));
    }
}
