//! An outside solver, as the file describes it: how it is called, and how its answer is found.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use crate::config::{Config, Objective, Size};

pub const LEVEL_FILE: &str = "level.xsb";
/// The keys of a config that mean something for another solver.
const LIMITS: [&str; 3] = ["time-limit", "memory", "threads"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outside {
    pub program: PathBuf,
    /// With their placeholders.
    pub args: Vec<String>,
    /// The folder of the experiment's file.
    pub home: PathBuf,
    pub solution: String,
    /// Where the patterns are looked for, if not in the output. It may hold one `*`.
    pub solution_file: Option<String>,
    pub unsolvable: Option<String>,
    pub proves: Option<Proves>,
}

/// What a solver's solutions are said to have the fewest of.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Proves {
    Pushes,
    Moves,
}

impl Outside {
    pub fn objective(&self) -> Objective {
        match self.proves {
            Some(Proves::Moves) => Objective::Moves,
            Some(Proves::Pushes) | None => Objective::Pushes,
        }
    }

    pub fn takes(key: &str) -> bool {
        LIMITS.contains(&key.replace('_', "-").as_str())
    }

    /// All that describes a run, but for where the program is.
    pub fn settings(&self, config: &Config) -> BTreeMap<String, String> {
        let mut settings = config.to_map();
        settings.retain(|key, _| Self::takes(key));
        let arguments = serde_json::Value::from(self.args.clone()).to_string();
        let own = [
            ("arguments", Some(arguments)),
            ("solution", Some(self.solution.clone())),
            ("solution-file", self.solution_file.clone()),
            ("unsolvable", self.unsolvable.clone()),
            ("proves", self.proves.map(|_| self.objective().to_string())),
        ];
        for (key, value) in own {
            settings.extend(value.map(|value| (key.into(), value)));
        }
        settings
    }

    /// The program, and the files such as scripts that its arguments name by `{dir}`.
    pub fn files(&self) -> Vec<PathBuf> {
        let named = self.args.iter().filter_map(|it| it.strip_prefix("{dir}/"));
        let paths = named.map(|name| self.home.join(name));
        let mut files = vec![self.program.clone()];
        files.extend(paths.filter(|path| path.is_file()));
        files
    }

    /// The arguments with their placeholders filled in. Each stays one word.
    pub fn arguments(&self, config: &Config) -> Result<Vec<String>, String> {
        self.args
            .iter()
            .map(|arg| fill(arg, &self.home, config))
            .collect()
    }
}

/// `{{` stands for a brace, and so does one that no word and `}` follow.
fn fill(template: &str, home: &Path, config: &Config) -> Result<String, String> {
    let (mut filled, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('{') {
        filled += before;
        let is_word =
            |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphabetic());
        if let Some((name, after)) = after.split_once('}').filter(|(name, _)| is_word(name)) {
            filled += &placeholder(name, home, config)?;
            rest = after;
        } else {
            filled.push('{');
            rest = after.strip_prefix('{').unwrap_or(after);
        }
    }
    Ok(filled + rest)
}

fn placeholder(name: &str, home: &Path, config: &Config) -> Result<String, String> {
    Ok(match name {
        "level" => LEVEL_FILE.into(),
        "dir" => home.display().to_string(),
        "seconds" => match config.time_limit.total() {
            Some(limit) => limit.as_secs_f64().ceil().to_string(),
            None => return Err("`{seconds}` needs a `time-limit`".into()),
        },
        "megabytes" => (config.memory.map_or(0, Size::bytes) >> 20).to_string(),
        "threads" => config.threads.unwrap_or(1).to_string(),
        _ => {
            return Err(format!(
                "unknown placeholder `{{{name}}}`; there are level, dir, seconds, megabytes and threads"
            ));
        }
    })
}

pub fn pattern(text: &str) -> Result<Regex, String> {
    Regex::new(text).map_err(|error| format!("invalid pattern: {error}"))
}
