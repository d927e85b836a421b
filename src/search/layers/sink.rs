//! Where an expander puts the children that it makes.

use crate::store::sorted::sort_distinct;
use crate::store::{Key, KeyRange, Result, StoreError};
use crate::work::Limits;

/// Why an expander must give up its batch.
pub enum Halt {
    Stopped,
    Failed(Box<StoreError>),
}

impl From<StoreError> for Halt {
    fn from(error: StoreError) -> Self {
        Self::Failed(Box::new(error))
    }
}

pub type Flow = std::result::Result<(), Halt>;

/// Makes the children of states. Each thread has its own.
pub trait Expander<K>: Send {
    /// Comes before about this many parents. The expander may leave out a child that it has
    /// sent since, so it must forget them here.
    fn begin(&mut self, _parents: u64) {}

    fn expand(&mut self, parents: &[K], sink: &mut Sink<K>) -> Flow;

    /// A rough cost of one parent, to size units of work.
    fn nanoseconds_each(&self) -> u64;
}

pub struct Sink<'a, K> {
    pub keys: &'a mut Vec<K>,
    /// Children outside it are for another partition.
    pub range: KeyRange<K>,
    pub capacity: usize,
    /// Takes a full buffer, which is cleared afterwards.
    pub spill: &'a mut dyn FnMut(&mut Vec<K>) -> Result<()>,
    pub limits: &'a Limits<'a>,
}

impl<K: Key> Sink<'_, K> {
    #[inline(always)]
    pub fn push(&mut self, key: K) {
        if self.range.contains(&key) {
            self.keys.push(key);
        }
    }

    /// Pushes the first `count` of `keys`, without a branch on `count`.
    #[inline(always)]
    pub fn push_first<const N: usize>(&mut self, count: usize, keys: &[K; N]) {
        if self.range.is_all() {
            self.keys.extend_from_slice(keys);
            self.keys.truncate(self.keys.len() - (N - count));
        } else {
            keys[..count].iter().for_each(|&key| self.push(key));
        }
    }

    /// False if no key that differs from `key` only in its clear `low_bits` would be kept.
    #[inline(always)]
    pub fn may_want(&self, key: &K, low_bits: usize) -> bool {
        self.range.ends_after(key) && key.with_low(low_bits, (1 << low_bits) - 1) >= self.range.from
    }

    /// To be called after every few children.
    #[inline(always)]
    pub fn make_room(&mut self) -> Flow {
        if self.keys.len() >= self.capacity {
            self.empty()
        } else {
            Ok(())
        }
    }

    #[cold]
    fn empty(&mut self) -> Flow {
        (self.spill)(self.keys)?;
        self.keys.clear();
        Ok(())
    }

    pub fn check_for_stop(&self) -> Flow {
        if self.limits.must_stop() {
            Err(Halt::Stopped)
        } else {
            Ok(())
        }
    }
}

/// The children of a few parents, sorted and in memory.
pub fn all_children<K: Key>(expander: &mut dyn Expander<K>, parents: &[K]) -> Result<Vec<K>> {
    let limits = Limits::unlimited();
    let children = collect_children(expander, parents, usize::MAX, &mut |_| Ok(()), &limits)?;
    Ok(children.expect("nothing stops a search without limits"))
}

/// The same, but `spill` takes the children whenever there are `capacity` of them, and only the
/// last are returned. `None` if a stop came first.
pub fn collect_children<K: Key>(
    expander: &mut dyn Expander<K>,
    parents: &[K],
    capacity: usize,
    spill: &mut dyn FnMut(&mut Vec<K>) -> Result<()>,
    limits: &Limits,
) -> Result<Option<Vec<K>>> {
    let mut keys = Vec::new();
    let mut sink = Sink {
        keys: &mut keys,
        range: KeyRange::ALL,
        capacity,
        spill,
        limits,
    };
    expander.begin(parents.len() as u64);
    match expander.expand(parents, &mut sink) {
        Ok(()) => sort_distinct(&mut keys),
        Err(Halt::Stopped) => return Ok(None),
        Err(Halt::Failed(error)) => return Err(*error),
    }
    Ok(Some(keys))
}
