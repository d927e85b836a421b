//! A worker, from its runner's side.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::process::{ChildStdin, Command, ExitStatus, Stdio};

use crossbeam::channel::Sender;

use super::grant::Share;
use crate::app::experiment::folder::RunFolder;
use crate::app::experiment::result::{Machine, RunResult, RunStatus};
use crate::app::experiment::worker::Order;
use crate::app::experiment::{Result, Run, identity, worker};
use crate::config::Config;

const MAX_ERROR_BYTES: usize = 1000;

/// The index of a run, and how its worker ended.
pub type Exit = (usize, io::Result<ExitStatus>);

pub struct Worker {
    pub share: Share,
    pub folder: RunFolder,
    order: Order,
    /// Holds the run's lock.
    log: File,
    log_start: u64,
    lifeline: Option<ChildStdin>,
}

impl Worker {
    pub fn new(
        run: &Run,
        config: &Config,
        share: Share,
        machine: &Machine,
        folder: RunFolder,
        log: File,
    ) -> Self {
        let outside = run.variant.outside.clone();
        let order = Order {
            folder: folder.path.clone(),
            level: run.level.text.clone(),
            config: config.to_toml(),
            claim: outside
                .as_ref()
                .map_or_else(|| claim(config), |solver| solver.objective().to_string()),
            settings: outside
                .as_ref()
                .map_or_else(|| config.to_map(), |solver| solver.settings(config)),
            outside,
            machine: machine.clone(),
            has_failed: folder.result().is_some(),
        };
        let log_start = log.metadata().map_or(0, |log| log.len());
        Self {
            share,
            folder,
            order,
            log,
            log_start,
            lifeline: None,
        }
    }

    /// Unless this fails, the worker's end is sent to `exits`.
    pub fn start(&mut self, index: usize, exits: Sender<Exit>) -> io::Result<()> {
        let order = serde_json::to_string(&self.order)? + "\n";
        let mut command = Command::new(identity::own_binary()?);
        // In a group of its own, it hears of Ctrl-C only from us.
        command
            .arg0("sokodeep")
            .args(worker::ARGUMENTS)
            .process_group(0);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(self.log.try_clone()?);
        let mut child = command.spawn()?;
        self.lifeline = child.stdin.take();
        std::thread::Builder::new().spawn(move || exits.send((index, child.wait())))?;
        self.send(order.as_bytes());
        Ok(())
    }

    pub fn ask_to_stop(&mut self) {
        self.send(b"\n");
    }

    /// A worker that cannot hear has ended, and its exit will say how.
    fn send(&mut self, bytes: &[u8]) {
        let _ = self.lifeline.as_mut().map(|pipe| pipe.write_all(bytes));
    }

    /// For a worker that left no result.
    pub fn record_failure(&self, exit: &io::Result<ExitStatus>) -> Result<RunResult> {
        let mut said = vec![0; MAX_ERROR_BYTES];
        let length = self.log.read_at(&mut said, self.log_start).unwrap_or(0);
        let said = String::from_utf8_lossy(&said[..length]);
        let why = match exit {
            _ if !said.trim().is_empty() => {
                said.trim().trim_start_matches("error: ").replace('\n', " ")
            }
            Ok(status) => format!("its process ended with {status}"),
            Err(error) => error.to_string(),
        };
        let result = self
            .order
            .refusal(RunStatus::Failed, self.folder.usage(), why);
        self.folder.write_result(&result)?;
        Ok(result)
    }
}

/// The objective, and the settings that make another puzzle of the same level.
fn claim(config: &Config) -> String {
    let (settings, defaults) = (config.to_map(), Config::default().to_map());
    let mut claim = config.objective.to_string();
    for key in ["start-with-end-position", "box-order", "goal-order"] {
        if let Some(value) = settings
            .get(key)
            .filter(|&value| defaults.get(key) != Some(value))
        {
            claim += &format!(" {key}={value}");
        }
    }
    claim
}
