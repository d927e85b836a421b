//! What the prover finds, against the brute force.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::EVERY_DIRECTION;
use crate::board::{Board, Side};
use crate::level::Level;
use crate::search::{Kernel, Space};
use crate::testing::brute::{self, Play};
use crate::testing::levels::{padded_rooms, rooms, samples, shipped};
use crate::testing::{EVERY_RULE_SET, NO_RULES, Trial, roomy_plan};

#[test]
fn the_fewest_pushes_are_found_in_every_direction_under_every_rule() {
    let (mut deep, mut refuted_by_search) = (0, 0);
    for sample in samples() {
        for only in EVERY_DIRECTION {
            for rules in EVERY_RULE_SET {
                let finding = Trial {
                    only,
                    rules,
                    ..Trial::default()
                }
                .run(&sample.level);
                let case = format!("{only:?} {rules:?}{}", sample.drawing());
                assert_eq!(finding.pushes(), sample.fewest_pushes, "{case}");
                assert!(
                    finding
                        .pushes()
                        .is_none_or(|pushes| pushes == finding.lower_bound),
                    "{case}"
                );
                if let Some(side) = only {
                    assert_eq!(finding.expanded[side.opposite()], 0, "{case}");
                }
            }
        }
        deep += usize::from(sample.fewest_pushes >= Some(12));
        refuted_by_search += usize::from(
            sample.fewest_pushes.is_none() && Trial::default().run(&sample.level).lower_bound > 1,
        );
    }
    assert!(deep >= 20, "only {deep} deep levels");
    assert!(
        refuted_by_search >= 5,
        "only {refuted_by_search} unsolvable levels need a search"
    );
}

#[test]
fn the_padded_rooms_take_every_packing_and_key() {
    let mut kinds = BTreeSet::new();
    for sample in padded_rooms()
        .iter()
        .filter(|sample| sample.fewest_pushes.is_some())
    {
        for rules in EVERY_RULE_SET {
            let space = Space::new(
                Arc::new(Board::new(&sample.level)),
                Default::default(),
                rules,
                Kernel::Fastest,
            );
            let is_list = space.packing.bit_of(space.board.goals[0]).is_none();
            kinds.insert(
                match (space.board.layout, is_list, space.packing.key_bits()) {
                    (None, true, _) => "a list on a large board",
                    (None, false, _) => "bits on a large board",
                    (Some(_), true, _) => "a list on a small board",
                    (Some(_), false, ..=64) => "one word",
                    (Some(_), false, 65..=128) => "two words",
                    (Some(_), false, _) => "four words",
                },
            );
        }
    }
    assert_eq!(kinds.len(), 6, "{kinds:?}");
}

#[test]
fn the_smallest_levels_get_their_answers() {
    for (row, pushes) in [
        ("#@*#", Some(0)),
        ("#@* * #", Some(0)),
        ("#@$.#", Some(1)),
        ("#.$@ $.#", Some(2)),
        ("#+$ #", None),
        ("#$@.#", None),
        ("#@$$..#", None),
    ] {
        let level = Level::from_rows(&[row]).unwrap();
        for only in EVERY_DIRECTION {
            for rules in EVERY_RULE_SET {
                let finding = Trial {
                    only,
                    rules,
                    ..Trial::default()
                }
                .run(&level);
                assert_eq!(finding.pushes(), pushes, "{row} {only:?} {rules:?}");
            }
        }
    }
}

#[test]
fn the_largest_floor_is_solved_at_its_last_cells() {
    let row = format!("#{}@$  .#", " ".repeat(Level::MAX_FLOOR - 5));
    let level = Level::from_rows(&[row]).unwrap();
    assert_eq!(Trial::default().run(&level).pushes(), Some(3));
}

/// Compares one side's layers without pruning to the brute force's, and returns their sizes.
fn count_layers(level: &Level, side: Side) -> Vec<u64> {
    let finding = Trial {
        only: Some(side),
        rules: NO_RULES,
        ..Trial::default()
    }
    .run(level);
    let play = match side {
        Side::Forward => Play::Pushes,
        Side::Backward => Play::Pulls,
    };
    // The layer in which the sides meet is never finished.
    let finished = finding
        .pushes()
        .map_or(usize::MAX, |pushes| pushes as usize);
    let counts: Vec<_> = brute::layers(level, play)
        .take(finished)
        .map(|layer| layer.len() as u64)
        .collect();
    assert_eq!(
        finding.layers[side],
        counts,
        "{side:?}\n{}",
        level.rows().join("\n")
    );
    assert_eq!(finding.expanded[side], counts.iter().sum::<u64>());
    counts
}

#[test]
fn layers_without_pruning_hold_every_position_at_its_depth() {
    let mut states = 0;
    for sample in rooms().iter().chain(padded_rooms().iter().step_by(3)) {
        if !sample.level.is_solved() {
            for side in Side::BOTH {
                states += count_layers(&sample.level, side).iter().sum::<u64>();
            }
        }
    }
    assert!(states > 10_000, "only {states} states");
}

// A change that should not alter the search must leave the numbers below alone.

#[test]
fn a_small_search_has_its_signature() {
    let level = shipped("Two Pillars");
    let unpruned = Side::BOTH.map(|side| count_layers(&level, side).iter().sum::<u64>());
    assert_eq!(unpruned, [1635, 390]);
    assert_eq!(brute::fewest_pushes(&level), Some(7));

    let finding = Trial::default().run(&level);
    assert_eq!(finding.pushes(), Some(7));
    assert_eq!(finding.layers.forward, [1, 8, 30, 68]);
    assert_eq!(finding.layers.backward, [1, 6, 19, 44]);
    assert_eq!(
        (finding.expanded.forward, finding.expanded.backward),
        (39, 70)
    );
}

#[test]
fn a_large_search_has_its_signature() {
    let level = shipped("The Ferry House");
    let finding = Trial {
        plan: roomy_plan(3),
        ..Trial::default()
    }
    .run(&level);
    let depth_and_last = |layers: &[u64]| (layers.len() - 1, layers[layers.len() - 1]);
    assert_eq!(finding.pushes(), Some(119));
    assert_eq!(depth_and_last(&finding.layers.forward), (56, 25_408));
    assert_eq!(depth_and_last(&finding.layers.backward), (62, 23_763));
    assert_eq!(
        (finding.expanded.forward, finding.expanded.backward),
        (403_376, 576_106)
    );
}
