//! The threads of a search, each with its own buffers.

use std::sync::{Arc, OnceLock};

use crossbeam::utils::CachePadded;

use super::Expander;
use crate::store::sorted::Matcher;
use crate::store::{Codec, Key, Result, Store, Table, TableKind, TableWriter};
use crate::work::ThreadPool;

/// Room for the children that one state adds to a buffer that is almost full.
const BUFFER_SLACK_BYTES: usize = 32 << 10;

#[derive(Default)]
pub(super) struct Buffers<K> {
    pub keys: Vec<K>,
    pub spare: Vec<K>,
    pub matcher: Matcher<K>,
    pub reader: Codec<K>,
    pub writer: Codec<K>,
}

impl<K: Key> Buffers<K> {
    /// Growing a large buffer step by step would copy it, and hold both copies for a moment.
    pub fn reserve(&mut self, keys: usize) {
        for buffer in [&mut self.keys, &mut self.spare] {
            buffer.clear();
            buffer.reserve_exact(keys + BUFFER_SLACK_BYTES / size_of::<K>());
        }
    }
}

/// An expander for each thread that has needed one.
pub struct Expanders<K> {
    make: Box<dyn Fn() -> Box<dyn Expander<K>> + Send>,
    made: Vec<Box<dyn Expander<K>>>,
}

impl<K> Expanders<K> {
    pub fn new(make: impl Fn() -> Box<dyn Expander<K>> + Send + 'static) -> Self {
        Self {
            make: Box::new(make),
            made: Vec::new(),
        }
    }

    pub fn first(&mut self, count: usize) -> &mut [Box<dyn Expander<K>>] {
        while self.made.len() < count {
            self.made.push((self.make)());
        }
        &mut self.made[..count]
    }
}

pub struct Workers<K> {
    pub store: Arc<Store>,
    pool: Arc<ThreadPool>,
    buffers: Vec<CachePadded<Buffers<K>>>,
}

impl<K: Key> Workers<K> {
    pub fn new(store: Arc<Store>, pool: Arc<ThreadPool>) -> Self {
        Self {
            buffers: (0..store.plan.threads).map(|_| <_>::default()).collect(),
            store,
            pool,
        }
    }

    pub fn release_buffers(&mut self) {
        self.buffers.fill_with(<_>::default);
    }

    /// For work on the calling thread.
    pub fn codec(&mut self) -> &mut Codec<K> {
        &mut self.buffers[0].reader
    }

    /// A layer of a few strictly increasing keys.
    pub fn write_layer(&mut self, keys: &[K]) -> Result<Table<K>> {
        let codec = &mut self.buffers[0].writer;
        TableWriter::write(&self.store, TableKind::Layer, keys, codec)
    }

    /// Runs `work` once for each of `tools`, at most one for each thread, and waits for all.
    pub(super) fn share<T: Send>(
        &mut self,
        tools: &mut [T],
        work: impl Fn(&mut Buffers<K>, &mut T) -> Result<()> + Sync,
    ) -> Result<()> {
        let (threads, failure) = (tools.len(), OnceLock::new());
        let pairs = self.buffers.iter_mut().zip(tools);
        self.pool.for_each(pairs, threads, |(buffers, tool)| {
            if let Err(error) = work(buffers, tool) {
                failure.get_or_init(|| error);
            }
        });
        failure.into_inner().map_or(Ok(()), Err)
    }
}
