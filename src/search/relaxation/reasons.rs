//! Which boxes of a state keep which others from moving cheaply.

use super::cores::{Core, DEAD};
use crate::board::Cell;
use crate::heuristics::{CellSet, WideBoard, WideState};

/// For each box whose moves are refuted: the least that they cost, and the boxes that this rests on,
/// with those that theirs rest on in turn.
#[derive(Default)]
pub struct Reasons {
    tried: CellSet,
    each: Vec<(Cell, Core)>,
}

impl Reasons {
    pub fn tried(&self) -> CellSet {
        self.tried
    }

    /// `reason` has the box on `cell` itself.
    pub fn add(&mut self, wide: &WideBoard, cell: Cell, reason: Core) {
        let used = self
            .each
            .iter()
            .filter(|(other, _)| wide.has(&reason.boxes, *other));
        let boxes = used.fold(reason.boxes, |boxes, (_, its)| boxes | its.boxes);
        for (_, user) in self
            .each
            .iter_mut()
            .filter(|(_, user)| wide.has(&user.boxes, cell))
        {
            user.boxes = user.boxes | boxes;
        }
        self.each.push((cell, Core { boxes, ..reason }));
        self.tried = self.tried | wide.single(cell);
    }

    /// The reasons of some box that is off its target: all tried if possible, and else the fewest.
    pub fn most_promising(&self, wide: &WideBoard) -> CellSet {
        let unfinished = self
            .each
            .iter()
            .filter(|(cell, _)| !wide.has(&wide.targets, *cell));
        let groups = unfinished.map(|(_, reason)| reason.boxes);
        let best = groups.min_by_key(|group| (group.meets(!self.tried), group.len()));
        best.expect("the first box to be tried is off its target")
    }

    /// The least that any move of `group` costs.
    pub fn cost_of(&self, wide: &WideBoard, group: &CellSet) -> u32 {
        let members = self.each.iter().filter(|(cell, _)| wide.has(group, *cell));
        members.map(|(_, reason)| reason.cost).min().unwrap_or(DEAD)
    }
}

/// Boxes of `state` that keep the player from `unreached` by themselves. It takes as few as it can
/// beyond those that are `needed` anyway, and those in `preferred` before others.
pub fn boxes_that_shut_off(
    wide: &WideBoard,
    state: &WideState,
    unreached: CellSet,
    needed: CellSet,
    preferred: CellSet,
) -> CellSet {
    let mut state = *state;
    for mut staying in [needed | preferred, needed] {
        loop {
            let edge = wide.around(state.region) & state.boxes & !staying;
            if edge.is_empty() {
                break;
            }
            for cell in wide.cells_of(edge) {
                match wide.without(&state, cell) {
                    wider if wider.region.meets(unreached) => staying = staying | wide.single(cell),
                    wider => state = wider,
                }
            }
        }
    }
    wide.around(state.region) & state.boxes
}
