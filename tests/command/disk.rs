//! A job stays under `--disk`, and stops cleanly there or on a disk that is really full.

use std::process::Command;

use crate::workplace::{DEEP, PROGRAM, SHOWCASE_PUSHES, STARTER, Workplace};

const KIB: u64 = 1 << 10;

#[test]
fn the_folder_stays_under_the_limit_and_goes_on_with_more_room() {
    let place = Workplace::new();
    let mut bound = 0;
    for limit in [250, 500] {
        let words =
            format!("solve showcase.xsb --job job --checkpoint-every 0.01s --disk {limit}K");
        let (ended, most) = place.run_watching(&words, "job");
        assert!((limit * KIB / 3..=limit * KIB).contains(&most), "{most}");
        ended.says("a larger --disk");
        assert_eq!(ended.expect(4).column("stop"), ["disk"]);
        let record = place.open_record("job", 1).unwrap();
        let earlier = std::mem::replace(&mut bound, record["lower_bound"].as_u64().unwrap());
        assert!(bound > earlier);
    }
    let ended = place.run("resume job --disk 20M").expect(0);
    assert_eq!(ended.column("pushes"), [SHOWCASE_PUSHES]);
}

#[test]
fn the_cheapest_tables_go_and_their_bounds_stay() {
    let place = Workplace::new();
    let solve = |level: u64, expanded: u64, disk: u64| {
        let limits = format!("--level {level} --max-expanded {expanded} --disk {disk}");
        let (ended, most) =
            place.run_watching(&format!("solve deep.xsb --job job {limits}"), "job");
        assert!(most <= disk, "{most}");
        assert_eq!(ended.column("stop"), ["work"]);
        ended.lines[0]["lower_bound"].clone()
    };
    solve(1, 300_000, u64::from(u32::MAX));
    let bound = solve(2, 20_000, u64::from(u32::MAX));
    let limit = place.size("job") + 70 * KIB;
    solve(3, 1000, limit);

    let has_tables = |level| place.open_record("job", level).is_some();
    assert_eq!([1, 2, 3].map(has_tables), [true, false, true]);
    assert_eq!(place.record("job", 2)["lower_bound"], bound);
    assert_eq!(solve(2, 10, u64::from(u32::MAX)), bound);
}

#[test]
fn a_small_search_takes_its_room_from_stopped_levels() {
    let place = Workplace::new();
    place.write("many.xsb", format!("{DEEP}\n").repeat(3));
    let words =
        "solve many.xsb --job job --max-expanded 8000 --checkpoint-every 0.005s --disk 300K";
    let (ended, most) = place.run_watching(words, "job");
    assert_eq!(ended.expect(4).column("stop"), ["work"; 9]);
    assert!(most <= 300 * KIB, "{most}");
    assert!(place.open_record("job", 9).is_some());
}

#[test]
fn many_tiny_checkpoints_count_too() {
    let place = Workplace::new();
    place.write("many.xsb", format!("{DEEP}\n").repeat(8));
    let words = "solve many.xsb --job job --time-limit 0.000001s --disk 200K";
    let (ended, most) = place.run_watching(words, "job");
    assert_eq!(ended.expect(4).column("stop"), ["time"; 24]);
    assert!(most <= 200 * KIB, "{most}");
}

#[test]
fn records_count_too() {
    let place = Workplace::new();
    place.write("many.xsb", format!("{STARTER}\n").repeat(30));
    let (ended, most) = place.run_watching("solve many.xsb --job job --disk 200K", "job");
    assert!(most <= 200 * KIB, "{most}");
    // Levels that were solved ahead of their turn are reported, though they cannot be kept.
    assert_eq!(ended.lines.len(), 240);
    assert_eq!(place.record("job", 1)["status"], "optimal");
    place.run("resume job --disk 10M").expect(0);
    assert_eq!(place.read("job/records.jsonl").lines().count(), 240);
}

#[test]
fn a_limit_on_file_size_is_a_full_disk() {
    let place = Workplace::new();
    let words = "solve showcase.xsb --job job --max-expanded 3000";
    place.run(words).expect(4);
    // Too little for a manifest, and then too little for a checkpoint.
    for blocks in [0, 4] {
        let words = "resume job --max-expanded none --checkpoint-every 0.01s";
        let ended = place.start_after(&format!("ulimit -f {blocks}"), words);
        let ended = ended.end().expect(4);
        ended.says("no room to write");
        assert_eq!(ended.column("stop"), ["disk"]);
        assert!(ended.lines[0]["expanded"].as_u64() >= Some(3000));
    }
    let ended = place.run("resume job --checkpoint-every 1m").expect(0);
    assert_eq!(ended.column("pushes"), [SHOWCASE_PUSHES]);
}

/// The mount is private to the shell, and goes with it.
#[test]
fn a_job_on_a_really_full_disk_goes_on_elsewhere() {
    let place = Workplace::new();
    let on_small_disk = |script: &str| {
        let script =
            format!("mkdir -p small && mount -t tmpfs -o size=300k tmpfs small && {script}");
        let mut shell = Command::new("unshare");
        shell.args(["--map-root-user", "--mount", "sh", "-c", &script, PROGRAM]);
        shell.env("XDG_CACHE_HOME", place.path("cache"));
        shell.current_dir(place.path("")).output()
    };
    if !on_small_disk("true").is_ok_and(|output| output.status.success()) {
        return eprintln!("skipped: mounting is not permitted");
    }
    let script = r#"for run in 1 2; do
            "$0" solve showcase.xsb --job small/job --disk 1G --checkpoint-every 0.02s --json
            echo $?
        done && cp -r small/job job"#;
    let output = String::from_utf8(on_small_disk(script).unwrap().stdout).unwrap();
    let lines: Vec<_> = output.lines().collect();
    assert_eq!(lines.len(), 4, "{output}");
    for run in lines.chunks(2) {
        assert!(run[0].contains(r#""stop":"disk""#), "{output}");
        assert_eq!(run[1], "4");
    }
    let ended = place.run("resume job --checkpoint-every 1m").expect(0);
    assert_eq!(ended.column("pushes"), [SHOWCASE_PUSHES]);
}

#[test]
fn a_solution_that_a_full_disk_refuses_is_printed_and_not_called_kept() {
    let place = Workplace::new();
    place
        .run("solve starter.xsb --job job --level 1-7")
        .expect(0);
    // There is room for the manifest and the output, and none for another record.
    let words = "resume job --level 8 --time-limit 1m,2m --output 8.sok";
    let ended = place.start_after("ulimit -f 8", words).end().expect(4);
    assert_eq!(ended.column("status"), ["optimal"]);
    ended.says("could not be saved");
    assert!(!ended.stderr.contains("the work is kept"), "{ended:?}");
    let solution = ended.lines[0]["solution"].as_str().unwrap();
    assert!(place.read("8.sok").replace('\n', "").contains(solution));
}
