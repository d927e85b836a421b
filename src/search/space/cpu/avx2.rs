//! Lanes in an AVX2 register.
//!
//! The type is private, and reaches other code only through [`Features::run`], after the
//! instructions were detected. That is what makes every intrinsic here safe to call.
#![allow(unsafe_code)]

use std::arch::x86_64::{
    __m256i, _mm_cvtsi32_si128, _mm256_add_epi64, _mm256_and_si256, _mm256_or_si256,
    _mm256_sll_epi64, _mm256_srl_epi64, _mm256_testz_si256, _mm256_xor_si256,
};
use std::mem::transmute;
use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

use super::HotLoop;
use crate::board::{Instructions, LANES, Lanes, Word};

/// Proof that the processor has the instructions.
#[derive(Clone, Copy)]
pub struct Features(());

impl Features {
    pub fn detect() -> Option<Self> {
        Instructions::fastest().has_avx2().then_some(Self(()))
    }

    pub fn run<H: HotLoop>(self, work: H) -> H::Output {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn accelerated<H: HotLoop>(work: H) -> H::Output {
            work.run::<Avx2>()
        }
        // SAFETY: `Features` is only made after these instructions were detected.
        unsafe { accelerated(work) }
    }
}

#[derive(Clone, Copy)]
struct Avx2(__m256i);

macro_rules! operators {
    ($($name:ident $method:ident ($other:ident: $type:ty) $intrinsic:ident $operand:expr;)*) => {$(
        impl $name<$type> for Avx2 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $other: $type) -> Self {
                // SAFETY: AVX2 was detected; see the top of the file.
                Self(unsafe { $intrinsic(self.0, $operand) })
            }
        }
    )*};
}

operators! {
    BitAnd bitand (other: Avx2) _mm256_and_si256 other.0;
    BitOr bitor (other: Avx2) _mm256_or_si256 other.0;
    BitXor bitxor (other: Avx2) _mm256_xor_si256 other.0;
    Shl shl (bits: u32) _mm256_sll_epi64 _mm_cvtsi32_si128(bits as i32);
    Shr shr (bits: u32) _mm256_srl_epi64 _mm_cvtsi32_si128(bits as i32);
}

impl Not for Avx2 {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::from_words([u64::MAX; LANES])
    }
}

impl Word for Avx2 {
    // SAFETY: both types are 32 bytes, and every bit pattern is valid in both.
    const ZERO: Self = Self(unsafe { transmute::<[u64; LANES], __m256i>([0; LANES]) });

    #[inline(always)]
    fn wrapping_add(self, other: Self) -> Self {
        // SAFETY: AVX2 was detected; see the top of the file.
        Self(unsafe { _mm256_add_epi64(self.0, other.0) })
    }

    #[inline(always)]
    fn is_zero(&self) -> bool {
        // SAFETY: AVX2 was detected; see the top of the file.
        unsafe { _mm256_testz_si256(self.0, self.0) == 1 }
    }
}

impl Lanes for Avx2 {
    #[inline(always)]
    fn from_words(words: [u64; LANES]) -> Self {
        // SAFETY: both types are 32 bytes, and every bit pattern is valid in both.
        Self(unsafe { transmute::<[u64; LANES], __m256i>(words) })
    }

    #[inline(always)]
    fn to_words(self) -> [u64; LANES] {
        // SAFETY: both types are 32 bytes, and every bit pattern is valid in both.
        unsafe { transmute::<__m256i, [u64; LANES]>(self.0) }
    }
}
