//! Moves as text. Case is ignored, since files get it wrong both ways: replay finds the pushes.

use super::rle::{self, RleError};
use crate::level::{Direction, Level, Solution};

const MAX_MOVES: u64 = 1 << 24;

/// Why text is not a sequence of moves.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct MovesError(Cause);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum Cause {
    #[error("character {0} of the moves is {1:?}, not one of l, u, r, d")]
    Unknown(usize, char),
    #[error("the moves hold a jump, which only reverse games have")]
    Jump,
    #[error("the moves change the pusher, as in Multiban, which is not supported")]
    Pusher,
    #[error("more than {MAX_MOVES} moves")]
    TooMany,
    #[error("the moves hold {0}")]
    RunLength(RleError),
}

/// Reads the letters `lurd` in either case, with run lengths, groups and white space.
///
/// Commas, comments after `;` or `//`, and the `*` that marks the current position of a saved game
/// are skipped. If the moves end in a digit, each count follows what it repeats. More than 2²⁴
/// moves are refused.
///
/// ```
/// use sokodeep::{Direction::*, parse_lurd};
/// assert_eq!(parse_lurd("2(uR) d")?, [Up, Right, Up, Right, Down]);
/// # Ok::<(), sokodeep::MovesError>(())
/// ```
pub fn parse_lurd(text: &str) -> Result<Vec<Direction>, MovesError> {
    let (compact, counts_follow) = compact(text).map_err(MovesError)?;
    let letters = rle::expand(&compact, MAX_MOVES).map_err(|error| match error {
        RleError::TooLong => MovesError(Cause::TooMany),
        _ => MovesError(Cause::RunLength(error)),
    })?;
    let mut steps: Vec<_> = letters.chars().filter_map(Direction::from_letter).collect();
    if counts_follow {
        steps.reverse();
    }
    Ok(steps)
}

/// The solution of `level` that these moves are, or why they are none.
pub(crate) fn replay_lurd(level: &Level, moves: &str) -> Result<Solution, String> {
    let directions = parse_lurd(moves).map_err(|error| error.to_string())?;
    level.replay(directions).map_err(|error| error.to_string())
}

/// How many moves [`parse_lurd`] gives, without the memory for them; 0 if it gives none.
pub(crate) fn count_moves(text: &str) -> u64 {
    let count = |(compact, _): (String, bool)| rle::expanded_length(&compact).ok();
    let count = compact(text).ok().and_then(count);
    count.filter(|&count| count <= MAX_MOVES).unwrap_or(0)
}

/// The letters and run lengths alone, and whether they had to be mirrored.
fn compact(text: &str) -> Result<(String, bool), Cause> {
    let mut compact = String::new();
    let characters = text
        .split_inclusive('\n')
        .flat_map(|line| without_comment(line).chars());
    for (position, character) in (1..).zip(characters) {
        match character {
            '*' | ',' | '\u{FEFF}' => {}
            '[' | ']' => return Err(Cause::Jump),
            '{' | '}' => return Err(Cause::Pusher),
            '0'..='9' | '(' | ')' => compact.push(character),
            _ if character.is_whitespace() => {}
            _ if Direction::from_letter(character).is_some() => compact.push(character),
            _ => return Err(Cause::Unknown(position, character)),
        }
    }
    let is_digit = |character: char| character.is_ascii_digit();
    let counts_follow = compact.ends_with(is_digit) && !compact.starts_with(is_digit);
    if counts_follow {
        compact = mirrored(&compact);
    }
    Ok((compact, counts_follow))
}

/// Moves from the last to the first, which puts each count on the other side of its letter.
fn mirrored(compact: &str) -> String {
    let in_one_count = |one: &u8, next: &u8| one.is_ascii_digit() && next.is_ascii_digit();
    let tokens = compact.as_bytes().chunk_by(in_one_count).rev();
    let mirror = |&byte: &u8| match byte {
        b'(' => ')',
        b')' => '(',
        _ => char::from(byte),
    };
    tokens.flatten().map(mirror).collect()
}

/// A line of moves without the comment at its end. In `r;r;l` there is none.
pub(super) fn without_comment(line: &str) -> &str {
    let start = [line.find(';'), line.find("//")]
        .into_iter()
        .flatten()
        .min();
    let is_remark = |rest: &str| {
        let is_list = rest
            .trim_end()
            .chars()
            .all(|c| c == ';' || is_move_syntax(c));
        !(is_list && has_step(rest))
    };
    let start = start.filter(|&start| start == 0 || is_remark(&line[start..]));
    &line[..start.unwrap_or(line.len())]
}

fn is_move_syntax(character: char) -> bool {
    Direction::from_letter(character).is_some()
        || matches!(character, '0'..='9' | ' ' | '\t' | '*' | ',')
        || matches!(character, '(' | ')' | '[' | ']' | '{' | '}')
}

fn has_step(text: &str) -> bool {
    text.chars().any(|c| Direction::from_letter(c).is_some())
}

/// Whether a line is written wholly in the SOK syntax for moves, reverse games included.
pub(super) fn looks_like_moves(text: &str) -> bool {
    let text = without_comment(text);
    text.chars().all(is_move_syntax) && has_step(text)
}

/// Whether a line is moves but for a few slips, or closes a group that an earlier line opened.
pub(super) fn resembles_moves(text: &str) -> bool {
    let text = text.trim();
    let slips = text.chars().filter(|&c| !is_move_syntax(c)).count();
    let closes_group = slips == 0 && text.starts_with(')');
    closes_group || (has_step(text) && slips * 4 <= text.len() && !text.contains([' ', ':', ',']))
}

#[cfg(test)]
mod tests {
    use super::*;
    use Direction::*;

    #[test]
    fn case_space_and_position_mark_are_ignored() {
        assert_eq!(
            parse_lurd(" L\r\nu*2\nR").unwrap(),
            [Left, Up, Right, Right]
        );
        assert_eq!(parse_lurd("").unwrap(), []);
    }

    #[test]
    fn moves_as_people_type_them() {
        let plain = parse_lurd(&format!("{}ululd", "r".repeat(12))).unwrap();
        for text in [
            "r12(ul)2d1",
            "12r, u, l, u, l, d",
            "12r ; to the end\n2(ul)d // and back",
        ] {
            assert_eq!(parse_lurd(text).unwrap(), plain, "{text}");
        }
        assert!(parse_lurd("2r3").is_err() && parse_lurd("r;l").is_err());
    }

    #[test]
    fn errors_say_what_is_wrong() {
        let error = |text| parse_lurd(text).unwrap_err().to_string();
        assert!(error("rrn").starts_with("character 3 of the moves is 'n'"));
        assert!(error("r{dd}r").contains("Multiban"));
        assert!(error("[]rr").contains("reverse"));
        assert_eq!(error("9999(9999(lr))"), "more than 16777216 moves");
    }
}
