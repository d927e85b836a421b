//! The board on which the player moves.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ratatui::buffer::Buffer;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};

use super::board::{Look, Scenery, Tile};
use super::frame::{Frame, level_name, pushes};
use super::hints::Hints;
use crate::app::coach::Referee;
use crate::app::play::{Best, Game, Item, Progress};
use crate::level::{Direction, Level, Square};

const KEYS: &str = "arrows/hjkl move  u undo  U redo  r restart  R take it back  \
    i hint  v replay  z tiles  ? help  Esc menu  q quit";
/// The game is saved once the player has paused this long, so that no key waits for the disk.
const PAUSE_BEFORE_SAVING: Duration = Duration::from_millis(500);

pub struct Playing {
    title: String,
    name: String,
    game: Game,
    scenery: Scenery,
    before_restart: Option<Game>,
    referee: Referee,
    dead_boxes: Option<Vec<Square>>,
    /// A search has proved the game lost from this many pushes on.
    lost_from: Option<u64>,
    hints: Hints,
    best: Option<Best>,
    changed_at: Option<Instant>,
}

impl Playing {
    pub fn new(item: &Item, level: &Level, progress: &mut Progress) -> Self {
        let (game, best) = progress.load(&Arc::new(level.clone()));
        let (known, mut hints) = (progress.known(level), Hints::default());
        hints.lower_bound = item.lower_bound.max(known.lower_bound());
        hints.known = known.solutions;
        let stored = item.solutions().into_iter().map(|(_, solution)| solution);
        hints.known.extend(stored);
        let mut referee = Referee::new(level);
        Self {
            title: item.entry.title.clone(),
            name: level_name(&item.entry),
            scenery: Scenery::new(&game),
            dead_boxes: referee.dead_boxes(game.situation()),
            game,
            before_restart: None,
            referee,
            lost_from: None,
            hints,
            best,
            changed_at: None,
        }
    }

    pub fn is_finished(&self) -> bool {
        self.game.is_finished()
    }

    /// Says whether there was a search to cancel.
    pub fn cancel_search(&mut self) -> bool {
        self.hints.is_searching() && self.hints.dismiss()
    }

    pub fn press(&mut self, key: KeyCode) {
        let before = (self.game.moves(), self.game.pushes());
        match key {
            KeyCode::Char('u') | KeyCode::Backspace => drop(self.game.undo()),
            KeyCode::Char('U') => drop(self.game.redo()),
            KeyCode::Char('r') if self.game.moves() > 0 => {
                self.before_restart = Some(self.game.clone());
                self.game.seek(0);
            }
            KeyCode::Char('R') => {
                let Some(earlier) = &mut self.before_restart else {
                    return;
                };
                std::mem::swap(earlier, &mut self.game);
                self.lost_from = None;
                return self.note_change(true);
            }
            KeyCode::Char('b') => self.back_to_safety(),
            _ if self.is_finished() => {}
            KeyCode::Char('i') => {
                let steps = self.hints.ask(&self.game, self.is_lost());
                for step in steps.into_iter().flatten() {
                    self.game.step(step);
                }
            }
            _ => drop(direction_of(key).map(|direction| self.game.step(direction))),
        }
        if before != (self.game.moves(), self.game.pushes()) {
            self.note_change(before.1 != self.game.pushes());
        }
    }

    fn note_change(&mut self, have_boxes_moved: bool) {
        self.hints.dismiss();
        self.changed_at = Some(Instant::now());
        if have_boxes_moved {
            self.lost_from
                .take_if(|&mut from| self.game.pushes() < from);
            self.dead_boxes = self.referee.dead_boxes(self.game.situation());
        }
        if self.is_finished() {
            let now = Best {
                pushes: self.game.pushes(),
                moves: self.game.moves() as u64,
            };
            self.best = self.best.into_iter().chain([now]).min();
        }
    }

    fn is_lost(&self) -> bool {
        self.dead_boxes.is_some() || self.lost_from.is_some()
    }

    fn back_to_safety(&mut self) {
        while let Some(moves) = self.game.before_last_push().filter(|_| self.is_lost()) {
            self.game.seek(moves);
            self.note_change(true);
        }
    }

    /// Does what need not come before a key is drawn. Says whether the screen has changed.
    pub fn tick(&mut self, progress: &mut Progress) -> bool {
        let has_hint = self.hints.poll(&self.game);
        if has_hint && self.hints.says_lost() {
            self.lost_from.get_or_insert(self.game.pushes());
        }
        let is_due = self
            .changed_at
            .is_some_and(|at| self.is_finished() || at.elapsed() > PAUSE_BEFORE_SAVING);
        if is_due {
            self.save(progress);
        }
        has_hint || is_due
    }

    pub fn save(&mut self, progress: &mut Progress) {
        if self.changed_at.take().is_none() {
            return;
        }
        progress.save(&self.game, self.best);
        if self.is_finished()
            && let Some(solution) = self.game.solution_with(&[])
        {
            progress.remember(&self.title, &self.game.level, &solution);
            self.hints.known.push(solution);
        }
    }

    fn fewest_known(&self) -> Option<u64> {
        let counts = self.hints.known.iter().map(|it| it.metrics().pushes);
        counts.filter(|&count| count > 0).min()
    }

    fn optimum(&self) -> Option<u64> {
        self.fewest_known()
            .filter(|&count| count == self.hints.lower_bound)
    }

    pub fn frame(&self, look: Look, warns: bool) -> Frame {
        let game = &self.game;
        let mut figures = format!(
            "Moves {}  Pushes {}  On goals {}/{}",
            game.moves(),
            game.pushes(),
            game.placed(),
            game.level.goals().len()
        );
        if let Some(best) = self.best {
            figures += &format!("  Your best {} ({} moves)", pushes(best.pushes), best.moves);
        }
        let is_news = |&count: &u64| self.best.is_none_or(|best| count < best.pushes);
        if let Some(count) = self.optimum() {
            figures += &format!("  Optimum {}", pushes(count));
        } else if let Some(count) = self.fewest_known().filter(is_news) {
            figures += &format!("  Best known {}", pushes(count));
        }
        Frame {
            title: self.name.clone(),
            figures,
            message: self.message(look, warns),
            keys: KEYS,
        }
    }

    fn message(&self, look: Look, warns: bool) -> (String, Style) {
        let made = self.game.pushes();
        if self.is_finished() {
            let mut text = format!("Solved in {}", pushes(made));
            if self.optimum() == Some(made) {
                text += ", the fewest there are";
            }
            (text + "! Enter goes on.", look.paint(Color::Green).bold())
        } else if let Some(hint) = self.hints.message() {
            (hint, look.paint(Color::Magenta))
        } else if warns && self.is_lost() {
            let mut text = String::from(match self.dead_boxes {
                Some(_) => "This position is lost: the boxes marked X cannot all reach goals.",
                None => "This position is lost.",
            });
            if made > 0 {
                text += " b undoes to the last one not known to be lost.";
            }
            (text, look.paint(Color::Red).bold())
        } else if made == 0 && self.game.level.is_solved() {
            let text = "The boxes start on their goals: push one, and bring them all back.";
            (text.into(), Style::new())
        } else {
            Default::default()
        }
    }

    pub fn draw(&self, look: Look, warns: bool, area: Rect, buffer: &mut Buffer) {
        let mut marks = self.hints.marks();
        let player = self.game.situation().player;
        let focus = marks.last().map_or(player, |&(square, _)| square);
        if warns || self.hints.says_lost() {
            marks.extend(self.dead_boxes.iter().flatten().map(|&at| (at, Tile::Dead)));
        }
        self.scenery
            .draw(&self.game, &marks, focus, look, area, buffer);
    }
}

fn direction_of(key: KeyCode) -> Option<Direction> {
    match key {
        KeyCode::Left | KeyCode::Char('h') => Some(Direction::Left),
        KeyCode::Down | KeyCode::Char('j') => Some(Direction::Down),
        KeyCode::Up | KeyCode::Char('k') => Some(Direction::Up),
        KeyCode::Right | KeyCode::Char('l') => Some(Direction::Right),
        _ => None,
    }
}
