//! Solutions from a level to its form, and back.
//!
//! The walk to the first push that is not forced is made anew, as short as it can be. The steps after
//! it are kept, but for trips into dead ends, each of which returns to the cell that it left.

use super::NormalForm;
use super::layout::View;
use super::plan::cell_at;
use crate::level::{Direction, Level, Metrics, Solution};

/// A step between two cells of the plan, in the level's own orientation.
struct Step {
    from: usize,
    to: usize,
    direction: Direction,
    pushes: bool,
}

impl NormalForm {
    /// A solution of `level`, whose form this is, as a solution of the form. `None` if the form is
    /// trivial or the moves do not solve the level.
    pub fn to_normal(&self, level: &Level, solution: &Solution) -> Option<Solution> {
        let form = self.level()?;
        let solution = level.replay(solution.directions()).ok()?;
        let steps = self.trace(cell_at(level, level.player()), &solution, |same| same)?;
        let directions = self.join(self.layout.view.start, &steps, self.forced_pushes as usize)?;
        let turned = |direction| self.layout.view.turn.direction(direction);
        form.replay(directions.into_iter().map(turned)).ok()
    }

    /// A solution of the form as a solution of `level`, whose form this is. `None` if the form is
    /// trivial or the moves do not solve it.
    #[expect(clippy::wrong_self_convention, reason = "the twin of `to_normal`")]
    pub fn from_normal(&self, level: &Level, solution: &Solution) -> Option<Solution> {
        let solution = self.level()?.replay(solution.directions()).ok()?;
        let mut best = self.carry_back(level, &solution, self.layout.view)?;
        // A symmetric form gives several images, and one may suit the level's start better.
        for &twin in &self.layout.twins {
            let image = self.carry_back(level, &solution, twin)?;
            if beats(image.metrics(), best.metrics()) {
                best = image;
            }
        }
        Some(best)
    }

    fn carry_back(&self, level: &Level, solution: &Solution, view: View) -> Option<Solution> {
        let turned_back = |direction| view.turn.direction_before(direction);
        let steps = self.trace(view.start, solution, turned_back)?;
        let directions = self.join(self.plan.player, &steps, 0)?;
        let lead_in = self.plan.lead_in.iter().copied();
        level.replay(lead_in.chain(directions)).ok()
    }

    fn trace(
        &self,
        mut at: usize,
        solution: &Solution,
        turn: impl Fn(Direction) -> Direction,
    ) -> Option<Vec<Step>> {
        let step = |(direction, pushes)| {
            let (from, direction) = (at, turn(direction));
            at = self.plan.cells.get(from)?.link(direction)?;
            Some(Step {
                from,
                to: at,
                direction,
                pushes,
            })
        };
        solution.steps().map(step).collect()
    }

    /// The way from `start` that joins `steps` at the push after the `skipped` ones, and follows them
    /// over the form's floor.
    fn join(&self, start: usize, steps: &[Step], skipped: usize) -> Option<Vec<Direction>> {
        let mut pushes = (0..steps.len()).filter(|&index| steps[index].pushes);
        let Some(first) = pushes.nth(skipped) else {
            return Some(Vec::new());
        };
        let mut directions = self.shortest_walk(start, steps[first].from)?;
        let is_kept = |step: &&Step| self.plan.is_floor(step.from) && self.plan.is_floor(step.to);
        let kept = steps[first..].iter().filter(is_kept);
        directions.extend(kept.map(|step| step.direction));
        Some(directions)
    }

    fn shortest_walk(&self, mut from: usize, to: usize) -> Option<Vec<Direction>> {
        let last_steps = self.plan.flood(to, |cell| !cell.has_box());
        let mut walk = Vec::new();
        while from != to {
            let direction = last_steps[from]?.opposite();
            from = self.plan.cells[from].link(direction)?;
            walk.push(direction);
        }
        Some(walk)
    }
}

/// Better in one of the counts in which images of a solution differ, and worse in none.
fn beats(one: Metrics, other: Metrics) -> bool {
    let [one, other] = [one, other].map(|it| [it.moves, it.box_lines, it.box_changes]);
    one != other && one.iter().zip(other).all(|(&one, other)| one <= other)
}
