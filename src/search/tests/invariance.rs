//! Nothing but the rules and the direction changes what a search does.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use super::EVERY_DIRECTION;
use crate::board::Side;
use crate::level::Level;
use crate::search::Kernel;
use crate::store::{MemoryPlan, StoreError};
use crate::testing::levels::{Sample, padded_rooms, rooms, samples, shipped};
use crate::testing::{
    EVERY_KEY_WIDTH, EVERY_RULE_SET, Finding, Trial, cramped_plan, flip_bit, roomy_plan,
};
use crate::work::Limits;

/// Deals the directions and the rules out to the samples, since all pairs would take too long.
fn varied(
    samples: impl Iterator<Item = &'static Sample>,
) -> impl Iterator<Item = (&'static Sample, Trial)> {
    samples.enumerate().map(|(number, sample)| {
        let trial = Trial {
            only: EVERY_DIRECTION[number % 3],
            rules: EVERY_RULE_SET[number % 4],
            ..Trial::default()
        };
        (sample, trial)
    })
}

/// Its layers are large enough to be shared between threads.
fn open_hall() -> Level {
    Level::from_rows(&[
        "#########",
        "#       #",
        "# $ $   #",
        "#  $#   #",
        "# $   ..#",
        "#@    ..#",
        "#########",
    ])
    .unwrap()
}

/// Also returns the number of pauses.
fn run_in_slices(trial: &Trial, level: &Level, limits: &Limits) -> (Finding, usize) {
    let mut search = trial.start(level);
    for pauses in 0..1_000_000 {
        if let Some(finding) = search.advance(limits).unwrap() {
            return (finding, pauses);
        }
    }
    panic!("the search makes no progress: {trial:?}");
}

fn always_due() -> Limits<'static> {
    Limits {
        pause_at: Some(Instant::now()),
        ..Limits::unlimited()
    }
}

#[test]
fn every_kernel_makes_the_same_search() {
    for (sample, trial) in varied(samples().chain(padded_rooms().iter().skip(1))) {
        let expected = trial.run(&sample.level);
        for kernel in [Kernel::Portable, Kernel::CellByCell] {
            let trial = Trial { kernel, ..trial };
            assert_eq!(
                trial.run(&sample.level),
                expected,
                "{trial:?}{}",
                sample.drawing()
            );
        }
    }
}

#[test]
fn every_key_width_makes_the_same_search() {
    for (sample, trial) in varied(samples().step_by(5)) {
        let expected = trial.run(&sample.level);
        for min_key_bits in EVERY_KEY_WIDTH {
            let trial = Trial {
                min_key_bits,
                ..trial
            };
            assert_eq!(
                trial.run(&sample.level),
                expected,
                "{trial:?}{}",
                sample.drawing()
            );
        }
    }
}

#[test]
fn spilling_everything_makes_the_same_search_and_leaves_nothing() {
    let mut files = 0;
    for (number, (sample, trial)) in varied(samples().step_by(2)).enumerate() {
        let cramped = Trial {
            plan: cramped_plan([1, 3][number / 4 % 2], 128),
            min_key_bits: EVERY_KEY_WIDTH[if number < 10 { number % 5 } else { 0 }],
            ..trial
        };
        let mut search = cramped.start(&sample.level);
        assert_eq!(
            search.finish(),
            trial.run(&sample.level),
            "{cramped:?}{}",
            sample.drawing()
        );
        let scratch = search.into_scratch();
        assert_eq!((scratch.files().len(), scratch.disk_used()), (0, 0));
        files += scratch.file_use().created;
    }
    assert!(files > 1000, "only {files} files");
}

#[test]
fn threads_memory_and_pauses_make_the_same_large_search() {
    let level = open_hall();
    for only in EVERY_DIRECTION {
        let trial = Trial {
            only,
            ..Trial::default()
        };
        let expected = trial.run(&level);
        let widest = expected
            .layers
            .forward
            .iter()
            .chain(&expected.layers.backward)
            .max();
        assert!(
            widest > Some(&600),
            "{widest:?} parents are too few for three threads"
        );
        let partly_resident = MemoryPlan {
            resident_bytes: 4000,
            decoded_bytes: 8000,
            held_bytes: 4000,
            fan_in: 3,
            ..cramped_plan(3, 8192)
        };
        for plan in [
            roomy_plan(3),
            cramped_plan(1, 4096),
            cramped_plan(3, 4096),
            partly_resident,
        ] {
            let trial = Trial { plan, ..trial };
            assert_eq!(trial.run(&level), expected, "{trial:?}");
            let (finding, pauses) = run_in_slices(&trial, &level, &always_due());
            assert_eq!(finding, expected, "{trial:?}");
            assert!(
                pauses as u64 > 2 * expected.lower_bound,
                "no pause within a layer"
            );
        }
    }
}

#[test]
fn a_small_search_writes_no_file_and_needs_no_disk() {
    let level = shipped("One Door");
    let mut search = Trial {
        disk_bytes: 0,
        ..Trial::default()
    }
    .start(&level);
    assert_eq!(search.finish(), Trial::default().run(&level));
    assert_eq!(search.scratch.file_use().created, 0);
}

#[test]
fn a_pause_or_a_stop_after_every_step_makes_the_same_search() {
    let stopping = Limits {
        stop: &AtomicBool::new(true),
        ..Limits::unlimited()
    };
    for (sample, trial) in varied(rooms().iter().take(24)) {
        let expected = trial.run(&sample.level);
        for (limits, plan, kernel) in [
            (always_due(), cramped_plan(1, 128), Kernel::Fastest),
            (stopping, roomy_plan(3), Kernel::CellByCell),
        ] {
            let trial = Trial {
                plan,
                kernel,
                ..trial
            };
            let (finding, pauses) = run_in_slices(&trial, &sample.level, &limits);
            assert_eq!(finding, expected, "{trial:?}{}", sample.drawing());
            assert!(pauses > 0);
        }
    }
}

#[test]
fn the_limit_on_work_is_exact_and_its_lower_bound_is_true() {
    let mut stops = 0;
    for (sample, trial) in varied(samples()) {
        let expected = trial.run(&sample.level);
        let needed = expected.expanded.forward + expected.expanded.backward;
        let mut search = trial.start(&sample.level);
        for max_expanded in (0..needed).step_by(needed as usize / 20 + 1) {
            let limits = Limits {
                max_expanded,
                ..Limits::unlimited()
            };
            assert_eq!(search.advance(&limits).unwrap(), None);
            let report = search.report();
            assert_eq!(report.expanded(), max_expanded);
            assert!(
                report.lower_bound <= sample.fewest_pushes.unwrap_or(u64::MAX),
                "{}",
                sample.drawing()
            );
            stops += 1;
        }
        let just_enough = Limits {
            max_expanded: needed,
            ..Limits::unlimited()
        };
        assert_eq!(
            search.advance(&just_enough).unwrap(),
            Some(expected),
            "{trial:?}{}",
            sample.drawing()
        );
    }
    assert!(stops > 1000, "only {stops} stops");
}

#[test]
fn a_short_disk_gives_the_same_search_in_passes_or_no_answer() {
    let level = open_hall();
    let plan = |threads| MemoryPlan {
        fan_in: 128,
        max_block_keys: 16,
        ..cramped_plan(threads, 128)
    };
    let trial = Trial {
        only: Some(Side::Forward),
        plan: plan(1),
        ..Trial::default()
    };
    let mut unlimited = trial.start(&level);
    let expected = unlimited.finish();
    // One thread repeats its writes exactly, so under this it can only finish in passes.
    let in_one_pass = unlimited.scratch.file_use().max_bytes;

    for threads in [1, 3] {
        let trial = Trial {
            plan: plan(threads),
            disk_bytes: in_one_pass * 9 / 10,
            ..trial
        };
        assert_eq!(trial.run(&level), expected);
    }

    let mut starved = Trial {
        disk_bytes: in_one_pass / 20,
        ..trial
    }
    .start(&level);
    for _ in 0..2 {
        assert!(matches!(
            starved.advance(&Limits::unlimited()),
            Err(StoreError::DiskLimit)
        ));
        assert!((2..=expected.lower_bound).contains(&starved.report().lower_bound));
    }
}

#[test]
fn damaged_layers_end_the_search_with_an_error() {
    let level = open_hall();
    let mut search = Trial {
        plan: cramped_plan(3, 4096),
        ..Trial::default()
    }
    .start(&level);
    let limits = Limits {
        max_expanded: 500,
        ..Limits::unlimited()
    };
    assert_eq!(search.advance(&limits).unwrap(), None);
    for path in search.scratch.files() {
        flip_bit(&path, 0);
    }
    assert!(matches!(
        search.advance(&Limits::unlimited()),
        Err(StoreError::Damaged { .. })
    ));
}
