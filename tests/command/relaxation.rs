//! The relaxed bound, as a user sees it: in results, in records, and through a kill.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::common::job::assert_bounds_kept;
use crate::common::levels::NO_END;
use crate::common::sandbox::Sandbox;

const RELAXING: &str =
    "--set patience=0 --set finder-share=0 --set relaxation-share=99 --set pattern-boxes=2";

fn parts(record: &Value) -> &Value {
    &record["proof"]["evidence"]["relaxation"]
}

#[test]
fn a_result_names_its_objective_and_the_method_of_its_bound() {
    let sandbox = Sandbox::new();
    for (options, objective, proof) in [
        ("--config plain-bfs", "pushes", "layers"),
        ("--objective moves", "moves", "layers"),
        ("--set order=a-star", "pushes", "a-star"),
    ] {
        let line = format!("solve starter.xsb --level 1 --json {options}");
        let result = sandbox.run(&line).only();
        assert_eq!([&result["objective"], &result["proof"]], [objective, proof]);
    }
}

#[test]
fn the_record_has_the_parts_of_a_relaxed_bound_and_a_resume_keeps_them() {
    let sandbox = Sandbox::new();
    let line = format!("solve hard.xsb --job job --json {RELAXING} --max-expanded 1");
    let result = sandbox.run(&line).expect(4).only();
    assert_eq!(result["proof"], "relaxation");
    let record = sandbox.open_record("job", 1).unwrap();
    let parts = parts(&record);
    let sum: u64 = ["matching", "backward", "forward"]
        .map(|part| parts[part].as_u64().unwrap())
        .iter()
        .sum();
    let parity = u64::from(record["proof"]["by_parity"] == true);
    assert_eq!(result["lower_bound"], sum + parity);
    assert!(
        parts["states"].as_u64() > Some(0) && parts["rules"][0]["side"] == "backward",
        "{parts}"
    );
    assert_eq!(
        sandbox.run("status job --json").column("proof"),
        [json!("relaxation")]
    );
}

#[test]
fn the_relaxation_can_be_switched_off_and_then_proves_less() {
    let bound = |is_on| {
        let line =
            format!("solve hard.xsb --json {RELAXING} --max-expanded 1 --set relaxation={is_on}");
        Sandbox::new().run(&line).only()["lower_bound"].as_u64()
    };
    assert!(bound(false) < bound(true));
}

#[test]
fn a_relaxed_search_goes_on_through_kills_with_cores_and_on_layers() {
    for (cores, section) in [(true, "leader-cores"), (false, "leader-layers")] {
        let sandbox = Sandbox::new();
        let line = format!(
            "solve hard.xsb {NO_END} --job job --checkpoint-every 0.02s {RELAXING} --set cores={cores}"
        );
        let has_section = || {
            let checkpoint =
                std::fs::read(sandbox.path("job/level-1/checkpoint")).unwrap_or_default();
            String::from_utf8_lossy(&checkpoint).contains(section)
        };
        let mut committed = None;
        for _ in 0..3 {
            let last = sandbox.open_record("job", 1);
            let running = sandbox.start(&line);
            sandbox.wait_for_commit("job", |record| {
                Some(record) != last.as_ref() && has_section()
            });
            running.end_with(Signal::KILL).expect(-9);
            let now = sandbox.run("status job --check --json").expect(0).only();
            if let Some(before) = committed.replace(now.clone()) {
                assert_bounds_kept(&before, &now);
            }
        }
    }
}
