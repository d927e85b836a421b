//! Levels drawn for one rule, or for one way to get a rule wrong.

use super::disguise::Disguise;
use super::level;
use crate::format::replay_lurd;
use crate::level::{Level, Solution};
use crate::testing::brute;

const ROOM: &str = "######|#    #|#@$ .#|#    #|######";

fn key(rows: &str) -> Vec<u8> {
    level(rows).normal_form().key().to_vec()
}

fn solution(level: &Level, moves: &str) -> Solution {
    replay_lurd(level, moves).unwrap()
}

#[test]
fn keys_are_stored_so_their_spelling_is_fixed() {
    assert_eq!(key(ROOM), [1, 12, 9, 0, 9, 0, 9, 0, 0, 0x12, 0, 0]);
    assert_eq!(key("#@$.#"), [2, 3, 7, 0, 0x06, 2]);
    let numbered = level("#@* * .$#").with_numbers(&[1, 300, 1], &[1, 300, 1]);
    let form = numbered.unwrap().circular_form();
    let numbers = [1, 0xac, 2, 1];
    let floor = [3, 7, 15, 0, 0xc9, 0x0c, 6];
    assert_eq!(form.key(), [&floor[..], &numbers, &numbers].concat());
}

#[test]
fn what_cannot_matter_is_left_out() {
    for (why, rows) in [
        ("an open border", "----|@$-.|----"),
        ("decoration", "######*|#    # *|#@$ .#|#    #|######"),
        ("a dead end", "#    ####|# $ .  @#|#    ## #"),
        ("a block of boxes", "#    **#|#@$ .**#|#    ###"),
        ("a room behind a block", "#    **  #|#@$ .**  #|#    #####"),
        (
            "a box that could be pushed only from the rooms behind it",
            "#######  #|#    ##  #|#@$ .  *##|#    ##  #|#######  #",
        ),
        ("boxes in a dead end", "#    ######|#@$ . * * *|#    ######"),
    ] {
        assert_eq!(key(rows), key(ROOM), "{why}");
    }
}

#[test]
fn levels_that_differ_in_a_way_that_matters_have_different_keys() {
    let levels = [
        ROOM,
        "#     #|#@$ . #|#     #",
        "#    ##|#@$  .#|#    ##",
        "#    #|#@$*.#|#    #",
        // The player's side of a box.
        "#  ###  #|#@  $  .#|#  ###  #",
        "#  ###  #|#   $ @.#|#  ###  #",
        // Trivial.
        "#@$.#",
        "#@$ .#",
        "#@*#",
        "#@**#",
        "#@ #|# *#",
        // Unsolvable.
        "#@.$#",
        "#@. $#",
        "#@$$..#",
        "#@$ **.#",
        "#@$ ** .#",
    ];
    for (index, one) in levels.iter().enumerate() {
        for other in &levels[..index] {
            assert_ne!(key(one), key(other), "{one} and {other}");
        }
    }
}

#[test]
fn pushes_are_forced_only_until_the_level_is_solved() {
    for (rows, pushes) in [("#@$  .#", 3), ("#@$.  #|###  ##", 1), ("#@*  #|##   #", 0)] {
        let form = level(rows).normal_form();
        assert!(form.is_trivial() && form.level().is_none(), "{rows}");
        assert_eq!(form.forced_pushes(), pushes, "{rows}");
    }
}

#[test]
fn a_box_is_forced_off_its_goal_if_another_is_not_home() {
    let level = level("###     #|#@*     #|###   $.#");
    let form = level.normal_form();
    assert_eq!(form.forced_pushes(), 1);
    let rest = brute::fewest_pushes(form.level().unwrap()).unwrap();
    assert_eq!(brute::fewest_pushes(&level), Some(rest + 1));
}

#[test]
fn a_level_stays_unsolvable_when_boxes_cut_off_a_goal() {
    for rows in [
        "#@   **    #|#    ** $. #|#    **    #",
        "#@   **  #|# $  ** .#|#    **  #",
        // The forced push shuts the door.
        "#@$ .###|#### $.#",
    ] {
        let form = level(rows).normal_form();
        assert_eq!(brute::fewest_pushes(form.level().unwrap()), None, "{rows}");
    }
}

#[test]
fn numbers_are_part_of_the_form() {
    let two = level("#*    #|#@$ . #|# $  .#|#     #");
    let form =
        |boxes: [u64; 3], goals: [u64; 3]| two.with_numbers(&boxes, &goals).unwrap().normal_form();
    let (straight, crossed) = (form([7, 1, 2], [7, 1, 2]), form([7, 1, 2], [7, 2, 1]));
    assert_ne!(straight.key(), crossed.key());
    assert_ne!(straight.key(), two.normal_form().key());
    assert_eq!(straight.key(), form([0, 1, 2], [0, 1, 2]).key());
    assert_eq!(form([7, 1, 1], [7, 1, 1]).key(), two.normal_form().key());
    let wrong_in_corner = form([1, 2, 2], [2, 1, 2]);
    assert_eq!(wrong_in_corner.level().unwrap().boxes().len(), 3);
}

#[test]
fn the_number_99_stays_a_number_when_few_boxes_are_left() {
    let rows = format!("#     #|#@$ . #|# $  .#|#     #|#######|{}", "*".repeat(99));
    let numbered = level(&rows).with_numbers(&[99, 0], &[0, 99]).unwrap();
    let form = numbered.normal_form();
    let drawn = form.level().unwrap();
    let [boxes, goals] =
        [Level::box_number, Level::goal_number].map(|of| [of(drawn, 0), of(drawn, 1)]);
    assert!(drawn.is_numbered());
    assert_eq!(drawn.with_numbers(&boxes, &goals).as_ref(), Ok(drawn));
}

#[test]
fn a_carried_solution_loses_its_detours_and_gains_the_forced_moves() {
    let level = level("####   ###|# @$    .#|####   ###|#### #####");
    let form = level.normal_form();
    let wandering = solution(&level, "lrRRRldduurRRl");
    let normal = form.to_normal(&level, &wandering).unwrap();
    assert_eq!((form.forced_pushes(), normal.metrics().pushes), (2, 3));
    assert_eq!(
        form.from_normal(&level, &normal).unwrap().lurd(),
        "RRRldurRRl"
    );
    let foreign = solution(&super::level(ROOM), "RR");
    assert_eq!(form.to_normal(&level, &foreign), None);
    assert_eq!(form.from_normal(&level, &foreign), None);
}

#[test]
fn a_symmetric_level_gets_the_image_of_a_solution_that_suits_its_start() {
    let left = level("#       #|#@$. .$ #|#       #");
    let normal = left
        .normal_form()
        .to_normal(&left, &solution(&left, "RurrrrrdL"));
    for turn in 0..8 {
        let turned = Disguise::of(&left).turned(turn).draw();
        let carried = turned
            .normal_form()
            .from_normal(&turned, normal.as_ref().unwrap());
        assert_eq!(carried.unwrap().metrics().moves, 9);
    }
}

/// Quadratic time would take hours.
#[test]
fn the_longest_corridors_are_reduced() {
    let pushed = level(&format!("#@${}.#", " ".repeat(65_000))).normal_form();
    assert!(pushed.is_trivial() && pushed.forced_pushes() == 65_001);
    for tail in [" ".repeat(65_000), " *".repeat(32_500)] {
        assert_eq!(key(&format!("#    #|#@$ .{tail}|#    #")), key(ROOM));
    }
}

#[test]
fn a_thin_bent_level_is_not_drawn_as_its_whole_frame() {
    let bent = |arm: usize| {
        level(&format!(
            "#@${}.#{}|#.#|#$#",
            " ".repeat(arm),
            "|# #".repeat(arm)
        ))
    };
    let form = bent(30_000).normal_form();
    let characters: usize = form.level().unwrap().rows().iter().map(String::len).sum();
    assert!(characters < 300_000, "{characters}");
    let small = Disguise::of(&bent(20));
    for turn in 0..8 {
        let turned = small.turned(turn).draw().normal_form();
        assert_eq!(turned.level(), bent(20).normal_form().level());
    }
}
