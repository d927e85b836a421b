//! The reductions. Each keeps the pushes of every solution, and allows no new one.
//!
//! Only settled cells become wall, so boxes and goals stay as many as each other, number by number.
//! A wall never stops a rule from walling another cell, so the order of the cells does not matter.

use super::plan::{Plan, Reason};
use crate::level::{Direction, Level};

/// Each look for still boxes crosses the whole floor, so their number is capped to keep the time
/// linear. Only a chain of this many groups of boxes, each held by the one before, is left
/// partly reduced, which is as sound.
const MAX_SWEEPS: usize = 64;

/// Which of the boxes that rest on their goals for good become wall.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Boxes {
    All,
    /// Those with one floor cell beside them, which cut nothing off.
    InNooks,
    None,
}

/// All reductions but the forced pushes, as far as they leave a valid level.
pub fn without_pushes(level: &Level) -> Plan {
    let reduced = |boxes| {
        let mut reducer = Reducer::new(Plan::of(level), boxes);
        reducer.pending.extend(0..level.floor().len());
        reducer.repeat_rules();
        let plan = reducer.finish()?;
        let has_box = plan.floor().any(|cell| plan.cells[cell].has_box());
        has_box.then_some(plan)
    };
    reduced(Boxes::All)
        .or_else(|| reduced(Boxes::InNooks))
        .or_else(|| reduced(Boxes::None))
        .expect("dead ends hold no box and cut nothing off")
}

/// The reduced plan after its forced pushes, and their number. `None` if there are none, or if they
/// cut off a box or a goal: the level is then unsolvable, and no valid level shows the result.
pub fn with_forced_pushes(plan: &Plan) -> Option<(Plan, u64)> {
    forced_push(plan)?;
    let mut reducer = Reducer::new(plan.clone(), Boxes::All);
    let mut pushes = 0;
    while let Some((direction, from, to)) = forced_push(&reducer.plan) {
        reducer.plan.move_box(from, to);
        reducer.leave_dead_end(direction, from);
        reducer.pending.push(to);
        reducer.wall_pending();
        pushes += 1;
        if forced_push(&reducer.plan).is_none() {
            reducer.repeat_rules();
        }
    }
    Some((reducer.finish()?, pushes))
}

/// The push of a player in a dead end whose one way out holds a box, with the box's two cells.
/// A level that is not solved needs a push, and no other can be made.
fn forced_push(plan: &Plan) -> Option<(Direction, usize, usize)> {
    if plan.is_solved() || !is_dead_end(plan, plan.player) {
        return None;
    }
    let (direction, from) = plan.exits(plan.player).next()?;
    let to = plan.neighbour(from, direction)?;
    (plan.cells[from].has_box() && !plan.cells[to].has_box()).then_some((direction, from, to))
}

/// A bare cell with at most one way out. A box that is pushed in stays there, off any goal. A player
/// who walks in has left the way out free, so finds nothing to push.
fn is_dead_end(plan: &Plan, cell: usize) -> bool {
    let content = &plan.cells[cell];
    !content.has_box() && content.is_settled() && plan.exits(cell).count() <= 1
}

struct Reducer {
    plan: Plan,
    boxes: Boxes,
    /// Cells whose surroundings have changed.
    pending: Vec<usize>,
    sweeps: usize,
}

impl Reducer {
    fn new(plan: Plan, boxes: Boxes) -> Self {
        Self {
            plan,
            boxes,
            pending: Vec::new(),
            sweeps: 0,
        }
    }

    fn repeat_rules(&mut self) {
        self.wall_pending();
        while self.boxes == Boxes::All && self.sweeps < MAX_SWEEPS && self.wall_still_boxes() {
            self.wall_pending();
        }
    }

    fn wall(&mut self, cell: usize, reason: Reason) {
        self.plan.cells[cell].walled = Some(reason);
        let neighbours = self.plan.exits(cell).map(|(_, next)| next);
        self.pending.extend(neighbours);
    }

    fn leave_dead_end(&mut self, direction: Direction, next: usize) {
        self.wall(self.plan.player, Reason::DeadEnd);
        self.plan.player = next;
        self.plan.lead_in.push(direction);
    }

    /// Applies the rules that look only at a cell and its neighbours.
    fn wall_pending(&mut self) {
        while let Some(cell) = self.pending.pop() {
            if !self.plan.is_floor(cell) {
                continue;
            }
            if self.is_cornered_on_goal(cell) {
                self.wall(cell, Reason::CorneredBox);
            } else if is_dead_end(&self.plan, cell) {
                let exit = self.plan.exits(cell).next();
                if cell != self.plan.player {
                    self.wall(cell, Reason::DeadEnd);
                } else if let Some((direction, next)) = exit
                    && !self.plan.cells[next].has_box()
                {
                    self.leave_dead_end(direction, next);
                }
            }
        }
    }

    /// A push needs floor on two opposite sides of the box.
    fn is_cornered_on_goal(&self, cell: usize) -> bool {
        let content = &self.plan.cells[cell];
        let is_wall = |direction| self.plan.neighbour(cell, direction).is_none();
        let is_blocked = |direction: Direction| is_wall(direction) || is_wall(direction.opposite());
        content.has_box()
            && content.is_settled()
            && match self.boxes {
                Boxes::All => is_blocked(Direction::Left) && is_blocked(Direction::Up),
                Boxes::InNooks => self.plan.exits(cell).count() <= 1,
                Boxes::None => false,
            }
    }

    /// Walls the boxes on their goals that can never move, and says whether there were any.
    fn wall_still_boxes(&mut self) -> bool {
        self.sweeps += 1;
        let plan = &self.plan;
        let is_home = |&cell: &usize| plan.cells[cell].has_box() && plan.cells[cell].is_settled();
        let mut still: Vec<_> = plan.floor().filter(is_home).collect();
        if !still.is_empty() {
            let reached = ever_reached(plan);
            still.retain(|&cell| !reached[cell]);
        }
        for &cell in &still {
            self.wall(cell, Reason::StillBox);
        }
        !still.is_empty()
    }

    /// Walls what the new walls have cut off. `None` if a solution would have to change it.
    fn finish(self) -> Option<Plan> {
        let mut plan = self.plan;
        let connected = plan.flood(plan.player, |_| true);
        for (cell, last_step) in plan.cells.iter_mut().zip(connected) {
            if cell.walled.is_none() && last_step.is_none() {
                cell.walled = Some(cell.is_settled().then_some(Reason::CutOff)?);
            }
        }
        Some(plan)
    }
}

/// The cells that the player would reach if each box vanished as soon as it could be pushed.
/// A vanished box is in nobody's way, so real play reaches no more, and moves no other box.
fn ever_reached(plan: &Plan) -> Vec<bool> {
    let mut reached = vec![false; plan.cells.len()];
    reached[plan.player] = true;
    let mut pending = vec![plan.player];
    while let Some(cell) = pending.pop() {
        for (direction, next) in plan.exits(cell) {
            let is_free = |cell: usize| reached[cell] || !plan.cells[cell].has_box();
            // If the box beyond vanishes later, this one is tried again from that side.
            let beyond = plan.neighbour(next, direction);
            if !reached[next] && (is_free(next) || beyond.is_some_and(is_free)) {
                reached[next] = true;
                pending.push(next);
            }
        }
    }
    reached
}
