//! CSV and TSV, a note in each row.

mod header;

use std::io::{self, Cursor, Read};

use csv::ByteRecord;

use self::header::Header;
pub(crate) use self::header::is_header;
pub use self::header::is_table_of_events;
use crate::dates::Dates;
use crate::decode::{self, Bytes};
use crate::limits::DOCUMENT_BYTES;
use crate::{Encoding, Error, Finding, Parsed, ReadOptions, Result, Severity};

/// How much of a table is searched for its header, and for dates that settle their order.
const PREVIEW_BYTES: u64 = 1 << 18;

/// A row added after the last. The csv crate takes an open quote to end with the file, and then this row is swallowed.
const END: &[u8] = b"\0end of table\0";

/// The notes of one table.
pub(crate) struct Rows {
    /// An empty document with the file's path and stem.
    blank: Parsed,
    encoding: Encoding,
    header: Header,
    /// `None` after the end, or after an error that leaves the place in the file unknown.
    table: Option<csv::Reader<Rationed>>,
    row: ByteRecord,
    /// Notes so far, chosen or not.
    count: usize,
    dates: Dates,
    /// The next item. Reading one ahead lets the last note carry a warning about the rows after it.
    ahead: Option<Result<Parsed>>,
    /// The first line and the number of the rows with no note that have not been reported.
    noteless: Option<(usize, usize)>,
}

impl Rows {
    pub fn open(blank: Parsed, mut input: Bytes, options: &ReadOptions) -> Result<Self> {
        let path = &blank.path;
        let mut preview = Vec::new();
        input.by_ref().take(PREVIEW_BYTES).read_to_end(&mut preview).map_err(Error::io(path))?;
        let cut = preview.len() as u64 == PREVIEW_BYTES;
        if preview.starts_with("\u{feff}".as_bytes()) {
            preview.drain(..3);
        }
        let header = Header::find(&preview, options, path)?;
        let body = preview.split_off(header.end);

        let mut dates = Dates::new(options);
        if let Some(column) = header.date {
            let mut rows: Vec<_> = header::parser(header.separator, &body[..]).into_records().flatten().collect();
            rows.truncate(rows.len().saturating_sub(cut.into()));
            rows.iter().filter_map(|row| row.get(column)).for_each(|date| dates.preview(date));
        }
        let input = Box::new(Cursor::new(body).chain(input).chain(Cursor::new([b"\n", END].concat())));
        let table = Some(header::parser(header.separator, Rationed { input, left: 0 }));
        let (encoding, row) = (options.encoding, ByteRecord::new());
        let mut rows = Self { blank, encoding, header, table, row, count: 0, dates, ahead: None, noteless: None };
        rows.ahead = rows.advance().transpose();
        Ok(rows)
    }

    fn advance(&mut self) -> Result<Option<Parsed>> {
        while let Some(line) = self.next_row()? {
            let Some(last) = (0..self.row.len()).rfind(|&cell| !self.row[cell].trim_ascii().is_empty()) else {
                continue;
            };
            // Exports that were joined end to end repeat the header.
            if self.header.is_repeated_in(&self.row) {
                continue;
            }
            let width = self.header.cells.len();
            let has_note = self.row.get(self.header.text).is_some_and(|note| !note.trim_ascii().is_empty());
            self.count += usize::from(has_note);
            if last >= width {
                let message = format!(
                    "expected {width} cells as in the header, found {}: a cell that holds the separator needs quotes",
                    last + 1
                );
                return Err(Error::invalid(&self.blank.path, line, message));
            } else if !has_note {
                self.noteless.get_or_insert((line, 0)).1 += 1;
            } else if self.header.chooses(&self.row) {
                return self.note(line).map(Some);
            }
        }
        Ok(None)
    }

    /// Reads a row, and gives the line on which it starts.
    fn next_row(&mut self) -> Result<Option<usize>> {
        let Some(mut table) = self.table.take() else { return Ok(None) };
        let path = &self.blank.path;
        let lines_before = self.header.lines + table.position().line() as usize;
        table.get_mut().left = DOCUMENT_BYTES + header::BUFFER_BYTES;
        match table.read_byte_record(&mut self.row) {
            Err(_) if table.get_ref().left == 0 => {
                let limit = DOCUMENT_BYTES >> 20;
                let message = format!("the table is read no further: this row is larger than the limit of {limit} MiB");
                return Err(Error::invalid(path, lines_before, message));
            }
            Err(error) => return Err(Error::io(path)(io::Error::other(format!("after line {lines_before}: {error}")))),
            Ok(more) if !more || self.row.as_slice() == END => return Ok(None),
            Ok(_) => {}
        }
        // The csv crate places a row before the blank lines above it, so count back from its end. It stops at the CR
        // of a CRLF.
        let last = self.header.lines + table.position().line() as usize;
        let first = last - decode::line_breaks(self.row.as_slice());
        if self.row.as_slice().ends_with(END) {
            return Err(Error::invalid(
                path,
                first,
                "a quote opens in this row and never closes: is the file cut short?",
            ));
        }
        self.table = Some(table);
        Ok(Some(first.saturating_sub(usize::from(!self.header.crlf)).max(lines_before)))
    }

    fn note(&mut self, line: usize) -> Result<Parsed> {
        let cell = |column: Option<usize>| {
            let bytes = column.and_then(|column| self.row.get(column)).unwrap_or_default();
            decode::text(bytes, self.encoding, &self.blank.path, line)
        };
        let mut parsed = self.blank.clone();
        parsed.line = Some(line);
        parsed.document.text = cell(Some(self.header.text))?.into();
        parsed.document.patient = Some(cell(self.header.patient)?.trim()).filter(|id| !id.is_empty()).map(String::from);
        let id = cell(self.header.id)?.trim();
        parsed.document.id = if id.is_empty() { format!("{}-{}", parsed.document.id, self.count) } else { id.into() };
        if id.is_empty() && self.header.id.is_some() {
            let message = format!("the id is empty, so the note is called {:?}", parsed.document.id);
            parsed.report_at(Severity::Warning, None, None, message);
        }
        if self.row.len() < self.header.named {
            let message = format!("expected {} cells as in the header, found {}", self.header.named, self.row.len());
            parsed.report_at(Severity::Warning, None, None, message);
        }
        self.dates.set(cell(self.header.date)?, &mut parsed)?;
        Ok(parsed)
    }
}

impl Iterator for Rows {
    type Item = Result<Parsed>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut item = self.ahead.take()?;
        self.ahead = self.advance().transpose();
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

/// Fails once a row has used up its bytes, before the parser has buffered a whole file as one cell.
struct Rationed {
    input: Bytes,
    left: usize,
}

impl Read for Rationed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.left == 0 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let count = self.input.read(buffer)?;
        self.left = self.left.saturating_sub(count);
        Ok(count)
    }
}
