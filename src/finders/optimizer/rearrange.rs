//! Rearrangement: joins two streaks of one box, by bringing the later forward or putting the
//! earlier off, and then takes that box the shortest way.

use super::resolve::{Resolved, Resolver};
use super::stretch::Stretch;
use crate::finders::same_box::streak_starts;

impl Resolver<'_> {
    /// The stretch begins and ends with a streak of the same box.
    pub fn rearrange(&self, stretch: &Stretch) -> Resolved {
        let Self { board, aim, .. } = *self;
        let starts = streak_starts(&stretch.played(board).0);
        let (rest, later) = stretch.pushes.split_at(starts[starts.len() - 2]);
        let (earlier, between) = rest.split_at(starts[1]);
        let all = stretch.pushes.len();
        let mut upper_bound = stretch.cost(board, aim).unwrap_or(0);
        let mut outcome = Resolved {
            better: None,
            is_whole: true,
            work: 6 * all as u64,
        };
        for (order, joined) in [
            ([earlier, later, between], 0..all - between.len()),
            ([between, earlier, later], between.len()..all),
        ] {
            let mut other = stretch.clone();
            other.pushes = order.concat();
            if other.moves(board).is_none() {
                continue;
            }
            let streak = other.part(board, &other.played(board).0, joined.clone());
            let resolved = self.resolve(&streak);
            outcome.work += resolved.work;
            if let Some(shorter) = resolved.better {
                other.pushes.splice(joined, shorter);
            }
            if let Some(cost) = other.cost(board, aim).filter(|&cost| cost < upper_bound) {
                (upper_bound, outcome.better) = (cost, Some(other.pushes));
            }
        }
        outcome
    }
}
