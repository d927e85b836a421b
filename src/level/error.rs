//! Why a drawing is not a level.

use std::fmt;

use super::{Level, Square};

/// A rule of Sokoban that a drawing breaks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Flaw {
    #[error("unknown character {0:?}")]
    UnknownCharacter(char),
    #[error("no player")]
    NoPlayer,
    #[error("more than one player")]
    SecondPlayer,
    #[error("no boxes")]
    NoBoxes,
    #[error("{boxes} boxes, {goals} goals: the numbers must be equal")]
    UnequalCounts { boxes: usize, goals: usize },
    #[error("a box outside the player's area")]
    BoxOutside,
    #[error("a goal outside the player's area")]
    GoalOutside,
    #[error("more than {} floor cells", Level::MAX_FLOOR)]
    TooMuchFloor,
    #[error("box and goal numbers differ: only on boxes: {boxes}; only on goals: {goals}")]
    NumbersDiffer { boxes: String, goals: String },
    #[error("{numbers} {kind} numbers, but the level has room for {pieces}")]
    TooManyNumbers {
        kind: &'static str,
        numbers: usize,
        pieces: usize,
    },
    #[error("a box outside the player's area is on a goal with another number")]
    WrongNumberOutside,
    #[error(
        "more than {} boxes in a level with numbers",
        Level::MAX_NUMBERED_BOXES
    )]
    TooManyNumbered,
}

/// Why rows of text are not a level, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LevelError {
    pub(crate) flaw: Flaw,
    square: Option<Square>,
}

impl LevelError {
    pub(super) fn at(square: Square, flaw: Flaw) -> Self {
        let square = Some(square);
        Self { flaw, square }
    }

    pub(super) fn whole(flaw: Flaw) -> Self {
        Self { flaw, square: None }
    }

    /// The same error, placed in rows that still have their indentation.
    pub(super) fn indented(mut self, indentation: usize) -> Self {
        if let Some(square) = &mut self.square {
            square.x += indentation;
        }
        self
    }

    /// The row and column at fault, both from 1, if one square is.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.square.map(|square| (square.y + 1, square.x + 1))
    }
}

impl fmt::Display for LevelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((row, column)) = self.position() {
            write!(f, "row {row}, column {column}: ")?;
        }
        self.flaw.fmt(f)
    }
}

impl std::error::Error for LevelError {}
