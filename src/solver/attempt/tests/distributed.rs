//! Attempts whose every layer is shared between several ranks, against one process and brute force.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

use fastrand::Rng;

use super::cases::{Case, Wish};
use super::driver::{Driver, damage};
use super::{choices, mixed};
use crate::config::{Config, Objective};
use crate::solver::attempt::Step;
use crate::solver::schedule::Event;
use crate::solver::schedule::tests::random_config;
use crate::solver::{Limit, Outcome};
use crate::testing::levels::{rooms, shipped};
use crate::testing::{cramped_plan, roomy_plan};
use crate::work::Limits;

fn sharing_all(config: Config) -> Config {
    Config {
        min_shared_layer: 0,
        ..config
    }
}

fn plain(case: &Case, wish: Wish, rng: &mut Rng) -> Config {
    sharing_all(Config {
        rounds: false,
        ..case.random_config(wish, rng)
    })
}

#[test]
fn any_number_of_ranks_gives_the_layers_and_the_solution_of_one_process() {
    let (mut rng, mut by_followers) = (Rng::with_seed(1), 0);
    for ((case, wish), ranks) in mixed().zip([2, 3, 5].into_iter().cycle()).step_by(2) {
        let config = plain(case, wish, &mut rng);
        let mut alone = Driver::new(case, &config, roomy_plan(1), u64::MAX);
        let plan = [roomy_plan(1), cramped_plan(2, 512)][rng.usize(..2)];
        let mut shared = Driver::new(case, &config, plan, u64::MAX).on_ranks(&[ranks]);
        let ending = shared.finish();
        case.check(wish, &config, &ending);
        assert_eq!(ending, alone.finish(), "{case}{config:?}");
        assert_eq!(shared.counts(), alone.counts(), "{case}{config:?}");
        by_followers += shared.stored_by_followers();
        assert_eq!(shared.files_left(), 0);
    }
    assert!(by_followers > 5_000, "{by_followers}");
}

#[test]
fn every_pause_can_be_resumed_on_other_ranks_or_alone() {
    let (mut rng, mut ahead) = (Rng::with_seed(2), BTreeSet::new());
    for (case, wish) in mixed().chain(choices()).step_by(9) {
        let config = plain(case, wish, &mut rng);
        let mut alone = Driver::new(case, &config, roomy_plan(1), u64::MAX);
        let mut ranks = [1, 2, 3, 3, 4];
        rng.shuffle(&mut ranks);
        let mut shared =
            Driver::new(case, &config, cramped_plan(1, 1024), u64::MAX).on_ranks(&ranks);
        let ending = shared.finish_in_pieces(|snapshot, _| {
            let names = ["layers-ahead", "meeting-ahead"].into_iter();
            ahead.extend(names.filter(|name| snapshot.sections.has(name)));
        });
        assert_eq!(ending, alone.finish(), "{case}{config:?}");
        assert_eq!(shared.counts(), alone.counts(), "{case}{config:?}");
    }
    assert_eq!(ahead.len(), 2, "{ahead:?}");
}

#[test]
fn a_repair_between_ranks_keeps_the_answer_exact() {
    let (mut rng, mut repairs) = (Rng::with_seed(3), 0);
    for (case, wish) in choices().step_by(7) {
        let config = plain(case, wish, &mut rng);
        let mut driver =
            Driver::new(case, &config, cramped_plan(1, 1024), u64::MAX).on_ranks(&[3, 2]);
        let mut left = 2;
        let ending = driver.finish_in_pieces(|snapshot, folder| {
            if left > 0 && snapshot.sections.has("layers-ahead") && rng.u8(..4) == 0 {
                damage(snapshot, folder, &mut rng);
                (left, repairs) = (left - 1, repairs + 1);
            }
        });
        case.check(wish, &config, &ending);
    }
    assert!(repairs > 3, "{repairs}");
}

#[test]
fn rounds_and_relaxed_searches_on_several_ranks_agree_with_brute_force() {
    let (mut rng, mut methods) = (Rng::with_seed(4), BTreeSet::new());
    for (sample, ranks) in rooms().iter().step_by(6).zip([2, 3].into_iter().cycle()) {
        let case = Case::new(sample.level.clone(), false);
        let mut config = sharing_all(random_config(&mut rng));
        (config.cores, config.patience) = (false, 0);
        if ranks == 2 {
            (config.relaxation, config.relaxation_share) = (true, 99);
            (config.pattern_boxes, config.finder_share) = (0, 0);
        }
        let mut driver = Driver::new(&case, &config, roomy_plan(1), u64::MAX).on_ranks(&[ranks]);
        case.check(Wish::Pushes, &config, &driver.finish());
        if driver.stored_by_followers() > 0 {
            methods.extend(
                driver
                    .attempt()
                    .statistics
                    .proved()
                    .method()
                    .map(String::from),
            );
        }
    }
    assert!(
        methods.contains("round") && methods.contains("relaxation"),
        "{methods:?}"
    );
}

#[test]
fn a_short_disk_is_met_in_partitions_or_named() {
    let (mut rng, mut proved, mut stopped) = (Rng::with_seed(5), 0, 0);
    for (case, wish) in choices().step_by(8) {
        let config = plain(case, wish, &mut rng);
        for bytes in [40_000, 150_000, 600_000] {
            let mut driver = Driver::new(case, &config, cramped_plan(1, 256), bytes).on_ranks(&[3]);
            let ending = driver.advance(&Limits::unlimited()).unwrap();
            case.check(wish, &config, &ending);
            match ending.outcome.limit() {
                None => proved += 1,
                limit => stopped += usize::from(limit == Some(Limit::Disk)),
            }
        }
    }
    assert!(proved > 0 && stopped > 0, "{proved} {stopped}");
}

#[test]
fn a_write_that_fails_on_any_rank_loses_no_state() {
    let (mut rng, mut faults) = (Rng::with_seed(6), 0);
    for (case, wish) in mixed().step_by(7) {
        let config = plain(case, wish, &mut rng);
        let mut alone = Driver::new(case, &config, roomy_plan(1), u64::MAX);
        let mut shared = Driver::new(case, &config, cramped_plan(1, 512), u64::MAX).on_ranks(&[3]);
        let mut gap = 3;
        let ending = loop {
            gap += 1 + gap / 4;
            (shared.scratch.writes_until_full()).store(rng.u64(1..gap), Relaxed);
            let ending = shared.advance(&Limits::unlimited()).unwrap();
            match ending.outcome {
                Outcome::Stopped(Limit::Disk) | Outcome::Solved(_, Some(Limit::Disk)) => {
                    faults += 1
                }
                _ => break ending,
            }
        };
        assert_eq!(ending, alone.finish(), "{case}{config:?}");
        assert_eq!(shared.counts().0, alone.counts().0, "{case}{config:?}");
    }
    assert!(faults > 50, "{faults}");
}

#[test]
fn a_pause_has_the_solution_that_a_follower_found_meanwhile() {
    let case = Case::unjudged(shipped("The Ferry House"));
    let config = Config {
        patience: 0,
        ..Config::default()
    };
    let mut driver = Driver::new(&case, &config, roomy_plan(1), u64::MAX).on_ranks(&[3]);
    // Two steps brief the followers, and are too few for the coordinator's own finders.
    let paused = Limits {
        pause_at: Some(std::time::Instant::now()),
        ..Limits::unlimited()
    };
    for step in 0..3 {
        // A quick follower may have been heard already.
        if driver.attempt().incumbent.is_none() {
            if step == 2 {
                driver.wait_until_improved();
            }
            driver.advance(&paused);
        }
    }
    assert!(driver.attempt().incumbent.is_some());
}

#[test]
fn a_solution_that_comes_with_a_limit_lifts_it_only_if_it_is_what_was_asked() {
    let (case, config) = (Case::unjudged(shipped("Staircase")), Config::default());
    let mut whole = Driver::new(&case, &config, roomy_plan(1), u64::MAX);
    let best = whole.finish().outcome.solution().unwrap().clone();
    for (objective, is_at_bound, limit) in [
        (Objective::Pushes, false, Some(Limit::Disk)),
        (Objective::Pushes, true, None),
        (Objective::Any, false, None),
    ] {
        let config = Config {
            objective,
            ..Config::default()
        };
        let mut driver = Driver::new(&case, &config, roomy_plan(1), u64::MAX);
        let attempt = driver.attempt();
        if is_at_bound {
            let proved = whole.attempt().statistics.proved();
            attempt.statistics.raise(proved);
        }
        let late = Event::Improved(attempt.space.board.pushes_of(best.directions()), "beam");
        let step = attempt.take_late_solution(late, Some(Limit::Disk), &Limits::unlimited());
        let Ok(Step::Ended(outcome)) = step else {
            panic!("it has gone on");
        };
        let pushes = outcome.solution().unwrap().metrics().pushes;
        assert_eq!(pushes, best.metrics().pushes);
        assert_eq!(matches!(outcome, Outcome::Optimal(_)), is_at_bound);
        assert_eq!(outcome.limit(), limit);
    }
}
