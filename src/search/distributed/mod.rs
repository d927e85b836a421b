//! How the ranks of a distributed run work together on one level.
//!
//! The *coordinator* runs the job as a single process would, and gives [orders](messages) to its
//! [`Followers`]. They grow [each large layer](super::layers) with it, and run finders in between.
//! They keep nothing that the job needs, apart from what a checkpoint asks them for.

mod followers;
mod messages;
mod shared_search;

#[cfg(any(feature = "mpi", test))]
pub use followers::dismiss;
pub use followers::{Followers, RankLoad};
pub use messages::{
    Action, Answer, Moves, Opening, Order, Pushes, Reply, SearchKind, SharedRules, Standing, Step,
};
pub use shared_search::{RemoteRuns, SharedSearch, Tie};
