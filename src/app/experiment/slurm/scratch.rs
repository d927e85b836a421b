//! A folder on a node's own disk. Its name may hold `$NAME` and `${NAME}`, since clusters tell a
//! job where that is only when it starts. No shell sees the text.

use std::ffi::OsString;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Scratch(String);

impl TryFrom<String> for Scratch {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let scratch = Self(text);
        scratch.expand(|_| Some("/".into()))?;
        Ok(scratch)
    }
}

impl Scratch {
    pub fn expand(&self, variable: impl Fn(&str) -> Option<OsString>) -> Result<PathBuf, String> {
        let mut parts = self.0.split('$');
        let mut path = OsString::from(parts.next().unwrap_or_default());
        for part in parts {
            let (name, rest) = split_name(part).ok_or("expected the name of a variable after $")?;
            let value = variable(name).filter(|value| !value.is_empty());
            path.push(value.ok_or_else(|| format!("${name} is not set"))?);
            path.push(rest);
        }
        Some(PathBuf::from(path))
            .filter(|path| path.is_absolute())
            .ok_or_else(|| "expected an absolute path, such as /tmp or $TMPDIR".into())
    }
}

fn split_name(text: &str) -> Option<(&str, &str)> {
    let ends_name = |character: char| !character.is_ascii_alphanumeric() && character != '_';
    let (name, rest) = match text.strip_prefix('{') {
        Some(braced) => braced.split_once('}')?,
        None => text.split_at(text.find(ends_name).unwrap_or(text.len())),
    };
    (!name.is_empty() && !name.contains(ends_name)).then_some((name, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_are_expanded_once() {
        let expand = |text: &str| {
            Scratch::try_from(text.to_owned())?.expand(|name| (name == "A").then(|| "/$B".into()))
        };
        assert_eq!(expand("$A/x ${A}y"), Ok("/$B/x /$By".into()));
        assert_eq!(expand("/tmp/$B"), Err("$B is not set".into()));
        for text in ["", "tmp", "/$", "/$(id)", "/${A:-x}"] {
            assert!(expand(text).unwrap_err().starts_with("expected"), "{text}");
        }
    }
}
