//! Names the commit that the program is built from, for the records of experiments.
//!
//! It runs again only when the sources change, so a commit alone rebuilds nothing.

use std::io::{self, Write};
use std::path::Path;
use std::process::Command;

const SOURCES: [&str; 3] = ["src", "Cargo.toml", "Cargo.lock"];

fn main() -> io::Result<()> {
    let mut out = io::stdout();
    for source in SOURCES.iter().filter(|source| Path::new(source).exists()) {
        writeln!(out, "cargo::rerun-if-changed={source}")?;
    }
    match packaged_commit().or_else(checked_out_commit) {
        Some(commit) => writeln!(out, "cargo::rustc-env=SOKODEEP_COMMIT={commit}"),
        None => Ok(()),
    }
}

fn packaged_commit() -> Option<String> {
    let info = std::fs::read_to_string(".cargo_vcs_info.json").ok()?;
    let commit = info.split('"').skip_while(|&word| word != "sha1").nth(2)?;
    Some(describe(commit, info.contains("\"dirty\": true")))
}

fn checked_out_commit() -> Option<String> {
    // A repository further up is another project's.
    Path::new(".git").exists().then_some(())?;
    let changes = git(&[&["status", "--porcelain", "--"][..], &SOURCES].concat())?;
    Some(describe(&git(&["rev-parse", "HEAD"])?, !changes.is_empty()))
}

fn describe(commit: &str, is_dirty: bool) -> String {
    format!("{commit}{}", if is_dirty { "-dirty" } else { "" })
}

fn git(args: &[&str]) -> Option<String> {
    let output = Command::new("git")
        .arg("--no-optional-locks")
        .args(args)
        .output()
        .ok()?;
    output
        .status
        .success()
        .then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
