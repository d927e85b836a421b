//! The other side's relaxed plan, read backward as a packing order.
//!
//! That plan takes the boxes off their targets. Each target's box has a *trail*: the cells that it is
//! moved over before it vanishes. A real box is *placed* once it stands on a trail, and it is then
//! taken down the trail to the target. The order is as free as the plan allows: any placing is
//! accepted from which the plan can still be played.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::board::Cell;
use crate::heuristics::{BoxMove, CellSet, WideBoard, WideState};
use crate::search::relaxation::{Plan, Planner};

/// For each target, in the board's order, how far along its trail its box stands.
pub type Placing = Vec<u8>;
const UNPLACED: u8 = u8::MAX;
const _: () = assert!(Plan::MAX_MOVES < UNPLACED as usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot {
    pub target: u8,
    pub along: u8,
}

/// What is left to do after a placing.
#[derive(Clone, Copy)]
pub struct Remainder {
    pub cost: u32,
    /// The player must be here.
    pub region: CellSet,
}

pub struct Packing {
    wide: Arc<WideBoard>,
    root: WideState,
    /// Each with the spot that it starts from.
    moves: Vec<(BoxMove, Spot)>,
    trails: Vec<Vec<Cell>>,
    spots_on: Vec<Vec<Spot>>,
    known: FxHashMap<Placing, Option<Remainder>>,
}

impl Packing {
    /// `plan` is one of `wide`'s side, from `root`.
    pub fn new(wide: &Arc<WideBoard>, root: WideState, plan: &Plan) -> Self {
        let mut trails: Vec<_> = wide
            .board
            .source(wide.side)
            .iter()
            .map(|&cell| vec![cell])
            .collect();
        let mut owner = vec![0; wide.board.cell_count()];
        for (target, trail) in (0..).zip(&trails) {
            owner[usize::from(trail[0])] = target;
        }
        let mut moves = Vec::with_capacity(plan.moves.len());
        for step in &plan.moves {
            let target: u8 = owner[usize::from(step.from)];
            let trail = &mut trails[usize::from(target)];
            let along = (trail.len() - 1) as u8;
            moves.push((*step, Spot { target, along }));
            trail.push(step.shift.to);
            owner[usize::from(step.shift.to)] = target;
        }
        let mut spots_on = vec![Vec::new(); wide.board.cell_count()];
        for (target, trail) in (0..).zip(&trails) {
            for (along, &cell) in (0..).zip(trail) {
                spots_on[usize::from(cell)].push(Spot { target, along });
            }
        }
        Self {
            wide: Arc::clone(wide),
            root,
            moves,
            trails,
            spots_on,
            known: FxHashMap::default(),
        }
    }

    /// The placing in which `spot` has a box. That box leaves any earlier spot on the same trail.
    pub fn with(placing: &[u8], spot: Option<Spot>) -> Placing {
        let mut placing = placing.to_vec();
        if let Some(Spot { target, along }) = spot {
            placing[usize::from(target)] = along;
        }
        placing
    }

    pub fn empty_placing(&self) -> Placing {
        vec![UNPLACED; self.trails.len()]
    }

    /// The spots on `cell` that would bring a box forward. `own` is its spot, if it is placed.
    pub fn spots_ahead<'a>(
        &'a self,
        placing: &'a [u8],
        own: Option<Spot>,
        cell: Cell,
    ) -> impl Iterator<Item = Spot> + 'a {
        self.spots_on[usize::from(cell)]
            .iter()
            .copied()
            .filter(move |spot| match own {
                Some(own) => own.target == spot.target && spot.along < own.along,
                None => placing[usize::from(spot.target)] == UNPLACED,
            })
    }

    /// A bit for each target that has its box for good.
    pub fn filled_targets(&self, placing: &[u8]) -> u64 {
        let filled = self.placed(placing).filter(|(_, spot)| spot.along == 0);
        filled.fold(0, |bits, (_, spot)| bits | 1 << spot.target)
    }

    /// The placed boxes, each with its spot.
    fn placed<'a>(&'a self, placing: &'a [u8]) -> impl Iterator<Item = (Cell, Spot)> + 'a {
        let each = (0..).zip(placing).zip(&self.trails);
        each.filter_map(|((target, &along), trail)| {
            Some((*trail.get(usize::from(along))?, Spot { target, along }))
        })
    }

    pub fn spot_of(&self, placing: &[u8], cell: Cell) -> Option<Spot> {
        let mut spots = self.spots_on[usize::from(cell)].iter().copied();
        spots.find(|spot| placing[usize::from(spot.target)] == spot.along)
    }

    pub fn placed_boxes(&self, placing: &[u8]) -> CellSet {
        self.placed(placing).fold(CellSet::EMPTY, |set, (cell, _)| {
            set | self.wide.single(cell)
        })
    }

    /// The placings and single moves that are still to come.
    pub fn steps_left(&self, placing: &[u8]) -> u32 {
        let left = |(&along, trail): (&u8, &Vec<Cell>)| usize::from(along).min(trail.len()) as u32;
        placing.iter().zip(&self.trails).map(left).sum()
    }

    pub fn bytes(&self) -> usize {
        2 * self.known.len() * (size_of::<(Placing, Option<Remainder>)>() + self.trails.len())
    }

    /// `None` if the plan cannot lead to `placing`.
    pub fn remainder(&mut self, placing: &Placing, planner: &mut Planner) -> Option<Remainder> {
        if let Some(&known) = self.known.get(placing) {
            return known;
        }
        let remainder = self.play(placing, planner);
        self.known.insert(placing.clone(), remainder);
        remainder
    }

    /// Plays the plan's earliest legal move again and again. A placed box stops at its spot, and the
    /// others vanish as soon as they can.
    fn play(&self, placing: &[u8], planner: &mut Planner) -> Option<Remainder> {
        let wide = &self.wide;
        let is_placed = |spot: &Spot| placing[usize::from(spot.target)] != UNPLACED;
        let mut staying = CellSet::EMPTY;
        for (_, spot) in self.placed(placing) {
            staying = staying | wide.single(self.trails[usize::from(spot.target)][0]);
        }
        let is_wanted =
            |(_, spot): &(BoxMove, Spot)| spot.along < placing[usize::from(spot.target)];
        let mut waiting: Vec<_> = self.moves.iter().copied().filter(is_wanted).collect();
        let mut reached = vec![0; placing.len()];
        let (mut state, mut cost) = (self.root, 0);
        loop {
            state = planner.close_around(state, staying);
            waiting.retain(|(_, spot)| {
                let target = usize::from(spot.target);
                wide.has(
                    &state.boxes,
                    self.trails[target][usize::from(reached[target])],
                )
            });
            let is_next = |(step, spot): &(BoxMove, Spot)| {
                reached[usize::from(spot.target)] == spot.along && wide.is_legal(&state, step)
            };
            let Some(next) = waiting.iter().position(is_next) else {
                let is_done = !waiting.iter().any(|(_, spot)| is_placed(spot))
                    && !state.boxes.meets(!(staying | wide.targets));
                let region = wide.flood(state.region, wide.floor ^ staying);
                return is_done.then_some(Remainder { cost, region });
            };
            let (step, spot) = waiting.remove(next);
            reached[usize::from(spot.target)] += 1;
            cost += planner.space().cost(&step);
            state = wide.after(&state, &step);
            if is_placed(&spot) {
                staying = wide.boxes_after(&staying, &step);
            }
        }
    }
}
