//! Numbered boxes, from the file or the flags, through every command that heeds them.

use crate::common::levels::Drawing;
use crate::common::sandbox::Sandbox;
use serde_json::json;
use sokodeep::Level;

/// Takes 4 pushes, or 10 if the boxes must cross.
const PAIR: &str = "########\n#      #\n# .  . #\n#      #\n# $  $ #\n# @    #\n########\n";
const STRAIGHT: &str = "UUddrrrUU";
const CROSSED: &str = "boxorder: 1 2\ngoalorder: 2 1\n";
const CROSSING_FLAGS: &str = "--box-order 1,2 --goal-order 2,1";

#[test]
fn numbers_change_the_answer_and_must_match() {
    let file = format!("{PAIR}{CROSSED}\n{PAIR}\n{PAIR}boxorder: 1 2\ngoalorder: 1 3\n");
    for settings in ["", "--choose-best", "--optimize-moves", "--objective moves"] {
        let run = Sandbox::new().feed(&format!("solve - --json {settings}"), &file);
        assert_eq!(
            (run.status, json!(run.column("pushes"))),
            (2, json!([10, 4, null]))
        );
        assert!(
            run.stderr.contains("only on boxes: 2; only on goals: 3"),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn lists_are_read_as_other_programs_write_them() {
    let sandbox = Sandbox::new();
    let solve = |notes: &str| {
        sandbox
            .feed("solve - --json", &format!("{PAIR}{notes}"))
            .only()
    };
    for (notes, pushes) in [
        ("BlockOrder: 1, 2\nTargetOrder: 2, 1", 10),
        ("boxorder: 5\ngoalorder: 0 5", 10),
        ("boxorder: 5 99\ngoalorder: 0 5", 10),
        ("boxorder: 5 5\ngoalorder: 5 5", 4),
    ] {
        assert_eq!(solve(notes)["pushes"], pushes, "{notes}");
    }
    for (notes, cause) in [
        ("boxorder: 1 2", "only on goals: unnumbered unnumbered"),
        ("boxorder: 1 2 3\ngoalorder: 1 2", "3 box numbers"),
        ("boxorder: 1 -2\ngoalorder: 1 2", "not a whole number"),
        (
            "boxorder: 1 2\nboxorder: 2 1\ngoalorder: 1 2",
            "two boxorder lines",
        ),
    ] {
        let line = solve(notes);
        assert!(line["error"].as_str().unwrap().contains(cause), "{line}");
    }
}

#[test]
fn flags_and_keys_replace_the_lines_of_the_file() {
    let sandbox = Sandbox::new();
    sandbox.write("crossed.toml", "box-order = [1, 2]\ngoal-order = [2, 1]\n");
    for (notes, settings, pushes) in [
        ("", CROSSING_FLAGS, 10),
        ("", "--config crossed.toml", 10),
        (CROSSED, "--goal-order 1,2", 4),
        (
            "boxorder: 1 2\ngoalorder: 3 4\n",
            "--set goal-order=2,1",
            10,
        ),
    ] {
        let run = sandbox.feed(
            &format!("solve - --json {settings}"),
            &format!("{PAIR}{notes}"),
        );
        assert_eq!(run.only()["pushes"], pushes, "{settings}");
    }
}

#[test]
fn verify_and_optimize_refuse_boxes_on_the_wrong_goals() {
    let sandbox = Sandbox::new();
    for command in ["verify", "optimize"] {
        let line = format!("{command} - --json --solution {STRAIGHT}");
        assert_eq!(sandbox.feed(&line, PAIR).status, 0);
        for run in [
            sandbox.feed(&line, &format!("{PAIR}{CROSSED}")),
            sandbox.feed(&format!("{line} {CROSSING_FLAGS}"), PAIR),
        ] {
            assert_eq!(run.status, 2);
            assert!(run.stdout.contains("2 boxes are on goals of other numbers"));
        }
    }
}

#[test]
fn written_files_keep_the_numbers() {
    for (notes, settings) in [(CROSSED, ""), ("", CROSSING_FLAGS)] {
        let sandbox = Sandbox::new();
        sandbox.write("pair.sok", &format!("{PAIR}{notes}"));
        sandbox.run(&format!(
            "solve pair.sok --job job --output out.sok {settings}"
        ));
        for file in ["out.sok", "job/best.sok"] {
            assert!(sandbox.read(file).contains(CROSSED), "{file}");
            assert_eq!(
                sandbox.run(&format!("verify {file} --json")).only()["pushes"],
                10
            );
        }
        assert_eq!(sandbox.run("status job --check").status, 0);
    }
}

#[test]
fn flags_leave_the_other_levels_of_a_replaced_file_alone() {
    for command in [format!("optimize --solution {STRAIGHT}"), "solve".into()] {
        let sandbox = Sandbox::new();
        sandbox.write("two.sok", &format!("{PAIR}{CROSSED}\n{PAIR}"));
        let run = sandbox.run(&format!(
            "{command} two.sok --level 2 --box-order 3,4 --goal-order 3,4 --output two.sok"
        ));
        let written = sandbox.read("two.sok");
        assert!(run.status == 0 && written.contains(CROSSED), "{written}");
        assert_eq!(written.matches("boxorder: 3 4").count(), 1, "{written}");
    }
}

#[test]
fn a_job_goes_on_only_with_its_own_numbers() {
    let sandbox = Sandbox::new();
    sandbox.write("crossed.sok", &format!("{PAIR}{CROSSED}"));
    sandbox.write("plain.sok", PAIR);
    assert_eq!(
        sandbox
            .run("solve crossed.sok --job job --max-expanded 20")
            .status,
        4
    );
    for other in ["solve plain.sok --job job", "resume job --goal-order 1,2"] {
        let run = sandbox.run(other);
        assert!(
            run.status == 2 && run.stderr.contains("cannot be continued"),
            "{other}"
        );
    }
    assert_eq!(
        sandbox.run("resume job --json --max-expanded none").only()["pushes"],
        10
    );
}

#[test]
fn a_level_with_numbers_has_a_limit_on_its_boxes() {
    let numbered = |boxes: usize| {
        let places = (0..boxes).map(|index| (2 + index % 64, 2 + index / 64));
        let text = Drawing::room(68)
            .with('@', [(1, 1)])
            .with('*', places)
            .text();
        let level = Level::from_rows(&text.lines().collect::<Vec<_>>()).unwrap();
        level
            .with_numbers(&[1], &[1])
            .map_err(|error| error.to_string())
    };
    assert!(numbered(Level::MAX_NUMBERED_BOXES).unwrap().is_solved());
    assert!(
        numbered(Level::MAX_NUMBERED_BOXES + 1)
            .unwrap_err()
            .contains("more than 4000 boxes")
    );
}
