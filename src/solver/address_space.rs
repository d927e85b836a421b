//! Living within `ulimit -v`.
//!
//! An allocation that finds no addresses aborts the process, while a table that cannot be mapped
//! only stops a search. So the heap, the threads' stacks and the allocator's arenas get their
//! shares first, and mapped tables have what is left.

use std::sync::OnceLock;

use rustix::process::{Resource, getrlimit};

use super::machine::{self, Resources};
use crate::store;

/// glibc reserves this much for each arena, however little is in it.
const ARENA_BYTES: u64 = 64 << 20;
/// For each worker, its stack and that of a helper beside it.
const STACK_BYTES: u64 = 4 << 20;

pub fn limit() -> Option<u64> {
    getrlimit(Resource::As).current
}

/// Lowers the memory and the threads to what the addresses allow.
pub fn fit(resources: Resources) -> Resources {
    static FREE_AT_FIRST: OnceLock<u64> = OnceLock::new();
    let Some(total) = limit() else {
        return resources;
    };
    let free = *FREE_AT_FIRST.get_or_init(|| total.saturating_sub(machine::virtual_bytes()));
    let (for_arenas, for_stacks) = (free / 8, free / 16);
    limit_arenas(1 + for_arenas / ARENA_BYTES);
    let memory = resources.memory.min(free / 3);
    // A vector that grows reserves more than it touches.
    let for_heap = memory / 2 * 3;
    store::limit_mapped_bytes(free - for_arenas - for_stacks - for_heap);
    Resources {
        memory,
        threads: resources
            .threads
            .min((for_stacks / STACK_BYTES).max(1) as usize),
        ..resources
    }
}

#[allow(unsafe_code, unused_variables)]
fn limit_arenas(count: u64) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` only sets a number that the allocator reads under its own lock.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, count.min(1024) as i32);
    }
}
