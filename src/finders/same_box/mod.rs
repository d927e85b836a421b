//! Lowers a solution's box changes and moves. Its pushes stay as many, and box changes never rise.
//! It proves nothing, and its result is replayed.

mod replan;
mod sweep;
#[cfg(test)]
mod tests;
mod window;

pub use sweep::{Effort, keep_pushing_same_box, keep_pushing_same_box_watched};
pub use window::streak_starts;
