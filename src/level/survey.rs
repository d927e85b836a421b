//! From a drawing to a level: find the player's area and check what lies in and outside it.

use super::drawing::{Drawing, Tile};
use super::{Direction, Flaw, Level, LevelError, Square};

pub(super) fn survey(mut drawing: Drawing) -> Result<Level, LevelError> {
    let player = find_player(&drawing)?;
    let area = flood(&mut drawing, player)?;
    let mut floor = Vec::with_capacity(area.cells);
    let (mut boxes, mut goals) = (Vec::new(), Vec::new());
    drawing.squares().try_for_each(|(square, tile)| {
        if !tile.has(Tile::REACHED) {
            return check_decoration(square, tile);
        }
        floor.push(square);
        if tile.has(Tile::BOX) {
            boxes.push(square);
        }
        if tile.has(Tile::GOAL) {
            goals.push(square);
        }
        Ok(())
    })?;
    check_counts(boxes.len(), goals.len())?;
    Ok(Level {
        drawing,
        floor,
        boxes,
        goals,
        player,
        open: area.open,
        numbers: None,
    })
}

fn find_player(drawing: &Drawing) -> Result<Square, LevelError> {
    let mut players = drawing.squares().filter(|(_, tile)| tile.has(Tile::PLAYER));
    match (players.next(), players.next()) {
        (None, _) => Err(LevelError::whole(Flaw::NoPlayer)),
        (Some((player, _)), None) => Ok(player),
        (_, Some((second, _))) => Err(LevelError::at(second, Flaw::SecondPlayer)),
    }
}

struct Area {
    cells: usize,
    /// It touches the edge of the drawing.
    open: bool,
}

/// Marks every square that the player reaches with the boxes removed.
fn flood(drawing: &mut Drawing, player: Square) -> Result<Area, LevelError> {
    let (mut cells, mut open) = (0, false);
    let mut pending = Vec::with_capacity(64);
    let mut visit = |square: Option<Square>, pending: &mut Vec<Square>| match square
        .and_then(|square| drawing.tile_mut(square))
    {
        None => open = true,
        Some(tile) if tile.has(Tile::WALL.with(Tile::REACHED)) => {}
        Some(tile) => {
            *tile = tile.with(Tile::REACHED);
            pending.extend(square);
        }
    };
    visit(Some(player), &mut pending);
    while let Some(square) = pending.pop() {
        cells += 1;
        if cells > Level::MAX_FLOOR {
            return Err(LevelError::whole(Flaw::TooMuchFloor));
        }
        for direction in Direction::ALL {
            visit(square.step(direction), &mut pending);
        }
    }
    Ok(Area { cells, open })
}

fn check_decoration(square: Square, tile: Tile) -> Result<(), LevelError> {
    match (tile.has(Tile::BOX), tile.has(Tile::GOAL)) {
        (true, false) => Err(LevelError::at(square, Flaw::BoxOutside)),
        (false, true) => Err(LevelError::at(square, Flaw::GoalOutside)),
        _ => Ok(()),
    }
}

fn check_counts(boxes: usize, goals: usize) -> Result<(), LevelError> {
    if boxes == 0 {
        Err(LevelError::whole(Flaw::NoBoxes))
    } else if boxes != goals {
        Err(LevelError::whole(Flaw::UnequalCounts { boxes, goals }))
    } else {
        Ok(())
    }
}
