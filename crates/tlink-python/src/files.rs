//! Documents from and to files.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use pyo3::prelude::*;
use tlink::formats::{self, Format, ReadOptions, WriteOptions, Writer};

use crate::document;
use crate::error::{Error, Result, choice};
use crate::jobs::{self, Inbox, Origin};

/// A document's line, and its warnings. A file that is in no known format has only a warning.
type Read = (Option<Vec<u8>>, Vec<String>);

#[pyclass(module = "tlink._native")]
pub struct Reader {
    inner: Arc<Mutex<formats::Reader>>,
    /// A read that Ctrl-C cut short. Its document is the next to be given.
    pending: Option<Inbox<Result<Option<Read>>>>,
    origin: Origin,
    is_broken: Arc<AtomicBool>,
    /// What concerns the path as a whole.
    #[pyo3(get)]
    warnings: Vec<String>,
}

#[pymethods]
impl Reader {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        py: Python,
        path: PathBuf,
        format: Option<&str>,
        encoding: Option<&str>,
        text_dir: Option<PathBuf>,
        xml_name_regex: Option<&str>,
        offsets: Option<&str>,
        text_column: Option<String>,
        id_column: Option<String>,
        date_column: Option<String>,
        patient_column: Option<String>,
        conditions: Vec<(String, String)>,
        date_order: Option<&str>,
        allow_missing_text: bool,
        quoting: Option<&str>,
        patient_from_folder: bool,
        annotated_only: bool,
    ) -> Result<Self> {
        let mut options = ReadOptions::default();
        options.format = choice("format", format)?;
        options.encoding = choice("encoding", encoding)?.unwrap_or_default();
        options.text_dir = text_dir;
        options.xml_name_regex = choice("xml_name_regex", xml_name_regex)?;
        options.counting = choice("offsets", offsets)?.unwrap_or_default();
        options.columns.text = text_column;
        options.columns.id = id_column;
        options.columns.date = date_column;
        options.columns.patient = patient_column;
        options.row_conditions = conditions;
        options.date_order = choice("date_order", date_order)?;
        options.allow_missing_text = allow_missing_text;
        (options.patient_from_folder, options.annotated_only) = (patient_from_folder, annotated_only);
        options.quoting = choice("quoting", quoting)?;
        let reader = jobs::run(py, None, move || Ok(formats::read(path, &options)?))?;
        let warnings = messages(reader.findings());
        Ok(Self {
            inner: Arc::new(Mutex::new(reader)),
            pending: None,
            origin: Origin::here(),
            is_broken: Arc::default(),
            warnings,
        })
    }

    /// Whether an error has lost more than the one note that it names.
    fn is_broken(&self) -> bool {
        self.is_broken.load(Ordering::Relaxed)
    }

    /// `None` at the end. It can go on after an error, unless it is broken.
    fn read(&mut self, py: Python) -> Result<Option<Read>> {
        self.origin.check()?;
        let (reader, is_broken) = (self.inner.clone(), self.is_broken.clone());
        let next = move || match reader.lock().unwrap_or_else(PoisonError::into_inner).next() {
            None => Ok(None),
            Some(Ok(parsed)) => Ok(Some((Some(document::line(&parsed.document)?), messages(&parsed.findings)))),
            Some(Err(unread @ formats::Error::Unread { .. })) => {
                Ok(Some((None, vec![format!("{unread}; it was passed over")])))
            }
            Some(Err(error)) => {
                is_broken.fetch_or(error.is_fatal(), Ordering::Relaxed);
                Err(error.into())
            }
        };
        let pending = self.pending.take().map_or_else(|| jobs::start(py, None, next), Ok)?;
        let read = self.pending.insert(pending).receive(py)?;
        self.pending = None;
        read
    }
}

/// Writes an iterable of lines, and gives warnings of what the format could not hold.
#[pyfunction]
pub fn write(
    lines: &Bound<PyAny>,
    path: PathBuf,
    format: &str,
    force: bool,
    annotator: String,
    inputs: Vec<PathBuf>,
) -> Result<Vec<String>> {
    formats::output::refuse_overlap(&path, inputs)?;
    if !WriteOptions::is_annotator(&annotator) {
        return Err(Error::value("annotator: expected up to 32 letters, digits, - and _"));
    }
    let (py, mut options) = (lines.py(), WriteOptions::default());
    (options.force, options.annotator) = (force, annotator);
    let format = choice("format", Some(format))?.unwrap_or(Format::Jsonl);
    let mut writer = py.detach(|| Writer::create(path, format, &options))?;
    for line in lines.try_iter()? {
        let line = line?;
        let line: &[u8] = line.extract().map_err(PyErr::from)?;
        py.detach(|| -> Result<()> { Ok(writer.write(&document::parse(line)?)?) })?;
        py.check_signals()?;
    }
    Ok(messages(&py.detach(|| writer.finish())?.losses))
}

fn messages(findings: &[impl ToString]) -> Vec<String> {
    findings.iter().map(ToString::to_string).collect()
}
