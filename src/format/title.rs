//! Which of the lines between two boards introduce the second, and which line is its title.
//!
//! SOK says that a title is the last text line before a board, if it stands alone. Real files also
//! put a few lines there, or a `Title:` line, or a title that could be moves.

use super::lurd::{looks_like_moves, replay_lurd, resembles_moves};
use super::notes::{key_and_value, starts_with_word, title_value, without_marker};
use super::shape::{Line, Shape};
use crate::level::Level;

/// A longer paragraph is prose, not a title with a subtitle.
const MAX_HEADING_LINES: usize = 3;
/// Longer text in move letters alone is never taken for a title.
const MAX_MOVES_LIKE_TITLE: usize = 12;

/// The lines above a board that belong to it.
#[derive(Default)]
pub(super) struct Heading {
    pub title: Option<String>,
    /// The title came from a `Title:` line.
    pub keyed: bool,
    pub notes: Vec<Line>,
}

/// The board before the lines in question.
pub(super) struct Previous<'a> {
    pub heading: &'a Heading,
    pub level: Option<&'a Level>,
}

/// A title line without its comment marker, Markdown marks or quotes.
pub(super) fn clean(text: &str) -> &str {
    let text = without_marker(text);
    let after_marks = text.trim_start_matches('#');
    let text = after_marks.strip_prefix(' ').map_or(text, str::trim_start);
    let unquoted = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    let inner = unquoted('\'').or_else(|| unquoted('"'));
    inner.map_or(text, str::trim)
}

pub(super) fn may_be_title(line: &Line) -> bool {
    let is_ornament = |text: &str| text.trim_matches(['-', '=', '_', ' ']).is_empty();
    let is_banner = |text: &str| text.len() > 4 && text.trim_matches(['#', '*']).is_empty();
    let text = without_marker(&line.text);
    line.shape == Shape::Text
        && key_and_value(text).is_none()
        && !is_ornament(text)
        && !is_banner(text)
}

/// Whether a line announces the moves below it.
pub(super) fn announces_moves(text: &str) -> bool {
    let words = ["solution", "best solution", "savegame", "snapshot"];
    let text = without_marker(text);
    words.iter().any(|word| starts_with_word(text, word))
}

pub(super) fn solution_title(text: &str) -> &str {
    clean(text).trim_end_matches([':', ' '])
}

/// The title and moves of a line such as `Solution: rrUL`.
pub(super) fn inline_solution(text: &str) -> Option<(&str, &str)> {
    let text = without_marker(text);
    let (title, moves) = text.split_once(':').or_else(|| text.split_once('='))?;
    let is_moves = looks_like_moves(moves) || resembles_moves(moves);
    (announces_moves(title) && is_moves).then(|| (title.trim(), moves))
}

/// Whether the `Title:` just above the first board is the file's, since that board has another
/// below it.
pub(super) fn names_the_file(above: &[Line], below: &[Line], is_last: bool) -> bool {
    fn title_in(lines: &[Line]) -> Option<&str> {
        lines.iter().find_map(|line| title_value(&line.text))
    }
    let opening = above.rsplit(Line::is_blank).find(|lines| !lines.is_empty());
    let directly_below = below.split(Line::is_blank).next().unwrap_or_default();
    let stands_apart = above.last().is_some_and(Line::is_blank);
    // A title that touches both boards, or neither, may be that of the second.
    let own = if is_last {
        title_in(below)
    } else {
        title_in(directly_below).filter(|_| stands_apart || directly_below.len() < below.len())
    };
    let titles = opening.and_then(title_in).zip(own);
    titles.is_some_and(|(opening, own)| opening != own)
}

/// Removes the heading of the next board from the end of `gap`.
pub(super) fn take_heading(gap: &mut Vec<Line>, previous: Option<Previous>) -> Heading {
    let is_content = |line: &Line| !line.is_blank() && !line.text.trim_start().starts_with("::");
    let Some(last) = gap.iter().rposition(is_content) else {
        return Heading::default();
    };
    if gap[last].shape == Shape::Moves && is_title_despite_shape(&gap[..=last], previous.as_ref()) {
        gap[last].shape = Shape::Text;
    }
    let ends_paragraph = |line: &Line| !is_content(line) || line.shape == Shape::Moves;
    let start = gap[..=last]
        .iter()
        .rposition(ends_paragraph)
        .map_or(0, |i| i + 1);
    let layout = Layout {
        paragraph: &gap[start..=last],
        touches_next: last + 1 == gap.len(),
        touches_previous: previous.is_some()
            && (start == 0 || gap[start - 1].shape == Shape::Moves),
        // A `Title:` below the last board shows that this file puts them below.
        keys_go_above: previous
            .as_ref()
            .is_none_or(|previous| previous.heading.keyed)
            && gap[..start]
                .iter()
                .all(|line| previous.is_none() || title_value(&line.text).is_none()),
        previous_is_titled: previous.is_none_or(|previous| previous.heading.title.is_some()),
    };
    let Some((first, title)) = layout.find_title() else {
        return Heading::default();
    };
    let mut notes = gap.split_off(start + first);
    let line = notes.remove(title - first);
    notes.retain(|line| !line.is_blank());
    let value = title_value(&line.text);
    Heading {
        title: Some(value.unwrap_or_else(|| clean(&line.text)).to_owned()),
        keyed: value.is_some(),
        notes,
    }
}

/// Whether the last line, which is all move letters, is a title such as `LL`.
fn is_title_despite_shape(lines: &[Line], previous: Option<&Previous>) -> bool {
    let (Some(previous), [before @ .., line]) = (previous, lines) else {
        return true;
    };
    let above = before.iter().rfind(|line| !line.is_blank());
    let solves = |level| replay_lurd(level, &line.text).is_ok();
    line.text.trim().len() <= MAX_MOVES_LIKE_TITLE
        && before.last().is_some_and(Line::is_blank)
        && !above.is_some_and(|above| announces_moves(&above.text))
        && !previous.level.is_some_and(solves)
}

/// The last paragraph before a board, and how it stands.
struct Layout<'a> {
    paragraph: &'a [Line],
    touches_next: bool,
    touches_previous: bool,
    keys_go_above: bool,
    previous_is_titled: bool,
}

impl Layout<'_> {
    /// Where in the paragraph the heading starts, and which line is the title.
    fn find_title(&self) -> Option<(usize, usize)> {
        let last = self.paragraph.len().checked_sub(1)?;
        let last_alone = may_be_title(&self.paragraph[last]).then_some((last, last));
        let is_keyed = |line: &Line| title_value(&line.text).is_some();
        let keyed = self.paragraph.iter().position(is_keyed);
        if self.touches_previous {
            return match keyed {
                Some(index) if self.touches_next && self.keys_go_above => Some((index, index)),
                _ => last_alone
                    .filter(|_| self.touches_next || (last == 0 && self.previous_is_titled)),
            };
        }
        if let Some(index) = keyed {
            let is_above = self.touches_next || self.keys_go_above;
            return is_above.then_some((0, index));
        }
        let candidates = || (0..=last).filter(|&index| may_be_title(&self.paragraph[index]));
        let count = candidates().count();
        if count > MAX_HEADING_LINES || key_and_value(&self.paragraph[0].text).is_some() {
            return last_alone.filter(|_| self.touches_next || self.ends_in_count());
        }
        let numbered = candidates().find(|&index| ends_in_number(&self.paragraph[index].text));
        let first = candidates()
            .next()
            .filter(|_| count == 1 || self.touches_next);
        numbered.or(first).map(|index| (0, index))
    }

    /// Whether the last line counts a level, as `1` or `Level 1` does, and `May 1999` does not.
    fn ends_in_count(&self) -> bool {
        let [.., above, last] = self.paragraph else {
            return false;
        };
        let text = clean(&last.text);
        let digits = text.len() - text.trim_end_matches(|c: char| c.is_ascii_digit()).len();
        let is_set_off = without_marker(&above.text).is_empty();
        ends_in_number(text)
            && (starts_with_word(text, "level")
                || digits < 4 && (is_set_off || digits == text.len()))
    }
}

/// Whether a line reads like `12` or `Level 12`.
fn ends_in_number(text: &str) -> bool {
    let text = clean(text);
    text.ends_with(|c: char| c.is_ascii_digit()) && text.split_whitespace().count() <= 2
}
