//! `--library` of `solve` and `resume`: what a search takes from the library, and what it stores.

use rusqlite::Connection;
use serde_json::json;

use super::*;

const PILLARS_SLOWLY: &str = "rrruuullLrdRlulLrrrrDllulldDuurrrrdDldllL";
const OURS: &str = env!("CARGO_PKG_VERSION");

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
    for more in [
        "--objective moves --set relaxation=false",
        "--set expansion=steps",
    ] {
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
        sandbox.copy_fixture("format-1-in-turns", "job");
        only(&sandbox, "resume job --library --max-expanded 1", 4);
        let record = sandbox.open_record("job", 1).unwrap();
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
