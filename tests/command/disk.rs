//! A job stays under `--disk`, and stops cleanly there or on a disk that is really full.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use rustix::process::Signal;
use serde_json::Value;

use crate::common::job::{assert_bounds_kept, expanded};
use crate::common::levels::{DEEP, HARD, NO_END, SHOWCASE_PUSHES, STARTER};
use crate::common::sandbox::{PROGRAM, Sandbox, below};
use crate::common::{Run, wait_until};

const KIB: u64 = 1 << 10;

/// What `job` takes in blocks of 4 KiB. Files that went during the count are left out, so that all
/// those counted were there at one moment.
fn job_size(sandbox: &Sandbox) -> u64 {
    let mut paths = below(&sandbox.path("job"));
    paths.push(sandbox.path("job"));
    let found: Vec<_> = paths.iter().map(fs::metadata).collect();
    let still_there = paths.iter().zip(found).filter_map(|(path, found)| {
        let (found, again) = (found.ok()?, fs::metadata(path).ok()?);
        (found.ino() == again.ino()).then(|| found.len().min(again.len()))
    });
    still_there.map(|bytes| bytes.next_multiple_of(4096)).sum()
}

/// Runs the command, and gives the largest size that `job` was seen to have.
fn run_watching(sandbox: &Sandbox, line: &str) -> (Run, u64) {
    std::thread::scope(|scope| {
        let run = scope.spawn(|| sandbox.run(line));
        let mut most = 0;
        wait_until(|| {
            let has_ended = run.is_finished();
            most = most.max(job_size(sandbox));
            has_ended
        });
        (run.join().unwrap(), most)
    })
}

#[track_caller]
fn assert_showcase_is_solved(sandbox: &Sandbox) {
    let ended = sandbox.run("resume job --disk 20M --checkpoint-every 1m --json");
    assert_eq!(ended.expect(0).column("pushes"), [SHOWCASE_PUSHES]);
}

/// With room enough, `job` is whole and does more work than it had done at `stopped`.
#[track_caller]
fn assert_goes_on(sandbox: &Sandbox, stopped: &Value) {
    sandbox.run("status job --check").expect(0);
    let more = expanded(stopped) + 1000;
    let line = format!("resume job --disk 20M --max-expanded {more} --json");
    let resumed = sandbox.run(&line).expect(4).only();
    assert_eq!(resumed["stop"], "work");
    assert_eq!(expanded(&resumed), more);
    assert_bounds_kept(stopped, &resumed);
}

#[test]
fn the_default_search_goes_on_under_a_limit_that_its_first_layers_outgrow() {
    let sandbox = Sandbox::new();
    let limits = "--disk 200K --checkpoint-every 0.05s";
    let running = sandbox.start(&format!(
        "solve hard.xsb {NO_END} --job job --json {limits}"
    ));
    let mut most = 0;
    wait_until(|| {
        most = most.max(job_size(&sandbox));
        let record = sandbox.open_record("job", 1).unwrap_or_default();
        // No plain search gets this deep.
        record["solution"].is_string() && record["lower_bound"].as_u64() > Some(200)
    });
    assert!(most <= 200 * KIB, "{most}");
    let stopped = running.end_with(Signal::TERM).expect(143).only();
    assert_goes_on(&sandbox, &stopped);
}

#[test]
fn the_plain_search_stays_under_the_limit_and_goes_on_with_more_room() {
    let sandbox = Sandbox::new();
    let mut bound = 0;
    for limit in [250, 500] {
        let solve = "solve showcase.xsb --config plain-bfs --job job --json";
        let line = format!("{solve} --checkpoint-every 0.01s --disk {limit}K");
        let (ended, most) = run_watching(&sandbox, &line);
        assert!((limit * KIB / 3..=limit * KIB).contains(&most), "{most}");
        ended.says("a larger --disk");
        assert_eq!(ended.expect(4).column("stop"), ["disk"]);
        let record = sandbox.open_record("job", 1).unwrap();
        let earlier = std::mem::replace(&mut bound, record["lower_bound"].as_u64().unwrap());
        assert!(bound > earlier);
    }
    assert_showcase_is_solved(&sandbox);
}

#[test]
fn the_cheapest_tables_go_and_their_bounds_stay() {
    let sandbox = Sandbox::new();
    let solve = |level: u64, expanded: u64, disk: u64| {
        let limits = format!("--level {level} --max-expanded {expanded} --disk {disk}");
        let line = format!("solve deep.xsb --config plain-bfs --job job --json {limits}");
        let (ended, most) = run_watching(&sandbox, &line);
        assert!(most <= disk, "{most}");
        assert_eq!(ended.column("stop"), ["work"]);
        ended.only()["lower_bound"].clone()
    };
    solve(1, 300_000, u64::from(u32::MAX));
    let bound = solve(2, 20_000, u64::from(u32::MAX));
    let limit = job_size(&sandbox) + 70 * KIB;
    solve(3, 1000, limit);

    let has_tables = |level| sandbox.open_record("job", level).is_some();
    assert_eq!([1, 2, 3].map(has_tables), [true, false, true]);
    assert_eq!(sandbox.record("job", 2)["lower_bound"], bound);
    assert_eq!(solve(2, 10, u64::from(u32::MAX)), bound);
}

#[test]
fn a_small_search_takes_its_room_from_stopped_levels() {
    let sandbox = Sandbox::new();
    sandbox.write("many.xsb", &DEEP.repeat(3));
    let line = "solve many.xsb --config plain-bfs --job job --json \
                --max-expanded 8000 --checkpoint-every 0.005s --disk 300K";
    let (ended, most) = run_watching(&sandbox, line);
    assert_eq!(ended.expect(4).column("stop"), ["work"; 9]);
    assert!(most <= 300 * KIB, "{most}");
    assert!(sandbox.open_record("job", 9).is_some());
}

#[test]
fn many_tiny_checkpoints_count_too() {
    let sandbox = Sandbox::new();
    sandbox.write("many.xsb", &HARD.repeat(24));
    let line = "solve many.xsb --job job --time-limit 0.000001s --disk 200K --json";
    let (ended, most) = run_watching(&sandbox, line);
    assert_eq!(ended.expect(4).column("stop"), ["time"; 24]);
    assert!(most <= 200 * KIB, "{most}");
}

#[test]
fn records_count_too() {
    let sandbox = Sandbox::new();
    sandbox.write("many.xsb", &STARTER.repeat(30));
    let (ended, most) = run_watching(&sandbox, "solve many.xsb --job job --disk 200K --json");
    assert!(most <= 200 * KIB, "{most}");
    // Levels that were solved ahead of their turn are reported, though they cannot be kept.
    assert_eq!(ended.json().len(), 240);
    assert_eq!(sandbox.record("job", 1)["status"], "optimal");
    sandbox.run("resume job --disk 10M --json").expect(0);
    assert_eq!(sandbox.read("job/records.jsonl").lines().count(), 240);
}

/// Starts a job, resumes it where its files cannot grow, and gives the result from before that.
fn meet_limit_on_file_size(sandbox: &Sandbox, search: &str) -> Value {
    let line = format!("solve {search} --job job --max-expanded 3000 --json");
    let saved = sandbox.run(&line).expect(4).only();
    // Too little for a manifest, and then too little for a checkpoint.
    for blocks in [0, 4] {
        let line = "resume job --max-expanded none --checkpoint-every 0.01s --json";
        let ended = sandbox.start_after(&format!("ulimit -f {blocks}"), line);
        let ended = ended.end().expect(4);
        ended.says("no room to write");
        assert_eq!(ended.column("stop"), ["disk"]);
        assert!(expanded(&ended.only()) >= 3000);
    }
    saved
}

#[test]
fn a_limit_on_file_size_is_a_full_disk() {
    let sandbox = Sandbox::new();
    meet_limit_on_file_size(&sandbox, "showcase.xsb --config plain-bfs");
    assert_showcase_is_solved(&sandbox);

    for settings in ["", "--set patience=0"] {
        let sandbox = Sandbox::new();
        let saved = meet_limit_on_file_size(&sandbox, &format!("hard.xsb {NO_END} {settings}"));
        assert_goes_on(&sandbox, &saved);
    }
}

/// Runs a search twice on a tiny disk, and copies its folder to `job`. False if mounting is not
/// permitted. The mount is private to the shell, and goes with it.
fn fill_small_disk(sandbox: &Sandbox, search: &str) -> bool {
    let on_small_disk = |script: &str| {
        let script =
            format!("mkdir -p small && mount -t tmpfs -o size=150k tmpfs small && {script}");
        let mut shell = Command::new("unshare");
        shell.args(["--map-root-user", "--mount", "sh", "-c", &script, PROGRAM]);
        sandbox.enter(shell).output()
    };
    if !on_small_disk("true").is_ok_and(|output| output.status.success()) {
        eprintln!("skipped: mounting is not permitted");
        return false;
    }
    let script = format!(
        r#"for run in 1 2; do
            "$0" solve {search} --job small/job --disk 1G --checkpoint-every 0.02s --json
            echo $?
        done && cp -r small/job job"#
    );
    let output = String::from_utf8(on_small_disk(&script).unwrap().stdout).unwrap();
    let lines: Vec<_> = output.lines().collect();
    assert_eq!(lines.len(), 4, "{output}");
    for run in lines.chunks(2) {
        assert!(run[0].contains(r#""stop":"disk""#), "{output}");
        assert_eq!(run[1], "4");
    }
    true
}

#[test]
fn a_job_on_a_really_full_disk_goes_on_elsewhere() {
    let sandbox = Sandbox::new();
    if fill_small_disk(&sandbox, "showcase.xsb --config plain-bfs") {
        assert_showcase_is_solved(&sandbox);
    }
    let sandbox = Sandbox::new();
    if fill_small_disk(&sandbox, &format!("hard.xsb {NO_END}")) {
        assert_goes_on(&sandbox, &sandbox.run("status job --json").only());
    }
}

#[test]
fn a_solution_that_a_full_disk_refuses_is_printed_and_not_called_kept() {
    let sandbox = Sandbox::new();
    sandbox
        .run("solve starter.xsb --job job --level 1-7 --json")
        .expect(0);
    // There is room for the manifest and the output, and none for another record.
    let line = "resume job --level 8 --time-limit 1m,2m --output 8.sok --json";
    let ended = sandbox.start_after("ulimit -f 8", line).end().expect(4);
    assert_eq!(ended.column("status"), ["optimal"]);
    ended.says("could not be saved");
    assert!(!ended.stderr.contains("the work is kept"), "{ended:?}");
    let result = ended.only();
    let solution = result["solution"].as_str().unwrap();
    assert!(sandbox.read("8.sok").replace('\n', "").contains(solution));
}
