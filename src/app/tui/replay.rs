//! Shows a solution, by moves, by pushes, or playing by itself.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ratatui::buffer::Buffer;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::board::{Look, Scenery, Tile};
use super::frame::Frame;
use crate::app::play::Game;
use crate::level::{Level, Solution};

const KEYS: &str = "left/right move  up/down push  Space play  +/- speed  \
    Home/End  v solutions  z tiles  ? help  Esc back  q quit";
const MOVES_A_SECOND: [u32; 7] = [1, 2, 4, 8, 16, 32, 64];

pub struct Replay {
    title: String,
    game: Game,
    scenery: Scenery,
    pushes: u64,
    speed: usize,
    /// While it plays, when the last step was made.
    stepped_at: Option<Instant>,
}

impl Replay {
    pub fn new(title: String, level: &Level, solution: &Solution) -> Option<Self> {
        let game = Game::after(Arc::new(level.clone()), solution.directions(), 0)?;
        Some(Self {
            title,
            scenery: Scenery::new(&game),
            game,
            pushes: solution.metrics().pushes,
            speed: 3,
            stepped_at: None,
        })
    }

    /// How many steps come before the next push.
    fn walk(&self) -> usize {
        let ahead = self.game.ahead().iter();
        ahead.take_while(|step| step.pushed.is_none()).count()
    }

    pub fn press(&mut self, key: KeyCode) {
        let made = self.game.moves();
        let goal = match key {
            KeyCode::Right | KeyCode::Char('l' | 'U') => made + 1,
            KeyCode::Left | KeyCode::Char('h' | 'u') => made.saturating_sub(1),
            KeyCode::Down | KeyCode::Char('j') => made + self.walk() + 1,
            KeyCode::Up | KeyCode::Char('k') => {
                let earlier = &self.game.behind()[..made.saturating_sub(1)];
                let push = earlier.iter().rposition(|step| step.pushed.is_some());
                push.map_or(0, |at| at + 1)
            }
            KeyCode::Home | KeyCode::Char('r') => 0,
            KeyCode::End => usize::MAX,
            KeyCode::Char('+' | '=') => {
                return self.speed = (self.speed + 1).min(MOVES_A_SECOND.len() - 1);
            }
            KeyCode::Char('-') => return self.speed = self.speed.saturating_sub(1),
            KeyCode::Char(' ') | KeyCode::Enter => {
                if self.game.ahead().is_empty() {
                    self.game.seek(0);
                }
                return self.stepped_at = self.stepped_at.xor(Some(Instant::now()));
            }
            _ => return,
        };
        self.stepped_at = None;
        self.game.seek(goal);
    }

    /// Says whether the screen has changed.
    pub fn tick(&mut self) -> bool {
        let pause = Duration::from_secs(1) / MOVES_A_SECOND[self.speed];
        let is_due = self.stepped_at.is_some_and(|at| at.elapsed() >= pause);
        if is_due {
            self.stepped_at = self.game.redo().then(Instant::now);
        }
        is_due
    }

    pub fn frame(&self) -> Frame {
        let (made, left) = (self.game.moves(), self.game.ahead().len());
        let message = match (left, self.stepped_at) {
            (0, _) => "Solved. Space plays it again.",
            (_, Some(_)) => "Playing.",
            (_, None) => "Paused. The walk to the next push is marked o.",
        };
        Frame {
            title: self.title.clone(),
            figures: format!(
                "Move {made}/{}  Push {}/{}  {} moves a second",
                made + left,
                self.game.pushes(),
                self.pushes,
                MOVES_A_SECOND[self.speed]
            ),
            message: (message.into(), Style::new()),
            keys: KEYS,
        }
    }

    pub fn draw(&self, look: Look, area: Rect, buffer: &mut Buffer) {
        let player = self.game.situation().player;
        let steps = self.game.ahead().iter().take(self.walk() + 1);
        let marks: Vec<_> = steps
            .filter(|step| step.from != player)
            .map(|step| (step.from, Tile::Walk))
            .collect();
        self.scenery
            .draw(&self.game, &marks, player, look, area, buffer);
    }
}
