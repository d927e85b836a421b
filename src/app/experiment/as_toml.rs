//! A config inside JSON, as the text of its file: `#[serde(with = "as_toml")]`.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

use crate::config::Config;

pub fn serialize<S: Serializer>(config: &Config, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&config.to_toml())
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Config, D::Error> {
    let mut config = Config::default();
    let applied = config.apply_toml("its config", &String::deserialize(deserializer)?);
    applied.map(|()| config).map_err(D::Error::custom)
}
