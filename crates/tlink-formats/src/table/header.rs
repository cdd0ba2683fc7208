//! Finding a table's separator, its header and the columns that matter.

use std::cmp::Reverse;
use std::io::Read;
use std::path::Path;

use csv::ByteRecord;

use crate::{Error, ReadOptions, Result, decode};

pub(super) const BUFFER_BYTES: usize = 1 << 16;

/// Rows that may stand above the header.
const TITLE_ROWS: usize = 50;

/// For a table of one column, whose notes need no quotes round their commas.
const NO_SEPARATOR: u8 = 0x1f;

// The usual headings as `key` gives them, the likeliest first.
const TEXT: &[&str] = &[
    "text",
    "notetext",
    "reporttext",
    "documenttext",
    "doctext",
    "clinicalnote",
    "freetext",
    "fulltext",
    "narrative",
    "note",
    "notes",
    "report",
    "content",
    "body",
    "transcription",
    "document",
];
const ID: &[&str] = &["noteid", "documentid", "docid", "reportid", "id", "rowid"];
const DATE: &[&str] = &[
    "notedate",
    "documentdate",
    "docdate",
    "reportdate",
    "date",
    "chartdate",
    "charttime",
    "notedatetime",
    "datetime",
    "doctime",
    "servicedate",
    "dateofservice",
    "encounterdate",
    "visitdate",
    "timestamp",
];
const PATIENT: &[&str] = &["patientid", "subjectid", "personid", "patid", "patient", "mrn"];

pub(super) fn parser<R: Read>(separator: u8, input: R) -> csv::Reader<R> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).buffer_capacity(BUFFER_BYTES).from_reader(input)
}

/// Whether one of the first lines names a text column and another that we know.
pub(crate) fn is_header(start: &[u8], options: &ReadOptions) -> bool {
    let header = Header::find(start, options, Path::new("-"));
    let first = start.split(|&byte| byte == b'\n').next().unwrap_or_default();
    is_table_of_events(first) || header.is_ok_and(|header| header.id.or(header.date).or(header.patient).is_some())
}

/// Whether this is the header of the table that `tlink extract` writes, whose column `note` holds only ids.
pub fn is_table_of_events(header: &[u8]) -> bool {
    let names = Vec::from_iter(String::from_utf8_lossy(header).split([',', '\t', ';', '|']).map(key));
    ["offsetbegin", "startearliest"].iter().all(|wanted| names.iter().any(|name| name == wanted))
}

pub(super) struct Header {
    pub separator: u8,
    pub cells: ByteRecord,
    /// The number of cells up to the last heading.
    pub named: usize,
    /// The byte after the header, and the line breaks before that byte.
    pub end: usize,
    pub lines: usize,
    pub crlf: bool,
    pub text: usize,
    pub id: Option<usize>,
    pub date: Option<usize>,
    pub patient: Option<usize>,
    /// The values that columns must have, in lower case.
    conditions: Vec<(usize, String)>,
}

impl Header {
    /// Of the first rows under each separator, takes the one that names a text column and the most others.
    pub fn find(start: &[u8], options: &ReadOptions, path: &Path) -> Result<Self> {
        decode::refuse_utf16(start, options.encoding, path, 1)?;
        let columns = &options.columns;
        let wanted = [
            (&columns.text, TEXT, "--text-column"),
            (&columns.id, ID, "--id-column"),
            (&columns.date, DATE, "--date-column"),
            (&columns.patient, PATIENT, "--patient-column"),
        ];
        let mut rows = Vec::new();
        for separator in *b",\t;|" {
            let mut table = parser(separator, start);
            for _ in 0..TITLE_ROWS {
                let mut cells = ByteRecord::new();
                if !table.read_byte_record(&mut cells).unwrap_or(false) {
                    break;
                }
                let found = wanted.map(|(given, usual, _)| column(&cells, given.as_deref(), usual));
                if let Some((rank, _)) = found[0] {
                    let end = table.position().byte() as usize;
                    let merit = (found.iter().flatten().count(), Reverse(rank), cells.len(), Reverse(end));
                    rows.push((Reverse(merit), separator, cells, found, end));
                }
            }
        }
        let Some((_, separator, cells, found, end)) = rows.into_iter().min_by_key(|row| row.0) else {
            // The headings are not listed, since the first row may be a note.
            let message = match &columns.text {
                Some(name) => format!("no header has the column {name:?} that --text-column names"),
                None => "no header has a column such as \"text\" or \"note\": name it with --text-column".into(),
            };
            return Err(Error::invalid(path, None, message));
        };

        let line = 1 + decode::line_breaks(start[..end].trim_ascii_end());
        if is_table_of_events(&start[..end]) {
            let message = "this is a table of events, not of notes: only `tlink timeline` reads one, apart from any \
                           notes and with its header on the first line";
            return Err(Error::invalid(path, line, message));
        }
        let absent = |name: &str, flag: &str| {
            Error::invalid(path, line, format!("the header has no column {name:?}, which {flag} names"))
        };
        for ((given, _, flag), found) in wanted.iter().zip(found) {
            match (given, found) {
                (Some(name), None) => return Err(absent(name, flag)),
                (_, Some((_, place)))
                    if cells.iter().filter(|cell| cell.trim_ascii() == cells[place].trim_ascii()).count() > 1 =>
                {
                    let name = String::from_utf8_lossy(&cells[place]);
                    return Err(Error::invalid(path, line, format!("two columns are called {name:?}: rename one")));
                }
                _ => {}
            }
        }
        let condition = |(name, value): &(String, String)| {
            let (_, place) = column(&cells, Some(name), &[]).ok_or_else(|| absent(name, "--where"))?;
            Ok((place, value.trim().to_lowercase()))
        };
        let [text, id, date, patient] = found.map(|found| found.map(|(_, place)| place));
        Ok(Self {
            separator: if cells.len() == 1 { NO_SEPARATOR } else { separator },
            named: cells.len() - cells.iter().rev().take_while(|cell| cell.trim_ascii().is_empty()).count(),
            end,
            lines: decode::line_breaks(&start[..end]),
            crlf: start[..end].ends_with(b"\r"),
            text: text.unwrap_or_default(),
            id,
            date,
            patient,
            conditions: options.row_conditions.iter().map(condition).collect::<Result<_>>()?,
            cells,
        })
    }

    pub fn is_repeated_in(&self, row: &ByteRecord) -> bool {
        row.len() > 1 && row.iter().skip(1).eq(self.cells.iter().skip(1)) && row[0].ends_with(&self.cells[0])
    }

    /// Whether the row meets the conditions.
    pub fn chooses(&self, row: &ByteRecord) -> bool {
        self.conditions.iter().all(|(place, value)| {
            String::from_utf8_lossy(row.get(*place).unwrap_or_default()).trim().to_lowercase() == *value
        })
    }
}

/// How well the best cell matches, lowest first, and its place.
fn column(cells: &ByteRecord, given: Option<&str>, usual: &[&str]) -> Option<(usize, usize)> {
    let rank = |cell: &[u8]| {
        let heading = String::from_utf8_lossy(cell);
        // Under the wrong separator, `note;text` is one cell.
        let key = (cell.len() < 200 && !heading.contains([',', '\t', ';', '|'])).then(|| key(&heading));
        match given {
            Some(name) if heading.trim() == name.trim() => Some(0),
            Some(name) => key.filter(|key| !key.is_empty() && *key == self::key(name)).map(|_| 1),
            None => usual.iter().position(|name| Some(*name) == key.as_deref()),
        }
    };
    cells.iter().enumerate().filter_map(|(place, cell)| Some((rank(cell)?, place))).min()
}

/// A heading without its case, spaces and punctuation.
fn key(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
