//! Splitting a JSON file into documents.

use std::io::{BufRead, BufReader, Read};

use serde_json::value::RawValue;

use super::record::{self, Object};
use crate::dates::Dates;
use crate::decode::{self, Bytes};
use crate::limits::DOCUMENT_BYTES;
use crate::{Error, Parsed, ReadOptions, Result, Severity};

/// The documents of one file.
pub(crate) struct Documents {
    /// An empty document with the file's path and stem.
    blank: Parsed,
    options: ReadOptions,
    /// `None` after the end, or after an error that leaves the place in the file unknown.
    input: Option<BufReader<Bytes>>,
    /// Whether the name promises one document a line.
    lines: bool,
    /// Lines read so far.
    line: usize,
    /// Documents given so far.
    count: usize,
    /// The rest of an array: each document with its line.
    array: std::vec::IntoIter<(usize, String)>,
    dates: Dates,
    warned_of_keys: bool,
}

impl Documents {
    pub fn new(blank: Parsed, input: Bytes, lines: bool, options: &ReadOptions) -> Self {
        Self {
            input: Some(BufReader::with_capacity(1 << 16, input)),
            blank,
            options: options.clone(),
            lines,
            line: 0,
            count: 0,
            array: Vec::new().into_iter(),
            dates: Dates::new(options),
            warned_of_keys: false,
        }
    }

    fn advance(&mut self) -> Result<Option<Parsed>> {
        loop {
            if let Some((line, json)) = self.array.next() {
                return self.document(&json, line, false).map(Some);
            }
            let Some(mut input) = self.input.take() else { return Ok(None) };
            let (path, mut bytes) = (&self.blank.path, Vec::new());
            let mut limited = input.by_ref().take(DOCUMENT_BYTES as u64 + 1);
            if limited.read_until(b'\n', &mut bytes).map_err(Error::io(path))? == 0 {
                return Ok(None);
            }
            self.line += 1;
            // Files that were joined end to end have a mark on each one's first line.
            let start = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
            let indented = start == b"{" || start.starts_with(b"[") || !(self.lines || start.ends_with(b"}"));
            let whole = self.count == 0 && !start.is_empty() && indented;
            if whole {
                limited.read_to_end(&mut bytes).map_err(Error::io(path))?;
            }
            let alone = whole
                || (self.count == 0
                    && !self.lines
                    && input.fill_buf().map_err(Error::io(path))?.trim_ascii().is_empty());
            if !whole {
                if bytes.len() > DOCUMENT_BYTES && !bytes.ends_with(b"\n") {
                    input.skip_until(b'\n').map_err(Error::io(path))?;
                }
                self.input = Some(input);
            }
            let json = decode::without_bom(decode::text(&bytes, self.options.encoding, path, self.line)?);
            if whole {
                let mut values = self.split(json)?;
                if let [(line, json)] = &mut values[..] {
                    return self.document(json, *line, true).map(Some);
                }
                self.array = values.into_iter();
            } else if !json.trim().is_empty() {
                return self.document(json.trim_end(), self.line, alone).map(Some);
            }
        }
    }

    /// The values in a whole file, or in the array that it holds, each with its line.
    fn split(&self, json: &str) -> Result<Vec<(usize, String)>> {
        let values: Result<Vec<&RawValue>, _> = if json.trim_start().starts_with('[') {
            serde_json::from_str(json)
        } else {
            serde_json::Deserializer::from_str(json).into_iter().collect()
        };
        let (mut line, mut counted) = (self.line, 0);
        let place = |value: &RawValue| {
            let offset = value.get().as_ptr().addr() - json.as_ptr().addr();
            line += decode::line_breaks(&json.as_bytes()[counted..offset]);
            counted = offset;
            (line, value.get().to_owned())
        };
        Ok(values.map_err(|error| self.syntax(&error, self.line))?.into_iter().map(place).collect())
    }

    fn document(&mut self, json: &str, line: usize, alone: bool) -> Result<Parsed> {
        self.count += 1;
        let mut parsed = self.blank.clone();
        parsed.line = Some(line);
        if !alone {
            parsed.document.id = format!("{}-{}", parsed.document.id, self.count);
        }
        let mut object = Object::parse(json).map_err(|error| self.syntax(&error, line))?;
        record::document(&mut object, &mut parsed, &mut self.dates, &self.options)?;
        let ReadOptions { columns, row_conditions, .. } = &self.options;
        let names_columns =
            [&columns.text, &columns.id, &columns.date, &columns.patient].iter().any(|name| name.is_some());
        if self.count == 1 && (names_columns || !row_conditions.is_empty()) {
            let message =
                "--where and the names of columns apply only to tables: JSON has the keys id, patient, date and text";
            parsed.report_at(Severity::Warning, None, None, message.to_owned());
        }
        // A `.json` file is usually another tool's, and full of keys that are no concern of ours.
        if self.lines
            && !self.warned_of_keys
            && let Some(keys) = object.unread()
        {
            self.warned_of_keys = true;
            parsed.report_at(
                Severity::Warning,
                None,
                None,
                format!("unknown keys are not read, here or below: {keys}"),
            );
        }
        Ok(parsed)
    }

    fn syntax(&self, error: &serde_json::Error, first_line: usize) -> Error {
        // serde quotes a value of the wrong type, but never one with bad syntax.
        let message = if error.is_data() {
            "expected a JSON object with a \"text\"".into()
        } else {
            let message = error.to_string();
            let cause = message.split(" at line ").next().unwrap_or_default();
            format!("not valid JSON: {cause} at column {}", error.column())
        };
        Error::invalid(&self.blank.path, first_line + error.line().saturating_sub(1), message)
    }
}

impl Iterator for Documents {
    type Item = Result<Parsed>;

    fn next(&mut self) -> Option<Self::Item> {
        self.advance().transpose()
    }
}
