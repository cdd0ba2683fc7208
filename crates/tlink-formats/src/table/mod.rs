//! The one reader and the one writer of tables, whether they hold notes, terms or events.
//!
//! Quoting is read strictly, and no message repeats a cell.

pub(crate) mod parquet;
mod shape;
mod split;
mod write;

use std::cmp::Reverse;
use std::io::Read;
use std::path::{Path, PathBuf};

use self::parquet::Parquet;
pub use self::parquet::is_parquet;
use self::shape::Likeness;
pub use self::split::Quoting;
use self::split::{Cell, Dialect, Split};
pub use self::write::{TableWriter, guarded, unguarded};
pub use crate::dates::TypedDates;
use crate::decode::{self, Bytes};
use crate::limits::DOCUMENT_BYTES;
use crate::{Encoding, Error, Result};

/// How much of a table is read at once. The first such part is searched for the header.
const CHUNK_BYTES: usize = 1 << 18;
/// Rows that may stand above the header.
const TITLE_ROWS: usize = 50;
/// In a tie the first wins: a cell holds a comma more often than it holds a tab or a semicolon.
const SEPARATORS: [u8; 4] = *b"\t;,|";

/// A table's rows, one at a time.
pub struct Table {
    path: PathBuf,
    encoding: Encoding,
    dialect: Dialect,
    /// Whether the user has named the quoting, which is then not doubted.
    is_quoting_given: bool,
    /// Whether a person wrote it, so that it is to be mended, and not read by another flag.
    pub is_typed: bool,
    /// Whether a backslash has stood before a quote.
    has_escapes: bool,
    header: Option<Row>,
    /// `None` once it has all been read.
    input: Option<Bytes>,
    buffer: Vec<u8>,
    /// Where the next row starts in the buffer, and on which line.
    at: usize,
    line: usize,
    /// The rows, if they are Parquet's. The buffer is then empty.
    parquet: Option<Box<Parquet>>,
}

/// One row of a [`Table`].
#[derive(Clone)]
pub struct Row {
    /// The line on which it starts, from 1. In Parquet, its number.
    pub line: usize,
    cells: Vec<Cell>,
}

impl Table {
    /// Opens a file, or standard input for `-`, and finds its separator and its header.
    ///
    /// The header is the one of the first rows to whose cells `merit` gives the most. If it gives none any, the table
    /// has no header, and its separator is the one that divides the most rows. In [Parquet](is_parquet), the names
    /// of the columns are the only row that can be the header.
    pub fn open<M: Ord>(
        path: &Path,
        encoding: Encoding,
        quoting: Option<Quoting>,
        merit: impl Fn(&[String]) -> Option<M>,
    ) -> Result<Self> {
        if !is_parquet(path) {
            return Self::new(decode::open(path, encoding)?, path, encoding, quoting, merit);
        }
        let file = Parquet::open(path, encoding)?;
        let header = Some(file.header()).filter(|header| merit(&header.names()).is_some());
        Ok(Self { header, parquet: Some(Box::new(file)), ..Self::empty(path, encoding, Some(Quoting::Csv)) })
    }

    fn empty(path: &Path, encoding: Encoding, quoting: Option<Quoting>) -> Self {
        Self {
            path: path.into(),
            encoding,
            dialect: Dialect { separator: None, quoting: quoting.unwrap_or_default(), ends_at_return: false },
            is_typed: false,
            is_quoting_given: quoting.is_some(),
            has_escapes: false,
            header: None,
            input: None,
            buffer: Vec::new(),
            at: 0,
            line: 1,
            parquet: None,
        }
    }

    /// The same for bytes that are already in UTF-8, if they are sound. `path` and `encoding` are for messages.
    pub fn new<M: Ord>(
        input: Box<dyn Read + Send>,
        path: &Path,
        encoding: Encoding,
        quoting: Option<Quoting>,
        merit: impl Fn(&[String]) -> Option<M>,
    ) -> Result<Self> {
        let mut table = Self { input: Some(input), ..Self::empty(path, encoding, quoting) };
        table.fill()?;
        if table.buffer.starts_with(&parquet::START) {
            return Err(parquet::not_a_file(path));
        }
        decode::refuse_utf16(&table.buffer, path, 1).map_err(Error::fatal)?;
        table.at = table.buffer.len() - decode::skip_bom(&table.buffer).len();
        let first_break = memchr::memchr2(b'\n', b'\r', &table.buffer).map(|at| &table.buffer[at..]);
        table.dialect.ends_at_return = matches!(first_break, Some([b'\r', next, ..]) if *next != b'\n');
        table.find_header(merit);
        Ok(table)
    }

    fn find_header<M: Ord>(&mut self, merit: impl Fn(&[String]) -> Option<M>) {
        let (mut best, mut plainest) = (None::<((M, usize, Reverse<usize>), u8, Row, usize)>, (0, b','));
        for separator in SEPARATORS {
            let dialect = Dialect { separator: Some(separator), ..self.dialect };
            let mut divided = 0;
            for (row, end) in self.preview_as(dialect).take(TITLE_ROWS) {
                divided += usize::from(row.filled() > 1);
                let rank = merit(&row.names()).map(|merit| (merit, row.cells.len(), Reverse(end)));
                if let Some(rank) = rank.filter(|rank| best.as_ref().is_none_or(|(best, ..)| rank > best)) {
                    best = Some((rank, separator, row, end));
                }
            }
            plainest = if divided > plainest.0 { (divided, separator) } else { plainest };
        }
        self.dialect.separator = Some(plainest.1);
        if let Some((_, separator, header, end)) = best {
            self.dialect.separator = Some(separator).filter(|_| header.cells.len() > 1);
            self.line += self.dialect.line_breaks(&self.buffer[self.at..end]);
            (self.at, self.header) = (end, Some(header));
        }
    }

    /// The header, if it has one.
    pub fn header(&self) -> Option<&Row> {
        self.header.as_ref()
    }

    /// The next rows, as far as they have been read ahead. They are still to be given by [`next_row`](Self::next_row).
    pub fn preview(&self) -> impl Iterator<Item = Row> {
        let typed = self.parquet.iter().flat_map(|file| file.ahead.iter().cloned());
        typed.chain(self.preview_as(self.dialect).map(|(row, _)| row))
    }

    /// The rows above the header.
    pub(crate) fn titles(&self) -> Vec<Row> {
        let rows = rows_of(decode::skip_bom(&self.buffer[..self.at]), self.dialect, true, 1).map(|(row, _)| row);
        rows.take_while(|row| self.header.as_ref().is_some_and(|header| row.line < header.line)).collect()
    }

    fn preview_as(&self, dialect: Dialect) -> impl Iterator<Item = (Row, usize)> {
        let rows = rows_of(&self.buffer[self.at..], dialect, self.input.is_none(), self.line);
        rows.map(|(row, end)| (row, self.at + end))
    }

    /// The next row that is neither empty nor the header again, as it is in exports that were joined end to end.
    ///
    /// Every error is [fatal](Error::is_fatal), and no row follows it.
    pub fn next_row(&mut self) -> Result<Option<Row>> {
        if let Some(file) = &mut self.parquet {
            return file.next_row();
        }
        loop {
            match self.split().inspect_err(|_| (self.input, self.at) = (None, self.buffer.len()))? {
                Some(row) if row.is_empty() || self.header.as_ref().is_some_and(|header| row.repeats(header)) => {}
                row => return Ok(row),
            }
        }
    }

    fn split(&mut self) -> Result<Option<Row>> {
        loop {
            let (rest, is_all) = (&self.buffer[self.at..], self.input.is_none());
            let split = self.dialect.split(rest, is_all);
            let raw = &rest[..if let Split::Row(_, end) | Split::EarlyQuote(end) = split { end } else { rest.len() }];
            self.has_escapes |= memchr::memmem::find(raw, b"\\\"").is_some();
            let fault = match split {
                _ if rest.is_empty() && is_all => return Ok(None),
                _ if raw.len() > DOCUMENT_BYTES => {
                    let limit = DOCUMENT_BYTES >> 20;
                    format!(
                        "a quote is left open ({}), or the row is larger than the limit of {limit} MiB",
                        self.advice()
                    )
                }
                Split::Unfinished => {
                    self.fill()?;
                    continue;
                }
                Split::OpenQuote => {
                    format!("a quote opens in this row and never closes: the file is cut short, or {}", self.advice())
                }
                Split::EarlyQuote(_) => {
                    format!("a quote that opens in this row closes in the middle of a cell: {}", self.advice())
                }
                Split::Row(cells, _) if self.holds_rows(raw, &cells) => format!(
                    "a quoted cell takes in what look like the next rows: {}; if they belong to it, give --quoting csv",
                    self.advice()
                ),
                Split::Row(cells, length) => {
                    let line = self.line;
                    (self.at, self.line) = (self.at + length, line + self.dialect.line_breaks(raw));
                    return Ok(Some(Row { line, cells }));
                }
            };
            return Err(Error::broken(&self.path, self.line, fault));
        }
    }

    fn holds_rows(&self, raw: &[u8], cells: &[Cell]) -> bool {
        let separator = self.dialect.separator.filter(|_| !self.is_quoting_given);
        separator.is_some_and(|separator| shape::holds_rows(raw, cells, separator))
    }

    /// The flag that is likeliest to read the table.
    fn advice(&self) -> &'static str {
        match self.dialect.quoting {
            _ if self.is_typed => "put quotes round a cell that holds one, and write that one twice",
            Quoting::Csv if self.has_escapes => "if its quotes are written \\\", give --quoting backslash",
            Quoting::Backslash => "if its backslashes or its quotes are part of the text, give --quoting csv or none",
            Quoting::None => "if its cells are in quotes, give --quoting csv",
            Quoting::Csv => "if its quotes are part of the text, give --quoting none",
        }
    }

    /// Reads at least as much again as is waiting, so that a long row is split only a few times.
    fn fill(&mut self) -> Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.at));
        let wanted = self.buffer.len().min(DOCUMENT_BYTES - self.buffer.len().min(DOCUMENT_BYTES)).max(CHUNK_BYTES);
        if let Some(input) = &mut self.input
            && input.take(wanted as u64).read_to_end(&mut self.buffer).map_err(Error::io(&self.path))? < wanted
        {
            self.input = None;
        }
        Ok(())
    }

    /// Refuses a row that has more or fewer cells than the header, or that reads as the rest of the row `above`.
    pub fn check_row(&self, row: &Row, above: Option<&Row>) -> Result<()> {
        let Some(header) = &self.header else { return Ok(()) };
        let counts = |found| format!("expected {} cells as in the header, found {found}", header.width());
        let fault = if row.width() > header.cells.len() {
            format!("{}: a cell that holds the separator or a line break needs quotes", counts(row.width()))
        } else if row.cells.len() < header.width() {
            format!(
                "{}: a cell that holds a line break needs quotes, or the file is cut short",
                counts(row.cells.len())
            )
        } else if !self.is_quoting_given && above.is_some_and(|above| row.continues(above)) {
            "this line reads as the rest of the row above: a cell that holds a line break needs quotes; if it is a row of \
             its own, give --quoting csv".into()
        } else {
            return Ok(());
        };
        let has_other_quoting = self.has_escapes && self.dialect.quoting == Quoting::Csv
            || self.dialect.quoting == Quoting::None && row.cells.iter().any(|cell| cell.bytes.contains(&b'"'));
        let advice = if has_other_quoting { format!("; {}", self.advice()) } else { String::new() };
        Err(Error::broken(&self.path, row.line, fault + &advice))
    }

    /// The text of a cell, which is empty past the end of the row. The error says that it is not in the encoding.
    pub fn text<'a>(&self, row: &'a Row, column: usize) -> Result<&'a str> {
        decode::text(row.bytes(column), self.encoding, &self.path, row.line)
    }
}

/// The rows in some bytes, each with where it ends. A line that cannot be split is passed over.
fn rows_of(bytes: &[u8], dialect: Dialect, is_all: bool, mut line: usize) -> impl Iterator<Item = (Row, usize)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = bytes.get(at..).filter(|rest| !rest.is_empty())?;
            let (cells, length) = match dialect.split(rest, is_all) {
                Split::Row(cells, length) => (cells, length),
                _ => (Vec::new(), memchr::memchr2(b'\n', b'\r', rest)? + 1),
            };
            let row = Row { line, cells };
            line += dialect.line_breaks(&rest[..length]);
            at += length;
            if !row.is_empty() {
                return Some((row, at));
            }
        }
    })
}

/// Whether one line, divided at some separator, has cells of which `test` holds.
pub(crate) fn is_header(line: &[u8], test: impl Fn(&[String]) -> bool) -> bool {
    let dialect = |separator| Dialect { separator: Some(separator), quoting: Quoting::Csv, ends_at_return: true };
    let first = |separator| rows_of(line, dialect(separator), true, 1).next();
    SEPARATORS
        .into_iter()
        .filter(|separator| line.contains(separator))
        .filter_map(first)
        .any(|(row, _)| test(&row.names()))
}

/// A heading without its letter case, spaces and punctuation. It is empty for what is too long to be one, or holds a
/// separator, as `note;text` does when it is divided at commas.
pub fn heading_key(heading: &str) -> String {
    let is_heading = heading.len() < 200 && !heading.contains(SEPARATORS.map(char::from));
    heading.chars().take_while(|_| is_heading).filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Row {
    /// Its cells as headings: trimmed, and with a mark for any bytes that are not text.
    pub fn names(&self) -> Vec<String> {
        self.cells.iter().map(|cell| String::from_utf8_lossy(decode::skip_bom(&cell.bytes)).trim().into()).collect()
    }

    /// The number of cells up to the last that is not blank.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.bytes.trim_ascii().is_empty()).map_or(0, |last| last + 1)
    }

    /// The number of cells that are not blank.
    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.bytes.trim_ascii().is_empty()).count()
    }

    pub(crate) fn bytes(&self, column: usize) -> &[u8] {
        self.cells.get(column).map_or(&[], |cell| &cell.bytes)
    }

    /// Whether it holds nothing, or only what a database's console draws round its rows: a rule, and "(3 rows)".
    fn is_empty(&self) -> bool {
        let is_rule = |cell: &Cell| cell.bytes.iter().all(|byte| b"-+= \t\r\x1a".contains(byte));
        let is_count = |cell: &[u8]| {
            let count = cell.strip_prefix(b"(").map(|rest| rest.splitn(2, |&byte| byte == b' '));
            count.is_some_and(|mut words| {
                words.next().is_some_and(|number| number.iter().all(u8::is_ascii_digit))
                    && matches!(words.next(), Some(b"row)" | b"rows)" | b"row affected)" | b"rows affected)"))
            })
        };
        self.cells.iter().all(is_rule) || (self.cells.len() == 1 && is_count(self.bytes(0).trim_ascii()))
    }

    fn repeats(&self, header: &Self) -> bool {
        let same = |column| {
            decode::skip_bom(self.bytes(column)).trim_ascii().eq_ignore_ascii_case(header.bytes(column).trim_ascii())
        };
        self.cells.len() > 1 && self.width() == header.width() && (1..self.width()).all(same) && {
            // The mark that starts a second file hides the quote after it.
            same(0)
                || decode::skip_bom(self.bytes(0))
                    .strip_prefix(b"\"")
                    .is_some_and(|rest| rest.starts_with(header.bytes(0)))
        }
    }

    /// Whether it is prose with as many commas as the table has columns, below a last cell that has no quotes.
    fn continues(&self, above: &Self) -> bool {
        let keys = || above.cells.iter().zip(&self.cells).take(above.cells.len() - 1);
        let Likeness { alike, unlike } = Likeness::of(keys().map(|(code, own)| (&code.bytes[..], &own.bytes[..])));
        let is_prose = above
            .cells
            .iter()
            .zip(&self.cells)
            .any(|(old, new)| new.bytes.starts_with(b" ") && !old.bytes.starts_with(b" "))
            || keys().any(|(old, new)| new.bytes.trim_ascii().contains(&b' ') && !old.bytes.contains(&b' '));
        let is_bare = |row: &Self| row.cells.last().is_some_and(|last| !last.is_quoted);
        is_bare(above) && is_bare(self) && self.filled() > 1 && is_prose && alike == 0 && unlike > 0
    }
}
