//! The searches. Each runs in slices, so that its caller can stop it or save it between two.

mod layers;
mod pace;
mod prover;
mod report;
mod space;
#[cfg(test)]
pub mod tests;

pub use layers::Pool;
pub use pace::Pace;
pub use prover::{Prover, ProverSetup, SavedProver, Verdict, prover};
pub use report::{Gauge, Report};
pub use space::{Kernel, Space};
