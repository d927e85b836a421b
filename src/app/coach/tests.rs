use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use fastrand::Rng;

use super::*;
use crate::format::Collection;
use crate::level::{Level, Solution};
use crate::testing::brute::{self, Count};
use crate::testing::levels;

fn start(level: &Level) -> Situation {
    Situation {
        boxes: level.boxes().to_vec(),
        player: level.player(),
    }
}

fn at(level: &Level, situation: &Situation) -> Level {
    level
        .with_pieces(&situation.boxes, situation.player)
        .unwrap()
}

/// The start, and the situation after each of the legal `steps`.
fn along(level: &Level, steps: impl IntoIterator<Item = Direction>) -> Vec<Situation> {
    let mut now = start(level);
    let mut all = vec![now.clone()];
    for step in steps {
        now.player = level.neighbour(now.player, step).unwrap();
        if let Some(pushed) = now.boxes.iter_mut().find(|square| **square == now.player) {
            *pushed = level.neighbour(*pushed, step).unwrap();
        }
        all.push(now.clone());
    }
    all
}

/// Every state that pushes reach, with the fewest pushes left. `None` if there are too many.
fn every_state(level: &Level) -> Option<Vec<(Situation, Option<u64>)>> {
    const MAX_STATES: usize = 400;
    let key = |state: &Situation| {
        let numbers = (0..).map(|index| level.box_number(index));
        let mut boxes: Vec<_> = state.boxes.iter().copied().zip(numbers).collect();
        boxes.sort();
        (
            boxes,
            brute::walks(level, &state.boxes, state.player)
                .into_keys()
                .next(),
        )
    };
    let mut states = vec![start(level)];
    let mut indexes = BTreeMap::from([(key(&states[0]), 0)]);
    let mut parents = vec![Vec::new(); MAX_STATES];
    let mut done = 0;
    while let Some(Situation { boxes, player }) = states.get(done).cloned() {
        let squares = brute::walks(level, &boxes, player).into_keys().collect();
        let region = brute::Region { boxes, squares };
        for push in region.box_steps(level, brute::Play::Pushes) {
            let moved = |&square| if square == push.from { push.to } else { square };
            let child = Situation {
                boxes: region.boxes.iter().map(moved).collect(),
                player: push.from,
            };
            let index = *indexes.entry(key(&child)).or_insert_with(|| {
                states.push(child);
                states.len() - 1
            });
            parents.get_mut(index)?.push(done);
        }
        done += 1;
    }
    let solved = |state| at(level, state).is_solved().then_some(0);
    let mut left: Vec<Option<u64>> = states.iter().map(solved).collect();
    let mut queue: VecDeque<_> = (0..left.len())
        .filter(|&index| left[index].is_some())
        .collect();
    while let Some(index) = queue.pop_front() {
        for &parent in &parents[index] {
            if left[parent].is_none() {
                left[parent] = left[index].map(|pushes| pushes + 1);
                queue.push_back(parent);
            }
        }
    }
    Some(states.into_iter().zip(left).collect())
}

/// Each room plain, and then numbered.
fn rooms(count: usize) -> Vec<Level> {
    let mut rng = Rng::with_seed(9);
    let both = |_| {
        let room = levels::random_room(&mut rng);
        let numbered = (room.boxes().len() > 1
            && room.rows().concat().matches(['$', '*']).count() == room.boxes().len())
        .then(|| levels::randomly_numbered(&mut rng, &room));
        [Some(room), numbered]
    };
    (0..count).flat_map(both).flatten().collect()
}

fn search(level: &Level, situation: &Situation) -> Hint {
    hint_by_search(
        level,
        situation,
        Duration::from_secs(600),
        &AtomicBool::new(false),
    )
}

fn replayed(level: &Level, situation: &Situation, hint: Hint) -> Option<(Solution, bool)> {
    match hint {
        Hint::Line { steps, is_optimal } => {
            Some((at(level, situation).replay(steps).unwrap(), is_optimal))
        }
        Hint::Lost => None,
        Hint::Nothing => panic!("no answer for {:?}", level.rows()),
    }
}

fn warns_along(level: &Level, steps: impl IntoIterator<Item = Direction>) -> bool {
    let mut referee = Referee::new(level);
    along(level, steps)
        .iter()
        .any(|state| referee.dead_boxes(state).is_some())
}

#[test]
fn warnings_are_never_false_and_catch_most_lost_states() {
    let (mut solvable, mut lost, mut warned) = (0, 0, 0);
    for level in rooms(40) {
        let mut referee = Referee::new(&level);
        for (state, left) in every_state(&level).unwrap_or_default() {
            solvable += usize::from(left.is_some());
            lost += usize::from(left.is_none());
            if let Some(dead) = referee.dead_boxes(&state) {
                assert_eq!(left, None, "{:?}", at(&level, &state));
                assert!(!dead.is_empty() && dead.iter().all(|square| state.boxes.contains(square)));
                warned += 1;
            }
        }
    }
    assert!(
        solvable > 200 && warned * 4 > lost * 3,
        "{solvable} {warned} {lost}"
    );
}

#[test]
fn only_the_dead_boxes_are_blamed_in_every_orientation() {
    let room = Level::from_rows(&["#######", "#.$$ .#", "#@  $.#", "#     #", "#######"]).unwrap();
    for (width, height) in [(8, 8), (70, 8), (8, 70), (90, 90)] {
        let level = levels::Padding {
            width,
            height,
            hall: false,
        }
        .around(&room);
        let dead = Referee::new(&level).dead_boxes(&start(&level));
        assert_eq!(dead.as_deref(), Some(&level.boxes()[..2]));
    }
}

#[test]
fn searched_hints_agree_with_brute_force() {
    let mut counts = [0; 2];
    for level in rooms(10) {
        let states = every_state(&level).unwrap_or_default();
        for (state, left) in states.iter().step_by(3).take(4) {
            let line = replayed(&level, state, search(&level, state));
            let found = line.map(|(line, is_optimal)| (line.metrics().pushes, is_optimal));
            assert_eq!(found, left.map(|pushes| (pushes, true)));
            counts[usize::from(left.is_some())] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 3), "{counts:?}");
}

#[test]
fn the_rest_of_an_optimal_line_is_optimal() {
    let mut hints = 0;
    for level in rooms(10) {
        let Some((line, _)) = replayed(&level, &start(&level), search(&level, &start(&level)))
        else {
            continue;
        };
        let (pushes, known) = (line.metrics().pushes, [line]);
        for state in along(&level, known[0].directions()) {
            assert!(hint_from_known(&level, &state, &known, pushes).is_some());
        }
        for (state, left) in every_state(&level).unwrap_or_default() {
            if let Some(hint) = hint_from_known(&level, &state, &known, pushes) {
                let (rest, is_optimal) = replayed(&level, &state, hint).unwrap();
                assert_eq!((Some(Count::Pushes.of(&rest)), is_optimal), (left, true));
                hints += 1;
            }
        }
    }
    assert!(hints > 20, "{hints}");
}

#[test]
fn a_detour_is_skipped_and_not_called_optimal() {
    let level = Level::from_rows(&["#######", "#     #", "#@$ . #", "#######"]).unwrap();
    let steps = |lurd| crate::format::parse_lurd(lurd).unwrap();
    let known = [level.replay(steps("RurrdLulldRR")).unwrap()];
    let line = Hint::Line {
        steps: steps("RR"),
        is_optimal: false,
    };
    assert_eq!(
        hint_from_known(&level, &start(&level), &known, 2),
        Some(line)
    );
}

#[test]
fn open_borders_and_decoration_survive() {
    let level = Level::from_rows(&["@$ .#*", "#####"]).unwrap();
    let state = along(&level, [Direction::Right]).pop().unwrap();
    let line = Hint::Line {
        steps: vec![Direction::Right],
        is_optimal: true,
    };
    assert_eq!(search(&level, &state), line);
}

#[test]
fn no_warning_fires_along_solutions_of_shipped_levels() {
    let files = [
        include_str!("../../../levels/starter.xsb"),
        include_str!("../../../levels/showcase.xsb"),
    ];
    let config = crate::Config {
        max_expanded: Some(3_000),
        ..Default::default()
    };
    let mut solved = 0;
    for entry in files
        .iter()
        .flat_map(|file| Collection::from_reader("shipped", file.as_bytes()))
    {
        let level = entry.unwrap().level.unwrap();
        if let Some(solution) = crate::solve(&level, &config).unwrap().outcome.solution() {
            assert!(
                !warns_along(&level, solution.directions()),
                "{:?}",
                level.rows()
            );
            solved += 1;
        }
    }
    assert!(solved >= 5, "{solved}");
}

#[test]
fn a_cancelled_search_claims_nothing() {
    let file = include_str!("../../../levels/deep.xsb").as_bytes();
    let level = Collection::from_reader("deep", file)
        .last()
        .unwrap()
        .unwrap()
        .level
        .unwrap();
    let (time, cancel) = (Duration::from_secs(600), AtomicBool::new(true));
    assert_eq!(
        hint_by_search(&level, &start(&level), time, &cancel),
        Hint::Nothing
    );
}

/// How soon they come is for `scripts/time_play.py` to measure.
#[test]
fn each_starter_level_gets_an_optimal_hint_along_which_no_warning_fires() {
    let file = include_str!("../../../levels/starter.xsb").as_bytes();
    let mut pushes = Vec::new();
    for entry in Collection::from_reader("starter", file) {
        let level = entry.unwrap().level.unwrap();
        let hint = search(&level, &start(&level));
        let (line, is_optimal) = replayed(&level, &start(&level), hint).unwrap();
        assert!(is_optimal, "{:?}", level.rows());
        assert!(!warns_along(&level, line.directions()));
        pushes.push(line.metrics().pushes);
    }
    assert_eq!(pushes, [3, 7, 7, 17, 6, 14, 18, 12]);
}
