//! Passes over a collection, and what its folder says of each level.

use crate::common::job::layers;
use crate::common::levels::{DEEP, INVALID, SHOWCASE, SHOWCASE_PUSHES, STARTER, UNSOLVABLE};
use crate::common::sandbox::Sandbox;
use crate::common::{Run, wait_until};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const EASY: &str = "#####\n#@$.#\n#####\n";
/// Under the plain search, no deep level ends before a time limit.
const SOLVE: &str = "solve all.xsb --config plain-bfs --json";

/// One field of every line, in the order of the levels.
fn by_level(run: &Run, field: &str) -> Vec<Value> {
    let mut lines = run.json();
    lines.sort_by_key(|line| line["level"].as_u64());
    lines.iter().map(|line| line[field].clone()).collect()
}

fn with_levels(levels: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("all.xsb", &levels.join("\n"));
    sandbox
}

#[test]
fn a_later_pass_goes_on_with_the_open_levels_and_each_gets_one_line() {
    let sandbox = with_levels(&[SHOWCASE, INVALID, UNSOLVABLE, EASY]);
    let ended = sandbox.run(&format!("{SOLVE} --time-limit 0.000001s,0.000002s,1h"));
    let ended = ended.expect(2);
    assert_eq!(ended.column("level")[0], 2);
    let statuses = ["optimal", "invalid", "unsolvable", "optimal"];
    assert_eq!(by_level(&ended, "status"), statuses);
    assert_eq!(by_level(&ended, "pushes")[0], SHOWCASE_PUSHES);
    assert_eq!(sandbox.left_in_cache(), 0);
}

#[test]
fn a_time_limit_counts_from_this_start_and_seconds_add_up() {
    let sandbox = with_levels(&[DEEP]);
    let seconds = |line: &str| {
        let ended = sandbox.run(line).expect(4);
        assert_eq!(ended.column("stop"), ["time"]);
        ended.only()["seconds"].as_f64().unwrap()
    };
    let first = seconds(&format!(
        "{SOLVE} --level 1 --job job --time-limit 0.05s,0.1s"
    ));
    assert!(first >= 0.149, "{first}");
    assert!(seconds("resume job --time-limit 0.1s --json") >= first + 0.099);
}

#[test]
fn the_total_time_ends_the_run_with_a_line_for_every_level() {
    let sandbox = with_levels(&[DEEP]);
    for passes in ["none", "0.05s,1h,2h"] {
        let line = format!("{SOLVE} --total-time 0.3s --time-limit {passes}");
        let ended = sandbox.run(&line).expect(4);
        assert_eq!(by_level(&ended, "level"), [1, 2, 3]);
        assert_eq!(ended.column("stop"), ["time"; 3]);
    }
}

#[test]
fn levels_before_a_fault_in_the_file_get_all_their_passes() {
    let sandbox = with_levels(&[DEEP, EASY, EASY, "\0"]);
    let ended = sandbox.run(&format!("{SOLVE} --time-limit 0.01s,0.02s"));
    let ended = ended.expect(2);
    ended.says("NUL byte");
    assert_eq!(by_level(&ended, "level")[..3], [1, 2, 3]);
    assert!(by_level(&ended, "seconds")[0].as_f64() >= Some(0.029));
}

#[test]
fn the_folder_holds_the_solutions_and_a_record_to_cite() {
    let sandbox = with_levels(&[EASY, UNSOLVABLE, STARTER]);
    let ended = sandbox.run("solve all.xsb --job job --json").expect(3);
    for line in &ended.json() {
        let record = sandbox.record("job", line["level"].as_u64().unwrap());
        for field in ["status", "solution", "lower_bound", "expanded"] {
            assert_eq!(record[field], line[field]);
        }
        assert_eq!(line["stored"], layers(&record).concat().iter().sum::<u64>());
    }
    let record = sandbox.record("job", 1);
    let hex = |byte: &u8| format!("{byte:02x}");
    let fingerprint: Vec<_> = Sha256::digest(EASY).iter().map(hex).collect();
    assert_eq!(record["fingerprint"], fingerprint.concat());
    assert_eq!(record["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(record["settings"]["objective"], "pushes");

    let key = |line: &Value| json!([line["level"], line["pushes"]]);
    let mut verified = sandbox.run("verify job/best.sok --json").json();
    verified.retain(|line| line["valid"] == true);
    let mut solved = ended.json();
    solved.retain(|line| line["status"] == "optimal");
    assert!(verified.iter().map(key).eq(solved.iter().map(key)));
}

#[test]
fn the_solutions_are_on_disk_while_a_later_level_is_searched() {
    let sandbox = with_levels(&[STARTER, DEEP]);
    let running = sandbox.start(&format!(
        "{SOLVE} --job job --threads 1 --checkpoint-every 0.05s"
    ));
    wait_until(|| {
        let best = std::fs::read_to_string(sandbox.path("job/best.sok")).unwrap_or_default();
        best.matches("(sokodeep)").count() == 8
    });
    drop(running);
    let resumed = sandbox.run("resume job --level 1-8 --max-expanded 1 --json");
    assert_eq!(resumed.expect(0).column("status"), ["optimal"; 8]);
}
