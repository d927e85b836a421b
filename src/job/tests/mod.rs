//! Whole searches against brute force, and jobs on a file layer that fails.

mod baselines;
mod faults;
mod faulty_files;
mod power_cut;
mod small_job;
mod stopping;
