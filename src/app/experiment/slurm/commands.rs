//! Slurm's own commands, and what they answer.

use std::env;
use std::fmt::Display;
use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

use super::{ExperimentError, Result};

/// Variables that would overrule the batch script in what the tasks rely on.
const OVERRULING: [&str; 14] = [
    "SBATCH_ARRAY_INX",
    "SBATCH_CLUSTERS",
    "SBATCH_ERROR",
    "SBATCH_JOB_NAME",
    "SBATCH_NO_REQUEUE",
    "SBATCH_OPEN_MODE",
    "SBATCH_OUTPUT",
    "SBATCH_SIGNAL",
    "SBATCH_TIMELIMIT",
    "SBATCH_WAIT",
    // A submission from inside another job would pass that job's grant on.
    "SLURM_CPUS_PER_TASK",
    "SLURM_MEM_PER_CPU",
    "SLURM_MEM_PER_GPU",
    "SLURM_MEM_PER_NODE",
];

/// A task that Slurm has not finished with.
pub struct QueuedTask {
    pub array: String,
    pub index: usize,
    /// Such as `PENDING` or `RUNNING`.
    pub state: String,
}

pub fn require_sbatch() -> Result<()> {
    let path = env::var_os("PATH").unwrap_or_default();
    let is_found = env::split_paths(&path).any(|folder| folder.join("sbatch").is_file());
    is_found.then_some(()).ok_or_else(|| missing("sbatch"))
}

/// Sends a script from its own folder, and gives the array's id. `sbatch` shares the lock, which
/// therefore holds until Slurm has answered, even if this process is killed.
pub fn sbatch(folder: &Path, script: &str, lock: &File, overruled: &[&str]) -> Result<String> {
    let lock = lock.try_clone().map_err(|error| failed("sbatch", error))?;
    let mut command = Command::new("sbatch");
    command.args(["--parsable", script]);
    command.current_dir(folder).stdin(lock);
    for variable in OVERRULING.iter().chain(overruled) {
        command.env_remove(variable);
    }
    let answer = answer("sbatch", command)?;
    let last_line = answer.lines().last().unwrap_or_default();
    Ok(last_line.split(';').next().unwrap_or_default().into())
}

/// The tasks of the array with this name.
pub fn tasks_named(job_name: &str) -> Result<Vec<QueuedTask>> {
    squeue(&format!("--name={job_name}"))
}

/// For a name the controller sends every job of the cluster, but for an id only that one.
pub fn tasks_of_job(id: &str) -> Result<Vec<QueuedTask>> {
    squeue(&format!("--jobs={id}"))
}

fn squeue(filter: &str) -> Result<Vec<QueuedTask>> {
    let mut command = Command::new("squeue");
    command.args(["--noheader", "--all", "--array", "--format=%F %K %T"]);
    command.arg(filter);
    // The user's own filters would hide tasks, which would then be sent again.
    for (variable, _) in env::vars_os() {
        if variable.as_encoded_bytes().starts_with(b"SQUEUE_") {
            command.env_remove(variable);
        }
    }
    command.stdin(Stdio::null());
    let read = |line| {
        queued_task(line).ok_or_else(|| failed("squeue", format_args!("it answered `{line}`")))
    };
    answer("squeue", command)?.lines().map(read).collect()
}

fn queued_task(line: &str) -> Option<QueuedTask> {
    let mut words = line.split_whitespace();
    Some(QueuedTask {
        array: words.next()?.into(),
        index: words.next()?.parse().ok()?,
        state: words.next()?.into(),
    })
}

/// The most tasks that an array may have, if the cluster tells.
pub fn array_limit() -> Option<usize> {
    array_limit_in(&scontrol(&["show", "config"]).ok()?)
}

fn array_limit_in(config: &str) -> Option<usize> {
    let value = |key| {
        let (_, rest) = config.split_once(key)?;
        let rest = rest.trim_start_matches([' ', '=']);
        rest.split([',', '\n']).next()?.trim().parse().ok()
    };
    let limits = ["MaxArraySize", "max_array_tasks"].map(value);
    limits.into_iter().flatten().min()
}

pub fn requeue(array: usize, index: usize) -> Result<()> {
    // One task has the array's id as its own, and that id alone would requeue them all.
    scontrol(&["requeue", &format!("{array}_{index}")]).map(drop)
}

fn scontrol(arguments: &[&str]) -> Result<String> {
    let mut command = Command::new("scontrol");
    command.args(arguments).stdin(Stdio::null());
    answer("scontrol", command)
}

fn answer(program: &str, mut command: Command) -> Result<String> {
    let output = command.output().map_err(|error| match error.kind() {
        ErrorKind::NotFound => missing(program),
        _ => failed(program, error),
    })?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into());
    }
    let complaints = String::from_utf8_lossy(&output.stderr);
    let complaints = complaints.replace(&format!("{program}: error: "), "");
    Err(match complaints.trim() {
        "" => failed(program, output.status),
        lines => failed(program, lines.replace('\n', "; ")),
    })
}

fn failed(program: &str, why: impl Display) -> ExperimentError {
    ExperimentError::Fault(format!("{program} failed: {why}"))
}

fn missing(program: &str) -> ExperimentError {
    ExperimentError::Fault(format!(
        "`{program}` is not on the PATH: this needs a Slurm cluster's login node"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lower_limit_on_arrays_counts() {
        let size = "MailProg = /bin/mail\nMaxArraySize            = 1001\n";
        let tasks = "SchedulerParameters     = defer,max_array_tasks=200,bf_continue\n";
        assert_eq!(array_limit_in(size), Some(1001));
        assert_eq!(array_limit_in(&format!("{size}{tasks}")), Some(200));
        assert_eq!(array_limit_in(""), None);
    }
}
