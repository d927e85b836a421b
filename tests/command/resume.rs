//! Jobs that are killed, moved, continued under other limits, or refused.

use std::fs;
use std::sync::LazyLock;
use std::time::Duration;

use crate::workplace::{SHOWCASE, SHOWCASE_PUSHES, STARTER, Workplace, findings, layers};
use rustix::process::Signal;
use serde_json::Value;

static UNDISTURBED: LazyLock<Value> = LazyLock::new(|| {
    let place = Workplace::new();
    place.run("solve showcase.xsb --job job").expect(0);
    place.record("job", 1)
});

fn with_stopped_job() -> Workplace {
    let place = Workplace::new();
    let stopped = place.run("solve showcase.xsb --job job --max-expanded 3000");
    stopped.expect(4).says("sokodeep resume job");
    place
}

#[test]
fn a_job_that_is_killed_again_and_again_ends_as_an_undisturbed_one() {
    let place = Workplace::new();
    let words = "solve showcase.xsb --job job --checkpoint-every 0.01s --memory 40M --threads 2";
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut kills, mut expanded) = (0, 0);
    let ended = loop {
        let running = place.start(words);
        // Lives grow longer, so that the job also ends on a slow machine.
        std::thread::sleep(Duration::from_millis(rng.u64(..30 + 5 * kills)));
        running.signal(Signal::KILL);
        let ended = running.end();
        if ended.status != -9 {
            break ended;
        }
        kills += 1;
        if let Some(record) = place.open_record("job", 1) {
            expanded = expanded.max(record["expanded"].as_u64().unwrap());
        }
    };
    assert!(kills >= 3 && expanded > 0, "{kills} kills at {expanded}");
    assert_eq!(ended.expect(0).column("pushes"), [SHOWCASE_PUSHES]);
    assert_eq!(findings(&place.record("job", 1)), findings(&UNDISTURBED));
    assert!(!place.path("job/level-1").exists());
}

#[test]
fn a_moved_or_copied_folder_is_all_that_resume_needs() {
    let place = with_stopped_job();
    fs::remove_file(place.path("showcase.xsb")).unwrap();
    place.copy("job", "copied");
    fs::remove_file(place.path("copied/sokodeep.lock")).unwrap();
    fs::rename(place.path("job"), place.path("moved")).unwrap();

    let copied = place.run("resume copied --max-expanded 4000").expect(4);
    assert_eq!(copied.column("expanded"), [4000]);

    place.run("resume moved --max-expanded none").expect(0);
    assert_eq!(findings(&place.record("moved", 1)), findings(&UNDISTURBED));
}

#[test]
fn threads_and_memory_may_change() {
    let place = with_stopped_job();
    for limits in [
        "--threads 3 --memory 1G --max-expanded 200000",
        "--threads 1 --memory 32M --max-expanded 400000 --set cpu=portable",
    ] {
        let ended = place.run(&format!("resume job {limits}")).expect(4);
        assert_eq!(ended.column("stop"), ["work"]);
    }
    let starved = place.run("resume job --memory 1M").expect(4);
    assert_eq!(starved.column("stop"), ["memory"]);
    assert_eq!(starved.column("expanded"), [400_000]);
    place.run("solve showcase.xsb --job job").expect(0);
    assert_eq!(findings(&place.record("job", 1)), findings(&UNDISTURBED));
}

#[test]
fn the_selection_and_the_output_may_change() {
    let place = Workplace::new();
    let first = place.run("solve starter.xsb --job job --level 2").expect(0);
    let more = place.run("resume job --level 2-3 --output out.sok");
    assert_eq!(more.lines[0], first.lines[0]);
    assert_eq!(more.expect(0).column("level"), [2, 3]);
    assert_eq!(place.read("out.sok").matches("(sokodeep)").count(), 2);
    let all = place.run("solve starter.xsb --job job").expect(0);
    assert_eq!(all.column("status"), ["optimal"; 8]);
}

#[test]
fn a_finished_job_answers_without_a_search() {
    let place = Workplace::new();
    let first = place.run("solve starter.xsb --job job").expect(0);
    let records = place.read("job/records.jsonl");
    for words in ["solve starter.xsb --job job", "resume job --max-expanded 1"] {
        assert_eq!(place.run(words).expect(0).lines, first.lines);
    }
    assert_eq!(place.read("job/records.jsonl"), records);
}

#[test]
fn notes_added_since_the_job_began_outlive_an_output_to_the_same_file() {
    let place = Workplace::new();
    place.run("solve starter.xsb --job job --level 1").expect(0);
    place.write("starter.xsb", format!("{STARTER}Author: Somebody\n"));
    let words = "solve starter.xsb --job job --output starter.xsb";
    for _ in 0..2 {
        place.run(words).expect(0);
        let text = place.read("starter.xsb");
        assert!(text.contains("Author: Somebody"), "{text}");
        assert_eq!(text.matches("(sokodeep)").count(), 8);
    }
}

#[test]
fn other_levels_and_shaping_settings_are_refused_and_harm_nothing() {
    let place = with_stopped_job();
    place.write("longer.xsb", format!("{SHOWCASE}\n{STARTER}"));
    let before = place.files("job");
    for (words, reason) in [
        ("solve deep.xsb --job job", "level 1 of deep.xsb is another"),
        ("solve longer.xsb --job job", "level 2 of longer.xsb"),
        ("solve showcase.xsb --job job --set freeze=false", "freeze"),
        ("resume job --set direction=forward", "direction"),
        ("resume job --level 2", "level 2"),
    ] {
        let refused = place.run(words).expect(2);
        refused.says(reason);
        assert!(refused.lines.is_empty());
        assert!(place.files("job") == before, "{words} changed a file");
    }
}

#[test]
fn a_second_writer_is_told_of_the_first_and_a_crash_leaves_no_lock() {
    let place = Workplace::new();
    let first = place.start("solve deep.xsb --job job --threads 1 --checkpoint-every 0.05s");
    place.wait_for_checkpoint("job");
    for words in ["solve deep.xsb --job job", "resume job --repair"] {
        let refused = place.run(words).expect(1);
        refused.says(&format!("in use by process {} on ", first.0.id()));
    }
    first.signal(Signal::KILL);
    first.end().expect(-9);
    place.run("resume job --max-expanded 1").expect(4);
}

#[test]
fn a_folder_that_is_not_a_job_is_left_alone() {
    for name in ["notes.txt", "manifest", "levels.txt", "level-1/checkpoint"] {
        let place = Workplace::new();
        place.write(format!("mine/{name}"), "precious");
        let before = place.files("mine");
        for words in ["solve starter.xsb --job mine", "resume mine --repair"] {
            place.run(words).expect(1).says("mine: ");
            assert_eq!(place.files("mine"), before);
        }
    }
}

#[test]
fn files_that_a_user_puts_in_a_job_stay() {
    let place = Workplace::new();
    let words = "solve starter.xsb --level 8 --job job";
    place.run(&format!("{words} --max-expanded 100")).expect(4);
    let names = ["job/notes.new", "job/level-8/1.table", "job/level-9/notes"];
    names.iter().for_each(|name| place.write(name, "precious"));
    place.run(words).expect(0);
    assert_eq!(names.map(|name| place.read(name)), ["precious"; 3]);
    assert_eq!(place.files("job/level-8").len(), 1);
}

#[test]
fn a_newer_format_is_refused_with_both_versions() {
    let place = with_stopped_job();
    let manifest = place.read("job/manifest");
    let (_, body) = manifest.split_once('\n').unwrap();
    let checksum = crc32fast::hash(format!("999{body}").as_bytes());
    place.write(
        "job/manifest",
        format!("sokodeep 999 {checksum:08x}\n{body}"),
    );
    let before = place.files("job");
    for words in ["resume job --repair", "solve showcase.xsb --job job"] {
        let refused = place.run(words).expect(1);
        refused.says("has format 999");
        refused.says("up to format 1");
        assert!(place.files("job") == before);
    }
}

/// The fixture is never made again: every later version must go on from these very bytes.
#[test]
fn a_job_of_format_1_resumes_from_its_tables() {
    let place = Workplace::new();
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1");
    place.copy(fixture, "job");
    let stopped = place.open_record("job", 2).unwrap();

    // A search that began again would replace the times that these layers took.
    let ended = place.run("resume job --max-expanded none").expect(0);
    assert_eq!(ended.column("pushes"), [12, SHOWCASE_PUSHES]);
    let record = place.record("job", 2);
    for side in ["forward", "backward"] {
        let [early, all] = [&stopped, &record].map(|record| {
            let layers = &record["search"]["sides"][side]["layers"];
            layers.as_array().unwrap()
        });
        assert!(early.len() > 1 && all.starts_with(early));
    }
    assert_eq!(record["expanded"], 979_482);
    assert_eq!(record["stored"], 1_004_890);

    let config = concat!(env!("CARGO_MANIFEST_DIR"), "/configs/plain-bfs.toml");
    fs::copy(config, place.path("plain.toml")).unwrap();
    let afresh = "solve showcase.xsb --job afresh --config plain.toml";
    place.run(afresh).expect(0);
    assert_eq!(layers(&record), layers(&place.record("afresh", 1)));
}

#[test]
fn runs_in_scratch_reach_the_checkpoint_and_leave_nothing_behind() {
    let place = Workplace::new();
    let solve = "solve deep.xsb --level 1 --config plain-bfs --memory 30M --threads 1";
    place
        .run(&format!("{solve} --job plain --max-expanded 900000"))
        .expect(4);
    place
        .run(&format!(
            "{solve} --job job --max-expanded 700000 --set scratch=local"
        ))
        .expect(4);
    assert_eq!(fs::read_dir(place.path("local")).unwrap().count(), 0);
    fs::remove_dir(place.path("local")).unwrap();

    place.run("status job --check").expect(0);
    place
        .run("resume job --max-expanded 900000 --set scratch=none")
        .expect(4);
    let [plain, resumed] = ["plain", "job"].map(|job| place.open_record(job, 1).unwrap());
    assert_eq!(findings(&resumed), findings(&plain));
    assert!(resumed["bytes_written"].as_u64() >= resumed["peak_disk_bytes"].as_u64());
    assert!(resumed["peak_disk_bytes"].as_u64() > Some(0));
}
