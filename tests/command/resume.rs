//! Jobs that are moved, continued under other limits, or refused.

use std::fs;
use std::sync::LazyLock;

use crate::common::job::{findings, layers};
use crate::common::levels::{SHOWCASE, SHOWCASE_PUSHES, STARTER};
use crate::common::sandbox::Sandbox;
use rustix::process::Signal;
use serde_json::Value;

/// Only the plain search is the same on any memory and after any resume.
pub const PLAIN_JOB: &str = "solve showcase.xsb --config plain-bfs --job job";

/// The record that [`PLAIN_JOB`] ends with.
pub static UNDISTURBED: LazyLock<Value> = LazyLock::new(|| {
    let sandbox = Sandbox::new();
    sandbox.run(PLAIN_JOB).expect(0);
    sandbox.record("job", 1)
});

fn with_stopped_job() -> Sandbox {
    let sandbox = Sandbox::new();
    let stopped = sandbox.run(&format!("{PLAIN_JOB} --max-expanded 3000"));
    stopped.expect(4).says("sokodeep resume job");
    sandbox
}

#[test]
fn a_moved_or_copied_folder_is_all_that_resume_needs() {
    let sandbox = with_stopped_job();
    fs::remove_file(sandbox.path("showcase.xsb")).unwrap();
    sandbox.copy("job", "copied");
    fs::remove_file(sandbox.path("copied/sokodeep.lock")).unwrap();
    fs::rename(sandbox.path("job"), sandbox.path("moved")).unwrap();

    let copied = sandbox
        .run("resume copied --max-expanded 4000 --json")
        .expect(4);
    assert_eq!(copied.column("expanded"), [4000]);

    sandbox
        .run("resume moved --max-expanded none --json")
        .expect(0);
    assert_eq!(
        findings(&sandbox.record("moved", 1)),
        findings(&UNDISTURBED)
    );
}

#[test]
fn threads_and_memory_may_change() {
    let sandbox = with_stopped_job();
    for limits in [
        "--threads 3 --memory 1G --max-expanded 200000",
        "--threads 1 --memory 34M --max-expanded 400000 --set cpu=portable",
    ] {
        let ended = sandbox
            .run(&format!("resume job {limits} --json"))
            .expect(4);
        assert_eq!(ended.column("stop"), ["work"]);
    }
    let starved = sandbox.run("resume job --memory 1M --json").expect(4);
    assert_eq!(starved.column("stop"), ["memory"]);
    assert_eq!(starved.column("expanded"), [400_000]);
    sandbox.run(PLAIN_JOB).expect(0);
    assert_eq!(findings(&sandbox.record("job", 1)), findings(&UNDISTURBED));
}

#[test]
fn the_selection_and_the_output_may_change() {
    let sandbox = Sandbox::new();
    let first = sandbox
        .run("solve starter.xsb --job job --level 2 --json")
        .expect(0);
    let more = sandbox.run("resume job --level 2-3 --output out.sok --json");
    assert_eq!(more.json()[0], first.only());
    assert_eq!(more.expect(0).column("level"), [2, 3]);
    assert_eq!(sandbox.read("out.sok").matches("(sokodeep)").count(), 2);
    let all = sandbox.run("solve starter.xsb --job job --json").expect(0);
    assert_eq!(all.column("status"), ["optimal"; 8]);
}

#[test]
fn a_finished_job_answers_without_a_search() {
    let sandbox = Sandbox::new();
    let first = sandbox.run("solve starter.xsb --job job --json").expect(0);
    let records = sandbox.read("job/records.jsonl");
    for line in [
        "solve starter.xsb --job job --json",
        "resume job --max-expanded 1 --json",
    ] {
        assert_eq!(sandbox.run(line).expect(0).json(), first.json());
    }
    assert_eq!(sandbox.read("job/records.jsonl"), records);
}

#[test]
fn notes_added_since_the_job_began_outlive_an_output_to_the_same_file() {
    let sandbox = Sandbox::new();
    sandbox
        .run("solve starter.xsb --job job --level 1")
        .expect(0);
    sandbox.write(
        "starter.xsb",
        &format!("{}\nAuthor: Somebody\n", STARTER.trim_end()),
    );
    let line = "solve starter.xsb --job job --output starter.xsb";
    for _ in 0..2 {
        sandbox.run(line).expect(0);
        let text = sandbox.read("starter.xsb");
        assert!(text.contains("Author: Somebody"), "{text}");
        assert_eq!(text.matches("(sokodeep)").count(), 8);
    }
}

#[test]
fn other_levels_and_shaping_settings_are_refused_and_harm_nothing() {
    let sandbox = with_stopped_job();
    sandbox.write("longer.xsb", &[SHOWCASE, STARTER].concat());
    let before = sandbox.files("job");
    for (line, reason) in [
        (
            PLAIN_JOB.replace("showcase", "deep").as_str(),
            "level 1 of deep.xsb is another",
        ),
        (
            &PLAIN_JOB.replace("showcase", "longer"),
            "level 2 of longer.xsb",
        ),
        (&format!("{PLAIN_JOB} --set freeze=false"), "freeze"),
        ("resume job --set direction=forward", "direction"),
        ("resume job --level 2", "level 2"),
    ] {
        let refused = sandbox.run(line).expect(2);
        refused.says(reason);
        assert!(refused.stdout.is_empty());
        assert!(sandbox.files("job") == before, "{line} changed a file");
    }
}

#[test]
fn a_second_writer_is_told_of_the_first_and_a_crash_leaves_no_lock() {
    let sandbox = Sandbox::new();
    let solve = "solve hard.xsb --config plain-bfs --job job";
    let first = sandbox.start(&format!("{solve} --threads 1 --checkpoint-every 0.05s"));
    sandbox.wait_for_work("job", 0);
    for line in [solve, "resume job --repair"] {
        let refused = sandbox.run(line).expect(1);
        refused.says(&format!("in use by process {} on ", first.0.id()));
    }
    first.end_with(Signal::KILL).expect(-9);
    sandbox.run("resume job --max-expanded 1").expect(4);
}

#[test]
fn a_folder_that_is_not_a_job_is_left_alone() {
    for name in ["notes.txt", "manifest", "levels.txt", "level-1/checkpoint"] {
        let sandbox = Sandbox::new();
        sandbox.write(&format!("mine/{name}"), "precious");
        let before = sandbox.files("mine");
        for line in ["solve starter.xsb --job mine", "resume mine --repair"] {
            sandbox.run(line).expect(1).says("mine: ");
            assert_eq!(sandbox.files("mine"), before);
        }
    }
}

#[test]
fn files_that_a_user_puts_in_a_job_stay() {
    let sandbox = Sandbox::new();
    let line = "solve starter.xsb --level 8 --config plain-bfs --job job";
    sandbox.run(&format!("{line} --max-expanded 100")).expect(4);
    let names = ["job/notes.new", "job/level-8/1.table", "job/level-9/notes"];
    names
        .iter()
        .for_each(|name| sandbox.write(name, "precious"));
    sandbox.run(line).expect(0);
    assert_eq!(names.map(|name| sandbox.read(name)), ["precious"; 3]);
    assert_eq!(sandbox.files("job/level-8").len(), 1);
}

#[test]
fn a_newer_format_is_refused_with_both_versions() {
    let sandbox = with_stopped_job();
    let manifest = sandbox.read("job/manifest");
    let (_, body) = manifest.split_once('\n').unwrap();
    let checksum = crc32fast::hash(format!("999{body}").as_bytes());
    sandbox.write(
        "job/manifest",
        &format!("sokodeep 999 {checksum:08x}\n{body}"),
    );
    let before = sandbox.files("job");
    for line in ["resume job --repair", PLAIN_JOB] {
        let refused = sandbox.run(line).expect(1);
        refused.says("has format 999");
        refused.says("up to format 2");
        assert!(sandbox.files("job") == before);
    }
}

/// The fixture is never made again: every later version must go on from these very bytes.
#[test]
fn a_job_of_format_1_resumes_from_its_tables() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("format-1", "job");
    let stopped = sandbox.open_record("job", 2).unwrap();

    // A search that began again would replace the times that these layers took.
    let ended = sandbox
        .run("resume job --max-expanded none --json")
        .expect(0);
    assert_eq!(ended.column("pushes"), [12, SHOWCASE_PUSHES]);
    let record = sandbox.record("job", 2);
    for side in ["forward", "backward"] {
        let [early, all] = [&stopped, &record].map(|record| {
            let layers = &record["search"]["sides"][side]["layers"];
            layers.as_array().unwrap()
        });
        assert!(early.len() > 1 && all.starts_with(early));
    }
    assert_eq!(record["expanded"], 979_482);
    assert_eq!(record["stored"], 1_004_890);

    assert_eq!(layers(&record), layers(&UNDISTURBED));
}

#[test]
fn runs_in_scratch_reach_the_checkpoint_and_leave_nothing_behind() {
    let sandbox = Sandbox::new();
    let solve = "solve deep.xsb --level 1 --config plain-bfs --memory 36M --threads 1";
    sandbox
        .run(&format!("{solve} --job plain --max-expanded 900000"))
        .expect(4);
    sandbox
        .run(&format!(
            "{solve} --job job --max-expanded 700000 --set scratch=local"
        ))
        .expect(4);
    assert_eq!(fs::read_dir(sandbox.path("local")).unwrap().count(), 0);
    fs::remove_dir(sandbox.path("local")).unwrap();

    sandbox.run("status job --check").expect(0);
    sandbox
        .run("resume job --max-expanded 900000 --set scratch=none")
        .expect(4);
    let [plain, resumed] = ["plain", "job"].map(|job| sandbox.open_record(job, 1).unwrap());
    assert_eq!(findings(&resumed), findings(&plain));
    assert!(resumed["bytes_written"].as_u64() >= resumed["peak_disk_bytes"].as_u64());
    assert!(resumed["peak_disk_bytes"].as_u64() > Some(0));
}

#[test]
fn a_job_of_format_1_keeps_the_numbers_of_its_levels_where_dashes_now_part_two_boards() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("format-1-with-dashes", "job");
    for _ in 0..2 {
        let resumed = sandbox.run("resume job --json");
        assert_eq!(resumed.column("status"), ["invalid", "optimal"]);
        assert_eq!(resumed.column("pushes")[1], 3);
    }
    sandbox.write(
        "edited.xsb",
        &format!("; A title\n\n{}", sandbox.read("job/levels.txt")),
    );
    sandbox.run("solve edited.xsb --job job --output edited.xsb");
    let written = sandbox.read("edited.xsb");
    assert!(written.find("RRR") > written.find("#@$  .#"), "{written}");
}
