//! Runs a hot loop as compiled for BMI2 and AVX2, on a processor that has them.
//!
//! The loop is written once; its portable twin is the same code compiled without them.
#![allow(unsafe_code)]

/// Code to compile twice. `run` must be `#[inline(always)]`, as must all that is hot in it.
pub trait HotLoop {
    type Output;
    fn run(self) -> Self::Output;
}

/// Proof that the processor has the instructions.
#[derive(Clone, Copy)]
pub struct Features(());

#[cfg(target_arch = "x86_64")]
impl Features {
    pub fn detect() -> Option<Self> {
        use std::arch::is_x86_feature_detected as has;
        (has!("avx2") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt"))
            .then_some(Self(()))
    }

    pub fn run<L: HotLoop>(self, work: L) -> L::Output {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn accelerated<L: HotLoop>(work: L) -> L::Output {
            work.run()
        }
        // SAFETY: `Features` is only made after these instructions were detected.
        unsafe { accelerated(work) }
    }
}

#[cfg(not(target_arch = "x86_64"))]
impl Features {
    pub fn detect() -> Option<Self> {
        None
    }

    pub fn run<L: HotLoop>(self, work: L) -> L::Output {
        work.run()
    }
}
