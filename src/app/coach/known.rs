//! Hints from solutions that are already known.
//!
//! A walk can be undone, so a player who has a line's boxes and can walk to its next push is in
//! that line's state. The rest of a line with the fewest pushes is optimal from there: a shorter
//! rest would make a shorter solution.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{Hint, Situation};
use crate::level::{Direction, Level, Solution, Square};

/// Each box's square, with its number.
type Boxes = FxHashMap<Square, u64>;
/// For each square that the player reaches, the last step of a shortest walk there.
type Walks = FxHashMap<Square, Option<Direction>>;

/// The rest with the fewest pushes among the `known` solutions of `level` that pass through
/// `situation`. A level that starts solved needs a push. No solution of `level` has fewer pushes than `lower_bound`.
pub fn hint_from_known(
    level: &Level,
    situation: &Situation,
    known: &[Solution],
    lower_bound: u64,
) -> Option<Hint> {
    let here = level.with_pieces(&situation.boxes, situation.player)?;
    if here.is_solved() && !level.is_solved() {
        return Some(Hint::SOLVED);
    }
    let boxes = boxes_of(&here);
    let walks = walks_in(&here, &boxes);
    let rests = known.iter().filter_map(|solution| {
        let (done, stands) = last_meeting(level, solution, &boxes, &walks)?;
        let steps = walk_to(level, &walks, stands)?.into_iter();
        let rest = here.replay(steps.chain(solution.directions().skip(done)));
        Some((rest.ok()?, solution.metrics().pushes == lower_bound))
    });
    let rests: Vec<_> = rests.collect();
    let (best, _) = rests
        .iter()
        .min_by_key(|(rest, _)| (rest.metrics().pushes, rest.metrics().moves))?;
    Some(Hint::Line {
        steps: best.directions().collect(),
        // The best is no longer than any rest that is optimal.
        is_optimal: rests.iter().any(|&(_, is_optimal)| is_optimal),
    })
}

fn boxes_of(level: &Level) -> Boxes {
    let numbers = (0..).map(|index| level.box_number(index));
    level.boxes().iter().copied().zip(numbers).collect()
}

/// The last push of `solution` that is made among the `wanted` boxes from a square in `walks`:
/// how many steps come before it, and where the player stands.
fn last_meeting(
    level: &Level,
    solution: &Solution,
    wanted: &Boxes,
    walks: &Walks,
) -> Option<(usize, Square)> {
    let differs = |square: Square, number: u64| usize::from(wanted.get(&square) != Some(&number));
    let (mut boxes, mut player) = (boxes_of(level), level.player());
    let mut misplaced: usize = boxes.iter().map(|(&at, &number)| differs(at, number)).sum();
    let mut meeting = None;
    for (done, direction) in solution.directions().enumerate() {
        let next = level.neighbour(player, direction)?;
        if let Some(number) = boxes.remove(&next) {
            if misplaced == 0 && walks.contains_key(&player) {
                meeting = Some((done, player));
            }
            let to = level.neighbour(next, direction)?;
            boxes.insert(to, number);
            misplaced = misplaced + differs(to, number) - differs(next, number);
        }
        player = next;
    }
    meeting
}

fn walks_in(level: &Level, boxes: &Boxes) -> Walks {
    let mut walks = Walks::from_iter([(level.player(), None)]);
    let mut queue = VecDeque::from([level.player()]);
    while let Some(square) = queue.pop_front() {
        for direction in Direction::ALL {
            let next = level.neighbour(square, direction);
            if let Some(next) = next.filter(|next| !boxes.contains_key(next)) {
                walks.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    Some(direction)
                });
            }
        }
    }
    walks
}

fn walk_to(level: &Level, walks: &Walks, mut square: Square) -> Option<Vec<Direction>> {
    let mut steps = Vec::new();
    while let Some(step) = *walks.get(&square)? {
        steps.push(step);
        square = level.neighbour(square, step.opposite())?;
    }
    steps.reverse();
    Some(steps)
}
