//! Seeded property tests: any input is read without a panic, and what is written reads back.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::fuzz::read;
use super::{Entry, parse_lurd, write_entry};
use crate::level::Direction;

const BOARD: &str = "#####\n#@$.#\n#####";
#[rustfmt::skip]
const SNIPPETS: &[&str] = &[
    "", "", "", BOARD, BOARD, "#####\n#@$?#\n#####", "####\n#@$.\n####", "5#|#pb.#|5#", "#####",
    "#01", "*", "-", "B", "LL", "R", "rrx", "2(lr)R", "[]l", "Solution", "Solution: R", "Level 3",
    "Title: x", "Title:", "Author: y", "Comment:", "Comment-End:", "; note", "'quoted'", "prose",
    ":: hidden", "```", "boxorder: 1", "Game: Hexoban", "# heading", "é\u{1b}",
];

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_bytes_give_numbered_entries_and_then_at_most_one_error(
        bytes in prop::collection::vec(
            prop_oneof![30 => select(&b"####  @$.*+-|()2bW\t\n\n\n\rrU;:"[..]), 1 => any::<u8>()],
            0..120,
        ),
    ) {
        let entries = read(&bytes);
        prop_assert!(entries.is_sorted_by_key(|entry| entry.line));
    }

    #[test]
    fn moves_are_at_least_as_many_as_their_letters(text in "[lurdR0-3() *é]{0,9}") {
        if let Ok(steps) = parse_lurd(&text) {
            prop_assert!(steps.len() >= text.chars().filter_map(Direction::from_letter).count());
        }
    }

    #[test]
    fn a_written_collection_reads_back(lines in prop::collection::vec(select(SNIPPETS), 0..14)) {
        let entries = read(lines.join("\n").as_bytes());
        let mut written = Vec::new();
        for entry in &entries {
            write_entry(&mut written, entry, &[]).unwrap();
        }
        let essence = |entry: &Entry| {
            let moves: Vec<_> = entry.solutions.iter().map(|stored| stored.moves.clone()).collect();
            let level = entry.valid().map(|level| level.walled().into_owned());
            (entry.title.clone(), level, moves, entry.notes.len())
        };
        prop_assert_eq!(
            entries.iter().map(essence).collect::<Vec<_>>(),
            read(&written).iter().map(essence).collect::<Vec<_>>()
        );
    }

    #[test]
    fn any_title_reads_back(title in "[#@$.*;:/'\" LRurd1B`=-]{0,6}|Title: x|Comment:") {
        let mut entry = read(BOARD.as_bytes()).remove(0);
        entry.title = title.trim().to_owned();
        let solution = entry.level.as_ref().unwrap().replay([Direction::Right]).unwrap();
        let mut written = Vec::new();
        for _ in 0..2 {
            write_entry(&mut written, &entry, &[(title.clone(), &solution)]).unwrap();
        }
        let entries = read(&written);
        prop_assert_eq!(entries.len(), 2);
        for back in entries {
            prop_assert_eq!((&back.title, &back.level), (&entry.title, &entry.level));
            let moves: Vec<_> = back.solutions.iter().map(|stored| &stored.moves).collect();
            prop_assert_eq!(moves, ["R"]);
        }
    }
}
