//! Runs a hot loop as compiled for AVX2 and BMI2, on a processor that has them.
//!
//! The loop is written once; its portable twin is the same code on `PortableLanes`.

#[cfg(target_arch = "x86_64")]
mod avx2;

#[cfg(target_arch = "x86_64")]
pub use avx2::Features;

use crate::board::Lanes;

/// Code to compile twice. `run` must be `#[inline(always)]`, as must all that is hot in it.
pub trait HotLoop {
    type Output;
    fn run<L: Lanes>(self) -> Self::Output;
}

/// Other processors have only the portable code.
#[cfg(not(target_arch = "x86_64"))]
#[derive(Clone, Copy)]
pub enum Features {}

#[cfg(not(target_arch = "x86_64"))]
impl Features {
    pub fn detect() -> Option<Self> {
        None
    }

    pub fn run<H: HotLoop>(self, _: H) -> H::Output {
        match self {}
    }
}
