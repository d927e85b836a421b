//! Signals and closed pipes end a run after a checkpoint.

use std::fs;

use crate::workplace::{DEEP, Running, STARTER, Workplace, wait_until};
use rustix::process::Signal;

const ENDLESS: &str = "solve deep.xsb --job job --threads 1";

/// Waits until the first level is being searched, which is long before a timed checkpoint.
fn searching(place: &Workplace, running: Running) -> Running {
    wait_until(|| {
        let bytes = fs::read(place.path("job/progress.json")).unwrap_or_default();
        let progress: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
        progress["lower_bound"].as_u64() > Some(1)
    });
    running
}

#[test]
fn each_signal_ends_the_run_after_a_checkpoint() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP, Signal::USR1] {
        // Tests that are run under nohup pass that on to what they start.
        if signal == Signal::HUP && is_hangup_ignored() {
            continue;
        }
        let place = Workplace::new();
        let running = searching(&place, place.start(ENDLESS));
        running.signal(signal);
        let ended = running.end().expect(128 + signal.as_raw());
        ended.says("sokodeep resume job");
        assert_eq!(ended.column("stop"), ["signal"; 3]);

        let saved = place.open_record("job", 1).unwrap();
        let resumed = place.run("resume job --level 1 --max-expanded 1").expect(4);
        assert!(ended.lines[0]["expanded"].as_u64() > Some(1));
        for field in ["expanded", "lower_bound", "stored"] {
            assert_eq!(saved[field], ended.lines[0][field]);
            // A merge that was under way is finished whatever the limit on work.
            assert!(resumed.lines[0][field].as_u64() >= saved[field].as_u64());
        }
    }
}

fn is_hangup_ignored() -> bool {
    let mut shell = std::process::Command::new("sh");
    let status = shell.args(["-c", "kill -HUP $$"]).status();
    status.unwrap().success()
}

#[test]
fn a_second_interrupt_ends_a_run_that_cannot_finish() {
    let place = Workplace::new();
    // Nobody reads this pipe, so writing the output waits for ever.
    let words = format!("{ENDLESS} --output pipe");
    let mut running = searching(&place, place.start_after("mkfifo pipe", &words));
    running.signal(Signal::INT);
    place.wait_for_checkpoint("job");
    wait_until(|| !place.path("job/progress.json").exists());
    assert!(running.0.try_wait().unwrap().is_none());
    running.signal(Signal::INT);
    running.end().expect(130);
    place.run("resume job --max-expanded 1").expect(4);
}

#[test]
fn under_nohup_a_hangup_is_ignored() {
    let place = Workplace::new();
    let words = format!("{ENDLESS} --checkpoint-every 0.05s");
    let running = place.start_after("trap '' HUP", &words);
    place.wait_for_checkpoint("job");
    running.signal(Signal::HUP);
    // A run that heeded it would write two more checkpoints at most.
    for _ in 0..4 {
        let before = place.open_record("job", 1);
        wait_until(|| place.open_record("job", 1) != before);
    }
    running.signal(Signal::TERM);
    running.end().expect(143);
}

#[test]
fn a_closed_pipe_ends_the_run_and_loses_nothing() {
    let place = Workplace::new();
    place.write("all.xsb", format!("{STARTER}\n{DEEP}"));
    // The shell waits at the gate until both pipes have lost their reader.
    let gate = "until [ -e gate ]; do sleep 0.01; done";
    let mut running = place.start_after(gate, "solve all.xsb --job job --threads 1");
    drop((running.0.stdout.take(), running.0.stderr.take()));
    place.write("gate", "");
    wait_until(|| running.0.try_wait().unwrap().is_some());
    assert_eq!(running.0.wait().unwrap().code(), Some(141));
    assert_eq!(place.record("job", 1)["status"], "optimal");
    assert!(place.read("job/best.sok").contains("(sokodeep)"));
    place.run("resume job --level 1-8").expect(0);
}

fn kept_folders(place: &Workplace) -> Vec<String> {
    let entries = fs::read_dir(place.path("cache/sokodeep/jobs"));
    let paths = entries.into_iter().flatten().flatten();
    paths
        .map(|entry| entry.path().to_str().unwrap().to_owned())
        .collect()
}

#[test]
fn an_interrupted_long_run_keeps_its_folder_and_says_how_to_go_on() {
    let place = Workplace::new();
    let running = place.start("solve deep.xsb --threads 1 --checkpoint-every 0.05s");
    wait_until(|| !kept_folders(&place).is_empty());
    let folder = kept_folders(&place).remove(0);
    let bound = |record: serde_json::Value| record["lower_bound"].as_u64();
    wait_until(|| place.open_record(&folder, 1).and_then(bound) > Some(3));
    running.signal(Signal::INT);
    let ended = running.end().expect(130);
    ended.says("sokodeep resume ");
    ended.says(&folder);

    fs::rename(folder, place.path("job")).unwrap();
    let resumed = place.run("resume job --max-expanded 1").expect(4);
    assert!(resumed.lines[0]["stored"].as_u64() >= ended.lines[0]["stored"].as_u64());
}

#[test]
fn a_run_that_ends_by_itself_leaves_no_folder() {
    let place = Workplace::new();
    let words = "solve deep.xsb --level 1 --max-expanded 20000 --checkpoint-every 0.001s";
    place.run(words).expect(4);
    assert!(place.path("cache/sokodeep/jobs").exists());
    assert_eq!(kept_folders(&place), [""; 0]);
}
