//! A solution that replays outlives any damage, in whichever of a job's files it is left.

use std::fs;

use serde_json::Value;

use crate::workplace::Workplace;

fn solved_job() -> (Workplace, Vec<Value>) {
    let place = Workplace::new();
    let ended = place.run("solve starter.xsb --job job").expect(0);
    (place, ended.column("solution"))
}

/// Level 1 has been proved again, and the others have only their solutions.
#[track_caller]
fn assert_recovered(place: &Workplace, solutions: &[Value]) {
    assert_eq!(place.read("job/best.sok").matches("(sokodeep)").count(), 8);
    for level in 2..=8 {
        let record = place.record("job", level);
        assert_eq!(record["status"], "solved");
        assert_eq!(record["lower_bound"], 0);
        assert_eq!(record["solution"], solutions[level as usize - 1]);
    }
    let proved = place.run("resume job --level 1-8").expect(0);
    assert_eq!(proved.column("status"), ["optimal"; 8]);
}

#[test]
fn from_best_sok_when_the_records_are_gone() {
    let (place, solutions) = solved_job();
    place.write("job/records.jsonl", "");
    let repaired = place.run("resume job --repair --level 1").expect(0);
    repaired.says("recovered the solution of 8 levels");
    assert_recovered(&place, &solutions);
}

#[test]
fn from_damaged_lines_even_if_the_resume_is_then_refused() {
    for (whole, damaged) in [("\"level\"", "\"lever\""), ("\n", " "), ("solution", "sol")] {
        let (place, solutions) = solved_job();
        let records = place.read("job/records.jsonl");
        place.write("job/records.jsonl", records.replace(whole, damaged));
        fs::remove_file(place.path("job/best.sok")).unwrap();
        place.run("resume job --repair --level 9").expect(2);
        place.run("resume job --level 1").expect(0);
        assert_recovered(&place, &solutions);
    }
}

#[test]
fn from_lines_that_were_never_committed_without_a_repair() {
    let (whole, solutions) = solved_job();
    let place = Workplace::new();
    place.run("solve starter.xsb --job job --level 1").expect(0);
    let records = place.read("job/records.jsonl") + &whole.read("job/records.jsonl");
    place.write("job/records.jsonl", records);
    place.run("resume job").expect(0);
    assert_recovered(&place, &solutions);
}

#[test]
fn from_any_one_file_of_a_checkpoint_that_is_dropped() {
    let names = ["record.json", "checkpoint", "checkpoint.copy"];
    for left in names {
        let (place, solutions) = solved_job();
        let moves = solutions[7].as_str().unwrap();
        let words = "solve starter.xsb --job open --level 8 --max-expanded 50";
        place
            .run(&format!("{words} --initial-solution {moves}"))
            .expect(4);
        fs::remove_file(place.path("open/best.sok")).unwrap();
        for name in names {
            let path = format!("open/level-8/{name}");
            let bytes = fs::read(place.path(&path)).unwrap();
            place.write(path, if name == left { &bytes[1..] } else { &[] });
        }
        place
            .run("resume open --repair --level 1 --max-expanded none")
            .expect(0);
        let record = place.record("open", 8);
        assert_eq!([&record["status"], &record["solution"]], ["solved", moves]);
    }
}

#[test]
fn a_job_of_which_only_best_sok_has_work_is_not_overwritten() {
    let (place, _) = solved_job();
    for name in ["manifest", "manifest.copy", "records.jsonl"] {
        fs::remove_file(place.path("job").join(name)).unwrap();
    }
    let before = place.files("job");
    place.run("solve starter.xsb --job job --level 1").expect(1);
    assert!(place.files("job") == before);
}
