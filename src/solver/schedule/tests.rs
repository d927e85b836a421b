//! Rounds, bounds, patterns, corrals and the finder together, against the brute force.

use std::sync::Arc;
use std::time::Instant;

use fastrand::Rng;

use crate::config::{Config, Objective, Sides, Size};
use crate::level::Level;
use crate::search::RoundRecord;
use crate::solver::attempt::Attempt;
use crate::solver::{Limit, Outcome, Solver};
use crate::store::MemoryPlan;
use crate::testing::brute::Count;
use crate::testing::levels::{Sample, randomly_numbered, samples, shipped};
use crate::testing::shapes::random_shape;
use crate::testing::{ScratchStore, brute, cramped_plan, roomy_plan};
use crate::work::Limits;

/// Engages the bounds at once, with each rule on or off.
pub fn random_config(rng: &mut Rng) -> Config {
    let mut mostly = || rng.u8(..4) > 0;
    Config {
        dead_squares: mostly(),
        freeze: mostly(),
        parity: mostly(),
        matching: mostly(),
        frozen_walls: mostly(),
        penalties: mostly(),
        corral_deadlocks: mostly(),
        corral_penalties: mostly(),
        pi_corrals: mostly(),
        symmetry: mostly(),
        relaxation: mostly() && mostly(),
        cores: mostly(),
        relaxation_share: rng.choice([10, 75]).unwrap(),
        pattern_boxes: rng.usize(..=4),
        patience: rng.choice([0, 0, 5, 80]).unwrap(),
        round_bound: (rng.u8(..5) == 0).then(|| rng.u64(..30)),
        finder_share: rng.choice([0, 0, 10, 60]).unwrap(),
        beam_share: rng.choice([0, 25, 100]).unwrap(),
        plan_share: rng.choice([0, 100]).unwrap(),
        pincer_share: rng.choice([0, 100]).unwrap(),
        optimizer_share: rng.choice([0, 25]).unwrap(),
        table_share: rng.choice([50, 100, 100]).unwrap(),
        direction: rng
            .choice([Sides::Both, Sides::Both, Sides::Forward, Sides::Backward])
            .unwrap(),
        ..Config::default()
    }
}

#[derive(Debug, PartialEq)]
struct Trace {
    outcome: Outcome,
    expanded: u64,
    rounds: Vec<RoundRecord>,
}

/// Pauses as often as it can, and holds the lower bound against `fewest` at each pause.
fn run(level: &Level, config: &Config, plan: MemoryPlan, fewest: Option<u64>) -> Trace {
    let scratch = ScratchStore::new(plan, u64::MAX);
    let mut attempt = Attempt::new(
        level,
        config,
        Arc::clone(&scratch.store),
        Arc::default(),
        None,
    );
    let context = || format!("{config:?}\n{}", level.rows().join("\n"));
    let limits = Limits {
        pause_at: Some(Instant::now()),
        ..Limits::unlimited()
    };
    let outcome = loop {
        let outcome = attempt
            .advance(&limits)
            .unwrap_or_else(|error| panic!("{error} {}", context()));
        assert!(
            attempt.statistics.lower_bound() <= fewest.unwrap_or(u64::MAX),
            "{}",
            context()
        );
        if let Some(outcome) = outcome {
            break outcome;
        }
    };
    assert!(
        matches!(outcome, Outcome::Optimal(_) | Outcome::Unsolvable),
        "{}",
        context()
    );
    assert_eq!(
        outcome.solution().map(|solution| solution.metrics().pushes),
        fewest,
        "{}",
        context()
    );
    Trace {
        outcome,
        expanded: attempt.statistics.expanded(),
        rounds: attempt
            .statistics
            .take_news()
            .rounds
            .into_iter()
            .map(|(_, round)| round)
            .collect(),
    }
}

#[test]
fn random_settings_agree_with_brute_force() {
    let mut rng = Rng::with_seed(1);
    let (mut several_rounds, mut with_patterns, mut closed_by_finder) = (0, 0, 0);
    for Sample {
        level,
        fewest_pushes,
    } in samples()
    {
        for _ in 0..6 {
            let config = random_config(&mut rng);
            let Trace { rounds, .. } = run(level, &config, roomy_plan(1), *fewest_pushes);
            several_rounds += usize::from(rounds.len() > 1);
            with_patterns += usize::from(rounds.iter().any(|round| round.pattern_boxes > 1));
            let is_short_of_it = rounds
                .last()
                .is_none_or(|round| round.bound.is_some() && round.bound < *fewest_pushes);
            closed_by_finder +=
                usize::from(config.patience == 0 && *fewest_pushes > Some(0) && is_short_of_it);
        }
    }
    assert!(
        several_rounds > 20 && with_patterns > 20 && closed_by_finder > 20,
        "{several_rounds} {with_patterns} {closed_by_finder}"
    );
}

#[test]
fn threads_and_spilling_change_nothing() {
    let mut rng = Rng::with_seed(2);
    for Sample {
        level,
        fewest_pushes,
    } in samples().step_by(3)
    {
        let config = random_config(&mut rng);
        let [roomy, cramped] = [roomy_plan(1), cramped_plan(3, 512)]
            .map(|plan| run(level, &config, plan, *fewest_pushes));
        assert_eq!(roomy, cramped);
    }
}

#[test]
fn at_most_gets_the_answer_of_brute_force() {
    let (mut rng, mut early_yes, mut early_no) = (Rng::with_seed(6), 0, 0);
    for sample in samples() {
        let fewest = sample.fewest_pushes;
        for most in [0, 1, 2, 5].map(|more| (fewest.unwrap_or(9) + more).saturating_sub(2)) {
            let config = Config {
                at_most: Some(most),
                glance: false,
                objective: rng.choice([Objective::Pushes, Objective::Any]).unwrap(),
                threads: Some(1),
                ..random_config(&mut rng)
            };
            let solver = Solver::new(config.clone()).with_memory(Size::from_bytes(64 << 20));
            let answer = solver.solve(&sample.level).unwrap();
            let pushes = answer.outcome.solution().map(|it| it.metrics().pushes);
            let is_true = match answer.outcome {
                Outcome::Exceeded => answer.lower_bound > most,
                Outcome::Optimal(_) => pushes == fewest && pushes <= Some(most),
                Outcome::Solved(_, None) => pushes <= Some(most),
                _ => false,
            };
            assert!(
                is_true && answer.lower_bound <= fewest.unwrap_or(u64::MAX),
                "{answer:?} {config:?}{}",
                sample.drawing()
            );
            early_yes += usize::from(matches!(answer.outcome, Outcome::Solved(..)));
            early_no += usize::from(pushes.is_none() && fewest.is_some());
        }
    }
    assert!(early_yes > 10 && early_no > 20, "{early_yes} {early_no}");
}

/// Each key, and the value that switches its rule off.
const RULES: [(&str, &str); 9] = [
    ("matching", "false"),
    ("frozen-walls", "false"),
    ("pattern-boxes", "0"),
    ("penalties", "false"),
    ("corral-deadlocks", "false"),
    ("corral-penalties", "false"),
    ("parity", "false"),
    ("pi-corrals", "false"),
    ("symmetry", "false"),
];

/// One rule on top of the fewest others that it needs, and the same without it.
fn with_and_without(rule: usize) -> [Config; 2] {
    let mut with = Config {
        patience: 0,
        finder_share: 0,
        table_share: 100,
        relaxation: false,
        ..Config::default()
    };
    RULES[rule + 1..]
        .iter()
        .for_each(|(key, off)| with.set(key, off).unwrap());
    // Patterns would know all that there is to learn of so few boxes.
    with.pattern_boxes = with.pattern_boxes.min(2);
    let mut without = with.clone();
    without.set(RULES[rule].0, RULES[rule].1).unwrap();
    [with, without]
}

#[test]
fn each_rule_saves_work_on_some_shapes_and_changes_no_answer() {
    let mut rng = Rng::with_seed(3);
    let shapes: Vec<_> = (0..100)
        .map(|_| Sample::new(random_shape(&mut rng)))
        .collect();
    for (rule, (key, _)) in RULES.iter().enumerate() {
        let saves = |sample: &&Sample| {
            let [with, without] = with_and_without(rule)
                .map(|config| run(&sample.level, &config, roomy_plan(1), sample.fewest_pushes));
            with.expanded < without.expanded
        };
        assert!(shapes.iter().filter(saves).count() > 0, "{key} never fired");
    }
}

#[test]
fn random_shapes_under_random_settings_agree_with_brute_force() {
    random_cases(1_500);
}

/// The finders have nearly every turn, and give up again and again where there is no solution.
#[test]
fn the_finders_solve_what_can_be_solved_and_claim_nothing() {
    let (mut rng, mut unproved, mut unsolvable) = (Rng::with_seed(4), 0, 0);
    for sample in samples() {
        let is_numbered =
            sample.level.boxes().len() > 1 && sample.level.floor().len() < 40 && rng.u8(..4) == 0;
        let level = if is_numbered {
            randomly_numbered(&mut rng, &sample.level)
        } else {
            sample.level.clone()
        };
        let fewest = if is_numbered {
            brute::cheapest(&level, false, [Count::Pushes; 3]).map(|least| least[0])
        } else {
            sample.fewest_pushes
        };
        let config = Config {
            objective: Objective::Any,
            patience: 0,
            finder_share: 90,
            ..random_config(&mut rng)
        };
        let scratch = ScratchStore::new(roomy_plan(1), u64::MAX);
        let mut attempt = Attempt::new(
            &level,
            &config,
            Arc::clone(&scratch.store),
            Arc::default(),
            None,
        );
        let outcome = attempt.advance(&Limits::unlimited()).unwrap().unwrap();
        let pushes = outcome.solution().map(|solution| solution.metrics().pushes);
        let is_true = match outcome {
            Outcome::Optimal(_) | Outcome::Unsolvable => pushes == fewest,
            Outcome::Solved(_, None) => fewest.is_some_and(|fewest| {
                (attempt.statistics.lower_bound()..=pushes.unwrap()).contains(&fewest)
            }),
            _ => false,
        };
        assert!(is_true, "{outcome:?} {config:?}{}", sample.drawing());
        unproved += usize::from(matches!(outcome, Outcome::Solved(..)));
        unsolvable += usize::from(fewest.is_none());
    }
    assert!(unproved > 20 && unsolvable > 20, "{unproved} {unsolvable}");
}

#[test]
fn a_prover_without_room_leaves_the_others_to_work_and_claims_nothing_false() {
    let (mut rng, mut closed, mut stopped) = (Rng::with_seed(5), 0, 0);
    for sample in samples() {
        let config = Config {
            patience: 1_000,
            ..random_config(&mut rng)
        };
        let scratch = ScratchStore::new(cramped_plan(1, 512), rng.u64(..100_000));
        let store = Arc::clone(&scratch.store);
        let mut attempt = Attempt::new(&sample.level, &config, store, Arc::default(), None);
        let outcome = attempt.advance(&Limits::unlimited()).unwrap().unwrap();
        let pushes = outcome.solution().map(|solution| solution.metrics().pushes);
        let is_true = match outcome.limit() {
            None => pushes == sample.fewest_pushes,
            Some(limit) => {
                limit == Limit::Disk
                    && attempt.statistics.lower_bound() <= sample.fewest_pushes.unwrap_or(u64::MAX)
            }
        };
        assert!(is_true, "{outcome:?} {config:?}{}", sample.drawing());
        closed += usize::from(attempt.has_met_limit() && outcome.limit().is_none());
        stopped += usize::from(outcome.limit().is_some());
    }
    assert!(closed > 20 && stopped > 5, "{closed} {stopped}");
}

#[test]
fn larger_patterns_save_work() {
    let level = shipped("The Ferry House");
    let [small, large] = [2, 4].map(|pattern_boxes| {
        let config = Config {
            patience: 0,
            finder_share: 0,
            table_share: 100,
            round_bound: Some(119),
            pattern_boxes,
            ..Config::default()
        };
        run(&level, &config, roomy_plan(2), Some(119)).expanded
    });
    assert!(large < small, "{large} {small}");
}

/// `SOKODEEP_CASES=1000000 cargo test --release --lib -- --ignored many_random`
#[test]
#[ignore = "takes minutes"]
fn many_random_cases_agree_with_brute_force() {
    random_cases(std::env::var("SOKODEEP_CASES").map_or(20_000, |cases| cases.parse().unwrap()));
}

fn random_cases(cases: u64) {
    const SETTINGS_PER_LEVEL: u64 = 20;
    for seed in 0..cases / SETTINGS_PER_LEVEL {
        let mut rng = Rng::with_seed(seed);
        let level = random_shape(&mut rng);
        let fewest = brute::fewest_pushes(&level);
        (0..SETTINGS_PER_LEVEL)
            .for_each(|_| drop(run(&level, &random_config(&mut rng), roomy_plan(1), fewest)));
    }
}
