//! The default search, with its bounds and finder: kills, limits, steering and initial solutions.

use std::path::Path;
use std::time::Duration;

use crate::workplace::{SHOWCASE_PUSHES, Workplace, wait_until};
use rustix::process::Signal;

const SOLVE: &str = "solve showcase.xsb --config minimal --set patience=0";

#[test]
fn rounds_prove_what_the_plain_search_proves_with_less_work() {
    let place = Workplace::new();
    let plain = place.run("solve showcase.xsb").expect(0);
    let bounded = place
        .run(&format!("{SOLVE} --set finder-share=0 --job job"))
        .expect(0);
    assert_eq!(bounded.column("pushes"), plain.column("pushes"));
    assert!(bounded.lines[0]["expanded"].as_u64() < plain.lines[0]["expanded"].as_u64());
    let record = place.record("job", 1);
    assert!(!record["rounds"].as_array().unwrap().is_empty());
    let last = record["bounds"].as_array().unwrap().last().unwrap();
    assert_eq!([&last["lower"], &last["upper"]], [SHOWCASE_PUSHES; 2]);
}

#[test]
fn a_job_in_rounds_survives_kills_and_steering() {
    let place = Workplace::new();
    let solve = format!("{SOLVE} --set finder-share=0 --job job --checkpoint-every 0.005s");
    let stopped = place.run(&format!("{solve} --max-expanded 1500")).expect(4);
    let (mut bound, mut rng) = (
        stopped.lines[0]["lower_bound"].as_u64(),
        fastrand::Rng::with_seed(1),
    );
    for life in 0.. {
        let steering = rng.choice(["auto", "111", "115", "125"]).unwrap();
        let running = place.start(&format!(
            "resume job --max-expanded none --set round-bound={steering}"
        ));
        std::thread::sleep(Duration::from_millis(rng.u64(..20 + 10 * life)));
        running.signal(Signal::KILL);
        let ended = running.end();
        if ended.status != -9 {
            return assert_eq!(ended.expect(0).column("pushes"), [SHOWCASE_PUSHES]);
        }
        if let Some(record) = place.open_record("job", 1) {
            assert!((bound..=Some(SHOWCASE_PUSHES)).contains(&record["lower_bound"].as_u64()));
            bound = record["lower_bound"].as_u64();
        }
    }
}

#[test]
fn an_initial_solution_is_kept_beaten_or_proved() {
    let place = Workplace::new();
    let greedy = place
        .run("solve showcase.xsb --set order=greedy --set direction=backward")
        .expect(0);
    let (long, pushes) = (
        greedy.lines[0]["solution"].as_str().unwrap(),
        greedy.column("pushes"),
    );
    assert!(pushes[0].as_u64() > Some(SHOWCASE_PUSHES));
    place.write("long.txt", long);

    let kept = place
        .run(&format!(
            "{SOLVE} --job job --initial-solution long.txt --max-expanded 0"
        ))
        .expect(4);
    assert_eq!(
        (kept.column("status"), kept.column("pushes")),
        (vec!["solved".into()], pushes)
    );
    let beaten = place
        .run(&format!("{SOLVE} --initial-solution long.txt"))
        .expect(0);
    assert_eq!(beaten.column("pushes"), [SHOWCASE_PUSHES]);

    let short = beaten.lines[0]["solution"].as_str().unwrap();
    let proved = place
        .run(&format!(
            "resume job --max-expanded none --initial-solution {short}"
        ))
        .expect(0);
    assert_eq!(
        (proved.column("status"), proved.column("solution")),
        (vec!["optimal".into()], vec![short.into()])
    );
}

#[test]
fn a_wrong_or_ambiguous_initial_solution_is_refused() {
    let place = Workplace::new();
    place
        .run(&format!("{SOLVE} --initial-solution u"))
        .expect(2)
        .says("unsolved");
    place
        .run("solve starter.xsb --initial-solution u")
        .expect(2)
        .says("--level");
}

#[test]
fn status_gives_the_round_and_a_solution_that_no_checkpoint_has_covered() {
    let place = Workplace::new();
    // Choose-best keeps the level open long after its solution is found.
    let running = place.start(
        "solve deep.xsb --level 3 --config minimal --set patience=0 --set finder-share=90 \
         --choose-best --job job --checkpoint-every 1h",
    );
    let status = || place.run("status job").lines.pop().unwrap_or_default();
    wait_until(|| status()["pushes"].is_u64() && status()["round"]["bound"].is_u64());
    let seen = status();
    running.signal(Signal::KILL);
    running.end();
    let kept = status();
    assert!(kept["pushes"].as_u64().unwrap() <= seen["pushes"].as_u64().unwrap());
    assert!(seen["round"]["bound"].as_u64() <= seen["pushes"].as_u64());
}

#[test]
fn any_solution_comes_with_a_lower_bound_and_no_claim() {
    let place = Workplace::new();
    let ended = place
        .run("solve deep.xsb --level 2,3 --config minimal --objective any")
        .expect(0);
    for line in &ended.lines {
        let (lower, pushes) = (
            line["lower_bound"].as_u64().unwrap(),
            line["pushes"].as_u64().unwrap(),
        );
        assert!(
            (50..=pushes).contains(&lower) && line["stop"].is_null(),
            "{line}"
        );
        assert_eq!(
            line["status"],
            if lower < pushes { "solved" } else { "optimal" }
        );
    }
}

#[test]
fn a_search_for_the_fewest_moves_has_a_solution_long_before_its_proof() {
    let place = Workplace::new();
    let solve = "solve deep.xsb --level 2 --config minimal --objective moves --set patience=1000";
    let line = &place
        .run(&format!("{solve} --max-expanded 1500000"))
        .expect(4)
        .lines[0];
    assert_eq!([&line["status"], &line["stop"]], ["solved", "work"]);
    assert!(line["lower_bound"].as_u64() < line["moves"].as_u64());
}

#[test]
fn stored_jobs_in_rounds_and_in_turns_go_on_from_their_tables() {
    for sample in ["format-1-in-rounds", "format-1-in-turns"] {
        let place = Workplace::new();
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
        place.copy(fixtures.join(sample), "job");
        let before = place.run("status job --check").expect(0);
        assert_eq!(before.column("expanded"), [700]);
        let further = place.run("resume job --max-expanded 701").expect(4);
        assert!(further.lines[0]["stored"].as_u64() >= before.lines[0]["stored"].as_u64());
        let ended = place.run("resume job --max-expanded none").expect(0);
        assert_eq!(ended.column("pushes"), [SHOWCASE_PUSHES]);
    }
}
