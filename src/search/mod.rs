//! The searches. Each runs in slices, so that its caller can stop it or save it between two.

mod best_first;
mod chooser;
mod layers;
mod pace;
mod prover;
mod report;
mod space;
#[cfg(test)]
pub mod tests;

pub use best_first::{BestFirst, BestFirstSetup, Ranking, best_first};
pub use chooser::{Chooser, ChooserSetup, Costs, Preference, SavedChooser, chooser};
pub use layers::Pool;
pub use pace::Pace;
pub use prover::{Collected, Prover, ProverSetup, SavedProver, Verdict, prover};
pub use report::{Gauge, Report};
pub use space::{Kernel, Metric, Puzzle, Space};
