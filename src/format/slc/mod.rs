//! SLC: a collection as XML, with an `L` element for each row.
//!
//! `xml` makes tags and text of the lines, `read` makes entries of those, and `write` goes back.
//! SLC's fields are notes here: `Copyright`, which holds a name in real files, is `Author:`.

mod read;
pub(super) mod write;
mod xml;

pub(super) use read::Reader;

/// Whether a file with these first lines is SLC, or a piece of it.
pub(super) fn starts(lines: &[String]) -> bool {
    let Some(first) = lines.first().filter(|first| first.starts_with('<')) else {
        return false;
    };
    let has = |tag| lines.iter().any(|line| line.contains(tag));
    first.starts_with("<?xml")
        || first.starts_with("<!DOCTYPE SokobanLevels")
        || has("<SokobanLevels")
        || has("</L>")
}

/// The name of the encoding that these first lines declare.
pub(super) fn declared_encoding(lines: &[String]) -> Option<String> {
    let head = lines.join(" ");
    let (declaration, _) = head.strip_prefix("<?xml")?.split_once("?>")?;
    let (_, value) = declaration.split_once("encoding")?;
    value.split(['"', '\'']).nth(1).map(str::to_owned)
}
