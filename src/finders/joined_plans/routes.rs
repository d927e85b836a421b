//! Where one box can be taken within some reduced cost, while the others stand still.

use crate::board::{Board, Cell};
use crate::heuristics::{BoxMove, Costs, WideBoard, WideState};

pub struct Arrival {
    pub state: WideState,
    pub last: BoxMove,
    pub moves: u16,
    pub cost: u16,
    previous: Option<u16>,
}

pub struct Routes {
    /// By their number of moves. The fewest moves to a place are also its least cost.
    pub arrivals: Vec<Arrival>,
    /// For each cell, a bit for each side of it that the player has had.
    seen: Vec<u8>,
}

impl Routes {
    pub fn new(board: &Board) -> Self {
        Self {
            arrivals: Vec::new(),
            seen: vec![0; board.cell_count()],
        }
    }

    /// Lists the arrivals of the box on `from`. Its first move may cost anything.
    pub fn list(
        &mut self,
        wide: &WideBoard,
        costs: &Costs,
        state: &WideState,
        from: Cell,
        max_cost: u32,
    ) {
        self.arrivals.clear();
        self.seen[usize::from(from)] = sides_in(wide, state, from);
        let (mut state, mut cell, mut so_far, mut previous) = (*state, from, (0, 0), None);
        loop {
            for step in wide.moves_from(cell) {
                let (moves, cost) = (so_far.0 + 1, so_far.1 + costs.of(wide.side, step) as u16);
                let (to, side) = (step.shift.to, wide.side.player_side(step.direction));
                let is_new = self.seen[usize::from(to)] >> side.index() & 1 == 0;
                if is_new
                    && (moves == 1 || u32::from(cost) <= max_cost)
                    && wide.is_legal(&state, step)
                {
                    let state = wide.after(&state, step);
                    self.seen[usize::from(to)] |= sides_in(wide, &state, to);
                    self.arrivals.push(Arrival {
                        state,
                        last: *step,
                        moves,
                        cost,
                        previous,
                    });
                }
            }
            let next = previous.map_or(0, |previous| previous + 1);
            let Some(arrival) = self.arrivals.get(usize::from(next)) else {
                break;
            };
            (state, cell, so_far, previous) = (
                arrival.state,
                arrival.last.shift.to,
                (arrival.moves, arrival.cost),
                Some(next),
            );
        }
        self.seen[usize::from(from)] = 0;
        for arrival in &self.arrivals {
            self.seen[usize::from(arrival.last.shift.to)] = 0;
        }
    }

    /// From the last to the first.
    pub fn moves_to<'a>(
        &'a self,
        arrival: Option<&'a Arrival>,
    ) -> impl Iterator<Item = BoxMove> + 'a {
        let earlier = |arrival: &&Arrival| Some(&self.arrivals[usize::from(arrival.previous?)]);
        std::iter::successors(arrival, earlier).map(|arrival| arrival.last)
    }
}

fn sides_in(wide: &WideBoard, state: &WideState, cell: Cell) -> u8 {
    let sides = wide.board.around(cell).into_iter().enumerate();
    sides.fold(0, |bits, (side, next)| {
        bits | u8::from(wide.has(&state.region, next)) << side
    })
}
