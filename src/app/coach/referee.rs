//! Instant tests that a position is lost, from the plainest reason to the least plain.
//!
//! Each is a pruning rule or a heuristic that removes no solution, so a warning is never false. The rules
//! hold for positions that pushes reach from the level's start.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Situation;
use crate::board::{Board, Cell, Position, Side, Walker};
use crate::heuristics::{CorralPenalties, Evaluator, Geometry, MatchingEvaluator, PatternDatabase};
use crate::level::{Level, Square};
use crate::pruning::{BoxMoves, CellFreeze};

const CACHE_BYTES: usize = 4 << 20;

pub struct Referee {
    board: Arc<Board>,
    squares: Vec<Square>,
    cells: FxHashMap<Square, Cell>,
    /// For each box of the board, which sorts them by number, its index in the level.
    order: Vec<usize>,
    moves: BoxMoves,
    walker: Walker,
    freeze: CellFreeze,
    /// These two are `None` on a large level. They are apart because only the first can judge
    /// some of the boxes without the others.
    corrals: Option<CorralPenalties>,
    matching: Option<MatchingEvaluator>,
}

impl Referee {
    pub fn new(level: &Level) -> Self {
        let board = Arc::new(Board::new(level));
        let squares = board.squares(level);
        let moves = BoxMoves::new(&board, true);
        let geometry = Geometry::new(&board, &moves, Side::Forward);
        let no_patterns = geometry
            .as_ref()
            .map(|geometry| PatternDatabase::empty(&geometry.wide, &geometry.costs));
        let mut order: Vec<usize> = (0..level.boxes().len()).collect();
        order.sort_by_key(|&index| level.box_number(index));
        Self {
            cells: squares.iter().copied().zip(board.cells()).collect(),
            squares,
            order,
            walker: Walker::new(&board),
            freeze: CellFreeze::new(&board, Side::Forward),
            corrals: no_patterns.map(|none| CorralPenalties::new(none, CACHE_BYTES)),
            matching: geometry.map(|geometry| MatchingEvaluator::new(&geometry, true, CACHE_BYTES)),
            moves,
            board,
        }
    }

    /// `Some` only if the level cannot be solved from here, with the boxes that are to blame: at
    /// least one, in reading order.
    pub fn dead_boxes(&mut self, situation: &Situation) -> Option<Vec<Square>> {
        let position = self.position(situation)?;
        let off_goals = self.off_goals(&position);
        if off_goals.is_empty() {
            return None;
        }
        let dead = self
            .on_dead_squares(&position)
            .or_else(|| self.frozen(&position))
            .or_else(|| self.in_dead_corral(&position))
            .or_else(|| is_dead(self.matching.as_mut()?, &position).then_some(off_goals))?;
        let mut dead: Vec<_> = dead
            .iter()
            .map(|&cell| self.squares[usize::from(cell)])
            .collect();
        dead.sort_unstable();
        Some(dead)
    }

    fn position(&self, situation: &Situation) -> Option<Position> {
        let cell = |square: &Square| self.cells.get(square).copied();
        let box_cell = |&index: &usize| cell(situation.boxes.get(index)?);
        Some(Position {
            boxes: self.order.iter().map(box_cell).collect::<Option<_>>()?,
            player: cell(&situation.player)?,
        })
    }

    /// The boxes that are not on a goal with their number.
    fn off_goals(&self, position: &Position) -> Vec<Cell> {
        let mut off = Vec::new();
        for class in &self.board.classes {
            let mut goals = self.board.goals[class.clone()].to_vec();
            goals.sort_unstable();
            let boxes = position.boxes[class.clone()].iter();
            off.extend(boxes.filter(|&cell| goals.binary_search(cell).is_err()));
        }
        off
    }

    fn on_dead_squares(&self, position: &Position) -> Option<Vec<Cell>> {
        let moves_of = |index| self.moves.of_box(&self.board, index);
        let boxes = position.boxes.iter().copied().enumerate();
        let dead = boxes.filter(|&(index, cell)| !moves_of(index).is_live(cell));
        if_any(dead.map(|(_, cell)| cell).collect())
    }

    fn frozen(&mut self, position: &Position) -> Option<Vec<Cell>> {
        let mut dead = Vec::new();
        self.walker.set_boxes(&position.boxes);
        self.freeze
            .for_each_dead(&self.board, &self.moves, &self.walker, |cell| {
                dead.push(cell)
            });
        if_any(dead)
    }

    /// Drops each box without which the rest are still dead.
    fn in_dead_corral(&mut self, position: &Position) -> Option<Vec<Cell>> {
        let corrals = self.corrals.as_mut()?;
        if corrals.find(position).is_some() {
            return None;
        }
        let mut rest = position.clone();
        for index in (0..rest.boxes.len()).rev() {
            let dropped = rest.boxes.remove(index);
            if corrals.find(&rest).is_some() {
                rest.boxes.insert(index, dropped);
            }
        }
        if_any(rest.boxes)
    }
}

fn is_dead(evaluator: &mut impl Evaluator, position: &Position) -> bool {
    evaluator.evaluate(position, u32::MAX).is_none()
}

fn if_any(cells: Vec<Cell>) -> Option<Vec<Cell>> {
    (!cells.is_empty()).then_some(cells)
}
