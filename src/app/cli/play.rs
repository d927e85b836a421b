//! `sokodeep play`, and the replay that `solve --watch` opens.

use std::io::{self, Write};
use std::path::PathBuf;

use super::exit::{Failure, Status};
use super::signals::Signals;
use super::{input, text};
use crate::app::play::{Pack, Places, Progress, Shelf};
use crate::app::tui;
use crate::app::tui::{App, Look};
use crate::format::parse_lurd;
use crate::level::{Level, Solution};

const CREDITS: &str = "\
Sokoban was invented by Hiroyuki Imabayashi, and published by Thinking Rabbit in 1982.
The built-in levels were made by `sokodeep generate`, and are under the MIT licence, as is the program.
Downloaded collections belong to their authors: see each file's header, and LICENSE beside it.
The screen is drawn with ratatui and crossterm.
";

#[derive(clap::Args, Default)]
pub struct Args {
    /// A file of levels or a job's folder; without one, the built-in pack and the downloaded collections
    #[arg(conflicts_with_all = ["pack", "clipboard"])]
    file: Option<PathBuf>,
    /// Read the levels from the clipboard, in place of FILE
    #[arg(long, conflicts_with_all = ["pack", "encoding"])]
    clipboard: bool,
    #[command(flatten)]
    reading: input::Reading,
    /// A downloaded collection, or built-in
    #[arg(long, value_name = "NAME")]
    pack: Option<String>,
    /// Go straight to the board at this position
    #[arg(long, value_name = "N")]
    level: Option<usize>,
    /// Open a replay of the level's solutions
    #[arg(long)]
    replay: bool,
    /// Open a replay of these moves, or of a file of them
    #[arg(long, value_name = "LURD|FILE")]
    solution: Option<PathBuf>,
    /// Draw with ASCII alone
    #[arg(long)]
    ascii: bool,
    /// Draw without colour, as does NO_COLOR
    #[arg(long)]
    no_color: bool,
    /// Write nothing: no positions, settings or solutions
    #[arg(long)]
    no_save: bool,
    /// Keep the settings, the positions and the library in this folder
    #[arg(long, value_name = "DIR")]
    config_dir: Option<PathBuf>,
    /// Say who made what, and end
    #[arg(long)]
    credits: bool,
}

pub fn run(args: &Args) -> Result<Status, Failure> {
    if args.credits {
        io::stdout()
            .write_all(CREDITS.as_bytes())
            .map_err(Failure::output)?;
        return Ok(Status::Success);
    }
    let mut shelf = args.shelf()?;
    let index = args
        .level
        .map(|number| index_of(&shelf, number))
        .transpose()?;
    let given = args.solution.as_ref().map(|moves| {
        let only = index.or((shelf.items.len() == 1).then_some(0));
        let index =
            only.ok_or_else(|| Failure::usage("say with --level which level the solution is for"))?;
        let item = &mut shelf.items[index];
        let solution = replay(
            item.entry.level.as_ref().map_err(Failure::usage)?,
            &input::read_moves(moves)?,
        )?;
        item.add("the command line", solution.clone());
        Ok::<_, Failure>(solution)
    });
    let given = given.transpose()?;
    expect_terminal()?;
    let mut app = args.app(shelf)?;
    app.select(index.unwrap_or(0));
    match given {
        Some(solution) => app.show("the command line", &solution),
        None if args.replay => app.watch(),
        None if index.is_some() => app.play(),
        None if args.file.is_none()
            && args.pack.is_none()
            && !args.clipboard
            && Pack::all().len() > 1 =>
        {
            app.offer_packs()
        }
        None => {}
    }
    show(app, &Signals::install()?)
}

/// Opens the first level's solution; Esc then gives the others.
pub fn watch(shelf: Shelf, signals: &Signals) -> Result<Status, Failure> {
    let Some((origin, solution)) = shelf
        .items
        .first()
        .and_then(|item| item.solutions().into_iter().next())
    else {
        return Ok(Status::Success);
    };
    let mut app = Args::default().app(shelf)?;
    app.show(&origin, &solution);
    show(app, signals)
}

pub fn expect_terminal() -> Result<(), Failure> {
    let why = "this needs a terminal, and standard output is none, or one that cannot draw";
    tui::has_terminal()
        .then_some(())
        .ok_or_else(|| Failure::usage(why))
}

fn show(mut app: App, signals: &Signals) -> Result<Status, Failure> {
    let ran = tui::run(&mut app, signals.flag());
    app.take_notice().iter().for_each(text::warning);
    match signals.received() {
        Some(signal) => Ok(Status::Signal(signal)),
        None => ran
            .map(|()| Status::Success)
            .map_err(|error| Failure::fault(format_args!("cannot use the terminal: {error}"))),
    }
}

fn index_of(shelf: &Shelf, number: usize) -> Result<usize, Failure> {
    let index = shelf
        .items
        .iter()
        .position(|item| item.entry.number == number);
    let index = index.ok_or_else(|| {
        Failure::usage(format_args!("{}: there is no level {number}", shelf.name))
    })?;
    shelf.items[index]
        .entry
        .level
        .as_ref()
        .map_err(Failure::usage)?;
    Ok(index)
}

fn replay(level: &Level, moves: &str) -> Result<Solution, Failure> {
    level
        .replay(parse_lurd(moves).map_err(Failure::usage)?)
        .map_err(Failure::usage)
}

impl Args {
    fn shelf(&self) -> Result<Shelf, Failure> {
        if self.reading.encoding.is_some() && self.file.as_ref().is_none_or(|file| file.is_dir()) {
            return Err(Failure::usage("--encoding is for a file of levels"));
        }
        Ok(match &self.file {
            Some(folder) if folder.is_dir() => Shelf::of_job(folder)?,
            None if !self.clipboard => {
                Pack::named(self.pack.as_deref().unwrap_or("built-in"))?.open()?
            }
            file => Shelf::read(&input::Levels::new(file.as_deref(), self.reading).open()?)?,
        })
    }

    fn app(&self, shelf: Shelf) -> Result<App, Failure> {
        let places = Places::new(self.config_dir.as_deref());
        let places = places.ok_or_else(|| {
            Failure::usage("there is no home folder; name a folder with --config-dir")
        })?;
        let look = Look {
            is_ascii: self.ascii,
            has_colour: !self.no_color && text::wants_colour(&io::stdout()),
            is_compact: false,
        };
        Ok(App::new(shelf, Progress::open(places, !self.no_save), look))
    }
}
