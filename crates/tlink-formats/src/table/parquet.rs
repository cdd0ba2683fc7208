//! Parquet, read as any other table is. A row's line is its number.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

#[cfg(feature = "parquet")]
use tlink_parquet::Reader;

use super::Row;
use super::split::Cell;
use crate::{Encoding, Error, Result};

/// The mark, and the first byte of what follows it, since a note too can start with "PAR1".
pub(crate) const START: [u8; 5] = *b"PAR1\x15";
/// The rows that are read ahead, as a sample of each column.
const PREVIEW_ROWS: usize = 20;

/// Whether the name or the first bytes of a file show that it is Parquet. Hive gives its files no extension.
pub fn is_parquet(path: &Path) -> bool {
    let mut start = [0; START.len()];
    crate::output::extension(path) == "parquet"
        || path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == START
}

/// The refusal of Parquet that comes through a pipe, or unzipped.
pub(crate) fn not_a_file(path: &Path) -> Error {
    Error::broken(path, None, "Parquet is read from its end, so it cannot be piped or zipped: name its file or folder")
}

/// The rows of one file.
pub(super) struct Parquet {
    path: PathBuf,
    encoding: Encoding,
    reader: Reader,
    /// The rows read so far.
    count: usize,
    pub ahead: VecDeque<Row>,
}

impl Parquet {
    pub fn open(path: &Path, encoding: Encoding) -> Result<Self> {
        if crate::output::is_stream(path) {
            return Err(not_a_file(path));
        }
        let reader = Reader::open(path).map_err(|error| failure(error, path, None))?;
        let mut file = Self { path: path.into(), encoding, reader, count: 0, ahead: VecDeque::new() };
        while file.ahead.len() < PREVIEW_ROWS
            && let Some(row) = file.read()?
        {
            file.ahead.push_back(row);
        }
        Ok(file)
    }

    pub fn header(&self) -> Row {
        let cell = |name: &String| Cell { bytes: name.clone().into_bytes(), is_quoted: true };
        Row { line: 1, cells: self.reader.names().iter().map(cell).collect() }
    }

    pub fn next_row(&mut self) -> Result<Option<Row>> {
        match self.ahead.pop_front() {
            None => self.read(),
            row => Ok(row),
        }
    }

    fn read(&mut self) -> Result<Option<Row>> {
        let line = self.count + 1;
        let Some(cells) = self.reader.next_row().map_err(|error| failure(error, &self.path, Some(line)))? else {
            return Ok(None);
        };
        self.count = line;
        let cells = cells.into_iter().map(|bytes| Cell { bytes: in_utf8(bytes, self.encoding), is_quoted: true });
        Ok(Some(Row { line, cells: cells.collect() }))
    }
}

/// Parquet's strings, and its numbers as text, are UTF-8. So the user's encoding holds only for a cell that is not.
fn in_utf8(bytes: Vec<u8>, encoding: Encoding) -> Vec<u8> {
    if encoding == Encoding::default() || str::from_utf8(&bytes).is_ok() && !bytes.contains(&0) {
        return bytes;
    }
    encoding.0.decode(&bytes).0.into_owned().into_bytes()
}

#[cfg(feature = "parquet")]
fn failure(error: tlink_parquet::Error, path: &Path, line: Option<usize>) -> Error {
    match error {
        tlink_parquet::Error::Io(cause) => Error::io(path)(cause),
        other => Error::broken(path, line, other.to_string()),
    }
}

#[cfg(not(feature = "parquet"))]
fn failure(message: &str, path: &Path, line: Option<usize>) -> Error {
    Error::broken(path, line, message)
}

/// A build without the feature can open no file.
#[cfg(not(feature = "parquet"))]
struct Reader;

#[cfg(not(feature = "parquet"))]
impl Reader {
    fn open(_: &Path) -> Result<Self, &'static str> {
        Err("this is Parquet, and this build lacks the feature `parquet`")
    }

    fn names(&self) -> &[String] {
        &[]
    }

    fn next_row(&mut self) -> Result<Option<Vec<Vec<u8>>>, &'static str> {
        Ok(None)
    }
}
