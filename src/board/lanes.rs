//! Four words side by side, so that one instruction works on four bitboards.

use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

pub const LANES: usize = 4;

/// What a bitboard is made of.
pub trait Word:
    Copy
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    const ZERO: Self;
    fn wrapping_add(self, other: Self) -> Self;
    fn is_zero(&self) -> bool;
}

impl Word for u64 {
    const ZERO: Self = 0;

    #[inline(always)]
    fn wrapping_add(self, other: Self) -> Self {
        u64::wrapping_add(self, other)
    }

    #[inline(always)]
    fn is_zero(&self) -> bool {
        *self == 0
    }
}

pub trait Lanes: Word {
    fn from_words(words: [u64; LANES]) -> Self;
    fn to_words(self) -> [u64; LANES];

    /// Runs a stage of a hot loop, which must be an `#[inline(always)]` closure.
    #[inline(always)]
    fn stage<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
}

/// Lanes as plain loops, for any processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PortableLanes([u64; LANES]);

impl Lanes for PortableLanes {
    #[inline(always)]
    fn from_words(words: [u64; LANES]) -> Self {
        Self(words)
    }

    #[inline(always)]
    fn to_words(self) -> [u64; LANES] {
        self.0
    }

    /// Where these lanes are only the fallback, all types of key share one copy of each stage.
    #[cfg(target_arch = "x86_64")]
    #[inline(never)]
    fn stage<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
}

macro_rules! each_lane {
    ($lane:ident => $value:expr) => {{
        let mut words = [0; LANES];
        for ($lane, word) in words.iter_mut().enumerate() {
            *word = $value;
        }
        PortableLanes(words)
    }};
}

macro_rules! operators {
    ($($name:ident $method:ident ($other:ident: $type:ty, $lane:ident) $operand:expr;)*) => {$(
        impl $name<$type> for PortableLanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $other: $type) -> Self {
                each_lane!($lane => self.0[$lane].$method($operand))
            }
        }
    )*};
}

operators! {
    BitAnd bitand (other: PortableLanes, lane) other.0[lane];
    BitOr bitor (other: PortableLanes, lane) other.0[lane];
    BitXor bitxor (other: PortableLanes, lane) other.0[lane];
    Shl shl (bits: u32, lane) bits;
    Shr shr (bits: u32, lane) bits;
}

impl Not for PortableLanes {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        each_lane!(lane => !self.0[lane])
    }
}

impl Word for PortableLanes {
    const ZERO: Self = Self([0; LANES]);

    #[inline(always)]
    fn wrapping_add(self, other: Self) -> Self {
        each_lane!(lane => self.0[lane].wrapping_add(other.0[lane]))
    }

    #[inline(always)]
    fn is_zero(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }
}
