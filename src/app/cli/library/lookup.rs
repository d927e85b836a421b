//! What the library knows of a level, with a warning of what it does not believe.

use crate::app::cli::exit::{Failure, Status};
use crate::app::cli::text;
use crate::app::library::{Doubt, JobLibrary, Known, Library, Remark};
use crate::format::Entry;

/// What is known of an entry of `file`, unless it is invalid. Warns of what is not believed.
pub fn look_up(library: &Library, file: &str, entry: &Entry) -> Result<Option<Known>, Failure> {
    let Ok(level) = &entry.level else {
        return Ok(None);
    };
    let known = library.page(level).find()?;
    warn_of(&known.doubts, file, entry.number);
    Ok(Some(known))
}

/// Prints what is new about the levels of a job on `file`, and gives the library's status so far.
pub fn report_remarks(library: &JobLibrary, file: &str) -> Status {
    for remark in library.take_remarks() {
        match remark {
            Remark::Doubt(number, doubt) => warn_of(&[doubt], file, number),
            Remark::Trivial(number) => text::note(format_args!(
                "level {number} is trivial, so the library does not store it"
            )),
            Remark::Failed(error) => {
                text::error(format_args!("{error}; this run goes on without it"));
            }
        }
    }
    if library.has_failed() {
        Status::Fault
    } else {
        Status::Success
    }
}

pub fn warn_of(doubts: &[Doubt], file: &str, number: usize) {
    for doubt in doubts {
        text::warning(format_args!("{file}: level {number}: {doubt}"));
    }
}
