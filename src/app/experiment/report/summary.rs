//! The runs as a table of levels by variants, and each variant's totals.
//!
//! A level's repeats are stood for by their median run: the finished ones are ranked by outcome,
//! then by time, and of two middle runs the worse is taken. So a level counts as proved only if
//! most of its finished repeats prove it, and every figure comes from a run that took place.

use std::collections::HashMap;

use crate::app::experiment::result::{EndedRun, Results, RunStatus};

pub struct Summary<'a> {
    /// For each level, the median run of each variant that has finished one.
    pub levels: Vec<Vec<Option<EndedRun<'a>>>>,
    pub variants: Vec<Totals<'a>>,
    /// The levels that every variant proves, leaving out variants that prove none.
    pub common_levels: usize,
    pub repeats: u32,
    pub runs: usize,
    pub finished_runs: usize,
}

/// The counts are of levels, and each level is in one of them.
#[derive(Debug, Default, PartialEq)]
pub struct Totals<'a> {
    pub name: &'a str,
    pub proved: usize,
    pub solved: usize,
    pub stopped: usize,
    pub invalid: usize,
    pub failed: usize,
    pub not_run: usize,
    /// Wall time on the common levels.
    pub common_seconds: Option<f64>,
    /// That time over the time of the first variant that has one.
    pub ratio: Option<f64>,
    /// Over all repeats.
    pub peak_memory_bytes: Option<u64>,
    pub peak_disk_bytes: Option<u64>,
}

impl<'a> Summary<'a> {
    pub fn of(results: &'a Results) -> Self {
        let totals = |name: &'a String| Totals {
            name,
            ..Totals::default()
        };
        let mut variants: Vec<_> = results.variants.iter().map(totals).collect();
        let mut levels = Vec::new();
        for repeats_by_variant in repeats_by_level(results) {
            let cells = variants.iter_mut().zip(repeats_by_variant);
            levels.push(cells.map(|(totals, repeats)| totals.add(repeats)).collect());
        }
        let repeats = results.rows.iter().map(|row| row.repeat).max();
        let mut summary = Self {
            levels,
            variants,
            common_levels: 0,
            repeats: repeats.unwrap_or(1),
            runs: results.rows.len(),
            finished_runs: results.ended().count(),
        };
        summary.time_common_levels();
        summary
    }

    /// The time of each level that a variant proves.
    pub fn proof_times(&self, variant: usize) -> Vec<f64> {
        let runs = self.levels.iter().filter_map(|level| level[variant]);
        runs.filter_map(|run| run.result.seconds_to_prove())
            .collect()
    }

    fn time_common_levels(&mut self) {
        let provers: Vec<_> = (0..self.variants.len())
            .filter(|&variant| self.variants[variant].proved > 0)
            .collect();
        let Some(&first) = provers.first() else {
            return;
        };
        for level in &self.levels {
            let time = |&variant: &usize| level[variant]?.result.seconds_to_prove();
            let Some(times) = provers.iter().map(time).collect::<Option<Vec<_>>>() else {
                continue;
            };
            self.common_levels += 1;
            for (&variant, seconds) in provers.iter().zip(times) {
                *self.variants[variant].common_seconds.get_or_insert(0.0) += seconds;
            }
        }
        let base = self.variants[first].common_seconds;
        if let Some(base) = base.filter(|&base| base > 0.0) {
            for totals in &mut self.variants {
                totals.ratio = totals.common_seconds.map(|own| own / base);
            }
        }
    }
}

impl<'a> Totals<'a> {
    /// Counts one level, and gives its median run.
    fn add(&mut self, repeats: Vec<EndedRun<'a>>) -> Option<EndedRun<'a>> {
        for EndedRun { result, .. } in &repeats {
            self.peak_memory_bytes = self.peak_memory_bytes.max(Some(result.peak_memory_bytes));
            self.peak_disk_bytes = self.peak_disk_bytes.max(result.peak_disk_bytes);
        }
        let median = median(repeats);
        *match median.map(|run| run.result.status) {
            Some(RunStatus::Optimal | RunStatus::Unsolvable) => &mut self.proved,
            Some(RunStatus::Solved) => &mut self.solved,
            Some(RunStatus::Stopped) => &mut self.stopped,
            Some(RunStatus::Invalid) => &mut self.invalid,
            Some(RunStatus::Failed) => &mut self.failed,
            None => &mut self.not_run,
        } += 1;
        median
    }
}

fn median(mut repeats: Vec<EndedRun>) -> Option<EndedRun> {
    repeats.sort_by(|one, other| {
        let (one, other) = (one.result, other.result);
        let by_time = one.wall_seconds.total_cmp(&other.wall_seconds);
        one.status.cmp(&other.status).then(by_time)
    });
    repeats.get(repeats.len() / 2).copied()
}

/// For each level and variant, the repeats that have finished.
fn repeats_by_level(results: &Results) -> Vec<Vec<Vec<EndedRun<'_>>>> {
    let columns: HashMap<_, usize> = results.variants.iter().zip(0..).collect();
    let mut places = HashMap::new();
    let mut levels = Vec::new();
    for row in &results.rows {
        let place = *places.entry((&row.set, row.level)).or_insert_with(|| {
            levels.push(vec![Vec::new(); results.variants.len()]);
            levels.len() - 1
        });
        if let Some(&column) = columns.get(&row.variant) {
            levels[place][column].extend(row.ended());
        }
    }
    levels
}
