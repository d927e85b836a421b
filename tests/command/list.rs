//! `sokodeep list`, and what all commands share: input, selection and exit statuses.

use crate::common::sandbox::Sandbox;
use serde_json::json;

const THREE: &str = "\
; One\n#####\n#@$.#\n#####\n
; Two\n#####\n#@$?#\n#####\n
; Th\x1b[2Jree\n######\n#@$ .#\n######\n";

#[test]
fn a_bad_level_is_listed_in_its_place() {
    let run = Sandbox::new().feed("list - --json", THREE);
    let lines = run.json();
    let one =
        json!({"level": 1, "title": "One", "width": 5, "height": 3, "boxes": 1, "error": null});
    assert_eq!(lines[0], one);
    let error = "standard input: level 2, line 8, column 4: unknown character '?'";
    assert_eq!(lines[1]["error"], error);
    assert_eq!((lines[2]["width"].as_u64(), run.status), (Some(6), 2));
}

#[test]
fn titles_cannot_steer_the_terminal() {
    let run = Sandbox::new().feed("list - --level 1,3", THREE);
    assert_eq!((run.status, run.stdout.lines().count()), (0, 3));
    assert!(run.stdout.contains(r"Th\u{1b}[2Jree"), "{}", run.stdout);
}

#[test]
fn a_level_past_the_end_is_bad_usage() {
    let run = Sandbox::new().feed("list - --level 3-4", THREE);
    assert_eq!(run.status, 2);
    assert!(
        run.stderr
            .contains("no level 4: standard input has 3 levels")
    );
}

#[test]
fn a_missing_file_is_a_fault_and_an_empty_one_is_invalid() {
    let sandbox = Sandbox::new();
    let list = || sandbox.run("list levels.xsb");
    assert_eq!(list().status, 1);
    let file = std::fs::File::create(sandbox.path("levels.xsb")).unwrap();
    assert_eq!(list().status, 2);
    assert!(list().stderr.contains("levels.xsb: no level found"));
    file.set_len((256 << 20) + 1).unwrap();
    assert!(list().stderr.contains("256 MiB at most"));
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let sandbox = Sandbox::new();
    sandbox.write("many.xsb", &"#####\n#@$.#\n#####\n\n".repeat(20_000));
    let mut running = sandbox.start("list many.xsb");
    drop(running.0.stdout.take());
    assert_eq!(running.end().expect(141).stderr, "");
}
