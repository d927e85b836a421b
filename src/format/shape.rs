//! What one line could be, judged without its neighbours.

use super::{lurd, rle};

/// What other tools draw walls with.
const WALLS: [char; 3] = ['+', 'X', '%'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// Empty, or a Markdown fence.
    Blank,
    /// Board characters and nothing else.
    Row,
    /// A row with a slip in it, or text such as `B` or `-----`. Its neighbours decide.
    Doubtful,
    Moves,
    Text,
    /// A `::` comment or a whole `Comment:` block: kept, but never a title or a key.
    Remark,
}

#[derive(Clone, Debug)]
pub(super) struct Line {
    /// From 1.
    pub number: usize,
    pub text: String,
    pub shape: Shape,
}

impl Line {
    pub fn new(number: usize, text: String, shape: Shape) -> Self {
        Self {
            number,
            text,
            shape,
        }
    }

    /// A row in a format that says which lines are rows.
    pub fn row(number: usize, text: String) -> Self {
        Self::new(number, text, Shape::Row)
    }

    pub fn is_blank(&self) -> bool {
        self.shape == Shape::Blank
    }

    pub fn may_be_row(&self) -> bool {
        matches!(self.shape, Shape::Row | Shape::Doubtful)
    }
}

/// The XSB character for a character of an XSB or SOK board.
pub(super) fn to_xsb(character: char) -> Option<char> {
    match character {
        '#' | '@' | '+' | '$' | '*' | '.' | ' ' | '-' | '_' | '\t' => Some(character),
        'W' => Some('#'),
        'p' => Some('@'),
        'P' => Some('+'),
        'b' => Some('$'),
        'B' => Some('*'),
        _ => None,
    }
}

pub(super) fn is_packing(character: char) -> bool {
    matches!(character, '0'..='9' | '(' | ')' | '|')
}

/// Whether a row needs no translating or expanding.
pub(super) fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| {
        matches!(
            byte,
            b'#' | b'@' | b'+' | b'$' | b'*' | b'.' | b' ' | b'-' | b'_'
        )
    })
}

impl Shape {
    pub fn of(text: &str) -> Self {
        let text = text.trim_start();
        if text.is_empty() || text.starts_with("```") || text.starts_with("~~~") {
            Self::Blank
        } else if is_plain(text) {
            let is_rule = text.starts_with("...") || text.trim_matches(['-', '_', ' ']).is_empty();
            Self::row_if(text.contains('#') || !is_rule)
        } else if text.starts_with("::") {
            Self::Remark
        } else if is_sok_row(text) {
            Self::row_if(text.contains('#'))
        } else if lurd::looks_like_moves(text) {
            Self::Moves
        } else if is_damaged_row(text) || wall_of_row(text).is_some() {
            Self::Doubtful
        } else {
            Self::Text
        }
    }

    fn row_if(certain: bool) -> Self {
        if certain { Self::Row } else { Self::Doubtful }
    }
}

fn is_sok_row(text: &str) -> bool {
    text.chars().all(|c| to_xsb(c).is_some() || is_packing(c)) && rle::expanded_length(text).is_ok()
}

/// The wall of a line that is a row in another tool's letters.
pub(super) fn wall_of_row(text: &str) -> Option<char> {
    let text = text.trim();
    let wall = text.chars().next().filter(|first| WALLS.contains(first))?;
    // `X` and `XX` are more likely titles.
    let is_row = text.len() > 2 && text.ends_with(wall);
    (is_row && text.chars().all(|c| "+-_*@X$%&.BO ".contains(c))).then_some(wall)
}

fn is_damaged_row(text: &str) -> bool {
    let walls = text.bytes().filter(|&byte| byte == b'#').count();
    if walls < 2 || text.starts_with(';') || text.starts_with("//") {
        return false;
    }
    let after_walls = text.trim_start_matches('#');
    if !after_walls.contains('#') {
        // `## Level 2` is a heading; a longer wall is more likely a row with a remark.
        return walls > 3 || !after_walls.trim_start().starts_with(char::is_alphanumeric);
    }
    !has_word(text)
}

/// Whether there are three letters in a row, two of them different and of no use on a board.
fn has_word(text: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic()).any(|word| {
        let mut foreign = word.chars().filter(|&c| to_xsb(c).is_none());
        let first = foreign.next();
        word.chars().count() >= 3 && foreign.any(|c| Some(c) != first)
    })
}

#[cfg(test)]
mod tests {
    use super::Shape::{self, *};

    #[test]
    fn lines_are_told_apart() {
        let cases: [(Shape, &[&str]); 6] = [
            (Blank, &["", "```text"]),
            (Row, &["  # $.#", "** *", "3#|#pb.#", "\t###"]),
            (Doubtful, &["# & X #", "-----", "B", "1.", "#####x"]),
            (Moves, &["3r U2(d)", "[]ul", "LL"]),
            (Text, &["#01", "# Easy #", "## Two", "; ###", "12"]),
            (Remark, &[":: #@$.#"]),
        ];
        for (shape, lines) in cases {
            for line in lines {
                assert_eq!(Shape::of(line), shape, "{line:?}");
            }
        }
    }
}
