//! The harness that runs the built command, as a script would. It adds no flag of its own.

// Each test program uses only a part of this.
#![allow(dead_code)]

pub mod job;
pub mod levels;
mod process;
pub mod sandbox;
pub mod terminal;
pub mod usage;

#[allow(unused_imports)]
pub use process::{PATIENCE, Run, Running, finish, wait_for, wait_until};
