//! A FHIR Bundle that is too large to hold, an entry at a time.

use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::decode::{self, Bytes};
use crate::limits::DOCUMENT_BYTES;
use crate::{Error, Result};

/// The key `entry`, as [`Entries::string`] has it.
const ENTRY: &[u8] = b"entry\"";

static BUNDLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""resourceType"\s*:\s*"Bundle""#).expect("the pattern is valid"));

/// Whether these first bytes of a value are a Bundle's, which this build can read.
pub(super) fn is_bundle(start: &[u8]) -> bool {
    cfg!(feature = "fhir")
        && decode::skip_bom(start).trim_ascii_start().starts_with(b"{")
        && BUNDLE.is_match(&start[..start.len().min(1 << 12)])
}

/// Finds where each entry begins and ends. Their syntax is checked when they are parsed.
pub(super) struct Entries {
    /// What is not yet read.
    pub input: BufReader<Bytes>,
    /// The line that has been reached.
    pub line: usize,
    depth: usize,
    /// The start of the latest string of the Bundle's own, with its closing mark.
    string: Vec<u8>,
    is_in_entries: bool,
}

impl Entries {
    /// The Bundle begins with `start`, on `line`.
    pub fn new(start: Vec<u8>, rest: BufReader<Bytes>, line: usize) -> Self {
        let input: Bytes = Box::new(Cursor::new(start).chain(rest));
        Self { input: BufReader::new(input), line, depth: 0, string: Vec::new(), is_in_entries: false }
    }

    /// The next entry with its line, or `None` at the Bundle's end. An entry past the limit is cut just after it.
    pub fn advance(&mut self, path: &Path) -> Result<Option<(usize, Vec<u8>)>> {
        let (mut entry, mut is_in_string, mut is_escaped) = (None::<(usize, Vec<u8>)>, false, false);
        loop {
            let bytes = self.input.fill_buf().map_err(Error::io(path))?;
            if bytes.is_empty() {
                return Err(Error::broken(path, self.line, "not valid JSON: the file ends within the Bundle"));
            }
            let (mut used, mut is_done) = (0, false);
            for &byte in bytes {
                match byte {
                    _ if is_in_string => {
                        if self.depth == 1 && self.string.len() <= ENTRY.len() {
                            self.string.push(byte);
                        }
                        (is_in_string, is_escaped) = (is_escaped || byte != b'"', !is_escaped && byte == b'\\');
                    }
                    b'"' => {
                        is_in_string = true;
                        self.string.clear();
                    }
                    b'{' | b'[' => {
                        if self.depth == 1 {
                            self.is_in_entries = byte == b'[' && self.string == ENTRY;
                        } else if self.depth == 2 && self.is_in_entries {
                            entry = Some((self.line, Vec::new()));
                        }
                        self.depth += 1;
                    }
                    b'}' | b']' => {
                        self.depth = self.depth.saturating_sub(1);
                        is_done = self.depth == 0 || self.depth == 2 && entry.is_some();
                    }
                    _ => {}
                }
                if let Some((_, own)) = &mut entry
                    && own.len() <= DOCUMENT_BYTES
                {
                    own.push(byte);
                }
                (used, self.line) = (used + 1, self.line + usize::from(byte == b'\n'));
                if is_done {
                    break;
                }
            }
            self.input.consume(used);
            if is_done {
                return Ok(entry);
            }
        }
    }
}
