//! Collections as people have them.

use std::io::Cursor;

use sokodeep::{Collection, Entry, Level};

use crate::common::sandbox::Sandbox;

const ROWS: [&str; 5] = [
    "    #####",
    "#####   #",
    "#@ $  # #",
    "####   .#",
    "   ######",
];

fn open(bytes: impl Into<Vec<u8>>) -> Collection {
    Collection::from_reader("test", Cursor::new(bytes.into()))
}

/// Reads a text in which `%` stands for the board.
fn read(text: &str) -> Vec<Entry> {
    let text = text.replace('%', &ROWS.join("\n"));
    open(text).collect::<Result<_, _>>().unwrap()
}

fn assert_is_the_board(bytes: impl Into<Vec<u8>>) -> Entry {
    let bytes = bytes.into();
    let shown = String::from_utf8_lossy(&bytes).into_owned();
    let mut entries: Vec<_> = open(bytes).map(Result::unwrap).collect();
    assert_eq!(entries.len(), 1, "{shown}");
    assert_eq!(
        entries[0].level,
        Ok(Level::from_rows(&ROWS).unwrap()),
        "{shown}"
    );
    entries.remove(0)
}

#[test]
fn encodings_and_line_ends() {
    let text = format!("Café\n{}", ROWS.join("\n"));
    let marked = format!("\u{FEFF}{text}");
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let files: [Vec<u8>; 7] = [
        marked.clone().into(),
        text.replace('\n', "\r\n").into(),
        (text.replace('\n', "\r") + "\r\x1A").into(),
        text.chars().map(|c| c as u8).collect(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(&text, u16::to_le_bytes),
    ];
    for file in files {
        let entry = assert_is_the_board(file);
        assert_eq!((entry.title.as_str(), entry.line), ("Café", 2));
    }
}

#[test]
fn pasted_and_packed_boards() {
    let board = ROWS.join("\n");
    for text in [
        board.replace(' ', "\u{A0}"),
        board.replace(' ', "-"),
        board.replace('#', "W"),
        board.replace("    ", "\t"),
        ROWS.map(|row| format!("\t{row} \t\n")).concat(),
        ROWS.map(|row| format!("   {row}\n")).concat(),
        ROWS.join("\n\n"),
        format!("|{}|-", ROWS.join("|")),
        format!("Try this:\n```text\n{board}\n```\nThanks!"),
        format!("###########\n# My work #\n###########\n\nTitle\n-----\n{board}\n\n######"),
        format!(":: #####\n:: #@$.#\n:: rrUU\n{board}\nComment:\n\n#@$.#\nComment-End:"),
        "  4-5#|5#3-#|#p-b2-#-#|\n  4#3_.#|3-2(3#)".to_owned(),
    ] {
        assert_is_the_board(text);
    }
}

#[test]
fn titles_in_every_style() {
    for (text, expected) in [
        ("; 0\n%\n\n; 1\n%", ["0", "1"]),
        (";a\n%\n;b\n%", ["a", "b"]),
        ("Set\n\n; 1\n\n%\n\n; 2\n'Sub'\n\n%", ["1", "2"]),
        ("%\n; 1\n\n%\n; 2", ["1", "2"]),
        ("%\nTitle: a\nAuthor: x\n\n%\nTitle: b", ["a", "b"]),
        ("%\n\nTitle: a\n\n%\n\nTitle: b", ["a", "b"]),
        ("Title: a\nAuthor: x\n%\n\nTitle: b\n%", ["a", "b"]),
        ("Title: a\n\n%\n\nTitle: b\n\n%", ["a", "b"]),
        ("Title: set\n\n%\nTitle: a\n\n%\nTitle: b", ["a", "b"]),
        ("1\n%\nTitle: a\n\n2\n%\nTitle: b", ["a", "b"]),
        ("Level 1\n; 7/38\n'x'\n%\n\n'Two'\n%", ["Level 1", "Two"]),
        ("#01\n%\n\nLL\n\n%", ["#01", "LL"]),
        ("B\n%\n\n## Two\n```\n%\n```", ["B", "Two"]),
        (
            "a\n%\nComment:\n\nb\n%\nComment:\nc\nComment-End:",
            ["a", "b"],
        ),
        ("a\n%\n\nSolution\nrr\n\n%", ["a", ""]),
    ] {
        let entries = read(text);
        let titles: Vec<_> = entries.iter().map(|entry| &entry.title).collect();
        assert_eq!(titles, expected, "{text:?}");
        assert!(entries.iter().all(|entry| entry.level.is_ok()), "{text:?}");
    }
}

#[test]
fn a_bad_level_keeps_its_place_and_is_never_split() {
    for (board, cause) in [
        (
            "#####\n#@$.#\n# & #\n#####",
            "column 3: unknown character '&'",
        ),
        ("#####\n#@$.#\n# 2 #\n#####", "unknown character '2'"),
        ("#####\n#@$.#\nX   X\n#####", "unknown character 'X'"),
        ("#####\n#@$.#\n####x", "unknown character 'x'"),
        ("#####\n#@$.#\n\n#   #\n#####", "blank line inside"),
        (
            "#####\n#@$.#\n; note\n#   #\n#####",
            "unknown character ';'",
        ),
        ("#####\n#@$.#\n#####\n#@$.#\n#####", "more than one player"),
        ("#####\n#   #\n#####", "no player"),
        ("############\n#@\t$.#\n############", "tab"),
        ("5#|#pb(.#|5#", "parentheses"),
        ("99999(99999(#))", "too long"),
        ("%\nboxorder: 1\ngoalorder: 2", "numbers differ"),
        ("%\nGame: Hexoban", "Hexoban"),
        (" # # # #\n# @ $ . #\n # # # #", "Hexoban"),
    ] {
        let entries = read(&format!("%\n\n{board}\n\n%"));
        let valid: Vec<_> = entries.iter().map(|entry| entry.level.is_ok()).collect();
        assert_eq!(valid, [true, false, true], "{board:?}");
        let error = entries[1].level.as_ref().unwrap_err().to_string();
        assert!(
            error.starts_with("test: level 2, line ") && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn a_variant_named_in_the_header_applies_to_every_level() {
    let entries = read("Game: Trioban\n\na\n%\n\nb\n%\nGame: Sokoban");
    assert!(
        entries[0]
            .level
            .as_ref()
            .unwrap_err()
            .cause()
            .contains("Trioban")
    );
    assert!(entries[1].level.is_ok());
}

#[test]
fn odd_boards_are_still_levels() {
    let entries = read("* *\n-\n*****\n#@$.#\n#####\n\n#####\n#@$.\n#####\n\n@$.");
    let shape = |entry: &Entry| (entry.level.as_ref().unwrap().height(), entry.warnings.len());
    assert_eq!(
        entries.iter().map(shape).collect::<Vec<_>>(),
        [(5, 1), (3, 1), (1, 1)]
    );
}

#[test]
fn other_files_are_refused_by_name() {
    for (bytes, cause) in [
        (&b"just words\n"[..], "no level"),
        (b"<?xml version=\"1.0\"?>\n<svg/>", "this is XML"),
        (b"[{\"rows\": [\"#@$.#\"]}]", "one object on each line"),
        (
            b"; mine\n{\"rows\": [\"#@$.#\"]}",
            "one object on each line",
        ),
        (b"\x1F\x8B\x08\x00", "gzip"),
        (b"text\n\0", "not a text file"),
    ] {
        let errors: Vec<_> = open(bytes)
            .map(|item| item.unwrap_err().to_string())
            .collect();
        assert!(errors.len() == 1 && errors[0].contains(cause), "{errors:?}");
    }
}

#[test]
fn run_lengths_count_towards_the_size_of_the_file() {
    let error = open("9000000#\n".repeat(30)).next().unwrap().unwrap_err();
    assert!(error.to_string().contains("256 MiB"), "{error}");
}

#[test]
fn endless_notes_are_not_all_kept() {
    let entries = read(&format!(
        "%\n{}boxorder: 1\n{0}\nNext\n%",
        "; note\n".repeat(30_000)
    ));
    assert!(entries[0].notes.len() < 21_000 && entries[0].level.is_err());
    assert_eq!(entries[1].title, "Next");
}

#[test]
fn a_long_header_may_end_in_the_first_title() {
    let prose = "; Small rooms\n; for a train ride.\n; Copy them freely.\n; Have fun.\n";
    for (end, title) in [
        (";\n; 1", "1"),
        ("; Level 1", "Level 1"),
        (";\n; Room 1", "Room 1"),
        (";\n; May 1999", ""),
    ] {
        assert_eq!(read(&format!("{prose}{end}\n\n%"))[0].title, title);
    }
}

#[test]
fn an_opening_title_is_the_files_if_levels_have_their_own_below() {
    for between in ["\n", "\n\n"] {
        let entries = read(&format!(
            "Title: Attic\nAuthor: Ann\n\n%\nTitle: a{between}%\nTitle: b"
        ));
        let titles: Vec<_> = entries.iter().map(|entry| &entry.title).collect();
        assert_eq!(titles, ["a", "b"]);
        assert_eq!(entries[0].notes, [""; 0]);
    }
    let text = format!("Title: Attic\nAuthor: Ann\n\n{}\nTitle: a", ROWS.join("\n"));
    let slc = Sandbox::new().feed("convert - -o - --to slc", &text).stdout;
    assert!(slc.contains("<Title>Attic</Title>"), "{slc}");
    assert!(
        slc.contains(r#"<LevelCollection Copyright="Ann">"#),
        "{slc}"
    );
}

#[test]
fn a_rule_between_boards_parts_them() {
    for rule in ["-", "--------", "____", "- - -", "....", "---\n---"] {
        let entries = read(&format!("%\n{rule}\n%\n{rule}\n####\n@$.#\n####"));
        let height = |entry: &Entry| entry.level.as_ref().unwrap().height();
        let heights: Vec<_> = entries.iter().map(height).collect();
        assert_eq!(heights, [5, 5, 3], "{rule}");
    }
}

#[test]
fn a_level_may_be_quoted_from_an_email() {
    for mark in [">", "> ", ">> ", "> > "] {
        let text = format!("Nook\n\n{}\n\nSolution\nrR", ROWS.join("\n"));
        let quoted: String = text.lines().map(|it| format!("{mark}{it}\n")).collect();
        let entry = assert_is_the_board(format!("Ann wrote:\n\n{quoted}"));
        assert_eq!(entry.title, "Nook");
        assert_eq!(entry.solutions[0].moves, "rR");
    }
    assert_eq!(read("%\nTitle: a\n> so hard")[0].notes, ["> so hard"]);
}

#[test]
fn other_games_and_letters_are_refused_by_name() {
    for (board, cause) in [
        ("%\nGame=Trioban", "Trioban is not supported"),
        ("%\nPuzzle Type = Octoban", "Octoban is not supported"),
        ("%\nboxorder=1\ngoalorder=2", "numbers differ"),
        (" XXX\nXX XX\nX@*.X\nXXXXX", "another tool's letters"),
    ] {
        let entries = read(&format!("%\n\n{board}\n\n%"));
        let cause_found = entries[1].level.as_ref().unwrap_err().cause();
        assert!(cause_found.contains(cause), "{cause_found}");
    }
}

#[test]
fn an_open_level_is_written_with_its_wall() {
    for (open, closed) in [
        ("@$.", "#####\n#@$.#\n#####"),
        ("####\n#@$.\n#-\n###", "#####\n#@$.#\n# ###\n###"),
    ] {
        let mut written = Vec::new();
        let entry = read(&format!("a\n{open}\nboxorder: 7\ngoalorder: 7")).remove(0);
        sokodeep::write_entry(&mut written, &entry, &[]).unwrap();
        let expected = format!("a\n\n{closed}\nboxorder: 7\ngoalorder: 7\n\n");
        assert_eq!(String::from_utf8(written).unwrap(), expected);
    }
}
