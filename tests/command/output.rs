//! What `--output` does to its target, in every command that has it.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::common::levels::EASY;
use crate::common::sandbox::Sandbox;

const WRITERS: [&str; 5] = [
    "solve a.xsb",
    "optimize a.xsb --solution RR",
    "convert a.xsb",
    "library export a.xsb",
    "generate --size 6x6 --boxes 1 --tries 1",
];

fn with_level() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.xsb", EASY);
    sandbox
}

#[test]
#[cfg(target_os = "linux")]
fn the_file_behind_standard_output_or_error_is_added_to() {
    let sandbox = with_level();
    symlink("/proc/self/fd/1", sandbox.path("link")).unwrap();
    for writer in WRITERS {
        for (output, is_error) in [("link", false), ("all", false), ("all", true)] {
            sandbox.write("all", "earlier work\n");
            let all = fs::File::options().append(true).open(sandbox.path("all"));
            let mut command = sandbox.command(&format!("{writer} --output {output}"));
            if is_error {
                command.stderr(all.unwrap());
            } else {
                command.stdout(all.unwrap());
            }
            assert!(command.output().unwrap().status.success(), "{writer}");
            let all = sandbox.read("all");
            assert!(
                all.starts_with("earlier work\n") && all.contains("###"),
                "{writer}: {all}"
            );
            assert!(sandbox.path("link").is_symlink());
        }
    }
}

#[test]
fn links_and_modes_stay() {
    let sandbox = with_level();
    fs::create_dir(sandbox.path("inner")).unwrap();
    symlink("../real", sandbox.path("inner/link")).unwrap();
    symlink("inner/link", sandbox.path("link")).unwrap();
    let real = sandbox.path("real");
    for writer in WRITERS {
        let write = || sandbox.run(&format!("{writer} --output link")).status;
        assert_eq!(write(), 0);
        fs::set_permissions(&real, Permissions::from_mode(0o666)).unwrap();
        assert_eq!(write(), 0);
        assert!(sandbox.path("link").is_symlink() && sandbox.path("inner/link").is_symlink());
        assert!(sandbox.read("real").contains("###"));
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o666);
        fs::remove_file(&real).unwrap();
    }
    symlink("loop", sandbox.path("loop")).unwrap();
    assert_eq!(sandbox.run("solve a.xsb --output loop").status, 1);
    assert!(sandbox.path("loop").is_symlink());
}

#[test]
fn an_extension_that_means_another_format_is_refused() {
    let sandbox = with_level();
    sandbox.write("old.PDF", "kept");
    for writer in WRITERS {
        for name in ["new.gif", "new.json", "old.PDF"] {
            let run = sandbox.run(&format!("{writer} --output {name}"));
            assert!(run.status == 2 && run.stderr.contains(".sok"), "{writer}");
        }
    }
    assert!(!sandbox.path("new.gif").exists() && sandbox.read("old.PDF") == "kept");
    assert_eq!(sandbox.run("solve a.xsb --output a.out").status, 0);
    let json = format!("{} --json --output new.json", WRITERS[4]);
    assert_eq!(sandbox.run(&json).status, 0);
}

#[test]
fn a_job_knows_an_open_level_once_it_is_written_with_its_wall() {
    let sandbox = Sandbox::new();
    sandbox.write("open.sok", "####\n@$ .\n####\n");
    for _ in 0..2 {
        let run = sandbox.run("solve open.sok --job j --output open.sok --json");
        assert_eq!((run.status, &run.only()["solution"]), (0, &"RR".into()));
        assert_eq!(sandbox.run("status j --check").status, 0);
    }
    assert!(
        sandbox
            .read("open.sok")
            .contains("######\n#@$ .#\n######\n")
    );
}

#[test]
fn a_repair_finds_the_solution_of_an_open_level_behind_its_wall() {
    let sandbox = Sandbox::new();
    sandbox.write("open.sok", &format!("####\n@$  .\n####\n\n{EASY}"));
    assert_eq!(sandbox.run("solve open.sok --job j").status, 0);
    sandbox.write("j/records.jsonl", "");
    assert_eq!(sandbox.run("resume j --repair --level 2").status, 0);
    assert!(sandbox.read("j/best.sok").contains("\nRRR\n"));
}
