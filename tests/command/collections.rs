//! Passes over a collection, and what its folder says of each level.

use std::process::Command;

use crate::workplace::{DEEP, PROGRAM, SHOWCASE, SHOWCASE_PUSHES, STARTER, Workplace, layers};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const EASY: &str = "#####\n#@$.#\n#####\n";
const UNSOLVABLE: &str = "#####\n#$@.#\n#####\n";
const INVALID: &str = "######\n#@$$.#\n######\n";

fn with_levels(levels: &[&str]) -> Workplace {
    let place = Workplace::new();
    place.write("all.xsb", levels.join("\n"));
    place
}

fn order(lines: &[Value]) -> Vec<Value> {
    lines.iter().map(|line| line["level"].clone()).collect()
}

#[test]
fn a_later_pass_goes_on_with_the_open_levels_and_each_gets_one_line() {
    let place = with_levels(&[SHOWCASE, INVALID, UNSOLVABLE, EASY]);
    let ended = place.run("solve all.xsb --time-limit 0.01s,0.02s,1h");
    let statuses = ["optimal", "invalid", "unsolvable", "optimal"];
    assert_eq!(ended.column("status"), statuses);
    assert_eq!(order(&ended.lines)[0], 2);
    assert_eq!(ended.expect(2).column("pushes")[0], SHOWCASE_PUSHES);
    assert!(place.files("cache").is_empty());
}

#[test]
fn a_time_limit_counts_from_this_start_and_seconds_add_up() {
    let place = Workplace::new();
    let seconds = |words| {
        let ended = place.run(words).expect(4);
        assert_eq!(ended.column("stop"), ["time"]);
        ended.lines[0]["seconds"].as_f64().unwrap()
    };
    let first = seconds("solve deep.xsb --level 1 --job job --time-limit 0.05s,0.1s");
    assert!(first >= 0.149, "{first}");
    assert!(seconds("resume job --time-limit 0.1s") >= first + 0.099);
}

#[test]
fn the_total_time_ends_the_run_with_a_line_for_every_level() {
    let place = Workplace::new();
    for passes in ["none", "0.05s,1h,2h"] {
        let words = format!("solve deep.xsb --total-time 0.3s --time-limit {passes}");
        let ended = place.run(&words).expect(4);
        assert_eq!(ended.column("level"), [1, 2, 3]);
        assert_eq!(ended.column("stop"), ["time"; 3]);
    }
}

#[test]
fn levels_before_a_fault_in_the_file_get_all_their_passes() {
    let place = with_levels(&[DEEP, EASY, EASY, "\0"]);
    let ended = place
        .run("solve all.xsb --time-limit 0.01s,0.02s")
        .expect(2);
    ended.says("NUL byte");
    assert_eq!(ended.column("level")[..3], [1, 2, 3]);
    assert!(ended.column("seconds")[0].as_f64() >= Some(0.029));
}

#[test]
fn the_folder_holds_the_solutions_and_a_record_to_cite() {
    let place = with_levels(&[EASY, UNSOLVABLE, STARTER]);
    let ended = place.run("solve all.xsb --job job").expect(3);
    for line in &ended.lines {
        let record = place.record("job", line["level"].as_u64().unwrap());
        for field in ["status", "solution", "lower_bound", "expanded"] {
            assert_eq!(record[field], line[field]);
        }
        assert_eq!(line["stored"], layers(&record).concat().iter().sum::<u64>());
    }
    let record = place.record("job", 1);
    let hex = |byte: &u8| format!("{byte:02x}");
    let fingerprint: Vec<_> = Sha256::digest(EASY).iter().map(hex).collect();
    assert_eq!(record["fingerprint"], fingerprint.concat());
    assert_eq!(record["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(record["settings"]["objective"], "pushes");

    let mut verify = Command::new(PROGRAM);
    let best = place.path("job/best.sok");
    let output = verify.args(["verify", "--json"]).arg(best).output();
    let lines = String::from_utf8(output.unwrap().stdout).unwrap();
    let lines = lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap());
    let key = |line: &Value| json!([line["level"], line["pushes"]]);
    let verified = lines.filter(|line: &Value| line["valid"] == true);
    let solved = ended
        .lines
        .iter()
        .filter(|line| line["status"] == "optimal");
    assert!(verified.map(|line| key(&line)).eq(solved.map(key)));
}

#[test]
fn the_solutions_are_on_disk_while_a_later_level_is_searched() {
    let place = with_levels(&[STARTER, DEEP]);
    let running = place.start("solve all.xsb --job job --threads 1 --checkpoint-every 0.05s");
    crate::workplace::wait_until(|| {
        let best = std::fs::read_to_string(place.path("job/best.sok")).unwrap_or_default();
        best.matches("(sokodeep)").count() == 8
    });
    drop(running);
    let resumed = place.run("resume job --level 1-8 --max-expanded 1");
    assert_eq!(resumed.expect(0).column("status"), ["optimal"; 8]);
}
