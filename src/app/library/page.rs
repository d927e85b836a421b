//! One level's place in the library. All that goes in or comes out is in the terms of the level as
//! the user has it, and all that is stored is in those of its normal form.

use super::database::Database;
use super::known::replay;
use super::queries::{Id, Queries};
use super::{Category, Known, LibraryError, Result};
use crate::format::order_notes;
use crate::job::Bound;
use crate::job::builds::Builds;
use crate::level::{Level, NormalForm, Solution};

/// The page of a level that starts solved has the solutions that push, and never a bound.
pub struct Page<'a> {
    database: &'a Database,
    level: &'a Level,
    form: NormalForm,
}

/// What became of a solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Added {
    Stored,
    /// The library had it already.
    Known,
    /// Each category is full of solutions that are as good.
    Outranked,
    /// The level is not worth storing.
    Trivial,
}

impl<'a> Page<'a> {
    pub(super) fn new(database: &'a Database, level: &'a Level) -> Self {
        let form = if level.is_solved() {
            level.circular_form()
        } else {
            level.normal_form()
        };
        Self {
            database,
            level,
            form,
        }
    }

    /// Whether forced moves alone solve the level, so that nothing is stored of it.
    pub fn is_trivial(&self) -> bool {
        self.form.is_trivial()
    }

    pub fn find(&self) -> Result<Known> {
        let (level, form) = (self.level, &self.form);
        let Some(normal) = form.level() else {
            return Ok(Known {
                is_trivial: true,
                ..Known::default()
            });
        };
        let rows = self.database.read(|queries| {
            Ok(match queries.level_id(form.key())? {
                Some(id) => (queries.solutions(id)?, queries.bounds(id, form.key())?),
                None => Default::default(),
            })
        })?;
        let (solutions, bounds) = rows.unwrap_or_default();
        let carry = |(_, moves): &(Id, String)| form.from_normal(level, &replay(normal, moves)?);
        let solutions = solutions.iter().map(carry);
        let mut known = Known::weigh(level, form.forced_pushes(), solutions, bounds);
        known.is_trivial = level.is_solved() && known.solutions.is_empty();
        Ok(known)
    }

    /// `title` names the level if it is new. The solution is committed when this returns.
    pub fn add(&self, title: &str, solution: &Solution) -> Result<Added> {
        let Some(normal) = self.form.level().filter(|_| solution.metrics().pushes > 0) else {
            return Ok(Added::Trivial);
        };
        let carried = self.form.to_normal(self.level, solution);
        let moves = match carried.ok_or(LibraryError::NotCarried)? {
            carried if carried.metrics().pushes == 0 => return Ok(Added::Trivial),
            carried => carried.lurd(),
        };
        self.database.write(|queries| {
            let level = self.enter(queries, title, normal)?;
            let rows = queries.solutions(level)?;
            if rows.iter().any(|(_, old)| *old == moves) {
                return Ok(Added::Known);
            }
            let id = queries.add_solution(level, &moves)?;
            Ok(if trim(queries, level, normal)?.contains(&id) {
                Added::Outranked
            } else {
                Added::Stored
            })
        })
    }

    /// Only for what `builds` have proved by themselves. Each set of builds keeps its best.
    pub(super) fn add_bound(&self, title: &str, bound: Bound, builds: &Builds) -> Result<()> {
        let Some(normal) = self.form.level().filter(|_| !self.level.is_solved()) else {
            return Ok(());
        };
        let bound = match bound {
            Bound::Pushes(pushes) if pushes <= self.form.forced_pushes() => return Ok(()),
            Bound::Pushes(pushes) => Bound::Pushes(pushes - self.form.forced_pushes()),
            Bound::Unsolvable => bound,
        };
        self.database.write(|queries| {
            let (level, key) = (self.enter(queries, title, normal)?, self.form.key());
            let rows = queries.bounds(level, key)?;
            let old = rows.iter().find(|row| row.builds == *builds);
            if old.and_then(|row| row.bound) < Some(bound) {
                queries.set_bound(level, key, builds, bound)?;
            }
            Ok(())
        })
    }

    fn enter(&self, queries: &Queries, title: &str, normal: &Level) -> rusqlite::Result<Id> {
        match queries.level_id(self.form.key())? {
            Some(id) => Ok(id),
            None => {
                let board = [normal.rows(), order_notes(normal)].concat().join("\n");
                queries.add_level(self.form.key(), title, &board)
            }
        }
    }
}

/// Removes the solutions that no category keeps, and returns their ids. One that does not replay
/// takes no place, and is left for someone to look at.
pub(super) fn trim(queries: &Queries, level: Id, normal: &Level) -> rusqlite::Result<Vec<Id>> {
    let (rows, count) = (queries.solutions(level)?, queries.kept()? as usize);
    if rows.len() <= count {
        return Ok(Vec::new());
    }
    let (ids, solutions): (Vec<_>, Vec<_>) = rows
        .iter()
        .filter_map(|(id, moves)| Some((*id, replay(normal, moves)?)))
        .unzip();
    let kept = Category::ALL.map(|category| category.best(&solutions, count));
    let is_kept = |index: &usize| kept.iter().any(|best| best.contains(index));
    let surplus = (0..ids.len()).filter(|index| !is_kept(index));
    surplus
        .map(|index| queries.remove_solution(ids[index]).map(|()| ids[index]))
        .collect()
}

impl Added {
    pub fn name(self) -> &'static str {
        ["added", "known", "outranked", "trivial"][self as usize]
    }
}
