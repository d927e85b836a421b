//! Bytes to levels and back: XSB and SOK collections, and LURD moves.
//!
//! Reading is a pipeline that holds one level's text at a time. `decode` makes lines, `shape` says
//! what each could be, `scan` finds the boards among them, `board` draws each, and `collection`
//! gives every board the title, notes and solutions around it.

mod board;
mod collection;
mod decode;
mod entry;
mod error;
mod lurd;
mod moves_file;
mod notes;
mod numbering;
mod outline;
#[cfg(test)]
mod properties;
mod rle;
mod scan;
mod shape;
mod title;
mod write;

pub use collection::Collection;
pub use entry::{Entry, StoredSolution};
pub use error::{FormatError, InvalidLevel};
pub use lurd::{MovesError, parse_lurd};
pub(crate) use moves_file::moves_in_file;
pub(crate) use numbering::Orders;
pub use write::write_entry;

const MIB: u64 = 1 << 20;
/// The largest file, before and after run lengths are expanded.
pub(crate) const MAX_FILE_BYTES: u64 = 256 * MIB;
/// The longest line, and the largest board once it is expanded.
const MAX_ITEM_BYTES: u64 = 16 * MIB;
/// The most lines in a board, or kept between two boards.
const MAX_ITEM_LINES: usize = 250_000;
