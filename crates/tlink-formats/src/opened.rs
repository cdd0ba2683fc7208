//! A stream whose first line can be looked at before it is read.

use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};
use std::path::{Path, PathBuf};

use crate::decode::{self, Bytes};
use crate::{Encoding, Error, Format, ReadOptions, Result, table};

/// More than any header, and than it takes to see that a line is JSON.
const PEEK_BYTES: u64 = 1 << 16;

/// A file or standard input, unzipped and in UTF-8. Standard input has no name to show its format, and cannot be
/// opened twice.
pub struct Opened {
    pub(crate) path: PathBuf,
    bytes: Chain<Cursor<Vec<u8>>, BufReader<Bytes>>,
}

impl Opened {
    /// Waits for the first line that is not blank.
    pub fn new(path: &Path, encoding: Encoding) -> Result<Self> {
        let (mut rest, mut start) = (BufReader::new(decode::open(path, encoding)?), Vec::new());
        let mut limited = rest.by_ref().take(PEEK_BYTES);
        while limited.read_until(b'\n', &mut start).map_err(Error::io(path))? > 0 && trimmed(&start).is_empty() {}
        Ok(Self { path: path.into(), bytes: Cursor::new(start).chain(rest) })
    }

    /// That line, without a byte-order mark or white space round it.
    pub fn first_line(&self) -> &[u8] {
        trimmed(self.bytes.get_ref().0.get_ref())
    }

    /// The format that the first line shows. A note may start with `[**`, `{\rtf` or the word "Report".
    pub(crate) fn format(&self, options: &ReadOptions) -> Format {
        let line = self.first_line();
        let mut marks = line.iter().filter(|byte| !byte.is_ascii_whitespace());
        match (marks.next(), marks.next()) {
            (Some(b'{'), None | Some(b'"')) | (Some(b'['), None | Some(b'{')) => Format::Jsonl,
            _ if options.columns.text.is_some() || table::is_header(line, options) => Format::Csv,
            _ => Format::Text,
        }
    }
}

impl Read for Opened {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer)
    }
}

fn trimmed(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii()
}
