//! A flipped bit, a short file or a missing one is named, and `--repair` mends it.

use std::fs;
use std::path::Path;

use crate::common::job::{assert_bounds_kept, expanded, findings, layers};
use crate::common::levels::{EASY, HARD};
use crate::common::sandbox::Sandbox;

/// Only the plain search ends with the same layers after any repair.
const LEVELS: &str = "solve starter.xsb --level 7,8 --config plain-bfs --json --job";
const RESUME: &str = "resume hurt --max-expanded none";
/// These are made from the other files, and no resume needs them.
const VIEWS: [&str; 3] = ["best.sok", "record.json", "sokodeep.lock"];

#[derive(Clone, Copy, Debug)]
enum Harm {
    FlippedBit,
    Shortened,
    Removed,
}

impl Harm {
    const ALL: [Self; 3] = [Self::FlippedBit, Self::Shortened, Self::Removed];

    fn apply(self, path: &Path) {
        let mut bytes = fs::read(path).unwrap();
        let middle = bytes.len() / 2;
        match self {
            Self::FlippedBit => bytes
                .iter_mut()
                .skip(middle)
                .take(1)
                .for_each(|byte| *byte ^= 4),
            Self::Shortened => bytes.truncate(middle),
            Self::Removed => return fs::remove_file(path).unwrap(),
        }
        fs::write(path, bytes).unwrap();
    }
}

/// `whole` is finished. In `job`, level 7 is, and level 8 has stopped twice within a layer.
fn with_jobs() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{LEVELS} whole")).expect(0);
    for limit in [400, 600] {
        let line = format!("{LEVELS} job --max-expanded {limit}");
        assert_eq!(sandbox.run(&line).column("status"), ["optimal", "stopped"]);
    }
    sandbox
}

fn hurt_copy(sandbox: &Sandbox, harm: Harm, names: &[&str]) {
    let _ = fs::remove_dir_all(sandbox.path("hurt"));
    sandbox.copy("job", "hurt");
    for name in names {
        harm.apply(&sandbox.path("hurt").join(name));
    }
}

#[track_caller]
fn assert_mended(sandbox: &Sandbox) {
    sandbox.run(RESUME).expect(0);
    for level in [7, 8] {
        let [mended, whole] = ["hurt", "whole"].map(|job| findings(&sandbox.record(job, level)));
        assert_eq!(mended, whole);
    }
    assert_eq!(
        sandbox.read("hurt/best.sok"),
        sandbox.read("whole/best.sok")
    );
}

/// Harms each file of `job` in a copy of its own, which `resume` must refuse and then repair.
fn harm_each_file(sandbox: &Sandbox, harm: Harm, resume: &str, status: i32, check: impl Fn()) {
    let files = sandbox.files("job");
    assert!(files.len() >= 12, "{:?}", files.keys());
    for path in files.keys() {
        let name = path.to_str().unwrap();
        println!("{name}");
        hurt_copy(sandbox, harm, &[name]);
        if !VIEWS.iter().any(|view| path.ends_with(view)) {
            let before = sandbox.files("hurt");
            let refused = sandbox.run(resume).expect(1);
            refused.says(&format!("hurt/{name}: damaged"));
            refused.says("--repair");
            assert!(refused.stdout.is_empty() && sandbox.files("hurt") == before);
            let repaired = sandbox.run(&format!("{resume} --repair")).expect(status);
            repaired.says(&format!("hurt/{name}: damaged"));
        }
        check();
    }
}

fn check_every_file(harm: Harm) {
    let sandbox = with_jobs();
    harm_each_file(&sandbox, harm, RESUME, 0, || assert_mended(&sandbox));
}

#[test]
fn the_default_search_keeps_its_bounds_and_goes_on_after_any_repair() {
    let sandbox = Sandbox::new();
    sandbox.write("two.xsb", &[EASY, HARD].concat());
    // Without patience, even this little work leaves the tables of a round and of patterns.
    let solve = "solve two.xsb --job job --set patience=0 --max-expanded 3000";
    sandbox.run(solve).expect(4);
    let saved = sandbox.open_record("job", 2).unwrap();
    let goes_on = || {
        sandbox.run("resume hurt --max-expanded 3100").expect(4);
        sandbox.run("status hurt --check").expect(0);
        assert_eq!(sandbox.record("hurt", 1)["solution"], "RR");
        let later = sandbox.open_record("hurt", 2).unwrap();
        assert_bounds_kept(&saved, &later);
        assert_eq!(expanded(&later), 3100);
    };
    for harm in Harm::ALL {
        harm_each_file(&sandbox, harm, "resume hurt --max-expanded 1", 4, goes_on);
    }
}

#[test]
fn a_flipped_bit_in_any_file() {
    check_every_file(Harm::FlippedBit);
}

#[test]
fn any_file_cut_short() {
    check_every_file(Harm::Shortened);
}

#[test]
fn any_file_missing() {
    check_every_file(Harm::Removed);
}

#[test]
fn a_level_that_has_lost_both_checkpoints_starts_again() {
    let sandbox = with_jobs();
    for harm in Harm::ALL {
        let names = ["level-8/checkpoint", "level-8/checkpoint.copy"];
        hurt_copy(&sandbox, harm, &names);
        sandbox.run(RESUME).expect(1).says(names[0]);
        let repaired = sandbox.run(&format!("{RESUME} --repair")).expect(0);
        repaired.says("level 8 starts again");
        assert_mended(&sandbox);
    }
}

#[test]
fn a_job_that_has_lost_both_manifests_is_not_overwritten() {
    let sandbox = with_jobs();
    for harm in Harm::ALL {
        hurt_copy(&sandbox, harm, &["manifest", "manifest.copy"]);
        let before = sandbox.files("hurt");
        for line in [format!("{RESUME} --repair"), format!("{LEVELS} hurt")] {
            sandbox.run(&line).expect(1).says("hurt/manifest: damaged");
            assert!(sandbox.files("hurt") == before);
        }
    }
}

#[test]
fn a_repair_keeps_the_layers_before_the_damage() {
    let sandbox = Sandbox::new();
    let stop_at = |limit: u64| {
        let line =
            format!("solve showcase.xsb --config plain-bfs --job job --max-expanded {limit}");
        sandbox.run(&line).expect(4);
        sandbox.open_record("job", 1).unwrap()
    };
    let early = stop_at(2000);
    let early_files = sandbox.files("job");
    let late = stop_at(8000);
    for name in sandbox.files("job").keys() {
        if !early_files.contains_key(name) {
            Harm::Removed.apply(&sandbox.path("job").join(name));
        }
    }
    let repaired = sandbox
        .run("resume job --repair --max-expanded 1 --json")
        .expect(4);
    assert_eq!(
        repaired.column("lower_bound"),
        [late["lower_bound"].clone()]
    );
    let first = Path::new("level-1/00000001.table");
    assert!(sandbox.files("job")[first] == early_files[first]);
    assert_ne!(layers(&early), layers(&late));
    assert_eq!(layers(&stop_at(8000)), layers(&late));
}
