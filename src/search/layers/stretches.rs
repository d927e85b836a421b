//! Which parents of a layer are expanded, and how the others are dealt out to ranks.

use std::iter::once;
use std::ops::Range;

/// One process expands the parents in order. Several ranks leave gaps.
#[derive(Default)]
pub struct Expanded {
    /// Every parent before this position is expanded.
    pub next: u64,
    /// So are these. They rise, and touch neither `next` nor each other.
    pub ahead: Vec<Range<u64>>,
}

impl Expanded {
    pub fn count(&self) -> u64 {
        self.next + length(&self.ahead)
    }

    /// None of `stretch` was expanded before.
    pub fn add(&mut self, stretch: Range<u64>) {
        if stretch.is_empty() {
            return;
        }
        self.ahead.push(stretch);
        self.ahead.sort_unstable_by_key(|stretch| stretch.start);
        self.ahead.dedup_by(|later, earlier| {
            let touches = earlier.end == later.start;
            if touches {
                earlier.end = later.end;
            }
            touches
        });
        if self.ahead[0].start == self.next {
            self.next = self.ahead.remove(0).end;
        }
    }

    /// What is left of that many parents.
    pub fn gaps(&self, parents: u64) -> Vec<Range<u64>> {
        let gaps = gaps_between(self.ahead.iter().cloned(), self.next..parents);
        gaps.filter(|gap| !gap.is_empty()).collect()
    }
}

/// What the rising `parts` leave of `whole`, with an empty gap wherever two touch.
pub fn gaps_between<T>(
    parts: impl Iterator<Item = Range<T>> + Clone,
    whole: Range<T>,
) -> impl Iterator<Item = Range<T>> {
    let starts = once(whole.start).chain(parts.clone().map(|part| part.end));
    let ends = parts.map(|part| part.start).chain(once(whole.end));
    starts.zip(ends).map(|(start, end)| start..end)
}

pub fn length(stretches: &[Range<u64>]) -> u64 {
    stretches.iter().map(|it| it.end - it.start).sum()
}

/// Where the part at `index` begins, if `total` is cut into equal `parts`.
pub fn start_of_part(total: u64, index: usize, parts: usize) -> u64 {
    (u128::from(total) * index as u128 / parts as u128) as u64
}

/// The positions that have the numbers in `wanted`, counting through `stretches` from 0.
pub fn pick(stretches: &[Range<u64>], wanted: Range<u64>) -> Vec<Range<u64>> {
    let mut before = 0;
    let within = stretches.iter().map(|stretch| {
        let place = |number: u64| (stretch.start + number.saturating_sub(before)).min(stretch.end);
        let within = place(wanted.start)..place(wanted.end);
        before += stretch.end - stretch.start;
        within
    });
    within.filter(|within| !within.is_empty()).collect()
}

/// Cuts `stretches` into equal parts, and gives each rank the start of one, `most` in all at most.
/// Each rank so keeps to the same keys, step after step.
pub fn deal(stretches: &[Range<u64>], ranks: usize, most: u64) -> Vec<Vec<Range<u64>>> {
    let part =
        |total, rank| start_of_part(total, rank, ranks)..start_of_part(total, rank + 1, ranks);
    let hand = |rank| {
        let (own, allowed) = (part(length(stretches), rank), part(most, rank));
        let count = (own.end - own.start).min(allowed.end - allowed.start);
        pick(stretches, own.start..own.start + count)
    };
    (0..ranks).map(hand).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_parent_is_dealt_once_whatever_the_ranks_finish() {
        let mut rng = fastrand::Rng::with_seed(1);
        for parents in [1, 2, 7, 100, 1000] {
            let (mut expanded, mut times) = (Expanded::default(), vec![0; parents as usize]);
            while expanded.next < parents {
                let most = rng.u64(1..=parents);
                let hands = deal(&expanded.gaps(parents), rng.usize(1..6), most).concat();
                assert!((1..=most).contains(&length(&hands)));
                for hand in hands {
                    let done = hand.start..rng.u64(hand.start..=hand.end);
                    done.clone().for_each(|at| times[at as usize] += 1);
                    expanded.add(done);
                }
                assert_eq!(expanded.count(), times.iter().sum::<u64>());
            }
            assert!(expanded.ahead.is_empty() && times.iter().all(|&times| times == 1));
        }
    }
}
