//! A position in the middle of a game, as a level of its own.

use super::drawing::Tile;
use super::numbers::Numbers;
use super::{Level, Square};

impl Level {
    /// The same drawing with its pieces elsewhere. `boxes` are in the order of
    /// [`boxes`](Self::boxes), and keep their numbers. `None` unless every piece has a floor
    /// square of its own.
    pub(crate) fn with_pieces(&self, boxes: &[Square], player: Square) -> Option<Self> {
        if boxes.len() != self.boxes.len() {
            return None;
        }
        let pieces = Tile::BOX.with(Tile::PLAYER);
        let mut drawing = self.drawing.clone();
        for &square in self.boxes.iter().chain([&self.player]) {
            let tile = drawing.tile_mut(square)?;
            *tile = tile.without(pieces);
        }
        let placed = boxes.iter().map(|&square| (square, Tile::BOX));
        for (square, piece) in placed.chain([(player, Tile::PLAYER)]) {
            let tile = drawing
                .tile_mut(square)
                .filter(|tile| tile.has(Tile::REACHED) && !tile.has(pieces))?;
            *tile = tile.with(piece);
        }
        let mut order: Vec<usize> = (0..boxes.len()).collect();
        order.sort_unstable_by_key(|&index| boxes[index]);
        Some(Self {
            drawing,
            floor: self.floor.clone(),
            boxes: order.iter().map(|&index| boxes[index]).collect(),
            goals: self.goals.clone(),
            player,
            open: self.open,
            numbers: self.numbers.as_ref().map(|numbers| Numbers {
                boxes: order.iter().map(|&index| numbers.boxes[index]).collect(),
                goals: numbers.goals.clone(),
            }),
        })
    }
}
