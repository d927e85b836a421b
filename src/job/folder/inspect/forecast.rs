//! Guesses at a side's next layer and at the end of a round, from how the last ones grew.

use serde::Serialize;

use crate::board::Side;
use crate::job::record::Record;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_goes_on_at_the_pace_of_all_rounds() {
        let text = "#####\n#@$.#\n#####\n";
        let mut entries = crate::format::Collection::from_reader("one.xsb", text.as_bytes());
        let entry = entries.next().unwrap().unwrap();
        let mut record = Record::new(&entry, entry.level.as_ref().unwrap(), &Default::default());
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
