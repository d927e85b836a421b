//! What other tools write and this one refuses, so that the refusal can name it.

use std::path::Path;

use super::error::Fatal;
use super::shape::Line;

pub(super) const PLUS_WALLS: &str =
    "the board is in another tool's letters (+ wall, * player, @ box), which are not supported";

/// What to add to the report of an unknown character.
pub(super) fn letter_hint(character: char) -> &'static str {
    match character {
        '&' | 'X' | '%' => {
            "; another tool's letters (& player, B box, X box on goal) are not supported"
        }
        _ => "",
    }
}

/// Whether a line is a row of a board whose walls are `+`, as reasoning-gym draws them.
pub(super) fn is_plus_row(text: &str) -> bool {
    let text = text.trim();
    text.starts_with('+') && text.ends_with('+') && text.chars().all(|c| "+-*@X$% ".contains(c))
}

/// Read as XSB, such a board would have a player for each wall.
pub(super) fn has_plus_walls(lines: &[Line]) -> bool {
    let is_wall = |line: &Line| line.text.trim_matches(['+', ' ']).is_empty();
    let [top, inside @ .., bottom] = lines else {
        return false;
    };
    lines.iter().all(|line| is_plus_row(&line.text))
        && is_wall(top)
        && is_wall(bottom)
        && inside.iter().any(|line| line.text.contains(['@', '$']))
}

/// Nothing is known of the content of these files, so only the name can tell.
pub(super) fn is_sln(name: &str) -> bool {
    let extension = Path::new(name).extension();
    extension.is_some_and(|extension| extension.eq_ignore_ascii_case("sln"))
}

pub(super) fn sln() -> Fatal {
    let cause = "the .sln files of Sokoban Puzzle Solver are not supported, since their format is \
                 undocumented; give the level as LAB and the moves as LURD";
    Fatal::Content(cause.to_owned())
}
