//! Whatever lowers the upper bound. Finders prove nothing, and their solutions are replayed.

pub mod beam;
pub mod feature_space;
pub mod optimizer;
pub mod same_box;
