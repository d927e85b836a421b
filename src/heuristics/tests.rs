//! Every heuristic against the true distance of every state of small levels.

use std::collections::BTreeMap;

use super::{HEURISTICS, Heuristic, NearestTarget, PatternDatabase, Setup};
use crate::board::Side;
use crate::config::Config;
use crate::pruning::BoxMoves;
use crate::store::{Loader, Sections};
use crate::testing::graphs::{Graph, graphs};
use crate::testing::{ScratchStore, roomy_plan};
use crate::work::{Limits, ThreadPool};

/// Small enough that the caches are emptied and filled again.
const CACHE_BYTES: usize = 2 << 10;
const ROOMY: u64 = 1 << 30;

type Values = Vec<Option<u32>>;

fn setup<'a>(graph: &Graph, config: &'a Config, table_bytes: u64) -> Setup<'a> {
    let moves = BoxMoves::new(&graph.board, config.dead_squares);
    Setup::new(config, &graph.board, &moves, table_bytes).unwrap()
}

/// Builds the next tables of each, and says whether any had some to build.
fn build_next(heuristics: &mut [Box<dyn Heuristic>]) -> bool {
    let mut has_built = false;
    for heuristic in heuristics
        .iter_mut()
        .filter(|one| one.next_build().is_some())
    {
        has_built |= heuristic.build(&ThreadPool::default(), 1, &Limits::unlimited());
    }
    has_built
}

/// The value of every node, each held against its true distance.
fn admissible_values(graph: &Graph, heuristic: &dyn Heuristic) -> Values {
    let Some(mut evaluator) = heuristic.evaluator(graph.side, CACHE_BYTES) else {
        return vec![Some(0); graph.nodes.len()];
    };
    let values = graph.nodes.iter().map(|node| {
        let value = evaluator.evaluate(&node.position, u32::MAX);
        assert!(
            node.distance.is_none() || value.is_some() && value <= node.distance,
            "{} says {value:?} for {:?}: {}",
            heuristic.name(),
            node.distance,
            graph.describe(node)
        );
        value
    });
    values.collect()
}

/// The maximum of all heuristics at every node: with no tables, and then after each build.
fn values_by_build(graph: &Graph, config: &Config) -> Vec<Values> {
    let mut heuristics = setup(graph, config, ROOMY).heuristics();
    let mut by_build = Vec::new();
    loop {
        let each = heuristics
            .iter()
            .map(|one| admissible_values(graph, &**one));
        let higher = |(one, other): (Option<u32>, Option<u32>)| Some(one?.max(other?));
        by_build.extend(each.reduce(|one, other| one.into_iter().zip(other).map(higher).collect()));
        if !build_next(&mut heuristics) {
            return by_build;
        }
    }
}

/// How many live nodes have a higher value, and how many are now dead.
fn gains(before: &Values, after: &Values) -> [usize; 2] {
    let live = || {
        before
            .iter()
            .zip(after)
            .filter(|(before, _)| before.is_some())
    };
    [
        live().filter(|(before, after)| after > before).count(),
        live().filter(|(_, after)| after.is_none()).count(),
    ]
}

#[test]
fn every_listed_heuristic_is_on_by_default_and_so_is_tested_here() {
    let config = Config::default();
    assert_eq!(
        setup(&graphs()[0], &config, ROOMY).heuristics().len(),
        HEURISTICS.len()
    );
}

#[test]
fn every_heuristic_is_admissible_after_each_build_and_every_rule_fires() {
    const RULES: [&str; 5] = [
        "penalties",
        "matching",
        "frozen-walls",
        "corral-deadlocks",
        "corral-penalties",
    ];
    const PATTERNS: [&str; 3] = ["pairs", "triples", "fours"];
    let mut fired = BTreeMap::<_, [usize; 2]>::new();
    for (graph, dead_squares) in graphs()
        .iter()
        .flat_map(|graph| [(graph, true), (graph, false)])
    {
        let mut count = |rule, [raised, killed]: [usize; 2]| {
            let sums = fired.entry((graph.side.name(), rule)).or_default();
            *sums = [sums[0] + raised, sums[1] + killed];
        };
        let mut config = Config {
            dead_squares,
            ..Config::default()
        };
        let by_build = values_by_build(graph, &config);
        for (builds, size) in by_build.windows(2).zip(PATTERNS) {
            count(size, gains(&builds[0], &builds[1]));
        }
        // Larger patterns would know all that there is to know of so few boxes.
        config.pattern_boxes = 2;
        let with = &by_build[by_build.len().min(2) - 1];
        for rule in RULES {
            let mut config = config.clone();
            config.set(rule, "false").unwrap();
            count(
                rule,
                gains(values_by_build(graph, &config).last().unwrap(), with),
            );
        }
    }
    let is_forward_only = |rule: &str| rule.starts_with("corral");
    for (&(side, rule), &[raised, killed]) in &fired {
        let has_fired = match rule {
            "pairs" | "triples" | "fours" => raised > 0 && killed > 0,
            "matching" | "corral-deadlocks" => killed > 0,
            _ => raised > 0,
        };
        let is_off = side == Side::Backward.name() && is_forward_only(rule);
        assert_eq!(has_fired, !is_off, "{side} {rule}: {fired:?}");
    }
    assert_eq!(fired.len(), 2 * (RULES.len() + PATTERNS.len()));
    assert!(graphs().iter().any(|graph| graph.level.is_numbered()));
}

#[test]
fn the_textbook_heuristics_are_admissible() {
    let mut stronger = 0;
    for graph in graphs() {
        let [through_walls, by_moves] = [true, false].map(|is_manhattan| {
            let board = graph.board.clone();
            admissible_values(
                graph,
                &NearestTarget {
                    board,
                    is_manhattan,
                },
            )
        });
        stronger += gains(&through_walls, &by_moves)[0];
    }
    assert!(stronger > 0);
}

#[test]
fn tables_that_were_cut_short_are_admissible_and_the_same_after_a_resume() {
    const MAX_PATTERNS: usize = 12;
    let config = Config::default();
    let mut full = 0;
    for graph in graphs().iter().step_by(3) {
        let [first, second] = [(); 2].map(|()| {
            setup(
                graph,
                &config,
                MAX_PATTERNS as u64 * PatternDatabase::BYTES_EACH,
            )
        });
        let mut built = first.heuristics();
        while build_next(&mut built) {}
        let patterns = first.patterns.of(graph.side).list.len();
        assert!(patterns <= MAX_PATTERNS);
        full += usize::from(patterns == MAX_PATTERNS);

        let scratch = ScratchStore::new(roomy_plan(1), u64::MAX);
        let (loader, sections) = saved(&mut built, &scratch);
        for (built, mut loaded) in built.iter().zip(second.heuristics()) {
            assert!(loaded.load(&loader, &sections).unwrap());
            assert_eq!(
                admissible_values(graph, &**built),
                admissible_values(graph, &*loaded)
            );
        }
    }
    assert!(full > 5, "only {full} tables were full");
}

#[test]
fn saved_patterns_are_used_only_under_their_own_dual_values() {
    let config = Config::default();
    let setups = graphs().iter().map(|graph| setup(graph, &config, ROOMY));
    let mut pairs = setups.filter(|setup| setup.geometry.forward.board.goals.len() == 2);
    let first = pairs.next().unwrap();
    let values = |setup: &Setup| setup.geometry.forward.duals.values.clone();
    let other = pairs.find(|other| values(other) != values(&first)).unwrap();
    let mut built = first.heuristics();
    assert!(build_next(&mut built));
    let scratch = ScratchStore::new(roomy_plan(1), u64::MAX);
    let (loader, sections) = saved(&mut built, &scratch);

    let mut heuristics = other.heuristics();
    assert!(
        !heuristics
            .iter_mut()
            .all(|one| one.load(&loader, &sections).unwrap())
    );
    assert_eq!(other.patterns.boxes(), 0);
}

fn saved<'a>(
    heuristics: &mut [Box<dyn Heuristic>],
    scratch: &'a ScratchStore,
) -> (Loader<'a>, Sections) {
    let (files, sections) = scratch.checkpoint(|saver, sections| {
        heuristics
            .iter_mut()
            .try_for_each(|one| one.save(saver, sections))
    });
    (Loader::new(&scratch.store, &files).unwrap(), sections)
}
