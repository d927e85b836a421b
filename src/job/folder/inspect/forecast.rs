//! A guess at a side's next layer, from how its last ones grew.

use serde::Serialize;

use crate::board::Side;
use crate::search::Report;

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

#[cfg(test)]
mod tests {
    use super::*;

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
