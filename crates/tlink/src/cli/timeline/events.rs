//! The table of events that `tlink extract` writes, read back.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use csv::{ByteRecord, StringRecord};
use tlink::time::dates::{Mention, Range, Standing};
use tlink::{EventRow, Span};
use tlink_formats::Encoding;
use tlink_formats::internal::{Opened, is_table_of_events};
use walkdir::WalkDir;

use crate::cli::output::extension;
use crate::cli::table::unguarded;

/// The columns that [`mentions`] reads.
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

/// The files at `path` if they are all tables of events, as from a run in several parts, and otherwise none.
pub fn tables(path: &Path, encoding: Encoding) -> Vec<PathBuf> {
    let is_hidden = |entry: &walkdir::DirEntry| entry.depth() > 0 && entry.file_name().as_encoded_bytes()[0] == b'.';
    let entries = WalkDir::new(path).follow_links(true).into_iter().filter_entry(|entry| !is_hidden(entry));
    let table = |file: PathBuf| {
        let may_be = file == path || matches!(extension(&file).as_str(), "csv" | "tsv");
        (may_be && is_table_of_events(Opened::new(&file, encoding).ok()?.first_line())).then_some(file)
    };
    let files = entries.flatten().filter(|entry| entry.file_type().is_file());
    files.map(|entry| table(entry.into_path())).collect::<Option<_>>().unwrap_or_default()
}

/// Gives `take` the mentions in a table. Bad rows are listed, and their number is returned.
pub fn read(input: Opened, path: &Path, mut take: impl FnMut(Mention)) -> Result<usize> {
    let separator = b",\t;|".iter().find(|separator| input.first_line().contains(separator)).unwrap_or(&b',');
    let mut table = csv::ReaderBuilder::new().delimiter(*separator).flexible(true).from_reader(input);
    let name = |heading: &[u8]| String::from_utf8_lossy(heading).trim().to_lowercase().replace(' ', "_");
    let header = table.byte_headers().with_context(|| path.display().to_string())?.clone();
    let names = StringRecord::from_iter(header.iter().map(name));
    let places = NEEDED.map(|needed| names.iter().position(|name| name == needed));
    if let Some((missing, _)) = NEEDED.iter().zip(places).find(|(_, place)| place.is_none()) {
        bail!("{}:1: this table of events lacks the column {missing}", path.display());
    }
    let concept = names.iter().position(|name| name == "concept").expect("it is needed");
    let (mut row, mut used, mut passed_over) = (ByteRecord::new(), 0, 0);
    while next_row(&mut table, &mut row).with_context(|| path.display().to_string())? {
        let is_whole = row.len() == header.len();
        let is_blank = |cell: &[u8]| cell.trim_ascii().is_empty();
        // Tables that were joined end to end repeat the header.
        if row.iter().all(is_blank)
            || (is_whole && (is_blank(&row[concept]) || row.iter().skip(1).eq(header.iter().skip(1))))
        {
            continue;
        }
        let found = match is_whole {
            true => event(&row, places.map(Option::unwrap_or_default)).and_then(|event| mentions(&event)),
            false => Err(anyhow!("expected {} cells as in the header, found {}", header.len(), row.len())),
        };
        match found {
            Ok(found) => {
                found.into_iter().for_each(&mut take);
                used += 1;
            }
            Err(error) => {
                let line = row.position().map_or(0, csv::Position::line);
                tracing::warn!("{}:{line}: {error:#}; the row was passed over", path.display());
                passed_over += 1;
            }
        }
    }
    ensure!(
        used > 0 || passed_over == 0,
        "{}: no row can be used: has a spreadsheet rewritten its dates?",
        path.display()
    );
    Ok(passed_over)
}

/// A quote that is left open swallows the rows after it, which must not pass for one bad row.
fn next_row(table: &mut csv::Reader<impl Read>, row: &mut ByteRecord) -> Result<bool> {
    let (line, more) = (table.position().line(), table.read_byte_record(row)?);
    ensure!(row.as_slice().len() <= tlink_formats::limits::DOCUMENT_BYTES, "line {line} starts a row with no end");
    Ok(more)
}

/// The row's [`NEEDED`] cells, which are at these places.
fn event(row: &ByteRecord, places: [usize; NEEDED.len()]) -> Result<EventRow> {
    let mut cells = StringRecord::new();
    for (name, place) in NEEDED.iter().zip(places) {
        let cell = str::from_utf8(&row[place]).ok().context("not UTF-8: name the encoding with --encoding")?;
        match *name {
            "patient" | "note" | "concept" => cells.push_field(unguarded(cell.trim())),
            // pandas writes `4.0`, and a spreadsheet `TRUE`.
            _ => cells.push_field(cell.trim().trim_end_matches(".0").to_lowercase().as_str()),
        }
    }
    let event = cells.deserialize(Some(&StringRecord::from(&NEEDED[..])));
    event.ok().context("expected whole numbers as offsets, and true or false as conflict")
}

/// A mention for each of the event's concepts. No message repeats a cell.
pub fn mentions(event: &EventRow) -> Result<Vec<Mention>> {
    let period = |cell: &Option<String>| cell.as_deref().map(str::parse).transpose();
    let bound =
        |earliest, latest, basis: &str| anyhow::Ok((Range::new(period(earliest)?, period(latest)?), basis.parse()?));
    let standings =
        [Standing::Happened, Standing::Planned, Standing::Hypothetical, Standing::Negated, Standing::OtherPerson];
    let standing = standings.into_iter().find(|standing| standing.to_string() == event.standing);

    let mut mention = Mention::new("", &event.note, Span::new(event.offset_begin, event.offset_end));
    mention.patient.clone_from(&event.patient);
    let date = event.note_date.as_deref().map(str::parse).transpose();
    mention.note_date = date.ok().context("note_date: expected a day such as 2024-03-15")?;
    mention.standing =
        standing.context("standing: expected happened, planned, hypothetical, negated or other-person")?;
    mention.start = bound(&event.start_earliest, &event.start_latest, &event.start_basis).context("the start")?;
    mention.end = bound(&event.end_earliest, &event.end_latest, &event.end_basis).context("the end")?;
    mention.conflict = event.conflict;
    let named = |concept| {
        let mut mention = mention.clone();
        mention.concept = concept;
        mention
    };
    Ok(event.concepts().into_iter().map(named).collect())
}
