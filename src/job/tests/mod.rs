//! Jobs on a file layer that fails, and that loses what was not synced.

mod faults;
mod faulty_files;
mod power_cut;
mod small_job;
mod stopping;
