//! The types that an option can have. Each has one text form, which reads back exactly.

use std::num::IntErrorKind;

pub(crate) trait Value: Sized {
    /// Whether a flag of this type takes no value.
    const IS_SWITCH: bool = false;

    /// The word that is written for an absent value of this type.
    const ABSENT: &str = "none";

    /// What stands for a value in help, such as `SIZE`.
    fn placeholder() -> String;

    /// Reads trimmed text, or says what is wrong with it.
    fn from_text(text: &str) -> Result<Self, String>;

    fn to_text(&self) -> String;

    fn to_toml(&self) -> toml::Value {
        self.to_text().into()
    }
}

pub(super) fn means_absent(text: &str) -> bool {
    text.eq_ignore_ascii_case("auto") || text.eq_ignore_ascii_case("none")
}

impl<T: Value> Value for Option<T> {
    fn placeholder() -> String {
        T::placeholder()
    }

    fn from_text(text: &str) -> Result<Self, String> {
        (!means_absent(text))
            .then(|| T::from_text(text))
            .transpose()
    }

    fn to_text(&self) -> String {
        self.as_ref().map_or_else(|| T::ABSENT.into(), T::to_text)
    }

    fn to_toml(&self) -> toml::Value {
        self.as_ref().map_or_else(|| T::ABSENT.into(), T::to_toml)
    }
}

/// Items are separated by commas or spaces.
impl<T: Value> Value for Vec<T> {
    fn placeholder() -> String {
        format!("{},...", T::placeholder())
    }

    fn from_text(text: &str) -> Result<Self, String> {
        text.split([',', ' ', '\t'])
            .filter(|item| !item.is_empty())
            .map(T::from_text)
            .collect()
    }

    fn to_text(&self) -> String {
        self.iter().map(T::to_text).collect::<Vec<_>>().join(",")
    }

    fn to_toml(&self) -> toml::Value {
        toml::Value::Array(self.iter().map(T::to_toml).collect())
    }
}

impl Value for bool {
    const IS_SWITCH: bool = true;

    fn placeholder() -> String {
        "true|false".into()
    }

    fn from_text(text: &str) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Ok(true),
            "false" | "no" | "off" | "0" => Ok(false),
            _ => Err("expected true or false".into()),
        }
    }

    fn to_text(&self) -> String {
        self.to_string()
    }

    fn to_toml(&self) -> toml::Value {
        (*self).into()
    }
}

impl Value for String {
    fn placeholder() -> String {
        "TEXT".into()
    }

    fn from_text(text: &str) -> Result<Self, String> {
        Ok(text.into())
    }

    fn to_text(&self) -> String {
        self.clone()
    }
}

macro_rules! whole_number {
    ($type:ty, absent: $absent:literal) => {
        impl Value for $type {
            const ABSENT: &str = $absent;

            fn placeholder() -> String {
                "N".into()
            }

            fn from_text(text: &str) -> Result<Self, String> {
                let parsed = text.replace('_', "").parse::<Self>();
                parsed.map_err(|error| match error.kind() {
                    IntErrorKind::PosOverflow => "it is too large".into(),
                    _ if text.starts_with('-') => "it cannot be negative".into(),
                    _ => "expected a whole number".into(),
                })
            }

            fn to_text(&self) -> String {
                self.to_string()
            }

            // TOML's integers are signed, so the largest values go in quotes.
            fn to_toml(&self) -> toml::Value {
                i64::try_from(*self).map_or_else(|_| self.to_text().into(), Into::into)
            }
        }
    };
}

// An absent `u64` is a budget without end; an absent `usize` is a count that the solver chooses.
whole_number!(u64, absent: "none");
whole_number!(usize, absent: "auto");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_take_commas_or_spaces() {
        assert_eq!(Vec::<usize>::from_text("3 1, 2"), Ok(vec![3, 1, 2]));
        assert_eq!(Vec::<usize>::from_text(""), Ok(vec![]));
        assert_eq!(vec![3_usize, 1].to_text(), "3,1");
    }

    #[test]
    fn a_bad_number_gets_its_own_cause() {
        for (text, cause) in [
            ("-1", "it cannot be negative"),
            ("18446744073709551616", "it is too large"),
            ("1.5", "expected a whole number"),
            ("", "expected a whole number"),
        ] {
            assert_eq!(u64::from_text(text), Err(cause.into()));
        }
    }
}
