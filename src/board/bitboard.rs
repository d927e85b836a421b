//! Sets of cells as bits, with the flood fill that finds the player's region.
//!
//! Rows are dealt out to the `N` words in turn: row `y` is in word `y % N`, at bit
//! `(y / N) * stride`. A sideways step then stays in its word, and a step up or down is the same
//! bit of the neighbouring word. One empty column keeps the rows of a word apart.

use std::array;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::level::Direction;

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub words: usize,
    pub stride: u32,
}

impl Layout {
    /// The sizes that the search is compiled for.
    const WORDS: [usize; 6] = [1, 2, 3, 4, 6, 8];

    pub(super) fn new(width: usize, height: usize) -> Option<Self> {
        let stride = width + 1;
        // The last row of a word needs no empty column.
        let rows_per_word = if stride < 64 { 65 / stride } else { 0 };
        let words = Self::WORDS
            .into_iter()
            .find(|words| words * rows_per_word >= height)?;
        Some(Self {
            words,
            stride: stride as u32,
        })
    }

    pub fn bit(&self, (x, y): (usize, usize)) -> usize {
        y % self.words * 64 + y / self.words * self.stride as usize + x
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits<const N: usize>(pub [u64; N]);

macro_rules! bitwise {
    ($($name:ident $method:ident),*) => {$(
        impl<const N: usize> $name for Bits<N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(array::from_fn(|index| self.0[index].$method(other.0[index])))
            }
        }
    )*};
}
bitwise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl<const N: usize> Not for Bits<N> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(array::from_fn(|index| !self.0[index]))
    }
}

impl<const N: usize> FromIterator<usize> for Bits<N> {
    fn from_iter<I: IntoIterator<Item = usize>>(bits: I) -> Self {
        let mut set = Self::EMPTY;
        for bit in bits {
            set.0[bit / 64] |= 1 << (bit % 64);
        }
        set
    }
}

impl<const N: usize> Bits<N> {
    pub const EMPTY: Self = Self([0; N]);

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    /// The lowest bit of a set that is not empty.
    #[inline(always)]
    pub fn lowest(&self) -> usize {
        (0..N).rev().fold(0, |lowest, index| {
            let word = self.0[index];
            std::hint::select_unpredictable(
                word != 0,
                index * 64 + word.trailing_zeros() as usize,
                lowest,
            )
        })
    }

    /// Moves every cell one step. Bits that land off the floor are for the caller to mask.
    #[inline(always)]
    pub fn step(self, direction: Direction, stride: u32) -> Self {
        let words = self.0;
        Self(array::from_fn(|index| match direction {
            Direction::Left => words[index] >> 1,
            Direction::Right => words[index] << 1,
            Direction::Down if index == 0 => words[N - 1] << stride,
            Direction::Down => words[index - 1],
            Direction::Up if index == N - 1 => words[0] >> stride,
            Direction::Up => words[index + 1],
        }))
    }

    /// Grows a part of `free` into the whole of its regions.
    #[inline(always)]
    pub fn flood(self, free: Self, stride: u32) -> Self {
        let mut region = self.0;
        loop {
            let mut changed = 0;
            for index in 0..N {
                let above = if index == 0 {
                    region[N - 1] << stride
                } else {
                    region[index - 1]
                };
                let below = if index == N - 1 {
                    region[0] >> stride
                } else {
                    region[index + 1]
                };
                let grown = spread(region[index], above | below, free.0[index]);
                changed |= grown ^ region[index];
                region[index] = grown;
            }
            if changed == 0 {
                return Self(region);
            }
        }
    }
}

/// One round of flooding within a word. The carry of an addition runs to the end of each row.
#[inline(always)]
fn spread(region: u64, beside: u64, free: u64) -> u64 {
    let seeds = (region | region >> 1 | beside) & free;
    seeds | (free & !free.wrapping_add(seeds))
}

/// Reads the eight cells around one cell from a bitboard.
#[derive(Clone, Copy, Default)]
pub struct Ring {
    /// For the rows above, at and below the cell: the word, and the bit left of the cell.
    rows: [(u8, u8); 3],
    /// Leaves out what is past the edge of the board.
    on_board: u16,
}

impl Ring {
    pub fn new(layout: &Layout, (x, y): (usize, usize)) -> Self {
        let mut ring = Self::default();
        for (row, y) in [y.checked_sub(1), Some(y), Some(y + 1)]
            .into_iter()
            .enumerate()
        {
            let Some(y) = y else { continue };
            let column = y / layout.words * layout.stride as usize + x;
            if column < 64 {
                ring.rows[row] = ((y % layout.words) as u8, ((column + 63) % 64) as u8);
                ring.on_board |=
                    (u16::from(column > 0) | 2 | u16::from(column < 63) << 2) << (3 * row);
            }
        }
        ring
    }

    /// Whether the cell's free neighbours are joined to each other within the ring, so that a
    /// box on the cell parts no region.
    #[inline(always)]
    pub fn can_be_bypassed<const N: usize>(&self, free: &Bits<N>) -> bool {
        let row = |row: usize| {
            let (word, shift) = self.rows[row];
            (free.0[usize::from(word) % N].rotate_right(shift.into()) as usize & 7) << (3 * row)
        };
        BYPASSED[(row(0) | row(1) | row(2)) & usize::from(self.on_board) & 511]
    }
}

/// For each 3 x 3 pattern of free cells, in reading order.
static BYPASSED: [bool; 512] = {
    const CLOCKWISE: [usize; 8] = [1, 2, 5, 8, 7, 6, 3, 0];
    let mut table = [false; 512];
    let mut pattern = 0;
    while pattern < 512 {
        // Count the free sides that are not joined to the next side clockwise.
        let (mut arcs, mut side) = (0, 0);
        while side < 8 {
            let joined = pattern >> CLOCKWISE[side + 1] & pattern >> CLOCKWISE[(side + 2) % 8];
            arcs += pattern >> CLOCKWISE[side] & !joined & 1;
            side += 2;
        }
        table[pattern] = arcs <= 1;
        pattern += 1;
    }
    table
};
