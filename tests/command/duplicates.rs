//! `sokodeep duplicates`.

use serde_json::{Value, json};

use crate::common::sandbox::Sandbox;

const ROOM: &str = "######\n#    #\n#@$ .#\n#    #\n######\n";
/// Upright, with the player in a dead end, and with decoration.
const DISGUISED: &str = "#####*\n# . #\n#   #\n# $ ###\n#    @#\n#######\n";
const OTHER: &str = "######\n#    #\n#@$. #\n#    #\n######\n";

fn collection(boards: &[&str]) -> String {
    boards.join("\n")
}

fn group(places: &[(&str, usize)]) -> Value {
    let place = |(file, level): &(_, _)| json!({"file": file, "level": level});
    json!({"levels": places.iter().map(place).collect::<Vec<_>>()})
}

#[test]
fn disguises_are_grouped_across_files_in_the_order_of_the_input() {
    let sandbox = Sandbox::new();
    sandbox.write("a.xsb", &collection(&[OTHER, ROOM, ROOM]));
    let run = sandbox.feed(
        "duplicates a.xsb starter.xsb - --json",
        &collection(&[DISGUISED, OTHER]),
    );
    let others = group(&[("a.xsb", 1), ("-", 2)]);
    let rooms = group(&[("a.xsb", 2), ("a.xsb", 3), ("-", 1)]);
    assert_eq!((run.json(), run.status), (vec![others, rooms], 0));
}

#[test]
fn the_text_names_each_level_and_sums_up() {
    let sandbox = Sandbox::new();
    let levels = format!("; One\n{ROOM}\n; Two\n{OTHER}\n; Th\x1b[2Jree\n{DISGUISED}");
    sandbox.write("a.xsb", &levels);
    assert_eq!(
        sandbox.run("duplicates a.xsb").stdout,
        "Group 1\n  a.xsb: Level 1 (One)\n  a.xsb: Level 3 (Th\\u{1b}[2Jree)\n\n\
         1 duplicate in 1 group, among 3 levels\n"
    );
}

#[test]
fn trivial_levels_are_duplicates_only_of_their_own_copies() {
    let levels = collection(&[
        "#####\n#@$.#\n#####\n",
        "######\n#@$ .#\n######\n",
        "####\n#@*#\n####\n",
        "#####\n#@**#\n#####\n",
        "###\n#.#\n#$#\n#@#\n###\n",
    ]);
    let run = Sandbox::new().feed("duplicates - --json", &levels);
    assert_eq!(run.only(), group(&[("-", 1), ("-", 5)]));
}

#[test]
fn numbers_tell_levels_apart() {
    let board = "######\n#@$ .#\n# $ .#\n######\n";
    let [straight, crossed] =
        ["1 2", "2 1"].map(|goals| format!("{board}boxorder: 1 2\ngoalorder: {goals}\n"));
    let levels = collection(&[board, &straight, &crossed, &straight]);
    let run = Sandbox::new().feed("duplicates - --json", &levels);
    assert_eq!(run.only(), group(&[("-", 2), ("-", 4)]));
}

#[test]
fn a_bad_level_or_file_stops_no_other() {
    let sandbox = Sandbox::new();
    let bad = "#####\n#@$ #\n#####\n";
    sandbox.write("a.xsb", &collection(&[bad, ROOM, bad, DISGUISED]));
    sandbox.write("empty.xsb", "");
    for (files, status, message) in [
        ("a.xsb", 2, "a.xsb: level 3"),
        ("empty.xsb a.xsb", 2, "empty.xsb: no level found"),
        ("missing.xsb a.xsb", 1, "missing.xsb"),
    ] {
        let run = sandbox.run(&format!("duplicates {files} --json"));
        assert_eq!(run.only(), group(&[("a.xsb", 2), ("a.xsb", 4)]));
        assert_eq!(run.status, status);
        assert!(run.stderr.contains(message), "{}", run.stderr);
    }
}

#[test]
fn a_file_that_is_named_twice_is_read_once() {
    let run = Sandbox::new().run("duplicates starter.xsb ./starter.xsb");
    assert!(run.stdout.starts_with("No duplicates"), "{}", run.stdout);
    assert!(run.stderr.contains("named twice") && run.status == 0);
}
