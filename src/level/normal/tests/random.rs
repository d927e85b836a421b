//! Seeded random levels: cramped, so that every rule fires, and both solvable and not.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::super::NormalForm;
use super::super::plan::Reason;
use super::disguise::Disguise;
use super::shown;
use crate::level::{Level, Solution};
use crate::testing::brute::{self, Count};
use crate::testing::levels::{self, Sketch};

/// A level with a solution that wanders. It may start solved, and may start with forced pushes.
fn solvable(rng: &mut Rng) -> (Level, Solution) {
    let (width, height, boxes) = (rng.usize(3..=6), rng.usize(3..=4), rng.usize(1..=4));
    let solved = levels::random_floor(rng, width, height, boxes);
    let (steps, numbered) = (rng.usize(..80), rng.u8(..3) == 0);
    levels::wandering(rng, &solved, steps, numbered)
}

/// Adds boxes on goals to the bare cells of a square of two by two, where they often hold each other.
fn with_clump(rng: &mut Rng, level: &Level) -> Level {
    let mut sketch = Sketch::of(level);
    let corner = *rng.choice(level.floor()).unwrap();
    for &at in level.floor() {
        let is_near = at.x.wrapping_sub(corner.x) < 2 && at.y.wrapping_sub(corner.y) < 2;
        let is_taken = level.boxes().contains(&at) || level.goals().contains(&at);
        if is_near && !is_taken && at != level.player() {
            sketch.boxes.push(at);
            sketch.goals.push(at);
        }
    }
    sketch.draw().unwrap()
}

fn any_level(rng: &mut Rng) -> Level {
    let (mut level, _) = solvable(rng);
    if rng.u8(..3) == 0 {
        let mut sketch = Sketch::of(&level);
        let elsewhere = *rng.choice(level.floor()).unwrap();
        if elsewhere != sketch.player && !sketch.boxes.contains(&elsewhere) {
            *[&mut sketch.boxes[0], &mut sketch.player][rng.usize(..2)] = elsewhere;
        }
        level = sketch.draw().unwrap();
        if level.boxes().len() > 1 && rng.u8(..4) == 0 {
            level = levels::randomly_numbered(rng, &level);
        }
    }
    if !level.is_numbered() && level.boxes().len() <= 2 && rng.bool() {
        level = with_clump(rng, &level);
    }
    let mut disguise = Disguise::of(&level);
    if rng.u8(..10) == 0 {
        disguise.add_shut_room();
    }
    while rng.bool() && disguise.add_forced_push() {}
    disguise.draw()
}

fn fewest_pushes(level: &Level, must_push: bool) -> Option<u64> {
    brute::cheapest(level, must_push, [Count::Pushes; 3]).map(|[pushes, ..]| pushes)
}

fn rules_used(form: &NormalForm) -> Vec<&'static str> {
    let walled = |reason| form.plan.cells.iter().any(|at| at.walled == Some(reason));
    let pushed = form.forced_pushes() > 0;
    let rules = [
        ("dead end", walled(Reason::DeadEnd)),
        ("cornered box", walled(Reason::CorneredBox)),
        ("still box", walled(Reason::StillBox)),
        ("cut off", walled(Reason::CutOff)),
        ("walk", !pushed && !form.plan.lead_in.is_empty()),
        ("push", pushed && !form.is_trivial()),
        ("trivial", pushed && form.is_trivial()),
        ("numbers", form.level().is_some_and(Level::is_numbered)),
    ];
    let used = rules.into_iter().filter(|&(_, used)| used);
    used.map(|(name, _)| name).collect()
}

#[test]
fn the_fewest_pushes_are_the_forced_ones_and_those_of_the_form() {
    let mut rng = Rng::with_seed(1);
    let mut fired = BTreeMap::<_, usize>::new();
    for _ in 0..1500 {
        let level = any_level(&mut rng);
        let (form, fewest) = (level.normal_form(), fewest_pushes(&level, false));
        let rest = form.level().map_or(Some(0), |it| fewest_pushes(it, false));
        let in_all = rest.map(|rest| rest + form.forced_pushes());
        assert_eq!(in_all, fewest, "{}", shown(&level));
        assert_eq!(rest == Some(0), form.is_trivial(), "{}", shown(&level));
        if !level.is_solved() {
            for rule in rules_used(&form) {
                *fired.entry((rule, fewest.is_some())).or_default() += 1;
            }
        }
    }
    // Each of the eight on solvable levels and, but for "trivial", on unsolvable ones.
    assert_eq!(fired.len(), 15, "{fired:?}");
    assert!(fired.values().all(|&count| count >= 3), "{fired:?}");
}

#[test]
fn a_circular_form_needs_as_many_pushes_as_its_level() {
    let mut rng = Rng::with_seed(2);
    let (mut solvable, mut reduced) = (0, 0);
    for _ in 0..150 {
        let boxes = rng.usize(1..=3);
        let level = levels::random_floor(&mut rng, 5, 4, boxes);
        let (form, fewest) = (level.circular_form(), fewest_pushes(&level, true));
        let drawn = form.level().unwrap();
        assert_eq!(fewest_pushes(drawn, true), fewest, "{}", shown(&level));
        assert_eq!(form.forced_pushes(), 0);
        assert_ne!(form.key(), level.normal_form().key());
        let disguised = Disguise::random(&mut rng, &level).circular_form();
        assert_eq!(disguised.key(), form.key(), "{}", shown(&level));
        solvable += usize::from(fewest.is_some());
        reduced += usize::from(fewest.is_some() && drawn.boxes().len() < boxes);
    }
    assert!(solvable > 30 && reduced > 5, "{solvable} {reduced}");
}

#[test]
fn every_disguise_has_the_same_form() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..200 {
        let level = any_level(&mut rng);
        let form = level.normal_form();
        let plain = Disguise::of(&level);
        let mut others: Vec<_> = (0..8).map(|turn| plain.turned(turn).draw()).collect();
        others.extend([(); 3].map(|()| Disguise::random(&mut rng, &level)));
        if !level.is_solved() {
            let mut with_box = plain.clone();
            with_box.add_box_in_nook(&mut rng);
            others.push(with_box.draw());
        }
        for other in &others {
            let (same, both) = (other.normal_form(), shown(&level) + &shown(other));
            assert_eq!(same.key(), form.key(), "{both}");
            assert_eq!(same.level(), form.level(), "{both}");
            assert_eq!(same.forced_pushes(), form.forced_pushes(), "{both}");
        }
        if let Some(again) = form.level().map(Level::normal_form) {
            let found = (again.key(), again.forced_pushes());
            assert_eq!(found, (form.key(), 0), "{}", shown(&level));
        }
    }
}

#[test]
fn an_added_forced_push_is_counted_and_changes_nothing_else() {
    let mut rng = Rng::with_seed(4);
    let mut tried = 0;
    while tried < 50 {
        let (level, solution) = solvable(&mut rng);
        let (form, mut disguise) = (level.normal_form(), Disguise::of(&level));
        if form.is_trivial() || !disguise.add_forced_push() || disguise.draw().is_solved() {
            continue;
        }
        let other = disguise.draw();
        let longer = other.normal_form();
        assert_eq!(longer.key(), form.key(), "{}", shown(&other));
        assert_eq!(longer.forced_pushes(), form.forced_pushes() + 1);
        let normal = form.to_normal(&level, &solution).unwrap();
        let carried = longer.from_normal(&other, &normal).unwrap();
        assert_eq!(carried.metrics().pushes, solution.metrics().pushes + 1);
        assert_eq!(longer.to_normal(&other, &carried), Some(normal));
        tried += 1;
    }
}

#[test]
fn a_solution_carries_to_any_disguise() {
    let mut rng = Rng::with_seed(5);
    let mut shortened = 0;
    for _ in 0..600 {
        let (level, solution) = solvable(&mut rng);
        let form_of = match level.is_solved() {
            true => Level::circular_form,
            false => Level::normal_form,
        };
        let (form, before) = (form_of(&level), solution.metrics());
        let Some(normal) = form.to_normal(&level, &solution) else {
            assert!(form.is_trivial(), "{}", shown(&level));
            continue;
        };
        let pushes = normal.metrics().pushes + form.forced_pushes();
        assert_eq!(pushes, before.pushes, "{}", shown(&level));
        let back = form.from_normal(&level, &normal).unwrap().metrics();
        if before.pushes > 0 {
            assert!(back.moves <= before.moves, "{}", shown(&level));
        }
        shortened += usize::from(back.moves < before.moves);
        let other = Disguise::random(&mut rng, &level);
        let carried = form_of(&other).from_normal(&other, &normal).unwrap();
        assert_eq!(other.replay(carried.directions()).as_ref(), Ok(&carried));
        assert_eq!([back.pushes, carried.metrics().pushes], [before.pushes; 2]);
        assert!(back.box_lines <= before.box_lines && back.box_changes <= before.box_changes);
    }
    assert!(shortened > 100, "{shortened}");
}

/// The levels are so small that many share a form, and many differ in one square.
#[test]
fn levels_share_a_key_only_if_they_are_one_puzzle() {
    let mut rng = Rng::with_seed(6);
    let (mut by_key, mut by_drawing) = (BTreeMap::new(), BTreeMap::new());
    let mut merged = 0;
    for _ in 0..1500 {
        let boxes = rng.usize(1..=2);
        let solved = levels::random_floor(&mut rng, 4, 3, boxes);
        let (mut level, _) = levels::wandering(&mut rng, &solved, 30, false);
        if level.boxes().len() == 2 && rng.bool() {
            level = levels::randomly_numbered(&mut rng, &level);
        }
        let form = level.normal_form();
        let Some(drawn) = form.level() else { continue };
        let rest = fewest_pushes(&level, false).map(|pushes| pushes - form.forced_pushes());
        let (key, puzzle) = (form.key().to_vec(), (drawn.clone(), rest));
        if let Some(earlier) = by_key.insert(key.clone(), puzzle.clone()) {
            assert_eq!(earlier, puzzle, "{}", shown(&level));
            merged += 1;
        }
        let earlier = by_drawing.insert(shown(drawn), key.clone());
        assert!(earlier.is_none_or(|earlier| earlier == key));
    }
    assert!(merged > 100 && by_key.len() > 200, "{merged}");
}
