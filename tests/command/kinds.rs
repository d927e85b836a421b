//! SLC, LAB and LURD files as people have them, in every command; and what is refused by name.

use std::io::Cursor;

use sokodeep::{Collection, Entry, Level};

use crate::common::levels::EASY;
use crate::common::sandbox::Sandbox;

const ROWS: [&str; 4] = [" #####", "## @ #", "#. $ #", "######"];
const LEVEL: &str = "<L> #####</L>\n<L>## @ #</L>\n<L>#. $ #</L>\n<L>######</L>\n";
const LAB: &str = "4\n011111\n110001\n100001\n111111\n3 1\n1\n3 2\n1 2\n";

fn slc(above: &str, levels: &[&str]) -> String {
    let level = |rows| format!("<Level Id=\"Café &amp; #1\">\n{rows}</Level>\n");
    let levels: String = levels.iter().map(level).collect();
    format!("{above}<SokobanLevels>\n<LevelCollection>\n{levels}</LevelCollection></SokobanLevels>")
}

fn declaration(encoding: &str) -> String {
    format!("<?xml version=\"1.0\" encoding=\"{encoding}\"?>\n")
}

fn read(bytes: impl Into<Vec<u8>>) -> Vec<Result<Entry, String>> {
    let entries = Collection::from_reader("test", Cursor::new(bytes.into()));
    let in_words = |item: Result<_, sokodeep::FormatError>| item.map_err(|it| it.to_string());
    entries.map(in_words).collect()
}

fn the_level(bytes: impl Into<Vec<u8>>) -> Entry {
    let [entry] = read(bytes).try_into().unwrap();
    let entry = entry.unwrap();
    assert_eq!(entry.level, Ok(Level::from_rows(&ROWS).unwrap()));
    entry
}

fn why_invalid(text: &str) -> String {
    let entry = read(text).remove(0).unwrap();
    entry.level.unwrap_err().to_string()
}

fn as_saved(text: &str) -> [Vec<u8>; 8] {
    let marked = format!("\u{FEFF}{text}");
    [
        text.trim_end().into(),
        marked.clone().into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.replace('\n', " \t\n\n  ").into(),
        format!("\n```\n{text}\n```\n").into(),
        text.chars().map(|c| c as u8).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ]
}

#[test]
fn slc_gives_the_same_level_however_it_is_saved_or_typed() {
    let labels = ["utf-8", "ISO-8859-1", "UTF-16"];
    let declared = labels.map(|label| slc(&declaration(label), &[LEVEL]));
    let typed = [
        slc("", &[LEVEL]).replace('\n', ""),
        slc("<!-- mine -->", &[LEVEL]).replace("&amp;", "&"),
        slc("", &[&LEVEL.replace(' ', "&#32;")]),
        slc("", &[&LEVEL.replace("</L>", "  </L>")]),
        slc("", &[&format!("<L/>{LEVEL}<L> </L>")]),
        slc("", &[&LEVEL.replace("#. $", "<![CDATA[#. $]]>")]),
    ];
    for file in declared.iter().chain(&typed).flat_map(|it| as_saved(it)) {
        assert_eq!(the_level(file).title, "Café & #1");
    }
}

#[test]
fn slc_is_read_in_its_declared_encoding() {
    let text = slc(&declaration("windows-1251"), &[LEVEL]);
    let bytes: Vec<_> = text.chars().map(|c| c as u8).collect();
    assert_eq!(the_level(bytes).title, "Cafй & #1");
    let entry = the_level(slc(&declaration("ANSI"), &[LEVEL]));
    assert!(entry.warnings[0].contains("ANSI"));
}

#[test]
fn no_entity_of_a_document_type_is_loaded_or_expanded() {
    let sandbox = Sandbox::new();
    sandbox.write("wall", "######");
    let wall = sandbox.path("wall").display().to_string();
    let mut entities = format!("<!ENTITY e0 \"#\"><!ENTITY wall SYSTEM \"{wall}\">");
    for depth in 1..30 {
        let inner = format!("&e{};", depth - 1).repeat(10);
        entities += &format!("<!ENTITY e{depth} \"{inner}\">");
    }
    let doctype = format!("<!DOCTYPE SokobanLevels SYSTEM \"{wall}\" [{entities}]>\n");
    for entity in ["&wall;", "&e29;"] {
        let error = why_invalid(&slc(&doctype, &[&LEVEL.replace("######", entity)]));
        assert!(error.contains(&format!("line 8: the entity {entity} is not")));
        let titled = slc(&doctype, &[LEVEL]).replace("Café &amp; #1", entity);
        assert_eq!(the_level(titled).title, entity);
    }
}

#[test]
fn broken_slc_is_an_error_after_the_levels_before_it() {
    let whole = slc("", &[LEVEL, LEVEL]);
    let start = &whole[..whole.rfind("<L>").unwrap()];
    for (end, cause) in [
        ("", "ends before"),
        ("<L>#</Level>", "expected `</L>`"),
        ("<L", "tag not closed"),
        (&"<a>".repeat(100), "nested"),
        ("\0", "NUL"),
    ] {
        let [first, second] = read(format!("{start}{end}")).try_into().unwrap();
        let error = second.unwrap_err();
        assert!(first.unwrap().level.is_ok());
        assert!(
            error.starts_with("test: line 1") && error.contains(cause),
            "{error}"
        );
    }
    assert!(why_invalid(&slc("", &[""])).contains("no rows"));
    let untagged = LEVEL.replace("<L>######</L>", "######");
    assert!(why_invalid(&slc("", &[&untagged])).contains("text outside"));
}

#[test]
fn lab_gives_the_same_level_however_it_is_saved_or_typed() {
    let bracketed = LAB.replace("3 1", "(3,1)").replace("3 2", "(3 2)");
    let typed = [LAB.replace(' ', ", "), LAB.replace(' ', "\t"), bracketed];
    for file in typed.iter().flat_map(|it| as_saved(it)) {
        the_level(file);
    }
    assert_eq!(
        the_level(format!("4\n\n10\n\n{}", ROWS.join("\n"))).title,
        "10"
    );
}

#[test]
fn the_edge_of_a_lab_maze_is_wall() {
    let entry = read("2\n0000\n0000\n0 0\n1\n1 0\n2 0").remove(0).unwrap();
    assert_eq!(entry.level.unwrap().floor().len(), 8);
}

#[test]
fn faults_in_lab_are_placed() {
    for (right, wrong, cause) in [
        ("1 2\n", "", "line 8: the file ends before goal 1 of 1"),
        ("1 2\n", "1 2\n2 2\n", "line 10: text after"),
        ("1 2", "0 1", "line 9: goal 1 of 1, at 0 1, is on a wall"),
        ("3 2", "3 1", "on the player"),
        ("3 2", "3 99", "outside the maze"),
        ("3 1", "3", "line 6: expected the player"),
        ("100001", "102001", "line 4: unknown character '2'"),
        ("\n1\n", "\n99999999999\n", "box 3 of 99999999999"),
    ] {
        let error = why_invalid(&LAB.replace(right, wrong));
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn what_other_tools_write_is_refused_by_name() {
    let hexoban = "<L> # # # #</L><L># @ $ . #</L><L> # # # #</L>";
    for (text, name) in [
        (slc("", &[hexoban]).as_str(), "Hexoban"),
        ("######\n#@$.@#\n######", "Multiban"),
        ("#####\n#&B.#\n#####", "another tool's letters"),
        ("+ + + + +\n+ * @ X +\n+ + + + +", "another tool's letters"),
    ] {
        assert!(why_invalid(text).contains(name), "{text}");
    }
    let sandbox = Sandbox::new();
    sandbox.write("a.sln", "\x02\0\0\0\x07");
    sandbox.write("a.lurd", "2R\n");
    for (line, cause) in [
        ("list a.sln", "undocumented"),
        ("verify - --solution a.sln", "undocumented"),
        ("list a.lurd", "only LURD moves"),
    ] {
        let run = sandbox.feed(line, EASY);
        assert!(run.status == 2 && run.stderr.contains(cause), "{line}");
    }
}

#[test]
fn files_of_moves_and_saved_games() {
    let sandbox = Sandbox::new();
    for file in ["r d 2l\n", "RD\n2(L)", "; mine\nSolution\nrdLL\n"].map(as_saved) {
        for bytes in file {
            std::fs::write(sandbox.path("moves"), bytes).unwrap();
            let run = sandbox.feed("verify - --solution moves --json", LAB);
            assert_eq!(run.only()["pushes"], 2, "{}", run.stdout);
        }
    }
    let games = format!("{EASY}Monday\nR*\n\nSaveGame\nR\n\nSolution\n2r\n");
    let run = sandbox.feed("verify - --json", &games);
    assert_eq!((run.status, &run.only()["pushes"]), (0, &2.into()));
    assert_eq!(run.stderr.matches("a saved game").count(), 2);
}

#[test]
fn jobs_take_every_format() {
    let sandbox = Sandbox::new();
    // As text, the first of these is no board, and the second is a valid one below a title.
    let titled = format!("<L>mine</L>{LEVEL}");
    sandbox.write("slc", &slc("", &["<L>?</L>", &titled, LEVEL]));
    sandbox.write("lab", LAB);
    for (file, statuses) in [
        ("slc", &["invalid", "invalid", "optimal"][..]),
        ("lab", &["optimal"]),
    ] {
        sandbox.run(&format!("solve {file} --job {file}.job --max-expanded 1"));
        std::fs::remove_file(sandbox.path(file)).unwrap();
        let resume = format!("resume {file}.job --max-expanded none --json");
        assert_eq!(sandbox.run(&resume).column("status"), statuses);
        let check = sandbox.run(&format!("status {file}.job --check"));
        assert_eq!(check.status, 0, "{}", check.stderr);
        let best = sandbox.run(&format!("verify {file}.job/best.sok --json"));
        let valid: Vec<_> = statuses.iter().map(|&it| it == "optimal").collect();
        assert_eq!(best.column("valid"), valid);
    }
}

#[test]
fn experiments_take_every_format() {
    let sandbox = Sandbox::new();
    sandbox.write("a.slc", &slc("", &[LEVEL]));
    sandbox.write("b.lab", "1\n0000\n0 0\n1\n1 0\n3 0\n");
    let sets = "[[set]]\nfile = \"a.slc\"\n[[set]]\nfile = \"b.lab\"\n";
    sandbox.write("e.toml", &format!("{sets}[[variant]]\nname = \"plain\"\n"));
    let run = sandbox.run("experiment run e.toml");
    assert_eq!(run.status, 0, "{}", run.stderr);
    let runs = std::fs::read_dir(sandbox.path("e-results/runs")).unwrap();
    let result = |run: std::fs::DirEntry| std::fs::read_to_string(run.path().join("result.json"));
    let results = runs.flatten().flat_map(result);
    assert_eq!(results.filter(|it| it.contains("\"optimal\"")).count(), 2);
}

#[test]
fn output_never_puts_sok_in_the_place_of_slc_or_lab() {
    let sandbox = Sandbox::new();
    for text in [slc("", &[LEVEL]), LAB.to_owned()] {
        sandbox.write("levels", &text);
        for line in [
            "solve levels --output levels",
            "solve - --output ./levels",
            "optimize levels --solution rdLL --output levels",
            "solve levels --output new.slc",
        ] {
            let run = sandbox.feed(line, &text);
            assert!(run.status == 2 && run.stderr.contains("name a .sok file"));
            assert_eq!(sandbox.read("levels"), text);
        }
        assert_eq!(sandbox.run("solve levels --output new.sok").status, 0);
        assert_eq!(sandbox.run("verify new.sok").status, 0);
    }
}

#[test]
fn output_keeps_the_notes_of_the_file() {
    let sandbox = Sandbox::new();
    let header = "Collection: Mine\nAuthor: Me\n\nSome prose.\n\n";
    sandbox.write("a.sok", &format!("{header}{EASY}"));
    for command in ["solve", "optimize"] {
        sandbox.run(&format!("{command} a.sok --output a.sok"));
        assert!(
            sandbox
                .read("a.sok")
                .starts_with(&format!("{header}Easy\n"))
        );
    }
}
