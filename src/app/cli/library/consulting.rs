//! A job's use of the library, and what the user hears of it.

use std::sync::Arc;

use crate::app::cli::exit::{Failure, Status};
use crate::app::cli::text;
use crate::app::library::{JobLibrary, Library, Remark};
use crate::job::Job;

pub struct Consulting(Arc<JobLibrary>);

impl Consulting {
    pub fn open() -> Result<Self, Failure> {
        Ok(Self(Arc::new(JobLibrary::new(Library::open()?)?)))
    }

    pub fn attach(&self, job: &mut Job) {
        job.consult(self.0.clone());
    }

    /// For the end of a run. [`Self::report`] tells of a failure.
    pub fn sync(&self) {
        self.0.sync();
    }

    /// Prints what is new about the levels of `file`, and gives the library's status so far.
    pub fn report(&self, file: &str) -> Status {
        for remark in self.0.take_remarks() {
            match remark {
                Remark::Doubt(number, doubt) => super::warn_of(&[doubt], file, number),
                Remark::Trivial(number) => text::note(format_args!(
                    "level {number} is trivial, so the library does not store it"
                )),
                Remark::Failed(error) => {
                    text::error(format_args!("{error}; this run goes on without it"));
                }
            }
        }
        if self.0.has_failed() {
            Status::Fault
        } else {
            Status::Success
        }
    }
}
