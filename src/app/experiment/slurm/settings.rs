//! The `[slurm]` table of an experiment's file. Each value is checked as it is read, so that a
//! mistake is reported at its line.

use std::num::NonZeroUsize;
use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::scratch::Scratch;
use crate::config::{Size, Value};

const MINUTE: Duration = Duration::from_secs(60);
const LONGEST_LEAD: Duration = Duration::from_secs(300);

/// Options of `sbatch` that have a key of their own.
const WITH_KEY: [(&str, &str); 6] = [
    ("--partition", "partition"),
    ("--account", "account"),
    ("--time", "time"),
    ("--cpus-per-task", "cores"),
    ("--mem", "memory"),
    ("--array", "max-tasks"),
];

/// Options that would keep a task from being found, warned or requeued.
const RESERVED: [&str; 14] = [
    "--chdir",
    "--clusters",
    "--error",
    "--job-name",
    "--no-requeue",
    "--nodes",
    "--ntasks",
    "--open-mode",
    "--output",
    "--signal",
    "--test-only",
    "--time-min",
    "--wait",
    "--wrap",
];

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    #[serde(deserialize_with = "name")]
    pub partition: Option<String>,
    #[serde(deserialize_with = "name")]
    pub account: Option<String>,
    /// The wall time of one slot, in whole minutes.
    #[serde(deserialize_with = "wall_time")]
    pub time: Duration,
    pub cores: Option<NonZeroUsize>,
    #[serde(deserialize_with = "memory")]
    pub memory: Option<Size>,
    pub max_tasks: NonZeroUsize,
    pub max_running: Option<NonZeroUsize>,
    pub scratch: Option<Scratch>,
    pub options: Vec<SbatchOption>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            partition: None,
            account: None,
            time: 60 * MINUTE,
            cores: None,
            memory: None,
            max_tasks: const { NonZeroUsize::new(1000).unwrap() },
            max_running: None,
            scratch: None,
            options: Vec::new(),
        }
    }
}

impl Settings {
    /// How long before the end of its slot a task is told to checkpoint.
    pub fn lead(&self) -> Duration {
        (self.time / 4).min(LONGEST_LEAD)
    }

    /// The time that a slot surely gives. Slurm looks at its clocks twice a minute, and warns early.
    pub fn working_time(&self) -> Duration {
        (self.time - self.lead()).saturating_sub(MINUTE / 2)
    }
}

/// One long option, with its value if it has one.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct SbatchOption(pub String);

impl TryFrom<String> for SbatchOption {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let name = text.split('=').next().unwrap_or_default();
        let is_long = name.len() > 2 && name.starts_with("--") && !name.contains(' ');
        if !is_long || text.contains(char::is_control) {
            return Err("expected one long option of sbatch, such as \"--qos=long\"".into());
        }
        // sbatch takes any unambiguous start of a name.
        if let Some((_, key)) = WITH_KEY.iter().find(|(full, _)| full.starts_with(name)) {
            return Err(format!("use the key `{key}` instead of {name}"));
        }
        if RESERVED.iter().any(|full| full.starts_with(name)) {
            return Err(format!("{name} cannot be changed: the tasks rely on it"));
        }
        Ok(Self(text))
    }
}

fn name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let name = String::deserialize(deserializer)?;
    if name.is_empty() || name.contains(char::is_control) {
        return Err(D::Error::custom("expected a name, on one line"));
    }
    Ok(Some(name))
}

fn quantity<'de, D: Deserializer<'de>, T: Value>(deserializer: D) -> Result<T, D::Error> {
    let text = match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    };
    T::from_text(text.trim()).map_err(D::Error::custom)
}

fn wall_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    let time: Duration = quantity(deserializer)?;
    if time < MINUTE {
        return Err(D::Error::custom("Slurm's shortest wall time is 1m"));
    }
    Ok(Duration::from_secs(time.as_secs().next_multiple_of(60)))
}

fn memory<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Size>, D::Error> {
    let size: Size = quantity(deserializer)?;
    if size.bytes() < 1 << 20 {
        return Err(D::Error::custom("expected at least 1M, such as \"4G\""));
    }
    Ok(Some(size))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_warning_leaves_time_to_work_in_any_slot() {
        for (time, slot, lead, working) in [
            ("1m", 60, 15, 15),
            ("90", 120, 30, 60),
            ("1h", 3600, 300, 3270),
        ] {
            let settings: Settings = toml::from_str(&format!("time = '{time}'")).unwrap();
            let times = [settings.time, settings.lead(), settings.working_time()];
            assert_eq!(times, [slot, lead, working].map(Duration::from_secs));
        }
    }

    #[test]
    fn mistakes_are_refused_with_their_cause() {
        for (line, cause) in [
            ("time = 30", "shortest wall time"),
            ("time = '01:00:00'", "expected a time"),
            ("memory = 4096", "at least 1M"),
            ("cores = 0", "nonzero"),
            ("partition = \"a\\nb\"", "on one line"),
            ("queue = 'a'", "unknown field"),
            ("options = ['-q long']", "one long option"),
            ("options = ['--qos long']", "one long option"),
            ("options = ['--mem=1G']", "the key `memory`"),
            ("options = ['--job=x']", "cannot be changed"),
            ("scratch = '${TMPDIR'", "name of a variable"),
        ] {
            let error = toml::from_str::<Settings>(line).unwrap_err();
            assert!(error.message().contains(cause), "{line}: {error}");
        }
    }
}
