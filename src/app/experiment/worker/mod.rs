//! The process of one run.
//!
//! Its runner sends an [`Order`] on standard input, and keeps the pipe open. Another byte asks for
//! a checkpoint. The end of the pipe says that the runner has died, in whatever way, and the
//! worker then follows it within a second.

mod family;
mod order;
mod outside;
mod search;

use std::io::{self, Read};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

pub(super) use order::Order;

use super::outside::LEVEL_FILE;
use super::result::RunStatus;
use super::usage::Usage;
use super::{ExperimentError, Result};
use crate::job::Source;

/// The arguments that make this program a worker.
pub const ARGUMENTS: [&str; 2] = ["experiment", "worker"];
/// How long an orphan may take over its checkpoint.
pub(super) const LAST_RITES: Duration = Duration::from_secs(1);

/// Makes the run that standard input orders. Once `stop` is set, it saves its work and returns.
pub fn run(stop: &'static AtomicBool) -> Result<()> {
    // Started as `/proc/self/exe`, it would show in `top` as `exe`.
    let _ = std::fs::write("/proc/self/comm", "sokodeep");
    let take_order = || -> io::Result<Order> {
        let mut line = String::new();
        io::stdin().read_line(&mut line)?;
        let order = serde_json::from_str(&line)?;
        std::thread::Builder::new().spawn(move || follow_runner(stop))?;
        Ok(order)
    };
    let order = take_order()
        .map_err(|error| ExperimentError::Fault(format!("cannot take an order: {error}")))?;
    let text = match &order.level {
        Ok(text) => text,
        Err(why) => {
            let result = order.refusal(RunStatus::Invalid, Usage::default(), why.clone());
            return order.folder.write_result(&result);
        }
    };
    let source = Source::read(LEVEL_FILE.into(), text.as_bytes())?;
    match &order.outside {
        Some(solver) => outside::run(&order, solver, text, &source, stop),
        None => search::run(&order, source, stop),
    }
}

fn follow_runner(stop: &AtomicBool) {
    while io::stdin().read_exact(&mut [0]).is_ok() {
        stop.store(true, Relaxed);
    }
    stop.store(true, Relaxed);
    std::thread::sleep(LAST_RITES);
    std::process::exit(1);
}
