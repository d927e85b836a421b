//! The default search, with its bounds and finders: limits and initial solutions.

use crate::common::levels::{NO_END, SHOWCASE_PUSHES};
use crate::common::sandbox::Sandbox;
use rustix::process::Signal;

const SOLVE: &str = "solve showcase.xsb --config minimal --set patience=0 --json";

#[test]
fn rounds_prove_what_the_plain_search_proves_with_less_work() {
    let sandbox = Sandbox::new();
    let plain = sandbox
        .run("solve showcase.xsb --config plain-bfs --json")
        .expect(0);
    let bounded = sandbox
        .run(&format!("{SOLVE} --set finder-share=0 --job job"))
        .expect(0);
    assert_eq!(bounded.column("pushes"), plain.column("pushes"));
    assert!(bounded.only()["expanded"].as_u64() < plain.only()["expanded"].as_u64());
    let record = sandbox.record("job", 1);
    assert!(!record["rounds"].as_array().unwrap().is_empty());
    let last = record["bounds"].as_array().unwrap().last().unwrap();
    assert_eq!([&last["lower"], &last["upper"]], [SHOWCASE_PUSHES; 2]);
}

#[test]
fn an_initial_solution_is_kept_beaten_or_proved() {
    let sandbox = Sandbox::new();
    let line = "solve showcase.xsb --set order=greedy --set direction=backward --json";
    let greedy = sandbox.run(&format!("{line} --config plain-bfs")).expect(0);
    let pushes = greedy.column("pushes");
    assert!(pushes[0].as_u64() > Some(SHOWCASE_PUSHES));
    sandbox.write("long.txt", greedy.only()["solution"].as_str().unwrap());

    let kept = sandbox
        .run(&format!(
            "{SOLVE} --job job --initial-solution long.txt --max-expanded 0"
        ))
        .expect(4);
    assert_eq!(
        (kept.column("status"), kept.column("pushes")),
        (vec!["solved".into()], pushes)
    );
    let beaten = sandbox
        .run(&format!("{SOLVE} --initial-solution long.txt"))
        .expect(0);
    assert_eq!(beaten.column("pushes"), [SHOWCASE_PUSHES]);

    let short = beaten.only()["solution"].as_str().unwrap().to_owned();
    let proved = sandbox
        .run(&format!(
            "resume job --max-expanded none --initial-solution {short} --json"
        ))
        .expect(0);
    assert_eq!(
        (proved.column("status"), proved.column("solution")),
        (vec!["optimal".into()], vec![short.into()])
    );
}

#[test]
fn a_wrong_or_ambiguous_initial_solution_is_refused() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&format!("{SOLVE} --initial-solution u"))
        .expect(2)
        .says("unsolved");
    sandbox
        .run("solve starter.xsb --initial-solution u")
        .expect(2)
        .says("--level");
}

#[test]
fn status_gives_the_round_and_a_solution_that_no_checkpoint_has_covered() {
    let sandbox = Sandbox::new();
    let line = format!("solve hard.xsb {NO_END} --job job --threads 1 --checkpoint-every 1h");
    let running = sandbox.start(&line);
    let seen = sandbox.repeat_until("status job --json", |line| {
        line["pushes"].is_u64() && line["round"]["bound"].is_u64()
    });
    running.end_with(Signal::KILL).expect(-9);
    let kept = sandbox.run("status job --json").only();
    assert!(kept["pushes"].as_u64().unwrap() <= seen["pushes"].as_u64().unwrap());
    assert!(seen["round"]["bound"].as_u64() <= seen["pushes"].as_u64());
}

#[test]
fn any_solution_comes_with_a_lower_bound_and_no_claim() {
    let sandbox = Sandbox::new();
    let ended = sandbox
        .run("solve deep.xsb --level 2,3 --config minimal --objective any --json")
        .expect(0);
    for line in &ended.json() {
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
    let sandbox = Sandbox::new();
    let solve =
        "solve deep.xsb --level 2 --config minimal --objective moves --set patience=1000 --json";
    let line = &sandbox
        .run(&format!("{solve} --max-expanded 1500000"))
        .expect(4)
        .only();
    assert_eq!([&line["status"], &line["stop"]], ["solved", "work"]);
    assert!(line["lower_bound"].as_u64() < line["moves"].as_u64());
}

#[test]
fn stored_jobs_in_rounds_and_in_turns_go_on_from_their_tables() {
    for sample in ["format-1-in-rounds", "format-1-in-turns", "format-2"] {
        let sandbox = Sandbox::new();
        sandbox.copy_fixture(sample, "job");
        let before = sandbox.run("status job --check --json").expect(0);
        assert_eq!(before.column("expanded"), [700]);
        let further = sandbox
            .run("resume job --max-expanded 701 --json")
            .expect(4);
        assert!(further.only()["stored"].as_u64() >= before.only()["stored"].as_u64());
        let ended = sandbox
            .run("resume job --max-expanded none --json")
            .expect(0);
        assert_eq!(ended.column("pushes"), [SHOWCASE_PUSHES]);
    }
}
