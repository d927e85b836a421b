//! Relaxed bounds, and the cores behind them, against true distances.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::sync::Arc;

use fastrand::Rng;

use super::cores::DEAD;
use super::duals::Duals;
use super::ladder::{Ladder, RULES};
use super::partition::{Ground, Partition};
use super::portfolio::Partitions;
use super::recipes::Recipe;
use super::space::RelaxedSpace;
use super::{Deadlocks, Means, Parts, Relaxation, Settings, relaxation};
use crate::board::{Bits, Board, Cell, Position, Side};
use crate::config::Config;
use crate::heuristics::{CellSet, Portfolio, Setup, WideBoard};
use crate::level::Level;
use crate::pruning::{BoxMoves, Rules};
use crate::search::{Kernel, Puzzle, Space};
use crate::store::{Loader, MemoryPlan};
use crate::testing::graphs::{Graph, graphs};
use crate::testing::levels::rooms;
use crate::testing::shapes::{stretched, two_knots};
use crate::testing::{ScratchStore, Trial, cramped_plan, roomy_plan};
use crate::work::{Limits, ThreadPool};

const ALL_RULES: Settings = Settings {
    rules: Rules {
        dead_squares: true,
        freeze: true,
        pi_corrals: true,
        symmetry: false,
    },
    pattern_boxes: 3,
    penalties: true,
    learns_cores: true,
    parity: None,
    bytes: 1 << 26,
};

fn random_settings(rng: &mut Rng) -> Settings {
    let mut mostly = || rng.u8(..4) > 0;
    Settings {
        rules: Rules {
            dead_squares: mostly(),
            freeze: mostly(),
            pi_corrals: mostly(),
            ..Rules::default()
        },
        penalties: mostly(),
        // Few enough that cores are forgotten, and large searches start.
        bytes: if mostly() { ALL_RULES.bytes } else { 20_000 },
        pattern_boxes: rng.usize(..=4),
        ..ALL_RULES
    }
}

fn space(board: Board, settings: Settings) -> Arc<Space> {
    Space::new(
        Arc::new(board),
        Puzzle::default(),
        settings.rules,
        Kernel::Fastest,
    )
}

/// With patterns of two boxes.
fn heuristics(space: &Space) -> Option<Portfolio> {
    let config = Config::default();
    let mut heuristics =
        Portfolio::new(Setup::new(&config, &space.board, &space.moves, 1 << 20)?, 0);
    if let Some((index, _)) = heuristics.next_build(u64::MAX) {
        heuristics.build(index, &ThreadPool::default(), 1, &Limits::unlimited());
    }
    Some(heuristics)
}

fn ground(board: Board, settings: Settings) -> Ground {
    Ground::new(&heuristics(&space(board, settings)).unwrap(), settings)
}

#[track_caller]
fn assert_admissible(parts: &Parts, fewest: Option<u64>, context: impl Fn() -> String) {
    let is_admissible = fewest.is_none_or(|fewest| parts.pushes(None) <= fewest);
    assert!(is_admissible, "{parts:?} for {fewest:?}:\n{}", context());
}

/// Runs the partition for some steps, which take it through all its rules on a small level.
fn climb(recipe: Recipe, ground: &Ground) -> Option<Partition> {
    let mut partition = Partition::new(recipe, ground)?;
    (0..40).all(|_| partition.step(ground));
    Some(partition)
}

fn bound(recipe: Recipe, ground: &Ground) -> Parts {
    climb(recipe, ground).map_or(Parts::dead(), |partition| partition.parts())
}

fn has_both(parts: &Parts) -> bool {
    !parts.is_dead() && parts.backward > 0 && parts.forward > 0
}

fn fewest_pushes(level: &Level) -> Option<u64> {
    Trial::default().run(level).pushes()
}

/// Each state of the graph as the start of a level, with its distance.
fn starts(graph: &Graph) -> impl Iterator<Item = (Board, Option<u64>, String)> {
    graph.nodes.iter().map(|node| {
        let mut board = Board::clone(&graph.board);
        board.start = node.position.clone();
        (board, node.distance.map(u64::from), graph.describe(node))
    })
}

#[test]
fn no_rule_overestimates_any_state_and_both_sides_contribute() {
    let mut rng = Rng::with_seed(1);
    let knotted = std::iter::repeat_with(|| Graph::new(&two_knots(&mut rng, 3), Side::Forward));
    let (mut by_both, mut exact, mut dead) = (0, 0, 0);
    for graph in Vec::from_iter(knotted.flatten().take(6)) {
        for (board, fewest, drawing) in starts(&graph) {
            let ground = ground(board, ALL_RULES);
            for first_rule in RULES {
                let parts = bound(
                    Recipe {
                        first_rule,
                        first_states: 1 << rng.u8(..6),
                        ..Recipe::numbered(0, 0)
                    },
                    &ground,
                );
                assert_admissible(&parts, fewest, || drawing.clone());
                by_both += usize::from(has_both(&parts));
                exact += usize::from(Some(parts.pushes(None)) == fewest);
                dead += usize::from(parts.is_dead());
            }
        }
    }
    assert!(
        by_both > 10 && exact > 500 && dead > 500,
        "{by_both} {exact} {dead}"
    );
}

#[test]
fn no_recipe_overestimates_any_state_of_other_shapes_or_of_numbered_levels() {
    let (mut rng, mut numbered) = (Rng::with_seed(2), 0);
    for graph in graphs().iter().filter(|graph| graph.side == Side::Forward) {
        for (board, fewest, drawing) in starts(graph) {
            let recipe = Recipe::numbered(rng.u64(..100), 300);
            let parts = bound(recipe, &ground(board, random_settings(&mut rng)));
            assert_admissible(&parts, fewest, || format!("{recipe:?} {drawing}"));
            numbered += usize::from(
                graph.level.is_numbered() && !parts.is_dead() && parts.sum() > parts.matching,
            );
        }
    }
    assert!(numbered > 10, "{numbered}");
}

/// By Dijkstra's algorithm over all moves, with no box deleted.
fn true_cost(space: &RelaxedSpace, boxes: CellSet, player: Cell) -> u32 {
    let wide = &space.wide;
    let (mut open, mut seen) = (
        BinaryHeap::from([(Reverse(0), boxes.0, player)]),
        BTreeSet::new(),
    );
    while let Some((Reverse(cost), words, player)) = open.pop() {
        let cells: Vec<_> = wide.cells_of(Bits(words)).collect();
        let state = wide.state_of(&Position {
            boxes: cells,
            player,
        });
        if space.is_goal(&state) {
            return cost;
        }
        if seen.insert((words, wide.first(&state.region))) {
            let child = |step| {
                (
                    Reverse(cost + space.cost(step)),
                    wide.boxes_after(&state.boxes, step).0,
                    step.shift.lands,
                )
            };
            open.extend(wide.legal_moves(&state).map(child));
        }
    }
    DEAD
}

#[test]
fn every_core_costs_what_it_claims() {
    let (mut rng, mut large, mut fewer) = (Rng::with_seed(3), 0, 0);
    for _ in 0..300 {
        let boxes = rng.usize(4..=6);
        let level = two_knots(&mut rng, boxes);
        let ground = ground(Board::new(&level), random_settings(&mut rng));
        let first_side = rng.choice(Side::BOTH).unwrap();
        let recipe = Recipe {
            first_side,
            ..Recipe::numbered(rng.u64(..100), 4)
        };
        let partition = climb(recipe, &ground).unwrap();
        if let Some(ladder) = partition.ladder() {
            for (core, player, _) in ladder.cores_worth_keeping() {
                let cost = true_cost(ladder.space(), core.boxes, player);
                assert!(
                    core.cost <= cost,
                    "{core:?} costs {cost}:\n{}",
                    level.rows().join("\n")
                );
                large += usize::from(core.boxes.len() > 3);
                fewer += usize::from(core.boxes.len() < boxes);
            }
        }
    }
    assert!(large > 200 && fewer > 2000, "{large} {fewer}");
}

#[test]
fn optimal_dual_values_give_the_matching_and_differ_in_their_costs() {
    let (mut rng, mut differing) = (Rng::with_seed(4), 0);
    for _ in 0..50 {
        let Ground { geometry, .. } = ground(Board::new(&two_knots(&mut rng, 5)), ALL_RULES);
        let own = Duals::Of(Side::Forward).reduction(&geometry).unwrap();
        for duals in (0..8).map(Duals::Corner).chain([Duals::Middle]) {
            let other = duals.reduction(&geometry).unwrap();
            assert_eq!(other.matching, own.matching);
            differing += usize::from(other.costs != own.costs);
        }
    }
    assert!(differing > 50, "{differing}");
}

/// The relaxation of a level, as the scheduler drives it.
struct Run {
    space: Arc<Space>,
    settings: Settings,
    relaxation: Box<dyn Relaxation>,
    scratch: ScratchStore,
    large_steps: usize,
}

impl Run {
    fn new(level: &Level, settings: Settings, plan: MemoryPlan, disk_bytes: u64) -> Self {
        let space = space(Board::new(level), settings);
        Self {
            relaxation: relaxation(&space, heuristics(&space).as_ref(), settings),
            space,
            settings,
            scratch: ScratchStore::new(plan, disk_bytes),
            large_steps: 0,
        }
    }

    fn steps(&mut self, count: usize, work: u64) -> Parts {
        let pool = Arc::default();
        let means = Means {
            work,
            store: &self.scratch.store,
            pool: &pool,
            limits: &Limits::unlimited(),
            followers: None,
        };
        for _ in 0..count {
            self.large_steps += usize::from(self.relaxation.needs_buffers());
            self.relaxation.step(&means).unwrap();
        }
        self.relaxation.best().clone()
    }

    /// Saves, loses all that is in memory, and loads.
    fn kill_and_resume(&mut self) {
        let (files, sections) = self
            .scratch
            .checkpoint(|saver, sections| self.relaxation.save(saver, sections));
        self.relaxation = relaxation(&self.space, heuristics(&self.space).as_ref(), self.settings);
        self.scratch.reopen();
        let loader = Loader::new(&self.scratch.store, &files).unwrap();
        self.relaxation.load(&loader, &sections).unwrap();
    }
}

const LAYERED: Settings = Settings {
    learns_cores: false,
    pattern_boxes: 0,
    ..ALL_RULES
};

#[test]
fn a_layered_search_does_the_same_on_any_threads_and_memory_and_through_kills() {
    let (mut rng, mut gains, mut with_files) = (Rng::with_seed(5), 0, 0);
    for _ in 0..60 {
        let level = two_knots(&mut rng, 5);
        let mut roomy = Run::new(&level, LAYERED, roomy_plan(1), u64::MAX);
        let mut cramped = Run::new(&level, LAYERED, cramped_plan(3, 512), u64::MAX);
        // A checkpoint holds no first search.
        roomy.steps(1, 100_000);
        cramped.steps(1, 100_000);
        let before = roomy.relaxation.best().sum();
        for _ in 0..8 {
            let (one, other) = (roomy.steps(1, 500), cramped.steps(1, 500));
            assert_eq!(one, other);
            assert_admissible(&one, fewest_pushes(&level), || level.rows().join("\n"));
            if cramped.relaxation.needs_buffers() {
                cramped.kill_and_resume();
                with_files += usize::from(cramped.scratch.files().len() > 1);
            }
        }
        gains += usize::from(roomy.relaxation.best().sum() > before);
        assert!(roomy.scratch.files().is_empty());
    }
    assert!(gains > 10 && with_files > 10, "{gains} {with_files}");
}

#[test]
fn a_layered_search_without_disk_stalls_and_claims_nothing_false() {
    let (mut rng, mut stalled) = (Rng::with_seed(6), 0);
    for _ in 0..40 {
        let level = two_knots(&mut rng, 6);
        let mut run = Run::new(&level, LAYERED, cramped_plan(1, 512), 30_000);
        assert_admissible(&run.steps(12, 50_000), fewest_pushes(&level), || {
            level.rows().join("\n")
        });
        if run.relaxation.is_stalled() {
            stalled += 1;
            assert!(run.relaxation.release_disk() && run.scratch.files().is_empty());
        }
    }
    assert!(stalled > 3, "{stalled}");
}

#[test]
fn a_checkpoint_keeps_the_cores() {
    let cores = |partitions: &Partitions| {
        let ladders = partitions.running.iter().filter_map(Partition::ladder);
        let all = ladders.flat_map(Ladder::cores_worth_keeping);
        BTreeSet::from_iter(all.map(|(core, player, _)| (core.boxes.0, core.cost, player)))
    };
    let (mut rng, mut kept) = (Rng::with_seed(8), 0);
    for _ in 0..20 {
        let level = two_knots(&mut rng, 7);
        let [mut first, mut second] =
            [(); 2].map(|()| Partitions::new(ground(Board::new(&level), ALL_RULES)));
        let (scratch, pool) = (ScratchStore::new(roomy_plan(1), u64::MAX), Arc::default());
        let means = Means {
            work: 2,
            store: &scratch.store,
            pool: &pool,
            limits: &Limits::unlimited(),
            followers: None,
        };
        (0..12).for_each(|_| first.step(&means).unwrap());
        let (files, sections) = scratch.checkpoint(|saver, sections| first.save(saver, sections));
        assert_eq!(scratch.store.folder.stale_bytes(), 0);
        second
            .load(&Loader::new(&scratch.store, &files).unwrap(), &sections)
            .unwrap();
        assert_eq!(cores(&second), cores(&first));
        assert_eq!(second.best(), first.best());
        kept += cores(&second).len();
    }
    assert!(kept > 50, "{kept}");
}

#[test]
fn windows_bound_levels_that_fit_no_bitboard() {
    let (mut rng, mut gains, mut dead) = (Rng::with_seed(7), 0, 0);
    let knotted: Vec<_> = (0..60).map(|_| two_knots(&mut rng, 4)).collect();
    for level in rooms().iter().map(|sample| &sample.level).chain(&knotted) {
        let level = stretched(&mut rng, level);
        assert!(Board::new(&level).layout.is_none());
        let mut run = Run::new(&level, random_settings(&mut rng), roomy_plan(1), u64::MAX);
        run.steps(1, 1_000);
        run.kill_and_resume();
        let parts = run.steps(1, 20_000);
        assert_admissible(&parts, fewest_pushes(&level), || level.rows().join("\n"));
        gains += usize::from(!parts.is_dead() && parts.forward > 0);
        dead += usize::from(parts.is_dead());
    }
    assert!(gains > 30 && dead > 5, "{gains} {dead}");
}

#[test]
fn windows_add_up_the_knots_of_a_level_with_too_many_boxes_to_match() {
    const ROOMS: usize = 34;
    // One box must step aside and come back, since the other is in the player's way.
    let room = [
        "# #####", "#     #", "#     #", "# $$..#", "#     #", "#     #", "#######",
    ];
    let alone = Level::from_rows(&[&["#######", "#@    #"], &room[..]].concat()).unwrap();
    let each = fewest_pushes(&alone).unwrap();
    let hall = [
        "#".repeat(7 * ROOMS),
        format!("#@{}#", " ".repeat(7 * ROOMS - 3)),
    ];
    let rows = [&hall[..], &room.map(|row| row.repeat(ROOMS))].concat();
    let level = Level::from_rows(&rows).unwrap();
    let parts = Run::new(&level, ALL_RULES, roomy_plan(1), u64::MAX).steps(1, 200_000);
    let knots = ROOMS as u64;
    assert!(
        parts.pushes(None) <= knots * each && u64::from(parts.forward) >= knots,
        "{parts:?} {each}"
    );
}

#[test]
fn the_portfolio_never_passes_the_fewest_pushes() {
    let [by_both, exact, large] = random_levels(0..150);
    assert!(
        by_both > 0 && exact > 100 && large > 0,
        "{by_both} {exact} {large}"
    );
}

/// `SOKODEEP_CASES=100000 cargo test --release --lib -- --ignored --nocapture many_knots`
#[test]
#[ignore = "takes minutes"]
fn many_knots_agree_with_the_plain_search() {
    let cases = std::env::var("SOKODEEP_CASES").map_or(10_000, |cases| cases.parse().unwrap());
    let [by_both, exact, large] = random_levels(1_000..1_000 + cases);
    println!(
        "of {cases} levels: {exact} exact, {by_both} by both sides, {large} with a layered search"
    );
}

/// How many levels' bounds came from both sides, were exact, and took a large search.
fn random_levels(seeds: std::ops::Range<u64>) -> [usize; 3] {
    let mut counts = [0; 3];
    for seed in seeds {
        let mut rng = Rng::with_seed(seed);
        let boxes = rng.usize(4..=8);
        let level = two_knots(&mut rng, boxes);
        let settings = Settings {
            learns_cores: rng.u8(..8) > 0,
            ..random_settings(&mut rng)
        };
        let mut run = Run::new(&level, settings, roomy_plan(1), u64::MAX);
        let (parts, fewest) = (run.steps(8, 4_000), fewest_pushes(&level));
        let context = || format!("seed {seed}\n{}", level.rows().join("\n"));
        assert_admissible(&parts, fewest, context);
        let later = Recipe {
            first_states: 1 << rng.u8(..8),
            ..Recipe::numbered(rng.u64(..100), 0)
        };
        let other = bound(later, &ground(Board::new(&level), settings));
        assert_admissible(&other, fewest, context);
        let facts = [
            has_both(&parts) || has_both(&other),
            Some(parts.pushes(None)) == fewest,
            run.large_steps > 0,
        ];
        counts
            .iter_mut()
            .zip(facts)
            .for_each(|(count, fact)| *count += usize::from(fact));
    }
    counts
}

#[test]
fn learned_deadlocks_are_dead_and_hold_for_other_states() {
    let (mut rng, mut learned, mut recalled) = (Rng::with_seed(11), 0, 0);
    let knotted: Vec<_> = (0..60)
        .filter_map(|_| Graph::new(&two_knots(&mut rng, 4), Side::Forward))
        .collect();
    let is_wanted = |graph: &&Graph| graph.side == Side::Forward && graph.board.classes.len() == 1;
    for graph in graphs().iter().chain(&knotted).filter(is_wanted) {
        let Settings { rules, bytes, .. } = random_settings(&mut rng);
        let moves = BoxMoves::new(&graph.board, rules.dead_squares);
        let wide = Arc::new(WideBoard::new(&graph.board, &moves, Side::Forward).unwrap());
        let mut deadlocks = Deadlocks::new(&wide, rules, bytes as usize / 10);
        for &(moved, child) in graph.nodes.iter().flat_map(|node| &node.moves) {
            let child = &graph.nodes[child];
            let state = wide.state_of(&child.position);
            let is_known = deadlocks.knows(&state);
            let is_learned = !is_known && deadlocks.learns(&state, moved);
            assert!(
                !(is_known || is_learned) || child.distance.is_none(),
                "{:?}\n{}",
                child.position,
                graph.level.rows().join("\n")
            );
            learned += usize::from(is_learned);
            recalled += usize::from(is_known);
        }
    }
    assert!(
        learned > 300 && recalled > 3 * learned,
        "{learned} {recalled}"
    );
}
