//! What outlasts a sitting: settings, half-played games, and solutions in the library.
//!
//! No fault here ends a game. It becomes a notice for the player.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::saves::Saves;
use super::{Best, Game, SavedGame, Settings};
use crate::app::library::{Known, Library};
use crate::format::parse_lurd;
use crate::job::fingerprint;
use crate::level::{Level, Solution};

/// Where progress is kept.
pub struct Places {
    config: PathBuf,
    data: PathBuf,
}

impl Places {
    /// All in `folder`, or else in the user's own. `None` if the user has none.
    pub fn new(folder: Option<&Path>) -> Option<Self> {
        let own = |base: Option<PathBuf>| {
            folder
                .map(PathBuf::from)
                .or_else(|| Some(base?.join("sokodeep")))
        };
        Some(Self {
            config: own(dirs::config_dir())?,
            data: own(dirs::data_dir())?,
        })
    }

    fn settings(&self) -> PathBuf {
        self.config.join("play.json")
    }

    fn game(&self, level: &Level) -> PathBuf {
        self.data.join("games").join(fingerprint(level) + ".json")
    }
}

pub struct Progress {
    places: Places,
    saves: Saves,
    /// Or why it does not open.
    library: Result<Library, String>,
    pub settings: Settings,
    /// What the player has yet to hear.
    pub notice: Option<String>,
}

impl Progress {
    pub fn open(places: Places, may_write: bool) -> Self {
        let library = Library::in_folder(&places.data).map_err(|why| why.to_string());
        let mut progress = Self {
            notice: library.as_ref().err().cloned(),
            library,
            places,
            saves: Saves::new(may_write),
            settings: Settings::default(),
        };
        let settings = progress.saves.read(&progress.places.settings(), Some);
        progress.settings = progress.noting(settings).flatten().unwrap_or_default();
        progress
    }

    fn noting<T>(&mut self, result: Result<T, impl ToString>) -> Option<T> {
        result
            .map_err(|why| self.notice = Some(why.to_string()))
            .ok()
    }

    pub fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) {
        change(&mut self.settings);
        self.noting(self.saves.write(&self.places.settings(), &self.settings));
    }

    /// The game as it was left, and the player's best.
    pub fn load(&mut self, level: &Arc<Level>) -> (Game, Option<Best>) {
        let replay = |saved: SavedGame| {
            let steps = if saved.steps.is_empty() {
                Vec::new()
            } else {
                parse_lurd(&saved.steps).ok()?
            };
            Some((
                Game::after(Arc::clone(level), steps, saved.made)?,
                saved.best,
            ))
        };
        let loaded = self.saves.read(&self.places.game(level), replay);
        self.noting(loaded)
            .flatten()
            .unwrap_or_else(|| (Game::new(Arc::clone(level)), None))
    }

    /// A finished game starts afresh the next time, with its moves there to redo.
    pub fn save(&mut self, game: &Game, best: Option<Best>) {
        let steps = game.behind().iter().chain(game.ahead());
        let saved = SavedGame {
            steps: steps.map(|step| step.direction.letter()).collect(),
            made: if game.is_finished() { 0 } else { game.moves() },
            best,
        };
        self.noting(self.saves.write(&self.places.game(&game.level), &saved));
    }

    pub fn known(&mut self, level: &Level) -> Known {
        let known = self
            .library
            .as_ref()
            .ok()
            .map(|library| library.page(level).find());
        known
            .and_then(|known| self.noting(known))
            .unwrap_or_default()
    }

    pub fn remember(&mut self, title: &str, level: &Level, solution: &Solution) {
        if !self.saves.may_write {
            return;
        }
        let library = self.library.as_ref().map_err(String::clone);
        let add = |library: &Library| {
            library
                .page(level)
                .add(title, solution)
                .map_err(|why| why.to_string())
        };
        self.noting(
            library
                .and_then(add)
                .map_err(|why| format!("The solution is not stored: {why}")),
        );
    }
}
