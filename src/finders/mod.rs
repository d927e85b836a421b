//! Whatever lowers the upper bound. Finders prove nothing, and their solutions are replayed.
//!
//! To add one, implement [`Finder`] in a file of its own and list it in [`FINDERS`].

mod a_star;
mod beam;
mod feature_space;
mod finder;
pub mod optimizer;
pub mod same_box;

pub use finder::{Context, Finder, Memory, Step, Turn};

type Constructor = fn(Memory) -> Box<dyn Finder>;

/// Each with its weight in the finders' memory, before and after there is an incumbent. Of finders
/// that are equally due, the first has the turn.
const FINDERS: &[(Constructor, [u64; 2])] = &[
    (feature_space::finder, [7, 3]),
    (optimizer::finder, [0, 4]),
    (beam::finder, [1, 1]),
];

/// Every finder, with `bytes` shared between them.
pub fn all(bytes: u64) -> Vec<Box<dyn Finder>> {
    let totals = [0, 1].map(|at| FINDERS.iter().map(|(_, weights)| weights[at]).sum::<u64>());
    let finders = FINDERS.iter().map(|(new, [before, after])| {
        new(Memory {
            without_incumbent: bytes / totals[0] * before,
            with_incumbent: bytes / totals[1] * after,
        })
    });
    finders.collect()
}
