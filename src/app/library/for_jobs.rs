//! The library as a job consults it. A fault costs the library's help, and never the search.

use std::collections::BTreeSet;

use parking_lot::Mutex;

use super::{Doubt, Known, Library, LibraryError, Page, Result};
use crate::job::{Knowledge, Lesson, Prior};
use crate::level::Level;

pub struct JobLibrary {
    library: Library,
    state: Mutex<State>,
}

/// What the user should hear. Levels are given by their positions.
#[derive(Debug)]
pub enum Remark {
    Trivial(usize),
    Doubt(usize, Doubt),
    /// The library is not used again.
    Failed(LibraryError),
}

#[derive(Default)]
struct State {
    remarks: Vec<Remark>,
    /// A level is looked at several times, and each doubt is told once.
    told: BTreeSet<(usize, String)>,
    has_failed: bool,
}

impl State {
    fn fail(&mut self, error: LibraryError) {
        if !std::mem::replace(&mut self.has_failed, true) {
            self.remarks.push(Remark::Failed(error));
        }
    }
}

impl JobLibrary {
    /// Finds out before the work, not after it, whether the library can be written.
    pub fn new(library: Library) -> Result<Self> {
        library.database.write(|_| Ok(()))?;
        let state = Mutex::default();
        Ok(Self { library, state })
    }

    /// Those since the last call.
    pub fn take_remarks(&self) -> Vec<Remark> {
        std::mem::take(&mut self.state.lock().remarks)
    }

    pub fn sync(&self) {
        if let Err(error) = self.library.sync() {
            self.state.lock().fail(error);
        }
    }

    pub fn has_failed(&self) -> bool {
        self.state.lock().has_failed
    }

    /// Does `work` on a level's page, and gives what is known after it.
    fn visit(&self, number: usize, level: &Level, work: impl FnOnce(&Page) -> Result<()>) -> Known {
        if self.has_failed() {
            return Known::default();
        }
        let page = self.library.page(level);
        let known = work(&page).and_then(|()| page.find());
        let mut state = self.state.lock();
        let known = known.unwrap_or_else(|error| {
            state.fail(error);
            Known::default()
        });
        for doubt in &known.doubts {
            // A better solution that refutes the same bound is no news.
            let subject = match doubt {
                Doubt::Refuted(proof, _) => proof.builds.0.clone(),
                other => other.to_string(),
            };
            if state.told.insert((number, subject)) {
                state.remarks.push(Remark::Doubt(number, doubt.clone()));
            }
        }
        known
    }
}

impl Knowledge for JobLibrary {
    fn recall(&self, number: usize, level: &Level) -> Prior {
        let known = self.visit(number, level, |_| Ok(()));
        Prior {
            solutions: known.solutions,
            bound: known.proof.map(|proof| proof.bound),
        }
    }

    fn learn(&self, lesson: &Lesson) {
        self.visit(lesson.number, lesson.level, |page| {
            if page.is_trivial() {
                let remark = Remark::Trivial(lesson.number);
                self.state.lock().remarks.push(remark);
            }
            if let Some(solution) = &lesson.solution {
                page.add(lesson.title, solution)?;
            }
            lesson.bound.map_or(Ok(()), |bound| {
                page.add_bound(lesson.title, bound, &lesson.builds)
            })
        });
    }
}
