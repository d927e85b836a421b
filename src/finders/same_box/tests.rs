//! What a sweep must keep on any solution, and what it must find on some.

use std::cell::Cell;

use fastrand::Rng;

use super::{Effort, keep_pushing_same_box};
use crate::format::parse_lurd;
use crate::level::{Level, Solution};
use crate::search::Preference::{self, BoxChangesThenMoves, MovesThenBoxChanges};
use crate::testing::levels::{Padding, random_floor, wandering};

fn assert_no_worse(level: &Level, before: &Solution, after: &Solution, order: Preference) {
    let (old, new) = (before.metrics(), after.metrics());
    let is_no_worse = level.replay(after.directions()).is_ok()
        && new.pushes == old.pushes
        && new.box_changes <= old.box_changes
        && order.rank_of(after) <= order.rank_of(before)
        && (order == BoxChangesThenMoves || new.moves <= old.moves);
    assert!(
        is_no_worse,
        "{order:?}\n{}\n{}\n{}",
        level.rows().join("\n"),
        before.lurd(),
        after.lurd()
    );
}

/// The pushes, box changes and moves that the sweeps make of `lurd`.
fn polished(level: &Level, lurd: &str, order: Preference, effort: Effort) -> [u64; 3] {
    let before = level.replay(parse_lurd(lurd).unwrap()).unwrap();
    let after = keep_pushing_same_box(level, &before, order, effort, &|| false);
    assert_no_worse(level, &before, &after, order);
    let metrics = after.metrics();
    [metrics.pushes, metrics.box_changes, metrics.moves]
}

#[test]
fn wandering_solutions_keep_their_pushes_and_gain_no_box_change() {
    let mut rng = Rng::with_seed(1);
    let (mut joined, mut numbered_joined, mut orders_differ) = (0, 0, 0);
    for round in 0..150 {
        let mut solved = random_floor(&mut rng, 6, 6, 1 + round % 11);
        if round % 10 == 0 {
            // Such a board is turned for the search.
            solved = Padding {
                width: 8,
                height: 62,
                hall: false,
            }
            .around(&solved);
        }
        let (level, before) = wandering(&mut rng, &solved, 300, round % 2 == 1);
        let effort = if round % 25 == 3 {
            Effort::Thorough
        } else {
            Effort::Light
        };
        let [by_changes, by_moves] = [BoxChangesThenMoves, MovesThenBoxChanges].map(|order| {
            let after = keep_pushing_same_box(&level, &before, order, effort, &|| false);
            assert_no_worse(&level, &before, &after, order);
            after.metrics()
        });
        let has_joined = by_changes.box_changes < before.metrics().box_changes;
        joined += u32::from(has_joined);
        numbered_joined += u32::from(has_joined && level.is_numbered());
        orders_differ += u32::from(by_moves.moves < by_changes.moves);
    }
    assert!(
        joined > 30 && numbered_joined > 10 && orders_differ > 3,
        "{joined} {numbered_joined} {orders_differ}"
    );
}

#[test]
fn a_stop_at_any_moment_leaves_a_solution() {
    let mut rng = Rng::with_seed(2);
    let solved = random_floor(&mut rng, 8, 8, 8);
    let (level, before) = wandering(&mut rng, &solved, 600, false);
    let changes = [0, 1, 3, 10, 30, 100, 300, 1000].map(|patience| {
        let asked = Cell::new(0);
        let must_stop = || asked.replace(asked.get() + 1) >= patience;
        let order = BoxChangesThenMoves;
        let after = keep_pushing_same_box(&level, &before, order, Effort::Light, &must_stop);
        assert_no_worse(&level, &before, &after, order);
        after.metrics().box_changes
    });
    assert_eq!(changes[0], before.metrics().box_changes);
    assert!(changes[7] < changes[0], "{changes:?}");
}

#[test]
fn pushes_are_reordered() {
    let level = Level::from_rows(&["#######", "#@$  .#", "# $  .#", "#######"]).unwrap();
    let counts = polished(&level, "RldRuRldRuRldR", BoxChangesThenMoves, Effort::Light);
    assert_eq!(counts, [6, 2, 10]);
}

#[test]
fn a_box_is_sent_along_another_path() {
    let level = Level::from_rows(&[
        "#######", "#     #", "#@$   #", "#     #", "#   . #", "#######",
    ])
    .unwrap();
    // One box has no order to change, and no walk of this staircase can be shorter.
    let counts = polished(&level, "RurDldRurD", BoxChangesThenMoves, Effort::Light);
    assert_eq!(counts, [4, 1, 6]);
}

#[test]
fn only_like_boxes_swap_their_goals() {
    let rows = [
        "########", "#      #", "#@$$   #", "#      #", "#   .. #", "#      #", "########",
    ];
    let level = Level::from_rows(&rows).unwrap();
    let crossed = level.with_numbers(&[1, 2], &[2, 1]).unwrap();
    let lurd = "urDDldRRRlluuRurDD";
    let moves = [level, crossed]
        .map(|level| polished(&level, lurd, MovesThenBoxChanges, Effort::Thorough)[2]);
    assert_eq!(moves, [17, 18]);
}
