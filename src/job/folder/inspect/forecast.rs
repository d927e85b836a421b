//! Guesses at a side's next layer, the end of a round and the whole proof, from how the work has grown.

use serde::Serialize;

use crate::board::Side;
use crate::job::record::Record;
use crate::job::{BoundsAt, history};
use crate::search::{OpenRound, Report};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Forecast {
    pub states: u64,
    pub bytes: u64,
    /// For the whole layer, however much of it is made already.
    pub seconds: f64,
}

impl Forecast {
    /// `None` until the side has three layers.
    pub fn of(report: &Report, side: Side) -> Option<Self> {
        let side = &report.sides[side];
        let [earlier, _, last] = side.layers.last_chunk()?;
        // Over two layers, since odd and even depths often grow differently.
        let growth = (last.states as f64 / earlier.states.max(1) as f64).sqrt();
        let rate = side.rate();
        (rate > 0.0).then(|| Self {
            states: (last.states as f64 * growth).round() as u64,
            bytes: (last.bytes as f64 * growth).round() as u64,
            seconds: last.states as f64 / rate,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct RoundForecast {
    #[serde(flatten)]
    pub round: OpenRound,
    /// At the pace that the level has had so far, the other parts' shares included.
    pub seconds_left: Option<f64>,
}

impl RoundForecast {
    pub fn of(record: &Record) -> Option<Self> {
        let round = record.open_round?;
        let finished: u64 = record.rounds.iter().map(|round| round.expanded).sum();
        let seconds_each = record.seconds / (finished + round.expanded).max(1) as f64;
        let left = |expected: u64| expected.saturating_sub(round.expanded) as f64 * seconds_each;
        Some(Self {
            round,
            seconds_left: round.expected.map(left),
        })
    }
}

/// The time is taken to grow by the same factor for each step of the lower bound, whichever method
/// raises it, and the tables in proportion to the time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ProofForecast {
    /// The lower bound that would end the search.
    pub bound: u64,
    pub seconds_left: f64,
    pub disk_bytes: u64,
}

impl ProofForecast {
    /// The growth is measured back to when the level had had this part of the time.
    const LOOK_BACK: f64 = 0.125;
    /// Over no more rises than this, since an early heuristic makes a jump that says nothing of the pace.
    const MAX_RISES: usize = 4;
    /// Keeps the figures finite.
    const MAX_SECONDS: f64 = 1e18;

    /// `step` is the least that the bound can rise. `None` until it has risen twice.
    pub fn of(record: &Record, bound: u64, step: u64) -> Option<Self> {
        let rises = history::changes(&record.bounds, |at| at.lower);
        let (last, earlier) = rises.split_last().filter(|(last, _)| last.lower < bound)?;
        let recent = || {
            earlier
                .iter()
                .rev()
                .take(Self::MAX_RISES)
                .filter(|at| at.seconds > 0.0)
        };
        let is_old = |at: &&BoundsAt| at.seconds <= Self::LOOK_BACK * last.seconds;
        let from = recent().find(is_old).or(recent().next_back())?;
        let growth = |seconds: f64, rise: u64| seconds.powf((rise as f64).recip());
        let measured = growth(last.seconds / from.seconds, last.lower - from.lower);
        // The next rise has not come yet, so the growth is at least this.
        let waited = growth(record.seconds / last.seconds, step);
        let total = last.seconds * measured.max(waited).powf((bound - last.lower) as f64);
        let total = total.min(Self::MAX_SECONDS);
        let bytes = record.peak_disk_bytes.max(record.table_bytes) as f64;
        // The last rise that is needed would seem to be due just now, however late it is.
        let is_overdue = waited >= measured && bound - last.lower <= step;
        (!is_overdue && total > record.seconds).then(|| Self {
            bound,
            seconds_left: total - record.seconds,
            disk_bytes: (bytes * total / record.seconds) as u64,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fresh() -> Record {
        let text = "#####\n#@$.#\n#####\n";
        let mut entries = crate::format::Collection::from_reader("one.xsb", text.as_bytes());
        let entry = entries.next().unwrap().unwrap();
        Record::new(&entry, entry.level.as_ref().unwrap(), &Default::default())
    }

    #[test]
    fn a_proof_takes_as_many_more_doublings_as_the_gap_has_steps() {
        let mut record = fresh();
        let guess = |record: &Record| {
            let forecast = ProofForecast::of(record, 20, 2)?;
            Some((
                forecast.seconds_left.round(),
                (forecast.disk_bytes as f64 / 100.0).round(),
            ))
        };
        history::add(&mut record.bounds, 1.0, 10, None);
        record.seconds = 1.0;
        assert_eq!(guess(&record), None);
        history::add(&mut record.bounds, 2.0, 12, None);
        history::add(&mut record.bounds, 4.0, 14, Some(20));
        (record.seconds, record.table_bytes) = (4.0, 100);
        assert_eq!(guess(&record), Some((32.0 - 4.0, 8.0)));
        // A rise that is overdue shows that the work grows faster.
        record.seconds = 16.0;
        assert_eq!(guess(&record), Some((256.0 - 16.0, 16.0)));
        for seconds in 9..99 {
            record.seconds = seconds.into();
            assert_eq!(ProofForecast::of(&record, 16, 2), None);
        }
    }

    #[test]
    fn a_round_goes_on_at_the_pace_of_all_rounds() {
        let mut record = fresh();
        assert_eq!(RoundForecast::of(&record), None);
        record.seconds = 10.0;
        record.rounds = serde_json::from_str(
            r#"[{"bound": 8, "expanded": 300, "pattern_boxes": 0, "pi_corrals": true}]"#,
        )
        .unwrap();
        record.open_round = Some(OpenRound {
            bound: Some(10),
            expanded: 200,
            expected: Some(900),
        });
        assert_eq!(RoundForecast::of(&record).unwrap().seconds_left, Some(14.0));
    }

    #[test]
    fn steady_growth_goes_on() {
        let mut report = Report::default();
        report.sides.forward.layers = serde_json::from_str(
            r#"[{"states": 10, "bytes": 20, "seconds": 0},
                {"states": 30, "bytes": 60, "seconds": 1},
                {"states": 90, "bytes": 180, "seconds": 3}]"#,
        )
        .unwrap();
        let next = Forecast::of(&report, Side::Forward).unwrap();
        assert_eq!((next.states, next.bytes, next.seconds), (270, 540, 9.0));
        assert_eq!(Forecast::of(&report, Side::Backward), None);
    }
}
