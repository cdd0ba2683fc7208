//! Where a table keeps the parts of its notes.

use std::cmp::Reverse;
use std::path::Path;

use tlink_document::clinical::is_missing;

use crate::columns::{self, Field};
use crate::decode::Bytes;
use crate::table::{Row, Table};
use crate::{Error, ReadOptions, Result};

/// The rows in which a value is sought for each column that is not recognised.
const SAMPLE_ROWS: usize = 20;

/// The place of each column that matters.
pub(super) struct Layout {
    pub text: usize,
    pub id: Option<usize>,
    pub date: Option<usize>,
    pub patient: Option<usize>,
    /// The column that numbers a note's rows.
    pub piece: Option<usize>,
    /// The values that columns must have, in lower case.
    conditions: Vec<(usize, String)>,
    /// The place of each of the options' `kept` columns.
    pub kept: Vec<usize>,
}

impl Layout {
    /// Opens the table below the row that names a text column and the most others. With no `input`, it opens the file.
    pub fn open(input: Option<Bytes>, path: &Path, options: &ReadOptions) -> Result<(Table, Self)> {
        let find = |headings: &[String]| Field::ALL.map(|field| field.find(headings, &options.columns));
        let merit = |headings: &[String]| {
            let found = find(headings);
            found[0].map(|(rank, _)| (found.iter().flatten().count(), Reverse(rank)))
        };
        let table = match input {
            Some(input) => Table::new(input, path, options.encoding, options.quoting, merit)?,
            None => Table::open(path, options.encoding, options.quoting, merit)?,
        };
        // In a table with no header that we know, a cell may happen to say "Report". The rows above it are no title.
        let is_sound = |header: &&Row| {
            find(&header.names()).iter().flatten().count() > 1
                || header.filled() == 1 && table.titles().len() <= 3
                || table.titles().iter().all(|title| title.filled() < header.filled())
        };
        let Some(header) = table.header().filter(is_sound) else {
            // The headings are not listed, since the first row may be a note.
            let message = match &options.columns.text {
                Some(name) => format!("no header has the column {name:?} that --text-column names"),
                None => "no header has a column such as \"text\" or \"note\": name it with --text-column".into(),
            };
            return Err(Error::broken(path, None, message));
        };
        let (headings, line) = (header.names(), header.line);
        let places = find(&headings).map(|found| found.map(|(_, place)| place));
        let layout = Self::new(&table, &headings, places, options).map_err(|fault| Error::broken(path, line, fault))?;
        Ok((table, layout))
    }

    fn new(
        table: &Table,
        headings: &[String],
        places: [Option<usize>; 4],
        options: &ReadOptions,
    ) -> Result<Self, String> {
        if columns::is_table_of_events(headings) {
            return Err(
                "this is a table of events, not of notes: only `tlink timeline` reads one, apart from any notes".into(),
            );
        }
        let absent = |name: &str, flag: &str| format!("the header has no column {name:?}, which {flag} names");
        for (field, place) in Field::ALL.into_iter().zip(places) {
            match (field.named(&options.columns), place) {
                (_, Some(place)) if headings.iter().filter(|heading| **heading == headings[place]).count() > 1 => {
                    return Err(format!("two columns are called {:?}: rename one", headings[place]));
                }
                (Some(name), None) if !field.is_declined(&options.columns) => return Err(absent(name, &field.flag())),
                (None, None) if matches!(field, Field::Date | Field::Patient) => {
                    let rows = Vec::from_iter(table.preview().take(SAMPLE_ROWS));
                    let sample =
                        |column| rows.iter().flat_map(|row| table.text(row, column)).find(|cell| !is_missing(cell));
                    let unused = (0..headings.len()).filter(|column| !places.contains(&Some(*column)));
                    let unused = unused.map(|column| (headings[column].as_str(), sample(column).unwrap_or_default()));
                    columns::look_alike(field, unused).map_or(Ok(()), Err)?;
                }
                _ => {}
            }
        }
        let condition = |(name, value): &(String, String)| {
            let (_, place) = columns::named(headings, name).ok_or_else(|| absent(name, "--where"))?;
            Ok((place, value.trim().to_lowercase()))
        };
        let conditions = options.row_conditions.iter().map(condition).collect::<Result<_, String>>()?;
        let keep =
            |name: &String| columns::named(headings, name).map(|own| own.1).ok_or_else(|| absent(name, "--keep"));
        let kept = options.kept.iter().map(keep).collect::<Result<_, String>>()?;
        let [text, id, date, patient] = places;
        let piece = columns::piece(headings).filter(|piece| !places.contains(&Some(*piece)));
        if piece.is_some() && id.is_none() && !Field::Id.is_declined(&options.columns) {
            return Err("a column numbers the lines of each note, but none has the note's id: give --id-column NAME, \
                        or --id-column none if each row is a note"
                .into());
        }
        Ok(Self {
            text: text.unwrap_or_default(),
            id,
            date,
            patient,
            piece: piece.filter(|_| id.is_some()),
            conditions,
            kept,
        })
    }

    /// Whether the row meets the conditions.
    pub fn chooses(&self, row: &Row) -> bool {
        let value = |place| String::from_utf8_lossy(row.bytes(place)).trim().to_lowercase();
        self.conditions.iter().all(|(place, wanted)| value(*place) == *wanted)
    }

    /// The row's id and patient, where it has them.
    pub fn key<'a>(&self, row: &'a Row) -> [Option<&'a [u8]>; 2] {
        let cell = |column: Option<usize>| Some(row.bytes(column?).trim_ascii());
        [self.id, self.patient].map(|column| cell(column).filter(|cell| !str::from_utf8(cell).is_ok_and(is_missing)))
    }

    /// Whether two rows are pieces of one note. Some systems number each patient's notes from 1.
    pub fn is_one_note(&self, first: &Row, other: &Row) -> bool {
        let ([id, patient], [other_id, other_patient]) = (self.key(first), self.key(other));
        self.piece.is_some() && id.is_some() && id == other_id && patient.zip(other_patient).is_none_or(|(a, b)| a == b)
    }
}
