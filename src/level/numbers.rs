//! Numbered boxes, as in SokoMind Plus: each box must end on a goal with its number.

use std::collections::BTreeMap;

use super::drawing::Tile;
use super::error::Flaw;
use super::{Level, LevelError};

/// The number of a piece that has none. It is one more class, not a wildcard.
pub(super) const UNNUMBERED: u64 = 0;
/// What SokoMind itself writes for that.
pub(super) const OLD_UNNUMBERED: u64 = 99;

/// For each of a level's boxes and goals, in its order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Numbers {
    pub boxes: Vec<u64>,
    pub goals: Vec<u64>,
}

impl Level {
    /// The most boxes that a level may have if they are numbered.
    pub const MAX_NUMBERED_BOXES: usize = 4_000;

    /// The same level with these numbers, in place of any that it had.
    ///
    /// The lists follow the drawing's boxes and goals in reading order, decoration included.
    /// Pieces past the end of a list are unnumbered, as are those numbered 0.
    pub fn with_numbers(&self, box_order: &[u64], goal_order: &[u64]) -> Result<Self, LevelError> {
        let [boxes, goals] = [
            (Tile::BOX, box_order, "box"),
            (Tile::GOAL, goal_order, "goal"),
        ]
        .map(|(piece, order, kind)| {
            let squares: Vec<_> = self
                .drawing
                .squares()
                .filter(|(_, tile)| tile.has(piece))
                .map(|(square, _)| square)
                .collect();
            if order.len() > squares.len() {
                return Err(LevelError::whole(Flaw::TooManyNumbers {
                    kind,
                    numbers: order.len(),
                    pieces: squares.len(),
                }));
            }
            let is_old =
                |number| number == OLD_UNNUMBERED && (squares.len() as u64) < OLD_UNNUMBERED;
            let number = |index: usize| {
                order
                    .get(index)
                    .copied()
                    .filter(|&number| !is_old(number))
                    .unwrap_or(UNNUMBERED)
            };
            Ok(squares
                .iter()
                .enumerate()
                .map(|(index, &square)| (square, number(index)))
                .collect::<BTreeMap<_, _>>())
        });
        let (boxes, goals) = (boxes?, goals?);
        check_same_numbers(boxes.values(), goals.values())?;
        if let Some((&square, _)) = boxes
            .iter()
            .find(|&(square, number)| !self.is_floor(*square) && goals.get(square) != Some(number))
        {
            return Err(LevelError::at(square, Flaw::WrongNumberOutside));
        }
        let numbers = Numbers {
            boxes: self.boxes.iter().map(|square| boxes[square]).collect(),
            goals: self.goals.iter().map(|square| goals[square]).collect(),
        };
        let tell_apart = numbers
            .boxes
            .iter()
            .any(|&number| number != numbers.boxes[0]);
        if tell_apart && self.boxes.len() > Self::MAX_NUMBERED_BOXES {
            return Err(LevelError::whole(Flaw::TooManyNumbered));
        }
        Ok(Self {
            numbers: tell_apart.then_some(numbers),
            ..self.clone()
        })
    }

    /// Whether it matters which box ends on which goal.
    pub fn is_numbered(&self) -> bool {
        self.numbers.is_some()
    }

    /// The number of the box at `index` in [`boxes`](Self::boxes); 0 if it has none.
    pub fn box_number(&self, index: usize) -> u64 {
        self.numbers
            .as_ref()
            .and_then(|numbers| numbers.boxes.get(index).copied())
            .unwrap_or(UNNUMBERED)
    }

    /// The number of the goal at `index` in [`goals`](Self::goals); 0 if it has none.
    pub fn goal_number(&self, index: usize) -> u64 {
        self.numbers
            .as_ref()
            .and_then(|numbers| numbers.goals.get(index).copied())
            .unwrap_or(UNNUMBERED)
    }
}

fn check_same_numbers<'a>(
    boxes: impl Iterator<Item = &'a u64>,
    goals: impl Iterator<Item = &'a u64>,
) -> Result<(), LevelError> {
    const MAX_SHOWN: usize = 20;
    let mut surplus = BTreeMap::<u64, isize>::new();
    for (&number, change) in boxes
        .map(|number| (number, 1))
        .chain(goals.map(|number| (number, -1)))
    {
        *surplus.entry(number).or_default() += change;
    }
    let [boxes, goals] = [1, -1].map(|sign| {
        let name = |number: u64| {
            if number == UNNUMBERED {
                "unnumbered".into()
            } else {
                number.to_string()
            }
        };
        let extra = surplus
            .iter()
            .flat_map(|(&number, &count)| (0..count * sign).map(move |_| name(number)));
        let mut shown: Vec<String> = extra.take(MAX_SHOWN + 1).collect();
        shown
            .iter_mut()
            .skip(MAX_SHOWN)
            .for_each(|last| *last = "...".into());
        shown.join(" ")
    });
    if boxes.is_empty() {
        Ok(())
    } else {
        Err(LevelError::whole(Flaw::NumbersDiffer { boxes, goals }))
    }
}
