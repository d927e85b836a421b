//! What a run records, and which runs are made.

use super::common::levels::{EASY, HARD, INVALID, SOLVED, UNSOLVABLE};
use super::*;

#[test]
fn every_kind_of_level_gets_its_result_and_leaves_no_tables() {
    let numbered =
        "; Numbered\n#######\n#@$ . #\n# $ . #\n#######\nboxorder: 1 2\ngoalorder: 2 1\n\n";
    let levels = [EASY, SOLVED, UNSOLVABLE, INVALID, numbered, HARD].concat();
    let settings = "settings = { max-expanded = 30000, checkpoint-every = '1ms' }";
    let sandbox = experiment(&levels, &format!("[[variant]]\nname = 'a'\n{settings}"));
    run(&sandbox, 2);
    let alone = sandbox
        .run("solve set.xsb --json --max-expanded 30000")
        .json();
    let results = results(&sandbox);
    assert_eq!(results.len(), 6);
    for (ours, theirs) in results.iter().zip(alone) {
        for field in ["status", "solution", "pushes", "lower_bound", "stop"] {
            assert_eq!(ours[field], theirs[field], "{field} of {}", theirs["title"]);
        }
    }
    assert!(
        results[3]["error"]
            .as_str()
            .unwrap()
            .contains("set.xsb: level 4")
    );
    let stopped = &results[5];
    assert_eq!(stopped["settings"]["max-expanded"], "30000");
    assert_eq!(stopped["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(stopped["layers"]["forward"][0], 1);
    for field in [
        "/wall_seconds",
        "/cpu_seconds",
        "/peak_memory_bytes",
        "/bytes_written",
        "/expanded/backward",
        "/machine/cores",
    ] {
        assert!(
            stopped.pointer(field).unwrap().as_f64() > Some(0.0),
            "{field}"
        );
    }
    assert!(
        run_folders(&sandbox)
            .iter()
            .all(|folder| !folder.join("job").exists())
    );
    assert_eq!(sandbox.left_in_cache(), 0);
}

#[test]
fn only_new_work_is_run() {
    let twins = "[[variant]]\nname = 'a'\n[[variant]]\nname = 'same as a'\n";
    let sandbox = experiment(&[EASY, UNSOLVABLE, EASY].concat(), twins);
    assert!(run(&sandbox, 0).contains("6 finished, 0 failed, 0 left; made 2 runs"));
    let other_grant = sandbox.run("experiment run e.toml --cores 1 --memory 99M");
    assert!(other_grant.stdout.contains("made 0 runs"));
    rewrite(&sandbox, &format!("{twins}settings.freeze = false"));
    assert_eq!(status(&sandbox, "state")[..2], ["finished", "waiting"]);
    assert!(run(&sandbox, 0).contains("6 finished, 0 failed, 0 left; made 2 runs"));
}

#[test]
fn two_runners_make_each_run_once() {
    let sandbox = experiment(EASY, "repeats = 30\n[[variant]]\nname = 'a'");
    let runners = [(); 2].map(|()| sandbox.command(RUN).spawn().unwrap());
    let made = runners.map(|runner| {
        let line = String::from_utf8(runner.wait_with_output().unwrap().stdout).unwrap();
        let mut words = line.split(' ').skip_while(|&word| word != "made");
        words.nth(1).unwrap().parse::<u32>().unwrap()
    });
    assert_eq!(made[0] + made[1], 30);
    assert_eq!(status(&sandbox, "status"), ["optimal"; 30]);
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    let sandbox = experiment(
        INVALID,
        "name = \"\\u001b[2J\"\n[[variant]]\nname = \"\\u001b[2J\"",
    );
    for line in [
        "experiment run e.toml --dry-run",
        RUN,
        "experiment status e.toml",
    ] {
        let run = sandbox.run(line);
        let shown = run.stdout + &run.stderr;
        assert!(shown.contains("[2J") && !shown.contains('\x1b'), "{shown}");
    }
}
