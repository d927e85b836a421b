//! The solutions that a user brings: one on the command line, or those stored with the levels.

use std::ffi::OsString;

use super::exit::Failure;
use super::input;
use super::text::{self, counted};
use crate::format::{Entry, StoredSolution, count_moves, parse_lurd};
use crate::job::{Selection, Source};
use crate::level::{Level, ReplayError, Solution};

#[derive(clap::Args)]
pub struct Brought {
    #[command(flatten)]
    pub levels: input::Levels,
    /// Only these positions in the file, as in 3,7-9
    #[arg(long, value_name = "LIST")]
    pub level: Option<Selection>,
    /// Take these moves, or a file of them, and not the solutions stored with the level
    #[arg(long, value_name = "LURD|FILE")]
    pub solution: Option<OsString>,
}

pub struct Candidate {
    /// Of a stored solution.
    pub title: Option<String>,
    /// Or why the moves are none.
    pub solution: Result<Solution, String>,
}

impl Brought {
    pub fn open(&self) -> Result<Source, Failure> {
        let both_piped = self
            .solution
            .as_ref()
            .is_some_and(|solution| input::is_standard_input(solution.as_ref()));
        if both_piped && self.levels.file().is_some_and(input::is_standard_input) {
            return Err(Failure::usage(
                "the level and the solution cannot both come from standard input",
            ));
        }
        self.levels.open()
    }

    /// Gives `visit` each selected level that has something to look at, replayed. An invalid level
    /// has one candidate, which says what is wrong with it. `has_room` may refuse a level's count of moves.
    pub fn each(
        &self,
        source: &Source,
        has_room: impl Fn(u64) -> Result<(), String>,
        mut visit: impl FnMut(&Entry, Vec<Candidate>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let name = &source.name;
        source.check(self.level.as_ref())?;
        let given = self
            .solution
            .as_ref()
            .map(|solution| input::read_moves(solution.as_ref()))
            .transpose()?;
        if given.is_some()
            && self.level.is_none()
            && source.entries(None).nth(1).transpose()?.is_some()
        {
            return Err(Failure::usage(format!(
                "{name} has several levels: say with --level which one the solution is for"
            )));
        }
        let (mut with_solution, mut without_solution) = (0, 0);
        for entry in source.entries(self.level.as_ref()) {
            let entry = entry?;
            input::print_warnings(name, &entry);
            let moves = match &given {
                Some(moves) => count_moves(moves),
                None => entry
                    .solutions
                    .iter()
                    .map(|stored| count_moves(&stored.moves))
                    .sum(),
            };
            has_room(moves)
                .map_err(|why| Failure::usage(format!("{name}: level {}: {why}", entry.number)))?;
            let candidates = match (&entry.level, &given) {
                (Err(invalid), _) => vec![Candidate {
                    title: None,
                    solution: Err(invalid.to_string()),
                }],
                (Ok(level), Some(moves)) => vec![Candidate {
                    title: None,
                    solution: replay(level, moves),
                }],
                (Ok(level), None) => entry
                    .solutions
                    .iter()
                    .filter_map(|stored| stored_candidate(name, &entry, level, stored))
                    .collect(),
            };
            if candidates.is_empty() {
                without_solution += 1;
            } else {
                with_solution += 1;
                visit(&entry, candidates)?;
            }
        }
        if with_solution == 0 {
            return Err(Failure::usage(format!(
                "{name}: no stored solution to work on; give one with --solution"
            )));
        }
        let lacking = format!(
            "{name}: {} no stored solution",
            counted(without_solution, "level has", "levels have")
        );
        match without_solution {
            0 => {}
            // A level that was asked for by number has not got what was asked.
            _ if self.level.is_some() => return Err(Failure::usage(lacking)),
            _ => text::warning(lacking),
        }
        Ok(())
    }
}

fn stored_candidate(
    file: &str,
    entry: &Entry,
    level: &Level,
    stored: &StoredSolution,
) -> Option<Candidate> {
    let place = format!("{file}: level {}, line {}", entry.number, stored.line);
    if stored.is_reverse() {
        text::warning(format_args!("{place}: a reverse game is not checked"));
        None
    } else if is_unfinished_game(level, stored) {
        text::warning(format_args!("{place}: a saved game, not a solution"));
        None
    } else {
        let solution = replay(level, &stored.moves).map_err(|why| format!("{place}: {why}"));
        Some(Candidate {
            title: Some(stored.title.clone()),
            solution,
        })
    }
}

/// Whether legal moves stop short, and do not claim to be a solution.
fn is_unfinished_game(level: &Level, stored: &StoredSolution) -> bool {
    let stops_short = |steps| {
        matches!(
            level.replay(steps),
            Err(ReplayError::Unsolved(_) | ReplayError::WrongNumbers(_))
        )
    };
    stored.is_saved_game() && stored.directions().is_ok_and(stops_short)
}

fn replay(level: &Level, moves: &str) -> Result<Solution, String> {
    let directions = parse_lurd(moves).map_err(|error| error.to_string())?;
    level.replay(directions).map_err(|error| error.to_string())
}
