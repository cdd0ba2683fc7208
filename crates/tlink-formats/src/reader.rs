//! A path as a stream of documents.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::discover::{self, Content, Source};
use crate::{Error, Finding, Format, Parsed, ReadOptions, Result, Severity};
use crate::{anafora, brat, decode, json, table, validate, xmi};

/// Files that each thread reads ahead.
const READ_AHEAD: usize = 8;

type Documents = Box<dyn Iterator<Item = Result<Parsed>> + Send>;

/// Reads a file, or a folder and all below it. `-` is standard input.
///
/// This lists the files. They are read as the iterator reaches them.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Reader> {
    let path = path.as_ref();
    let (sources, findings) = discover::sources(path, options)?;
    Ok(Reader {
        options: options.clone(),
        sources: sources.into(),
        open: VecDeque::new(),
        findings,
        unanswered: Some(path.into()),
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

fn open(Source { id, path, content }: Source, options: &ReadOptions) -> Result<Documents> {
    let start = |format| Parsed::new(&id, &path, format);
    let clean = |parsed: Result<Parsed>| parsed.and_then(validate::clean);
    let parsed = match content {
        Content::Refused(error) => return Err(error),
        Content::Json { lines } => {
            return Ok(Box::new(json::Documents::open(start(Format::Jsonl), lines, options)?.map(clean)));
        }
        Content::Table => return Ok(Box::new(table::Rows::open(start(Format::Csv), options)?.map(clean))),
        Content::Anafora { text } => anafora::read(with_text(start(Format::Anafora), text, options)?, options)?,
        Content::Brat { text } => brat::read(with_text(start(Format::Brat), text, options)?, options)?,
        Content::Xmi => {
            let mut parsed = start(Format::Xmi);
            xmi::read(&decode::xml(&path)?, &mut parsed)?;
            parsed
        }
        Content::Text => {
            let mut parsed = start(Format::Text);
            parsed.document.text = decode::without_bom(&decode::read(&path, options.encoding)?).into();
            if parsed.document.text.is_empty() {
                parsed.report_at(Severity::Warning, None, None, "the note is empty");
            } else if options.format.is_none() && parsed.document.text.starts_with("{\"") {
                parsed.report_at(Severity::Warning, None, None, "read as one note: if it is JSON, give --from jsonl");
            }
            parsed
        }
    };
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
