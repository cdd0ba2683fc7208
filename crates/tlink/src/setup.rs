//! Everything that decides how notes are annotated.

use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use tlink_cues::{Narrowing, TermList};
use tlink_formats::Encoding;

use crate::{Cues, Date, DateOrder, Device, Error, Extractor, Links, Model, Result, Terms};

/// The file of a model that holds the checksums of the others.
const DESCRIPTION: &str = "model.json";

/// The model and the rules, as a front end gathers them. The default is the ready-made model and the built-in rules.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Setup {
    /// A model's folder, in place of the ready-made model.
    pub model: Option<PathBuf>,
    /// Work by rules alone.
    pub no_model: bool,
    /// Where the model runs.
    pub device: Device,
    /// A table of `concept,term`, or what [`read_terms`](Self::read_terms) kept of a vocabulary.
    pub terms: Option<RuleText>,
    /// The files from which the terms were read, which no output may replace.
    pub term_files: Vec<PathBuf>,
    /// Concepts, each with one of its terms, if there is no table.
    pub term_pairs: Vec<(String, String)>,
    /// Word lists that add to the built-in ones.
    pub cues: Vec<RuleText>,
    /// The date of any note that has none of its own.
    pub date: Option<Date>,
    /// How to read a date such as 3/5/24 in a note's text.
    pub date_order: Option<DateOrder>,
    /// The score from which a link is given, in place of the model's.
    pub threshold: Option<f64>,
    /// The score from which an event is given a date, in place of the default.
    pub min_score: Option<f64>,
    /// Which links to give.
    pub links: Links,
}

/// The text of terms or of cues.
#[derive(Clone, Debug)]
pub struct RuleText {
    /// What messages call it: its file, if it has one.
    pub name: PathBuf,
    /// The text.
    pub text: String,
}

impl RuleText {
    /// Reads a file. The `encoding` holds if it is not UTF-8.
    pub fn read(path: &Path, encoding: Encoding) -> Result<Self> {
        Ok(Self { name: path.into(), text: encoding.read(path)? })
    }
}

impl Setup {
    /// Takes the terms from a table, or from the part of a vocabulary that `narrowing` names.
    pub fn read_terms(&mut self, path: &Path, narrowing: &Narrowing, encoding: Encoding) -> Result<()> {
        let TermList { text, files, .. } = TermList::read(path, narrowing, encoding)?;
        (self.terms, self.term_files) = (Some(RuleText { name: path.into(), text }), files);
        Ok(())
    }

    /// Reads the rules and opens the model.
    pub fn extractor(&self) -> Result<Extractor> {
        if let Some((name, _)) = [("threshold", self.threshold), ("min_score", self.min_score)]
            .into_iter()
            .find(|own| own.1.is_some_and(|score| !(0.0..=1.0).contains(&score)))
        {
            return Err(Error::usage(format_args!("{name}: expected a number from 0 to 1")));
        } else if self.no_model && self.model_options().is_some() {
            return Err(Error::usage("no_model takes no model, threshold or links"));
        }
        let terms = match &self.terms {
            Some(RuleText { name, text }) => Terms::parse(text, name)?,
            None => self.term_pairs.iter().cloned().collect(),
        };
        let mut cues = Cues::english();
        self.cues.iter().try_for_each(|RuleText { name, text }| cues.extend_from(text, name))?;
        let model = match &self.model {
            Some(folder) => Some(Model::load_on(folder, self.device)?),
            #[cfg(feature = "english")]
            None if !self.no_model => Some(crate::english_model(self.device)?),
            None => None,
        };
        let extractor = Extractor::new(model).cues(cues).terms(terms).links(self.links);
        let extractor = self.date.into_iter().fold(extractor, Extractor::date);
        let extractor = self.date_order.into_iter().fold(extractor, Extractor::date_order);
        let extractor = self.min_score.into_iter().fold(extractor, Extractor::min_score);
        Ok(self.threshold.into_iter().fold(extractor, Extractor::threshold))
    }

    /// The files that it was read from.
    pub(crate) fn files(&self) -> impl Iterator<Item = PathBuf> {
        let model = self.model.iter().flat_map(|folder| Model::FILES.map(|name| folder.join(name)));
        // The terms' name may be a folder, in which an output does no harm.
        let rules = self.terms.iter().filter(|_| self.term_files.is_empty()).chain(&self.cues);
        rules.map(|rules| rules.name.clone()).chain(self.term_files.iter().cloned()).chain(model)
    }

    /// The first flag that only a model heeds, if any is set.
    pub(crate) fn model_options(&self) -> Option<&'static str> {
        first([
            (self.model.is_some(), "--model"),
            (self.threshold.is_some(), "--threshold"),
            (self.links != Links::Predicted, "--links"),
        ])
        .or(self.min_score.filter(|_| !self.no_model).map(|_| "--min-score"))
    }

    /// The first flag that only the rules heed, if any is set.
    pub(crate) fn rule_options(&self) -> Option<&'static str> {
        let flags =
            [(self.terms.is_some(), "--terms"), (!self.cues.is_empty(), "--cues"), (self.date.is_some(), "--date")];
        first(flags).or(self.date_order.map(|_| "--date-order"))
    }

    /// Stands for all this, and for what else the `command` does to a note.
    pub(crate) fn fingerprint(&self, command: &str) -> [u8; 32] {
        // The program's length tells apart two builds of one version, whose rules and model may differ.
        let program = std::env::current_exe().and_then(fs::metadata).map(|file| file.len()).ok();
        let model = self.model.as_ref().map(|folder| fs::read(folder.join(DESCRIPTION)).ok());
        let rules = Vec::from_iter(self.terms.iter().chain(&self.cues).map(|rules| digest(&rules.text)));
        let options =
            (self.no_model, self.device, self.date, self.date_order, self.threshold, self.min_score, self.links);
        digest(&format!("{:?}", (crate::VERSION, program, model, rules, &self.term_pairs, options, command)))
    }

    /// Refuses an `extractor` that could find no event in a raw note.
    pub(crate) fn check_finds_events(&self, extractor: &Extractor) -> Result<()> {
        Err(Error::usage(match extractor.model() {
            _ if extractor.finds_events() => return Ok(()),
            Some(_) => {
                "this model only links the entities that it is given: use `tlink predict`, name the events with \
                 --terms FILE, or train with --recipe end-to-end"
            }
            None if self.no_model => "--no-model needs --terms FILE, a CSV of concept,term, to find events",
            None => {
                "this build has no ready-made model: give --terms FILE, a CSV of concept,term, to work by rules alone, \
                 or --model with one that `tlink train --recipe end-to-end` wrote"
            }
        }))
    }
}

fn digest(text: &str) -> [u8; 32] {
    Sha256::digest(text).into()
}

fn first(flags: [(bool, &'static str); 3]) -> Option<&'static str> {
    flags.into_iter().find_map(|(is_set, flag)| is_set.then_some(flag))
}
