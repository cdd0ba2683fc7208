//! A model with its rules, for one note or a stream of them.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;

use pyo3::prelude::*;
use tlink::{Cues, DateOrder, Device, Links, Model, Terms, formats};

use crate::document;
use crate::error::{Error, Result, choice};
use crate::jobs::{self, Inbox, Origin};

/// The longest note in which events are sought, as on the command line.
const NOTE_BYTES: usize = 2 << 20;

#[pyclass(frozen, module = "tlink._native")]
pub struct Extractor {
    inner: Arc<tlink::Extractor>,
    /// Whether it has a way to find events in raw text.
    #[pyo3(get)]
    finds_events: bool,
}

#[pymethods]
impl Extractor {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        py: Python,
        folder: Option<PathBuf>,
        no_model: bool,
        terms_file: Option<PathBuf>,
        terms: Vec<(String, String)>,
        cues: Vec<PathBuf>,
        date_order: Option<&str>,
        threshold: Option<f64>,
        links: &str,
        threads: Option<usize>,
    ) -> Result<Self> {
        let order = match choice("date_order", date_order)? {
            Some(formats::DateOrder::DayFirst) => DateOrder::DayFirst,
            _ => DateOrder::MonthFirst,
        };
        let links = match links.to_ascii_lowercase().as_str() {
            "predicted" => Links::Predicted,
            "minimal" => Links::Minimal,
            "closure" => Links::Closure,
            _ => return Err(Error::value("links: expected predicted, minimal or closure")),
        };
        if threshold.is_some_and(|threshold| !(0.0..=1.0).contains(&threshold)) {
            return Err(Error::value("threshold: expected a number from 0 to 1"));
        }
        jobs::run(py, threads, move || {
            let has_terms = terms_file.is_some() || !terms.is_empty();
            let terms = terms_file.map_or_else(|| Ok(Terms::from_iter(terms)), Terms::read)?;
            let mut rules = Cues::english();
            cues.iter().try_for_each(|path| rules.extend(path))?;
            let model = match folder {
                _ if no_model => None,
                Some(folder) => Some(Model::load(folder)?),
                None => Some(tlink::english_model(Device::Cpu)?),
            };
            let finds_events = has_terms || model.as_ref().is_some_and(Model::finds_entities);
            let extractor = tlink::Extractor::new(model).terms(terms).cues(rules).date_order(order).links(links);
            let extractor = threshold.into_iter().fold(extractor, tlink::Extractor::threshold);
            Ok(Self { inner: Arc::new(extractor), finds_events })
        })
    }

    fn extract(&self, py: Python, line: &[u8], threads: Option<usize>) -> Result<Vec<u8>> {
        let (extractor, line) = (self.inner.clone(), line.to_vec());
        jobs::run(py, threads, move || extract(&extractor, &line))
    }

    fn predict(&self, py: Python, line: &[u8], threads: Option<usize>) -> Result<Vec<u8>> {
        let (extractor, line) = (self.inner.clone(), line.to_vec());
        jobs::run(py, threads, move || document::line(&extractor.predict(document::parse(&line)?)?))
    }

    fn stream(&self, py: Python, threads: Option<usize>) -> Result<Stream> {
        let extractor = self.inner.clone();
        jobs::run(py, threads, move || {
            let ((notes, queued), (finished, results)) = (mpsc::channel::<Vec<u8>>(), mpsc::channel());
            let work = move |line: Vec<u8>| jobs::catch(|| extract(&extractor, &line));
            let mut in_order = tlink::map_in_order(queued.into_iter(), Vec::len, work);
            // Waiting on `in_order` itself could not be interrupted.
            thread::spawn(move || in_order.try_for_each(|result| finished.send(result).ok()));
            let threads = rayon::current_num_threads();
            Ok(Stream { notes, results: Inbox::new(results), origin: Origin::here(), threads })
        })
    }

    /// Writes the model's files, if there is a model.
    fn save(&self, py: Python, folder: PathBuf) -> Result<()> {
        let extractor = self.inner.clone();
        jobs::run(py, Some(1), move || Ok(extractor.model().map_or(Ok(()), |model| model.save(folder))?))
    }
}

fn extract(extractor: &tlink::Extractor, line: &[u8]) -> Result<Vec<u8>> {
    let note = document::parse(line)?;
    if note.text.len() > NOTE_BYTES {
        return Err(Error::value(format_args!("{:?} is longer than the limit of {} MiB", note.id, NOTE_BYTES >> 20)));
    }
    document::line(&extractor.extract(note)?)
}

/// Notes go in, and their results come out in the same order. Dropping it stops the work.
///
/// The caller feeds it, because a Python iterator such as a database cursor may work on its own thread alone.
#[pyclass(module = "tlink._native")]
pub struct Stream {
    notes: Sender<Vec<u8>>,
    results: Inbox<Result<Vec<u8>>>,
    origin: Origin,
    #[pyo3(get)]
    threads: usize,
}

#[pymethods]
impl Stream {
    fn push(&self, line: &[u8]) -> Result<()> {
        self.origin.check()?;
        self.notes.send(line.to_vec()).map_err(Error::runtime)
    }

    fn pop(&mut self, py: Python) -> Result<Vec<u8>> {
        self.origin.check()?;
        self.results.receive(py)?
    }
}
