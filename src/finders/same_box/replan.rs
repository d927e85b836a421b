//! Plans a window again: A* over any pushes of its free boxes, between the pushes of the others.
//!
//! The new plan has as many pushes as the old one and leaves the boxes on the same cells, so the
//! rest of the solution still holds. Free boxes with the same number may end in each other's place.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::window::{Moment, Window};
use crate::board::{Board, Cell, Push, Side, WALL, Walker};
use crate::finders::a_star::{AStar, Node};
use crate::search::Preference;

pub const MAX_FREE: usize = 8;
const MAX_CACHED_DISTANCES: usize = 1 << 19;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct State {
    free: [Cell; MAX_FREE],
    player: Cell,
    last_box: Cell,
    /// How many pushes of the fixed boxes, and of the free ones, have been made.
    fixed_done: u16,
    free_done: u16,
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
    later_changes: Vec<u64>,
    targets: Vec<Target>,
    /// Whether the push after the window changes box, however the window ends.
    ends_with_change: bool,
}

pub struct Replanner<'a> {
    board: &'a Board,
    preference: Preference,
    walker: Walker,
    /// For each target that was asked for, the fewest pushes of a lone box from each cell.
    distances: FxHashMap<Cell, Rc<[u16]>>,
    tree: AStar<State>,
    /// The boxes after `fixed_done` of the fixed pushes.
    boxes: Vec<Cell>,
    fixed_done: usize,
}

impl<'a> Replanner<'a> {
    pub fn new(board: &'a Arc<Board>, preference: Preference) -> Self {
        Self {
            board,
            preference,
            walker: Walker::new(board),
            distances: FxHashMap::default(),
            tree: AStar::default(),
            boxes: Vec::new(),
            fixed_done: 0,
        }
    }

    /// Pushes that beat `old_cost`, the next push included, if `max_nodes` are enough to find them.
    pub fn improve(
        &mut self,
        window: &Window,
        old_cost: u64,
        max_nodes: usize,
        must_stop: &dyn Fn() -> bool,
    ) -> Option<Vec<Push>> {
        let task = self.task(window);
        self.start(window, old_cost);
        for expanded in 0..max_nodes {
            let is_stopped = || expanded % 64 == 63 && must_stop();
            let Some((number, node)) = self.tree.pop().filter(|_| !is_stopped()) else {
                break;
            };
            self.place(&task, &node.state);
            if usize::from(node.state.fixed_done + node.state.free_done) < window.pushes.len() {
                self.expand(&task, number, node.state);
                continue;
            }
            let with_next = |next| self.cost_after(&node, next);
            let cost = window.next.map_or(Some(node.cost), with_next);
            if let Some(cost) = cost.filter(|&cost| self.improves(cost)) {
                self.tree.offer_goal(number, cost);
            }
        }
        self.tree.best_pushes()
    }

    /// The cost of legal `pushes` from `before`, up to and with each of them.
    pub fn costs(&mut self, before: &Moment, pushes: &[Push]) -> Vec<u64> {
        let (mut player, mut last_box, mut cost) = (before.player, before.last_box, 0);
        self.walker.set_boxes(&before.boxes);
        let play = |&push: &Push| {
            let walk = self.walker.play(player, push).expect("the push is legal");
            cost += self.cost(u64::from(walk) + 1, u64::from(push.from != last_box));
            (player, last_box) = (push.from, push.to(self.board));
            cost
        };
        pushes.iter().map(play).collect()
    }

    /// Less is better, and costs add up. What comes first is in the high half.
    fn cost(&self, moves: u64, box_changes: u64) -> u64 {
        let [first, second] = self.preference.rank(moves, box_changes);
        first << 32 | second
    }

    /// Whether `cost` beats the incumbent's, with no more box changes.
    fn improves(&self, cost: u64) -> bool {
        let changes = |cost| cost & self.cost(0, u32::MAX.into());
        cost < self.tree.upper_bound && changes(cost) <= changes(self.tree.upper_bound)
    }

    /// `None` if the player, as the walker has it, cannot get behind the box.
    fn cost_after(&self, node: &Node<State>, push: Push) -> Option<u64> {
        let walk = self.walker.steps_to(push.stands(self.board))?;
        let is_change = push.from != node.state.last_box;
        Some(node.cost + self.cost(u64::from(walk) + 1, is_change.into()))
    }

    fn distances_to(&mut self, target: Cell) -> Rc<[u16]> {
        if self.distances.len() * self.board.cell_count() > MAX_CACHED_DISTANCES {
            self.distances.clear();
        }
        let measure = || Side::Forward.distances_to(self.board, &[target]).into();
        Rc::clone(self.distances.entry(target).or_insert_with(measure))
    }

    fn task<'w>(&mut self, window: &'w Window<'w>) -> Task<'w> {
        let board = self.board;
        let owners = window.owners.iter().copied();
        let pushes = owners.zip(window.pushes.iter().copied());
        let is_fixed = |(owner, _): &_| !window.free.contains(owner);
        let fixed: Vec<_> = pushes.clone().filter(is_fixed).collect();
        let mut later_changes = vec![0; fixed.len()];
        for at in (1..fixed.len()).rev() {
            later_changes[at - 1] = later_changes[at] + u64::from(fixed[at].0 != fixed[at - 1].0);
        }
        let target = |&index: &usize| {
            let last = pushes.clone().rfind(|&(owner, _)| owner == index);
            let cell = last.map_or(window.before.boxes[index], |(_, push)| push.to(board));
            Target {
                cell,
                class: board.class_of(index),
                pushes_from: self.distances_to(cell),
            }
        };
        let targets: Vec<_> = window.free.iter().map(target).collect();
        let may_be_last = |cell| {
            targets.iter().any(|target| target.cell == cell)
                || fixed.last().is_some_and(|(_, push)| push.to(board) == cell)
        };
        Task {
            ends_with_change: window.next.is_some_and(|next| !may_be_last(next.from)),
            window,
            fixed,
            later_changes,
            targets,
        }
    }

    fn start(&mut self, &Window { before, free, .. }: &Window, old_cost: u64) {
        let cell = |slot| free.get(slot).map_or(WALL, |&index| before.boxes[index]);
        let root = State {
            free: std::array::from_fn::<_, MAX_FREE, _>(cell),
            player: before.player,
            last_box: before.last_box,
            ..State::default()
        };
        self.tree.start(root, before.player, old_cost);
        self.boxes.clone_from(&before.boxes);
        self.fixed_done = 0;
    }

    /// Puts the walker in `state`.
    fn place(&mut self, task: &Task, state: &State) {
        let wanted = usize::from(state.fixed_done);
        let done = std::mem::replace(&mut self.fixed_done, wanted);
        for &(index, push) in &task.fixed[done..wanted.max(done)] {
            self.boxes[index] = push.to(self.board);
        }
        for &(index, push) in task.fixed[wanted.min(done)..done].iter().rev() {
            self.boxes[index] = push.from;
        }
        for (&index, cell) in task.window.free.iter().zip(state.free) {
            self.boxes[index] = cell;
        }
        self.walker.set_boxes(&self.boxes);
        self.walker.measure(state.player, WALL);
    }

    fn expand(&mut self, task: &Task, parent: u32, state: State) {
        if let Some(&(_, push)) = task.fixed.get(usize::from(state.fixed_done)) {
            let mut child = state;
            child.fixed_done += 1;
            self.try_push(task, parent, push, child);
        }
        for (slot, &from) in state.free[..task.targets.len()].iter().enumerate() {
            for (direction, shift) in Side::Forward.shifts(self.board, from) {
                let mut child = state;
                child.free_done += 1;
                child.free[slot] = shift.to;
                self.try_push(task, parent, Push { from, direction }, child);
            }
        }
    }

    fn try_push(&mut self, task: &Task, parent: u32, push: Push, mut state: State) {
        (state.player, state.last_box) = (push.from, push.to(self.board));
        if self.walker.is_free(state.last_box)
            && let Some(cost) = self.cost_after(&self.tree.nodes[parent as usize], push)
            && let Some((moves, box_changes)) = task.heuristic(&state)
            && let f = cost + self.cost(moves, box_changes)
            && self.improves(f)
        {
            let child = Node {
                state,
                cost,
                parent,
                push,
            };
            self.tree.add(child, f);
        }
    }
}

impl Task<'_> {
    /// The least moves and box changes still to come; `None` if the pushes left cannot suffice.
    fn heuristic(&self, state: &State) -> Option<(u64, u64)> {
        let Window { pushes, next, .. } = self.window;
        let left = (pushes.len() - self.fixed.len()).checked_sub(state.free_done.into())?;
        let mut to_target = [u16::MAX; MAX_FREE];
        let (mut of_boxes, mut changes) = (0, u64::from(self.ends_with_change));
        for (own, &cell) in self.targets.iter().zip(&state.free) {
            let mut nearest = u16::MAX;
            let targets = self.targets.iter().zip(&mut to_target);
            for (target, least) in targets.filter(|(target, _)| target.class == own.class) {
                let pushes = target.pushes_from[usize::from(cell)];
                (nearest, *least) = (nearest.min(pushes), pushes.min(*least));
            }
            of_boxes += usize::from(nearest);
            changes += u64::from(nearest > 0 && cell != state.last_box);
        }
        let of_targets = to_target[..self.targets.len()].iter().copied();
        if of_boxes.max(of_targets.map(usize::from).sum()) > left {
            return None;
        }
        let fixed_done = usize::from(state.fixed_done);
        if let Some((_, push)) = self.fixed.get(fixed_done) {
            changes += self.later_changes[fixed_done] + u64::from(push.from != state.last_box);
        }
        let moves = left + self.fixed.len() - fixed_done + usize::from(next.is_some());
        Some((moves as u64, changes))
    }
}
