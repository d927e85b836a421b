//! A seeded mutation fuzzer for each reader: no input panics, and what is read converts faithfully.
//!
//! `SOKODEEP_FUZZ_SECONDS=600 cargo test --lib fuzz::at_length -- --ignored --nocapture`

use std::io::Cursor;
use std::time::{Duration, Instant};

use fastrand::Rng;

use super::{Collection, Entry, Format, Writer, moves_in_file, parse_lurd};
use crate::level::{Level, Square};

const QUICK_CASES: u64 = 400;
const MAX_FAILURES: usize = 10;
/// Run lengths make huge boards of short inputs. They are read, but converting them shows nothing.
const MAX_CONVERTED_SQUARES: usize = 10_000;

struct Target {
    name: &'static str,
    samples: &'static [&'static str],
    words: &'static [&'static str],
    check: fn(&[u8]),
}

#[rustfmt::skip]
const SOK: Target = Target {
    name: "sok",
    samples: &[
        "Collection: C\nAuthor: A\n\nOne\n\n######\n#@$ .#\n######\nAuthor: B\n\nSolution\n2R\n\n; 2\n #####\n##@$.#\n# $. #\n######\nboxorder: 1 2\ngoalorder: 2 1\n",
        "5#|#pb.#|5#\nTitle: x\nComment:\n#@$.#\nComment-End:\n\nSaveGame\nr*l\n\n[]ul\n\n* *\n#####\n#+$\n#####\n",
        ":: note\n\n```\n\t####\n\t#@*#\n\t####\n```\n\n'T'\n # # # #\n# @ $ . #\n # # # #\nGame: Hexoban\n",
    ],
    words: &[
        "#", "####", "@", "$", ".", "*", "+", "-", " ", "\t", "|", "(", ")", "3", "99", "b", "W", "&",
        "\n", "\n\n", "\r", ";", "::", "Title: ", "Comment:", "Solution: ", "boxorder: 1", "rrU", "é",
    ],
    check: check_levels,
};

#[rustfmt::skip]
const SLC: Target = Target {
    name: "slc",
    samples: &[
        "<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>\n<SokobanLevels>\n<Title>A &amp; B</Title>\n<Description>\nx\n</Description>\n<LevelCollection Copyright=\"C\">\n<Level Id=\"#1\" Copyright=\"D\">\n<L> #####</L>\n<L>##@$.#</L>\n<L>######</L>\n</Level>\n<Level Id=\"LL\">\n<L>####</L>\n<L>#+$ </L>\n<L>####</L>\n</Level>\n</LevelCollection>\n</SokobanLevels>\n",
        "<!DOCTYPE SokobanLevels [<!ENTITY a \"#\">]><SokobanLevels><!-- c --><Level Id='&#65;'><L>#####</L><L><![CDATA[#@$.#]]></L><L>&#35;####</L></Level></SokobanLevels>",
    ],
    words: &[
        "<L>", "</L>", "<L/>", "<L>-</L>", "<L> * </L>", "<Level/>", "<x>", "&a;", "&#10;", "&#1;", "&lt;",
        "&", "\"", "<!--", "<![CDATA[", "<?", "#", "@", "$.", "*", " ", "-", "3", "|", "\t", "\n", "é",
        "Game: Hexoban", "Shift_JIS",
    ],
    check: check_levels,
};

#[rustfmt::skip]
const LAB: Target = Target {
    name: "lab",
    samples: &[
        "4\n0111110\n0100010\n0100010\n0111110\n2 1\n2\n3 1\n3 2\n4 1\n2 2\n",
        "2\n0000\n0010\n(0,0)\n1\n(1,0)\n(3,0)\n",
    ],
    words: &["0", "1", "2", "3", "\n", "0 0\n", "0000\n", " ", ",", "-1", "18446744073709551615"],
    check: check_levels,
};

#[rustfmt::skip]
const LURD: Target = Target {
    name: "lurd",
    samples: &["; note\nSolution\n3r U2(d2(lR))\nuu*dd\n", "Solution: 12lurdLURD"],
    words: &["l", "U", "(", ")", "2(", "0", "9", "99999999999", "*", "[", "{", " ", "\n", ";", ":", "é"],
    check: check_moves,
};

impl Target {
    fn input(&self, seed: u64) -> Vec<u8> {
        let rng = &mut Rng::with_seed(seed);
        let pick = |rng: &mut Rng, texts: &[&'static str]| texts[rng.usize(..texts.len())];
        let mut bytes = pick(rng, self.samples).as_bytes().to_vec();
        for _ in 0..1 << rng.u8(..4) {
            let start = rng.usize(..=bytes.len());
            let (short, long) = (rng.usize(..2), rng.usize(..30));
            let (removed, inserted) = match rng.u8(..20) {
                0 => (bytes.len(), Vec::new()),
                1 => (short, vec![rng.u8(..)]),
                2 | 3 => (long, Vec::new()),
                4 | 5 => (1, Vec::new()),
                6..=8 => {
                    let other = pick(rng, self.samples).as_bytes();
                    let piece = other[rng.usize(..other.len())..].iter().take(long);
                    (0, piece.copied().collect())
                }
                _ => (short, pick(rng, self.words).into()),
            };
            bytes.splice(start..bytes.len().min(start + removed), inserted);
        }
        if rng.u8(..20) == 0 {
            let text = String::from_utf8_lossy(&bytes).into_owned();
            bytes = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        }
        bytes
    }

    /// Goes on after a failure, so that a long run finds several.
    fn run(&self, seeds: impl Iterator<Item = u64>) -> usize {
        let (check, mut count) = (self.check, 0);
        let failures = seeds.inspect(|_| count += 1).filter_map(|seed| {
            let input = self.input(seed);
            let failed = std::panic::catch_unwind(|| check(&input)).is_err();
            failed.then(|| format!("{}, seed {seed}: \"{}\"\n", self.name, input.escape_ascii()))
        });
        let failures: String = failures.take(MAX_FAILURES).collect();
        assert!(failures.is_empty(), "of {count} inputs:\n{failures}");
        count
    }

    fn run_at_length(&self) {
        let setting = |name, default| std::env::var(name).map_or(default, |n| n.parse().unwrap());
        let first = setting("SOKODEEP_FUZZ_SEED", QUICK_CASES);
        let time = Duration::from_secs(setting("SOKODEEP_FUZZ_SECONDS", 10));
        let started = Instant::now();
        let seeds = (first..).take_while(|_| started.elapsed() < time);
        let count = self.run(seeds);
        println!("{}: {count} inputs in {time:?}", self.name);
    }
}

/// The entries are numbered, and at most one error follows them.
pub fn read(bytes: &[u8]) -> Vec<Entry> {
    let items: Vec<_> = Collection::from_reader("fuzz", Cursor::new(bytes.to_vec())).collect();
    assert!(!items.is_empty());
    for (number, item) in (1..).zip(&items) {
        assert_eq!(item.as_ref().map_or(items.len(), |it| it.number), number);
    }
    items.into_iter().flatten().collect()
}

/// `None` if the format refuses an entry.
fn converted(entries: &[Entry], format: Format) -> Option<Vec<Entry>> {
    let mut bytes = Vec::new();
    let mut writer = Writer::begin(&mut bytes, format, &entries[0].file_notes).unwrap();
    entries.iter().try_for_each(|it| writer.add(it)).ok()?;
    writer.end().unwrap();
    Some(read(&bytes))
}

/// Floor, boxes and goals as seen from the player, since margins may come and go.
fn puzzle(entry: &Entry) -> Option<[Vec<(usize, usize)>; 3]> {
    let level = entry.valid()?;
    let Square { x, y } = level.player();
    let place = |square: &Square| (square.x.wrapping_sub(x), square.y.wrapping_sub(y));
    let parts = [level.floor(), level.boxes(), level.goals()];
    Some(parts.map(|squares| squares.iter().map(place).collect()))
}

fn check_levels(bytes: &[u8]) {
    let entries = read(bytes);
    let mut levels = entries.iter().filter_map(Entry::valid);
    let is_huge = |level: &Level| level.width() * level.height() > MAX_CONVERTED_SQUARES;
    if entries.is_empty() || levels.any(is_huge) {
        return;
    }
    let levels = |entries: &[Entry]| -> Vec<_> {
        let level = |entry: &Entry| {
            let walled = entry.level.as_ref().map(|it| it.walled().into_owned());
            (entry.title.clone(), walled.ok())
        };
        entries.iter().map(level).collect()
    };
    for format in [Format::Xsb, Format::Sok] {
        let back = converted(&entries, format).unwrap();
        assert_eq!(levels(&back), levels(&entries), "{format}");
    }
    let puzzles = |entries: &[Entry]| entries.iter().map(puzzle).collect::<Vec<_>>();
    let back = converted(&entries, Format::Slc).unwrap();
    assert_eq!(puzzles(&back), puzzles(&entries), "SLC");
    if let Some(back) = converted(&entries[..1], Format::Lab) {
        assert_eq!(puzzles(&back), puzzles(&entries[..1]), "LAB");
    }
}

fn check_moves(bytes: &[u8]) {
    let text = moves_in_file("fuzz", bytes.to_vec()).unwrap_or_default();
    let steps = parse_lurd(&text).ok();
    assert_eq!(parse_lurd(&text.to_ascii_uppercase()).ok(), steps);
    if let Some(steps) = steps {
        let plain: String = steps.iter().map(|step| step.letter()).collect();
        assert!(plain.len() >= text.matches(char::is_alphabetic).count());
        assert_eq!(parse_lurd(&plain), Ok(steps));
    }
}

#[test]
fn every_reader_takes_mutated_files() {
    for target in [SOK, SLC, LAB, LURD] {
        target.run(0..QUICK_CASES);
    }
}

#[test]
fn mutations_leave_some_levels_valid_and_spoil_others() {
    for target in [SOK, SLC, LAB] {
        let is_valid = |&seed: &u64| read(&target.input(seed)).iter().any(|it| it.level.is_ok());
        let valid = (0..200).filter(is_valid).count();
        assert!((5..195).contains(&valid), "{}: {valid}", target.name);
    }
}

mod at_length {
    #[test]
    #[ignore = "runs for SOKODEEP_FUZZ_SECONDS"]
    fn sok() {
        super::SOK.run_at_length();
    }

    #[test]
    #[ignore = "runs for SOKODEEP_FUZZ_SECONDS"]
    fn slc() {
        super::SLC.run_at_length();
    }

    #[test]
    #[ignore = "runs for SOKODEEP_FUZZ_SECONDS"]
    fn lab() {
        super::LAB.run_at_length();
    }

    #[test]
    #[ignore = "runs for SOKODEEP_FUZZ_SECONDS"]
    fn lurd() {
        super::LURD.run_at_length();
    }
}
