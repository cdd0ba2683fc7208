//! The corpora, each in its publisher's layout.

pub mod e3c;
pub mod fetch;
mod scienceie;
#[cfg(test)]
mod tests;
pub mod thyme;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use rayon::prelude::*;
use tlink::eval::Measure;
use tlink::formats::{Format, ReadOptions};
use tlink::{Document, Recipe, Unlabeled};

use crate::saved;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Name {
    /// The invented notes that come with tlink
    Sample,
    /// E3C's English case reports
    E3c,
    /// E3C's Spanish case reports, for `one-pass` alone
    E3cSpanish,
    /// SemEval-2017 Task 10
    Scienceie,
    /// THYME's colon cancer notes
    Thyme,
}

impl Name {
    /// As on the command line.
    pub fn word(self) -> String {
        self.to_possible_value().expect("no name is skipped").get_name().into()
    }

    pub fn paper(self) -> Paper {
        if self == Self::Scienceie { Paper::Labda } else { Paper::LeeuwenbergMoens }
    }
}

/// Whose experiments a corpus is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Paper {
    LeeuwenbergMoens,
    Labda,
}

impl Paper {
    /// The rows of the main table.
    pub fn recipes(self) -> &'static [&'static str] {
        match self {
            Self::LeeuwenbergMoens => &["rc-random", "rc-sg-init", "rc-sg-fixed", "rc-sg", "rc-sglr"],
            Self::Labda => &["labda-no-position", "labda", "labda-plus"],
        }
    }

    /// The paper's score, which no setting changes.
    pub fn measure(self) -> Result<Measure> {
        Ok(tlink::train::measure(&Recipe::load(self.recipes()[0])?))
    }
}

/// Where a corpus's files are.
#[derive(Args, Clone, Debug, Default)]
pub struct Location {
    /// The corpus's folder [default: fetch E3C or ScienceIE into OUT/download]
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// THYME's texts, if they are not beside the annotations
    #[arg(long, value_name = "DIR")]
    pub text: Option<PathBuf>,
    /// MIMIC-III's NOTEEVENTS.csv or MIMIC-IV's discharge.csv, plain or gzipped, as unlabelled text for THYME
    #[arg(long, value_name = "FILE")]
    pub mimic: Option<PathBuf>,
    /// The ROW_IDs of the MIMIC-III notes to take, one a line [default: the first 500 that pass the paper's filter]
    #[arg(long, value_name = "FILE", requires = "mimic")]
    pub mimic_rows: Option<PathBuf>,
}

impl Location {
    /// The flags that give it.
    pub fn arguments(&self) -> Vec<String> {
        let Self { data, text, mimic, mimic_rows } = self;
        let flags = [("--data", data), ("--text", text), ("--mimic", mimic), ("--mimic-rows", mimic_rows)];
        let given =
            flags.into_iter().filter_map(|(flag, path)| Some([flag.into(), path.as_ref()?.display().to_string()]));
        given.flatten().collect()
    }
}

/// What a corpus's reader gives.
#[derive(Default)]
pub struct Parts {
    pub train: Vec<Document>,
    pub dev: Vec<Document>,
    pub test: Vec<Document>,
    pub unlabeled: Unlabeled,
    /// What a reader of the report should know about this copy.
    pub notes: Vec<String>,
}

/// A corpus whose documents are named by their indices.
pub struct Corpus {
    pub name: Name,
    pub measure: Measure,
    pub train: Vec<usize>,
    pub dev: Vec<usize>,
    pub test: Vec<usize>,
    pub unlabeled: Unlabeled,
    pub unlabeled_checksum: String,
    pub notes: Vec<String>,
    documents: Vec<Document>,
    checksums: Vec<String>,
}

impl Corpus {
    /// Reads the corpus. If that needs a download, it goes into the folder `download`.
    pub fn read(name: Name, location: &Location, download: &Path) -> Result<Self> {
        let Location { data, text, mimic, .. } = location;
        ensure!(name == Name::Thyme || (text.is_none() && mimic.is_none()), "--text and --mimic are only for thyme");
        let parts = match (name, data.as_deref()) {
            (Name::Sample, data) => sample(data.unwrap_or(&crate::root().join("data/sample")))?,
            (Name::E3c, data) => e3c::ENGLISH.read(&e3c::ENGLISH.obtain(data, download)?)?,
            (Name::E3cSpanish, data) => e3c::SPANISH.read(&e3c::SPANISH.obtain(data, download)?)?,
            (Name::Scienceie, Some(data)) => scienceie::read(data)?,
            (Name::Scienceie, None) => scienceie::read(scienceie::SOURCE.fetch(download, scienceie::unpack)?)?,
            (Name::Thyme, Some(data)) => thyme::read(data, location)?,
            (Name::Thyme, None) => bail!("THYME's text needs a data-use agreement: give your copy with --data"),
        };
        Self::new(name, parts)
    }

    pub fn new(name: Name, Parts { train, dev, test, unlabeled, notes }: Parts) -> Result<Self> {
        let mut documents = Vec::new();
        let [train, dev, test] = [train, dev, test].map(|part| {
            let first = documents.len();
            documents.extend(part);
            Vec::from_iter(first..documents.len())
        });
        let checksums = documents.par_iter().map(|document| tlink::train::checksum([document])).collect();
        let (measure, unlabeled_checksum) = (name.paper().measure()?, unlabeled.checksum());
        Ok(Self { name, measure, train, dev, test, unlabeled, unlabeled_checksum, notes, documents, checksums })
    }

    pub fn documents<'a>(&'a self, indices: &[usize]) -> impl Iterator<Item = &'a Document> {
        indices.iter().map(|&index| &self.documents[index])
    }

    pub fn links(&self, indices: &[usize]) -> usize {
        count_links(&self.measure, self.documents(indices))
    }

    /// What stands for these documents and their annotations in a run's key. It is quick, for the many runs of a plan.
    pub fn key(&self, indices: &[usize]) -> String {
        saved::checksum(String::from_iter(indices.iter().map(|&index| self.checksums[index].as_str())).as_bytes())
    }
}

/// The distinct links that `measure` scores.
fn count_links<'a>(measure: &Measure, documents: impl Iterator<Item = &'a Document>) -> usize {
    documents.map(|document| measure.score(document, &Document::default()).total().reference).sum()
}

fn sample(data: &Path) -> Result<Parts> {
    let note = "The sample's notes are invented and model-labelled: its scores show only that the pipeline works.";
    let (train, test) = (tlink::read(data.join("train"))?, tlink::read(data.join("test"))?);
    Ok(Parts { train, test, notes: vec![note.into()], ..Parts::default() })
}

/// The documents of one format in a folder.
fn read_as(format: Format, folder: &Path) -> Result<Vec<Document>> {
    let mut options = ReadOptions::corpus();
    options.format = Some(format);
    tlink::stream(folder, &options)?.map(|parsed| Ok(parsed?.document)).collect()
}

/// The first folder in `data` that has one of these names, in any letter case.
fn subfolder(data: &Path, names: &[&str]) -> Result<Option<PathBuf>> {
    let entries = data.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let entries = entries.with_context(|| data.display().to_string())?;
    let named = |name: &&str| entries.iter().find(|entry| entry.file_name().eq_ignore_ascii_case(name));
    Ok(names.iter().find_map(named).map(|entry| entry.path()))
}
