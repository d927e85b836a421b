//! Admissible lower bounds on the pushes that a state still needs.

mod bounds;
mod corrals;
mod distances;
mod dual_values;
mod nearest_target;
mod patterns;
#[cfg(test)]
mod tests;
mod wide_board;

pub use bounds::{BoundRules, Bounds, Estimator, Geometry};
pub use distances::Distances;
pub use dual_values::DualValues;
pub use nearest_target::{Distance, NearestTarget};
pub use patterns::{Builder, MAX_PATTERN_BOXES, Pattern, Patterns};
pub use wide_board::WideBoard;
