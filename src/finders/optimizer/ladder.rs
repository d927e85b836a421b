//! The methods, from the cheapest to the widest, and the stretches that each of them tries.

use std::ops::Range;

use crate::search::ANYWHERE;

/// The most pushes in a window, and between the streaks that a rearrangement joins.
const LONGEST_WINDOW: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Method {
    Rearrange,
    /// Each stretch that moves this many boxes is solved again.
    Windows(usize),
    /// Stretches of this many pushes are solved again within a vicinity.
    Near(&'static [usize], usize),
    /// The whole solution within a vicinity, on the prover's layers.
    Layered(&'static [usize]),
    /// The whole level. If this runs to its end, nothing can be improved any more.
    Whole,
}

const FAR: usize = ANYWHERE;
const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// Each method, with the most memory that one of its searches may take.
pub const LADDER: &[(Method, usize)] = &[
    (Method::Windows(1), 512 * KIB),
    (Method::Rearrange, 512 * KIB),
    (Method::Windows(2), 512 * KIB),
    (Method::Windows(3), 512 * KIB),
    (Method::Whole, 2 * MIB),
    (Method::Near(&[FAR], 150), 32 * MIB),
    (Method::Windows(5), 2 * MIB),
    (Method::Layered(&[FAR]), 0),
    (Method::Near(&[2, 2], 60), 16 * MIB),
    (Method::Layered(&[FAR, 1]), 0),
    (Method::Near(&[FAR], 1000), 128 * MIB),
    (Method::Windows(7), 8 * MIB),
    (Method::Near(&[4, 3], 100), 64 * MIB),
    (Method::Layered(&[1, 1, 1]), 0),
    (Method::Layered(&[FAR, 3]), 0),
    (Method::Near(&[2, 2, 2], 40), 64 * MIB),
    (Method::Whole, 64 * MIB),
    (Method::Layered(&[FAR, FAR]), 0),
    (Method::Layered(&[FAR, 2, 2]), 0),
    (Method::Near(&[FAR, FAR], 150), 256 * MIB),
    (Method::Layered(&[2, 2, 1, 1]), 0),
    (Method::Windows(10), 64 * MIB),
    (Method::Layered(&[FAR, FAR, 3]), 0),
    (Method::Near(&[FAR, 3, 3], 150), 1024 * MIB),
    (Method::Layered(&[FAR; 3]), 0),
    (Method::Layered(&[FAR, FAR, 3, 3]), 0),
    (Method::Layered(&[FAR; 4]), 0),
    (Method::Layered(&[FAR; 6]), 0),
    (Method::Layered(&[FAR; 10]), 0),
    (Method::Whole, usize::MAX),
];

/// How far up the ladder an optimizer goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The methods that take a moment.
    Quick = 6,
    /// Those that take seconds on a solution of some hundred pushes.
    Brief = 10,
    Widest = LADDER.len() as isize,
}

impl Method {
    /// The stretch to try at the streak numbered `at`, if any. `starts` are the streaks' first
    /// pushes, and then the end.
    pub fn stretch_at(self, owners: &[usize], starts: &[usize], at: usize) -> Option<Range<usize>> {
        let (start, all) = (starts[at], owners.len());
        let streaks = starts[at..]
            .windows(2)
            .take_while(|streak| streak[0] < start + LONGEST_WINDOW);
        match self {
            Self::Rearrange => {
                let again = streaks
                    .skip(1)
                    .find(|streak| owners[streak[0]] == owners[start]);
                again.map(|streak| start..streak[1])
            }
            Self::Windows(size) => {
                let mut boxes = Vec::new();
                let fits = |streak: &&[usize]| {
                    if !boxes.contains(&owners[streak[0]]) {
                        boxes.push(owners[streak[0]]);
                    }
                    boxes.len() <= size
                };
                let end = streaks.take_while(fits).last()?[1];
                // Else the window before has held all of this one.
                let is_new = at == 0
                    || !boxes[..boxes.len().min(size)].contains(&owners[start - 1])
                    || end - start >= LONGEST_WINDOW;
                is_new.then_some(start..end)
            }
            Self::Near(_, length) => {
                let step = length / 2;
                let is_due = at == 0 || starts[at - 1] / step != start / step && start + step < all;
                is_due.then_some(start..all.min(start + length))
            }
            Self::Whole => (at == 0).then_some(0..all),
            Self::Layered(_) => None,
        }
    }
}
