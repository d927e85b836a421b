//! A file that holds one solution and no level, as solvers and editors save it.

use std::io::Cursor;

use super::decode::Decoder;
use super::error::{Fatal, FormatError};
use super::lines::{Lines, unquoted};
use super::lurd::{looks_like_moves, resembles_moves, without_comment};
use super::shape::Shape;
use super::{foreign, notes, parse_lurd, title};

/// The text of the moves, without comments or the text above and below them.
///
/// Text among the moves, or in a file that has none, stays in, so that reading them reports it.
pub(crate) fn moves_in_file(name: &str, bytes: Vec<u8>) -> Result<String, FormatError> {
    let moves = read(Lines::new(Decoder::new(Cursor::new(bytes), None)));
    let is_lurd = |moves: &String| parse_lurd(moves).is_ok_and(|steps| !steps.is_empty());
    if foreign::is_sln(name) && !moves.as_ref().is_ok_and(is_lurd) {
        return Err(foreign::sln().in_file(name));
    }
    moves.map_err(|fatal| fatal.in_file(name))
}

fn read(mut lines: Lines) -> Result<String, Fatal> {
    let mut moves = String::new();
    // The first line of prose since the last moves.
    let mut prose: Option<String> = None;
    while let Some(line) = lines.next_line()? {
        let line = unquoted(&line);
        let is_comment = notes::without_marker(line) != line.trim()
            || notes::key_and_value(line).is_some()
            || matches!(Shape::of(line), Shape::Blank | Shape::Remark)
            || (moves.is_empty() && title::announces_moves(line));
        let more = match title::inline_solution(line) {
            Some((_, inline)) => inline,
            None if is_comment => continue,
            None if is_prose(line) => {
                prose.get_or_insert_with(|| line.to_owned());
                continue;
            }
            None => line,
        };
        let among_moves = prose.take().filter(|_| !moves.is_empty());
        moves.extend(among_moves);
        moves.push_str(without_comment(more));
    }
    Ok(prose.filter(|_| moves.is_empty()).unwrap_or(moves))
}

/// Whether a line is words, such as a solver's statistics, and not moves with a slip in them.
fn is_prose(line: &str) -> bool {
    let mut words = line.split(|c: char| !c.is_alphabetic());
    let is_word = |word: &str| word.len() > 2 && !resembles_moves(word);
    !looks_like_moves(line) && words.any(is_word)
}
