//! Experiments on Slurm. The ignored tests need the real cluster of `scripts/with-slurm`.

mod common;

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use common::levels::EASY;
use common::sandbox::Sandbox;
use common::{PATIENCE, Run, finish};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

/// Holds what a shell, `sbatch` or a pattern of log names might act on.
const ODD_NAME: &str = "it's \"$(touch x)\" `y` %j #,;";
const SIX_RUNS: &str = "
[[set]]
file = 'starter.xsb'
levels = '1-3'
[[variant]]
name = 'both'
[[variant]]
name = 'forward'
settings = { direction = 'forward' }
";

/// An experiment's file, and the folder of its runs.
struct Lab {
    sandbox: Sandbox,
    dir: PathBuf,
}

impl Lab {
    fn new(text: &str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("lab.toml", text);
        let dir = sandbox.path(ODD_NAME);
        Self { sandbox, dir }
    }

    fn on_cluster(text: &str) -> Self {
        let is_ours = env::var_os("SOKODEEP_TEST_CLUSTER").is_some();
        assert!(is_ours, "run this test under scripts/with-slurm");
        Self::new(text)
    }

    fn command(&self, words: &str) -> Command {
        let mut command = self
            .sandbox
            .command(&format!("experiment {words} lab.toml --dir"));
        command.arg(&self.dir).env("PATH", self.programs());
        command
    }

    /// A `PATH` on which any mocks come first.
    fn programs(&self) -> String {
        let mocks = self.sandbox.path("bin");
        format!("{}:{}", mocks.display(), env::var("PATH").unwrap())
    }

    fn without_slurm(&self, words: &str) -> Run {
        let mut command = self.command(words);
        command.env("PATH", self.sandbox.path("nowhere"));
        finish(command, "")
    }

    fn succeed(&self, words: &str) -> Run {
        let run = finish(self.command(words), "");
        assert_eq!(run.status, 0, "{}", run.stderr);
        run
    }

    /// The id of the array.
    fn submit(&self, expected: &str) -> String {
        array_in(&self.succeed("submit").stdout, expected)
    }

    fn states(&self) -> Vec<Value> {
        self.succeed("status --json").column("state")
    }

    fn run_folders(&self) -> Vec<PathBuf> {
        let ids = self.succeed("status --json").column("id");
        let folder = |id: &Value| self.dir.join("runs").join(id.as_str().unwrap());
        ids.iter().map(folder).collect()
    }

    fn results(&self, fields: &[&str]) -> Vec<Vec<Value>> {
        let pick = |result: Value| fields.iter().map(|field| result[field].clone()).collect();
        let results = self
            .run_folders()
            .into_iter()
            .map(|run| json(run.join("result.json")));
        results.map(pick).collect()
    }

    fn log(&self, task: usize) -> String {
        let folders = fs::read_dir(self.dir.join("slurm")).unwrap().flatten();
        let logs = folders.map(|folder| folder.path().join(format!("task-{task}.log")));
        logs.filter_map(|log| fs::read_to_string(log).ok())
            .collect()
    }

    #[track_caller]
    fn wait_until(&self, is_done: impl Fn() -> bool) {
        let started = Instant::now();
        while !is_done() {
            assert!(
                started.elapsed() < PATIENCE,
                "{}{}{}",
                finish(self.command("status"), "").stdout,
                self.log(0),
                self.log(1)
            );
            thread::sleep(Duration::from_millis(200));
        }
    }

    #[track_caller]
    fn wait_for_end(&self, array: &str) {
        self.wait_until(|| !slurm("squeue -h -o %F").lines().any(|id| id == array));
    }
}

fn array_in(stdout: &str, expected: &str) -> String {
    let after = stdout.split_once(&format!("submitted {expected} as array "));
    after.expect(stdout).1.split(',').next().unwrap().into()
}

fn slurm(line: &str) -> String {
    let words = Vec::from_iter(line.split(' '));
    let output = Command::new(words[0]).args(&words[1..]).output().unwrap();
    assert!(output.status.success(), "{line}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Null while the file is missing.
fn json(path: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap_or_default()).unwrap_or_default()
}

#[test]
fn without_sbatch_submit_says_so_and_status_needs_none() {
    let lab = Lab::new(SIX_RUNS);
    let refused = lab.without_slurm("submit");
    assert_eq!(refused.status, 1);
    assert!(refused.stderr.contains("`sbatch` is not on the PATH"));
    assert!(!lab.dir.exists());

    let status = lab.without_slurm("status --json");
    assert_eq!(status.column("state"), ["waiting"; 6]);
    assert_eq!(status.stderr, "");
}

#[test]
fn a_dry_run_prints_a_script_in_which_paths_stay_text() {
    let table = "time = '2h'\ncores = 2\nmemory = '1.5G'\nmax-tasks = 4\nmax-running = 3\naccount = 'a \"b\" #c'";
    let mut lab = Lab::new(&format!("name = \"a\\nb\"\n{SIX_RUNS}[slurm]\n{table}"));
    let script = lab.without_slurm("submit --dry-run").stdout;
    assert!(!lab.dir.exists());
    for option in [
        "--array=0-3%3",
        "--time=120",
        "--signal=B:USR1@300",
        "--cpus-per-task=2",
        "--mem=1536M",
        r#""--account=a \"b\" #c""#,
    ] {
        assert!(
            script.contains(&format!("\n#SBATCH {option}\n")),
            "{script}"
        );
    }

    let mut shell = lab.sandbox.enter(Command::new("sh"));
    shell.args(["-c", &script.replace("\nexec ", "\nprintf '%s|' ")]);
    let printed = String::from_utf8(shell.output().unwrap().stdout).unwrap();
    let (binary, folder) = printed.split_once("|experiment|task|").unwrap();
    assert!(PathBuf::from(binary).starts_with(&lab.dir), "{binary}");
    assert_eq!(binary, folder.replace('|', "/sokodeep"));

    lab.dir.push("two\nlines");
    let refused = lab.without_slurm("submit --dry-run");
    assert_eq!((refused.status, refused.stdout.as_str()), (2, ""));
}

#[test]
fn what_cannot_work_is_refused_before_it_is_sent() {
    let outside = "[[variant]]\nname = 'other'\ncommand = ['/bin/true']\nsolution = 'x'\n";
    for (ending, cause) in [
        (
            "[slurm]\ncores = 2\ntime = 'soon'",
            "line 12: expected a time",
        ),
        (
            "[slurm]\noptions = ['--signal=1']",
            "line 11: --signal cannot",
        ),
        (
            "[settings]\nmemory = '2G'\n[slurm]\nmemory = '1G'",
            "grants 1G",
        ),
        (
            "[settings]\nthreads = 4\n[slurm]\ncores = 2",
            "has 4 threads",
        ),
        (outside, "`other` cannot checkpoint"),
    ] {
        let refused = Lab::new(&format!("{SIX_RUNS}{ending}")).without_slurm("submit --dry-run");
        assert_eq!(refused.status, 2);
        assert!(refused.stderr.contains(cause), "{}", refused.stderr);
    }
}

/// Stands in for all three commands. It logs each call, fails as often as `PROGRAM.fails` says,
/// and has one task, in the state that the file `state` holds.
const MOCK: &str = r#"#!/bin/sh
program=${0##*/}
cd "${0%/*}/.."
[ "$1" = show ] && exit
echo "$program $*" >> calls
if [ "$(grep -c "^$program" calls)" -le "$(cat $program.fails 2> /dev/null || echo 0)" ]; then
    echo "Socket timed out" >&2
    exit 1
fi
case $program in
    sbatch) echo 70 ;;
    squeue) echo "70 0 $(cat state)" ;;
esac
"#;

impl Lab {
    /// With one endless run, which is submitted to the mocks.
    fn mocked() -> Self {
        let lab = Self::new(
            "[[set]]\nfile = 'hard.xsb'\n[[variant]]\nname = 'endless'\nconfig = 'plain-bfs'",
        );
        lab.sandbox.write("mock", MOCK);
        // In another process, since a fork by any test would keep a file open that this one writes.
        let install =
            "mkdir bin; for name in sbatch squeue scontrol; do install mock bin/$name; done";
        let mut shell = lab.sandbox.enter(Command::new("sh"));
        assert!(shell.args(["-ec", install]).status().unwrap().success());
        lab.submit("1 run in 1 task");
        lab
    }

    /// The folder of the submission with this number.
    fn submission(&self, number: usize) -> PathBuf {
        let mut folders = fs::read_dir(self.dir.join("slurm")).unwrap().flatten();
        let start = format!("{number}-");
        let found = folders.find(|folder| folder.file_name().to_string_lossy().starts_with(&start));
        found.unwrap().path()
    }

    /// Starts a submission's task as Slurm would, and waits until it logs that.
    fn start_task(&self, number: usize) -> MockedTask {
        let folder = self.submission(number);
        let log = folder.join("task-0.log");
        let mut command = self.sandbox.enter(Command::new("sh"));
        command
            .arg(folder.join("batch.sh"))
            .env("PATH", self.programs());
        command.envs([
            ("SLURM_ARRAY_JOB_ID", "70"),
            ("SLURM_ARRAY_TASK_ID", "0"),
            ("SLURM_JOB_ID", "71"),
        ]);
        command.stderr(fs::File::create(&log).unwrap());
        let task = MockedTask(command.spawn().unwrap());
        self.wait_until(|| fs::read_to_string(&log).unwrap().contains("1 run on"));
        task
    }

    fn calls(&self, start: &str) -> Vec<String> {
        let calls = self.sandbox.read("calls");
        let calls = calls.lines().filter(|call| call.starts_with(start));
        calls.map(String::from).collect()
    }
}

struct MockedTask(Child);

impl MockedTask {
    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    fn status(mut self) -> Option<i32> {
        self.0.wait().unwrap().code()
    }
}

impl Drop for MockedTask {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_warned_task_asks_for_its_own_job_until_slurm_answers() {
    let lab = Lab::mocked();
    for (name, text) in [
        ("state", "RUNNING"),
        ("squeue.fails", "3"),
        ("scontrol.fails", "2"),
    ] {
        lab.sandbox.write(name, text);
    }
    let task = lab.start_task(1);
    task.signal(Signal::USR1);
    assert_eq!(task.status(), Some(0), "{}", lab.log(0));
    assert_eq!(
        lab.calls("squeue"),
        ["squeue --noheader --all --array --format=%F %K %T --jobs=71"; 6]
    );
    assert_eq!(lab.calls("scontrol"), ["scontrol requeue 70_0"; 3]);
    assert_eq!(lab.log(0).matches("Socket timed out").count(), 5);

    // It is on its way back to the queue, until its next slot is cancelled.
    lab.sandbox.write("state", "COMPLETING");
    assert!(lab.succeed("submit").stdout.contains("nothing to submit"));
    let task = lab.start_task(1);
    task.signal(Signal::USR1);
    assert_eq!((task.status(), lab.calls("scontrol").len()), (Some(0), 3));
    lab.submit("1 run in 1 task");
}

#[test]
fn a_task_that_is_terminated_stops_asking_for_a_slot() {
    let lab = Lab::mocked();
    lab.sandbox.write("state", "RUNNING");
    lab.sandbox.write("scontrol.fails", "1000000");
    let task = lab.start_task(1);
    task.signal(Signal::USR1);
    lab.wait_until(|| lab.log(0).contains("trying again"));
    task.signal(Signal::TERM);
    assert_eq!(task.status(), Some(0));
    lab.sandbox.write("state", "COMPLETING");
    assert_ne!(lab.states(), ["queued"]);
}

#[test]
fn the_run_of_a_cancelled_task_is_sent_again_and_taken_up_once_it_is_free() {
    let lab = Lab::mocked();
    lab.sandbox.write("state", "RUNNING");
    let run = lab.run_folders().remove(0);
    // The lock of a task that is still writing its checkpoint.
    fs::create_dir_all(&run).unwrap();
    let lock = fs::File::create(run.join("run.log")).unwrap();
    lock.lock().unwrap();
    assert!(lab.succeed("submit").stdout.contains("nothing to submit"));

    lab.sandbox.write("state", "COMPLETING");
    lab.submit("1 run in 1 task");
    // Slurm may yet requeue the old task, as after preemption.
    assert!(lab.submission(1).join("sokodeep").exists());
    let task = lab.start_task(2);
    // Longer than a runner outside Slurm would wait. A slow machine only makes this check less.
    thread::sleep(Duration::from_secs(3));
    assert_eq!(fs::read_dir(&run).unwrap().count(), 1);
    lock.unlock().unwrap();
    lab.wait_until(|| run.join("usage.json").exists());
    task.signal(Signal::TERM);
    assert_eq!(task.status(), Some(143));
}

#[test]
#[ignore = "needs scripts/with-slurm"]
fn an_array_gives_the_local_results() {
    let text = format!(
        "{SIX_RUNS}[slurm]\nmemory = '400M'\nscratch = '$HOME/node-${{SLURM_ARRAY_TASK_ID}}'"
    );
    let (lab, local) = (Lab::on_cluster(&text), Lab::new(&text));
    // The cluster allows no more tasks in an array.
    let array = lab.submit("6 runs in 4 tasks");
    local.succeed("run --cores 1");
    lab.wait_for_end(&array);

    assert_eq!(lab.states(), ["finished"; 6], "{}", lab.log(0));
    let fields = ["status", "solution", "lower_bound", "expanded", "layers"];
    assert_eq!(lab.results(&fields), local.results(&fields));
    let settings = &lab.results(&["settings"])[3][0];
    assert_eq!([&settings["threads"], &settings["memory"]], ["1", "300M"]);
    assert_eq!(
        settings["scratch"].as_str(),
        lab.sandbox.cache().join("node-3").to_str()
    );
    assert!(lab.succeed("submit").stdout.contains("nothing to submit"));
}

#[test]
#[ignore = "needs scripts/with-slurm"]
fn submitting_again_sends_only_new_runs() {
    let table = "[slurm]\npartition = 'closed'\n";
    let lab = Lab::on_cluster(&format!("{SIX_RUNS}{table}"));
    let mut outputs = thread::scope(|scope| {
        let racers = [(); 3].map(|()| scope.spawn(|| lab.succeed("submit").stdout));
        racers.map(|racer| racer.join().unwrap())
    });
    outputs.sort();
    assert!(
        outputs[..2]
            .iter()
            .all(|said| said.contains("nothing to submit")),
        "{outputs:?}"
    );
    let first = array_in(&outputs[2], "6 runs in 4 tasks");
    assert_eq!(lab.states(), ["queued"; 6]);

    let mut filtered = lab.command("submit");
    filtered.env("SQUEUE_STATES", "RUNNING");
    assert!(finish(filtered, "").stdout.contains("nothing to submit"));

    lab.sandbox.write(
        "lab.toml",
        &format!("{}{table}", SIX_RUNS.replace("1-3", "1-4")),
    );
    let second = lab.submit("2 runs in 2 tasks");
    slurm(&format!("scancel {first}_3"));
    let third = lab.submit("1 run in 1 task");
    slurm(&format!("scancel {first} {second} {third}"));
    assert_eq!(lab.states(), ["waiting"; 8]);
}

#[test]
#[ignore = "needs scripts/with-slurm"]
fn a_task_needs_neither_the_file_nor_the_binary_that_sent_it() {
    let text =
        format!("{SIX_RUNS}[slurm]\nmax-tasks = 1\noptions = ['--hold', '--comment=a \"b\" #c']");
    let lab = Lab::on_cluster(&text);
    // In another process, since a fork by any test would keep a file open that this one writes.
    let binary = lab.sandbox.path("binary");
    let copied = Command::new("cp")
        .arg(env!("CARGO_BIN_EXE_sokodeep"))
        .arg(&binary)
        .status();
    assert!(copied.unwrap().success());
    let mut submit = lab.sandbox.enter(Command::new(&binary));
    submit
        .args(lab.command("submit").get_args())
        .stderr(Stdio::inherit());
    let stdout = String::from_utf8(submit.output().unwrap().stdout).unwrap();
    let array = array_in(&stdout, "6 runs in 1 task");
    assert_eq!(
        slurm(&format!("squeue -h -j {array} -o %k")),
        "a \"b\" #c\n"
    );

    let levels = lab.sandbox.read("starter.xsb");
    for name in ["binary", "lab.toml", "starter.xsb"] {
        lab.sandbox.write(name, "changed");
    }
    slurm(&format!("scontrol release {array}"));
    lab.wait_for_end(&array);
    lab.sandbox.write("lab.toml", &text);
    lab.sandbox.write("starter.xsb", &levels);
    assert_eq!(lab.states(), ["finished"; 6], "{}", lab.log(0));
}

#[test]
#[ignore = "needs scripts/with-slurm"]
fn what_sbatch_refuses_is_shown_and_leaves_nothing_queued() {
    let lab = Lab::on_cluster(&format!("{SIX_RUNS}[slurm]\npartition = 'missing'"));
    let refused = finish(lab.command("submit"), "");
    assert_eq!(refused.status, 1);
    assert!(
        refused
            .stderr
            .contains("invalid partition specified: missing"),
        "{}",
        refused.stderr
    );
    let status = lab.without_slurm("status --json");
    assert_eq!(status.column("state"), ["waiting"; 6]);
    assert_eq!(status.stderr, "");
}

#[test]
#[ignore = "needs scripts/with-slurm"]
fn a_warned_task_resumes_from_its_checkpoint_and_a_cancelled_one_stays_away() {
    let sets = "[[set]]\nfile = 'easy.xsb'\n[[set]]\nfile = 'hard.xsb'\n";
    let lab = Lab::on_cluster(&format!(
        "{sets}[[variant]]\nname = 'endless'\nconfig = 'plain-bfs'"
    ));
    lab.sandbox.write("easy.xsb", EASY);
    let array = lab.submit("2 runs in 2 tasks");
    let run = lab.run_folders().remove(1);
    // Noted after each second of work, which is long before a timed checkpoint.
    let usage = || json(run.join("usage.json"));
    let record = || json(run.join("job/level-1/record.json"));
    lab.wait_until(|| usage().is_object() && lab.states() == ["finished", "running"]);

    slurm(&format!("scancel --batch --signal=USR1 {array}_1"));
    lab.wait_until(|| lab.log(1).contains("asking for another"));
    let saved = record();
    assert!(saved["expanded"].as_u64() > Some(0), "{saved}");
    assert!(lab.succeed("submit").stdout.contains("nothing to submit"));
    lab.wait_until(|| usage()["resumes"] == 1);

    slurm(&format!("scancel {array}"));
    lab.wait_for_end(&array);
    assert_eq!(lab.states(), ["finished", "partial"]);
    assert!(record()["expanded"].as_u64() >= saved["expanded"].as_u64());
    // Each bound has the time when it was proved, which a fresh start would not repeat.
    let bounds = [saved, record()].map(|record| record["bounds"].as_array().unwrap().clone());
    assert!(
        !bounds[0].is_empty() && bounds[1].starts_with(&bounds[0]),
        "{bounds:?}"
    );
    assert!(lab.log(1).contains("slot 1") && lab.log(1).contains("slot 2"));
    assert!(!lab.log(0).contains("slot 2"));
}
