//! Levels that are not UTF-8: guessed or named, remembered by a job, and never lost.

use std::fs;

use crate::common::levels::EASY;
use crate::common::sandbox::Sandbox;

const BOARD: &str = "######\n#@$ .#\n######\n";

fn encoded(text: &str, encoding: &str) -> Vec<u8> {
    match encoding {
        "utf-16le" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "utf-16be" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => {
            let encoding = encoding_rs::Encoding::for_label(encoding.as_bytes());
            encoding.unwrap().encode(text).0.into()
        }
    }
}

fn save(sandbox: &Sandbox, title: &str, encoding: &str) -> Vec<u8> {
    let text = format!("{BOARD}Title: {title}\n\nSolution\nRR\n");
    let bytes = encoded(&text, encoding);
    fs::write(sandbox.path("a.sok"), &bytes).unwrap();
    bytes
}

#[test]
fn the_encoding_is_guessed() {
    let sandbox = Sandbox::new();
    for (title, encoding) in [
        ("Café", "latin1"),
        ("Café", "utf-16le"),
        ("Café", "utf-16be"),
        ("Маленький склад", "windows-1251"),
        ("一个很小的仓库", "gbk"),
        ("小さな倉庫", "shift_jis"),
    ] {
        save(&sandbox, title, encoding);
        assert_eq!(sandbox.run("list a.sok --json").only()["title"], title);
    }
}

#[test]
fn the_first_accent_may_come_late() {
    let sandbox = Sandbox::new();
    let text = format!("{}Café\n{BOARD}", EASY.repeat(10_000));
    for encoding in ["latin1", "utf-8"] {
        fs::write(sandbox.path("a"), encoded(&text, encoding)).unwrap();
        let line = sandbox.run("list a --level 10001 --json").only();
        assert_eq!(line["title"], "Café");
    }
}

#[test]
fn every_command_takes_a_named_encoding() {
    let sandbox = Sandbox::new();
    save(&sandbox, "Cafй", "windows-1251");
    assert_eq!(sandbox.run("list a.sok --json").only()["title"], "Café");
    fs::copy(sandbox.path("a.sok"), sandbox.path("b.sok")).unwrap();
    for command in [
        "list",
        "solve",
        "verify --json",
        "optimize --json",
        "convert -o -",
        "duplicates b.sok",
        "library add --json",
        "library find --json",
        "library export",
    ] {
        let run = sandbox.run(&format!("{command} a.sok --encoding cp1251"));
        assert!(run.stdout.contains("Cafй"), "{command}: {}", run.stderr);
    }
    let run = sandbox.run("list a.sok --encoding klingon");
    assert!(run.status == 2 && run.stderr.contains("unknown encoding"));
}

#[test]
fn a_job_remembers_the_encoding() {
    let sandbox = Sandbox::new();
    save(&sandbox, "Cafй", "windows-1251");
    for (command, title) in [
        ("solve a.sok --job j --encoding cp1251", "Cafй"),
        ("resume j", "Cafй"),
        ("solve a.sok --job j", "Cafй"),
        ("resume j --encoding koi8-r", "CafИ"),
        ("resume j", "CafИ"),
    ] {
        assert_eq!(sandbox.run(&format!("{command} --output out")).status, 0);
        assert!(sandbox.read("out").starts_with(title), "{command}");
    }
}

#[test]
fn the_original_is_kept_once_and_never_written_over() {
    let sandbox = Sandbox::new();
    let mut kept = Vec::new();
    for (command, name) in [
        ("solve", "a.sok.orig"),
        ("convert", "a.sok.orig.2"),
        ("optimize", "a.sok.orig.3"),
    ] {
        kept.push((name, save(&sandbox, &format!("Café {command}"), "latin1")));
        let line = format!("{command} a.sok --output a.sok");
        let run = sandbox.run(&line);
        assert!(run.stderr.contains(name), "{}", run.stderr);
        assert!(sandbox.read("a.sok").starts_with("Café"));
        assert!(!sandbox.run(&line).stderr.contains(".orig"));
    }
    for (name, bytes) in kept {
        assert_eq!(fs::read(sandbox.path(name)).unwrap(), bytes);
    }
    sandbox.write("a.sok", &format!("\u{FEFF}Café\n{BOARD}"));
    assert_eq!(sandbox.run("convert a.sok -o a.sok").stderr, "");
    assert!(!sandbox.path("a.sok.orig.4").exists());
}
