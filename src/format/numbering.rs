//! The `boxorder` and `goalorder` notes, which number a level's pieces.

use super::entry::Entry;
use super::error::{InvalidLevel, Problem};
use super::notes;
use crate::level::Level;

const KEYS: [&str; 2] = ["boxorder", "goalorder"];

/// Numbers for the boxes and for the goals. An empty list leaves what the notes say.
#[derive(Clone, Debug, Default)]
pub(crate) struct Orders(pub [Vec<u64>; 2]);

/// Which of the two lists a note is, and its text.
pub(super) fn order_note(text: &str) -> Option<(usize, &str)> {
    match notes::key_and_value(text)? {
        ("boxorder" | "blockorder", value) => Some((0, value)),
        ("goalorder" | "targetorder", value) => Some((1, value)),
        _ => None,
    }
}

/// The notes that give a level without decoration its numbers.
pub(super) fn order_notes(level: &Level) -> Vec<String> {
    if !level.is_numbered() {
        return Vec::new();
    }
    let pieces = 0..level.boxes().len();
    let boxes: Vec<_> = pieces.clone().map(|i| level.box_number(i)).collect();
    let goals = pieces.map(|i| level.goal_number(i)).collect();
    let note = |(key, order): (&str, Vec<u64>)| {
        let words: Vec<_> = order.iter().map(u64::to_string).collect();
        format!("{key}: {}", words.join(" "))
    };
    KEYS.into_iter().zip([boxes, goals]).map(note).collect()
}

impl Entry {
    /// Puts `orders` in the notes, in place of those of the file, and numbers the level by them.
    pub(crate) fn renumber(&mut self, file: &str, orders: &Orders) {
        for (list, order) in orders
            .0
            .iter()
            .enumerate()
            .filter(|(_, order)| !order.is_empty())
        {
            for notes in self
                .solutions
                .iter_mut()
                .map(|stored| &mut stored.notes)
                .chain([&mut self.notes])
            {
                notes.retain(|note| order_note(note).is_none_or(|(other, _)| other != list));
            }
            let numbers: Vec<_> = order.iter().map(u64::to_string).collect();
            self.notes
                .push(format!("{}: {}", KEYS[list], numbers.join(" ")));
        }
        if orders.0.iter().any(|order| !order.is_empty()) {
            self.apply_numbers(file, self.line);
        }
    }

    /// Numbers the level by the notes. A fault in them is reported at `line`.
    pub(super) fn apply_numbers(&mut self, file: &str, line: usize) {
        let Some(plain) = self
            .misnumbered
            .take()
            .or_else(|| self.level.as_ref().ok().cloned())
        else {
            return;
        };
        let numbered = self.order(0).and_then(|boxes| {
            plain
                .with_numbers(&boxes, &self.order(1)?)
                .map_err(|error| error.to_string())
        });
        self.level = numbered.map_err(|cause| {
            self.invalid_text = plain.rows();
            self.misnumbered = Some(plain);
            InvalidLevel {
                file: file.to_owned(),
                number: self.number,
                problem: Problem::new(line, None, cause),
            }
        });
    }

    fn order(&self, list: usize) -> Result<Vec<u64>, String> {
        let key = KEYS[list];
        let parse = |text: &str| {
            let words = text
                .split(|letter: char| letter == ',' || letter.is_whitespace())
                .filter(|word| !word.is_empty());
            words
                .map(|word| {
                    word.parse()
                        .map_err(|_| format!("{key}: {word:?} is not a whole number"))
                })
                .collect::<Result<Vec<u64>, _>>()
        };
        let notes = self
            .notes
            .iter()
            .chain(self.solutions.iter().flat_map(|stored| &stored.notes));
        let mut orders = notes
            .filter_map(|note| order_note(note))
            .filter(|&(other, _)| other == list)
            .map(|(_, text)| parse(text));
        let first = orders.next().transpose()?.unwrap_or_default();
        orders.try_fold(first, |first, other| {
            if other? == first {
                Ok(first)
            } else {
                Err(format!("two {key} lines differ"))
            }
        })
    }
}
