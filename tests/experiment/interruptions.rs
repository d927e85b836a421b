//! Signals and kills, of the runner and of a run: nothing is lost, and nothing repeated.

use std::process::Child;

use super::common::levels::{EASY, HARD, UNSOLVABLE};
use super::*;

fn one_at_a_time(levels: &str, limit: &str) -> Sandbox {
    let settings =
        format!("settings = {{ rounds = false, threads = 1, checkpoint-every = '50ms', {limit} }}");
    experiment(
        levels,
        &format!("parallel = 1\n[[variant]]\nname = 'a'\n{settings}"),
    )
}

/// Starts a runner, and gives it with the process of a run, once that has a checkpoint.
fn start_until_checkpoint(sandbox: &Sandbox, index: usize) -> (Child, u32) {
    let job = run_folders(sandbox)[index].join("job");
    let runner = sandbox.command(RUN).spawn().unwrap();
    let worker = wait_for("checkpoint", || {
        fs::metadata(job.join("level-1/checkpoint")).ok()?;
        let holder = fs::read_to_string(job.join("sokodeep.lock")).ok()?;
        holder.split(' ').nth(1)?.parse().ok()
    });
    (runner, worker)
}

#[test]
fn a_killed_runner_takes_its_runs_along_and_the_next_goes_on() {
    let sandbox = one_at_a_time(&[EASY, HARD, UNSOLVABLE].concat(), "memory = '64M'");
    let (mut runner, worker) = start_until_checkpoint(&sandbox, 1);
    signal(runner.id(), Signal::KILL);
    runner.wait().unwrap();
    wait_for_end_of(worker);
    assert_eq!(settled_states(&sandbox), ["finished", "partial", "waiting"]);
    let first = results(&sandbox).remove(0);

    assert!(run(&sandbox, 0).contains("3 finished, 0 failed, 0 left; made 2 runs"));
    let (results, alone) = (
        results(&sandbox),
        sandbox
            .run("solve showcase.xsb --json --set rounds=false")
            .only(),
    );
    assert_eq!(results[0], first);
    assert_eq!(results[1]["resumes"], 1);
    assert_eq!(results[1]["solution"], alone["solution"]);
    let expanded = |side: &str| results[1]["expanded"][side].as_u64().unwrap();
    assert_eq!(
        expanded("forward") + expanded("backward"),
        alone["expanded"]
    );
    assert!(!run_folders(&sandbox)[1].join("job").exists());
}

#[test]
fn a_killed_run_fails_alone_and_is_resumed() {
    let sandbox = one_at_a_time(&[HARD, EASY].concat(), "memory = '64M'");
    let (runner, worker) = start_until_checkpoint(&sandbox, 0);
    signal(worker, Signal::KILL);
    assert_eq!(runner.wait_with_output().unwrap().status.code(), Some(1));
    assert_eq!(status(&sandbox, "state"), ["failed", "finished"]);
    assert!(
        sandbox
            .run("experiment status e.toml")
            .stdout
            .contains("SIGKILL")
    );

    assert!(run(&sandbox, 0).contains("made 1 run "));
    assert_eq!(results(&sandbox)[0]["status"], "optimal");
}

#[test]
fn the_time_limit_counts_over_all_resumes() {
    let sandbox = one_at_a_time(include_str!("../../levels/deep.xsb"), "time-limit = '2s'");
    sandbox.write("e.toml", &(sandbox.read("e.toml") + "levels = 1\n"));
    // No try gets the whole limit, so only their sum can end the run.
    let mut tries = 0;
    while status(&sandbox, "state") != ["finished"] {
        tries += 1;
        assert!(tries < 30);
        let runner = sandbox.command(RUN).spawn().unwrap();
        let has_started = |state: &Value| state == "running" || state == "finished";
        wait_for("start", || {
            status(&sandbox, "state").pop().filter(has_started)
        });
        std::thread::sleep(Duration::from_millis(800));
        signal(runner.id(), Signal::TERM);
        let code = runner.wait_with_output().unwrap().status.code();
        assert!(matches!(code, Some(0 | 143)), "{code:?}");
        assert_ne!(status(&sandbox, "state"), ["failed"]);
    }
    let result = results(&sandbox).remove(0);
    assert_eq!(result["stop"], "time");
    assert!(result["resumes"].as_u64() >= Some(1));
    assert!(result["wall_seconds"].as_f64() >= Some(2.0));
}
