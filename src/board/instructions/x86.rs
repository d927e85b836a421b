//! AVX2 with the bit instructions of its time, and AVX-512, whose one register holds a whole board.
#![allow(unsafe_code)]

use std::arch::is_x86_feature_detected as has;
use std::arch::x86_64::{
    __m512i, _mm512_add_epi64 as add, _mm512_and_si512 as and, _mm512_andnot_si512 as and_not,
    _mm512_cmpeq_epi64_mask, _mm512_maskz_loadu_epi64, _mm512_maskz_set1_epi64,
    _mm512_or_si512 as or, _mm512_permutexvar_epi64, _mm512_sllv_epi64, _mm512_srli_epi64 as left,
    _mm512_srlv_epi64,
};
use std::mem::transmute;

use crate::board::Bits;

/// Proof that the processor has them.
#[derive(Clone, Copy, Debug)]
pub struct Instructions(Set);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Set {
    Portable,
    Avx2,
    Avx512,
}

impl Instructions {
    pub const PORTABLE: Self = Self(Set::Portable);

    pub fn fastest() -> Self {
        if !(has!("avx2") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt")) {
            Self::PORTABLE
        } else if has!("avx512f") && has!("avx512vl") && has!("avx512bw") && has!("avx512dq") {
            Self(Set::Avx512)
        } else {
            Self(Set::Avx2)
        }
    }

    pub fn has_avx2(self) -> bool {
        self.0 != Set::Portable
    }

    /// `work`, and all that is hot in it, must be `#[inline(always)]`.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512vl,avx512bw,avx512dq")]
        fn with_avx512<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        match self.0 {
            Set::Portable => work(),
            // SAFETY: only `fastest` makes this value, after it has detected the instructions.
            Set::Avx2 => unsafe { with_avx2(work) },
            // SAFETY: as above.
            Set::Avx512 => unsafe { with_avx512(work) },
        }
    }

    /// As [`Bits::flood`]. `seeds` lie in `free`.
    #[inline(always)]
    pub fn flood<const N: usize>(self, seeds: Bits<N>, free: Bits<N>, stride: u32) -> Bits<N> {
        #[inline(never)]
        fn word_by_word<const N: usize>(seeds: Bits<N>, free: Bits<N>, stride: u32) -> Bits<N> {
            seeds.flood(free, stride)
        }
        if self.0 == Set::Avx512 && N > 2 {
            // SAFETY: only `fastest` makes this value, after it has detected the instructions.
            unsafe { flood_in_one_register(seeds, free, stride) }
        } else {
            word_by_word(seeds, free, stride)
        }
    }
}

/// Each turn of the loop goes up to 3 rows down and up, and then along the rows, by doubling steps.
#[inline]
#[target_feature(enable = "avx512f")]
fn flood_in_one_register<const N: usize>(seeds: Bits<N>, free: Bits<N>, stride: u32) -> Bits<N> {
    let free = load(&free);
    let (down_2, up_2) = (
        and(free, down::<N, 1>(free, stride)),
        and(free, up::<N, 1>(free, stride)),
    );
    let left_2 = and(free, left::<1>(free));
    let left_4 = and(left_2, left::<2>(left_2));
    let mut region = load(&seeds);
    loop {
        let before = region;
        region = or(
            region,
            and(
                free,
                or(down::<N, 1>(region, stride), up::<N, 1>(region, stride)),
            ),
        );
        region = or(
            region,
            or(
                and(down_2, down::<N, 2>(region, stride)),
                and(up_2, up::<N, 2>(region, stride)),
            ),
        );
        let right = and_not(add(free, region), free);
        region = or(region, and(free, left::<1>(region)));
        region = or(region, and(left_2, left::<2>(region)));
        region = or(or(region, right), and(left_4, left::<4>(region)));
        if _mm512_cmpeq_epi64_mask(region, before) == u8::MAX {
            // SAFETY: both types are 64 bytes, and every bit pattern is valid in both.
            let words = unsafe { transmute::<__m512i, [u64; 8]>(region) };
            return Bits(
                *words
                    .first_chunk()
                    .expect("a board has at most eight words"),
            );
        }
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn load<const N: usize>(bits: &Bits<N>) -> __m512i {
    // SAFETY: the mask leaves out the words past the set's own.
    unsafe { _mm512_maskz_loadu_epi64(u8::MAX >> (8 - N), bits.0.as_ptr().cast()) }
}

/// A row that passes the last word comes back in the first, one stride further on.
#[inline]
#[target_feature(enable = "avx512f")]
fn down<const N: usize, const ROWS: usize>(cells: __m512i, stride: u32) -> __m512i {
    let turned = _mm512_permutexvar_epi64(const { turn(N, N.saturating_sub(ROWS)) }, cells);
    _mm512_sllv_epi64(
        turned,
        _mm512_maskz_set1_epi64((1 << ROWS) - 1, stride.into()),
    )
}

#[inline]
#[target_feature(enable = "avx512f")]
fn up<const N: usize, const ROWS: usize>(cells: __m512i, stride: u32) -> __m512i {
    let turned = _mm512_permutexvar_epi64(const { turn(N, ROWS) }, cells);
    let wrapped = ((1 << ROWS) - 1) << N.saturating_sub(ROWS);
    _mm512_srlv_epi64(turned, _mm512_maskz_set1_epi64(wrapped, stride.into()))
}

/// For each of the first `words`, the one that lies `by` further round.
const fn turn(words: usize, by: usize) -> __m512i {
    let mut sources = [0, 1, 2, 3, 4, 5, 6, 7];
    let mut word = 0;
    while word < words {
        sources[word] = ((word + by) % words) as u64;
        word += 1;
    }
    // SAFETY: both types are 64 bytes, and every bit pattern is valid in both.
    unsafe { transmute::<[u64; 8], __m512i>(sources) }
}
