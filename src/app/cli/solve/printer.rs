//! Prints a run: results to standard output as they come, and progress to standard error.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::display::Display;
use super::result::{self, Line};
use crate::app::cli::clipboard::Copier;
use crate::app::cli::exit::Status;
use crate::app::cli::library::Consulting;
use crate::app::cli::{input, streams, text};
use crate::app::play::{Item, Shelf};
use crate::format::Entry;
use crate::job::{Job, Observer, Progress};
use crate::level::Level;
use crate::solver::{Answer, Limit};

pub struct Printer<'a> {
    job: &'a Job,
    json: bool,
    started: Instant,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    display: Option<Display>,
    status: Status,
    /// Levels by result, the best first.
    tally: BTreeMap<(Status, &'static str), u64>,
    last_limit: Option<Limit>,
    copier: Option<Copier>,
    library: Option<Consulting>,
    watched: Option<Vec<Item>>,
}

impl<'a> Printer<'a> {
    pub fn new(job: &'a Job, json: bool, quiet: bool) -> Self {
        let state = State {
            display: (!quiet).then(Display::new),
            ..State::default()
        };
        Self {
            job,
            json,
            started: Instant::now(),
            state: Mutex::new(state),
        }
    }

    /// Also puts the solutions on the clipboard, when it finishes.
    pub fn copying(self, copier: Option<Copier>) -> Self {
        self.lock().copier = copier;
        self
    }

    /// Also tells what the library has to say.
    pub fn consulting(self, library: Option<Consulting>) -> Self {
        self.lock().library = library;
        self
    }

    /// Also keeps the levels that get a solution, for a replay.
    pub fn watching(self, is_wanted: bool) -> Self {
        self.lock().watched = is_wanted.then(Vec::new);
        self
    }

    pub fn take_watched(&self) -> Option<Shelf> {
        let (name, items) = (self.job.source.name.clone(), self.lock().watched.take()?);
        Some(Shelf { name, items })
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("printing does not panic")
    }

    /// Prints the summary of a collection, and gives the status of all its levels.
    pub fn finish(&self) -> Status {
        let mut state = self.lock();
        state.display = None;
        state.library.iter().for_each(Consulting::sync);
        state.hear_library(&self.job.source.name);
        let levels: u64 = state.tally.values().sum();
        if levels > 1 && !self.json {
            let counts: Vec<_> = state
                .tally
                .iter()
                .map(|((_, word), count)| format!("{count} {word}"))
                .collect();
            let time = text::duration(self.started.elapsed().as_secs_f64());
            streams::print(
                format!("\n{levels} levels in {time}: {}\n", counts.join(", ")).as_bytes(),
            );
        }
        let copied = state.copier.take().map(Copier::finish);
        state.status.max(copied.unwrap_or_default())
    }

    pub fn has_open_levels(&self) -> bool {
        self.lock().last_limit.is_some()
    }

    /// What a resume needs, where the same limit would stop it at once.
    pub fn limit_advice(&self) -> &'static str {
        match self.lock().last_limit {
            Some(Limit::Work) => " --max-expanded none",
            Some(Limit::Disk) => " (with a larger --disk, or more free space)",
            Some(Limit::Memory) => " (with a larger --memory)",
            _ => "",
        }
    }

    fn render(&self, entry: &Entry, answer: Option<&Answer>) -> Vec<u8> {
        let (mut out, config) = (Vec::new(), &self.job.config);
        // Writing to memory cannot fail.
        match answer {
            _ if self.json => drop(text::write_json(
                &mut out,
                &Line::new(entry, answer).explained(entry, answer, config),
            )),
            Some(answer) => drop(result::write_for_person(&mut out, entry, answer, config)),
            None => {}
        }
        out
    }
}

impl State {
    fn hear_library(&mut self, file: &str) {
        if let Some(library) = &self.library {
            self.status = self.status.max(library.report(file));
        }
    }
}

impl Observer for Printer<'_> {
    fn level_ended(&self, entry: &Entry, answer: Option<&Answer>) {
        let mut state = self.lock();
        state.display.iter_mut().for_each(Display::clear);
        input::print_warnings(&self.job.source.name, entry);
        entry.level.as_ref().err().into_iter().for_each(text::error);
        streams::print(&self.render(entry, answer));
        state.hear_library(&self.job.source.name);
        if entry.level.as_ref().is_ok_and(Level::is_solved)
            && !self.job.config.start_with_end_position
        {
            text::note(format_args!(
                "level {} starts solved; with --start-with-end-position it needs at least one push",
                entry.number
            ));
        }

        if let Some(copier) = &mut state.copier {
            copier.add(entry, answer.and_then(|answer| answer.outcome.solution()));
        }

        if let Some(watched) = &mut state.watched
            && answer.is_some_and(|answer| answer.outcome.solution().is_some())
        {
            watched.push(Item::answered(
                entry.clone(),
                answer,
                self.job.config.objective,
            ));
        }

        let (word, status) = result::classify(answer);
        *state.tally.entry((status, word)).or_default() += 1;
        state.status = state.status.max(status);
        state.last_limit = answer
            .and_then(|answer| answer.outcome.limit())
            .or(state.last_limit);
    }

    fn delivers_within(&self, time: Duration) -> bool {
        streams::prints_within(time)
    }

    fn progress(&self, progress: &Progress) {
        self.lock()
            .display
            .iter_mut()
            .for_each(|display| display.show(progress));
    }
}
