//! The prover in a distributed run, on the coordinator and on a follower.

use std::sync::Arc;

use super::{Bidirectional, FILTERED_WORK, Growing};
use crate::board::Side;
use crate::search::Space;
use crate::search::distributed::{Moves, SearchKind, SharedSearch};
use crate::search::layers::{Expanders, FollowersPart, Tools, followers_part};
use crate::store::{Key, KeyTask, Result, with_key};

pub(super) fn expanders<K: Key>(space: &Arc<Space>, moves: Moves) -> Expanders<K> {
    let space = Arc::clone(space);
    Expanders::new(move || space.folded(space.expander_with(moves.side, moves.reorders)))
}

impl<K: Key> Bidirectional<K> {
    /// The search that the followers know, if they are to take part in this layer. Both sides'
    /// tables are then in files.
    pub(super) fn share(&mut self, growing: &Growing<K>) -> Result<Option<Arc<SharedSearch>>> {
        let parents = self.sides[growing.side].layers().last();
        let Some((followers, parents)) = self.followers.as_ref().zip(parents) else {
            return Ok(None);
        };
        let filtering = u64::from(self.round.restriction.is_some()) * FILTERED_WORK;
        let work_each = self
            .space
            .expansion_work(self.space.puzzle.metric)
            .max(filtering);
        if !growing.growth.is_shared() && !followers.would_share(parents.len() * work_each) {
            return Ok(None);
        }
        for side in Side::BOTH {
            self.sides[side].write_out(&self.workers.store)?;
        }
        self.tie.search(followers, || SearchKind::Prover).map(Some)
    }
}

pub fn followers_prover(space: &Arc<Space>, tools: Tools) -> Box<dyn FollowersPart> {
    with_key(
        space.packing.key_bits(),
        Following(Arc::clone(space), tools),
    )
}

struct Following(Arc<Space>, Tools);

impl KeyTask for Following {
    type Output = Box<dyn FollowersPart>;

    fn run<K: Key>(self) -> Self::Output {
        let Self(space, tools) = self;
        followers_part(tools, move |moves| expanders::<K>(&space, moves))
    }
}
