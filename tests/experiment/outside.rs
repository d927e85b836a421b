//! Outside solvers, played by shell scripts.

use super::common::levels::EASY;
use super::*;

fn solver(name: &str, script: &str, more: &str) -> String {
    format!(
        "[[variant]]\nname = '{name}'\ncommand = ['sh', '-c', '''{script}''', 'sh', '{{level}}']\n\
         solution = 'moves: (\\w+)'\n{more}\n"
    )
}

#[test]
fn an_answer_is_replayed_and_claims_only_what_the_variant_says() {
    let proves = "proves = 'pushes'";
    let variants = [
        solver("plain", "grep -q @ $1 && echo moves: rr", ""),
        solver("proof", "echo moves: l; echo moves: RR", proves),
        solver("file", "echo moves: RR > a.out", "solution-file = '*.out'"),
        solver("wrong", "echo moves: R", proves),
        solver("error", "exit 3", ""),
        solver("silent", "true", proves),
        solver("denial", "echo no way; exit 1", "unsolvable = 'no way'"),
        solver(
            "late",
            "echo moves: RR; sleep 60",
            &format!("{proves}\nsettings.time-limit = 0.1"),
        ),
    ];
    let sandbox = experiment(EASY, &variants.concat());
    run(&sandbox, 1);
    let results = results(&sandbox);
    let statuses: Vec<_> = results.iter().map(|result| &result["status"]).collect();
    assert_eq!(
        statuses,
        [
            "solved",
            "optimal",
            "solved",
            "failed",
            "failed",
            "stopped",
            "unsolvable",
            "solved"
        ]
    );
    assert_eq!(results[0]["solution"], "RR");
    assert_eq!(results[1]["lower_bound"], 2);
    assert!(
        results[3]["error"]
            .as_str()
            .unwrap()
            .contains("does not replay")
    );
    assert_eq!(results[7]["stop"], "time");
}

#[test]
fn a_changed_script_runs_again_and_a_variable_is_remembered() {
    let text =
        "[[variant]]\nname = 'a'\ncommand = ['${THE_SHELL}', '{dir}/solver.sh']\nsolution = '[R]*'";
    let sandbox = experiment(EASY, text);
    sandbox.write("solver.sh", "echo RR");
    let mut command = sandbox.command(RUN);
    command.env("THE_SHELL", "sh");
    assert_eq!(common::finish(command, "").status, 0);
    assert!(run(&sandbox, 0).contains("made 0 runs"));
    sandbox.write("solver.sh", "true");
    assert_eq!(status(&sandbox, "status"), ["solved"]);
    assert!(run(&sandbox, 0).contains("made 1 run "));
    assert_eq!(status(&sandbox, "status"), ["stopped"]);
}

#[test]
fn no_solver_or_child_of_one_outlives_a_kill() {
    for (kills_runner, kills_worker) in [(true, false), (false, true), (true, true)] {
        let script = "sleep 100 & echo $PPID $$ $! > ids.new; mv ids.new ids; wait";
        let sandbox = experiment(EASY, &solver("a", script, ""));
        let ids = run_folders(&sandbox)[0].join("attempt-1/ids");
        let mut runner = sandbox.command(RUN).spawn().unwrap();
        let ids = wait_for(|| fs::read_to_string(&ids).ok());
        let ids: Vec<u32> = ids
            .split_whitespace()
            .map(|id| id.parse().unwrap())
            .collect();
        if kills_worker {
            signal(ids[0], Signal::KILL);
        }
        if kills_runner {
            signal(runner.id(), Signal::KILL);
        }
        runner.wait().unwrap();
        ids.into_iter().for_each(wait_for_end_of);
        let state = if kills_runner { "waiting" } else { "failed" };
        if kills_runner != kills_worker {
            assert_eq!(settled_states(&sandbox), [state]);
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_child_that_leaves_the_group_ends_with_its_solver() {
    let script =
        "setsid sh -c 'echo $$ > id; exec sleep 100' & until [ -s id ]; do sleep 0.01; done";
    let sandbox = experiment(EASY, &solver("a", script, ""));
    run(&sandbox, 0);
    let id = fs::read_to_string(run_folders(&sandbox)[0].join("attempt-1/id")).unwrap();
    assert!(!PathBuf::from("/proc").join(id.trim()).exists());
}
