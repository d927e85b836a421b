//! A worker, from its runner's side.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::process::{ChildStdin, Command, ExitStatus, Stdio};

use crossbeam::channel::Sender;

use super::grant::Share;
use crate::app::experiment::result::{RunResult, RunStatus};
use crate::app::experiment::worker::Order;
use crate::app::experiment::{Result, identity, worker};

const MAX_ERROR_BYTES: usize = 1000;

/// The index of a run, and how its worker ended.
pub type Exit = (usize, io::Result<ExitStatus>);

pub struct Worker {
    pub share: Share,
    pub order: Order,
    /// Holds the run's lock.
    log: File,
    log_start: u64,
    lifeline: Option<ChildStdin>,
}

impl Worker {
    /// Unless this fails, the worker's end is sent to `exits`.
    pub fn start(
        order: Order,
        share: Share,
        log: File,
        index: usize,
        exits: Sender<Exit>,
    ) -> io::Result<Self> {
        let log_start = log.metadata().map_or(0, |log| log.len());
        let line = serde_json::to_string(&order)? + "\n";
        let mut command = Command::new(identity::own_binary()?);
        // In a group of its own, it hears of Ctrl-C only from us.
        command
            .arg0("sokodeep")
            .args(worker::ARGUMENTS)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(log.try_clone()?);
        let mut child = command.spawn()?;
        let mut worker = Self {
            share,
            order,
            log,
            log_start,
            lifeline: child.stdin.take(),
        };
        std::thread::Builder::new().spawn(move || exits.send((index, child.wait())))?;
        worker.send(line.as_bytes());
        Ok(worker)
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
        let folder = &self.order.folder;
        let result = self.order.refusal(RunStatus::Failed, folder.usage(), why);
        folder.write_result(&result)?;
        Ok(result)
    }
}
