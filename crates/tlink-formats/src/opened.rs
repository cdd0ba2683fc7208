//! A stream whose first line can be looked at before it is read.

use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};
use std::path::{Path, PathBuf};

use crate::decode::{self, Bytes};
use crate::{Encoding, Error, Format, ReadOptions, Result, columns, table};

/// More than any header, and than it takes to see that a line is JSON.
const PEEK_BYTES: u64 = 1 << 16;

/// The lines in which a header is sought, below a title.
const TITLE_LINES: usize = 20;

/// A file or standard input, unzipped and in UTF-8. Standard input has no name to show its format, and cannot be
/// opened twice.
pub struct Opened {
    pub(crate) path: PathBuf,
    bytes: Chain<Cursor<Vec<u8>>, BufReader<Bytes>>,
}

impl Opened {
    /// Waits for the first line that is not blank.
    pub fn new(path: &Path, encoding: Encoding) -> Result<Self> {
        let bytes = Cursor::new(Vec::new()).chain(BufReader::new(decode::open(path, encoding)?));
        let mut opened = Self { path: path.into(), bytes };
        opened.peek_line()?;
        Ok(opened)
    }

    /// That line, without a byte-order mark or white space round it.
    fn first_line(&self) -> &[u8] {
        trimmed(self.bytes.get_ref().0.get_ref()).split(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii()
    }

    /// The format that the start shows. A note may start with `[**`, `{\rtf` or the word "Report".
    pub(crate) fn format(&mut self, options: &ReadOptions) -> Result<Format> {
        let line = self.first_line();
        let mut marks = line.iter().filter(|byte| !byte.is_ascii_whitespace());
        Ok(match (marks.next().copied(), marks.next().copied()) {
            (Some(b'{'), None | Some(b'"')) | (Some(b'['), None | Some(b'{')) => Format::Jsonl,
            _ if options.columns.text.is_some() || self.is_table(options) => Format::Csv,
            // One bad line must not turn all the others into one note.
            _ if self.peek_line()?.starts_with(b"{\"") => Format::Jsonl,
            _ => Format::Text,
        })
    }

    /// Whether it starts as Parquet does.
    pub(crate) fn is_parquet(&self) -> bool {
        self.bytes.get_ref().0.get_ref().starts_with(&table::parquet::START)
    }

    /// Whether the first line is a header that we know.
    pub(crate) fn is_table(&self, options: &ReadOptions) -> bool {
        table::is_header(self.first_line(), |headings| columns::is_header(headings, &options.columns))
    }

    /// Whether one of the first few lines is the header of a table of events.
    pub fn is_table_of_events(&self) -> bool {
        let (peeked, rest) = self.bytes.get_ref();
        let start = [peeked.get_ref(), rest.buffer()].concat();
        let mut lines = decode::skip_bom(&start).split(|&byte| byte == b'\n' || byte == b'\r').take(TITLE_LINES);
        lines.any(|line| !line.starts_with(b"{") && table::is_header(line, columns::is_table_of_events))
    }

    /// Waits for one more line that is not blank.
    fn peek_line(&mut self) -> Result<&[u8]> {
        let (peeked, rest) = self.bytes.get_mut();
        let (peeked, mut rest) = (peeked.get_mut(), rest.take(PEEK_BYTES));
        let start = peeked.len();
        while rest.read_until(b'\n', peeked).map_err(Error::io(&self.path))? > 0 && trimmed(&peeked[start..]).is_empty()
        {
        }
        Ok(trimmed(&peeked[start..]))
    }
}

impl Read for Opened {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer)
    }
}

fn trimmed(bytes: &[u8]) -> &[u8] {
    decode::skip_bom(bytes).trim_ascii()
}
