//! One search of the real level, along one pair of relaxed plans.
//!
//! It dives for as long as a plan advises a move that passes its tests. Then it goes back to some
//! degree of progress, and takes the state there that has strayed least from the advice.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::candidates::{Advice, Candidate, Lister};
use super::guide::Guide;
use super::packing::{Packing, Placing};
use crate::board::{PerSide, Position, Push, Side};
use crate::finders::cells::{Cells, Grown};
use crate::heuristics::{BoxMove, Evaluator, Maximum, WideState};
use crate::search::Dice;
use crate::search::relaxation::{Plan, Planner, Request};

const WORK_PER_TEST: u64 = 15;
const STATES_PER_NEW_PLAN: u64 = 200;
/// With its entry in a table that may be half empty.
const BYTES_PER_SEEN: usize = 40;

/// A real state, and how far along the two plans it is.
pub struct Standing {
    pub state: WideState,
    pub placing: Placing,
    /// The boxes that are neither placed nor loose, and the side's own plan for them.
    pub knot: WideState,
    pub plan: Arc<Plan>,
    moves: u32,
    /// The reduced costs so far, and with what the two plans still cost.
    pub spent: u32,
    pub promised: u32,
}

struct Node {
    parent: Option<(usize, Candidate)>,
    standing: Standing,
    /// How often the way here has passed over the best advice, and the children that it has had.
    strays: u32,
    untried: Vec<Candidate>,
}

/// The longest solution that is wanted, and the reduced costs that this leaves.
#[derive(Clone, Copy)]
pub struct Aim {
    pub side: Side,
    pub max_moves: u32,
    pub max_cost: u32,
}

pub struct Search {
    pub aim: Aim,
    packing: Packing,
    lister: Lister,
    nodes: Vec<Node>,
    /// The fewest moves with which each state was tested.
    seen: FxHashMap<u64, u32>,
    /// By the steps of the packing that are left.
    open: Cells<u32, (u32, Reverse<usize>)>,
    diving: Option<usize>,
    dice: Dice,
    work: u64,
    node_bytes: usize,
}

impl Search {
    /// Each side has a root and its plan.
    pub fn new(
        aim: Aim,
        plans: &PerSide<(WideState, Plan)>,
        guide: &mut Guide,
        mut dice: Dice,
    ) -> Option<Self> {
        let (other, (root, plan)) = (aim.side.opposite(), plans[aim.side].clone());
        let mut packing = Packing::new(
            &guide.planners[other].space().wide,
            plans[other].0,
            &plans[other].1,
        );
        let placing = packing.empty_placing();
        let remainder = packing.remainder(&placing, &mut guide.planners[other])?;
        let planner = &mut guide.planners[aim.side];
        let mut search = Self {
            aim,
            packing,
            lister: Lister::new(
                &planner.space().wide,
                &planner.space().costs,
                Dice(dice.roll()),
            ),
            nodes: Vec::new(),
            seen: FxHashMap::default(),
            open: Cells::default(),
            diving: None,
            dice,
            work: 0,
            node_bytes: 0,
        };
        let standing = Standing {
            state: root,
            placing,
            knot: planner.close(root),
            moves: 0,
            spent: 0,
            promised: plan.cost + remainder.cost,
            plan: Arc::new(plan),
        };
        search.add(None, standing, 0);
        Some(search)
    }

    /// Apart from the guide's.
    pub fn work(&self) -> u64 {
        self.work + self.lister.work
    }

    pub fn bytes(&self) -> usize {
        self.node_bytes + self.seen.len() * BYTES_PER_SEEN + self.packing.bytes()
    }

    /// Tries one move.
    pub fn grow(&mut self, guide: &mut Guide, evaluator: &mut Maximum) -> Grown {
        let Some(at) = self.diving.take().or_else(|| self.choose()) else {
            return Grown::Exhausted;
        };
        let Some(candidate) = self.nodes[at].untried.pop() else {
            return Grown::Further;
        };
        let Some(child) = self.play(at, candidate, guide, evaluator) else {
            self.dive_from(at, candidate.advice == Advice::None);
            return Grown::Further;
        };
        let strays = self.nodes[at].strays + u32::from(candidate.advice == Advice::None);
        self.nodes[at].strays += 1;
        self.reopen(at);
        let (wide, state) = (&self.lister.wide, child.state);
        let is_solved = state.boxes == wide.targets
            && (self.aim.side == Side::Forward || wide.has(&state.region, wide.board.start.player));
        self.add(Some((at, candidate)), child, strays);
        if is_solved {
            Grown::Found(self.pushes())
        } else {
            Grown::Further
        }
    }

    /// One turn in four goes round the degrees of progress. The others go to one near the best.
    fn choose(&mut self) -> Option<usize> {
        let (_, (_, Reverse(at))) = if self.dice.pick([true, false, false, false]) {
            self.open.take()
        } else {
            self.open.take_near_best(self.dice.roll())
        }?;
        Some(at)
    }

    /// A dive ends before a move that neither plan advises, unless it is straying already.
    fn dive_from(&mut self, at: usize, is_straying: bool) {
        let next = self.nodes[at].untried.last();
        if next.is_some_and(|next| is_straying || next.advice != Advice::None) {
            self.diving = Some(at);
        } else {
            self.reopen(at);
        }
    }

    fn reopen(&mut self, at: usize) {
        let Node {
            standing,
            strays,
            untried,
            ..
        } = &self.nodes[at];
        if let Some(next) = untried.last() {
            let strays = strays + u32::from(next.advice == Advice::None);
            self.open.add(
                self.packing.steps_left(&standing.placing),
                (strays, Reverse(at)),
            );
        }
    }

    fn add(&mut self, parent: Option<(usize, Candidate)>, standing: Standing, strays: u32) {
        let untried = self
            .lister
            .list(&standing, &self.packing, self.aim.max_cost);
        self.node_bytes += 2 * size_of::<Node>()
            + size_of_val(&untried[..])
            + size_of_val(&standing.plan.moves[..])
            + standing.placing.len();
        self.nodes.push(Node {
            parent,
            standing,
            strays,
            untried,
        });
        self.dive_from(self.nodes.len() - 1, false);
    }

    /// `None` if the child is not new, or not on course. The cheapest tests come first.
    fn play(
        &mut self,
        at: usize,
        candidate: Candidate,
        guide: &mut Guide,
        evaluator: &mut Maximum,
    ) -> Option<Standing> {
        let (wide, parent) = (&self.lister.wide, &self.nodes[at].standing);
        let Aim {
            side,
            max_moves,
            max_cost,
        } = self.aim;
        let Candidate {
            from, to, player, ..
        } = candidate;
        self.work += 1;
        let placing = Packing::with(&parent.placing, candidate.spot);
        let remainder = self
            .packing
            .remainder(&placing, &mut guide.planners[side.opposite()])?;
        let moves = parent.moves + u32::from(candidate.moves);
        let spent = parent.spent + u32::from(candidate.cost);
        if !wide.has(&remainder.region, player) || spent + remainder.cost > max_cost {
            return None;
        }

        let boxes = parent.state.boxes ^ wide.single(from) ^ wide.single(to);
        let region = wide.region(wide.floor ^ boxes, player);
        let name = FxBuildHasher.hash_one((boxes.0, wide.first(&region), &placing));
        if self.seen.get(&name).is_some_and(|&known| known <= moves) || wide.freezes(&boxes, to) {
            return None;
        }
        self.seen.insert(name, moves);
        self.work += WORK_PER_TEST;

        let (state, planner) = (WideState { boxes, region }, &mut guide.planners[side]);
        if planner.is_known_to_exceed(&state, max_cost - spent) {
            return None;
        }
        let position = Position {
            boxes: wide.cells_of(boxes).collect(),
            player,
        };
        let threshold = max_moves.checked_sub(moves)?;
        let filled = self.packing.filled_targets(&placing);
        if evaluator.evaluate(&position, threshold)? > threshold
            || guide.matchings[side].evaluate_around(&position, filled)? > threshold
        {
            return None;
        }

        let unplaced = boxes ^ self.packing.placed_boxes(&placing);
        let knot = planner.close(WideState {
            boxes: unplaced,
            region: wide.flood(region, wide.floor ^ unplaced),
        });
        // Both plans may count one detour, so their sum may pass the aim as long as it does not grow.
        let for_both = max_cost.max(parent.promised) - spent;
        let most = (for_both - remainder.cost).min(max_cost - spent);
        let plan = plan_after(parent, candidate, knot, most, planner)?;
        Some(Standing {
            state,
            placing,
            knot,
            moves,
            spent,
            promised: spent + remainder.cost + plan.cost,
            plan,
        })
    }

    /// The solution through the last node.
    fn pushes(&mut self) -> Vec<Push> {
        let (mut pushes, mut node) = (Vec::new(), &self.nodes[self.nodes.len() - 1]);
        while let Some((parent, candidate)) = node.parent {
            node = &self.nodes[parent];
            let moves = self.lister.moves_of(candidate, &node.standing);
            pushes.extend(
                moves
                    .take(candidate.moves.into())
                    .map(|step| step.as_push(self.aim.side)),
            );
        }
        if self.aim.side == Side::Forward {
            pushes.reverse();
        }
        pushes
    }
}

/// A plan for `knot` that costs at most `most`: what is left of the parent's, or else a new one.
fn plan_after(
    parent: &Standing,
    candidate: Candidate,
    knot: WideState,
    most: u32,
    planner: &mut Planner,
) -> Option<Arc<Plan>> {
    if knot == parent.knot && parent.plan.cost <= most {
        return Some(Arc::clone(&parent.plan));
    }
    let mut rest = parent.plan.moves.clone();
    let is_made = |step: &BoxMove| (step.from, step.shift.to) == (candidate.from, candidate.to);
    if let Some(made) = rest.iter().position(is_made) {
        rest.remove(made);
    }
    let least = parent
        .plan
        .cost
        .saturating_sub(candidate.cost.into())
        .min(most);
    let request = Request {
        least,
        likely: most,
        most,
        states: STATES_PER_NEW_PLAN,
    };
    let followed = planner
        .follow(knot, &rest)
        .filter(|plan| plan.cost <= least);
    followed
        .or_else(|| Some(planner.plan(&[knot], request)?.1))
        .map(Arc::new)
}
