//! A table with a note in each row, or in each run of rows.

mod layout;
mod pieces;

use tlink_document::clinical::is_missing;

use self::layout::Layout;
use self::pieces::Pieces;
use crate::dates::{Dates, Values};
use crate::decode::{self, Bytes};
use crate::table::{Row, Table};
use crate::{Finding, Parsed, ReadOptions, Result, Severity};

/// The notes of one table.
pub(crate) struct Rows {
    /// An empty document with the file's path and stem.
    blank: Parsed,
    options: ReadOptions,
    table: Table,
    layout: Layout,
    /// The next row. A row is used only once the one below it is sound, since that may be the rest of its note.
    next: Option<Row>,
    pieces: Pieces,
    /// Notes so far, chosen or not.
    count: usize,
    dates: Dates,
    /// The next item. Reading one ahead lets the last note carry a warning about the rows after it.
    ahead: Option<Result<Parsed>>,
    /// The first line and the number of the rows with no note that have not been reported.
    noteless: Option<(usize, usize)>,
}

impl Rows {
    /// With no `input`, it opens the file that `blank` names.
    pub fn open(blank: Parsed, input: Option<Bytes>, options: &ReadOptions) -> Result<Self> {
        let (mut table, layout) = Layout::open(input, &blank.path, options)?;
        let dates = Dates::new(options, layout.date.map(|column| dates_ahead(&table, column, &blank, options)));
        let next = table.next_row()?;
        next.iter().try_for_each(|row| table.check_row(row, None))?;
        let (options, pieces) = (options.clone(), Pieces::default());
        let mut rows =
            Self { blank, options, table, layout, next, pieces, count: 0, dates, ahead: None, noteless: None };
        rows.ahead = rows.advance().transpose();
        Ok(rows)
    }

    fn next_row(&mut self) -> Result<Option<Row>> {
        let Some(row) = self.next.take() else { return Ok(None) };
        let below = self.table.next_row()?;
        below.iter().try_for_each(|below| self.table.check_row(below, Some(&row)))?;
        self.next = below;
        Ok(Some(row))
    }

    fn advance(&mut self) -> Result<Option<Parsed>> {
        while let Some(first) = self.next_row()? {
            let (mut parsed, mut rows) = (self.blank.clone(), vec![first]);
            parsed.line = Some(rows[0].line);
            let mut bytes = rows[0].bytes(self.layout.text).len();
            while self.next.as_ref().is_some_and(|next| self.layout.is_one_note(&rows[0], next)) {
                rows.extend(self.next_row()?);
                bytes += rows[rows.len() - 1].bytes(self.layout.text).len() + 1;
                pieces::check_size(bytes, &parsed)?;
            }
            let text = self.pieces.join(&rows, &self.layout, &mut parsed)?;
            if str::from_utf8(&text).is_ok_and(|text| matches!(text.trim(), "" | "NULL" | "\\N")) {
                self.noteless.get_or_insert((rows[0].line, 0)).1 += 1;
                continue;
            }
            self.count += 1;
            if rows.iter().any(|row| self.layout.chooses(row)) {
                let id = self.layout.key(&rows[0])[0].and_then(|id| str::from_utf8(id).ok()).unwrap_or_default();
                return self.describe(parsed, &text, &rows).map(Some).map_err(|error| error.named(id));
            }
        }
        Ok(None)
    }

    /// Gives the note its text, and its id, patient, date and kept cells, which may stand on only one of its rows.
    fn describe(&mut self, mut parsed: Parsed, text: &[u8], rows: &[Row]) -> Result<Parsed> {
        parsed.document.text = decode::text(text, self.options.encoding, &parsed.path, rows[0].line)?.into();
        let cell = |column: Option<usize>| {
            let cells = rows.iter().filter_map(|row| Some(self.table.text(row, column?).map(str::trim)));
            cells.into_iter().find(|cell| !cell.as_ref().is_ok_and(|cell| is_missing(cell))).transpose()
        };
        parsed.document.patient = cell(self.layout.patient)?.map(String::from);
        for (name, &column) in self.options.kept.iter().zip(&self.layout.kept) {
            // "None" or "NA" may well be a value here.
            let own = cell(Some(column))?.map_or_else(|| self.table.text(&rows[0], column).map(str::trim), Ok)?;
            parsed.document.kept.insert(name.clone(), own.into());
        }
        match cell(self.layout.id)? {
            Some(id) => parsed.document.id = id.into(),
            None => {
                parsed.document.id = format!("{}-{}", parsed.document.id, self.count);
                if self.layout.id.is_some() {
                    let message = format!("the id is empty, so the note is called {:?}", parsed.document.id);
                    parsed.report_at(Severity::Warning, None, None, message);
                }
            }
        }
        self.dates.set(cell(self.layout.date)?.unwrap_or_default(), &mut parsed)?;
        Ok(parsed)
    }
}

/// The dates of the whole table if it is a file, which can be read again, and otherwise those that have been read ahead.
fn dates_ahead(table: &Table, column: usize, blank: &Parsed, options: &ReadOptions) -> Values {
    let date = move |row: Row| String::from_utf8_lossy(row.bytes(column)).into_owned();
    if !blank.path.is_file() {
        return Box::new(Vec::from_iter(table.preview().map(date)).into_iter());
    }
    let (path, options) = (blank.path.clone(), options.clone());
    let reopen = move || Layout::open(None, &path, &options).ok();
    let rows = |(mut table, _): (Table, Layout)| std::iter::from_fn(move || table.next_row().ok()?);
    Box::new(std::iter::once_with(reopen).flatten().flat_map(rows).map(date))
}

impl Iterator for Rows {
    type Item = Result<Parsed>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut item = self.ahead.take()?;
        if !item.as_ref().is_err_and(crate::Error::is_fatal) {
            self.ahead = self.advance().transpose();
        }
        if let Ok(parsed) = &mut item
            && let Some((line, count)) = self.noteless.take()
        {
            let message = match count {
                1 => "passed over a row with no note".into(),
                _ => format!("passed over {count} rows with no note, from here on"),
            };
            parsed
                .findings
                .push(Finding { line: Some(line), ..Finding::new(Severity::Warning, &parsed.path, message) });
        }
        Some(item)
    }
}
