//! The output folder: the report, and the files from which anyone can score the runs again.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tlink::formats::{Format, WriteOptions, Writer};
use tlink::{Document, Model};
use tlink_report::{MISTAKES_FILE, REPORT_FILE, Results};

use super::analysis::{Analysis, Report};
use super::corpus::{Corpus, Paper};
use super::outcome::Outcome;
use super::plan::Experiment;
use super::run::{Run, SOURCE, Store};
use super::sheets::{SHEET, Sheets};
use crate::saved::replace;

pub const DOWNLOAD: &str = "download";
pub const RESULTS: &str = "results.json";
const GOLD: &str = "gold";

pub struct Output<'a> {
    folder: &'a Path,
    corpus: &'a Corpus,
    main: &'a Experiment,
    pub store: Store,
}

impl<'a> Output<'a> {
    /// Fails if the folder holds something under one of our names, and is not from an earlier run.
    pub fn open(folder: &'a Path, corpus: &'a Corpus, main: &'a Experiment) -> Result<Self> {
        let files = [REPORT_FILE, RESULTS, MISTAKES_FILE, SHEET, GOLD];
        let recipes = || main.rows.iter().map(|row| &*row.name);
        for name in recipes() {
            let plain = name.starts_with(char::is_alphanumeric) && Path::new(name).file_name() == Some(name.as_ref());
            let taken = files.iter().chain(&[DOWNLOAD, Store::FOLDER]).any(|own| own.eq_ignore_ascii_case(name));
            ensure!(plain && !taken, "the recipe's name {name:?} cannot be a folder of the output");
        }
        for path in files.into_iter().chain(recipes()).map(|name| folder.join(name)) {
            let ours = !path.exists() || folder.join(Store::FOLDER).exists();
            ensure!(ours, "{} is not from an earlier run: move it, or give another --out", path.display());
        }
        Ok(Self { folder, corpus, main, store: Store::new(folder) })
    }

    /// Writes the test set, and each saved test run's predictions and model.
    ///
    /// What stands in the place of a run that is not saved comes from another recipe or corpus, and `prune` removes it.
    pub fn write_runs(&self, prune: bool) -> Result<()> {
        let _lock = self.store.lock()?;
        self.write_documents(&self.folder.join(GOLD), "gold", self.corpus.documents(&self.corpus.test).cloned())?;
        for run in self.main.runs() {
            let (folder, is_saved) = (self.folder.join(place(run)), self.store.has(run));
            if is_saved || prune {
                remove(&folder)?;
            }
            if is_saved {
                let outcome = Outcome::load(run, self.corpus, &self.store)?;
                let documents = (0..outcome.references.len()).map(|i| outcome.prediction(i, outcome.saved.threshold));
                // A run that was made on another machine may have come without its model.
                if self.store.model(run).exists() {
                    Model::load(self.store.model(run))?.save(folder.join("model"))?;
                }
                fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
                self.write_documents(&folder.join("predictions"), "system", documents)?;
            }
        }
        Ok(())
    }

    /// The lock covers the analysis too, or a report of fewer runs could replace another process's.
    pub fn write_report(&self, analysis: &Analysis) -> Result<Report> {
        let _lock = self.store.lock()?;
        let sheets = Sheets::read(self.folder)?;
        let report = analysis.report(&self.store, &sheets)?;
        let Report { results, mistakes, .. } = &report;
        replace(&self.folder.join(RESULTS), (serde_json::to_string_pretty(results)? + "\n").as_bytes())?;
        replace(&self.folder.join(REPORT_FILE), tlink_report::report_html(results).as_bytes())?;
        if results.has_mistakes {
            let page = tlink_report::mistakes_html(&results.title, mistakes);
            replace(&self.folder.join(MISTAKES_FILE), page.as_bytes())?;
            sheets.write(mistakes)?;
        }
        Ok(report)
    }

    /// The numbers of the report that is there, if this build's runs gave them.
    pub fn reported(&self) -> Option<Results> {
        let results: Results = serde_json::from_slice(&fs::read(self.folder.join(RESULTS)).ok()?).ok()?;
        results.version.ends_with(SOURCE).then_some(results)
    }

    /// A command that scores one of the runs again, from within the folder.
    pub fn rescoring(&self) -> Option<String> {
        let predictions = place(self.main.runs().find(|run| self.store.has(run))?).join("predictions");
        let sides = format!("-r {GOLD} -p {}", predictions.display());
        Some(match self.corpus.name.paper() {
            Paper::LeeuwenbergMoens => {
                format!("python -m anafora.evaluate {sides} -i TLINK:Type:CONTAINS --temporal-closure")
            }
            Paper::Labda => format!("tlink evaluate {sides} --scorer scienceie"),
        })
    }

    fn write_documents(&self, folder: &Path, annotator: &str, documents: impl Iterator<Item = Document>) -> Result<()> {
        let format = if self.corpus.name.paper() == Paper::Labda { Format::Brat } else { Format::Anafora };
        let mut options = WriteOptions::default();
        options.annotator = annotator.into();
        remove(folder)?;
        let mut writer = Writer::create(folder, format, &options)?;
        for document in documents {
            writer.write(&document)?;
        }
        writer.finish()?;
        Ok(())
    }
}

fn place(run: &Run) -> PathBuf {
    Path::new(&run.recipe.name).join(format!("seed-{}", run.recipe.seed))
}

fn remove(folder: &Path) -> Result<()> {
    if folder.exists() { fs::remove_dir_all(folder).with_context(|| folder.display().to_string()) } else { Ok(()) }
}
