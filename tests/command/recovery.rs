//! A solution that replays outlives any damage, in whichever of a job's files it is left.

use std::fs;

use serde_json::Value;

use crate::common::sandbox::Sandbox;

fn solved_job() -> (Sandbox, Vec<Value>) {
    let sandbox = Sandbox::new();
    let ended = sandbox.run("solve starter.xsb --job job --json").expect(0);
    (sandbox, ended.column("solution"))
}

/// Level 1 has been proved again, and the others have only their solutions.
#[track_caller]
fn assert_recovered(sandbox: &Sandbox, solutions: &[Value]) {
    assert_eq!(
        sandbox.read("job/best.sok").matches("(sokodeep)").count(),
        8
    );
    for level in 2..=8 {
        let record = sandbox.record("job", level);
        assert_eq!(record["status"], "solved");
        assert_eq!(record["lower_bound"], 0);
        assert_eq!(record["solution"], solutions[level as usize - 1]);
    }
    let proved = sandbox.run("resume job --level 1-8 --json").expect(0);
    assert_eq!(proved.column("status"), ["optimal"; 8]);
}

#[test]
fn from_best_sok_when_the_records_are_gone() {
    let (sandbox, solutions) = solved_job();
    sandbox.write("job/records.jsonl", "");
    let repaired = sandbox.run("resume job --repair --level 1").expect(0);
    repaired.says("recovered the solution of 8 levels");
    assert_recovered(&sandbox, &solutions);
}

#[test]
fn from_damaged_lines_even_if_the_resume_is_then_refused() {
    for (whole, damaged) in [("\"level\"", "\"lever\""), ("\n", " "), ("solution", "sol")] {
        let (sandbox, solutions) = solved_job();
        let records = sandbox.read("job/records.jsonl");
        sandbox.write("job/records.jsonl", &records.replace(whole, damaged));
        fs::remove_file(sandbox.path("job/best.sok")).unwrap();
        sandbox.run("resume job --repair --level 9").expect(2);
        sandbox.run("resume job --level 1").expect(0);
        assert_recovered(&sandbox, &solutions);
    }
}

#[test]
fn from_lines_that_were_never_committed_without_a_repair() {
    let (whole, solutions) = solved_job();
    let sandbox = Sandbox::new();
    sandbox
        .run("solve starter.xsb --job job --level 1")
        .expect(0);
    let records = sandbox.read("job/records.jsonl") + &whole.read("job/records.jsonl");
    sandbox.write("job/records.jsonl", &records);
    sandbox.run("resume job").expect(0);
    assert_recovered(&sandbox, &solutions);
}

#[test]
fn from_any_one_file_of_a_checkpoint_that_is_dropped() {
    let names = ["record.json", "checkpoint", "checkpoint.copy"];
    for left in names {
        let (sandbox, solutions) = solved_job();
        let moves = solutions[7].as_str().unwrap();
        let line = "solve starter.xsb --job open --level 8 --config plain-bfs --max-expanded 50";
        sandbox
            .run(&format!("{line} --initial-solution {moves}"))
            .expect(4);
        fs::remove_file(sandbox.path("open/best.sok")).unwrap();
        for name in names {
            let path = sandbox.path(format!("open/level-8/{name}"));
            let bytes = fs::read(&path).unwrap();
            fs::write(path, if name == left { &bytes[1..] } else { &[] }).unwrap();
        }
        sandbox
            .run("resume open --repair --level 1 --max-expanded none")
            .expect(0);
        let record = sandbox.record("open", 8);
        assert_eq!([&record["status"], &record["solution"]], ["solved", moves]);
    }
}

#[test]
fn a_job_of_which_only_best_sok_has_work_is_not_overwritten() {
    let (sandbox, _) = solved_job();
    for name in ["manifest", "manifest.copy", "records.jsonl"] {
        fs::remove_file(sandbox.path("job").join(name)).unwrap();
    }
    let before = sandbox.files("job");
    sandbox
        .run("solve starter.xsb --job job --level 1")
        .expect(1);
    assert!(sandbox.files("job") == before);
}
