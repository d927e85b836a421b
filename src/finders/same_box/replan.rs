//! Plans a window again: A* over any pushes of its free boxes, between the pushes of the others.
//!
//! The new plan has as many pushes as the old one and leaves the boxes on the same cells, so the
//! rest of the solution still holds. Free boxes with the same number may end in each other's place.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::distances::Distances;
use super::window::{Moment, Window};
use super::{Cost, Order};
use crate::board::{Board, Cell, Push, Side, WALL, Walker};
use crate::level::Direction;

pub const MAX_FREE: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    free: [Cell; MAX_FREE],
    player: Cell,
    last_box: Cell,
    /// How many pushes of the fixed boxes, and of the free ones, have been made.
    fixed_done: u16,
    free_done: u16,
}

struct Node {
    state: State,
    cost: Cost,
    /// The node before, and the push from it.
    parent: Option<(usize, Push)>,
}

/// Where one free box ends in the old plan.
struct Target {
    cell: Cell,
    class: usize,
    pushes_from: Rc<[u16]>,
}

/// A window, as the search reads it.
struct Task<'a> {
    window: &'a Window<'a>,
    /// The pushes of the other boxes, each with its box's index.
    fixed: Vec<(usize, Push)>,
    /// The box changes among the fixed pushes after each one.
    later_changes: Vec<u32>,
    free_pushes: u16,
    targets: Vec<Target>,
    /// Whether the push after the window changes box, however the window ends.
    ends_with_change: bool,
}

pub struct Replanner {
    board: Arc<Board>,
    order: Order,
    walker: Walker,
    distances: Distances,
    nodes: Vec<Node>,
    best_rank: FxHashMap<State, u64>,
    open: BinaryHeap<(Reverse<u64>, usize)>,
    /// The boxes after `fixed_done` of the fixed pushes.
    boxes: Vec<Cell>,
    fixed_done: usize,
}

impl Replanner {
    pub fn new(board: &Arc<Board>, order: Order) -> Self {
        Self {
            board: Arc::clone(board),
            order,
            walker: Walker::new(board),
            distances: Distances::default(),
            nodes: Vec::new(),
            best_rank: FxHashMap::default(),
            open: BinaryHeap::new(),
            boxes: Vec::new(),
            fixed_done: 0,
        }
    }

    /// Pushes that beat `old_cost`, the next push included, if `most_nodes` are enough to find them.
    pub fn improve(
        &mut self,
        window: &Window,
        old_cost: Cost,
        max_nodes: usize,
        must_stop: &dyn Fn() -> bool,
    ) -> Option<Vec<Push>> {
        let (mut best_cost, mut best) = (old_cost, None);
        let task = self.task(window);
        self.begin(&task);
        let mut expanded = 0;
        while let Some((Reverse(estimate), index)) = self.open.pop() {
            let Node { state, cost, .. } = self.nodes[index];
            if estimate >= self.order.rank(best_cost)
                || expanded >= max_nodes
                || expanded % 64 == 63 && must_stop()
            {
                break;
            }
            if self
                .best_rank
                .get(&state)
                .is_some_and(|&rank| rank < self.order.rank(cost))
            {
                continue;
            }
            expanded += 1;
            self.place(&task, &state);
            if usize::from(state.fixed_done + state.free_done) < window.pushes.len() {
                self.expand(&task, index, best_cost);
            } else if let Some(cost) = self
                .final_cost(window, state.last_box, cost)
                .filter(|&cost| self.order.improves(cost, best_cost))
            {
                (best_cost, best) = (cost, Some(index));
            }
        }
        let path = std::iter::successors(self.nodes[best?].parent, |&(index, _)| {
            self.nodes[index].parent
        });
        Some(
            path.map(|(_, push)| push)
                .collect::<Vec<_>>()
                .into_iter()
                .rev()
                .collect(),
        )
    }

    /// The cost of legal `pushes` from `before`, up to and with each of them.
    pub fn costs(&mut self, before: &Moment, pushes: &[Push]) -> Vec<Cost> {
        let (mut moment, mut cost) = (before.clone(), Cost::default());
        self.walker.set_boxes(&before.boxes);
        let play = |&push: &Push| {
            self.walker.measure(
                moment.player,
                self.board.next(push.from, push.direction.opposite()),
            );
            cost = self
                .cost_after(cost, moment.last_box, push)
                .expect("the player gets to a legal push");
            self.walker
                .move_box(moment.play(&self.board, push), moment.last_box);
            cost
        };
        pushes.iter().map(play).collect()
    }

    fn final_cost(&self, window: &Window, last_box: Cell, cost: Cost) -> Option<Cost> {
        window
            .next
            .map_or(Some(cost), |next| self.cost_after(cost, last_box, next))
    }

    /// `None` if the player, as the walker has it, cannot get behind the box.
    fn cost_after(&self, cost: Cost, last_box: Cell, push: Push) -> Option<Cost> {
        let walk = self
            .walker
            .steps_to(self.board.next(push.from, push.direction.opposite()))?;
        Some(Cost {
            box_changes: cost.box_changes + u32::from(push.from != last_box),
            moves: cost.moves + u32::from(walk) + 1,
        })
    }

    fn task<'a>(&mut self, window: &'a Window<'a>) -> Task<'a> {
        let end = |push: &Push| self.board.next(push.from, push.direction);
        let pushes = || {
            window
                .owners
                .iter()
                .copied()
                .zip(window.pushes.iter().copied())
        };
        let fixed: Vec<_> = pushes()
            .filter(|(owner, _)| !window.free.contains(owner))
            .collect();
        let mut later_changes = vec![0; fixed.len()];
        for index in (1..fixed.len()).rev() {
            later_changes[index - 1] =
                later_changes[index] + u32::from(fixed[index].0 != fixed[index - 1].0);
        }
        let target = |&index: &usize| {
            let cell = pushes()
                .rfind(|&(owner, _)| owner == index)
                .map_or(window.before.boxes[index], |(_, push)| end(&push));
            Target {
                cell,
                class: self.board.class_of(index),
                pushes_from: self.distances.to(&self.board, cell),
            }
        };
        let targets: Vec<_> = window.free.iter().map(target).collect();
        let mut last_cells = targets
            .iter()
            .map(|target| target.cell)
            .chain(fixed.last().map(|(_, push)| end(push)));
        let ends_with_change = window
            .next
            .is_some_and(|next| last_cells.all(|cell| cell != next.from));
        Task {
            window,
            free_pushes: (window.pushes.len() - fixed.len()) as u16,
            fixed,
            later_changes,
            targets,
            ends_with_change,
        }
    }

    fn begin(&mut self, task: &Task) {
        let before = task.window.before;
        let free = std::array::from_fn(|slot| {
            task.window
                .free
                .get(slot)
                .map_or(WALL, |&index| before.boxes[index])
        });
        let state = State {
            free,
            player: before.player,
            last_box: before.last_box,
            fixed_done: 0,
            free_done: 0,
        };
        self.nodes.clear();
        self.nodes.push(Node {
            state,
            cost: Cost::default(),
            parent: None,
        });
        self.best_rank.clear();
        self.open.clear();
        self.open.push((Reverse(0), 0));
        self.boxes.clone_from(&before.boxes);
        self.fixed_done = 0;
    }

    /// Puts the walker in `state`.
    fn place(&mut self, task: &Task, state: &State) {
        let wanted = usize::from(state.fixed_done);
        for &(index, push) in task.fixed.get(self.fixed_done..wanted).unwrap_or_default() {
            self.boxes[index] = self.board.next(push.from, push.direction);
        }
        for &(index, push) in task
            .fixed
            .get(wanted..self.fixed_done)
            .unwrap_or_default()
            .iter()
            .rev()
        {
            self.boxes[index] = push.from;
        }
        self.fixed_done = wanted;
        for (&index, cell) in task.window.free.iter().zip(state.free) {
            self.boxes[index] = cell;
        }
        self.walker.set_boxes(&self.boxes);
        self.walker.measure(state.player, WALL);
    }

    fn expand(&mut self, task: &Task, index: usize, best: Cost) {
        let state = self.nodes[index].state;
        if let Some(&(_, push)) = task.fixed.get(usize::from(state.fixed_done)) {
            self.try_push(
                task,
                index,
                push,
                State {
                    fixed_done: state.fixed_done + 1,
                    ..state
                },
                best,
            );
        }
        for (slot, &from) in state.free[..task.targets.len()].iter().enumerate() {
            for direction in Direction::ALL {
                let Some(shift) = Side::Forward.shift(&self.board, from, direction) else {
                    continue;
                };
                let mut child = State {
                    free_done: state.free_done + 1,
                    ..state
                };
                child.free[slot] = shift.to;
                self.try_push(task, index, Push { from, direction }, child, best);
            }
        }
    }

    fn try_push(&mut self, task: &Task, parent: usize, push: Push, child: State, best: Cost) {
        let to = self.board.next(push.from, push.direction);
        let Node {
            state: before,
            cost,
            ..
        } = self.nodes[parent];
        let Some(cost) = self
            .cost_after(cost, before.last_box, push)
            .filter(|_| self.walker.is_free(to))
        else {
            return;
        };
        let state = State {
            player: push.from,
            last_box: to,
            ..child
        };
        let Some(least) = task
            .min_total(&state, cost)
            .filter(|&least| self.order.improves(least, best))
        else {
            return;
        };
        let known = self.best_rank.entry(state).or_insert(u64::MAX);
        if self.order.rank(cost) < *known {
            *known = self.order.rank(cost);
            self.open
                .push((Reverse(self.order.rank(least)), self.nodes.len()));
            self.nodes.push(Node {
                state,
                cost,
                parent: Some((parent, push)),
            });
        }
    }
}

impl Task<'_> {
    /// A lower bound on the window's cost through `state`; `None` if its pushes cannot suffice.
    fn min_total(&self, state: &State, cost: Cost) -> Option<Cost> {
        let left = u32::from(self.free_pushes.checked_sub(state.free_done)?);
        let mut to_target = [u16::MAX; MAX_FREE];
        let (mut needed, mut changes) = (0, u32::from(self.ends_with_change));
        for (own, &cell) in self.targets.iter().zip(&state.free) {
            let mut nearest = u16::MAX;
            for (target, least) in self
                .targets
                .iter()
                .zip(&mut to_target)
                .filter(|(target, _)| target.class == own.class)
            {
                let pushes = target.pushes_from[usize::from(cell)];
                (nearest, *least) = (nearest.min(pushes), pushes.min(*least));
            }
            needed += u32::from(nearest);
            changes += u32::from(nearest > 0 && cell != state.last_box);
        }
        if needed.max(
            to_target[..self.targets.len()]
                .iter()
                .copied()
                .map(u32::from)
                .sum(),
        ) > left
        {
            return None;
        }
        let fixed_done = usize::from(state.fixed_done);
        if let Some((_, next)) = self.fixed.get(fixed_done) {
            changes += self.later_changes[fixed_done] + u32::from(next.from != state.last_box);
        }
        let pushes =
            left + (self.fixed.len() - fixed_done) as u32 + u32::from(self.window.next.is_some());
        Some(Cost {
            box_changes: cost.box_changes + changes,
            moves: cost.moves + pushes,
        })
    }
}
