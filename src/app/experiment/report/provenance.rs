//! What a reader needs to repeat an experiment: its machines, versions and settings.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::words;
use crate::app::experiment::result::{Machine, Results, RunResult};

/// Each key with the values that it had, of which there are several if runs differed.
pub type Settings<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

#[derive(Default)]
pub struct Use<'a> {
    pub runs: usize,
    pub hosts: BTreeSet<&'a str>,
}

#[derive(Default)]
pub struct Provenance<'a> {
    /// By description, so that the equal nodes of a cluster are one entry.
    pub machines: BTreeMap<String, Use<'a>>,
    /// The number of runs of each.
    pub versions: BTreeMap<String, usize>,
    /// Those that are the same in every variant.
    pub shared_settings: Settings<'a>,
    /// The rest, for each variant with a finished run.
    pub variants: Vec<(&'a str, Settings<'a>)>,
}

impl<'a> Provenance<'a> {
    pub fn of(results: &'a Results) -> Self {
        let mut found = Self::default();
        let mut by_variant: HashMap<&str, Settings> = HashMap::new();
        for run in results.ended() {
            let machine = found
                .machines
                .entry(machine(&run.result.machine))
                .or_default();
            machine.runs += 1;
            machine.hosts.insert(&run.result.machine.host);
            *found.versions.entry(version(run.result)).or_default() += 1;
            let settings = by_variant.entry(&run.row.variant).or_default();
            for (key, value) in &run.result.settings {
                settings.entry(key).or_default().insert(value);
            }
        }
        for name in &results.variants {
            if let Some(own) = by_variant.remove(name.as_str()) {
                found.variants.push((name, own));
            }
        }
        found.set_shared_apart();
        found
    }

    fn set_shared_apart(&mut self) {
        let [(_, first), others @ ..] = &self.variants[..] else {
            return;
        };
        let mut shared = first.clone();
        shared.retain(|key, values| others.iter().all(|(_, own)| own.get(key) == Some(values)));
        for (_, own) in &mut self.variants {
            own.retain(|key, _| !shared.contains_key(key));
        }
        self.shared_settings = shared;
    }
}

fn machine(machine: &Machine) -> String {
    format!(
        "{}, {}, {} of memory, {}",
        words::name(&machine.cpu),
        words::counted(machine.cores, "core"),
        words::bytes(machine.memory_bytes),
        words::name(&machine.system)
    )
}

fn version(result: &RunResult) -> String {
    let version = words::name(&result.version);
    match &result.commit {
        Some(commit) => format!("{version}, commit {}", words::name(commit)),
        None => version,
    }
}
