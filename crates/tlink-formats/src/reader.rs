//! A path as a stream of documents.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::decode::Bytes;
use crate::discover::{self, Content, Source};
use crate::names::{Distinct, fingerprint};
use crate::opened::Opened;
use crate::{Error, Finding, Format, Parsed, ReadOptions, Result, Severity};
use crate::{anafora, brat, columns, decode, json, rows, table, validate, xmi};

/// Files that each thread reads ahead.
const READ_AHEAD: usize = 8;

/// The lines of a text in which a header, below a title, earns a warning.
const TITLE_LINES: usize = 5;

type Documents = Box<dyn Iterator<Item = Result<Parsed>> + Send>;

/// Reads a file, or a folder and all below it. `-` is standard input.
///
/// This lists the files. They are read as the iterator reaches them. For standard input it waits for the first line,
/// which shows whether it is JSON, a table or one note.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Reader> {
    let path = path.as_ref();
    if path == Path::new("-") && !matches!(options.format, Some(Format::Anafora | Format::Brat | Format::Xmi)) {
        return read_opened(Opened::new(path, options.encoding)?, options);
    }
    let (sources, findings) = discover::sources(path, options)?;
    let has_folders = sources.iter().any(|source| source.path.parent() != Some(path));
    Ok(Reader { sources: sources.into(), findings, has_folders, ..Reader::new(path, options) })
}

/// Reads a stream whose first line has been looked at.
pub fn read_opened(mut input: Opened, options: &ReadOptions) -> Result<Reader> {
    if input.is_parquet() || options.format == Some(Format::Parquet) {
        return Err(table::parquet::not_a_file(&input.path));
    }
    let (path, format) = (input.path.clone(), options.format.map_or_else(|| input.format(options), Ok)?);
    if options.patient_from_folder {
        return Err(Error::invalid(&path, None, "a stream is in no folder, so --patient-from-folder cannot apply"));
    }
    let documents = open_stream(Parsed::new("stdin", &path, format), Box::new(input), true, options)?;
    Ok(Reader { open: [documents].into(), ..Reader::new(&path, options) })
}

/// The documents under a path, in the order of their paths and then of their lines.
///
/// An error concerns one file, line or row, and the iterator goes on after it. After one that [is
/// fatal](Error::is_fatal), it goes on with the next file.
pub struct Reader {
    path: PathBuf,
    options: ReadOptions,
    sources: VecDeque<Source>,
    open: VecDeque<Documents>,
    findings: Vec<Finding>,
    /// Whether any file lies deeper than the path itself.
    has_folders: bool,
    /// The ids of the notes that name no patient.
    ids: Distinct,
    has_renamed: bool,
    /// Whether it has given anything, and whether it has given a note that came from columns or keys.
    has_answered: bool,
    has_columns: bool,
    /// The columns to keep that no note has had. JSON leaves out a key whose value is missing.
    unseen: Vec<String>,
    bad_id: Option<String>,
}

impl Reader {
    fn new(path: &Path, options: &ReadOptions) -> Self {
        let (sources, open, findings, ids) = Default::default();
        let [has_folders, has_renamed, has_answered, has_columns] = [false; 4];
        Self {
            path: path.into(),
            options: options.clone(),
            sources,
            open,
            findings,
            has_folders,
            ids,
            has_renamed,
            has_answered,
            has_columns,
            unseen: options.kept.clone(),
            bad_id: None,
        }
    }

    /// After an error, the id of its note, if that could be read. No message has it, since in a damaged table an id
    /// may be words of a note.
    pub fn bad_id(&self) -> Option<&str> {
        self.bad_id.as_deref()
    }

    /// Sees to it that the note will be taken for no other patient's.
    fn identify(&mut self, mut parsed: Parsed) -> Parsed {
        self.has_columns |= matches!(parsed.format, Format::Csv | Format::Jsonl | Format::Parquet);
        self.unseen.retain(|name| !parsed.document.kept.contains_key(name));
        if self.options.patient_from_folder && parsed.document.patient.is_none() {
            let below = parsed.path.parent().and_then(|folder| folder.strip_prefix(&self.path).ok()?.iter().next());
            parsed.document.patient = match below {
                Some(folder) => Some(folder.to_string_lossy().into()),
                None if self.has_folders && self.path.is_dir() => None,
                None => Some(discover::folder_name(discover::folder_of(&parsed.path))),
            };
        }
        if parsed.document.patient.is_none()
            && !(self.options.keep_ids || self.options.annotated_only || self.options.every_annotation_file)
        {
            let id = self.ids.claim(&parsed.document.id, |id| fingerprint(id));
            if id != parsed.document.id && !std::mem::replace(&mut self.has_renamed, true) {
                let message = "a note that names no patient has an earlier one's id, so it gets a suffix such as -2, as \
                               any more will";
                parsed.report_at(Severity::Warning, None, None, message);
            }
            parsed.document.id = id;
        }
        parsed
    }

    /// What is left to say once every file has been read.
    fn last_word(&mut self) -> Option<Error> {
        let has_flags = self.options.columns.names_any() || self.options.quoting.is_some();
        let (has_answered, has_columns) = (self.has_answered, self.has_columns);
        (self.has_answered, self.has_columns) = (true, true);
        let unseen = std::mem::take(&mut self.unseen);
        if !has_answered {
            let hint = ": every file, line or row is empty, or left out by --where";
            return Some(Error::NoDocuments { path: self.path.clone(), hint });
        } else if let Some(name) = unseen.first() {
            return Some(Error::broken(&self.path, None, format!("no note has {name:?}, which --keep names")));
        }
        let message = "no note came from a table or from JSON, so --quoting and the names of columns cannot apply";
        (has_flags && !has_columns && !self.options.annotated_only).then(|| Error::broken(&self.path, None, message))
    }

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
        self.bad_id = None;
        loop {
            if let Some(documents) = self.open.front_mut() {
                if let Some(parsed) = documents.next() {
                    self.has_answered = true;
                    self.has_columns |= parsed.is_err();
                    return Some(match parsed {
                        Ok(parsed) => Ok(self.identify(parsed)),
                        Err(Error::Named { id, fault }) => {
                            self.bad_id = Some(id);
                            Err(*fault)
                        }
                        Err(error) => Err(error),
                    });
                }
                self.open.pop_front();
            } else if self.sources.is_empty() {
                return self.last_word().map(Err);
            } else {
                // Well under the usual limit on open files, since tables and JSON files stay open.
                let count = self.sources.len().min(READ_AHEAD * rayon::current_num_threads()).min(64);
                let batch: Vec<_> = self.sources.drain(..count).collect();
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
        Content::Table if table::is_parquet(&path) => return Ok(open_parquet(start(Format::Parquet), options)),
        Content::Table => return stream(Format::Csv, false),
        Content::Text => {
            let input = Opened::new(&path, options.encoding)?;
            if options.format.is_none() && input.is_parquet() {
                // A named pipe cannot be opened again.
                let documents = path.is_file().then(|| open_parquet(start(Format::Parquet), options));
                return documents.ok_or_else(|| table::parquet::not_a_file(&path));
            }
            let format = if options.format.is_none() && input.is_table(options) { Format::Csv } else { Format::Text };
            return open_stream(start(format), Box::new(input), false, options);
        }
        _ if needs_columns(options) && !options.annotated_only => return Err(without_columns(&path, options)),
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

fn failed(error: Error) -> Documents {
    Box::new(std::iter::once(Err(error)))
}

/// The file is opened only when its turn comes, since a page of each of its columns is then in memory.
fn open_parquet(blank: Parsed, options: &ReadOptions) -> Documents {
    let options = options.clone();
    let open = move || -> Documents {
        match rows::Rows::open(blank, None, &options) {
            Ok(rows) => Box::new(rows.map(|parsed| parsed.and_then(validate::clean))),
            Err(error) => failed(error),
        }
    };
    Box::new(std::iter::once_with(open).flatten())
}

/// The documents in JSON, a table or a text, whichever `parsed` names. `lines` promises one JSON document a line.
fn open_stream(mut parsed: Parsed, input: Bytes, lines: bool, options: &ReadOptions) -> Result<Documents> {
    let clean = |parsed: Result<Parsed>| parsed.and_then(validate::clean);
    match parsed.format {
        Format::Jsonl => return Ok(Box::new(json::Documents::new(parsed, input, lines, options).map(clean))),
        Format::Csv => return Ok(Box::new(rows::Rows::open(parsed, Some(input), options)?.map(clean))),
        _ if needs_columns(options) => return Err(without_columns(&parsed.path, options)),
        _ => {}
    }
    parsed.document.text = decode::without_bom(&decode::read_from(input, &parsed.path, options.encoding)?).into();
    let is_header =
        |line: &str| table::is_header(line.as_bytes(), |headings| columns::is_header(headings, &options.columns));
    if parsed.document.text.is_empty() {
        parsed.report_at(Severity::Warning, None, None, "the note is empty");
    } else if options.format.is_none() && parsed.document.text.starts_with("{\"") {
        parsed.report_at(Severity::Warning, None, None, "read as one note: if it is JSON, give --from jsonl");
    } else if options.format.is_none() && parsed.document.text.lines().take(TITLE_LINES).any(is_header) {
        // A note can hold a table headed "Date" and "Notes", so this is not enough to take it for one.
        parsed.report_at(Severity::Warning, None, None, "read as one note: if it is a table, give --from csv");
    }
    Ok(Box::new(std::iter::once(validate::clean(parsed))))
}

fn needs_columns(options: &ReadOptions) -> bool {
    !options.row_conditions.is_empty() || !options.kept.is_empty()
}

fn without_columns(path: &Path, options: &ReadOptions) -> Error {
    let flag = if options.kept.is_empty() { "--where" } else { "--keep" };
    let message = format!("this is neither a table nor JSON, so {flag} cannot apply: choose files with --from");
    Error::broken(path, None, message)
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
