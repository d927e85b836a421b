//! The loop itself. A few parents at a time go through stages, each of which runs over all of them
//! with hardly a branch on the data; flood fills and freeze tests take four boards at once.

use std::hint::select_unpredictable;

use super::tables::BitTables;
use crate::board::{Bits, LANES, Lanes, Side};
use crate::level::Direction;
use crate::pruning::BitFreeze;
use crate::search::layers::{Flow, Sink};
use crate::search::space::cpu::HotLoop;
use crate::store::Key;

/// More would fill the lanes better, but hide more repeats from the cache.
const GROUP: usize = 2 * LANES;
/// A listed move is `| parent in the group | spot (9 bits) | direction (2 bits) |`.
const MOVE_BITS: usize = 11;

/// The room that the moves of one group can take, with what is written past their end.
pub fn max_moves(boxes: usize) -> usize {
    GROUP * boxes * 4 + LANES
}

#[derive(Clone, Copy)]
pub struct Recent<K, const N: usize> {
    pub boxes: K,
    /// Player cells that need no child: those of regions already sent, or all after a deadlock.
    pub covered: Bits<N>,
}

/// A child that the cache does not know.
#[derive(Clone, Copy)]
pub struct Candidate<K> {
    boxes: K,
    entry: u32,
    listed: u16,
}

impl<K: Key> Candidate<K> {
    pub const BLANK: Self = Self {
        boxes: K::ZERO,
        entry: 0,
        listed: 0,
    };
}

/// Boxes, as a key without the player and as a bitboard.
#[derive(Clone, Copy)]
struct Boxes<K, const N: usize> {
    key: K,
    bits: Bits<N>,
}

struct InLanes<const N: usize, L> {
    floor: Bits<N, L>,
    freeze: BitFreeze<N, L>,
}

pub struct Batch<'a, 'b, K, const N: usize> {
    pub tables: &'a BitTables<K, N>,
    pub recent: &'a mut [Recent<K, N>],
    pub moves: &'a mut [u16],
    pub candidates: &'a mut [Candidate<K>],
    pub parents: &'a [K],
    pub sink: &'a mut Sink<'b, K>,
}

impl<K: Key, const N: usize> HotLoop for Batch<'_, '_, K, N> {
    type Output = Flow;

    #[inline(always)]
    fn run<L: Lanes>(mut self) -> Flow {
        let level = InLanes::<N, L> {
            floor: self.tables.floor.in_lanes(),
            freeze: self.tables.freeze.in_lanes(),
        };
        let mut group = [Boxes {
            key: K::ZERO,
            bits: Bits::EMPTY,
        }; GROUP];
        for parents in self.parents.chunks(GROUP) {
            let players = self.unpack(parents, &mut group);
            let mut count = 0;
            for (half, players) in players.into_iter().enumerate() {
                count = self.list_moves(&level, &group, half * LANES, Bits::join(players), count);
            }
            let count = self.drop_recent(&group, count);
            for first in (0..count).step_by(LANES) {
                self.send(&level, &group, first, count);
            }
            self.sink.make_room()?;
        }
        Ok(())
    }
}

impl<K: Key, const N: usize> Batch<'_, '_, K, N> {
    /// Neighbours in key order share most boxes, so only the difference is unpacked. A place
    /// without a parent gets no player, and so no moves.
    #[inline(always)]
    fn unpack(
        &self,
        parents: &[K],
        group: &mut [Boxes<K, N>; GROUP],
    ) -> [[Bits<N>; LANES]; GROUP / LANES] {
        let BitTables {
            alone,
            spot_of_cell,
            spot_of_key_bit,
            player_bits,
            ..
        } = self.tables;
        let mut players = [[Bits::EMPTY; LANES]; GROUP / LANES];
        let mut boxes = group[GROUP - 1];
        for (index, parent) in parents.iter().enumerate() {
            let key = parent.with_low(*player_bits, 0);
            key.xor(&boxes.key).for_each_bit(|bit| {
                boxes.bits = boxes.bits ^ alone[usize::from(spot_of_key_bit[bit])]
            });
            boxes.key = key;
            group[index] = boxes;
            let player = spot_of_cell[parent.field(0, *player_bits) as usize];
            players[index / LANES][index % LANES] = alone[usize::from(player)];
        }
        players
    }

    /// Lists the moves of the parents from `first` on after the `count` listed already.
    #[inline(always)]
    fn list_moves<L: Lanes>(
        &mut self,
        level: &InLanes<N, L>,
        group: &[Boxes<K, N>; GROUP],
        first: usize,
        players: Bits<N, L>,
        mut count: usize,
    ) -> usize {
        let InLanes { floor, freeze } = level;
        let boxes = Bits::join(std::array::from_fn(|lane| group[first + lane].bits));
        let free = *floor ^ boxes;
        let region = players.flood(free, freeze.stride);
        let mut ends = free;
        if let Some(reordering) = &self.tables.reordering {
            let mut areas = region.split();
            for (area, parent) in areas
                .iter_mut()
                .zip(&group[first..])
                .filter(|(area, _)| !area.is_empty())
            {
                *area = reordering.ends(parent.bits, *area);
            }
            ends = ends & Bits::join(areas);
        }
        for direction in Direction::ALL {
            let (back, stride) = (direction.opposite(), freeze.stride);
            let has_room = match freeze.side {
                Side::Forward => region.step(direction, stride) & ends.step(back, stride),
                Side::Backward => (region & free.step(back, stride)).step(back, stride),
            };
            let movers = boxes & freeze.movable[direction.index()] & has_room;
            for (index, words) in movers.0.iter().enumerate() {
                for (lane, word) in words.to_words().into_iter().enumerate() {
                    let base = (first + lane) << MOVE_BITS | index << 8 | direction.index();
                    count += list_bits(word, base as u16, &mut self.moves[count..]);
                }
            }
        }
        count
    }

    /// Turns the moves into candidates, without those that the cache covers.
    #[inline(always)]
    fn drop_recent(&mut self, group: &[Boxes<K, N>; GROUP], moves: usize) -> usize {
        let mut count = 0;
        let last_entry = self.recent.len() - 1;
        for &listed in &self.moves[..moves] {
            let made = &self.tables.moves[usize::from(listed) % (1 << MOVE_BITS)];
            let boxes = group[usize::from(listed >> MOVE_BITS) % GROUP]
                .key
                .xor(&made.change);
            let entry = (boxes.hash() >> 40) as usize & last_entry;
            let recent = &self.recent[entry];
            let player = usize::from(made.player);
            let is_covered = (recent.boxes == boxes)
                & (recent.covered.0[player / 64 % N] >> (player % 64) & 1 == 1);
            self.candidates[count] = Candidate {
                boxes,
                entry: entry as u32,
                listed,
            };
            count += usize::from(!is_covered);
        }
        if self.sink.range.is_all() {
            return count;
        }
        let mut wanted = 0;
        for index in 0..count {
            self.candidates[wanted] = self.candidates[index];
            wanted += usize::from(
                self.sink
                    .may_want(&self.candidates[index].boxes, self.tables.player_bits),
            );
        }
        wanted
    }

    /// Tests, floods and sends the candidates from `first` on, as many as there are lanes.
    #[inline(always)]
    fn send<L: Lanes>(
        &mut self,
        level: &InLanes<N, L>,
        group: &[Boxes<K, N>; GROUP],
        first: usize,
        count: usize,
    ) {
        let BitTables {
            moves,
            alone,
            cell_of_spot,
            player_bits,
            tests_freeze,
            ..
        } = self.tables;
        let InLanes { floor, freeze } = level;
        // Spare lanes repeat the last candidate, which the cache then drops.
        let candidates: [_; LANES] =
            std::array::from_fn(|lane| self.candidates[(first + lane).min(count - 1)]);
        let [mut boxes, mut moved, mut players] = [[Bits::EMPTY; LANES]; 3];
        for (lane, candidate) in candidates.iter().enumerate() {
            let index = usize::from(candidate.listed) % (1 << MOVE_BITS);
            let parent = group[usize::from(candidate.listed >> MOVE_BITS) % GROUP].bits;
            boxes[lane] = parent ^ alone[index / 4];
            moved[lane] = alone[usize::from(moves[index].to)];
            players[lane] = alone[usize::from(moves[index].player)];
        }
        let moved = Bits::join(moved);
        let boxes = Bits::join(boxes) | moved;
        let dead = if *tests_freeze {
            freeze.dead_boxes(boxes, moved)
        } else {
            Bits::EMPTY
        };
        let regions = Bits::join(players)
            .flood(*floor ^ boxes, freeze.stride)
            .split();
        let dead = dead.any().to_words();

        let (mut children, mut made) = ([K::ZERO; LANES], 0);
        for (lane, candidate) in candidates.iter().enumerate() {
            let (region, is_dead) = (regions[lane], dead[lane] != 0);
            let recent = &mut self.recent[candidate.entry as usize];
            let covered = recent.covered & all_if(recent.boxes == candidate.boxes);
            *recent = Recent {
                boxes: candidate.boxes,
                covered: covered | region | all_if(is_dead),
            };
            children[made % LANES] = candidate
                .boxes
                .with_low(*player_bits, cell_of_spot[region.lowest()].into());
            made += usize::from(!is_dead & !covered.meets(region));
        }
        self.sink.push_first(made, &children);
    }
}

#[inline(always)]
fn all_if<const N: usize>(condition: bool) -> Bits<N> {
    Bits([select_unpredictable(condition, u64::MAX, 0); N])
}

/// Writes `base` plus four times the position of each bit of `word`, and returns their number.
/// Most words have at most two, which are written whether they are there or not.
#[inline(always)]
fn list_bits(mut word: u64, base: u16, out: &mut [u16]) -> usize {
    let count = word.count_ones() as usize;
    let mut at = 0;
    loop {
        for slot in &mut out[at..at + 2] {
            *slot = base + 4 * word.trailing_zeros() as u16;
            word &= word.wrapping_sub(1);
        }
        if word == 0 {
            return count;
        }
        at += 2;
    }
}
