//! One key range of a layer under way: which parents have given it their children, and what is
//! merged of those.

use super::merge::{Merge, Merged};
use super::runs::Runs;
use super::shared::{Roster, Team};
use super::stretches::{Expanded, gaps_between};
use super::{MergeRules, Recipe, Workers};
use crate::store::{Key, KeyRange, Result, Table, TableKind};
use crate::work::Limits;

#[derive(Default)]
pub struct Partition<K> {
    pub to: Option<K>,
    /// About how many parents lie in the partition's range.
    pub span: u64,
    pub expanded: Expanded,
    /// This process's own.
    pub runs: Runs<K>,
    /// Rising. They wait for the keys before them, which another rank was merging.
    pub pieces: Vec<Piece<K>>,
    /// Once the followers hold runs of it, only they and the coordinator together can go on.
    pub team: Option<Team<K>>,
    /// All its runs, while it is open who will go on with them.
    pub undealt: Option<Roster>,
}

/// All the new keys in a range.
pub struct Piece<K> {
    pub range: KeyRange<K>,
    pub table: Table<K>,
}

/// What one step of merging has done.
#[derive(Default)]
pub struct Merging<K> {
    pub pieces: Vec<Piece<K>>,
    /// The least meeting that was seen, after the key from which its merge began.
    pub met: Option<(K, K)>,
}

impl<K: Key> Partition<K> {
    /// Gives its runs to those who will work on `whole`: all ranks, or this process alone.
    pub fn deal_runs(
        &mut self,
        whole: KeyRange<K>,
        recipe: &Recipe<K>,
        workers: &mut Workers<K>,
    ) -> Result<()> {
        if let Some(sharing) = &recipe.sharing
            && self.team.is_none()
            && !self.runs.has_held()
        {
            self.team = Some(Team::begin(self, whole, recipe, sharing, workers)?);
        } else if let Some(roster) = &self.undealt {
            let alone = roster.dealt_to(&[whole]);
            self.runs = alone.load_own(&workers.store)?;
        }
        self.undealt = None;
        Ok(())
    }

    /// The ranges that are in no piece, given that the keys below `from` are finished.
    pub fn unmerged(&self, from: K) -> Vec<KeyRange<K>> {
        let merged = (self.pieces.iter()).map(|piece| Some(piece.range.from)..piece.range.to);
        let gaps = gaps_between(merged, Some(from)..self.to).filter_map(|gap| {
            Some(KeyRange {
                from: gap.start?,
                to: gap.end,
            })
        });
        gaps.filter(|gap| gap.ends_after(&gap.from)).collect()
    }

    pub fn add_pieces(&mut self, pieces: Vec<Piece<K>>) {
        self.pieces.extend(pieces);
        self.pieces.sort_by_key(|piece| piece.range.from);
        self.pieces.dedup_by(|later, earlier| {
            let touches = earlier.range.to == Some(later.range.from);
            if touches {
                earlier.range.to = later.range.to;
                earlier.table.extend(std::mem::take(&mut later.table));
            }
            touches
        });
    }

    /// The piece that begins at `from`, if there is one.
    pub fn take_piece(&mut self, from: K) -> Option<Piece<K>> {
        let is_next = self.pieces.first()?.range.from == from;
        is_next.then(|| self.pieces.remove(0))
    }
}

impl<K: Key> Runs<K> {
    /// Merges one of `ranges` after another, up to a meeting or a pause. `owned` holds them all.
    pub fn merge(
        &mut self,
        ranges: &[KeyRange<K>],
        owned: KeyRange<K>,
        rules: &MergeRules<K>,
        limits: &Limits,
        workers: &mut Workers<K>,
    ) -> Result<Merging<K>> {
        let mut merging = Merging::default();
        while !ranges.is_empty() && self.needs_compaction(&workers.store.plan) {
            self.compact(owned, limits, workers)?;
            if limits.is_due() {
                return Ok(merging);
            }
        }
        for &range in ranges {
            let merge = Merge {
                runs: &self.list,
                range,
                rules,
                kind: TableKind::Layer,
                limits,
            };
            let (table, paused_at) = match merge.run(workers)? {
                Merged::Keys { table, paused_at } => (table, paused_at),
                Merged::Met(key) => {
                    merging.met = Some((range.from, key));
                    break;
                }
            };
            let range = KeyRange {
                to: paused_at.or(range.to),
                ..range
            };
            if range.ends_after(&range.from) {
                merging.pieces.push(Piece { range, table });
            }
            if paused_at.is_some() || limits.is_due() {
                break;
            }
        }
        Ok(merging)
    }
}
