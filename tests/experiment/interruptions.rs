//! Signals and kills, of the runner and of a run: nothing is lost, and nothing repeated.

use super::common::Running;
use super::common::job::{assert_bounds_kept, expanded};
use super::common::levels::{EASY, HARD, UNSOLVABLE};
use super::*;

fn one_at_a_time(more: &str) -> String {
    let settings = format!("threads = 1, memory = '64M', checkpoint-every = '50ms', {more}");
    format!("parallel = 1\n[[variant]]\nname = 'a'\nsettings = {{ {settings} }}")
}

fn job_of(sandbox: &Sandbox, index: usize) -> String {
    format!("{}/job", run_folders(sandbox)[index].display())
}

/// Starts a runner, and gives it with the process of a run, once that has committed some work.
fn start_until_checkpoint(sandbox: &Sandbox, job: &str) -> (Running, u32) {
    let runner = sandbox.start(RUN);
    sandbox.wait_for_work(job, 0);
    let holder = sandbox.read(&format!("{job}/sokodeep.lock"));
    (runner, holder.split(' ').nth(1).unwrap().parse().unwrap())
}

/// Gives the endless runs a limit of a little more work than `job` has done, and returns it.
fn limit_work(sandbox: &Sandbox, job: &str, more: &str) -> u64 {
    let status = sandbox.run(&format!("status {job} --json"));
    let limit = expanded(&status.only()) + 1000;
    let endless = run_folders(sandbox);
    rewrite(
        sandbox,
        &one_at_a_time(&format!("{more} max-expanded = {limit}")),
    );
    // A run's folder is named after its settings.
    for (from, to) in endless.iter().zip(run_folders(sandbox)) {
        if from.exists() {
            fs::rename(from, to).unwrap();
        }
    }
    limit
}

#[test]
fn a_killed_runner_takes_its_runs_along_and_the_next_goes_on() {
    // Only the plain search is the same after a resume.
    let plain = "rounds = false,";
    let sandbox = experiment(&[EASY, HARD, UNSOLVABLE].concat(), &one_at_a_time(plain));
    let job = job_of(&sandbox, 1);
    let (runner, worker) = start_until_checkpoint(&sandbox, &job);
    runner.end_with(Signal::KILL).expect(-9);
    wait_for_end_of(worker);
    assert_eq!(settled_states(&sandbox), ["finished", "partial", "waiting"]);
    let first = results(&sandbox).remove(0);

    let limit = limit_work(&sandbox, &job, plain);
    assert!(run(&sandbox, 0).contains("3 finished, 0 failed, 0 left; made 2 runs"));
    let results = results(&sandbox);
    assert_eq!(results[0], first);
    assert_eq!(results[1]["resumes"], 1);
    let line = format!("solve hard.xsb --json --set rounds=false --max-expanded {limit}");
    let alone = sandbox.run(&line).only();
    for field in ["lower_bound", "stored"] {
        assert_eq!(results[1][field], alone[field]);
    }
    let expanded = |side: &str| results[1]["expanded"][side].as_u64().unwrap();
    assert_eq!(expanded("forward") + expanded("backward"), limit);
    assert!(!run_folders(&sandbox)[1].join("job").exists());
}

#[test]
fn a_killed_run_fails_alone_and_is_resumed() {
    // The default search, which choose-best keeps from ending however good its bounds are.
    let endless = "choose-best = true,";
    let sandbox = experiment(&[HARD, EASY].concat(), &one_at_a_time(endless));
    let job = job_of(&sandbox, 0);
    let (runner, worker) = start_until_checkpoint(&sandbox, &job);
    signal(worker, Signal::KILL);
    runner.end().expect(1);
    assert_eq!(status(&sandbox, "state"), ["failed", "finished"]);
    let page = sandbox.run("experiment status e.toml").stdout;
    assert!(page.contains("SIGKILL"), "{page}");
    let saved = sandbox.run(&format!("status {job} --json")).only();

    limit_work(&sandbox, &job, endless);
    assert!(run(&sandbox, 0).contains("made 1 run "));
    let result = results(&sandbox).remove(0);
    assert_eq!(result["stop"], "work");
    assert_eq!(result["resumes"], 1);
    assert_bounds_kept(&saved, &result);
}

#[test]
fn the_time_limit_counts_over_all_resumes() {
    let sandbox = experiment(HARD, &one_at_a_time("rounds = false, time-limit = '2s'"));
    let job = job_of(&sandbox, 0);
    let seconds = || sandbox.open_record(&job, 1)?["seconds"].as_f64();
    // Each try ends at its first commit after half a second, so the sum of them ends the run.
    let mut tries = 0;
    while status(&sandbox, "state") != ["finished"] {
        assert!(tries < 6, "each try gets the whole limit");
        let enough = seconds().unwrap_or_default() + 0.5;
        let mut runner = sandbox.start(RUN);
        common::wait_until(|| seconds() > Some(enough) || runner.has_ended());
        let ended = runner.end_with(Signal::TERM);
        assert!(matches!(ended.status, 0 | 143), "{ended:?}");
        assert_ne!(status(&sandbox, "state"), ["failed"]);
        tries += 1;
    }
    let result = results(&sandbox).remove(0);
    assert_eq!(result["stop"], "time");
    assert_eq!(result["resumes"], tries - 1);
    assert!(result["wall_seconds"].as_f64() >= Some(2.0));
}
