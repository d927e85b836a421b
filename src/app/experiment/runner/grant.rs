//! What a runner may use, and each run's share of it.

use std::path::{Path, PathBuf};

use crate::config::{Config, Size};
use crate::solver::machine::Resources;

/// Fewer runs go at once, rather than each having less memory than this.
const MIN_SHARE: u64 = 64 << 20;
const MAX_THREADS: usize = 1024;

#[derive(Clone, Debug)]
pub struct Grant {
    pub cores: usize,
    /// For all the runs together.
    pub memory_bytes: u64,
    /// A fast local folder, for the runs that name none.
    pub scratch: Option<PathBuf>,
}

#[derive(Clone, Copy)]
pub(super) struct Share {
    threads: usize,
    memory_bytes: u64,
}

impl Grant {
    /// The threads and memory of `config`, or else what a single job would take.
    pub fn of_this_machine(config: &Config) -> Self {
        let resources = Resources::resolve(config, Path::new("."), 0);
        Self {
            cores: resources.threads,
            memory_bytes: resources.memory,
            scratch: None,
        }
    }

    /// How many runs of this config go at once.
    pub fn width(&self, config: &Config, parallel: Option<usize>) -> usize {
        let by_memory = self.memory_bytes / config.memory.map_or(MIN_SHARE, Size::bytes).max(1);
        let by_cores = parallel.unwrap_or(self.cores / config.threads.unwrap_or(1));
        by_cores
            .min(usize::try_from(by_memory).unwrap_or(usize::MAX))
            .max(1)
    }

    /// For one of `count` runs.
    pub(super) fn share(&self, config: &Config, parallel: Option<usize>, count: usize) -> Share {
        let width = self.width(config, parallel).min(count).max(1);
        // A memory limit must not change the threads, or a sweep of it would compare unlike runs.
        let peers = parallel.unwrap_or(self.cores).min(count).max(1);
        Share {
            threads: config
                .threads
                .unwrap_or((self.cores / peers).clamp(1, MAX_THREADS)),
            memory_bytes: config
                .memory
                .map_or(self.memory_bytes / width as u64, Size::bytes),
        }
    }

    /// Whether these runs fit side by side. One always does.
    pub(super) fn holds(&self, shares: &[Share], parallel: Option<usize>) -> bool {
        let threads: usize = shares.iter().map(|share| share.threads).sum();
        let memory = shares
            .iter()
            .fold(0_u64, |sum, share| sum.saturating_add(share.memory_bytes));
        let has_cores = parallel.map_or(threads <= self.cores, |most| shares.len() <= most);
        shares.len() <= 1 || has_cores && memory <= self.memory_bytes
    }

    pub(super) fn complete(&self, config: &Config, share: Share) -> Config {
        let scratch = self
            .scratch
            .as_ref()
            .map(|folder| folder.display().to_string());
        Config {
            threads: Some(share.threads),
            memory: Some(Size::from_bytes(share.memory_bytes)),
            scratch: config.scratch.clone().or(scratch),
            ..config.clone()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GIB: u64 = 1 << 30;
    const GRANT: Grant = Grant {
        cores: 8,
        memory_bytes: 16 * GIB,
        scratch: None,
    };

    /// A run's threads and GiB, and how many such runs fit.
    fn plan(settings: &str, parallel: Option<usize>, count: usize) -> (usize, u64, usize) {
        let mut config = Config::default();
        config.apply_toml("test", settings).unwrap();
        let share = GRANT.share(&config, parallel, count);
        let fitting = (1..).take_while(|&runs| GRANT.holds(&vec![share; runs], parallel));
        (share.threads, share.memory_bytes / GIB, fitting.count())
    }

    #[test]
    fn what_the_file_leaves_open_is_shared_out() {
        assert_eq!(plan("", None, 100), (1, 2, 8));
        assert_eq!(plan("", None, 1), (8, 16, 1));
        assert_eq!(plan("", Some(2), 100), (4, 8, 2));
        assert_eq!(plan("threads = 4", None, 100), (4, 8, 2));
    }

    #[test]
    fn memory_limits_the_runs_at_once_but_never_to_none() {
        assert_eq!(plan("memory = '5G'", None, 100), (1, 5, 3));
        assert_eq!(plan("memory = '64G'", Some(4), 100), (2, 64, 1));
    }
}
