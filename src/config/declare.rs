//! How one declaration becomes both a typed field and a row that front ends can loop over.

use super::{Config, ConfigError, OPTIONS};

/// Whether an option has a flag of its own. Every option can be set by its key.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Flag,
    KeyOnly,
}

/// Whether a job's tables still mean the same after the option changes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    KeepsTables,
    ShapesSearch,
}

/// One option, with its type erased.
pub(crate) struct Declaration {
    pub(super) field: &'static str,
    pub(super) doc: &'static str,
    pub(super) access: Access,
    pub(super) effect: Effect,
    /// What stands for the value in help, such as `SIZE`.
    pub(crate) placeholder: fn() -> String,
    /// Whether its flag takes no value.
    pub(crate) is_switch: bool,
    /// Its value in a config, as text that `set` reads back.
    pub(crate) text: fn(&Config) -> String,
    pub(super) toml: fn(&Config) -> toml::Value,
    /// Sets it from text, or gives the bare cause of the refusal.
    pub(crate) parse_into: fn(&mut Config, &str) -> Result<(), String>,
}

impl Declaration {
    pub(super) fn find(key: &str) -> Result<&'static Self, ConfigError> {
        let field = key.trim().replace('-', "_");
        if let Some(option) = OPTIONS.iter().find(|option| option.field == field) {
            return Ok(option);
        }
        let likeness = |option: &Self| strsim::jaro_winkler(option.field, &field.to_lowercase());
        let nearest = OPTIONS
            .iter()
            .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        Err(ConfigError::UnknownKey {
            key: key.into(),
            nearest: nearest.map(Self::key).unwrap_or_default(),
        })
    }

    pub(crate) fn key(&self) -> String {
        self.field.replace('_', "-")
    }

    pub(crate) fn help(&self) -> &'static str {
        self.doc.trim()
    }

    pub(crate) fn has_flag(&self) -> bool {
        self.access == Access::Flag
    }

    pub(super) fn shapes_search(&self) -> bool {
        self.effect == Effect::ShapesSearch
    }

    pub(super) fn set(&self, config: &mut Config, value: &str) -> Result<(), ConfigError> {
        (self.parse_into)(config, value).map_err(|cause| ConfigError::InvalidValue {
            key: self.key(),
            value: value.into(),
            cause,
        })
    }
}

/// Defines `Config`, its defaults and `OPTIONS`.
macro_rules! options {
    ($(
        $(#[doc = $doc:literal])+
        $field:ident: $type:ty = $default:expr, $access:ident, $effect:ident $(, $check:path)?;
    )+) => {
        /// The settings of a job. Start from [`Config::default`], then assign fields or apply files.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Config {
            $($(#[doc = $doc])+ pub $field: $type,)+
        }

        impl Default for Config {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }

        /// Every option, in the order of declaration.
        pub(crate) static OPTIONS: &[super::Declaration] = {
            use super::declare::{Access, Declaration, Effect};
            use super::value::Value;
            &[$(Declaration {
                field: stringify!($field),
                doc: concat!($($doc),+),
                access: Access::$access,
                effect: Effect::$effect,
                placeholder: <$type>::placeholder,
                is_switch: <$type>::IS_SWITCH,
                text: |config| config.$field.to_text(),
                toml: |config| config.$field.to_toml(),
                parse_into: |config, text| {
                    let value = <$type>::from_text(text.trim())?;
                    $($check(&value)?;)?
                    config.$field = value;
                    Ok(())
                },
            }),+]
        };
    };
}

/// Defines enums whose variants are each chosen by a word.
macro_rules! choices {
    ($(
        $(#[$doc:meta])+
        $name:ident { $($(#[$variant_doc:meta])+ $variant:ident = $word:literal,)+ }
    )+) => {$(
        $(#[$doc])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])+ $variant,)+
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.pad(match self { $(Self::$variant => $word,)+ })
            }
        }

        impl super::value::Value for $name {
            fn placeholder() -> String {
                [$($word),+].join("|")
            }

            fn from_text(text: &str) -> Result<Self, String> {
                match text.to_ascii_lowercase().replace('_', "-").as_str() {
                    $($word => Ok(Self::$variant),)+
                    _ => Err(format!("expected one of {}", [$($word),+].join(", "))),
                }
            }

            fn to_text(&self) -> String {
                self.to_string()
            }
        }
    )+};
}

pub(super) use choices;
pub(super) use options;
