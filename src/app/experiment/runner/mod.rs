//! Makes an experiment's runs, each in a process of its own, as many at once as its grant holds.
//!
//! A run is started only under its lock, so any number of runners may share a folder.

mod grant;
mod process;

use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crossbeam::channel::{self, Sender};

pub use grant::Grant;

use grant::Share;
use process::{Exit, Worker};

use super::folder::RunFolder;
use super::result::{Machine, RunResult, RunStatus};
use super::worker::{LAST_RITES, Order};
use super::{Experiment, ExperimentError, Result, Run, usage};

/// The workers of a runner that was just killed hold their locks a little longer.
pub const MIN_PATIENCE: Duration = LAST_RITES.saturating_mul(2);
const TICK: Duration = Duration::from_millis(20);
/// A signal to a whole batch job may reach a worker before it reaches its runner.
const SIGNAL_DELAY: Duration = Duration::from_millis(300);

/// Counts of the runs that were asked for, whoever made them and when.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub finished: usize,
    pub failed: usize,
    /// Interrupted, not started, or in another runner's hands.
    pub left: usize,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (finished, failed, left) = (self.finished, self.failed, self.left);
        write!(f, "{finished} finished, {failed} failed, {left} left")
    }
}

/// Hears how the runs go.
pub trait Observer {
    fn run_ended(&mut self, run: &Run, result: &RunResult);
    /// Comes many times a second.
    fn progress(&mut self, summary: Summary, running: usize);
}

struct Runner<'a> {
    experiment: &'a Experiment,
    grant: Grant,
    stop: &'a AtomicBool,
    observer: &'a mut dyn Observer,
    machine: Machine,
    /// How many of the runs that were asked for have each id.
    twins: HashMap<&'a str, usize>,
    queue: VecDeque<usize>,
    /// Runs that another process had when their turn came.
    locked: Vec<usize>,
    workers: HashMap<usize, Worker>,
    exits: Sender<Exit>,
    summary: Summary,
}

/// Makes or resumes the runs that have not finished. Once `stop` is set, it waits for the checkpoints
/// of those under way, and returns. A run that another process still has after `patience` is left
/// to it.
pub fn run(
    experiment: &Experiment,
    grant: Grant,
    patience: Duration,
    stop: &AtomicBool,
    observer: &mut dyn Observer,
) -> Result<Summary> {
    experiment.prepare_folder()?;
    let (exits, exited) = channel::unbounded();
    let mut runner = Runner {
        experiment,
        grant,
        stop,
        observer,
        machine: usage::this_machine(),
        twins: HashMap::new(),
        queue: VecDeque::new(),
        locked: Vec::new(),
        workers: HashMap::new(),
        exits,
        summary: Summary {
            left: experiment.runs.len(),
            ..Summary::default()
        },
    };
    runner.enqueue();
    let mut patience = Some(Instant::now() + patience);
    let (mut fault, mut is_stopping) = (None, false);
    loop {
        if !is_stopping && (fault.is_some() || stop.load(Relaxed)) {
            is_stopping = true;
            runner.workers.values_mut().for_each(Worker::ask_to_stop);
        }
        if !is_stopping {
            if runner.queue.is_empty()
                && !runner.locked.is_empty()
                && let Some(until) = patience
            {
                runner.queue.extend(runner.locked.drain(..));
                patience = patience.filter(|_| Instant::now() < until);
            }
            fault = runner.start_what_fits().err();
        }
        runner
            .observer
            .progress(runner.summary, runner.workers.len());
        let may_start_more = !is_stopping
            && (!runner.queue.is_empty() || patience.is_some() && !runner.locked.is_empty());
        if runner.workers.is_empty() && !may_start_more {
            return fault.map_or(Ok(runner.summary), Err);
        }
        if let Ok(exit) = exited.recv_timeout(TICK) {
            fault = fault.or(runner.settle(exit, is_stopping).err());
        }
    }
}

impl<'a> Runner<'a> {
    fn enqueue(&mut self) {
        for (index, run) in self.experiment.runs.iter().enumerate() {
            let twins = self.twins.entry(&run.id).or_default();
            *twins += 1;
            if *twins == 1 {
                self.queue.push_back(index);
            }
        }
    }

    fn start_what_fits(&mut self) -> Result<()> {
        let parallel = self.experiment.parallel;
        while let Some(&index) = self.queue.front().filter(|_| !self.stop.load(Relaxed)) {
            let config = &self.experiment.runs[index].variant.config;
            let share = self.grant.share(config, parallel, self.twins.len());
            let running = self.workers.values().map(|worker| worker.share);
            let shares: Vec<_> = running.chain([share]).collect();
            if !self.grant.holds(&shares, parallel) {
                break;
            }
            self.queue.pop_front();
            self.start(index, share)?;
        }
        Ok(())
    }

    fn start(&mut self, index: usize, share: Share) -> Result<()> {
        let run = &self.experiment.runs[index];
        let folder = RunFolder::new(&self.experiment.dir, &run.id);
        let Some(log) = folder.lock()? else {
            self.locked.push(index);
            return Ok(());
        };
        let earlier = folder.result();
        if let Some(result) = earlier.filter(|result| result.status != RunStatus::Failed) {
            self.count(run, &result);
            // A kill may have come between the result and this.
            return folder.remove_work();
        }
        let config = self.grant.complete(&run.variant.config, share);
        let order = Order::new(run, config, &self.machine, folder);
        order.folder.remove_result()?;
        let worker = Worker::start(order, share, log, index, self.exits.clone())
            .map_err(|error| ExperimentError::Fault(format!("cannot start a run: {error}")))?;
        self.workers.insert(index, worker);
        Ok(())
    }

    fn settle(&mut self, (index, exit): Exit, is_stopping: bool) -> Result<()> {
        let Some(worker) = self.workers.remove(&index) else {
            return Ok(());
        };
        let result = match worker.order.folder.result() {
            Some(result) => result,
            None if is_stopping || self.is_about_to_stop() => return Ok(()),
            None => worker.record_failure(&exit)?,
        };
        let run = &self.experiment.runs[index];
        self.count(run, &result);
        self.observer.run_ended(run, &result);
        Ok(())
    }

    fn is_about_to_stop(&self) -> bool {
        let started = Instant::now();
        while !self.stop.load(Relaxed) && started.elapsed() < SIGNAL_DELAY {
            std::thread::sleep(TICK);
        }
        self.stop.load(Relaxed)
    }

    fn count(&mut self, run: &Run, result: &RunResult) {
        let twins = self.twins[run.id.as_str()];
        self.summary.left -= twins;
        match result.status {
            RunStatus::Failed => self.summary.failed += twins,
            _ => self.summary.finished += twins,
        }
    }
}
