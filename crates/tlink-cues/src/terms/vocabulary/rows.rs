//! A vocabulary's tables, a row at a time.
//!
//! They have up to a hundred million short rows, so this keeps one record where `tlink_formats::table` would make each cell.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};
use std::path::{Path, PathBuf};

use csv::{ByteRecord, Reader, ReaderBuilder, Terminator};
use tlink_formats::Encoding;
use tlink_formats::internal::Opened;
use tlink_formats::table::heading_key;

use crate::{Error, Result};

/// More than the header of a table or of an ontology.
const START_BYTES: u64 = 1 << 16;
/// The lines in which a header is sought, below a title.
const TITLE_LINES: usize = 20;
/// The header of each of OMOP's tables has at least two of these.
const HEADINGS: [&str; 6] =
    ["conceptid", "conceptname", "conceptcode", "conceptsynonymname", "ancestorconceptid", "descendantconceptid"];
const BOM: &[u8] = "\u{feff}".as_bytes();
pub(super) const NOT_UTF8: &str = "not UTF-8 text: save the vocabulary as UTF-8";

/// A file's bytes, unzipped and without a byte-order mark.
pub(super) fn open(path: &Path) -> Result<BufReader<Opened>> {
    let mut input = BufReader::new(Opened::new(path, Encoding::default())?);
    if input.fill_buf().map_err(Error::io(path))?.starts_with(BOM) {
        input.consume(BOM.len());
    }
    Ok(input)
}

/// Enough of a file to show its format.
pub(super) fn start(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    open(path)?.take(START_BYTES).read_to_end(&mut bytes).map_err(Error::io(path))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The first line that says something. Excel may put a hint at the separator above it.
pub(super) fn first_line(start: &str) -> &str {
    start
        .split(['\n', '\r'])
        .find(|line| line.contains(char::is_alphanumeric) && !line.starts_with("sep="))
        .unwrap_or("")
}

/// The byte that ends a line. Excel for the Mac once wrote CR alone.
pub(super) fn line_end(start: &str) -> u8 {
    if start.contains('\r') && !start.contains('\n') { b'\r' } else { b'\n' }
}

/// A table's header, and the number of lines of any title above it.
pub(super) fn header(start: &str) -> (&str, usize) {
    let is_header = |line: &str| keys(line).iter().filter(|key| HEADINGS.contains(&key.as_str())).count() > 1;
    let mut lines = start.split(char::from(line_end(start))).zip(0..TITLE_LINES);
    lines.find(|own| is_header(own.0)).unwrap_or((first_line(start), 0))
}

/// The key of each heading.
pub(super) fn keys(header: &str) -> Vec<String> {
    header.split(char::from(separator_of(header))).map(heading_key).collect()
}

fn separator_of(header: &str) -> u8 {
    b"\t,;|".iter().copied().find(|own| header.as_bytes().contains(own)).unwrap_or(b',')
}

/// A file and one more line break, so that its last line is counted as the others are.
type Input = Chain<BufReader<Opened>, Cursor<[u8; 1]>>;

pub(super) struct Rows {
    path: PathBuf,
    reader: Reader<Input>,
    record: ByteRecord,
    /// The keys of its headings, if it has any.
    keys: Vec<String>,
    /// The cells that a row must have.
    width: usize,
    has_quotes: bool,
    /// The lines above the header, which the reader has not seen.
    title: usize,
}

impl Rows {
    /// A table with a header. Athena's have tabs and no quoting, though their names hold quotes.
    pub fn headed(path: &Path) -> Result<Self> {
        let start = start(path)?;
        let (line, title) = header(&start);
        let (separator, keys) = (separator_of(line), keys(line));
        let has_quotes = separator != b'\t' || line.contains('"');
        let width = keys.iter().rposition(|key| !key.is_empty()).map_or(0, |last| last + 1);
        let mut rows = Self::new(path, &start, separator, has_quotes, width, title)?;
        rows.keys = keys;
        Ok(rows)
    }

    /// A file in the UMLS's Rich Release Format, with at least `width` cells to a row.
    pub fn rrf(path: &Path, width: usize) -> Result<Self> {
        Self::new(path, &start(path)?, b'|', false, width, 0)
    }

    fn new(path: &Path, start: &str, separator: u8, has_quotes: bool, width: usize, title: usize) -> Result<Self> {
        let (end, mut input) = (line_end(start), open(path)?);
        for _ in 0..title {
            input.skip_until(end).map_err(Error::io(path))?;
        }
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(separator).quoting(has_quotes);
        let reader = builder.terminator(Terminator::Any(end)).from_reader(input.chain(Cursor::new([end])));
        Ok(Self { path: path.into(), reader, record: ByteRecord::new(), keys: Vec::new(), width, has_quotes, title })
    }

    /// The place of a column, if it has it.
    pub fn find(&self, heading: &str) -> Option<usize> {
        let wanted = heading_key(heading);
        self.keys.iter().position(|key| *key == wanted)
    }

    /// The place of a column that it must have.
    pub fn column(&self, heading: &str) -> Result<usize> {
        self.find(heading)
            .ok_or_else(|| Error::invalid(&self.path, self.title + 1, format!("the header lacks the column {heading}")))
    }

    /// Moves to the next row that is neither empty nor a header, and says whether there was one.
    pub fn advance(&mut self) -> Result<bool> {
        let fault = |error: csv::Error| Error::io(&self.path)(io::Error::from(error));
        while self.reader.read_byte_record(&mut self.record).map_err(fault)? {
            let is_blank = |cell: &[u8]| cell.iter().all(|byte| byte.is_ascii_whitespace() || *byte == 0x1a);
            if self.record.iter().all(is_blank) || self.record.as_slice().starts_with(b"sep=") || self.is_header() {
                continue;
            }
            let is_long = !self.keys.is_empty() && !self.record.iter().skip(self.width).all(is_blank);
            if is_long || self.record.len() < self.width {
                let (width, found) = (self.width, self.record.len());
                return Err(self.invalid(format!(
                    "expected {width} cells, found {found}: the file is cut short, or its quoting is broken"
                )));
            } else if self.has_quotes && self.record.as_slice().contains(&b'\n') {
                return Err(self.invalid("a cell goes on past the end of its line: a quote is left open"));
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// Exports that were joined end to end have the header again.
    fn is_header(&self) -> bool {
        let is_same = |(cell, key): (&[u8], &String)| {
            cell.iter().filter(|byte| byte.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase).eq(key.bytes())
        };
        !self.keys.is_empty() && self.record.iter().zip(&self.keys).all(is_same)
    }

    /// A cell, trimmed.
    pub fn text(&self, column: usize) -> Result<&str> {
        let cell = self.record.get(column).unwrap_or_default();
        str::from_utf8(cell).map(str::trim).map_err(|_| self.invalid(NOT_UTF8))
    }

    /// A cell of a column that a table may lack.
    pub fn optional(&self, column: Option<usize>) -> Result<&str> {
        column.map_or(Ok(""), |column| self.text(column))
    }

    /// A name. Saved again with tabs, a table has quotes round only the names that hold one.
    pub fn name(&self, column: usize) -> Result<Cow<'_, str>> {
        let name = self.text(column)?;
        let inner = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let quoted = inner.filter(|inner| !self.has_quotes && !inner.replace("\"\"", "").contains('"'));
        Ok(quoted.map_or(Cow::Borrowed(name), |inner| Cow::Owned(inner.replace("\"\"", "\""))))
    }

    /// A concept's number. pandas writes `4.0`.
    pub fn id(&self, column: usize) -> Result<i64> {
        let cell = self.text(column)?;
        let number = cell.strip_suffix(".0").unwrap_or(cell).parse();
        number.map_err(|_| self.invalid(format!("expected a concept's number in cell {}", column + 1)))
    }

    /// A concept's code in this vocabulary, which a spreadsheet or pandas may have taken for a number.
    pub fn code(&self, column: usize, vocabulary: &str) -> Result<&str> {
        let code = self.text(column)?;
        if code.contains("E+") && code.replace(',', ".").parse::<f64>().is_ok() {
            return Err(self.invalid("a spreadsheet has rounded the code: export the table again, with codes as text"));
        }
        // In ICD-9, 250.0 is not 250.
        let is_whole = ["SNOMED", "RxNorm"].iter().any(|own| own.eq_ignore_ascii_case(vocabulary));
        Ok(code.strip_suffix(".0").filter(|_| is_whole).unwrap_or(code))
    }

    fn invalid(&self, message: impl Into<String>) -> Error {
        // A record's position is before any empty lines above it, and the reader's is after its line breaks.
        let within = self.record.as_slice().iter().filter(|&&byte| byte == b'\n').count() as u64;
        let first = self.record.position().map_or(1, csv::Position::line);
        let line = first.max(self.reader.position().line().saturating_sub(within + 1));
        Error::invalid(&self.path, self.title + line as usize, message)
    }
}
