//! The table of events that `tlink extract` writes, read back.

use std::path::{Path, PathBuf};

use tlink_formats::internal::{Opened, find_column, is_table_of_events};
use tlink_formats::output::extension;
use tlink_formats::table::{Row, Table, heading_key, is_parquet, unguarded};
use tlink_formats::{Encoding, ReadOptions};
use tlink_time::dates::Range;
use walkdir::WalkDir;

use crate::bulk::tables::{Layout, days};
use crate::{Error, EventRow, Result};

/// The columns that every table of events has, and that a chart needs.
const NEEDED: [&str; 14] = [
    "patient",
    "note",
    "note_date",
    "offset_begin",
    "offset_end",
    "start_earliest",
    "start_latest",
    "end_earliest",
    "end_latest",
    "concept",
    "standing",
    "start_basis",
    "end_basis",
    "conflict",
];

/// Those that it uses where a table has them.
const OPTIONAL: [&str; 9] =
    ["words", "date", "kind", "name", "start_score", "end_score", "fingerprint", "flags", "code"];

/// The files at `path` if they are all tables of events, as from a run in several parts, and otherwise none.
pub fn tables(path: &Path, encoding: Encoding) -> Vec<PathBuf> {
    let is_hidden =
        |entry: &walkdir::DirEntry| entry.depth() > 0 && matches!(entry.file_name().as_encoded_bytes()[0], b'.' | b'_');
    let entries = WalkDir::new(path).follow_links(true).into_iter().filter_entry(|entry| !is_hidden(entry));
    let table = |file: PathBuf| {
        if is_parquet(&file) {
            return Table::open(&file, encoding, None, merit).ok()?.header().is_some().then_some(file);
        }
        let may_be = file == path || matches!(extension(&file).as_str(), "csv" | "tsv");
        (may_be && Opened::new(&file, encoding).ok()?.is_table_of_events()).then_some(file)
    };
    let files = entries.flatten().filter(|entry| entry.file_type().is_file());
    files.map(|entry| table(entry.into_path())).collect::<Option<_>>().unwrap_or_default()
}

fn merit(names: &[String]) -> Option<()> {
    is_table_of_events(names).then_some(())
}

/// Gives `take` each row of a table, which is the file at `path` if there is no `input`, with its cells in the columns
/// to `keep`. Rows that cannot be read or that it refuses are listed, and their number is returned.
pub fn read(
    input: Option<Opened>,
    path: &Path,
    reading: &ReadOptions,
    keep: &[String],
    mut take: impl FnMut(&EventRow, &[String]) -> Result<(), String>,
) -> Result<usize> {
    let mut table = match input {
        Some(input) => Table::new(Box::new(input), path, reading.encoding, reading.quoting, merit)?,
        None => Table::open(path, reading.encoding, reading.quoting, merit)?,
    };
    let names = table.header().map(Row::names).unwrap_or_default();
    let keys = Vec::from_iter(names.iter().map(|name| heading_key(name)));
    let column = |name: &'static str| Some((name, keys.iter().position(|key| *key == heading_key(name))?));
    if let Some(missing) = NEEDED.iter().find(|needed| column(needed).is_none()) {
        return Err(Error::data(format_args!("{}:1: this table of events lacks the column {missing}", path.display())));
    }
    let columns = Vec::from_iter(NEEDED.into_iter().chain(OPTIONAL).filter_map(column));
    let ranges = ["start_range", "end_range"].map(|name| column(name).map(|column| column.1));
    let kept = |name: &String| {
        let found = find_column(&names, &format!("{}{name}", Layout::KEPT)).or_else(|| find_column(&names, name));
        let advice = "give that --keep to extract too";
        let absent = || Error::data(format_args!("{}:1: the header has no column {name:?}: {advice}", path.display()));
        found.map(|column| column.1).ok_or_else(absent)
    };
    let kept = keep.iter().map(kept).collect::<Result<Vec<_>>>()?;
    let (mut used, mut passed_over) = (0, 0);
    while let Some(row) = table.next_row()? {
        // Tables that were joined end to end repeat the header.
        if row.filled() == 0 || row.names().iter().skip(1).eq(names.iter().skip(1)) {
            continue;
        }
        table.check_row(&row, None)?;
        let cell = |column: usize| -> Result<&str> { Ok(unguarded(table.text(&row, column)?.trim())) };
        let cells = kept.iter().map(|&column| cell(column).map(String::from)).collect::<Result<Vec<_>>>()?;
        let [start, end] = ranges.map(|column| cell(column?).ok()?.parse::<Range>().ok());
        let taken = event(&table, &row, &columns)?.and_then(|mut event| {
            restore(start, &mut event.start_earliest, &mut event.start_latest);
            restore(end, &mut event.end_earliest, &mut event.end_latest);
            take(&event, &cells)
        });
        match taken {
            Ok(()) => used += 1,
            Err(why) => {
                tracing::warn!("{}:{}: {why}; the row was passed over", path.display(), row.line);
                passed_over += 1;
            }
        }
    }
    if used == 0 && passed_over > 0 {
        return Err(Error::data(format_args!(
            "{}: no row can be used: has a spreadsheet rewritten its dates?",
            path.display()
        )));
    }
    Ok(passed_over)
}

/// A table with real dates has a month as its first and last day. Unless those were changed, it is a month again.
fn restore(range: Option<Range>, earliest: &mut Option<String>, latest: &mut Option<String>) {
    if let Some(range) = range.filter(|&range| days(range) == [earliest.clone(), latest.clone()]) {
        [*earliest, *latest] = [range.earliest, range.latest].map(|side| side.map(|side| side.to_string()));
    }
}

/// The event in these `columns` of a row, or why they hold none.
fn event(table: &Table, row: &Row, columns: &[(&str, usize)]) -> Result<Result<EventRow, String>> {
    let mut cells = csv::StringRecord::new();
    for &(name, column) in columns {
        let cell = table.text(row, column)?.trim();
        match name {
            "patient" if tlink_document::clinical::is_missing(cell) => cells.push_field(""),
            "patient" | "note" | "concept" | "words" | "name" | "code" => cells.push_field(unguarded(cell)),
            // pandas writes `4.0`, and a spreadsheet `TRUE`.
            _ => cells.push_field(&cell.trim_end_matches(".0").to_lowercase()),
        }
    }
    let event = cells.deserialize(Some(&columns.iter().map(|column| column.0).collect()));
    Ok(event.map_err(|_| "expected whole numbers as offsets, and true or false as conflict".into()))
}
