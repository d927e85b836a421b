//! The experiment's file, the shipped ones, and the folder's format.

use super::common::levels::EASY;
use super::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn a_mistake_names_its_line_and_nothing_runs() {
    for (text, line, cause) in [
        ("repeets = 2", 1, "unknown field `repeets`"),
        ("repeats = 0", 1, "nonzero"),
        ("\n[settings]\ntime-limit = 10s", 3, "goes in quotes"),
        (
            "[[variant]]\nname = 'a'\nsettings = { memroy = '1G' }",
            3,
            "`memory`",
        ),
        (
            "[[variant]]\n[variant.grid]\ndirection = ['both', 'up']",
            3,
            "`up`",
        ),
        ("[[variant]]\ngrid = { threads = [] }", 2, "a grid needs"),
        (
            "[[variant]]\nname = 'a'\nsettings.estimate = 'manhattan'",
            3,
            "layered",
        ),
        (
            "[[variant]]\nname = 'a'\n[[variant]]\nname = 'a'",
            3,
            "two variants",
        ),
        ("[[variant]]\nconfig = 'gone.toml'", 2, "no such file"),
        ("[[set]]\nfile = 'gone.xsb'", 2, "gone.xsb"),
        (
            "[[set]]\nfile = 'starter.xsb'\nlevels = '1-99'",
            3,
            "no level 99",
        ),
        ("[[set]]\nfile = '${NOT_SET_ANYWHERE}'", 2, "is not set"),
        (
            "[[variant]]\nname = 'a'\ncommand = ['sh']\nsolution = '('",
            4,
            "invalid pattern",
        ),
        (
            "[[variant]]\nname = 'a'\ncommand = ['sh', '{levle}']\nsolution = 'x'",
            3,
            "{levle}",
        ),
        (
            "[[variant]]\nname = 'a'\ncommand = ['./gone']\nsolution = 'x'",
            3,
            "not an executable",
        ),
    ] {
        let sandbox = experiment(EASY, text);
        let run = sandbox.run(RUN);
        let is_named = run.stderr.contains(&format!("e.toml, line {line}: "));
        assert!(
            is_named && run.stderr.contains(cause),
            "{text}\n{}",
            run.stderr
        );
        assert_eq!(run.status, 2);
        assert!(!sandbox.path("e-results").exists());
    }
}

#[test]
fn a_dry_run_lists_the_grid_and_its_worst_case() {
    let text = "repeats = 2\n[settings]\ntime-limit = '1m'\n[[variant]]\n\
                grid = { freeze = [true, false], direction = ['both', 'forward'] }";
    let sandbox = experiment(EASY, text);
    let listing = sandbox
        .run("experiment run e.toml --dry-run --cores 2 --memory 1G")
        .stdout;
    assert!(
        listing.contains("(Easy), freeze=false direction=forward, repeat 2"),
        "{listing}"
    );
    assert!(
        listing.contains("8 to make; the worst case is 8:00 one after another, and about 4:00")
    );
    assert!(!sandbox.path("e-results").exists());
}

#[test]
fn the_shipped_experiments_load_and_smoke_proves_every_level() {
    let sandbox = Sandbox::new();
    let run = |verb: &str, name: &str, flag: &str| {
        let mut command = sandbox.command(&format!("experiment {verb} --dir out {flag}"));
        command.arg(format!("{ROOT}/configs/experiments/{name}.toml"));
        command
            .env("YASS", "/bin/sh")
            .env("LEVELS", sandbox.path("starter.xsb"));
        let run = common::finish(command, "");
        assert_eq!(run.status, 0, "{name}: {}", run.stderr);
        run
    };
    for name in ["baselines", "memory", "yass"] {
        assert!(
            run("run", name, "--dry-run")
                .stdout
                .contains("the worst case is")
        );
    }
    run("run", "smoke", "");
    assert_eq!(
        run("status", "smoke", "--json").column("status"),
        ["optimal"; 24]
    );
}

/// It was made by another binary, and by an outside solver that is not here.
#[test]
fn a_folder_of_format_1_always_loads() {
    let mut command = Sandbox::new().command("experiment status e.toml --json");
    command.current_dir(format!("{ROOT}/tests/fixtures/experiment-1"));
    let run = common::finish(command, "");
    assert_eq!(
        run.column("status"),
        ["optimal", "solved"],
        "{}",
        run.stderr
    );
}

#[test]
fn a_newer_folder_is_refused() {
    let sandbox = experiment(EASY, "[[variant]]\nname = 'a'");
    fs::create_dir(sandbox.path("e-results")).unwrap();
    sandbox.write("e-results/experiment.json", r#"{"format": 2}"#);
    let run = sandbox.run(RUN);
    assert_eq!(run.status, 1);
    assert!(run.stderr.contains("needs a newer sokodeep"));
}
