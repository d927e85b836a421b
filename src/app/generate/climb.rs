//! One candidate: a random room, changed bit by bit for as long as its depth does not fall.

use std::sync::Arc;

use super::dice::Dice;
use super::room::Room;
use super::{GenerateError, Request};
use crate::board::{Board, Position, Push};
use crate::level::{Level, Solution};
use crate::search::{Depth, DepthLimits, deepest};

type Result<T> = std::result::Result<T, GenerateError>;

pub enum Candidate {
    Made(Box<Level>, Solution),
    TooManyStates,
    NoPlaceForGoals,
}

/// A room, with its deepest position and the way from there.
struct Sounded {
    room: Room,
    board: Arc<Board>,
    start: Position,
    pushes: Vec<Push>,
}

/// Depends on nothing but the request and `index`, unless it fails.
pub fn candidate(request: &Request, index: u64, limits: DepthLimits) -> Result<Candidate> {
    let mut dice = Dice::new(request.seed, index);
    let Some(room) = Room::random(request, &mut dice) else {
        return Ok(Candidate::NoPlaceForGoals);
    };
    let Some(mut best) = sound(room, limits)? else {
        return Ok(Candidate::TooManyStates);
    };
    for _ in 0..request.tries {
        if let Some(room) = best.room.mutated(&mut dice)
            && let Some(other) = sound(room, limits)?
            && other.pushes.len() >= best.pushes.len()
        {
            best = other;
        }
    }
    best.into_candidate()
}

/// `None` if the room has too many states.
fn sound(room: Room, limits: DepthLimits) -> Result<Option<Sounded>> {
    let board = Arc::new(Board::new(&room.solved().map_err(internal)?));
    match deepest(Arc::clone(&board), limits).map_err(internal)? {
        Depth::Reached(start, pushes) => Ok(Some(Sounded {
            room,
            board,
            start,
            pushes,
        })),
        Depth::TooManyStates => Ok(None),
        Depth::OutOfMemory => Err(GenerateError::Memory),
        Depth::Stopped => Err(GenerateError::Stopped),
    }
}

impl Sounded {
    fn into_candidate(self) -> Result<Candidate> {
        let squares = self.board.squares(&self.room.solved().map_err(internal)?);
        let square = |&cell| self.room.square(squares[usize::from(cell)]);
        let boxes: Vec<_> = self.start.boxes.iter().map(square).collect();
        let level = self.room.level(&boxes, square(&self.start.player));
        let level = level.map_err(internal)?;
        let mut board = Arc::unwrap_or_clone(self.board);
        board.start = self.start;
        let steps = Arc::new(board).route(&self.pushes);
        let steps = steps.ok_or_else(|| internal("a push of the solution cannot be made"))?;
        let solution = level.replay(steps).map_err(internal)?;
        Ok(Candidate::Made(Box::new(level), solution))
    }
}

fn internal(why: impl ToString) -> GenerateError {
    GenerateError::Internal(why.to_string())
}
