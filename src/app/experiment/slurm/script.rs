//! The batch script. Text in it has two readers, `sbatch` and the shell, each with its own quotes.

use std::path::Path;

use super::submission::{BINARY, LOG_PATTERN};
use super::{ExperimentError, Request, Result, Settings, Submission};

pub fn batch_script(request: &Request, submission: &Submission) -> Result<String> {
    let folder = as_text(&submission.folder).ok_or_else(|| {
        ExperimentError::Mistake(format!(
            "{}: Slurm needs a path in UTF-8, without backslashes or control characters",
            submission.dir.display()
        ))
    })?;
    let mut script = String::from("#!/bin/sh\n");
    for option in options(request, submission.job_name(), folder) {
        script += &format!("#SBATCH {}\n", for_sbatch(&option));
    }
    // Slurm warns only the script's own process, so the task has to become that.
    let (binary, folder) = (for_shell(&format!("{folder}/{BINARY}")), for_shell(folder));
    Ok(script + &format!("exec {binary} experiment task {folder}\n"))
}

/// A backslash in a log's path turns its pattern off, and nothing can quote a line break.
fn as_text(path: &Path) -> Option<&str> {
    let is_unfit = |character: char| character == '\\' || character.is_control();
    path.to_str().filter(|text| !text.contains(is_unfit))
}

fn options(request: &Request, job_name: &str, folder: &str) -> Vec<String> {
    let (settings, tasks) = (&request.settings, request.tasks.len());
    let throttle = settings.max_running.map(|most| format!("%{most}"));
    let (last, throttle) = (tasks.saturating_sub(1), throttle.unwrap_or_default());
    let mut options = vec![
        format!("--job-name={job_name}"),
        format!("--array=0-{last}{throttle}"),
        format!("--time={}", settings.time.as_secs() / 60),
        format!("--signal=B:USR1@{}", settings.lead().as_secs()),
        "--requeue".into(),
        // Slurm would expand a `%` in the working folder of a relative path too.
        format!("--output={}/{LOG_PATTERN}", folder.replace('%', "%%")),
        "--open-mode=append".into(),
        "--nodes=1".into(),
        "--ntasks=1".into(),
    ];
    let mebibytes = settings.memory.map(|size| size.bytes().div_ceil(1 << 20));
    let chosen = [
        settings.cores.map(|n| format!("--cpus-per-task={n}")),
        mebibytes.map(|n| format!("--mem={n}M")),
        (settings.partition.as_ref()).map(|name| format!("--partition={name}")),
        (settings.account.as_ref()).map(|name| format!("--account={name}")),
    ];
    options.extend(chosen.into_iter().flatten());
    options.extend(settings.options.iter().map(|option| option.0.clone()));
    options
}

/// The variables that `sbatch` would prefer to the file's keys.
pub fn overruled_variables(settings: &Settings) -> Vec<&'static str> {
    let variables = [
        settings.partition.as_ref().map(|_| "SBATCH_PARTITION"),
        settings.account.as_ref().map(|_| "SBATCH_ACCOUNT"),
        settings.memory.map(|_| "SBATCH_MEM_PER_NODE"),
        settings.memory.map(|_| "SBATCH_MEM_PER_CPU"),
    ];
    variables.into_iter().flatten().collect()
}

fn for_sbatch(option: &str) -> String {
    if option.is_ascii() && !option.contains([' ', '"', '\'', '\\', '#']) {
        return option.into();
    }
    format!("\"{}\"", option.replace('\\', r"\\").replace('"', "\\\""))
}

fn for_shell(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
