//! The searches. Each runs in slices, so that its caller can stop it or save it between two.

mod beam;
mod best_first;
mod chooser;
mod deepest;
mod features;
mod filter;
mod gauge;
mod layers;
mod pace;
mod parallel;
mod prover;
mod report;
mod space;
#[cfg(test)]
pub mod tests;
mod vicinity;

pub use beam::{BEAM_BYTES_PER_KEY_BYTE, Beam, BeamSetup, Sweep, beam};
pub use best_first::{BestFirst, BestFirstSetup, Ranking, best_first};
pub use chooser::{Chooser, ChooserSetup, Costs, Preference, SavedChooser, chooser};
pub use deepest::{Depth, DepthLimits, deepest};
pub use features::{Ending, FeatureSearch, Hotspots, Strategy};
pub use filter::Judge;
pub use gauge::Gauge;
pub use layers::Pool;
pub use pace::Pace;
pub use parallel::side_by_side;
pub use prover::{Collected, Prover, ProverSetup, Round, SavedProver, Verdict, prover};
pub use report::{OpenRound, Report, RoundRecord, SideReport};
pub use space::{Kernel, Metric, Puzzle, Space};
pub use vicinity::{ANYWHERE, Probe, Vicinity};
