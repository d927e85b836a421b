//! The searches that the page starts. Each has a seat, and a seat is an equal part of the memory.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use hyper::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::levels::{Drawing, describe};
use super::reply::Refusal;
use crate::app::coach::{Hint, hint_by_search_within};
use crate::app::play::Game;
use crate::board::PerSide;
use crate::config::{Config, Size};
use crate::format::parse_lurd;
use crate::solver::machine::Resources;
use crate::solver::{Answer, JobError, Solver, machine};

/// The settings that a request may give. No other is safe: `scratch`, for one, names a path.
const SETTINGS: [&str; 7] = [
    "objective",
    "optimize-moves",
    "choose-best",
    "start-with-end-position",
    "time-limit",
    "max-expanded",
    "memory",
];
/// A look at a run waits this long for its end, so that a quick result comes without polling.
const WAIT_FOR_END: Duration = Duration::from_millis(250);
const HINT_TIME: Duration = Duration::from_secs(5);
const MAX_MOVES: usize = 100_000;
const MAX_ENDED_RUNS: usize = 16;
/// Kept back from the searches, for requests, but at most a quarter.
const SERVING_BYTES: u64 = 96 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SearchRequest {
    level: Drawing,
    #[serde(default)]
    settings: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HintRequest {
    level: Drawing,
    #[serde(default)]
    moves: String,
}

/// What the routes call a run.
struct Search {
    request: SearchRequest,
    started: Instant,
    solver: Solver,
    result: Mutex<Option<Value>>,
    ended: Condvar,
}

pub struct Searches {
    seats: usize,
    taken: Arc<AtomicUsize>,
    /// Of one seat.
    resources: Resources,
    runs: Mutex<BTreeMap<u64, Arc<Search>>>,
    is_closing: AtomicBool,
}

struct Seat(Arc<AtomicUsize>);

impl Drop for Seat {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

impl Searches {
    /// `config` has the limits of all `seats` together.
    pub fn new(config: &Config, seats: usize) -> Self {
        let all = Resources::resolve(config, &machine::cache_folder(), 0);
        let left = machine::memory_left(all.memory);
        let memory = (left - SERVING_BYTES.min(left / 4)) / seats as u64;
        Self {
            seats,
            taken: Arc::default(),
            resources: Resources {
                memory,
                disk: all.disk / seats as u64,
                ..all
            },
            runs: Mutex::default(),
            is_closing: AtomicBool::new(false),
        }
    }

    fn runs(&self) -> MutexGuard<'_, BTreeMap<u64, Arc<Search>>> {
        self.runs.lock().expect("nothing panics under the lock")
    }

    fn seat(&self) -> Result<Seat, Refusal> {
        let take = |taken| (taken < self.seats).then_some(taken + 1);
        let why = || {
            format!(
                "{} searches are running, which is the most; stop one first",
                self.seats
            )
        };
        let taken = self.taken.fetch_update(Relaxed, Relaxed, take);
        taken
            .map(|_| Seat(Arc::clone(&self.taken)))
            .map_err(|_| Refusal::new(StatusCode::TOO_MANY_REQUESTS, why()))
    }

    fn config(&self, settings: &BTreeMap<String, String>) -> Result<Config, Refusal> {
        let mut config = Config::default();
        for (key, value) in settings {
            if !SETTINGS.contains(&key.as_str()) {
                return Err(Refusal::bad(format_args!(
                    "`{key}` cannot be set here; these can: {}",
                    SETTINGS.join(", ")
                )));
            }
            config.set(key, value).map_err(Refusal::bad)?;
        }
        config.validate().map_err(Refusal::bad)?;
        (config.disk, config.threads) = (
            Some(Size::from_bytes(self.resources.disk)),
            Some(self.resources.threads),
        );
        Ok(config)
    }

    pub fn start(&self, request: SearchRequest) -> Result<Value, Refusal> {
        let (level, config) = (request.level.level()?, self.config(&request.settings)?);
        let bytes = config
            .memory
            .map_or(u64::MAX, |size| size.bytes())
            .min(self.resources.memory);
        let seat = self.seat()?;
        let run = Arc::new(Search {
            request,
            started: Instant::now(),
            solver: Solver::new(config).with_memory(Size::from_bytes(bytes)),
            result: Mutex::new(None),
            ended: Condvar::new(),
        });
        let own = Arc::clone(&run);
        let search = move || {
            let solve = || own.solver.solve(&level);
            let answer = std::panic::catch_unwind(std::panic::AssertUnwindSafe(solve));
            let answer =
                answer.unwrap_or_else(|_| Err(JobError::Internal("the search failed".into())));
            // Whoever sees the end may start the next at once.
            drop(seat);
            *own.result() = Some(result_of(answer));
            own.ended.notify_all();
        };
        std::thread::Builder::new()
            .spawn(search)
            .map_err(Refusal::fault)?;
        let mut runs = self.runs();
        let id = runs.last_key_value().map_or(1, |(last, _)| last + 1);
        runs.insert(id, run);
        let ended: Vec<_> = runs
            .iter()
            .filter(|(_, run)| run.result().is_some())
            .map(|(&id, _)| id)
            .collect();
        for id in ended.iter().rev().skip(MAX_ENDED_RUNS) {
            runs.remove(id);
        }
        Ok(json!({ "id": id }))
    }

    fn find(&self, id: &str) -> Result<Arc<Search>, Refusal> {
        let run = id.parse().ok().and_then(|id| self.runs().get(&id).cloned());
        run.ok_or_else(|| Refusal::missing("run"))
    }

    pub fn list(&self) -> Value {
        let line = |(id, run): (&u64, &Arc<Search>)| json!({ "id": id, "running": run.result().is_none() });
        self.runs().iter().map(line).collect()
    }

    pub fn level(&self, id: &str) -> Result<Value, Refusal> {
        let request = &self.find(id)?.request;
        Ok(json!({ "level": request.level, "settings": request.settings }))
    }

    pub fn look(&self, id: &str) -> Result<Value, Refusal> {
        let run = self.find(id)?;
        let waited = run
            .ended
            .wait_timeout_while(run.result(), WAIT_FOR_END, |result| result.is_none());
        let result = waited.expect("nothing panics under the lock").0.clone();
        let statistics = run.solver.statistics();
        let report = statistics.read();
        let sides = PerSide::from_fn(|side| {
            let side = &report.sides[side];
            json!({ "depth": side.depth(), "states": side.states(), "frontier": side.layers.last().map_or(0, |layer| layer.states) })
        });
        Ok(json!({
            "seconds": result.as_ref().map_or(run.started.elapsed().as_secs_f64().into(), |result| result["seconds"].clone()),
            "lower_bound": report.lower_bound,
            "best": statistics.upper_bound(),
            "forward": sides.forward,
            "backward": sides.backward,
            "result": result,
        }))
    }

    pub fn stop(&self, id: &str) -> Result<Value, Refusal> {
        self.find(id)?.solver.cancel();
        self.look(id)
    }

    /// Waits for each search, so that it removes its tables.
    pub(super) fn end_all(&self) {
        self.is_closing.store(true, Relaxed);
        while self.taken.load(Relaxed) > 0 {
            self.runs().values().for_each(|run| run.solver.cancel());
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    pub fn hint(&self, request: &HintRequest) -> Result<Value, Refusal> {
        // Run lengths could make a few bytes stand for millions of moves.
        if request.moves.len() > MAX_MOVES
            || !request.moves.bytes().all(|sign| sign.is_ascii_alphabetic())
        {
            return Err(Refusal::bad(format_args!(
                "the moves must be plain letters, {MAX_MOVES} at most"
            )));
        }
        let _seat = self.seat()?;
        let level = Arc::new(request.level.level()?);
        let steps = if request.moves.is_empty() {
            Vec::new()
        } else {
            parse_lurd(&request.moves).map_err(Refusal::bad)?
        };
        let game = Game::after(Arc::clone(&level), steps, usize::MAX)
            .ok_or_else(|| Refusal::bad("one of the moves is blocked"))?;
        Ok(
            match hint_by_search_within(
                &level,
                game.situation(),
                HINT_TIME,
                self.resources.memory,
                &self.is_closing,
            ) {
                Hint::Line { steps, is_optimal } => json!({
                    "status": if is_optimal { "optimal" } else { "solved" },
                    "moves": String::from_iter(steps.iter().map(|step| step.letter())),
                }),
                Hint::Lost => json!({ "status": "unsolvable", "moves": "" }),
                Hint::Nothing => json!({ "status": "stopped", "moves": "" }),
            },
        )
    }
}

impl Search {
    fn result(&self) -> MutexGuard<'_, Option<Value>> {
        self.result.lock().expect("nothing panics under the lock")
    }
}

fn result_of(answer: Result<Answer, JobError>) -> Value {
    match answer {
        Ok(answer) => json!({
            "status": answer.outcome.name(),
            "stop": answer.outcome.limit(),
            "solution": answer.outcome.solution().map(describe),
            "seconds": answer.time.as_secs_f64(),
            "error": null,
        }),
        Err(why) => {
            json!({ "status": "failed", "stop": null, "solution": null, "seconds": 0, "error": why.to_string() })
        }
    }
}
