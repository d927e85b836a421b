//! `sokodeep convert`.

use crate::common::levels::{Drawing, EASY, INVALID};
use crate::common::sandbox::Sandbox;

const HEADER: &str = "Collection: <Ours> & \"theirs\"\nAuthor: Zoë\nEmail: z@example.org\n\
                      First paragraph.\n\nSecond paragraph.\n\n";
const BOARD: &str = "#######\n#     #\n# $@$ #\n#.   .#\n#######\n";
const NUMBERS: &str = "boxorder: 1 2\ngoalorder: 1 2\n";
const MOVES: &str = "LulDrrRurD";

fn plain() -> String {
    format!("{HEADER}It's <one>\n\n{BOARD}Author: A & B\n\nTwo\n\n{BOARD}\n")
}

fn rich() -> String {
    let solution = format!("\nSolution 99/4\n{MOVES}\nOptimality: moves\n");
    format!("{HEADER}One\n\n{BOARD}Author: A\nA note\n{NUMBERS}{solution}\nSaveGame\nL*\n\n")
}

/// Converts through each of `formats` and back to SOK, with no warning.
fn round_trip(text: &str, formats: &[&str]) -> String {
    let step = |text: String, format| {
        let run = Sandbox::new().feed(&format!("convert - --output - --to {format}"), &text);
        assert_eq!((run.status, run.stderr.as_str()), (0, ""), "{format}");
        run.stdout
    };
    formats.iter().chain(&["sok"]).fold(text.to_owned(), step)
}

#[test]
fn round_trips_keep_all_that_the_formats_hold() {
    assert_eq!(round_trip(&rich(), &["xsb", "sok", "XSB"]), rich());
    assert_eq!(round_trip(&plain(), &["slc", "xsb", "slc"]), plain());
    let decorated = "   *\n #####\n##+$ #\n# $. #\n######\n";
    let back = round_trip(decorated, &["lab", "slc"]);
    assert_eq!(back, format!("1\n\n{decorated}\n"));
}

#[test]
fn a_displaced_title_never_becomes_a_rule() {
    let text = format!("'Game: Hexoban'\n{BOARD}Title: One\n");
    assert!(round_trip(&text, &["sok"]).contains("Game: Hexoban"));
}

#[test]
fn the_extension_gives_the_format() {
    let sandbox = Sandbox::new();
    for (name, start) in [
        ("a.xsb", "; Easy\n"),
        ("a.sok", "Easy\n"),
        ("a.SLC", "<?xml"),
        ("a.lab", "3\n111111\n100001\n111111\n1 1\n1\n2 1\n4 1\n"),
    ] {
        let run = sandbox.feed(&format!("convert - --output {name}"), EASY);
        assert!(
            run.status == 0 && sandbox.read(name).starts_with(start),
            "{name}"
        );
    }
    let run = sandbox.feed("convert - --output a.png", EASY);
    assert!(run.status == 2 && run.stderr.contains("--to"));
}

#[test]
fn every_loss_is_told() {
    let sandbox = Sandbox::new();
    let both = ["numbers", "solutions", "level's notes"];
    for (format, more) in [("slc", &[][..]), ("lab", &["titles", "of a collection"])] {
        let run = sandbox.feed(&format!("convert - --output a.{format}"), &rich());
        assert_eq!(run.status, 0);
        assert_eq!(run.stderr.lines().count(), both.len() + more.len());
        assert!(both.iter().chain(more).all(|it| run.stderr.contains(it)));
    }
    let run = sandbox.feed("convert - --output a.slc", &format!("a\x1Bb\n{BOARD}"));
    assert!(run.stderr.contains("control") && !sandbox.read("a.slc").contains('\x1B'));
}

#[test]
fn an_invalid_level_keeps_its_position_and_stays_invalid() {
    let sandbox = Sandbox::new();
    let text = format!("{INVALID}Other\n{BOARD}Game: Trioban\n\n{EASY}");
    for name in ["a.xsb", "a.slc"] {
        let run = sandbox.feed(&format!("convert - --output {name}"), &text);
        assert_eq!(run.status, 2);
        let boxes = sandbox.run(&format!("list {name} --json")).column("boxes");
        assert_eq!(serde_json::json!(boxes), serde_json::json!([null, null, 1]));
    }
}

#[test]
fn output_is_whole_or_absent() {
    let sandbox = Sandbox::new();
    let slc = sandbox
        .feed("convert - --output - --to slc", &plain())
        .stdout;
    let wide = Drawing::room(65).with('@', [(1, 1)]).with('*', [(3, 3)]);
    for (input, format, cause) in [
        (&slc[..slc.len() - 60], "sok", "broken SLC"),
        (&plain(), "lab", "--level"),
        (&wide.text(), "lab", "64 x 64"),
        (INVALID, "lab", "cannot be written"),
    ] {
        sandbox.write("old", "kept");
        for output in ["old", "new", "-"] {
            let run = sandbox.feed(&format!("convert - --to {format} -o {output}"), input);
            assert!(
                run.status == 2 && run.stderr.contains(cause),
                "{}",
                run.stderr
            );
            assert!(run.stdout.is_empty() && !sandbox.path("new").exists());
            assert_eq!(sandbox.read("old"), "kept");
        }
    }
    let one = sandbox.feed("convert - --level 2 --output a.lab", &plain());
    assert_eq!(one.status, 0);
}

#[test]
fn the_input_is_replaced_only_if_nothing_is_lost() {
    let sandbox = Sandbox::new();
    sandbox.write("a", &rich());
    for (flags, status) in [
        ("--to slc", 2),
        ("--level 1", 2),
        ("--normalize", 2),
        ("", 0),
    ] {
        let run = sandbox.run(&format!("convert a --output a {flags}"));
        assert_eq!((run.status, sandbox.read("a")), (status, rich()), "{flags}");
    }
    assert_eq!(
        sandbox
            .run("convert starter.xsb --output starter.xsb --normalize --to sok")
            .status,
        2
    );
}

#[test]
fn disguises_normalize_to_one_board_with_numbers_and_solutions() {
    let sandbox = Sandbox::new();
    let turned = "#####*\n#  .#\n# $ #\n#  @#\n# $ #\n#  .#\n## ##\n ###\n";
    let [one, other] = [BOARD, turned].map(|it| sandbox.feed("convert - -o - --normalize", it));
    assert!(one.stdout.contains('$') && one.stdout == other.stdout);

    let run = sandbox.feed("convert - --output n.sok --normalize", &rich());
    assert!(run.status == 0 && run.stderr.matches("left out").count() == 1);
    let (text, line) = (
        sandbox.read("n.sok"),
        sandbox.run("verify n.sok --json").only(),
    );
    assert_eq!((&line["valid"], &line["pushes"]), (&true.into(), &4.into()));
    assert_eq!(
        line["solution_title"],
        format!("Solution {}/4", line["moves"])
    );
    assert!(text.contains("boxorder") && text.contains("A note") && !text.contains("Optimality"));

    let trivial = sandbox.feed("convert - -o - --normalize", EASY);
    assert!(trivial.stderr.contains("trivial") && trivial.stdout.contains("#@$ .#"));
}
