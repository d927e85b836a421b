//! Configs as TOML: a flat table of keys, from a file or built in.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use toml::Spanned;

use super::{Config, ConfigError, Declaration, OPTIONS};
use crate::format::Decoder;

const BUILT_IN: [(&str, &str); 3] = [
    ("minimal", include_str!("../../configs/minimal.toml")),
    (
        "recommended",
        include_str!("../../configs/recommended.toml"),
    ),
    ("plain-bfs", include_str!("../../configs/plain-bfs.toml")),
];

/// A TOML table whose keys know their places in the text.
pub(crate) type Keys<V> = BTreeMap<Spanned<String>, V>;

/// Keeps a wrong path, such as a device or a table, from being read without end.
const MAX_FILE_BYTES: u64 = 16 << 20;

impl Config {
    /// The prover alone, with dead squares and freeze deadlocks.
    pub(crate) fn plain_bfs() -> Self {
        let mut config = Self::default();
        config
            .apply_file("plain-bfs")
            .expect("the built-in configs are valid");
        config
    }

    /// Applies a TOML file, or a built-in config: `minimal`, `recommended` or `plain-bfs`.
    ///
    /// # Errors
    /// If the file cannot be read, or as [`Config::apply_toml`]. The config is then unchanged.
    pub fn apply_file(&mut self, name_or_path: impl AsRef<Path>) -> Result<(), ConfigError> {
        let path = name_or_path.as_ref();
        if let Some((name, text)) = BUILT_IN.iter().find(|(name, _)| path == Path::new(name)) {
            return self.apply_toml(name, text);
        }
        let file = path.display().to_string();
        let text = read_text(path).map_err(|error| {
            let names = BUILT_IN.map(|(name, _)| name).join(", ");
            let cause = match error.kind() {
                io::ErrorKind::NotFound => {
                    format!("no such file, and the built-in configs are {names}")
                }
                _ => error.to_string(),
            };
            let file = file.clone();
            ConfigError::Unreadable { file, cause }
        })?;
        self.apply_toml(&file, &text)
    }

    /// Sets the keys that `text` names and leaves the rest. Errors call the text `source_name`.
    ///
    /// # Errors
    /// At the first line that is no TOML or no valid setting. The config is then unchanged.
    pub fn apply_toml(&mut self, source_name: &str, text: &str) -> Result<(), ConfigError> {
        let text = text.trim_start_matches('\u{feff}');
        let error_at = |offset: usize, cause: String| ConfigError::InFile {
            file: source_name.into(),
            line: line_at(text, offset),
            cause,
        };
        let table: Keys<toml::Value> = toml::from_str(text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            error_at(offset, syntax_cause(text, offset, error.message()))
        })?;

        let mut changed = self.clone();
        let mut seen = Vec::new();
        for (key, value) in in_written_order(&table) {
            changed
                .apply_entry(key.get_ref(), value, &mut seen)
                .map_err(|cause| error_at(key.span().start, cause))?;
        }
        *self = changed;
        Ok(())
    }

    /// Every key with its value, as text from which [`Config::apply_toml`] restores this config.
    pub fn to_toml(&self) -> String {
        let line = |option: &Declaration| format!("{} = {}\n", option.key(), (option.toml)(self));
        OPTIONS.iter().map(line).collect()
    }

    fn apply_entry(
        &mut self,
        key: &str,
        value: &toml::Value,
        seen: &mut Vec<&'static str>,
    ) -> Result<(), String> {
        if value.is_table() {
            return Err(format!(
                "`{key}` is a table, but a config has only flat keys"
            ));
        }
        let option = Declaration::find(key).map_err(|error| error.to_string())?;
        // TOML itself cannot see that `time-limit` and `time_limit` are one key.
        if seen.contains(&option.field) {
            return Err(format!("`{}` is set twice", option.key()));
        }
        seen.push(option.field);
        option
            .set(self, &as_text(value))
            .map_err(|error| error.to_string())
    }
}

pub(crate) fn is_built_in(name: &str) -> bool {
    BUILT_IN.iter().any(|(known, _)| *known == name)
}

pub(crate) fn in_written_order<V>(keys: &Keys<V>) -> Vec<(&Spanned<String>, &V)> {
    let mut entries = Vec::from_iter(keys);
    entries.sort_by_key(|(key, _)| key.span().start);
    entries
}

/// The line of a byte, from 1.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&b| b == b'\n').count()
}

/// A TOML value as it would be written after `--set KEY=`.
pub(crate) fn as_text(value: &toml::Value) -> String {
    match value {
        toml::Value::String(text) => text.clone(),
        toml::Value::Float(number) => number.to_string(),
        toml::Value::Array(items) => items.iter().map(as_text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

/// Quotes the line, since the parser's message names no key, and points out the usual slip.
pub(crate) fn syntax_cause(text: &str, offset: usize, message: &str) -> String {
    let before = text.get(..offset).unwrap_or(text);
    let start = before.rfind('\n').map_or(0, |end| end + 1);
    let line = text[start..].lines().next().unwrap_or_default().trim();
    let unquoted = line.contains('=') && !line.contains(['"', '\'']);
    let hint = if unquoted && !message.contains("duplicate") {
        "; a word, or a number with a unit, goes in quotes"
    } else {
        ""
    };
    let shown: String = line.chars().filter(|c| !c.is_control()).take(80).collect();
    format!("cannot read `{shown}`: {message}{hint}")
}

pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    let mut file = File::open(path)?.take(MAX_FILE_BYTES + 1);
    if file.read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other("it is larger than 16 MiB"));
    }
    io::read_to_string(Decoder::new(&bytes[..], None))
}

#[cfg(test)]
mod tests {
    use super::super::Size;
    use super::*;
    use proptest::prelude::*;

    fn read(text: &str) -> Result<Config, String> {
        let mut config = Config::default();
        let result = config.apply_toml("my.toml", text);
        assert!(result.is_ok() || config == Config::default());
        result.map(|()| config).map_err(|error| error.to_string())
    }

    #[test]
    fn values_may_be_natural() {
        let config = read("time-limit = [10, 0.5, '2m']\nmemory = '256M'\nfreeze = false").unwrap();
        assert_eq!(config.time_limit.to_string(), "10s,0.5s,2m");
        assert_eq!(config.memory, Some(Size::from_bytes(256 << 20)));
        assert!(!config.freeze);
    }

    #[test]
    fn errors_name_the_file_line_key_and_cause() {
        for (second_line, cause) in [
            (
                "freez = true",
                "unknown key `freez`; the nearest known key is `freeze`",
            ),
            (
                "disk = -1",
                "invalid value `-1` for `disk`: it cannot be negative",
            ),
            (
                "disk = nan",
                "invalid value `NaN` for `disk`: expected a size",
            ),
            ("disk = 1G", "cannot read `disk = 1G`"),
            ("time_limit = 2", "`time-limit` is set twice"),
            ("[limits]", "`limits` is a table"),
            ("limits.disk = 1", "`limits` is a table"),
        ] {
            let error = read(&format!("time-limit = 1\r\n{second_line}\r\n")).unwrap_err();
            let expected = format!("my.toml, line 2: {cause}");
            assert!(error.starts_with(&expected), "{error}");
        }
    }

    #[test]
    fn written_text_overrides_every_key() {
        let mut config = read("memory = '1G'\ntime-limit = 5\ncpu = 'portable'").unwrap();
        let defaults = Config::default().to_toml();
        config.apply_toml("defaults", &defaults).unwrap();
        assert_eq!(config, Config::default());
    }

    #[test]
    fn files_come_in_the_encodings_of_windows() {
        let text = "\u{feff}# café\r\nthreads = 3\r\n";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let latin1 = b"# caf\xe9\nthreads = 3";
        for bytes in [text.as_bytes(), &little, &little[2..], &big, latin1] {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, bytes).unwrap();
            let mut config = Config::default();
            config.apply_file(&file).unwrap();
            assert_eq!(config.threads, Some(3));
        }
    }

    #[test]
    fn built_in_configs_work_by_name_and_by_path() {
        for (name, memory, disk) in [
            ("minimal", "256M", "350M"),
            ("recommended", "1G", "1.5G"),
            ("plain-bfs", "auto", "auto"),
        ] {
            let (mut by_name, mut by_path) = (Config::default(), Config::default());
            by_name.apply_file(name).unwrap();
            by_path.apply_file(format!("configs/{name}.toml")).unwrap();
            assert_eq!(by_name, by_path);
            let limits = format!("memory = \"{memory}\"\ndisk = \"{disk}\"\n");
            assert!(by_name.to_toml().contains(&limits), "{name}");
        }
    }

    #[test]
    fn plain_bfs_pins_every_technique() {
        let pinned: toml::Table = BUILT_IN[2].1.parse().unwrap();
        for option in OPTIONS {
            let key = option.key();
            let is_technique = option.shapes_search() && !option.has_flag();
            assert!(
                !is_technique || pinned.contains_key(&key),
                "set `{key}` in configs/plain-bfs.toml"
            );
        }
    }

    #[test]
    fn a_missing_file_lists_the_built_in_names() {
        let error = Config::default().apply_file("minimum").unwrap_err();
        assert!(
            error
                .to_string()
                .ends_with("minimal, recommended, plain-bfs")
        );
    }

    proptest! {
        #[test]
        fn any_text_is_read_or_gets_a_line(text in r#"(disk|[ =\[\]"'.\r\n#é1G-]){0,24}"#) {
            if let Err(error) = read(&text) {
                prop_assert!(error.starts_with("my.toml, line "));
            }
        }
    }
}
