//! A model with its rules, for one note or a stream of them.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;

use pyo3::prelude::*;
use tlink::formats::Encoding;
use tlink::{Links, Narrowing, RuleText, Setup, TermList};

use crate::document;
use crate::error::{Error, Result, choice};
use crate::jobs::{self, Inbox, Origin};

#[pyclass(frozen, module = "tlink._native")]
pub struct Extractor {
    inner: Arc<tlink::Extractor>,
    /// Whether it has a way to find events in raw text.
    #[pyo3(get)]
    finds_events: bool,
    #[pyo3(get)]
    has_terms: bool,
}

#[pymethods]
impl Extractor {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        py: Python,
        folder: Option<PathBuf>,
        no_model: bool,
        terms_file: Option<(PathBuf, String)>,
        terms: Vec<(String, String)>,
        cues: Vec<(PathBuf, String)>,
        date_order: Option<&str>,
        threshold: Option<f64>,
        min_score: Option<f64>,
        links: &str,
        threads: Option<usize>,
    ) -> Result<Self> {
        let (mut setup, rules) = (Setup::default(), |(name, text)| RuleText { name, text });
        setup.links = match links.to_ascii_lowercase().as_str() {
            "predicted" => Links::Predicted,
            "minimal" => Links::Minimal,
            "closure" => Links::Closure,
            _ => return Err(Error::value("links: expected predicted, minimal or closure")),
        };
        (setup.model, setup.no_model, setup.threshold, setup.min_score) = (folder, no_model, threshold, min_score);
        (setup.terms, setup.term_pairs) = (terms_file.map(rules), terms);
        (setup.cues, setup.date_order) = (cues.into_iter().map(rules).collect(), choice("date_order", date_order)?);
        jobs::run(py, threads, move || {
            let inner = Arc::new(setup.extractor()?);
            Ok(Self { finds_events: inner.finds_events(), has_terms: inner.has_terms(), inner })
        })
    }

    /// With `for_episodes`, the result is the rows that the note adds to `Episodes`.
    fn extract(&self, py: Python, line: &[u8], threads: Option<usize>, for_episodes: bool) -> Result<Vec<u8>> {
        let (extractor, line) = (self.inner.clone(), line.to_vec());
        jobs::run(py, threads, move || extract(&extractor, &line, for_episodes))
    }

    fn predict(&self, py: Python, line: &[u8], threads: Option<usize>) -> Result<Vec<u8>> {
        let (extractor, line) = (self.inner.clone(), line.to_vec());
        jobs::run(py, threads, move || document::line(&extractor.predict(document::parse(&line)?)?))
    }

    fn stream(&self, py: Python, threads: Option<usize>, for_episodes: bool) -> Result<Stream> {
        let extractor = self.inner.clone();
        jobs::run(py, threads, move || {
            let ((notes, queued), (finished, results)) = (mpsc::channel::<Vec<u8>>(), mpsc::channel());
            let work = move |line: Vec<u8>| jobs::catch(|| extract(&extractor, &line, for_episodes));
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

/// The text of a table of terms, or of the part of a vocabulary that is wanted.
#[pyfunction]
pub fn read_terms(py: Python, path: PathBuf, domains: Vec<String>, under: Vec<String>) -> Result<String> {
    let mut narrowing = Narrowing::default();
    (narrowing.domains, narrowing.under) = (domains, under);
    jobs::run(py, Some(1), move || Ok(TermList::read(&path, &narrowing, Encoding::default())?.text))
}

/// The text of a file of cues.
#[pyfunction]
pub fn read_rules(py: Python, path: PathBuf) -> Result<String> {
    jobs::run(py, Some(1), move || Ok(RuleText::read(&path, Encoding::default())?.text))
}

fn extract(extractor: &tlink::Extractor, line: &[u8], for_episodes: bool) -> Result<Vec<u8>> {
    let note = document::parse(line)?;
    if for_episodes {
        return serde_json::to_vec(&extractor.episode_events(note)?).map_err(Error::runtime);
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
