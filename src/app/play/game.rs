//! The moves made on one level, with those that were undone still ahead.

use std::collections::HashMap;
use std::sync::Arc;

use crate::app::coach::Situation;
use crate::level::{Direction, Level, Solution, Square};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub direction: Direction,
    pub from: Square,
    /// The index of the box that it pushes.
    pub pushed: Option<usize>,
}

#[derive(Clone)]
pub struct Game {
    pub level: Arc<Level>,
    situation: Situation,
    box_at: HashMap<Square, usize>,
    steps: Vec<Step>,
    /// How many of the steps are made, and how many of those push.
    made: usize,
    pushes: u64,
}

impl Game {
    pub fn new(level: Arc<Level>) -> Self {
        let boxes = level.boxes().to_vec();
        Self {
            box_at: boxes.iter().copied().zip(0..).collect(),
            situation: Situation {
                boxes,
                player: level.player(),
            },
            level,
            steps: Vec::new(),
            made: 0,
            pushes: 0,
        }
    }

    /// With the first `made` of `steps` made. `None` if one of them is not legal.
    pub fn after(
        level: Arc<Level>,
        steps: impl IntoIterator<Item = Direction>,
        made: usize,
    ) -> Option<Self> {
        let mut game = Self::new(level);
        steps
            .into_iter()
            .all(|step| game.step(step))
            .then_some(())?;
        game.seek(made);
        Some(game)
    }

    pub fn situation(&self) -> &Situation {
        &self.situation
    }

    pub fn box_at(&self, square: Square) -> Option<usize> {
        self.box_at.get(&square).copied()
    }

    pub fn moves(&self) -> usize {
        self.made
    }

    pub fn pushes(&self) -> u64 {
        self.pushes
    }

    pub fn behind(&self) -> &[Step] {
        &self.steps[..self.made]
    }

    pub fn ahead(&self) -> &[Step] {
        &self.steps[self.made..]
    }

    /// False if the way is blocked. A new step replaces those ahead, unless it is the next of them.
    pub fn step(&mut self, direction: Direction) -> bool {
        if self.ahead().first().map(|next| next.direction) != Some(direction) {
            let from = self.situation.player;
            let Some(to) = self.level.neighbour(from, direction) else {
                return false;
            };
            let (pushed, beyond) = (self.box_at(to), self.level.neighbour(to, direction));
            if pushed.is_some() && beyond.is_none_or(|beyond| self.box_at(beyond).is_some()) {
                return false;
            }
            self.steps.truncate(self.made);
            self.steps.push(Step {
                direction,
                from,
                pushed,
            });
        }
        self.redo()
    }

    pub fn redo(&mut self) -> bool {
        let Some(&step) = self.ahead().first() else {
            return false;
        };
        self.situation.player = self.beside(step.from, step.direction);
        if let Some(index) = step.pushed {
            self.move_box(index, step.direction);
            self.pushes += 1;
        }
        self.made += 1;
        true
    }

    pub fn undo(&mut self) -> bool {
        let Some(&step) = self.behind().last() else {
            return false;
        };
        self.situation.player = step.from;
        if let Some(index) = step.pushed {
            self.move_box(index, step.direction.opposite());
            self.pushes -= 1;
        }
        self.made -= 1;
        true
    }

    pub fn seek(&mut self, made: usize) {
        while self.made < made && self.redo() {}
        while self.made > made && self.undo() {}
    }

    /// The number of moves before the last push that is made.
    pub fn before_last_push(&self) -> Option<usize> {
        self.behind().iter().rposition(|step| step.pushed.is_some())
    }

    fn beside(&self, square: Square, direction: Direction) -> Square {
        let next = self.level.neighbour(square, direction);
        next.expect("only legal steps are kept")
    }

    fn move_box(&mut self, index: usize, direction: Direction) {
        let to = self.beside(self.situation.boxes[index], direction);
        self.box_at
            .remove(&std::mem::replace(&mut self.situation.boxes[index], to));
        self.box_at.insert(to, index);
    }

    /// Whether the box at `index` is on a goal with its number.
    pub fn is_placed(&self, index: usize) -> bool {
        let square = self.situation.boxes[index];
        let goal = self.level.goals().binary_search(&square);
        goal.is_ok_and(|goal| self.level.goal_number(goal) == self.level.box_number(index))
    }

    pub fn placed(&self) -> usize {
        (0..self.situation.boxes.len())
            .filter(|&index| self.is_placed(index))
            .count()
    }

    /// A level that starts solved needs a push.
    pub fn is_finished(&self) -> bool {
        self.pushes > 0 && self.placed() == self.situation.boxes.len()
    }

    /// The steps that are made and then `rest`, if together they solve the level.
    pub fn solution_with(&self, rest: &[Direction]) -> Option<Solution> {
        let made = self.behind().iter().map(|step| step.direction);
        self.level.replay(made.chain(rest.iter().copied())).ok()
    }
}
