//! What a format may have no place for.

use super::entry::Entry;
use crate::level::Level;

/// Something that the input has and the output lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Loss {
    Numbers,
    Solutions,
    Title,
    Notes,
    FileNotes,
    InvalidBoard,
    Characters,
}

impl Loss {
    /// What only text holds.
    pub(super) fn beyond_the_board(entry: &Entry) -> Vec<Self> {
        let is_numbered = entry.level.as_ref().is_ok_and(Level::is_numbered);
        let numbers = is_numbered.then_some(Self::Numbers);
        let solutions = (!entry.solutions.is_empty()).then_some(Self::Solutions);
        numbers.into_iter().chain(solutions).collect()
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Numbers => "box and goal numbers, and without them the puzzle is another",
            Self::Solutions => "solutions or saved games",
            Self::Title => "titles",
            Self::Notes => "a level's notes",
            Self::FileNotes => "the title, author and notes of a collection",
            Self::InvalidBoard => "the board of a level that is refused for its notes",
            Self::Characters => "control characters",
        }
    }
}
