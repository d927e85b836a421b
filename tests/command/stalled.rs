//! A reader that stalls holds up no commit, limit or signal.

use std::fs;
use std::io::Read;

use rustix::process::Signal;

use crate::workplace::{DEEP, Running, Workplace, wait_until};

/// Their results are more than a pipe and the memory behind it hold.
const LEVELS: usize = 400;

fn with_many(more: &str) -> Workplace {
    let place = Workplace::new();
    let level = format!(
        "; {}\n######\n#@$ .#\n######\n\nSolution\nRR\n\n",
        "title ".repeat(250)
    );
    place.write("many.sok", level.repeat(LEVELS) + more);
    place
}

fn records(place: &Workplace, job: &str) -> usize {
    let text = fs::read_to_string(place.path(job).join("records.jsonl"));
    text.map_or(0, |text| text.lines().count())
}

/// Reads nothing before the process has ended.
fn terminate(running: &mut Running) {
    running.signal(Signal::TERM);
    wait_until(|| running.0.try_wait().unwrap().is_some());
    assert_eq!(running.0.wait().unwrap().code(), Some(143));
}

#[test]
fn the_job_ends_at_its_limit_and_a_late_reader_gets_every_line() {
    let place = with_many(DEEP);
    let running = place.start("solve many.sok --job job --threads 1 --time-limit 0.3s");
    let last = format!("job/level-{}/checkpoint", LEVELS + 3);
    wait_until(|| place.path(&last).exists());
    assert_eq!(running.end().expect(4).lines.len(), LEVELS + 3);
}

#[test]
fn a_signal_ends_the_run_whichever_stream_is_stalled() {
    let invalid = "######\n#@$$.#\n######\n\n".repeat(1500);
    for setup in ["true", "exec >out.txt", "exec 2>&1"] {
        let place = with_many(&format!("{invalid}{DEEP}"));
        let words = "solve many.sok --job job --threads 1 --checkpoint-every 0.05s";
        let mut running = place.start_after(setup, words);
        wait_until(|| {
            place
                .path(format!("job/level-{}/checkpoint", LEVELS + 1501))
                .exists()
        });
        terminate(&mut running);
        assert_eq!(records(&place, "job"), LEVELS);
    }
}

#[test]
fn a_run_without_a_job_keeps_a_folder_for_what_was_not_printed() {
    let place = with_many("");
    let mut running = place.start("solve many.sok");
    let folder = || {
        let entries = fs::read_dir(place.path("cache/sokodeep/jobs")).ok()?;
        let mut paths = entries.flatten().map(|entry| entry.path());
        Some(paths.find(|path| path.is_dir())?.to_str()?.to_owned())
    };
    wait_until(|| folder().is_some_and(|job| records(&place, &job) == LEVELS));
    terminate(&mut running);
    let resumed = place.run(&format!("resume {}", folder().unwrap()));
    assert_eq!(resumed.column("status"), ["optimal"; LEVELS]);
}

#[test]
fn optimize_writes_its_output() {
    let place = with_many("");
    let words = "optimize many.sok --optimize-moves --output out.sok --json";
    let mut command = crate::common::command(&words.split(' ').collect::<Vec<_>>());
    command
        .current_dir(place.path(""))
        .env("XDG_CACHE_HOME", place.path("cache"));
    let mut running = Running(command.spawn().unwrap());
    wait_until(|| place.path("out.sok").exists());
    terminate(&mut running);
    assert_eq!(place.read("out.sok").matches("#@$ .#").count(), LEVELS);
}

#[test]
fn a_signal_ends_the_wait_for_an_output_that_is_a_pipe() {
    let place = with_many("");
    let words = "solve many.sok --job job --output pipe";
    let mut running = place.start_after("mkfifo pipe && exec >out.txt", words);
    wait_until(|| records(&place, "job") == LEVELS);
    let mut pipe = fs::File::open(place.path("pipe")).unwrap();
    pipe.read_exact(&mut [0]).unwrap();
    terminate(&mut running);
}
