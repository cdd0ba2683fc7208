//! Splitting bytes into rows and cells, strictly.
//!
//! The csv crate mends any quoting without a word, which would put one patient's note in another's row.

use std::str::FromStr;

use crate::UnknownName;

/// What a quotation mark means in a table. It parses from `csv`, `backslash` or `none`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quoting {
    /// One that starts a cell opens it, and inside such a cell a mark is doubled.
    #[default]
    Csv,
    /// The same, but a backslash protects a mark, a separator, a line break or a backslash, as Spark and MySQL write.
    Backslash,
    /// It is part of the text.
    None,
}

impl FromStr for Quoting {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        match name.to_ascii_lowercase().as_str() {
            "csv" => Ok(Self::Csv),
            "backslash" => Ok(Self::Backslash),
            "none" => Ok(Self::None),
            _ => Err(UnknownName("csv, backslash or none")),
        }
    }
}

/// How one table is written.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    /// `None` for a table of one column, whose cells need no quotes round their commas.
    pub separator: Option<u8>,
    pub quoting: Quoting,
    /// Whether a carriage return alone ends a row.
    pub ends_at_return: bool,
}

/// One cell, without its quoting.
#[derive(Clone, Default)]
pub(super) struct Cell {
    pub bytes: Vec<u8>,
    pub is_quoted: bool,
}

/// What the bytes start with.
pub(super) enum Split {
    /// A row's cells, and its length with its line break.
    Row(Vec<Cell>, usize),
    /// A row that may go on past these bytes.
    Unfinished,
    /// A row with a quote that never closes.
    OpenQuote,
    /// A row with a quote that closes at this byte, before its cell ends.
    EarlyQuote(usize),
}

impl Dialect {
    /// The first row of `bytes`, which are the rest of the table if `is_all`.
    pub fn split(self, bytes: &[u8], is_all: bool) -> Split {
        let (mut cells, mut at) = (Vec::new(), 0);
        loop {
            // People put a space after a comma, but after a tab it belongs to the text.
            let padding = |from: usize| bytes[from..].iter().take_while(|&&byte| byte == b' ').count();
            let quote = at + if self.separator == Some(b'\t') { 0 } else { padding(at) };
            let is_quoted = self.quoting != Quoting::None && bytes.get(quote) == Some(&b'"');
            let mut cell = Cell { bytes: Vec::new(), is_quoted };
            if is_quoted {
                let Some(end) = self.quoted(bytes, quote + 1, &mut cell.bytes) else {
                    return if is_all { Split::OpenQuote } else { Split::Unfinished };
                };
                at = end + padding(end);
            } else {
                at = self.bare(bytes, at, &mut cell.bytes);
            }
            cells.push(cell);
            match bytes[at..] {
                [] | [b'\r'] if !is_all => return Split::Unfinished,
                [] => return Split::Row(cells, at),
                [b'\r', b'\n', ..] => return Split::Row(cells, at + 2),
                [b'\r' | b'\n', ..] => return Split::Row(cells, at + 1),
                [byte, ..] if Some(byte) == self.separator => at += 1,
                _ => return Split::EarlyQuote(at),
            }
        }
    }

    /// Reads up to the closing quote, and gives the place after it.
    fn quoted(self, bytes: &[u8], mut at: usize, cell: &mut Vec<u8>) -> Option<usize> {
        let escape = if self.quoting == Quoting::Backslash { b'\\' } else { b'"' };
        loop {
            let mark = at + memchr::memchr2(b'"', escape, &bytes[at..])?;
            cell.extend_from_slice(&bytes[at..mark]);
            at = match bytes[mark..] {
                [b'"', b'"', ..] => {
                    cell.push(b'"');
                    mark + 2
                }
                [b'"', ..] => return Some(mark + 1),
                _ => self.unescape(bytes, mark, cell),
            };
        }
    }

    /// Reads up to the end of a cell that has no quotes.
    fn bare(self, bytes: &[u8], mut at: usize, cell: &mut Vec<u8>) -> usize {
        while let Some(&byte) = bytes.get(at) {
            let ends_row = byte == b'\n'
                || (byte == b'\r' && (self.ends_at_return || bytes.get(at + 1).is_none_or(|&next| next == b'\n')));
            if ends_row || Some(byte) == self.separator {
                break;
            } else if byte == b'\\' && self.quoting == Quoting::Backslash {
                at = self.unescape(bytes, at, cell);
            } else {
                cell.push(byte);
                at += 1;
            }
        }
        at
    }

    /// Reads the backslash at `at`. Before anything that needs no protection it stays, as in `\N` or a Windows path.
    fn unescape(self, bytes: &[u8], at: usize, cell: &mut Vec<u8>) -> usize {
        let is_protected = |&&byte: &&u8| matches!(byte, b'"' | b'\\' | b'\n' | b'\r') || Some(byte) == self.separator;
        let protected = bytes.get(at + 1).filter(is_protected);
        cell.push(*protected.unwrap_or(&b'\\'));
        at + 1 + usize::from(protected.is_some())
    }

    /// The number of lines that end within `bytes`.
    pub fn line_breaks(self, bytes: &[u8]) -> usize {
        let lone_returns = memchr::memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
        memchr::memchr_iter(b'\n', bytes).count() + if self.ends_at_return { lone_returns.count() } else { 0 }
    }
}
