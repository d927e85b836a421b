//! The library's file under several writers, kills, damage and other versions.

use std::fs;
use std::io::{BufRead, BufReader};

use rusqlite::Connection;
use serde_json::json;

use super::*;
use crate::common::levels::Drawing;

/// Levels that all differ, each with its solution.
fn halls(sizes: std::ops::Range<usize>) -> String {
    let hall = |size: usize, far: usize| {
        let drawing = Drawing::room(size).with('@', [(1, 2)]).with('$', [(2, 2)]);
        format!(
            "{}\nSolution\n{far}R\n\n",
            drawing.with('.', [(2 + far, 2)]).text()
        )
    };
    sizes
        .flat_map(|size| (1..size - 3).map(move |far| hall(size, far)))
        .collect()
}

#[test]
fn several_processes_make_and_write_the_library_at_once() {
    let sandbox = sandbox();
    let start = |first: usize| {
        sandbox.write(&format!("{first}.sok"), &halls(first..first + 3));
        sandbox
            .command(&format!("library add {first}.sok --json"))
            .spawn()
            .unwrap()
    };
    let mut added = 0;
    for child in Vec::from_iter((7..13).map(start)) {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
        added += String::from_utf8_lossy(&output.stdout)
            .matches("\"added\"")
            .count();
    }
    let all = halls(7..15).matches("Solution").count();
    assert_eq!(
        (added, sandbox.run("library list --json").json().len()),
        (all, all)
    );
}

#[test]
fn a_kill_loses_nothing_that_was_reported() {
    let sandbox = sandbox();
    // The lines are too many for a pipe, so the import cannot end before the kill.
    sandbox.write("halls.sok", &halls(7..45));
    let mut child = sandbox
        .command("library add halls.sok --json")
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(lines.by_ref().take(20).count(), 20);
    child.kill().unwrap();
    assert_eq!(child.wait().unwrap().code(), None);
    let reported = 20 + lines.count();
    let run = sandbox.run(&format!(
        "library find halls.sok --level 1-{reported} --json"
    ));
    assert_eq!(run.column("status"), vec!["solved"; reported]);
    only(&sandbox, "solve pillars.xsb --library", 0);
}

#[test]
fn a_file_that_is_newer_foreign_or_damaged_is_refused_and_left_alone() {
    let sandbox = sandbox();
    only(&sandbox, "solve hall.xsb --library", 0);
    let path = file(&sandbox);
    let whole = fs::read(&path).unwrap();
    let after = |statement: &str| {
        fs::write(&path, &whole).unwrap();
        Connection::open(&path)
            .unwrap()
            .execute_batch(statement)
            .unwrap();
        fs::read(&path).unwrap()
    };
    let overwritten = [&whole[..4096], &vec![0xAA; whole.len() - 4096]].concat();
    for (bytes, cause) in [
        (after("PRAGMA user_version = 2"), "use a newer sokodeep"),
        (after("PRAGMA application_id = 0"), "not one of sokodeep's"),
        (after("DROP TABLE solutions"), "damaged"),
        (b"my notes\n".to_vec(), "damaged"),
        (whole[..whole.len() / 2].to_vec(), "damaged"),
        (overwritten, "damaged"),
    ] {
        fs::write(&path, &bytes).unwrap();
        for line in [
            "library add hall.xsb --solution RudR",
            "library find hall.xsb",
            "library list",
            "solve hall.xsb --library",
        ] {
            let run = sandbox.run(line);
            let is_clear = run.stderr.contains(cause) && run.stderr.contains("library.sqlite");
            assert!(
                run.status == 1 && is_clear,
                "{line}, {cause}: {}",
                run.stderr
            );
            assert!(fs::read(&path).unwrap() == bytes, "{line}, {cause}");
        }
    }
}

#[test]
fn a_library_of_schema_1_is_still_read() {
    let sandbox = sandbox();
    fs::create_dir_all(file(&sandbox).parent().unwrap()).unwrap();
    fs::write(
        file(&sandbox),
        include_bytes!("../../fixtures/library-1/library.sqlite"),
    )
    .unwrap();
    for (arguments, expected) in [
        ("pillars-mirrored.xsb", json!(["optimal", 7, "0.1.0"])),
        (
            "pillars.xsb --box-order 1,2,3 --goal-order 3,2,1",
            json!(["optimal", 15, "0.1.0"]),
        ),
        ("stuck.xsb", json!(["unsolvable", null, "0.1.0"])),
        ("circular.xsb", json!(["solved", 2, null])),
    ] {
        let found = only(&sandbox, &format!("library find {arguments}"), 0);
        assert_eq!(
            fields(&found, "status pushes proved_by"),
            expected,
            "{arguments}"
        );
    }
    assert_eq!(sandbox.run("library list --json").json().len(), 4);
    assert_eq!(only(&sandbox, "library keep", 0)["keep"], 2);
}
