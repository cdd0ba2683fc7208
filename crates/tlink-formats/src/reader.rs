//! A path as a stream of documents.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::decode::Bytes;
use crate::discover::{self, Content, Source};
use crate::opened::Opened;
use crate::{Error, Finding, Format, Parsed, ReadOptions, Result, Severity};
use crate::{anafora, brat, decode, json, table, validate, xmi};

/// Files that each thread reads ahead.
const READ_AHEAD: usize = 8;

type Documents = Box<dyn Iterator<Item = Result<Parsed>> + Send>;

/// Reads a file, or a folder and all below it. `-` is standard input.
///
/// This lists the files. They are read as the iterator reaches them. For standard input it waits for the first line,
/// which shows whether it is JSON, a table or one note.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Reader> {
    let path = path.as_ref();
    if path == Path::new("-") && matches!(options.format, None | Some(Format::Jsonl | Format::Csv | Format::Text)) {
        return read_opened(Opened::new(path, options.encoding)?, options);
    }
    let (sources, findings) = discover::sources(path, options)?;
    Ok(Reader {
        options: options.clone(),
        sources: sources.into(),
        open: VecDeque::new(),
        findings,
        unanswered: Some(path.into()),
    })
}

/// Reads a stream whose first line has been looked at.
pub fn read_opened(mut input: Opened, options: &ReadOptions) -> Result<Reader> {
    let (path, format) = (input.path.clone(), options.format.map_or_else(|| input.format(options), Ok)?);
    let documents = open_stream(Parsed::new("stdin", &path, format), Box::new(input), true, options)?;
    Ok(Reader {
        options: options.clone(),
        sources: VecDeque::new(),
        open: [documents].into(),
        findings: Vec::new(),
        unanswered: Some(path),
    })
}

/// The documents under a path, in the order of their paths and then of their lines.
///
/// An error concerns one file, line or row, and the iterator goes on after it.
pub struct Reader {
    options: ReadOptions,
    sources: VecDeque<Source>,
    open: VecDeque<Documents>,
    findings: Vec<Finding>,
    /// The path, until it has given something.
    unanswered: Option<PathBuf>,
}

impl Reader {
    /// What concerns the path as a whole, such as files that are passed over.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The number of documents left, if each has a file to itself. A table or a JSON file can hold any number.
    pub fn remaining(&self) -> Option<usize> {
        let holds_one = |source: &Source| !matches!(source.content, Content::Json { .. } | Content::Table);
        let open: Option<usize> = self.open.iter().map(|documents| documents.size_hint().1).sum();
        open.filter(|_| self.sources.iter().all(holds_one)).map(|open| open + self.sources.len())
    }
}

impl Iterator for Reader {
    type Item = Result<Parsed>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(documents) = self.open.front_mut() {
                if let Some(parsed) = documents.next() {
                    self.unanswered = None;
                    return Some(parsed);
                }
                self.open.pop_front();
            } else if self.sources.is_empty() {
                return self.unanswered.take().map(|path| {
                    Err(Error::NoDocuments { path, hint: ": every file, line or row is empty, or left out by --where" })
                });
            } else {
                // Well under the usual limit on open files, since tables and JSON files stay open.
                let count = self.sources.len().min(READ_AHEAD * rayon::current_num_threads()).min(64);
                let batch: Vec<_> = self.sources.drain(..count).collect();
                let failed = |error| Box::new(std::iter::once(Err(error))) as Documents;
                self.open = batch.into_par_iter().map(|s| open(s, &self.options).unwrap_or_else(failed)).collect();
            }
        }
    }
}

fn open(source: Source, options: &ReadOptions) -> Result<Documents> {
    let (id, Source { path, content, .. }) = (source.id(), source);
    let start = |format| Parsed::new(&id, &path, format);
    let stream = |format, lines| open_stream(start(format), decode::open(&path, options.encoding)?, lines, options);
    let stand_off = |format, text: Option<Box<Path>>| with_text(start(format), text.map(Into::into), options);
    let parsed = match content {
        Content::Refused(error) => return Err(*error),
        Content::Json { lines } => return stream(Format::Jsonl, lines),
        Content::Table => return stream(Format::Csv, false),
        Content::Text => return stream(Format::Text, false),
        Content::Anafora { text } => anafora::read(stand_off(Format::Anafora, text)?, options)?,
        Content::Brat { text } => brat::read(stand_off(Format::Brat, text)?, options)?,
        Content::Xmi => {
            let mut parsed = start(Format::Xmi);
            xmi::read(&decode::xml(&path)?, &mut parsed)?;
            parsed
        }
    };
    Ok(Box::new(std::iter::once(validate::clean(parsed))))
}

/// The documents in JSON, a table or a text, whichever `parsed` names. `lines` promises one JSON document a line.
fn open_stream(mut parsed: Parsed, input: Bytes, lines: bool, options: &ReadOptions) -> Result<Documents> {
    let clean = |parsed: Result<Parsed>| parsed.and_then(validate::clean);
    match parsed.format {
        Format::Jsonl => return Ok(Box::new(json::Documents::new(parsed, input, lines, options).map(clean))),
        Format::Csv => return Ok(Box::new(table::Rows::open(parsed, input, options)?.map(clean))),
        _ => {}
    }
    parsed.document.text = decode::without_bom(&decode::read_from(input, &parsed.path, options.encoding)?).into();
    let is_piped = parsed.path == Path::new("-");
    if parsed.document.text.is_empty() {
        parsed.report_at(Severity::Warning, None, None, "the note is empty");
    } else if options.format.is_none() && parsed.document.text.starts_with("{\"") {
        parsed.report_at(Severity::Warning, None, None, "read as one note: if it is JSON, give --from jsonl");
    } else if options.format.is_none() && is_piped && table::is_header(parsed.document.text.as_bytes(), options) {
        // A note can hold a table headed "Date" and "Notes", so this is not enough to take it for one.
        parsed.report_at(Severity::Warning, None, None, "read as one note: if it is a table, give --from csv");
    }
    Ok(Box::new(std::iter::once(validate::clean(parsed))))
}

/// Adds the text of stand-off annotations. Their tools count a byte-order mark, so it stays.
pub(crate) fn with_text(mut parsed: Parsed, text: Option<PathBuf>, options: &ReadOptions) -> Result<Parsed> {
    match text {
        Some(path) => parsed.document.text = decode::read(&path, options.encoding)?,
        None if options.allow_missing_text => parsed.has_text = false,
        None => return Err(Error::MissingText { path: parsed.path, id: parsed.document.id }),
    }
    Ok(parsed)
}
