//! Lengths of time. They are read as 64 bits of nanoseconds (584 years), so adding one to an
//! `Instant` cannot overflow.

use std::fmt;
use std::time::Duration;

use super::quantity;
use super::value::{Value, means_absent};

const SECOND: u64 = 1_000_000_000;
const EXPECTED: &str = "expected a time such as 10, 0.3s, 10m, 2h or 7d";

fn unit_size(name: &str) -> Option<u64> {
    match name {
        "ms" => Some(SECOND / 1000),
        "" | "s" | "sec" => Some(SECOND),
        "m" | "min" => Some(60 * SECOND),
        "h" => Some(3600 * SECOND),
        "d" => Some(86_400 * SECOND),
        _ => None,
    }
}

impl Value for Duration {
    fn placeholder() -> String {
        "TIME".into()
    }

    fn from_text(text: &str) -> Result<Self, String> {
        quantity::parse(text, unit_size, EXPECTED).map(Self::from_nanos)
    }

    fn to_text(&self) -> String {
        let (seconds, nanos) = (self.as_secs(), self.subsec_nanos());
        if nanos != 0 {
            let decimals = format!("{nanos:09}");
            return format!("{seconds}.{}s", decimals.trim_end_matches('0'));
        }
        let (letter, unit) = [('d', 86_400), ('h', 3600), ('m', 60)]
            .into_iter()
            .find(|&(_, unit)| seconds >= unit && seconds.is_multiple_of(unit))
            .unwrap_or(('s', 1));
        format!("{}{letter}", seconds / unit)
    }
}

/// The time that each level gets: one limit for each pass over the levels. By default, no limit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TimeLimits(Vec<Duration>);

impl TimeLimits {
    /// The limit of each pass, in order; empty if time is not limited.
    pub fn passes(&self) -> &[Duration] {
        &self.0
    }

    /// All the passes together; `None` without a limit.
    pub(crate) fn total(&self) -> Option<Duration> {
        self.passes()
            .iter()
            .copied()
            .reduce(Duration::saturating_add)
    }
}

impl From<Duration> for TimeLimits {
    fn from(limit: Duration) -> Self {
        Self::from_iter([limit])
    }
}

impl FromIterator<Duration> for TimeLimits {
    fn from_iter<I: IntoIterator<Item = Duration>>(limits: I) -> Self {
        let longest = Duration::from_nanos(u64::MAX);
        Self(limits.into_iter().map(|limit| limit.min(longest)).collect())
    }
}

impl fmt::Display for TimeLimits {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.to_text())
    }
}

impl Value for TimeLimits {
    fn placeholder() -> String {
        Duration::placeholder()
    }

    fn from_text(text: &str) -> Result<Self, String> {
        if means_absent(text) {
            return Ok(Self::default());
        }
        let limits = text.split(',').map(str::trim);
        limits.map(Duration::from_text).collect()
    }

    fn to_text(&self) -> String {
        if self.0.is_empty() {
            Self::ABSENT.into()
        } else {
            self.0.to_text()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn a_bare_time_is_seconds() {
        for (text, millis) in [
            ("10", 10_000),
            ("0.3s", 300),
            ("250ms", 250),
            ("10m", 600_000),
            ("1.5h", 5_400_000),
            ("7d", 604_800_000),
        ] {
            assert_eq!(Duration::from_text(text), Ok(Duration::from_millis(millis)));
        }
    }

    #[test]
    fn nonsense_is_refused_with_its_cause() {
        for (text, cause) in [
            ("-1", "it cannot be negative"),
            ("999999d", "it is too large"),
            ("NaN", EXPECTED),
            ("10y", EXPECTED),
            ("10s,", EXPECTED),
            ("", EXPECTED),
        ] {
            assert_eq!(TimeLimits::from_text(text), Err(cause.into()), "{text}");
        }
    }

    #[test]
    fn a_list_gives_one_limit_a_pass() {
        let limits = TimeLimits::from_text("10s, 100,20m").unwrap();
        assert_eq!(limits.passes(), [10, 100, 1200].map(Duration::from_secs));
        assert_eq!(limits.to_string(), "10s,100s,20m");
    }

    proptest! {
        #[test]
        fn displayed_limits_read_back(seconds: u64, shift in 0..64, nanos in 0..1_000_000_000_u32) {
            let limits = TimeLimits::from_iter([0, nanos].map(|n| Duration::new(seconds >> shift, n)));
            prop_assert_eq!(TimeLimits::from_text(&limits.to_string()), Ok(limits));
        }
    }
}
