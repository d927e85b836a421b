//! Jobs on a file layer that fails.

mod faults;
mod faulty_files;
mod power_cut;
mod small_job;
mod stopping;
