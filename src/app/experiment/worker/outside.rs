//! A run of an outside solver, on a copy of the level. Its solution counts only if it replays.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::family::Family;
use super::order::Order;
use crate::app::experiment::outside::{LEVEL_FILE, Outside};
use crate::app::experiment::result::{RunResult, RunStatus};
use crate::app::experiment::usage::Usage;
use crate::app::experiment::{ExperimentError, Result, outside};
use crate::format::replay_lurd;
use crate::job::Source;
use crate::level::{Level, Solution};
use crate::solver::Limit;
use crate::store::filesystem;

const OUTPUT_FILE: &str = "output.txt";
/// A solver that stops by itself gets a moment to write what it has.
const GRACE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(20);
/// A signal to a whole batch job may reach the solver before it reaches us.
const SIGNAL_DELAY: Duration = Duration::from_millis(200);
/// Of a longer text, the end is searched.
const MAX_TEXT_BYTES: u64 = 32 << 20;

struct Ending {
    /// `None` if it had to be killed.
    status: Option<ExitStatus>,
    is_late: bool,
    usage: Usage,
}

pub fn run(
    order: &Order,
    solver: &Outside,
    text: &str,
    source: &Source,
    stop: &AtomicBool,
) -> Result<()> {
    let Order { config, folder, .. } = order;
    let entry = source.entries(None).next().transpose()?;
    let level = entry.and_then(|entry| entry.level.ok());
    let level =
        level.ok_or_else(|| ExperimentError::Fault("the level's copy cannot be read".into()))?;
    let place = folder.new_attempt()?;
    let arguments = solver.arguments(config).map_err(ExperimentError::Fault)?;
    let copy = place.join(LEVEL_FILE);
    filesystem::write(&copy, text.as_bytes()).map_err(ExperimentError::io("write", &copy))?;
    let start = || {
        let output = File::create(place.join(OUTPUT_FILE))?;
        let mut command = Command::new(&solver.program);
        command
            .args(arguments)
            .current_dir(&place)
            .stdin(Stdio::null());
        Family::start(command.stdout(output.try_clone()?).stderr(output))
    };
    let family = start().map_err(ExperimentError::io("start", &solver.program))?;
    let Some(ending) = wait(family, config.time_limit.total(), stop) else {
        return Ok(());
    };
    let result = judge(order, solver, &level, &place, &ending);
    let failure = |why| order.refusal(RunStatus::Failed, ending.usage, why);
    folder.write_result(&result.unwrap_or_else(failure))
}

/// `None` if the run was interrupted.
fn wait(family: Family, limit: Option<Duration>, stop: &AtomicBool) -> Option<Ending> {
    let limit = limit.unwrap_or(Duration::MAX);
    let (status, time) = loop {
        if let Ok((status, at)) = family.ended.recv_timeout(TICK) {
            break (status.ok(), at - family.started);
        }
        if stop.load(Relaxed) {
            return None;
        }
        if family.started.elapsed() > limit.saturating_add(GRACE) {
            break (None, family.started.elapsed());
        }
    };
    drop(family);
    if status.is_some_and(|status| status.signal().is_some()) {
        std::thread::sleep(SIGNAL_DELAY);
    }
    let usage = Usage::of_children(time.as_secs_f64());
    (!stop.load(Relaxed)).then_some(Ending {
        status,
        is_late: time > limit,
        usage,
    })
}

fn judge(
    order: &Order,
    solver: &Outside,
    level: &Level,
    place: &Path,
    ending: &Ending,
) -> Result<RunResult, String> {
    let text = answer_text(solver, place)
        .map_err(|error| format!("cannot read the solver's answer: {error}"))?;
    let solution = match find_solution(solver, &text, level) {
        // A kill may have cut the moves short.
        Err(_) if ending.status.is_none() => None,
        found => found?,
    };
    let unsolvable = solver.unsolvable.as_deref().map(outside::pattern);
    let is_unsolvable = unsolvable.transpose()?.is_some_and(|it| it.is_match(&text));
    let crash = ending.status.filter(|status| status.signal().is_some());
    let refusal = ending.status.filter(|status| !status.success());
    let status = match (&solution, crash, refusal) {
        (Some(_), None, _) if solver.proves.is_some() && !ending.is_late => RunStatus::Optimal,
        (Some(_), None, _) => RunStatus::Solved,
        (Some(_), Some(_), _) if ending.is_late => RunStatus::Solved,
        (None, ..) if ending.is_late => RunStatus::Stopped,
        (None, None, _) if is_unsolvable => RunStatus::Unsolvable,
        (_, Some(status), _) | (_, _, Some(status)) => {
            let output = place.join(OUTPUT_FILE);
            return Err(format!(
                "the solver ended with {status}; see {}",
                output.display()
            ));
        }
        (None, None, None) => RunStatus::Stopped,
    };
    let mut result = order.result(status, ending.usage);
    result.stop = ending.is_late.then_some(Limit::Time);
    if let Some(solution) = &solution {
        result.note_solution(solution, solver.objective());
    }
    if status == RunStatus::Optimal {
        result.lower_bound = result.length.unwrap_or(0);
    }
    Ok(result)
}

/// The last match counts: its first group, or else all of it.
fn find_solution(solver: &Outside, text: &str, level: &Level) -> Result<Option<Solution>, String> {
    let pattern = outside::pattern(&solver.solution)?;
    let found = pattern
        .captures_iter(text)
        .filter_map(|found| found.get(1).or(found.get(0)));
    // A pattern such as `[lurd]*` also matches nothing, everywhere.
    let found = found.filter(|moves| level.is_solved() || !moves.as_str().trim().is_empty());
    let replayed = found.last().map(|moves| replay_lurd(level, moves.as_str()));
    replayed
        .transpose()
        .map_err(|why| format!("the solver's solution does not replay: {why}"))
}

fn answer_text(solver: &Outside, place: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    let paths = answer_files(solver, place)?;
    for path in paths.iter().filter(|path| path.is_file()) {
        let mut file = File::open(path)?;
        let start = file.metadata()?.len().saturating_sub(MAX_TEXT_BYTES);
        file.seek(SeekFrom::Start(start))?;
        file.take(MAX_TEXT_BYTES).read_to_end(&mut bytes)?;
    }
    Ok(String::from_utf8_lossy(&bytes).replace("\r\n", "\n"))
}

fn answer_files(solver: &Outside, place: &Path) -> io::Result<Vec<PathBuf>> {
    let name = solver.solution_file.as_deref().unwrap_or(OUTPUT_FILE);
    let Some((start, end)) = name.split_once('*') else {
        return Ok(vec![place.join(name)]);
    };
    let mut files = Vec::new();
    for entry in fs::read_dir(place)? {
        let name = entry?.file_name();
        let text = name.to_string_lossy();
        if text.strip_prefix(start).is_some_and(|it| it.ends_with(end)) {
            files.push(place.join(name));
        }
    }
    files.sort();
    Ok(files)
}
