//! A large relaxed search: breadth first over the prover's sorted layers, on disk and on every core.
//!
//! It answers one [`Question`]. A key is a closed state and the cost so far, and a child is dropped
//! if that cost and the [cores](super::cores) that it holds pass the threshold. That test comes
//! before boxes vanish and never decides between duplicates, so it spares every plan within the
//! threshold. If the layers run out, there is none.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use serde::{Deserialize, Serialize};

use super::Means;
use super::expander::RelaxedExpander;
use super::ladder::{Ladder, Question};
use crate::search::distributed::{Followers, Moves, SearchKind, SharedSearch, Tie};
use crate::search::layers::{
    Expanders, Frontier, Grown, Growth, MergeRules, Recipe, SavedGrowth, SavedSearch, Sharing,
    Workers,
};
use crate::store::{Key, KeyTask, Loader, Result, SavedTable, Saver, StoreError, Table, with_key};

const WORK_PER_STATE: u64 = 50;

pub enum Progress {
    /// Every plan costs more than the threshold.
    Exceeded,
    Plan,
    Unfinished,
    Paused,
}

pub struct LargeSearch {
    pub question: Question,
    /// `None` once they are given up.
    layers: Option<Box<dyn Layers>>,
    expanded: u64,
    /// Of one rank.
    work: u64,
    /// The states at which the step under way ends.
    step_end: Option<u64>,
    /// It has met a limit, and keeps its layers for a resume with more room.
    has_met_limit: bool,
}

#[derive(Serialize, Deserialize)]
pub struct SavedLarge {
    pub question: Question,
    layers: Vec<SavedTable>,
    growth: Option<SavedGrowth>,
}

impl SavedSearch for SavedLarge {
    fn tables(&self) -> impl Iterator<Item = &SavedTable> {
        self.layers
            .iter()
            .chain(self.growth.iter().flat_map(SavedGrowth::tables))
    }

    fn growth(&mut self) -> Option<&mut SavedGrowth> {
        self.growth.as_mut()
    }
}

impl LargeSearch {
    pub fn new(ladder: &Ladder, question: Question) -> Self {
        let expander = RelaxedExpander::new(ladder.space(), ladder.best_cores(), question);
        let layers = Some(with_key(expander.key_bits(), expander));
        Self {
            question,
            layers,
            expanded: 0,
            work: 0,
            step_end: None,
            has_met_limit: false,
        }
    }

    /// Since it was made or loaded.
    pub fn expanded(&self) -> u64 {
        self.expanded
    }

    pub fn work(&self) -> u64 {
        self.work
    }

    pub fn is_stalled(&self) -> bool {
        self.has_met_limit || self.layers.is_none()
    }

    /// Drops its layers, and says whether it had any.
    pub fn give_up(&mut self) -> bool {
        self.layers.take().is_some()
    }

    pub fn step(&mut self, means: &Means) -> Result<Progress> {
        let Some(layers) = &mut self.layers else {
            return Ok(Progress::Unfinished);
        };
        let (before, ranks) = (self.expanded, layers.ranks());
        let states = means.work.div_ceil(WORK_PER_STATE) * ranks;
        let end = self.step_end.take().unwrap_or(before + states);
        let progress = layers.advance(&mut self.expanded, end, means);
        self.work += ((self.expanded - before) * WORK_PER_STATE).div_ceil(ranks);
        match progress {
            Ok(Progress::Paused) => self.step_end = Some(end),
            Err(StoreError::DiskLimit | StoreError::MemoryLimit) => {
                self.has_met_limit = true;
                return Ok(Progress::Unfinished);
            }
            _ => {}
        }
        progress
    }

    pub fn save(&mut self, saver: &mut Saver) -> Result<Option<SavedLarge>> {
        self.layers
            .as_mut()
            .map(|layers| layers.save(self.question, saver))
            .transpose()
    }

    /// `ladder` has the costs that the layers were made under.
    pub fn load(ladder: &Ladder, saved: &SavedLarge, loader: &Loader) -> Result<Self> {
        let mut search = Self::new(ladder, saved.question);
        search
            .layers
            .iter_mut()
            .try_for_each(|layers| layers.load(saved, loader))?;
        Ok(search)
    }
}

/// The search on keys of any width.
pub trait Layers: Send {
    /// Adds to `expanded` until that reaches `end`.
    fn advance(&mut self, expanded: &mut u64, end: u64, means: &Means) -> Result<Progress>;
    /// How many ranks its layers have grown large enough for.
    fn ranks(&self) -> u64;
    fn save(&mut self, question: Question, saver: &mut Saver) -> Result<SavedLarge>;
    fn load(&mut self, saved: &SavedLarge, loader: &Loader) -> Result<()>;
}

struct BreadthFirst<K> {
    roots: Vec<K>,
    /// The key of every goal state, once the search has begun.
    goal: Table<K>,
    frontier: Frontier<K>,
    growth: Option<Growth<K>>,
    expander: RelaxedExpander,
    /// Copies of it.
    expanders: Expanders<K>,
    tie: Tie,
}

impl KeyTask for RelaxedExpander {
    type Output = Box<dyn Layers>;

    fn run<K: Key>(mut self) -> Self::Output {
        Box::new(BreadthFirst::<K> {
            roots: self.roots(),
            goal: Table::empty(),
            // Moves of cost 0 make cycles of any length.
            frontier: Frontier::new(1, false),
            growth: None,
            expander: self.clone(),
            expanders: Expanders::new(move || Box::new(self.clone())),
            tie: Tie::default(),
        })
    }
}

impl<K: Key> BreadthFirst<K> {
    /// The search that the followers know, if they are to take part in the next layer. All tables
    /// are then in files.
    fn share(&mut self, means: &Means) -> Result<Option<Arc<SharedSearch>>> {
        let parents = self.frontier.layers().last().map_or(0, Table::len);
        let is_shared = self.growth.as_ref().is_some_and(Growth::is_shared);
        let takes_part =
            |it: &&Arc<Followers>| is_shared || it.would_share(parents * WORK_PER_STATE);
        let Some(followers) = means.followers.filter(takes_part) else {
            return Ok(None);
        };
        self.frontier.write_out(means.store)?;
        Saver::new(means.store).write_out([&mut self.goal])?;
        let kind = || SearchKind::Relaxed(self.expander.setup());
        self.tie.search(followers, kind).map(Some)
    }
}

impl<K: Key> Layers for BreadthFirst<K> {
    fn advance(&mut self, expanded: &mut u64, end: u64, means: &Means) -> Result<Progress> {
        if self.roots.contains(&K::ZERO) {
            return Ok(Progress::Plan);
        }
        let workers = &mut Workers::new(Arc::clone(means.store), Arc::clone(means.pool));
        if self.frontier.layers().is_empty() {
            self.frontier.push(workers.write_layer(&self.roots)?);
        }
        if self.goal.is_empty() {
            self.goal = workers.write_layer(&[K::ZERO])?;
        }
        loop {
            self.frontier.fold_small_layers(workers)?;
            let shared = self.share(means)?;
            let Some(parents) = self
                .frontier
                .layers()
                .last()
                .filter(|layer| !layer.is_empty())
            else {
                return Ok(Progress::Exceeded);
            };
            let growth = self
                .growth
                .get_or_insert_with(|| Growth::new(self.frontier.bytes_per_parent));
            let before = growth.expanded;
            let recipe = Recipe {
                parents,
                rules: MergeRules {
                    without: self.frontier.seen_by_next(),
                    meeting: Some(&self.goal),
                    cost_bits: self.expander.cost_bits(),
                    ..MergeRules::open()
                },
                max_parents: before + end.saturating_sub(*expanded),
                limits: means.limits,
                reached: &AtomicU64::new(0),
                sharing: shared.map(|search| Sharing {
                    search,
                    moves: Moves {
                        side: self.expander.side(),
                        reorders: false,
                    },
                    grandparents: self.frontier.grandparents(),
                }),
            };
            let grown = growth.advance(&recipe, &mut self.expanders, workers);
            *expanded += growth.expanded - before;
            match grown? {
                Grown::Layer(layer) => {
                    self.frontier.bytes_per_parent = growth.bytes_per_parent;
                    self.frontier.push(layer);
                    self.growth = None;
                }
                Grown::Met(_) => return Ok(Progress::Plan),
                Grown::OutOfWork => return Ok(Progress::Unfinished),
                Grown::Paused => return Ok(Progress::Paused),
            }
            if means.limits.is_due() {
                return Ok(Progress::Paused);
            }
        }
    }

    fn ranks(&self) -> u64 {
        self.tie.ranks()
    }

    fn save(&mut self, question: Question, saver: &mut Saver) -> Result<SavedLarge> {
        saver.write_out(self.frontier.tables_mut())?;
        Ok(SavedLarge {
            question,
            layers: self
                .frontier
                .layers()
                .iter()
                .map(|layer| saver.add(layer))
                .collect(),
            growth: self
                .growth
                .as_mut()
                .map(|growth| growth.save(saver))
                .transpose()?,
        })
    }

    fn load(&mut self, saved: &SavedLarge, loader: &Loader) -> Result<()> {
        loader
            .load_all(&saved.layers)?
            .into_iter()
            .for_each(|layer| self.frontier.push(layer));
        self.growth = saved
            .growth
            .as_ref()
            .map(|growth| Growth::load(growth, loader))
            .transpose()?;
        Ok(())
    }
}
