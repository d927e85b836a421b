//! The built command, as users run it: a file for each subcommand or concern. They are one test
//! program, since each program takes seconds to link.

#[path = "../common/mod.rs"]
mod common;
mod sandbox;
mod workplace;

mod best;
mod collections;
mod damage;
mod disk;
mod display;
mod duplicates;
mod formats;
mod jobs;
mod list;
mod numbers;
mod optimize;
mod report;
mod resume;
mod rounds;
mod signals;
mod solve;
mod status;
mod verify;
