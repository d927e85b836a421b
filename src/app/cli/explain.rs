//! A solution as a numbered list of pushes, each with its box and the walk before it.

use std::io::{self, Write};

use serde::Serialize;

use crate::level::{Direction, Level, Solution};

#[derive(Serialize)]
pub struct ExplainedPush {
    push: usize,
    /// Boxes count from 1 in the reading order of the start, and keep their count as they move.
    #[serde(rename = "box")]
    box_count: usize,
    /// On a level with numbered boxes; 0 for a box without one.
    #[serde(skip_serializing_if = "Option::is_none")]
    number: Option<u64>,
    /// Where the box is before the push, from 1.
    row: usize,
    column: usize,
    direction: &'static str,
    walk: String,
}

pub fn pushes(level: &Level, solution: &Solution) -> Vec<ExplainedPush> {
    let (mut boxes, mut player) = (level.boxes().to_vec(), level.player());
    let (mut pushes, mut walk) = (Vec::new(), String::new());
    for (direction, letter) in solution.directions().zip(solution.lurd().chars()) {
        player = level.neighbour(player, direction).unwrap_or(player);
        let Some(index) = letter
            .is_ascii_uppercase()
            .then(|| boxes.iter().position(|&square| square == player))
            .flatten()
        else {
            walk.push(letter);
            continue;
        };
        boxes[index] = level.neighbour(player, direction).unwrap_or(player);
        pushes.push(ExplainedPush {
            push: pushes.len() + 1,
            box_count: index + 1,
            number: level.is_numbered().then(|| level.box_number(index)),
            row: player.y + 1,
            column: player.x + 1,
            direction: match direction {
                Direction::Left => "left",
                Direction::Up => "up",
                Direction::Right => "right",
                Direction::Down => "down",
            },
            walk: std::mem::take(&mut walk),
        });
    }
    pushes
}

pub fn write(out: &mut impl Write, pushes: &[ExplainedPush]) -> io::Result<()> {
    let width = pushes.len().to_string().len();
    for ExplainedPush {
        push,
        box_count,
        number,
        row,
        column,
        direction,
        walk,
    } in pushes
    {
        let walk = if walk.is_empty() {
            String::new()
        } else {
            format!("walk {walk}, then ")
        };
        let number = number
            .filter(|&number| number != 0)
            .map(|number| format!(" (number {number})"))
            .unwrap_or_default();
        writeln!(
            out,
            "{push:>width$}. {walk}push box {box_count}{number} {direction} from row {row}, column {column}"
        )?;
    }
    Ok(())
}
