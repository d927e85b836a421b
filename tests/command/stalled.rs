//! A reader that stalls holds up no commit, limit or signal.

use std::fs;
use std::io::Read;

use rustix::process::Signal;

use crate::common::levels::HARD;
use crate::common::sandbox::Sandbox;
use crate::common::{Running, wait_until};

/// Their results are more than a pipe and the memory behind it hold.
const LEVELS: usize = 400;
const ENDLESS: &str = "solve many.sok --config plain-bfs --job job --threads 1 --json";

fn with_many(more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let level = format!(
        "; {}\n######\n#@$ .#\n######\n\nSolution\nRR\n\n",
        "title ".repeat(250)
    );
    sandbox.write("many.sok", &(level.repeat(LEVELS) + more));
    sandbox
}

fn records(sandbox: &Sandbox, job: &str) -> usize {
    let text = fs::read_to_string(sandbox.path(job).join("records.jsonl"));
    text.map_or(0, |text| text.lines().count())
}

/// Reads nothing before the process has ended.
fn terminate(running: Running) {
    running.signal(Signal::TERM);
    assert_eq!(running.wait(), 143);
}

#[test]
fn the_job_ends_at_its_limit_and_a_late_reader_gets_every_line() {
    let sandbox = with_many(&HARD.repeat(3));
    let running = sandbox.start(&format!("{ENDLESS} --time-limit 0.3s"));
    let last = format!("job/level-{}/checkpoint", LEVELS + 3);
    wait_until(|| sandbox.path(&last).exists());
    assert_eq!(running.end().expect(4).json().len(), LEVELS + 3);
}

#[test]
fn a_signal_ends_the_run_whichever_stream_is_stalled() {
    let invalid = "######\n#@$$.#\n######\n\n".repeat(1500);
    for setup in ["true", "exec >out.txt", "exec 2>&1"] {
        let sandbox = with_many(&format!("{invalid}{HARD}"));
        let line = format!("{ENDLESS} --checkpoint-every 0.05s");
        let running = sandbox.start_after(setup, &line);
        wait_until(|| {
            sandbox
                .path(format!("job/level-{}/checkpoint", LEVELS + 1501))
                .exists()
        });
        terminate(running);
        assert_eq!(records(&sandbox, "job"), LEVELS);
    }
}

#[test]
fn a_run_without_a_job_keeps_a_folder_for_what_was_not_printed() {
    let sandbox = with_many("");
    let running = sandbox.start("solve many.sok --json");
    let folder = || {
        let mut paths = sandbox.cached_jobs().into_iter();
        paths.find(|path| sandbox.path(path).is_dir())
    };
    wait_until(|| folder().is_some_and(|job| records(&sandbox, &job) == LEVELS));
    terminate(running);
    let resumed = sandbox.run(&format!("resume {} --json", folder().unwrap()));
    assert_eq!(resumed.column("status"), ["optimal"; LEVELS]);
}

#[test]
fn optimize_writes_its_output() {
    let sandbox = with_many("");
    let running = sandbox.start("optimize many.sok --optimize-moves --output out.sok --json");
    wait_until(|| sandbox.path("out.sok").exists());
    terminate(running);
    assert_eq!(sandbox.read("out.sok").matches("#@$ .#").count(), LEVELS);
}

#[test]
fn a_signal_ends_the_wait_for_an_output_that_is_a_pipe() {
    let sandbox = with_many("");
    let line = "solve many.sok --job job --output pipe --json";
    let running = sandbox.start_after("mkfifo pipe && exec >out.txt", line);
    wait_until(|| records(&sandbox, "job") == LEVELS);
    let mut pipe = fs::File::open(sandbox.path("pipe")).unwrap();
    pipe.read_exact(&mut [0]).unwrap();
    terminate(running);
}
