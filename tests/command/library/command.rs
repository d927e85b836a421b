//! `sokodeep library`: adding, finding, exporting and keeping solutions.

use serde_json::json;

use super::*;
use crate::common::levels::{EASY, INVALID};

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
