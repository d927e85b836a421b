//! `experiment report`: writes the spreadsheet and the page, and prints the variants' totals.

use std::io::{self, Write};
use std::path::PathBuf;

use console::{Alignment, measure_text_width, pad_str};

use super::target::Target;
use crate::app::cli::exit::{Failure, Status};
use crate::app::cli::text;
use crate::app::experiment::report::{Report, Summary, Totals};

const MAX_DISAGREEMENTS: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// The two variants of the scatter plot [default: the first two]
    #[arg(long, num_args = 2, value_names = ["A", "B"], action = clap::ArgAction::Set)]
    compare: Vec<String>,
    /// Also write each plot as an SVG file, into this folder
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Status, Failure> {
    let experiment = args.target.load()?.into_last_made()?;
    let results = experiment.results();
    let pair = args.compare.first_chunk();
    let report = Report::new(&results, pair.map(|[one, other]| [&**one, &**other]))?;
    let mut written = report.write(&experiment.dir)?.to_vec();
    if let Some(folder) = &args.plots {
        report.write_plots(folder)?;
        written.push(folder.clone());
    }
    for disagreement in report.disagreements.iter().take(MAX_DISAGREEMENTS) {
        text::error(disagreement);
    }
    let printed = print(&mut io::stdout().lock(), &report.summary, &written);
    if report.disagreements.is_empty() {
        return Ok(printed.map(|()| Status::Success)?);
    }
    let puzzles = text::counted(report.disagreements.len(), "puzzle");
    Err(Failure::fault(format!("results disagree on {puzzles}")))
}

fn print(out: &mut impl Write, summary: &Summary, written: &[PathBuf]) -> io::Result<()> {
    let width_of = |totals: &Totals| measure_text_width(&text::printable(totals.name));
    let width = summary
        .variants
        .iter()
        .map(width_of)
        .fold("variant".len(), usize::max);
    let mut line = |name: &str, cells: &[String]| {
        write!(out, "{}", pad_str(name, width, Alignment::Left, None))?;
        for (cell, width) in cells.iter().zip([6, 6, 7, 7, 6, 7, 9, 6]) {
            write!(out, "  {cell:>width$}")?;
        }
        writeln!(out)
    };
    let headings = [
        "proved", "solved", "stopped", "invalid", "failed", "not run", "time", "ratio",
    ];
    line("variant", &headings.map(String::from))?;
    for totals in &summary.variants {
        line(&text::printable(totals.name), &cells(totals))?;
    }
    let (finished, all) = (summary.finished_runs, summary.runs);
    write!(out, "\n{finished} of {all} runs finished.")?;
    if summary.common_levels > 0 {
        let levels = text::counted(summary.common_levels, "level");
        write!(out, " Times are on the {levels} proved in common.")?;
    }
    if summary.repeats > 1 {
        write!(out, " A level counts as the median of its repeats.")?;
    }
    writeln!(out)?;
    for path in written {
        writeln!(out, "Wrote {}", text::printable(&path.to_string_lossy()))?;
    }
    Ok(())
}

fn cells(totals: &Totals) -> Vec<String> {
    let counts = [
        totals.proved,
        totals.solved,
        totals.stopped,
        totals.invalid,
        totals.failed,
        totals.not_run,
    ];
    let times = [
        totals.common_seconds.map(text::duration),
        totals.ratio.map(|ratio| format!("{ratio:.2}")),
    ];
    let times = times.map(|cell| cell.unwrap_or_else(|| "-".into()));
    counts.iter().map(usize::to_string).chain(times).collect()
}
