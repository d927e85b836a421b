//! `sokodeep verify` on given and on stored solutions.

use crate::common::sandbox::Sandbox;
use crate::common::{Run, finish};
use serde_json::json;

const HOOK: &str = "Hook\n\n######\n#    #\n#@$  #\n### .#\n  ####\n";

fn verify(args: &[&str], input: &str) -> Run {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("verify - --json");
    command.args(args);
    finish(command, input)
}

#[test]
fn a_given_solution_gets_six_metrics() {
    let run = verify(&["--solution", "2r urd"], HOOK);
    let expected = json!({
        "level": 1, "title": "Hook", "solution_title": null, "valid": true, "error": null,
        "moves": 5, "pushes": 3, "box_lines": 2, "box_changes": 1,
        "pushing_sessions": 2, "player_lines": 4,
    });
    assert_eq!((run.status, run.json()), (0, vec![expected]));
}

#[test]
fn a_solution_may_come_from_a_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let args = ["--solution", file.path().to_str().unwrap()];
    std::fs::write(&file, "\u{FEFF}; by hand\r\nSolution\r\nRRu\r\nrD\r\n").unwrap();
    assert_eq!(verify(&args, HOOK).status, 0);
    std::fs::remove_file(&file).unwrap();
    assert_eq!(verify(&args, HOOK).status, 1);
}

#[test]
fn every_stored_solution_gets_a_line() {
    let stored =
        "\nSolution 1\nRRu\nrD\n\nSolution 2\nRRur\n\nSolution 3\nRRuu\n\nSolution 4\nRRxrD\n";
    let run = verify(&[], &format!("{HOOK}{stored}"));
    let lines = run.json();
    assert_eq!((run.status, lines.len()), (2, 4));
    assert_eq!(lines[0]["valid"], true);
    for (line, why) in lines[1..]
        .iter()
        .zip(["unsolved", "move 4 walks into a wall", "'x'"])
    {
        assert!(line["error"].as_str().unwrap().contains(why), "{line}");
        assert_eq!(
            (&line["valid"], &line["moves"]),
            (&json!(false), &json!(null))
        );
    }
}

#[test]
fn saved_and_reverse_games_are_not_solutions() {
    let games = format!("{HOOK}\nSnapshot\nR*R\n\nBackwards\n[]ul\n");
    let run = verify(&[], &games);
    assert_eq!((run.status, run.stdout.as_str()), (2, ""));
    assert!(run.stderr.contains("no stored solution to work on"));
    assert_eq!(verify(&[], &format!("{games}\nSolution: RRurD")).status, 0);
}

#[test]
fn a_given_solution_needs_to_know_its_level() {
    let two = format!("#####\n#@$.#\n#####\n\n{HOOK}");
    let run = verify(&["--solution", "RRurD"], &two);
    assert!(run.status == 2 && run.stderr.contains("--level"));
    assert_eq!(
        verify(&["--solution", "RRurD", "--level", "2"], &two).status,
        0
    );
}

#[test]
fn no_moves_solve_a_solved_level() {
    let run = Sandbox::new().feed("verify - --solution=", "####\n#@*#\n####");
    assert!(run.stdout.starts_with("level 1: valid: 0 moves, 0 pushes"));
}

#[test]
fn moves_come_with_commas_counts_comments_and_statistics() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let from_file = |text: &str| {
        std::fs::write(&file, text).unwrap();
        verify(&["--solution", file.path().to_str().unwrap()], HOOK).only()
    };
    for moves in ["r, r, u, r, d", "r2u1r1d1", "RR ; along\nurD // down"] {
        let stored = verify(&[], &format!("{HOOK}Solution: {moves}\n")).only();
        for line in [stored, from_file(moves)] {
            assert_eq!((&line["moves"], &line["pushes"]), (&json!(5), &json!(3)));
        }
    }
    let log = "Searching forward\nRRu\nrD\nNodes expanded: 12\n5 moves in 0.1 seconds\n";
    assert_eq!(from_file(log)["moves"], 5);
    assert_eq!(from_file("> RRu\n> rD\n")["moves"], 5);
    assert_eq!(from_file("RRurD\nor else\nlr\n")["valid"], false);
}

#[test]
fn only_moves_under_the_title_of_a_solution_must_solve() {
    let status = |title| verify(&[], &format!("{HOOK}\n{title}\nRR\n\nSolution\nRRurD")).status;
    assert_eq!(["Halfway", "My solution"].map(status), [0, 2]);
}
