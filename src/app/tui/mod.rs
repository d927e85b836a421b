//! The terminal front end: a list of levels, a board to play on, and a replay.
//!
//! [`App`] turns keys into changes and draws itself, and knows nothing of the real terminal.

mod app;
mod board;
mod frame;
mod hints;
mod list;
mod menu;
mod playing;
mod replay;
#[cfg(test)]
mod tests;

use std::io::{self, IsTerminal};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::time::Duration;

pub use app::App;
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};

/// How long a signal, a hint or a step of a replay may wait to be noticed.
const TICK: Duration = Duration::from_millis(10);

/// Gives the terminal back on every way out. A panic does so too, before its message.
struct Restore;

impl Drop for Restore {
    fn drop(&mut self) {
        // A terminal that is gone needs nothing.
        let _ = ratatui::try_restore();
    }
}

/// Runs until the player quits or `stop` is set. Progress is saved however it ends.
pub fn run(app: &mut App, stop: &AtomicBool) -> io::Result<()> {
    let _restore = Restore;
    let mut terminal = ratatui::try_init()?;
    let outcome = serve(app, &mut terminal, stop);
    // The player has seen it; what saving has to say comes next.
    app.take_notice();
    app.leave_board();
    // Dropping a terminal that is gone would print to it, and panic.
    if terminal.show_cursor().is_err() {
        std::mem::forget(terminal);
    }
    outcome
}

fn serve(app: &mut App, terminal: &mut DefaultTerminal, stop: &AtomicBool) -> io::Result<()> {
    // Crossterm's read never returns once the terminal has hung up, so it has a thread of its own.
    let (sender, events) = mpsc::channel();
    std::thread::Builder::new().spawn(move || while sender.send(event::read()).is_ok() {})?;
    let mut has_changed = true;
    while !app.has_quit && !stop.load(Relaxed) && io::stdout().is_terminal() {
        if has_changed {
            terminal.draw(|frame| app.draw(frame.buffer_mut()))?;
        }
        has_changed = app.tick();
        if let Ok(event) = events.recv_timeout(if has_changed { Duration::ZERO } else { TICK }) {
            has_changed = true;
            hear(app, &event?);
        }
    }
    Ok(())
}

fn hear(app: &mut App, event: &Event) {
    let Event::Key(key) = event else { return };
    match key.code {
        _ if key.kind == KeyEventKind::Release => {}
        KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => app.has_quit = true,
        _ if key.modifiers.contains(KeyModifiers::CONTROL) => {}
        // Esc with a key hard on its heels arrives as Alt and that key.
        code if key.modifiers.contains(KeyModifiers::ALT) => {
            app.press(KeyCode::Esc);
            app.press(code);
        }
        code => app.press(code),
    }
}
