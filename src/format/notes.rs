//! Notes: free text, and the `Key: value` lines among it that mean something.

const ORDER_KEYS: [&str; 4] = ["boxorder", "goalorder", "blockorder", "targetorder"];
const OTHER_KEYS: [&str; 28] = [
    "title",
    "author",
    "authors",
    "set",
    "collection",
    "copyright",
    "email",
    "e-mail",
    "homepage",
    "url",
    "web site",
    "date",
    "date created",
    "date of last change",
    "time",
    "difficulty",
    "game",
    "puzzle type",
    "solver",
    "optimizer",
    "optimality",
    "comment",
    "comment-end",
    "description",
    "note",
    "solution",
    "moves",
    "pushes",
];
/// Games whose boards use the characters of Sokoban under other rules.
const VARIANTS: [&str; 6] = [
    "hexoban", "hexaban", "trioban", "octoban", "multiban", "cyberbox",
];

/// A line without the `;` or `//` that marks it as a comment.
pub(super) fn without_marker(text: &str) -> &str {
    let text = text.trim();
    match text.strip_prefix("//") {
        Some(rest) => rest.trim_end_matches("//").trim(),
        None => text.trim_start_matches(';').trim(),
    }
}

/// A known key, in lower case, and its value after `:` or `=`. Any other such text may be a title.
pub(super) fn key_and_value(text: &str) -> Option<(&'static str, &str)> {
    let (name, value) = without_marker(text).split_once([':', '='])?;
    let mut keys = ORDER_KEYS.into_iter().chain(OTHER_KEYS);
    let key = keys.find(|key| key.eq_ignore_ascii_case(name.trim_end()))?;
    Some((key, value.trim()))
}

/// The value of a `Title:` line.
pub(super) fn title_value(text: &str) -> Option<&str> {
    key_and_value(text).and_then(|(key, value)| (key == "title").then_some(value))
}

pub(super) fn starts_with_word(text: &str, word: &str) -> bool {
    let start = text.trim_start().get(..word.len());
    start.is_some_and(|start| start.eq_ignore_ascii_case(word))
}

pub(super) fn opens_comment(text: &str) -> bool {
    starts_with_word(text, "comment:")
}

pub(super) fn closes_comment(text: &str) -> bool {
    starts_with_word(text, "comment-end") || starts_with_word(text, "comment_end")
}

/// Whether a note says which game a board belongs to.
pub(super) fn names_game(text: &str) -> bool {
    matches!(key_and_value(text), Some(("game" | "puzzle type", _)))
}

/// Whether a note numbers the boxes (0) or the goals (1), and its list.
pub(super) fn order_note(text: &str) -> Option<(usize, &str)> {
    match key_and_value(text)? {
        ("boxorder" | "blockorder", value) => Some((0, value)),
        ("goalorder" | "targetorder", value) => Some((1, value)),
        _ => None,
    }
}

/// Whether a note changes the puzzle, and so must never be left out.
pub(super) fn changes_puzzle(text: &str) -> bool {
    refusal(text).is_some() || order_note(text).is_some()
}

/// Why a note makes its board something other than plain Sokoban, if it does.
pub(super) fn refusal(text: &str) -> Option<String> {
    let (key, value) = key_and_value(text)?;
    let is_variant = match (key, value.to_lowercase()) {
        ("game", game) => VARIANTS.iter().any(|variant| game.contains(variant)),
        ("puzzle type", game) => !matches!(game.as_str(), "" | "sokoban"),
        _ => false,
    };
    is_variant.then(|| format!("{value} is not supported, only Sokoban"))
}

pub(super) fn one_line(text: &str) -> String {
    text.replace(['\n', '\r', '\0'], " ").trim().to_owned()
}

/// The lines, with one empty line between paragraphs and none at either end.
pub(super) fn paragraphs(lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<_> = lines.skip_while(String::is_empty).collect();
    lines.dedup_by(|line, above| line.is_empty() && above.is_empty());
    lines.pop_if(|line| line.is_empty());
    lines
}
