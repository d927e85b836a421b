//! Runs code as compiled for the instructions that this processor has. The results are the same.

#[cfg(target_arch = "x86_64")]
mod x86;

#[cfg(target_arch = "x86_64")]
pub use x86::Instructions;

/// Other processors have only the portable code.
#[cfg(not(target_arch = "x86_64"))]
#[derive(Clone, Copy, Debug)]
pub struct Instructions;

#[cfg(not(target_arch = "x86_64"))]
impl Instructions {
    pub const PORTABLE: Self = Self;

    pub fn fastest() -> Self {
        Self
    }

    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }

    #[inline(always)]
    pub fn flood<const N: usize>(
        self,
        seeds: super::Bits<N>,
        free: super::Bits<N>,
        stride: u32,
    ) -> super::Bits<N> {
        seeds.flood(free, stride)
    }
}
