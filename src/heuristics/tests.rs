use std::collections::BTreeMap;
use std::sync::Arc;

use crate::board::Side;
use crate::heuristics::{
    BoundRules, Bounds, Builder, Estimator, Geometry, MAX_PATTERN_BOXES, Pattern, Patterns,
};
use crate::pruning::BoxMoves;
use crate::testing::graphs::{Graph, graphs};

/// Small enough that the distances around frozen boxes are dropped and made again.
const CACHE_BYTES: usize = 2 << 10;

fn geometry(graph: &Graph, moves: &BoxMoves, rules: BoundRules) -> Arc<Geometry> {
    Geometry::new(&graph.board, moves, graph.side, rules).unwrap()
}

fn rules(matching: bool, frozen_walls: bool, penalties: bool) -> BoundRules {
    BoundRules {
        matching,
        frozen_walls,
        penalties,
        corral_deadlocks: false,
        corral_penalties: false,
    }
}

/// No patterns, and then those of up to 2, 3 and 4 boxes, as far as the level has the boxes.
fn patterns_by_size(geometry: Arc<Geometry>, max_patterns: usize) -> Vec<Arc<Patterns>> {
    let patterns = Arc::default();
    let mut bounds = Bounds { geometry, patterns };
    let mut all = vec![Arc::clone(&bounds.patterns)];
    for size in 2..=MAX_PATTERN_BOXES {
        if Builder::groups(&bounds, size).is_some() {
            let mut builder = Builder::new(&bounds, size, max_patterns);
            while builder.work(1000) {}
            bounds = builder.finish();
            all.push(Arc::clone(&bounds.patterns));
        }
    }
    all
}

/// Every node's estimate, each held against its true distance.
fn checked(graph: &Graph, geometry: &Arc<Geometry>, patterns: &Arc<Patterns>) -> Vec<Option<u32>> {
    let bounds = Bounds {
        geometry: Arc::clone(geometry),
        patterns: Arc::clone(patterns),
    };
    let mut estimator = Estimator::new(&bounds, CACHE_BYTES);
    let mut estimates = Vec::new();
    for node in &graph.nodes {
        let estimate = estimator.estimate(&node.position, u32::MAX);
        assert!(
            node.distance.is_none() || estimate.is_some() && estimate <= node.distance,
            "{estimate:?} for {:?} under {:?} with {} patterns: {}",
            node.distance,
            geometry.rules,
            patterns.list.len(),
            graph.describe(node)
        );
        estimates.push(estimate);
    }
    estimates
}

fn raised(before: &[Option<u32>], after: &[Option<u32>]) -> usize {
    let pairs = before.iter().zip(after);
    pairs
        .filter(|(before, after)| before.is_some() && after > before)
        .count()
}

fn killed(before: &[Option<u32>], after: &[Option<u32>]) -> usize {
    let pairs = before.iter().zip(after);
    pairs
        .filter(|(before, after)| before.is_some() && after.is_none())
        .count()
}

#[test]
fn no_estimate_passes_the_true_distance_and_every_rule_fires() {
    const DEAD_PATTERNS: [&str; 3] = ["dead pair", "dead triple", "dead four"];
    let mut fired = BTreeMap::<_, usize>::new();
    for graph in graphs() {
        let mut count = |rule, times| *fired.entry((graph.side.name(), rule)).or_default() += times;
        let solvable = graph.nodes.iter().filter(|node| node.distance.is_some());
        count(
            "numbered",
            usize::from(graph.level.is_numbered()) * solvable.count(),
        );
        for (dead_squares, penalties) in
            [(true, true), (true, false), (false, true), (false, false)]
        {
            let moves = BoxMoves::new(&graph.board, dead_squares);
            let geometries =
                [(false, false), (true, false), (true, true)].map(|(matching, walls)| {
                    geometry(graph, &moves, rules(matching, walls, penalties))
                });
            let by_size: Vec<_> = patterns_by_size(Arc::clone(&geometries[0]), usize::MAX)
                .iter()
                .map(|patterns| {
                    geometries
                        .each_ref()
                        .map(|geometry| checked(graph, geometry, patterns))
                })
                .collect();
            let [priced, matched, walled] = &by_size[0];
            count("frozen walls", raised(matched, walled));
            if penalties {
                count("no matching", killed(priced, matched));
            }
            for (pair, dead) in by_size.windows(2).zip(DEAD_PATTERNS) {
                let ([.., smaller], [.., larger]) = (&pair[0], &pair[1]);
                count(dead, killed(smaller, larger));
                count("penalty", raised(smaller, larger));
            }
        }
    }
    assert_eq!(fired.len(), 7 * Side::BOTH.len(), "{fired:?}");
    assert!(fired.values().all(|&times| times > 0), "{fired:?}");
}

#[test]
fn what_is_learned_of_corrals_never_passes_the_true_distance() {
    let (mut dead, mut penalties, mut beside_patterns) = (0, 0, 0);
    for graph in graphs().iter().filter(|graph| graph.side == Side::Forward) {
        for dead_squares in [true, false] {
            let moves = BoxMoves::new(&graph.board, dead_squares);
            let learning = |corral_deadlocks, corral_penalties| BoundRules {
                corral_deadlocks,
                corral_penalties,
                ..rules(true, true, true)
            };
            let geometries = [
                learning(false, false),
                learning(true, false),
                learning(true, true),
            ]
            .map(|rules| geometry(graph, &moves, rules));
            for patterns in patterns_by_size(Arc::clone(&geometries[0]), usize::MAX) {
                let [without, deadlocks, all] = geometries
                    .each_ref()
                    .map(|geometry| checked(graph, geometry, &patterns));
                dead += killed(&without, &deadlocks);
                penalties += raised(&deadlocks, &all);
                beside_patterns +=
                    raised(&deadlocks, &all) * usize::from(!patterns.list.is_empty());
            }
        }
    }
    assert!(
        dead > 0 && beside_patterns > 0,
        "{dead} {penalties} {beside_patterns}"
    );
}

#[test]
fn patterns_that_were_cut_short_and_stored_are_still_sound() {
    const MAX_PATTERNS: usize = 12;
    let mut full = 0;
    for graph in graphs().iter().step_by(3) {
        let moves = BoxMoves::new(&graph.board, true);
        let geometry = geometry(graph, &moves, rules(false, false, true));
        let built = patterns_by_size(Arc::clone(&geometry), MAX_PATTERNS)
            .pop()
            .unwrap();
        assert!(built.list.len() <= MAX_PATTERNS);
        full += usize::from(built.list.len() == MAX_PATTERNS);
        let stored = built
            .list
            .iter()
            .rev()
            .map(|pattern| Pattern::from_key(pattern.to_key()));
        let loaded = Patterns::new(&geometry.wide, graph.board.cell_count(), stored.collect());
        assert_eq!(
            checked(graph, &geometry, &built),
            checked(graph, &geometry, &Arc::new(loaded))
        );
    }
    assert!(full > 5, "only {full} tables were full");
}
