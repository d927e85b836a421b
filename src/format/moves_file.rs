//! A file that holds one solution and no level, as solvers and editors save it.

use std::io::Cursor;

use super::decode::Lines;
use super::entry::inline_solution;
use super::error::{Fatal, FormatError};
use super::shape::Shape;
use super::{foreign, notes, parse_lurd, title};

/// The text of the moves, without comments or a `Solution` line above them.
///
/// Other text stays in, so that reading the moves reports it.
pub(crate) fn moves_in_file(name: &str, bytes: Vec<u8>) -> Result<String, FormatError> {
    let moves = read(Lines::new(Box::new(Cursor::new(bytes))));
    let is_lurd = |moves: &String| parse_lurd(moves).is_ok_and(|steps| !steps.is_empty());
    if foreign::is_sln(name) && !moves.as_ref().is_ok_and(is_lurd) {
        return Err(foreign::sln().in_file(name));
    }
    moves.map_err(|fatal| fatal.in_file(name))
}

fn read(mut lines: Lines) -> Result<String, Fatal> {
    let mut moves = String::new();
    while let Some(line) = lines.next_line()? {
        let is_comment = notes::without_marker(&line) != line.trim()
            || notes::key_and_value(&line).is_some()
            || matches!(Shape::of(&line), Shape::Blank | Shape::Remark);
        if let Some((_, inline)) = inline_solution(&line) {
            moves.push_str(inline);
        } else if !(is_comment || (moves.is_empty() && title::announces_moves(&line))) {
            moves.push_str(&line);
        }
    }
    Ok(moves)
}
