//! The normal form: what is left of a level when all that cannot matter is taken away.
//!
//! The pushes of a level's solutions are exactly the forced ones followed by those of a solution of
//! the form. So solutions and bounds on pushes carry between levels with one key. Moves do not,
//! since the form forgets where in its region the player starts.
//!
//! `reduce` turns cells of a `plan` into wall, `layout` picks a `turn` and spells the key, and
//! `carry` takes solutions there and back.

mod carry;
mod layout;
mod plan;
mod reduce;
#[cfg(test)]
mod tests;
mod turn;

use std::sync::OnceLock;

use super::Level;
use layout::Layout;
use plan::Plan;

/// The first byte of a key. Keys are stored, so a new spelling must take new values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Plain = 1,
    Trivial = 2,
    Circular = 3,
}

/// A level's normal form, and the way from the level to it.
#[derive(Clone, Debug)]
pub struct NormalForm {
    kind: Kind,
    /// In the level's own orientation. If the level is trivial, from before the forced pushes.
    plan: Plan,
    layout: Layout,
    forced_pushes: u64,
    /// Drawn when it is asked for, since comparing levels takes only the key.
    level: OnceLock<Level>,
}

impl Level {
    /// The form that all disguises of this level share.
    pub(crate) fn normal_form(&self) -> NormalForm {
        let unpushed = reduce::without_pushes(self);
        if self.is_solved() {
            return NormalForm::new(Kind::Trivial, unpushed, 0);
        }
        match reduce::with_forced_pushes(&unpushed) {
            Some((plan, pushes)) if plan.is_solved() => {
                NormalForm::new(Kind::Trivial, unpushed, pushes)
            }
            Some((plan, pushes)) => NormalForm::new(Kind::Plain, plan, pushes),
            None => NormalForm::new(Kind::Plain, unpushed, 0),
        }
    }

    /// The form of a level that starts solved, when a solution must push. It forces no push, is
    /// never trivial, and shares no key with a [`normal_form`](Self::normal_form).
    pub(crate) fn circular_form(&self) -> NormalForm {
        NormalForm::new(Kind::Circular, reduce::without_pushes(self), 0)
    }
}

impl NormalForm {
    fn new(kind: Kind, mut plan: Plan, forced_pushes: u64) -> Self {
        plan.tidy_numbers();
        Self {
            kind,
            layout: Layout::least(&plan, kind),
            plan,
            forced_pushes,
            level: OnceLock::new(),
        }
    }

    /// The form itself in few bytes, never a hash. That of a trivial level spells the form before
    /// its forced pushes, so trivial levels are told apart too.
    pub fn key(&self) -> &[u8] {
        &self.layout.key
    }

    /// The form as a level, with its numbers, unless it is trivial.
    pub fn level(&self) -> Option<&Level> {
        let draw = || self.layout.draw(&self.plan);
        (!self.is_trivial()).then(|| self.level.get_or_init(draw))
    }

    /// Whether forced moves alone solve the level. One that starts solved needs none.
    pub fn is_trivial(&self) -> bool {
        self.kind == Kind::Trivial
    }

    /// The fewest pushes of the level, less those of the form.
    pub fn forced_pushes(&self) -> u64 {
        self.forced_pushes
    }
}
