//! Signals and closed pipes end a run after a checkpoint.

use std::fs;

use crate::common::job::{assert_bounds_kept, expanded};
use crate::common::levels::{HARD, NO_END, STARTER};
use crate::common::sandbox::Sandbox;
use crate::common::{Running, wait_for, wait_until};
use rustix::process::Signal;

const ENDLESS: &str = "solve hard.xsb --config plain-bfs --job job --threads 1 --json";

/// Waits until the first level is being searched, which is long before a timed checkpoint.
fn searching(sandbox: &Sandbox, running: Running) -> Running {
    sandbox.repeat_until("status job --level 1 --json", |line| expanded(line) > 1);
    running
}

#[test]
fn each_signal_ends_the_run_after_a_checkpoint() {
    for (signal, settings) in [
        (Signal::INT, NO_END),
        (Signal::TERM, &format!("{NO_END} --set patience=0")),
        (Signal::HUP, NO_END),
        (Signal::USR1, "--config plain-bfs"),
    ] {
        // Tests that are run under nohup pass that on to what they start.
        if signal == Signal::HUP && is_hangup_ignored() {
            continue;
        }
        let sandbox = Sandbox::new();
        sandbox.write("hard.xsb", &HARD.repeat(3));
        let line = format!("solve hard.xsb --job job --threads 1 --json {settings}");
        let running = searching(&sandbox, sandbox.start(&line));
        let ended = running.end_with(signal).expect(128 + signal.as_raw());
        ended.says("sokodeep resume job");
        assert_eq!(ended.column("stop"), ["signal"; 3]);

        let printed = &ended.json()[0];
        assert!(expanded(printed) > 1);
        let saved = sandbox.open_record("job", 1).unwrap();
        let resumed = sandbox.run("resume job --level 1 --max-expanded 1 --json");
        let resumed = resumed.expect(4).only();
        for field in ["expanded", "lower_bound", "stored"] {
            assert_eq!(saved[field], printed[field]);
            // A merge that was under way is finished whatever the limit on work.
            assert!(resumed[field].as_u64() >= saved[field].as_u64(), "{field}");
        }
        assert_bounds_kept(printed, &resumed);
    }
}

fn is_hangup_ignored() -> bool {
    let mut shell = std::process::Command::new("sh");
    let status = shell.args(["-c", "kill -HUP $$"]).status();
    status.unwrap().success()
}

#[test]
fn a_second_interrupt_ends_a_run_that_cannot_finish() {
    let sandbox = Sandbox::new();
    // Nobody reads this pipe, so writing the output waits for ever.
    let line = format!("{ENDLESS} --output pipe");
    let mut running = searching(&sandbox, sandbox.start_after("mkfifo pipe", &line));
    running.signal(Signal::INT);
    wait_until(|| sandbox.path("job/level-1/checkpoint").exists());
    wait_until(|| !sandbox.path("job/progress.json").exists());
    assert!(!running.has_ended());
    running.end_with(Signal::INT).expect(130);
    sandbox.run("resume job --max-expanded 1").expect(4);
}

#[test]
fn under_nohup_a_hangup_is_ignored() {
    let sandbox = Sandbox::new();
    let line = format!("{ENDLESS} --checkpoint-every 0.05s");
    let running = sandbox.start_after("trap '' HUP", &line);
    sandbox.wait_for_work("job", 0);
    running.signal(Signal::HUP);
    // A run that heeded it would write two more checkpoints at most.
    for _ in 0..4 {
        let before = sandbox.open_record("job", 1);
        wait_until(|| sandbox.open_record("job", 1) != before);
    }
    running.end_with(Signal::TERM).expect(143);
}

#[test]
fn a_closed_pipe_ends_the_run_and_loses_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("all.xsb", &[STARTER, HARD].concat());
    // The shell waits at the gate until both pipes have lost their reader.
    let gate = "until [ -e gate ]; do sleep 0.01; done";
    let mut running = sandbox.start_after(
        gate,
        "solve all.xsb --config plain-bfs --job job --threads 1",
    );
    drop((running.0.stdout.take(), running.0.stderr.take()));
    sandbox.write("gate", "");
    assert_eq!(running.wait(), 141);
    assert_eq!(sandbox.record("job", 1)["status"], "optimal");
    assert!(sandbox.read("job/best.sok").contains("(sokodeep)"));
    sandbox.run("resume job --level 1-8").expect(0);
}

#[test]
fn an_interrupted_long_run_keeps_its_folder_and_says_how_to_go_on() {
    let sandbox = Sandbox::new();
    let line = "solve hard.xsb --config plain-bfs --threads 1 --checkpoint-every 0.05s --json";
    let running = sandbox.start(line);
    let folder = wait_for(|| sandbox.cached_jobs().pop());
    sandbox.wait_for_work(&folder, 0);
    let ended = running.end_with(Signal::INT).expect(130);
    ended.says("sokodeep resume ");
    ended.says(&folder);

    fs::rename(folder, sandbox.path("job")).unwrap();
    let resumed = sandbox.run("resume job --max-expanded 1 --json").expect(4);
    assert!(resumed.only()["stored"].as_u64() >= ended.only()["stored"].as_u64());
}

#[test]
fn a_run_that_ends_by_itself_leaves_no_folder() {
    let sandbox = Sandbox::new();
    let line = "solve hard.xsb --config plain-bfs --max-expanded 20000 --checkpoint-every 0.001s";
    sandbox.run(line).expect(4);
    assert!(sandbox.path("cache/sokodeep/jobs").exists());
    assert_eq!(sandbox.cached_jobs(), [""; 0]);
}
