//! A job that is killed again and again loses nothing that it had committed.
//!
//! Each kill waits for a commit, so none depends on the solver's speed. The tests on the hard level
//! are sure to kill a search, since theirs have no end. The others check the answer that a job ends
//! with.

use std::time::Duration;

use fastrand::Rng;
use rustix::process::Signal;
use serde_json::Value;

use crate::common::job::{assert_bounds_kept, expanded, findings};
use crate::common::levels::{NO_END, SHOWCASE_PUSHES};
use crate::common::sandbox::Sandbox;
use crate::common::{Run, Running, wait_until};
use crate::resume::{PLAIN_JOB, UNDISTURBED};

const OFTEN: &str = "--checkpoint-every 0.02s";

/// The pause spreads the kills over the time between two commits.
fn kill_soon(running: Running, rng: &mut Rng) -> Run {
    std::thread::sleep(Duration::from_micros(rng.u64(..25_000)));
    running.end_with(Signal::KILL)
}

/// Kills the job in `job` after new commits, again and again, until it ends by itself.
pub fn kill_to_the_end(sandbox: &Sandbox, mut line: impl FnMut(&mut Rng) -> String) -> Run {
    let mut rng = Rng::with_seed(1);
    let record = || sandbox.open_record("job", 1);
    let mut commits = 0;
    let mut committed = None;
    loop {
        let mut running = sandbox.start(&line(&mut rng));
        // Lives grow longer, so that work which no checkpoint holds gets done too.
        commits += 1 + commits / 2;
        for _ in 0..commits {
            let last = record();
            wait_until(|| record() != last || running.has_ended());
        }
        let ended = kill_soon(running, &mut rng);
        let now = sandbox.run("status job --json").expect(0).only();
        if let Some(before) = committed.replace(now.clone()) {
            assert_bounds_kept(&before, &now);
        }
        if ended.status != -9 {
            return ended.expect(0);
        }
    }
}

#[test]
fn the_plain_search_ends_as_an_undisturbed_one() {
    let sandbox = Sandbox::new();
    let line = format!("{PLAIN_JOB} {OFTEN} --memory 40M --threads 2 --json");
    let ended = kill_to_the_end(&sandbox, |_| line.clone());
    assert_eq!(ended.column("pushes"), [SHOWCASE_PUSHES]);
    assert_eq!(findings(&sandbox.record("job", 1)), findings(&UNDISTURBED));
    assert!(!sandbox.path("job/level-1").exists());
}

#[test]
fn the_default_search_ends_with_the_fewest_pushes() {
    let line = format!("solve showcase.xsb --job job --json {OFTEN}");
    let result = kill_to_the_end(&Sandbox::new(), |_| line.clone()).only();
    assert_eq!(result["status"], "optimal");
    assert_eq!(result["pushes"], SHOWCASE_PUSHES);
}

#[test]
fn rounds_end_with_the_fewest_pushes_however_they_are_steered() {
    let solve = "solve showcase.xsb --job job --json --set patience=0 --set finder-share=0";
    let ended = kill_to_the_end(&Sandbox::new(), |rng| {
        let bound = rng.choice(["auto", "111", "115", "125"]).unwrap();
        format!("{solve} {OFTEN} --set round-bound={bound}")
    });
    assert_eq!(ended.column("pushes"), [SHOWCASE_PUSHES]);
}

#[test]
fn the_plain_search_has_the_same_layers_after_the_same_work() {
    let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(2));
    let solve = "solve hard.xsb --config plain-bfs --memory 40M --threads 2";
    let mut work = 0;
    for _ in 0..6 {
        let running = sandbox.start(&format!("{solve} --job job {OFTEN}"));
        sandbox.wait_for_work("job", work);
        kill_soon(running, &mut rng).expect(-9);
        work = expanded(&sandbox.run("status job --json").only());
    }
    let [killed, undisturbed] = ["job", "undisturbed"].map(|job| {
        let line = format!("{solve} --job {job} --max-expanded {}", work + 1000);
        sandbox.run(&line).expect(4);
        findings(&sandbox.open_record(job, 1).unwrap())
    });
    assert_eq!(killed, undisturbed);
}

#[test]
fn the_default_search_keeps_its_bounds_at_every_stage() {
    let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(3));
    let stages: [fn(&Value) -> bool; 3] = [
        |record| expanded(record) > 0,
        |record| record["open_round"].is_object(),
        |record| record["solution"].is_string(),
    ];
    let line = format!("solve hard.xsb {NO_END} --job job --checkpoint-every 0.05s");
    for is_reached in stages.into_iter().flat_map(|stage| [stage; 2]) {
        let last = sandbox.open_record("job", 1);
        let running = sandbox.start(&line);
        let is_new = |record: &Value| Some(record) != last.as_ref();
        let seen = sandbox.wait_for_commit("job", |record| is_new(record) && is_reached(record));
        kill_soon(running, &mut rng).expect(-9);
        let resumed = sandbox.run("resume job --max-expanded 1 --json").expect(4);
        assert_bounds_kept(&seen, &resumed.only());
        assert!(expanded(&resumed.only()) >= expanded(&seen));
        sandbox.run("status job --check").expect(0);
    }
    sandbox.run("verify job/best.sok").expect(0);
}
