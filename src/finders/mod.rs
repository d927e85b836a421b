//! Whatever lowers the upper bound. Finders prove nothing, and their solutions are replayed.

mod a_star;
pub mod beam;
pub mod feature_space;
pub mod optimizer;
pub mod same_box;
