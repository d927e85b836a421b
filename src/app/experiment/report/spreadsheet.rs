//! `results.csv`: a line for each run, finished or not.

use std::io::{self, Write};

use csv::{QuoteStyle, WriterBuilder};
use itertools::Itertools;

use super::words::{keyword, plain};
use crate::app::experiment::result::{Results, Row, RunResult};

/// A heading, and how to fill a cell under it.
type Column<Source> = (&'static str, fn(&Source) -> String);

const OF_RUN: &[Column<Row>] = &[
    ("set", |row| text(&row.set)),
    ("level", |row| row.level.to_string()),
    ("title", |row| text(&row.title)),
    ("variant", |row| text(&row.variant)),
    ("repeat", |row| row.repeat.to_string()),
    ("run", |row| text(&row.id)),
    ("fingerprint", |row| text(&row.fingerprint)),
    ("status", |row| match &row.result {
        Some(result) => result.status.name().into(),
        None => "pending".into(),
    }),
];

const OF_RESULT: &[Column<RunResult>] = &[
    ("claim", |run| text(&run.claim)),
    ("pushes", |run| number(run.pushes)),
    ("moves", |run| number(run.moves)),
    ("length", |run| number(run.length)),
    ("lower_bound", |run| run.lower_bound.to_string()),
    ("stop", |run| run.stop.iter().map(keyword).collect()),
    ("error", |run| optional_text(&run.error)),
    ("wall_seconds", |run| format!("{:.6}", run.wall_seconds)),
    ("cpu_seconds", |run| format!("{:.6}", run.cpu_seconds)),
    ("expanded_forward", |run| {
        number(run.expanded.map(|sides| sides.forward))
    }),
    ("expanded_backward", |run| {
        number(run.expanded.map(|sides| sides.backward))
    }),
    ("stored", |run| number(run.stored)),
    ("table_bytes", |run| number(run.table_bytes)),
    ("peak_memory_bytes", |run| run.peak_memory_bytes.to_string()),
    ("peak_disk_bytes", |run| number(run.peak_disk_bytes)),
    ("bytes_written", |run| number(run.bytes_written)),
    ("resumes", |run| run.resumes.to_string()),
    ("version", |run| text(&run.version)),
    ("commit", |run| optional_text(&run.commit)),
    ("host", |run| text(&run.machine.host)),
    ("cpu", |run| text(&run.machine.cpu)),
    ("cores", |run| run.machine.cores.to_string()),
    ("machine_bytes", |run| run.machine.memory_bytes.to_string()),
    ("system", |run| text(&run.machine.system)),
    ("settings", settings),
    ("solution", |run| optional_text(&run.solution)),
];

pub fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    // Quotes keep a cell whole in a spreadsheet that also splits at `;`.
    let mut sheet = WriterBuilder::new()
        .quote_style(QuoteStyle::NonNumeric)
        .from_writer(out);
    let headings = OF_RUN.iter().map(|column| column.0);
    sheet.write_record(headings.chain(OF_RESULT.iter().map(|column| column.0)))?;
    for row in &results.rows {
        let of_run = OF_RUN.iter().map(|(_, cell)| cell(row));
        let of_result = OF_RESULT
            .iter()
            .map(|(_, cell)| row.result.as_ref().map(cell).unwrap_or_default());
        sheet.write_record(of_run.chain(of_result))?;
    }
    sheet.flush()
}

/// Text that a spreadsheet will not take for a formula.
fn text(text: &str) -> String {
    const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let mut cell = plain(text);
    if cell.trim_start().starts_with(FORMULA_STARTS) {
        cell.insert(0, '\'');
    }
    cell
}

fn optional_text(value: &Option<String>) -> String {
    value.as_deref().map(text).unwrap_or_default()
}

fn number(value: Option<u64>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn settings(run: &RunResult) -> String {
    let pair = |(key, value)| format!("{key}={value}");
    text(&run.settings.iter().map(pair).join(" "))
}
