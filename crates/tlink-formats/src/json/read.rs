//! Splitting a JSON file into documents.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::value::RawValue;

use super::bundle::{self, Entries};
use super::keys::Keys;
use super::record::{self, Object};
use crate::columns::Field;
use crate::dates::{Dates, Values};
use crate::decode::{self, Bytes};
use crate::limits::DOCUMENT_BYTES;
use crate::{Encoding, Error, Parsed, ReadOptions, Result, Severity};

/// The documents of one file.
pub(crate) struct Documents {
    /// An empty document with the file's path and stem.
    blank: Parsed,
    options: ReadOptions,
    /// `None` after an error that ends the file.
    records: Option<Records>,
    keys: Keys,
    dates: Dates,
    warned_of_keys: bool,
    /// The rest of the notes that a FHIR resource holds, and its line.
    held: (std::vec::IntoIter<Result<String>>, usize),
    #[cfg(feature = "fhir")]
    resources: super::fhir::Resources,
}

impl Documents {
    pub fn new(blank: Parsed, input: Bytes, lines: bool, options: &ReadOptions) -> Self {
        let dates = Dates::new(options, blank.path.is_file().then(|| dates_ahead(&blank.path, lines, options)));
        let records = Some(Records::new(input, &blank.path, lines, options.encoding));
        Self {
            blank,
            options: options.clone(),
            records,
            keys: Keys::default(),
            dates,
            warned_of_keys: false,
            held: (Vec::new().into_iter(), 0),
            #[cfg(feature = "fhir")]
            resources: Default::default(),
        }
    }

    fn advance(&mut self) -> Result<Option<Parsed>> {
        while let Some(records) = &mut self.records {
            let held = self.held.0.next().transpose()?.map(|json| Record { json, line: self.held.1, is_alone: true });
            let is_held = held.is_some();
            let Some(Record { json, line, is_alone }) = (if is_held { held } else { records.advance()? }) else {
                self.records = None;
                #[cfg(feature = "fhir")]
                self.resources.finish(&self.blank.path);
                return self.keys.finish(&self.blank.path, &self.options).map(|()| None);
            };
            let mut parsed = self.blank.clone();
            parsed.line = Some(line);
            if !is_alone {
                parsed.document.id = format!("{}-{}", parsed.document.id, records.count);
            }
            let mut object = Object::parse(&json).map_err(|error| records.syntax(&error, line))?;
            #[cfg(feature = "fhir")]
            if let Some(notes) = self.resources.notes(&object, &json, line, &self.blank, &self.options.columns) {
                self.held = (notes.into_iter(), line);
                continue;
            }
            if object.0.len() == 2 && ["id", "error"].iter().all(|key| object.0.contains_key(*key)) {
                tracing::warn!("{}: this line is the answer to a note that extract passed over", parsed.place());
                continue;
            }
            if !self.keys.apply(&mut object, &mut parsed, &self.options)? {
                continue;
            }
            let id = object.scalar(Field::Id.key());
            record::document(&mut object, &mut parsed, &mut self.dates, &self.options)
                .map_err(|error| error.named(&id))?;
            // A `.json` file is usually another tool's, and full of keys that are no concern of ours.
            if records.lines
                && !is_held
                && !self.warned_of_keys
                && let Some(keys) = object.unread(&self.options.kept)
            {
                self.warned_of_keys = true;
                let message = format!("unknown keys are not read, here or below: {keys}");
                parsed.report_at(Severity::Warning, None, None, message);
            }
            return Ok(Some(parsed));
        }
        Ok(None)
    }
}

impl Iterator for Documents {
    type Item = Result<Parsed>;

    fn next(&mut self) -> Option<Self::Item> {
        self.advance().inspect_err(|error| drop(self.records.take_if(|_| error.is_fatal()))).transpose()
    }
}

/// The dates of a file, from a second reading of it.
fn dates_ahead(path: &Path, lines: bool, options: &ReadOptions) -> Values {
    let (path, ReadOptions { encoding, columns, .. }) = (path.to_owned(), options.clone());
    let reopen = move || Some(Records::new(decode::open(&path, encoding).ok()?, &path, lines, encoding));
    let all = |mut records: Records| std::iter::from_fn(move || records.advance().transpose()).flatten();
    let date = move |record: Record| {
        let object = Object::parse(&record.json).ok()?;
        Some(object.scalar(&object.key_of(Field::Date, &columns)?))
    };
    Box::new(std::iter::once_with(reopen).flatten().flat_map(all).filter_map(date))
}

/// One JSON value of a file.
struct Record {
    json: String,
    line: usize,
    /// Whether the file holds no other.
    is_alone: bool,
}

/// The values of one file, however they are laid out in it.
struct Records {
    path: PathBuf,
    encoding: Encoding,
    /// `None` after the end, or after an error that leaves the place in the file unknown.
    input: Option<BufReader<Bytes>>,
    /// Whether the name promises one value a line.
    lines: bool,
    /// Lines read so far.
    line: usize,
    /// Values given so far.
    count: usize,
    /// The rest of an array: each value with its line.
    array: std::vec::IntoIter<(usize, String)>,
    /// The rest of a Bundle that is past the limit for one value. It has the input meanwhile.
    entries: Option<Entries>,
}

impl Records {
    fn new(input: Bytes, path: &Path, lines: bool, encoding: Encoding) -> Self {
        let (input, array) = (Some(BufReader::with_capacity(1 << 16, input)), Vec::new().into_iter());
        Self { path: path.into(), encoding, input, lines, line: 0, count: 0, array, entries: None }
    }

    fn give(&mut self, json: String, line: usize, is_alone: bool) -> Result<Option<Record>> {
        self.count += 1;
        Ok(Some(Record { json, line, is_alone }))
    }

    fn advance(&mut self) -> Result<Option<Record>> {
        loop {
            if let Some((line, json)) = self.array.next() {
                return self.give(json, line, false);
            }
            if let Some(mut entries) = self.entries.take() {
                if let Some((line, entry)) = entries.advance(&self.path)? {
                    self.entries = Some(entries);
                    let entry = decode::text(&entry, self.encoding, &self.path, line)?;
                    return self.give(format!(r#"{{"resourceType":"Bundle","entry":[{entry}]}}"#), line, false);
                }
                (self.line, self.input) = (entries.line - 1, Some(entries.input));
            }
            let Some(mut input) = self.input.take() else { return Ok(None) };
            let (path, mut bytes) = (&self.path, Vec::new());
            let mut limited = input.by_ref().take(DOCUMENT_BYTES as u64 + 1);
            if limited.read_until(b'\n', &mut bytes).map_err(Error::io(path))? == 0 {
                return Ok(None);
            }
            self.line += 1;
            // Files that were joined end to end have a mark on each one's first line.
            let start = decode::skip_bom(&bytes).trim_ascii();
            let indented = start == b"{" || start.starts_with(b"[") || !(self.lines || start.ends_with(b"}"));
            let whole = self.count == 0 && !start.is_empty() && indented;
            if whole {
                limited.read_to_end(&mut bytes).map_err(Error::io(path))?;
            }
            if bytes.len() > DOCUMENT_BYTES && bundle::is_bundle(&bytes) {
                self.entries = Some(Entries::new(bytes, input, self.line));
                continue;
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
            // What spoils a whole array, or every line, loses any number of notes.
            decode::refuse_utf16(&bytes, path, self.line).map_err(Error::fatal)?;
            let json = decode::text(&bytes, self.encoding, path, self.line);
            let json = decode::without_bom(json.map_err(|error| if whole { error.fatal() } else { error })?);
            if whole {
                let mut values = self.split(json).map_err(Error::fatal)?;
                if let [(line, json)] = &mut values[..] {
                    return self.give(std::mem::take(json), *line, true);
                }
                self.array = values.into_iter();
            } else if !json.trim().is_empty() {
                return self.give(json.trim_end().into(), self.line, alone);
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

    fn syntax(&self, error: &serde_json::Error, first_line: usize) -> Error {
        // serde quotes a value of the wrong type, but never one with bad syntax.
        let message = if error.is_data() {
            "expected a JSON object with a \"text\"".into()
        } else {
            let message = error.to_string();
            let cause = message.split(" at line ").next().unwrap_or_default();
            format!("not valid JSON: {cause} at column {}", error.column())
        };
        Error::invalid(&self.path, first_line + error.line().saturating_sub(1), message)
    }
}
