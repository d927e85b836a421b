//! Corrals: areas that boxes shut the player out of.

mod learned;
mod pi;

pub use learned::Lessons;
pub use pi::Corrals;
