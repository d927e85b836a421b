//! The passes, from the cheapest to the widest, and the stretches that each of them tries.

use std::ops::Range;

use crate::search::ANYWHERE;

/// The most pushes in a window, and between the runs that a rearrangement joins.
const LONGEST_WINDOW: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pass {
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

/// Each pass, with the most memory that one of its searches may take.
pub const LADDER: &[(Pass, usize)] = &[
    (Pass::Windows(1), 512 * KIB),
    (Pass::Rearrange, 512 * KIB),
    (Pass::Windows(2), 512 * KIB),
    (Pass::Windows(3), 512 * KIB),
    (Pass::Whole, 2 * MIB),
    (Pass::Near(&[FAR], 150), 32 * MIB),
    (Pass::Windows(5), 2 * MIB),
    (Pass::Layered(&[FAR]), 0),
    (Pass::Near(&[2, 2], 60), 16 * MIB),
    (Pass::Layered(&[FAR, 1]), 0),
    (Pass::Near(&[FAR], 1000), 128 * MIB),
    (Pass::Windows(7), 8 * MIB),
    (Pass::Near(&[4, 3], 100), 64 * MIB),
    (Pass::Layered(&[1, 1, 1]), 0),
    (Pass::Layered(&[FAR, 3]), 0),
    (Pass::Near(&[2, 2, 2], 40), 64 * MIB),
    (Pass::Whole, 64 * MIB),
    (Pass::Layered(&[FAR, FAR]), 0),
    (Pass::Layered(&[FAR, 2, 2]), 0),
    (Pass::Near(&[FAR, FAR], 150), 256 * MIB),
    (Pass::Layered(&[2, 2, 1, 1]), 0),
    (Pass::Windows(10), 64 * MIB),
    (Pass::Layered(&[FAR, FAR, 3]), 0),
    (Pass::Near(&[FAR, 3, 3], 150), 1024 * MIB),
    (Pass::Layered(&[FAR; 3]), 0),
    (Pass::Layered(&[FAR, FAR, 3, 3]), 0),
    (Pass::Layered(&[FAR; 4]), 0),
    (Pass::Layered(&[FAR; 6]), 0),
    (Pass::Layered(&[FAR; 10]), 0),
    (Pass::Whole, usize::MAX),
];

/// How far up the ladder an optimizer goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The passes that take a moment.
    Quick = 6,
    /// Those that take seconds on a solution of some hundred pushes.
    Brief = 10,
    Widest = LADDER.len() as isize,
}

impl Pass {
    /// The stretch to try at the run numbered `run`, if any. `starts` are the runs' first pushes,
    /// and then the end.
    pub fn stretch_at(
        self,
        owners: &[usize],
        starts: &[usize],
        run: usize,
    ) -> Option<Range<usize>> {
        let (start, all) = (starts[run], owners.len());
        let runs = starts[run..]
            .windows(2)
            .take_while(|run| run[0] < start + LONGEST_WINDOW);
        match self {
            Self::Rearrange => {
                let again = runs.skip(1).find(|run| owners[run[0]] == owners[start]);
                again.map(|run| start..run[1])
            }
            Self::Windows(size) => {
                let mut boxes = Vec::new();
                let fits = |run: &&[usize]| {
                    if !boxes.contains(&owners[run[0]]) {
                        boxes.push(owners[run[0]]);
                    }
                    boxes.len() <= size
                };
                let end = runs.take_while(fits).last()?[1];
                // Else the window before has held all of this one.
                let is_new = run == 0
                    || !boxes[..boxes.len().min(size)].contains(&owners[start - 1])
                    || end - start >= LONGEST_WINDOW;
                is_new.then_some(start..end)
            }
            Self::Near(_, length) => {
                let step = length / 2;
                let is_due =
                    run == 0 || starts[run - 1] / step != start / step && start + step < all;
                is_due.then_some(start..all.min(start + length))
            }
            Self::Whole => (run == 0).then_some(0..all),
            Self::Layered(_) => None,
        }
    }
}
