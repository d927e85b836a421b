//! A flipped bit, a short file or a missing one is named, and `--repair` mends it.

use std::fs;
use std::path::Path;

use crate::workplace::{Workplace, findings, layers};

const LEVELS: &str = "solve starter.xsb --level 7,8 --job";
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
fn with_jobs() -> Workplace {
    let place = Workplace::new();
    place.run(&format!("{LEVELS} whole")).expect(0);
    for limit in [400, 600] {
        let words = format!("{LEVELS} job --max-expanded {limit}");
        assert_eq!(place.run(&words).column("status"), ["optimal", "stopped"]);
    }
    place
}

fn hurt_copy(place: &Workplace, harm: Harm, names: &[&str]) {
    let _ = fs::remove_dir_all(place.path("hurt"));
    place.copy("job", "hurt");
    for name in names {
        harm.apply(&place.path("hurt").join(name));
    }
}

#[track_caller]
fn assert_mended(place: &Workplace) {
    place.run(RESUME).expect(0);
    for level in [7, 8] {
        let [mended, whole] = ["hurt", "whole"].map(|job| findings(&place.record(job, level)));
        assert_eq!(mended, whole);
    }
    assert_eq!(place.read("hurt/best.sok"), place.read("whole/best.sok"));
}

fn check_every_file(harm: Harm) {
    let place = with_jobs();
    let files = place.files("job");
    assert!(files.len() >= 12, "{:?}", files.keys());
    for path in files.keys() {
        let name = path.to_str().unwrap();
        println!("{name}");
        hurt_copy(&place, harm, &[name]);
        if !VIEWS.iter().any(|view| path.ends_with(view)) {
            let before = place.files("hurt");
            let refused = place.run(RESUME).expect(1);
            refused.says(&format!("hurt/{name}: damaged"));
            refused.says("--repair");
            assert!(refused.lines.is_empty() && place.files("hurt") == before);
            let repaired = place.run(&format!("{RESUME} --repair")).expect(0);
            repaired.says(&format!("hurt/{name}: damaged"));
        }
        assert_mended(&place);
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
    let place = with_jobs();
    for harm in Harm::ALL {
        let names = ["level-8/checkpoint", "level-8/checkpoint.copy"];
        hurt_copy(&place, harm, &names);
        place.run(RESUME).expect(1).says(names[0]);
        let repaired = place.run(&format!("{RESUME} --repair")).expect(0);
        repaired.says("level 8 starts again");
        assert_mended(&place);
    }
}

#[test]
fn a_job_that_has_lost_both_manifests_is_not_overwritten() {
    let place = with_jobs();
    for harm in Harm::ALL {
        hurt_copy(&place, harm, &["manifest", "manifest.copy"]);
        let before = place.files("hurt");
        for words in [format!("{RESUME} --repair"), format!("{LEVELS} hurt")] {
            place.run(&words).expect(1).says("hurt/manifest: damaged");
            assert!(place.files("hurt") == before);
        }
    }
}

#[test]
fn a_repair_keeps_the_layers_before_the_damage() {
    let place = Workplace::new();
    let stop_at = |limit: u64| {
        let words = format!("solve showcase.xsb --job job --max-expanded {limit}");
        place.run(&words).expect(4);
        place.open_record("job", 1).unwrap()
    };
    let early = stop_at(2000);
    let early_files = place.files("job");
    let late = stop_at(8000);
    for name in place.files("job").keys() {
        if !early_files.contains_key(name) {
            Harm::Removed.apply(&place.path("job").join(name));
        }
    }
    let repaired = place.run("resume job --repair --max-expanded 1").expect(4);
    assert_eq!(
        repaired.column("lower_bound"),
        [late["lower_bound"].clone()]
    );
    let first = Path::new("level-1/00000001.table");
    assert!(place.files("job")[first] == early_files[first]);
    assert_ne!(layers(&early), layers(&late));
    assert_eq!(layers(&stop_at(8000)), layers(&late));
}
