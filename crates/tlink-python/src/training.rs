//! Training into a model's folder.

use std::fs;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use tlink::formats::ReadOptions;
use tlink::formats::internal::Partial;
use tlink::train::Progress;
use tlink::{Document, Model, Recipe, Selection, Training, Unlabeled};

use crate::error::{Error, Result};
use crate::{document, jobs};

/// Trains as `tlink train` does, gives `report` a line for each epoch, and returns warnings.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub fn train(
    py: Python,
    documents: Vec<PyBackedBytes>,
    output: PathBuf,
    recipe: Option<PathBuf>,
    settings: Vec<String>,
    seed: Option<u32>,
    dev: Vec<PyBackedBytes>,
    unlabeled: Vec<PathBuf>,
    teachers: Vec<PathBuf>,
    force: bool,
    threads: Option<usize>,
    report: &Bound<PyAny>,
) -> Result<Vec<String>> {
    let parse = |lines: &[PyBackedBytes]| lines.iter().map(|line| document::parse(line)).collect::<Result<Vec<_>>>();
    let (documents, dev) = py.detach(|| -> Result<_> { Ok((parse(&documents)?, parse(&dev)?)) })?;
    let recipe = recipe.or_else(|| (!teachers.is_empty()).then(|| "end-to-end".into()));
    let mut recipe = recipe.map_or_else(|| tlink::default_recipe(&documents), Recipe::load)?;
    recipe.set_all(&settings)?;
    recipe.seed = seed.map_or(recipe.seed, u64::from);

    let (stop, (epochs, lines)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
    let run = Run { recipe, documents, dev, unlabeled, teachers, output, force, stop: stop.clone(), epochs };
    let mut job = jobs::start(py, threads, move || run.train())?;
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

struct Run {
    recipe: Recipe,
    documents: Vec<Document>,
    dev: Vec<Document>,
    unlabeled: Vec<PathBuf>,
    teachers: Vec<PathBuf>,
    output: PathBuf,
    force: bool,
    stop: Arc<AtomicBool>,
    epochs: Sender<String>,
}

impl Run {
    fn train(self) -> Result<Vec<String>> {
        if self.output.file_name().is_none() || self.output.is_file() {
            return Err(Error::value(format_args!("{}: name a folder for the model alone", self.output.display())));
        }
        let teachers = self.teachers.iter().map(|folder| Ok(Model::load(folder)?)).collect::<Result<Vec<_>>>()?;
        let mut partial = Partial::create(&self.output, true, self.force)?;
        partial.keep(true);
        let mut unlabeled = Unlabeled::default();
        for path in &self.unlabeled {
            tlink::read_unlabeled(path, &ReadOptions::default(), &Selection::default(), &mut unlabeled)?;
        }
        let checkpoints = partial.folder().to_owned();
        let training = Training::new(self.recipe.clone(), &self.documents).dev(&self.dev).unlabeled(&unlabeled);
        let training = teachers.iter().fold(training, Training::teacher);
        let trained = training.checkpoints(&checkpoints).run_with(|progress| self.observe(progress))?;

        partial.clear()?;
        trained.model.save(partial.content())?;
        let record = partial.content().join("training.json");
        fs::write(&record, serde_json::to_vec_pretty(&trained.record).map_err(Error::runtime)?)
            .map_err(|cause| Error::system(cause.kind(), format_args!("{}: {cause}", record.display())))?;
        partial.finish()?;
        Ok(trained.record.warnings.iter().map(ToString::to_string).collect())
    }

    fn observe(&self, progress: Progress) -> ControlFlow<()> {
        if let Progress::Epoch(stage, epoch) = progress {
            let f1 = epoch.validation.map(|scores| format!(", validation F1 {:.1}", 100.0 * scores.counts.f1()));
            let line = format!("{stage}, epoch {}: loss {:.4}{}", epoch.number, epoch.loss, f1.unwrap_or_default());
            // Nobody listens after Ctrl-C.
            self.epochs.send(line).ok();
        }
        if self.stop.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
