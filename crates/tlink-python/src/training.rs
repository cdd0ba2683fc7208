//! Training into a model's folder.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use tlink::train::{Corpus, Job, Progress};

use crate::error::Result;
use crate::{document, jobs};

/// A path, or documents' lines.
#[derive(FromPyObject)]
pub enum Given {
    Path(PathBuf),
    Lines(Vec<PyBackedBytes>),
}

impl Given {
    fn corpus(self) -> Result<Corpus> {
        Ok(match self {
            Self::Path(path) => Corpus::Path(path),
            Self::Lines(lines) => {
                Corpus::Documents(String::new(), lines.iter().map(|line| document::parse(line)).collect::<Result<_>>()?)
            }
        })
    }
}

/// Trains as `tlink train` does, gives `report` a line for each epoch, and returns warnings.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub fn train(
    py: Python,
    corpora: Vec<Given>,
    output: PathBuf,
    recipe: Option<PathBuf>,
    settings: Vec<String>,
    seed: Option<u32>,
    dev: Option<Given>,
    unlabeled: Vec<PathBuf>,
    teachers: Vec<PathBuf>,
    force: bool,
    threads: Option<usize>,
    report: &Bound<PyAny>,
) -> Result<Vec<String>> {
    let mut run = Job::default();
    (run.corpora, run.dev) = py.detach(|| -> Result<_> {
        Ok((corpora.into_iter().map(Given::corpus).collect::<Result<_>>()?, dev.map(Given::corpus).transpose()?))
    })?;
    (run.recipe, run.settings, run.seed, run.out, run.force) = (recipe, settings, seed, output, force);
    (run.unlabeled, run.teachers) = (unlabeled, teachers);

    let (stop, (epochs, lines)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
    let stopped = stop.clone();
    let mut job = jobs::start(py, threads, move || {
        let trained = run.run(|progress| observe(progress, &epochs, &stopped))?;
        Ok(trained.record.warnings.iter().map(ToString::to_string).collect())
    })?;
    loop {
        let outcome = job.poll(py)?;
        let reported =
            py.check_signals().and_then(|()| lines.try_iter().try_for_each(|line| report.call1((line,)).map(drop)));
        match (reported, outcome) {
            (Ok(()), None) => {}
            (Ok(()), Some(outcome)) => return outcome,
            (Err(interruption), outcome) => {
                stop.store(true, Ordering::Relaxed);
                // The run must let go of its folder before the same call can resume. A second Ctrl-C ends this wait.
                if outcome.is_none() {
                    job.receive(py)?.ok();
                }
                return Err(interruption.into());
            }
        }
    }
}

fn observe(progress: Progress, epochs: &Sender<String>, stop: &AtomicBool) -> ControlFlow<()> {
    if let Progress::Epoch(stage, epoch) = progress {
        let f1 = epoch.validation.map(|scores| format!(", validation F1 {:.1}", 100.0 * scores.counts.f1()));
        let line = format!("{stage}, epoch {}: loss {:.4}{}", epoch.number, epoch.loss, f1.unwrap_or_default());
        // Nobody listens after Ctrl-C.
        epochs.send(line).ok();
    }
    if stop.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
