//! `--clipboard` and `--copy` under X11. The ignored tests need `Xvfb` and `xclip`.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::common::levels::{EASY, UNSOLVABLE};
use crate::common::sandbox::Sandbox;
use crate::common::{Run, finish, wait_until};

/// A display of a test's own. All that holds its clipboard ends with it.
struct Display {
    server: Child,
    name: String,
    sandbox: Sandbox,
}

impl Display {
    fn start() -> Self {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"]);
        let mut server = command.stdout(Stdio::piped()).spawn().expect("Xvfb");
        let mut number = String::new();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        output.read_line(&mut number).unwrap();
        Self {
            server,
            name: format!(":{}", number.trim().parse::<u32>().unwrap()),
            sandbox: Sandbox::new(),
        }
    }

    /// It returns only when nothing holds the command's pipes.
    fn run(&self, line: &str, input: &str) -> Run {
        let mut command = self.sandbox.command(line);
        command.env("DISPLAY", &self.name);
        finish(command, input)
    }

    fn xclip(&self, direction: &str) -> Command {
        let mut command = Command::new("xclip");
        command.args(["-display", &self.name, "-selection", "clipboard", direction]);
        command.stderr(Stdio::null());
        command
    }

    fn paste(&self) -> String {
        String::from_utf8(self.xclip("-out").output().expect("xclip").stdout).unwrap()
    }

    fn copy(&self, text: &str) {
        let mut command = self.xclip("-in");
        command.stdin(Stdio::piped()).stdout(Stdio::null());
        let mut xclip = command.spawn().expect("xclip");
        write!(xclip.stdin.take().unwrap(), "{text}").unwrap();
        xclip.wait().unwrap();
        wait_until(|| self.paste() == text);
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        // Unlike a kill, this lets it remove its socket.
        let _ = kill_process(Pid::from_child(&self.server), Signal::TERM);
        let _ = self.server.wait();
    }
}

#[test]
fn without_a_clipboard_no_work_begins() {
    let sandbox = Sandbox::new();
    for line in [
        "solve hard.xsb --copy --job job --time-limit 1",
        "optimize starter.xsb --copy",
        "solve --clipboard",
        "list --clipboard",
    ] {
        let mut command = sandbox.command(line);
        command.env_remove("DISPLAY");
        let run = finish(command, "");
        assert_eq!((run.status, run.stdout.as_str()), (1, ""), "{line}");
        assert!(run.stderr.contains("there is no clipboard"));
    }
    assert!(!sandbox.path("job").exists());
    assert_eq!(sandbox.run("list starter.xsb --clipboard").status, 2);
    assert_eq!(sandbox.run("list").status, 2);
}

#[test]
#[ignore = "needs Xvfb and xclip"]
fn every_command_reads_the_clipboard() {
    let display = Display::start();
    let empty = display.run("list --clipboard", "");
    assert!(empty.status == 2 && empty.stderr.contains("no text"));
    display.copy(&format!("{EASY}Solution\nRlrR\n").replace("Easy", "Café"));
    for command in ["solve", "verify", "optimize", "list"] {
        let run = display.run(&format!("{command} --clipboard --json"), "");
        assert_eq!((run.status, &run.only()["title"]), (0, &"Café".into()));
    }
    display.copy(&display.run("convert --clipboard -o - --to slc", "").stdout);
    assert_eq!(display.run("solve --clipboard --copy", "").status, 0);
    assert_eq!(display.paste(), "RR");
}

#[test]
#[ignore = "needs Xvfb and xclip"]
fn what_is_copied_outlives_the_command() {
    let display = Display::start();
    display.run("optimize - --solution RlrR --copy", EASY);
    assert_eq!(display.paste(), "RR");
    let unsolved = display.run("solve - --copy", UNSOLVABLE);
    assert!(unsolved.status == 3 && unsolved.stderr.contains("no moves to copy"));
    assert_eq!(display.paste(), "RR");
    display.run("solve - --copy", &[EASY, UNSOLVABLE, EASY].concat());
    let blocks = "; Level 1 (Easy)\nRR\n\n; Level 3 (Easy)\nRR\n";
    assert_eq!(display.paste(), blocks);
}

#[test]
#[ignore = "needs Xvfb and xclip"]
fn the_holder_ends_with_its_text_or_its_display() {
    let display = Display::start();
    let start = |text: &str| {
        let mut command = display.sandbox.command("hold-clipboard");
        let mut holder = command.env("DISPLAY", &display.name).spawn().unwrap();
        write!(holder.stdin.take().unwrap(), "{text}").unwrap();
        holder
            .stdout
            .as_mut()
            .unwrap()
            .read_exact(&mut [0])
            .unwrap();
        holder
    };
    let (mut replaced, mut last) = (start("a"), start("b"));
    assert!(replaced.wait().unwrap().success());
    assert_eq!(display.paste(), "b");
    drop(display);
    assert!(last.wait().unwrap().success());
}
