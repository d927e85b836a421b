//! `sokodeep library`, and `--library` of `solve`, `resume` and `list`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::Command;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::common::levels::{Drawing, EASY, INVALID};
use crate::common::sandbox::Sandbox;

/// Takes 7 pushes.
const PILLARS: &str =
    " ######\n##    ##\n#. $   #\n#  # $ #\n# $ #  #\n#. @  .#\n##    ##\n ######\n";
const PILLARS_SOLVED: &str = "uLulDuururrdLLrrdRurDD";
const PILLARS_SLOWLY: &str = "rrruuullLrdRlulLrrrrDllulldDuurrrrdDldllL";
/// Takes 2 pushes.
const HALL: &str = "########\n#      #\n#      #\n# @$ . #\n#      #\n#      #\n########\n";
const CIRCULAR: &str = "#######\n#     #\n#@ *  #\n#     #\n#######\n";
const STUCK: &str = "######\n#    #\n# .@ #\n#  $ #\n######\n";
const OURS: &str = env!("CARGO_PKG_VERSION");

fn mirrored(board: &str) -> String {
    let mirror = |row: &str| {
        format!("{row:12}")
            .chars()
            .rev()
            .chain(['\n'])
            .collect::<String>()
    };
    board.lines().map(mirror).collect()
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, board) in [
        ("pillars", PILLARS),
        ("hall", HALL),
        ("circular", CIRCULAR),
        ("stuck", STUCK),
    ] {
        sandbox.write(&format!("{name}.xsb"), board);
        sandbox.write(&format!("{name}-mirrored.xsb"), &mirrored(board));
    }
    sandbox
}

fn file(sandbox: &Sandbox) -> PathBuf {
    sandbox.data().join("sokodeep/library.sqlite")
}

/// The one line of JSON of a command that ends with `status`.
fn only(sandbox: &Sandbox, line: &str, status: i32) -> Value {
    let run = sandbox.run(&format!("{line} --json"));
    assert_eq!(run.status, status, "{line}: {}{}", run.stdout, run.stderr);
    run.only()
}

fn fields(line: &Value, names: &str) -> Value {
    names.split(' ').map(|name| line[name].clone()).collect()
}

/// Each version that has a bound, with that bound.
fn bounds(sandbox: &Sandbox) -> Vec<(String, Option<i64>)> {
    let connection = Connection::open(file(sandbox)).unwrap();
    let mut query = connection
        .prepare("SELECT version, pushes FROM bounds ORDER BY version")
        .unwrap();
    let rows = query.query_map([], |row| row.try_into()).unwrap();
    rows.map(Result::unwrap).collect()
}

/// Gives the one stored level a single bound, from version `old`.
fn plant_bound(sandbox: &Sandbox, pushes: i64) {
    let connection = Connection::open(file(sandbox)).unwrap();
    let key: Vec<u8> = connection
        .query_one("SELECT key FROM levels", [], |row| row.get(0))
        .unwrap();
    let checksum = crc32fast::hash(&[key, format!("\nold\n{pushes}").into_bytes()].concat());
    let plant = format!(
        "DELETE FROM bounds; INSERT INTO bounds SELECT id, 'old', {pushes}, {checksum} FROM levels"
    );
    connection.execute_batch(&plant).unwrap();
}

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
fn a_solution_is_found_again_in_a_disguise_but_its_claims_are_not() {
    let sandbox = sandbox();
    let claim =
        format!("Pillars\n\n{PILLARS}\nSolution (optimal)\n{PILLARS_SOLVED}\nOptimality: pushes\n");
    sandbox.write("claim.sok", &claim);
    assert_eq!(
        only(&sandbox, "library add claim.sok", 0)["status"],
        "added"
    );
    assert_eq!(
        only(&sandbox, "library add claim.sok", 0)["status"],
        "known"
    );
    // Mirrored, with a dead end, and the player elsewhere.
    let disguise = PILLARS
        .replace('@', " ")
        .replace("#. $   #", "#. $   @ #")
        .replace("##    ##\n#. $", "##    ####\n#. $");
    sandbox.write(
        "disguise.xsb",
        &mirrored(&disguise.replace("#  # $ #", "#  # $ ###")),
    );
    let found = only(&sandbox, "library find disguise.xsb", 0);
    assert_eq!(
        fields(&found, "status pushes lower_bound"),
        json!(["solved", 7, 0])
    );
    let moves = found["solution"].as_str().unwrap();
    let verified = only(
        &sandbox,
        &format!("verify disguise.xsb --solution {moves}"),
        0,
    );
    assert_eq!(verified["moves"], found["moves"]);
    assert_eq!(
        only(&sandbox, "library find hall.xsb", 0)["status"],
        "unsolved"
    );
}

#[test]
fn add_reports_each_solution_and_a_bad_one_stops_no_other() {
    let sandbox = sandbox();
    sandbox.write("hall.sol", "2r\r\n");
    assert_eq!(
        only(&sandbox, "library add hall.xsb --solution hall.sol", 0)["pushes"],
        2
    );
    let mixed = format!(
        "{EASY}Solution\nRR\n\n{INVALID}{PILLARS}\nSolution\nuuuu\n\nSolution\n{PILLARS_SOLVED}\n"
    );
    sandbox.write("mixed.sok", &mixed);
    let run = sandbox.run("library add stuck.xsb mixed.sok --json");
    assert_eq!(
        run.column("status"),
        ["trivial", "invalid", "invalid", "added"]
    );
    assert!(run.status == 2 && run.stderr.contains("stuck.xsb: no stored solution"));
    assert_eq!(sandbox.run("library list --json").column("pushes"), [2, 7]);

    let marks = sandbox
        .run("list mixed.sok --library --json")
        .column("library");
    assert_eq!(marks, [json!("trivial"), Value::Null, json!("solved")]);
    assert!(
        sandbox
            .run("list hall-mirrored.xsb --library")
            .stdout
            .contains("solved")
    );
}

#[test]
fn only_what_is_asked_to_touches_the_library() {
    let sandbox = sandbox();
    for line in [
        "solve hall.xsb",
        "list hall.xsb --library",
        "library find hall.xsb",
        "library list",
        "library export",
        "library keep",
    ] {
        assert_eq!(sandbox.run(line).status, 0, "{line}");
        assert!(!sandbox.data().exists(), "{line}");
    }
    only(&sandbox, "solve pillars.xsb --library", 0);
    assert_eq!(
        only(&sandbox, "solve pillars.xsb --max-expanded 1", 4)["status"],
        "stopped"
    );
}

#[test]
fn an_export_fills_another_library_or_the_users_own_file() {
    let (sandbox, other) = (sandbox(), sandbox());
    only(&sandbox, "solve pillars.xsb --library", 0);
    other.write("all.sok", &sandbox.run("library export").stdout);
    only(&other, "library add all.sok", 0);
    let found = only(&other, "library find pillars-mirrored.xsb", 0);
    assert_eq!(fields(&found, "status pushes"), json!(["solved", 7]));

    assert_eq!(
        sandbox
            .run("library export pillars-mirrored.xsb --output mine.sok")
            .status,
        0
    );
    assert_eq!(only(&sandbox, "verify mine.sok", 0)["pushes"], 7);
    assert_eq!(
        sandbox
            .run(&format!(
                "library export --output {}",
                file(&sandbox).display()
            ))
            .status,
        2
    );
}

#[test]
fn the_number_kept_is_stored() {
    let sandbox = sandbox();
    for moves in ["RudR", "RR"] {
        only(
            &sandbox,
            &format!("library add hall.xsb --solution {moves}"),
            0,
        );
    }
    assert_eq!(
        only(&sandbox, "library keep 1", 0),
        json!({"keep": 1, "removed": 1})
    );
    assert_eq!(
        only(&sandbox, "library add hall.xsb --solution RudR", 0)["status"],
        "outranked"
    );
    assert_eq!(sandbox.run("library keep 0").status, 2);
}

#[test]
fn what_is_proved_is_answered_at_once_in_any_disguise() {
    let sandbox = sandbox();
    let boards = [PILLARS, HALL, STUCK];
    sandbox.write("all.xsb", &boards.join("\n"));
    sandbox.write("mirrored.xsb", &boards.map(mirrored).join("\n"));
    let first = sandbox.run("solve all.xsb --library --json");
    assert_eq!(first.column("status"), ["optimal", "optimal", "unsolvable"]);
    for more in [
        "",
        "--config plain-bfs",
        "--set order=a-star",
        "--objective any",
    ] {
        let again = sandbox.run(&format!("solve mirrored.xsb --library --json {more}"));
        for field in ["status", "pushes"] {
            assert_eq!(again.column(field), first.column(field), "{more}");
        }
        assert_eq!(again.column("expanded"), [0, 0, 0], "{more}");
        let alone = only(
            &sandbox,
            &format!("solve pillars-mirrored.xsb --library {more}"),
            0,
        );
        assert_eq!(
            fields(&alone, "status lower_bound expanded"),
            json!(["optimal", 7, 0])
        );
    }
}

#[test]
fn a_bound_on_pushes_makes_no_claim_about_moves() {
    let sandbox = sandbox();
    only(
        &sandbox,
        &format!("library add pillars.xsb --solution {PILLARS_SLOWLY}"),
        0,
    );
    plant_bound(&sandbox, 7);
    for more in ["--objective moves", "--set expansion=steps"] {
        let line = format!("solve pillars.xsb --library --max-expanded 1 {more}");
        let stopped = only(&sandbox, &line, 4);
        assert_eq!(stopped["status"], "solved");
        assert!(stopped["lower_bound"].as_u64().unwrap() < 7, "{stopped}");
    }
    for more in [
        "--objective moves",
        "--choose-best",
        "--choose-best --config plain-bfs",
    ] {
        let [without, with] = ["", "--library"]
            .map(|flag| only(&sandbox, &format!("solve pillars.xsb {more} {flag}"), 0));
        let claim = "status moves lower_bound";
        assert_eq!(fields(&with, claim), fields(&without, claim), "{more}");
        let allowed = |(version, pushes): &(String, _)| {
            *pushes == Some(7) && (version == "old" || more.contains("best"))
        };
        assert!(bounds(&sandbox).iter().all(allowed), "{more}");
    }
}

#[test]
fn only_the_provers_own_bounds_are_stored() {
    let sandbox = sandbox();
    only(
        &sandbox,
        "solve pillars.xsb --library --set order=a-star",
        0,
    );
    assert_eq!(bounds(&sandbox), []);
    plant_bound(&sandbox, 6);
    for line in ["solve pillars.xsb --job job", "resume job"] {
        let answer = only(&sandbox, &format!("{line} --library"), 0);
        assert_eq!(fields(&answer, "status lower_bound"), json!(["optimal", 7]));
        assert_eq!(bounds(&sandbox), [("old".into(), Some(6))]);
    }
    assert_eq!(only(&sandbox, "library drop-bounds old", 0)["dropped"], 1);
    assert_eq!(
        only(&sandbox, "library find pillars.xsb", 0)["status"],
        "solved"
    );
}

#[test]
fn a_stopped_job_stores_its_bound_but_does_not_keep_a_borrowed_one() {
    let sandbox = sandbox();
    let stopped = only(
        &sandbox,
        "solve showcase.xsb --library --max-expanded 50",
        4,
    );
    let found = only(&sandbox, "library find showcase.xsb", 0);
    assert_eq!(
        fields(&found, "status proved_by"),
        json!(["unsolved", OURS])
    );
    assert_eq!(found["lower_bound"], stopped["lower_bound"]);

    // The fewest are 119, but without finders nothing refutes this.
    plant_bound(&sandbox, 201);
    let bound = |line: &str| only(&sandbox, line, 4)["lower_bound"].as_u64().unwrap();
    let rounds = "--max-expanded 50 --set patience=0 --set finder-share=0";
    assert_eq!(
        bound(&format!("solve showcase.xsb --library --job job {rounds}")),
        201
    );
    sandbox.run("library drop-bounds old");
    assert!(bound("resume job --library") <= 119);
    assert!(matches!(bounds(&sandbox)[..], [(_, Some(..=119))]));
}

#[test]
fn a_bound_of_two_builds_goes_when_either_is_named() {
    let commit = env!("SOKODEEP_COMMIT");
    let ours = format!("{OURS}@{commit}");
    let ours = ours.trim_end_matches('@');
    // The sample job was begun by a build that recorded no commit.
    let mut builds = vec!["0.1.0", ours];
    builds.dedup();
    for name in ["0.1.0", ours, commit.get(..7).unwrap_or(OURS)] {
        let sandbox = sandbox();
        let sample = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/fixtures/format-1-in-turns"
        );
        let mut copy = sandbox.enter(Command::new("cp"));
        assert!(copy.args(["-R", sample, "job"]).status().unwrap().success());
        only(&sandbox, "resume job --library --max-expanded 1", 4);
        let record = sandbox.read("job/level-1/record.json");
        let record: Value = serde_json::from_str(&record).unwrap();
        assert_eq!(record["commit"].as_str().unwrap_or_default(), commit);
        if OURS != "0.1.0" {
            assert_eq!(bounds(&sandbox), []);
            continue;
        }
        let found = only(&sandbox, "library list", 0);
        assert_eq!(
            fields(&found, "proved_by proved_by_builds"),
            json!([OURS, builds])
        );

        assert_eq!(
            only(&sandbox, "library drop-bounds 0000000", 0)["dropped"],
            0
        );
        let dropped = only(&sandbox, &format!("library drop-bounds {name}"), 0);
        assert_eq!(dropped, json!({"version": name, "dropped": 1}));
        assert_eq!(bounds(&sandbox), []);
    }
}

#[test]
fn resume_stores_what_a_job_found_without_the_library() {
    let sandbox = sandbox();
    only(&sandbox, "solve pillars.xsb --job job", 0);
    only(&sandbox, "resume job --library", 0);
    assert_eq!(
        only(&sandbox, "library find pillars-mirrored.xsb", 0)["status"],
        "optimal"
    );
}

#[test]
fn a_bound_above_a_solution_is_reported_and_not_believed() {
    // The solution is in the library, is brought by the user, or is found by the search.
    for (is_stored, more) in [
        (true, String::new()),
        (false, format!("--initial-solution {PILLARS_SOLVED}")),
        (false, String::new()),
        (false, "--set patience=0".into()),
        (false, "--config plain-bfs".into()),
    ] {
        let sandbox = sandbox();
        only(&sandbox, "solve pillars.xsb --library --max-expanded 1", 4);
        plant_bound(&sandbox, 41);
        if is_stored {
            let run = sandbox.run(&format!(
                "library add pillars.xsb --solution {PILLARS_SOLVED}"
            ));
            assert!(run.stderr.contains("not believed"), "{}", run.stderr);
        }
        let run = sandbox.run(&format!("solve pillars.xsb --library --json {more}"));
        assert_eq!(
            fields(&run.only(), "status pushes lower_bound"),
            json!(["optimal", 7, 7])
        );
        assert_eq!(
            run.stderr.matches("drop-bounds old").count(),
            1,
            "{more}: {}",
            run.stderr
        );
    }
}

#[test]
fn a_solved_start_has_solutions_under_its_flag_and_never_a_bound() {
    let sandbox = sandbox();
    assert_eq!(
        only(&sandbox, "library find circular.xsb", 0)["status"],
        "trivial"
    );
    let solve = "--library --start-with-end-position";
    let proved = only(&sandbox, &format!("solve circular.xsb {solve}"), 0);
    assert_eq!(
        (proved["pushes"].as_u64(), bounds(&sandbox)),
        (Some(2), vec![])
    );
    let found = only(&sandbox, "library find circular-mirrored.xsb", 0);
    assert_eq!(
        fields(&found, "status pushes start_with_end_position"),
        json!(["solved", 2, true])
    );
    let again = only(
        &sandbox,
        &format!("solve circular-mirrored.xsb {solve} --max-expanded 1"),
        4,
    );
    assert_eq!(fields(&again, "status pushes"), json!(["solved", 2]));
    assert_eq!(
        only(&sandbox, "solve circular.xsb --library", 0)["solution"],
        ""
    );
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
        include_bytes!("../fixtures/library-1/library.sqlite"),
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
