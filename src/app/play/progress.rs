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

pub struct Progress {
    settings_file: PathBuf,
    games: PathBuf,
    saves: Saves,
    /// Or why it does not open.
    library: Result<Library, String>,
    pub settings: Settings,
    /// What the player has yet to hear.
    pub notice: Option<String>,
}

impl Progress {
    /// All is kept in `folder`, or else in the user's own. `None` if the user has none.
    pub fn open(folder: Option<&Path>, may_write: bool) -> Option<Self> {
        let place = |base: Option<PathBuf>| match folder {
            Some(folder) => Some(folder.into()),
            None => Some(base?.join("sokodeep")),
        };
        let settings_file = place(dirs::config_dir())?.join("play.json");
        let data = place(dirs::data_dir())?;
        let library = Library::in_folder(&data).map_err(|why| why.to_string());
        let mut saves = Saves::new(may_write);
        let settings = saves.read(&settings_file, Some);
        Some(Self {
            notice: settings.as_ref().err().or(library.as_ref().err()).cloned(),
            settings: settings.ok().flatten().unwrap_or_default(),
            settings_file,
            games: data.join("games"),
            saves,
            library,
        })
    }

    fn file_of(&self, level: &Level) -> PathBuf {
        self.games.join(fingerprint(level) + ".json")
    }

    fn noting<T>(&mut self, result: Result<T, impl ToString>) -> Option<T> {
        result
            .map_err(|why| self.notice = Some(why.to_string()))
            .ok()
    }

    pub fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) {
        change(&mut self.settings);
        self.noting(self.saves.write(&self.settings_file, &self.settings));
    }

    /// The game as it was left, and the player's best.
    pub fn load(&mut self, level: &Arc<Level>) -> (Game, Option<Best>) {
        let replay = |saved: SavedGame| {
            let steps = parse_lurd(&saved.steps).ok()?;
            let game = Game::after(Arc::clone(level), steps, saved.made)?;
            Some((game, saved.best))
        };
        let loaded = self.saves.read(&self.file_of(level), replay);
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
        self.noting(self.saves.write(&self.file_of(&game.level), &saved));
    }

    pub fn known(&mut self, level: &Level) -> Known {
        let Ok(library) = &self.library else {
            return Known::default();
        };
        self.noting(library.page(level).find()).unwrap_or_default()
    }

    pub fn remember(&mut self, title: &str, level: &Level, solution: &Solution) {
        if !self.saves.may_write {
            return;
        }
        let added = self.library.as_ref().map_err(String::clone).and_then(|it| {
            let added = it.page(level).add(title, solution);
            added.map_err(|why| why.to_string())
        });
        self.noting(added.map_err(|why| format!("The solution is not stored: {why}")));
    }
}
