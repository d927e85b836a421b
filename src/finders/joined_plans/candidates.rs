//! The moves of a state, in the order in which the two plans advise them.

use std::sync::Arc;

use super::packing::{Packing, Spot};
use super::routes::{Arrival, Routes};
use super::search::Standing;
use crate::board::Cell;
use crate::heuristics::{BoxMove, Costs, WideBoard};
use crate::search::Dice;

/// Of the moves that neither plan advises, a state keeps the best.
const MAX_UNADVISED: usize = 100;
const ARRIVALS_PER_WORK: u64 = 2;

/// The first is the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Advice {
    /// It places a loose box for free, or takes a placed one down its trail.
    Packs,
    /// It is the next move of the side's own plan, or takes a loose box out of that move's way.
    Unties,
    None,
}

/// One box goes any distance. With no moves, it is only placed where it stands.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub advice: Advice,
    rank: Rank,
    pub from: Cell,
    pub to: Cell,
    pub player: Cell,
    pub moves: u16,
    pub cost: u16,
    pub spot: Option<Spot>,
}

/// Less is better in each.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// The spare cost that the move may use up.
    waste: u8,
    is_aimless: bool,
    is_detour: bool,
    /// The floor that the player then cannot reach.
    shut_cells: u16,
    luck: u8,
}

pub struct Lister {
    pub wide: Arc<WideBoard>,
    costs: Arc<Costs>,
    routes: Routes,
    /// Whether boxes are packed first where they shut least floor off, or else in any order.
    keeps_floor_open: bool,
    dice: Dice,
    pub work: u64,
}

/// The box whose moves are being listed.
struct Mover {
    from: Cell,
    spot: Option<Spot>,
    /// The side's own plan still has it.
    is_held: bool,
}

impl Lister {
    pub fn new(wide: &Arc<WideBoard>, costs: &Arc<Costs>, mut dice: Dice) -> Self {
        Self {
            wide: Arc::clone(wide),
            costs: Arc::clone(costs),
            routes: Routes::new(&wide.board),
            keeps_floor_open: dice.pick([false, true]),
            dice,
            work: 0,
        }
    }

    /// The best comes last. All of a solution's moves together may cost `max_cost`.
    pub fn list(
        &mut self,
        standing: &Standing,
        packing: &Packing,
        max_cost: u32,
    ) -> Vec<Candidate> {
        let Standing { state, placing, .. } = standing;
        let (wide, mut all) = (&self.wide, Vec::new());
        let spare = max_cost.saturating_sub(standing.promised);
        for from in wide.cells_of(state.boxes) {
            let mover = Mover {
                from,
                spot: packing.spot_of(placing, from),
                is_held: wide.has(&standing.knot.boxes, from),
            };
            let spots_on = |cell| packing.spots_ahead(placing, mover.spot, cell);
            all.extend(spots_on(from).map(|spot| mover.staying(spot, wide.first(&state.region))));
            self.routes.list(wide, &self.costs, state, from, spare);
            self.work += 1 + self.routes.arrivals.len() as u64 / ARRIVALS_PER_WORK;
            let is_affordable =
                |arrival: &&Arrival| standing.spent + u32::from(arrival.cost) <= max_cost;
            for arrival in self.routes.arrivals.iter().filter(is_affordable) {
                let unplaced = self.unplaced(&mover, arrival, standing, spare);
                all.extend(spots_on(unplaced.to).map(|spot| self.placed(&mover, unplaced, spot)));
                all.extend(mover.spot.is_none().then_some(unplaced));
            }
        }
        for candidate in &mut all {
            candidate.rank.luck = self.dice.roll() as u8;
        }
        all.sort_by_key(|candidate| (candidate.advice, candidate.rank));
        all.truncate(
            all.partition_point(|candidate| candidate.advice != Advice::None) + MAX_UNADVISED,
        );
        all.reverse();
        all.shrink_to_fit();
        all
    }

    fn unplaced(
        &self,
        mover: &Mover,
        arrival: &Arrival,
        standing: &Standing,
        spare: u32,
    ) -> Candidate {
        let Arrival {
            state,
            last,
            moves,
            cost,
            ..
        } = *arrival;
        let (wide, advised) = (&self.wide, standing.plan.moves.first());
        let is_advised = |step: &BoxMove| {
            moves == 1 && (step.from, step.shift.to) == (mover.from, last.shift.to)
        };
        let is_freed = |step: &BoxMove| {
            step.from != mover.from
                && !wide.is_legal(&standing.state, step)
                && wide.is_legal(&state, step)
        };
        let makes_way = advised.is_some_and(is_freed);
        let unties = advised.is_some_and(is_advised) || makes_way && cost == 0 && !mover.is_held;
        Candidate {
            advice: if unties { Advice::Unties } else { Advice::None },
            rank: Rank {
                waste: spare.min(cost.into()).min(u8::MAX.into()) as u8,
                is_aimless: !makes_way,
                is_detour: cost > 0,
                shut_cells: (wide.floor ^ state.boxes ^ state.region).len() as u16,
                luck: 0,
            },
            from: mover.from,
            to: last.shift.to,
            player: last.shift.lands,
            moves,
            cost,
            spot: None,
        }
    }

    fn placed(&self, mover: &Mover, unplaced: Candidate, spot: Spot) -> Candidate {
        let is_on_trail = mover.spot.is_some() && unplaced.moves == 1;
        let waste = if is_on_trail { 0 } else { unplaced.cost };
        let packs = mover.spot.is_some() || waste == 0 && !mover.is_held;
        Candidate {
            advice: if packs { Advice::Packs } else { Advice::None },
            rank: Rank {
                waste: waste.min(u8::MAX.into()) as u8,
                shut_cells: unplaced.rank.shut_cells * u16::from(packs && self.keeps_floor_open),
                ..Rank::default()
            },
            spot: Some(spot),
            ..unplaced
        }
    }

    /// The single moves of a candidate that was listed for `standing`, from the last to the first.
    pub fn moves_of(
        &mut self,
        candidate: Candidate,
        standing: &Standing,
    ) -> impl Iterator<Item = BoxMove> {
        let Candidate {
            from,
            to,
            player,
            cost,
            ..
        } = candidate;
        self.routes
            .list(&self.wide, &self.costs, &standing.state, from, cost.into());
        let is_wanted = |arrival: &&Arrival| {
            arrival.last.shift.to == to && self.wide.has(&arrival.state.region, player)
        };
        self.routes
            .moves_to(self.routes.arrivals.iter().find(is_wanted))
    }
}

impl Mover {
    fn staying(&self, spot: Spot, player: Cell) -> Candidate {
        Candidate {
            advice: if self.is_held {
                Advice::None
            } else {
                Advice::Packs
            },
            rank: Rank {
                waste: self.is_held.into(),
                ..Rank::default()
            },
            from: self.from,
            to: self.from,
            player,
            moves: 0,
            cost: 0,
            spot: Some(spot),
        }
    }
}
