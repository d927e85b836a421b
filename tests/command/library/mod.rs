//! The library of solutions and bounds. Here are the levels that its tests share.

mod command;
mod solving;
mod storage;

use std::path::PathBuf;

use serde_json::Value;

use crate::common::sandbox::Sandbox;

/// Takes 7 pushes.
const PILLARS: &str =
    " ######\n##    ##\n#. $   #\n#  # $ #\n# $ #  #\n#. @  .#\n##    ##\n ######\n";
const PILLARS_SOLVED: &str = "uLulDuururrdLLrrdRurDD";
/// Takes 2 pushes.
const HALL: &str = "########\n#      #\n#      #\n# @$ . #\n#      #\n#      #\n########\n";
const CIRCULAR: &str = "#######\n#     #\n#@ *  #\n#     #\n#######\n";
const STUCK: &str = "######\n#    #\n# .@ #\n#  $ #\n######\n";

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
#[track_caller]
fn only(sandbox: &Sandbox, line: &str, status: i32) -> Value {
    sandbox.run(&format!("{line} --json")).expect(status).only()
}

fn fields(line: &Value, names: &str) -> Value {
    names.split(' ').map(|name| line[name].clone()).collect()
}
