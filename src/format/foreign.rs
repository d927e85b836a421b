//! What other tools write and this one refuses, so that the refusal can name it.

use std::path::Path;

use super::error::Fatal;
use super::shape::{Line, wall_of_row};

/// Files that are mistaken for level text, by their first bytes.
const SIGNATURES: [(&[u8], &str); 7] = [
    (b"\xFF\xFE\0\0", "UTF-32"),
    (b"\0\0\xFE\xFF", "UTF-32"),
    (b"\x1F\x8B", "gzip"),
    (b"PK\x03\x04", "ZIP"),
    (b"\x28\xB5\x2F\xFD", "zstd"),
    (b"%PDF", "PDF"),
    (b"{\\rt", "RTF"),
];

/// Extensions under which nobody expects level text.
const OTHER_FORMATS: &str = "gif png apng jpg jpeg bmp svg webp tif tiff ico mp4 webm avi mov mkv \
    pdf ps rtf doc docx odt xls xlsx ods htm html csv tsv json jsonl toml yaml yml \
    zip gz tgz bz2 xz zst 7z rar tar db sqlite sln";

pub(super) fn check_signature(start: &[u8]) -> Result<(), Fatal> {
    let mut signatures = SIGNATURES.iter();
    let found = signatures.find(|(bytes, _)| start.starts_with(bytes));
    found.map_or(Ok(()), |(_, name)| Err(Fatal::unsupported(name)))
}

/// The extension of `path`, if it plainly means a format that holds no levels.
pub(crate) fn other_format(path: &Path) -> Option<&'static str> {
    let extension = path.extension()?;
    let mut others = OTHER_FORMATS.split(' ');
    others.find(|other| extension.eq_ignore_ascii_case(other))
}

/// What to add to the report of an unknown character.
pub(super) fn letter_hint(character: char) -> &'static str {
    match character {
        '&' | 'X' | '%' => {
            "; another tool's letters (& player, B box, X box on goal) are not supported"
        }
        _ => "",
    }
}

/// Why a board is refused, if all its walls are in another tool's letters.
pub(super) fn refusal_of_walls(lines: &[Line]) -> Option<String> {
    let [top, inside @ .., bottom] = lines else {
        return None;
    };
    let wall = wall_of_row(&top.text)?;
    let is_wall = |line: &Line| line.text.trim_matches([wall, ' ']).is_empty();
    let has_piece = |line: &Line| line.text.contains(['@', '$', '&']);
    let is_foreign = lines
        .iter()
        .all(|line| wall_of_row(&line.text) == Some(wall))
        && is_wall(top)
        && is_wall(bottom)
        && inside.iter().any(has_piece);
    is_foreign.then(|| {
        format!(
            "the board is in another tool's letters ({wall} for a wall), which are not supported"
        )
    })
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
