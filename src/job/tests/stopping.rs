//! A stop at a moment that a real signal would seldom hit.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use tempfile::TempDir;

use super::faulty_files::{Fault, FaultyFiles, Trouble};
use super::small_job::{cramped, run, start};
use crate::solver::{Limit, Outcome};

#[test]
fn a_slow_last_checkpoint_costs_no_level_its_line() {
    static STOP: AtomicBool = AtomicBool::new(false);
    let stop_and_dawdle = |path: &Path| {
        if path.ends_with("checkpoint.new") && STOP.swap(true, Relaxed) {
            std::thread::sleep(Duration::from_millis(500));
        }
        false
    };
    let trouble = Trouble {
        fault: Fault::Crash,
        call: usize::MAX,
        skips_sync: stop_and_dawdle,
    };
    let root = TempDir::new().unwrap();
    let files = Arc::new(FaultyFiles::new(root.path(), trouble, || {}));
    let job = start(files, &root.path().join("job"), Duration::ZERO).unwrap();
    let (outcomes, error) = run(&cramped(job), &STOP);
    assert!(error.is_none(), "{error:?}");
    assert_eq!(outcomes, vec![Outcome::Stopped(Limit::Signal); 2]);
}
