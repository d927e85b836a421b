//! The turns of the feature-space search: a few strategies at once, each followed by another.

use std::sync::Arc;

use super::Schedule;
use crate::board::{PerSide, Push, Side};
use crate::finders::feature_space::{Ending, FeatureSearch, Hotspots, Strategy};
use crate::work::Limits;

/// On fewer threads they take turns, so that the result is the same.
const MIN_LANES: usize = 4;
const WORK_PER_TURN: u64 = 25_000;

#[derive(Default)]
pub struct Lanes {
    searches: Vec<(FeatureSearch, Option<Ending>)>,
    hotspots: Option<PerSide<Arc<Hotspots>>>,
    /// How many lanes the memory has proved too small for.
    given_up: usize,
    /// Not even one fits, or the level is too large.
    pub is_impossible: bool,
}

impl Lanes {
    pub fn drop_searches(&mut self) {
        self.searches.clear();
    }
}

impl Schedule<'_> {
    /// Returns the work done, and a better solution.
    pub(super) fn search_features(
        &mut self,
        upper: Option<u64>,
        limits: &Limits,
    ) -> (u64, Option<Vec<Push>>) {
        let threads = self.shared.store.plan.threads;
        let lower = self.shared.statistics.bound();
        let can_succeed = |search: &FeatureSearch| {
            search
                .strategy
                .max_pushes
                .is_none_or(|most| u64::from(most) >= lower)
        };
        self.lanes
            .searches
            .retain(|(search, _)| can_succeed(search));
        let count = threads.max(MIN_LANES) - self.lanes.given_up;
        while self.lanes.searches.len() < count {
            let (strategy, bytes) = (
                self.next_strategy(upper),
                self.shared.features_bytes(upper.is_some()) / count,
            );
            let hotspots = self.hotspots(strategy.side);
            let Some(search) = FeatureSearch::new(&self.shared.space, strategy, hotspots, bytes)
            else {
                self.lanes.drop_searches();
                (self.lanes.given_up, self.lanes.is_impossible) =
                    (self.lanes.given_up + 1, count == 1);
                return (0, None);
            };
            self.lanes.searches.push((search, None));
        }
        let work = |lanes: &Lanes| {
            lanes
                .searches
                .iter()
                .map(|(search, _)| search.work())
                .sum::<u64>()
        };
        let (before, judges) = (
            work(&self.lanes),
            self.tables.as_ref().map(|tables| &tables.judges),
        );
        let max_pushes = upper.map_or(u32::MAX, |upper| upper.saturating_sub(self.unit()) as u32);
        let turn = WORK_PER_TURN.min(self.slice());
        self.shared
            .pool
            .for_each(&mut self.lanes.searches, threads, |(search, ending)| {
                let judge = judges.map(|judges| &*judges[search.strategy.side]);
                *ending = search.advance(turn, max_pushes, judge, limits);
            });
        let work = work(&self.lanes) - before;
        let ended = self
            .lanes
            .searches
            .extract_if(.., |(_, ending)| ending.is_some());
        let found = ended.filter_map(|(_, ending)| match ending? {
            Ending::Found(pushes) => Some(pushes),
            Ending::GaveUp => None,
        });
        let found = found.collect();
        (work, self.best_of(found))
    }

    fn hotspots(&mut self, side: Side) -> Arc<Hotspots> {
        let of_side = |side: Side| {
            let geometry = self
                .tables
                .as_ref()
                .map(|tables| &tables.judges[side].bounds.geometry);
            Arc::new(
                geometry
                    .map(|geometry| Hotspots::new(geometry))
                    .unwrap_or_default(),
            )
        };
        Arc::clone(
            &self
                .lanes
                .hotspots
                .get_or_insert_with(|| PerSide::from_fn(of_side))[side],
        )
    }

    fn next_strategy(&mut self, upper: Option<u64>) -> Strategy {
        let (number, lower) = (self.efforts.strategies, self.shared.statistics.bound());
        self.efforts.strategies += 1;
        // Without estimates a bound would only cut the search off near its end.
        let upper = upper.filter(|_| self.tables.is_some());
        let max_pushes = upper.map(|upper| upper.saturating_sub(self.unit()).max(lower) as u32);
        Strategy::numbered(
            number,
            self.shared.config.only_side(),
            lower as u32,
            max_pushes,
        )
    }
}
