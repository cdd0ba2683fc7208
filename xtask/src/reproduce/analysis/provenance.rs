//! What lies behind each number: its runs, their data, and the command that repeats them.

use std::collections::BTreeMap;

use anyhow::Result;
use toml::Table;

use crate::reproduce::corpus::{Corpus, Location};
use crate::reproduce::outcome::{Finished, Outcome};
use crate::reproduce::run::SOURCE;

const UNLABELED: &str = "unlabelled";

pub struct Provenance<'a> {
    corpus: &'a Corpus,
    location: &'a Location,
    runs: Vec<tlink_report::Run>,
    /// Each set of documents, with its name and checksum.
    sets: Vec<(Vec<usize>, String, String)>,
}

impl<'a> Provenance<'a> {
    pub fn new(corpus: &'a Corpus, location: &'a Location) -> Self {
        let mut provenance = Self { corpus, location, runs: Vec::new(), sets: Vec::new() };
        for part in [&corpus.train, &corpus.dev, &corpus.test].into_iter().filter(|part| !part.is_empty()) {
            provenance.checksum(part);
        }
        provenance
    }

    /// Lists the row's runs, but for those that an earlier row shares.
    pub fn add(&mut self, row: &Finished) -> Result<()> {
        for outcome in row.outcomes() {
            let Outcome { run, saved, .. } = outcome;
            if self.runs.iter().any(|known| known.id == run.id()) {
                continue;
            }
            let (split, mut entry) = (&run.split, tlink_report::Run::new(run.id(), &run.recipe.name, run.recipe.seed));
            entry.data_checksum = self.checksum(&split.train);
            let roles = [
                ("trained on", &split.train),
                ("validated on", &split.validate),
                ("read the text of", &split.text_only),
                ("scored on", &split.predict),
            ];
            for (role, documents) in roles.into_iter().filter(|role| !role.1.is_empty()) {
                entry.checksums.push((role.into(), self.checksum(documents)));
            }
            entry.checksums.extend(self.unlabeled().map(|checksum| ("read".into(), checksum)));
            entry.recipe_toml = annotated(&run.recipe.to_toml()?, &saved.recipe)?;
            (entry.command, entry.version) = (self.command(row, outcome)?, build(&saved.version));
            (entry.epochs, entry.threshold) = (Some(saved.record.epochs.len()), Some(saved.threshold));
            entry.seconds = Some(saved.seconds);
            self.runs.push(entry);
        }
        Ok(())
    }

    /// The runs, and by name every checksum that they cite.
    pub fn finish(self) -> (Vec<tlink_report::Run>, BTreeMap<String, String>) {
        let unlabeled = self.unlabeled().map(|checksum| (UNLABELED.to_owned(), checksum));
        (self.runs, self.sets.into_iter().map(|(_, name, checksum)| (name, checksum)).chain(unlabeled).collect())
    }

    fn unlabeled(&self) -> Option<String> {
        (self.corpus.unlabeled.notes() > 0).then(|| self.corpus.unlabeled_checksum.clone())
    }

    /// The one that the card of a model trained on these documents has.
    fn checksum(&mut self, documents: &[usize]) -> String {
        if let Some((.., checksum)) = self.sets.iter().find(|set| set.0 == documents) {
            return checksum.clone();
        }
        let Corpus { train, dev, test, .. } = self.corpus;
        let (both, checksum) = ([&train[..], dev].concat(), tlink::train::checksum(self.corpus.documents(documents)));
        let parts = [("train", train), ("dev", dev), ("test", test), ("train and dev", &both)];
        let name = match parts.into_iter().find(|part| part.1[..] == *documents) {
            Some((name, _)) => name.to_owned(),
            None => format!("train's subset {} ({} documents)", &checksum[..6], documents.len()),
        };
        self.sets.push((documents.to_vec(), name, checksum.clone()));
        checksum
    }

    /// It trains the whole row, and in another folder, where it finds nothing saved and replaces no report.
    fn command(&self, row: &Finished, Outcome { saved, .. }: &Outcome) -> Result<String> {
        let (corpus, first) = (self.corpus.name.word(), row.row.recipe().seed);
        let seeds = row.outcomes().map(|outcome| outcome.run.recipe.seed - first + 1).max().unwrap_or(1);
        let arguments = [self.location.arguments(), row.row.arguments.clone()].concat();
        let arguments = shlex::try_join(arguments.iter().map(String::as_str))?;
        let machine = format!("--threads {} --device {}", saved.threads, saved.device);
        Ok(format!("cargo xtask reproduce {corpus} {arguments} --seeds {seeds} {machine} --out runs/{corpus}-again"))
    }
}

/// A version of tlink with this build's source.
pub fn build(version: &str) -> String {
    format!("{version}+{SOURCE}")
}

/// The recipe as it was given, which alone repeats the run, and in comments what training made of each `"auto"`.
fn annotated(given: &str, trained: &str) -> Result<String> {
    let (asked, trained, mut text) = (given.parse::<Table>()?, trained.parse::<Table>()?, given.to_owned());
    text.push('\n');
    for (name, table) in asked.iter().filter_map(|(name, value)| Some((name, value.as_table()?))) {
        for (key, value) in table.iter().filter(|(_, value)| value.as_str() == Some("auto")) {
            if let Some(chosen) = trained.get(name).and_then(|own| own.get(key)).filter(|chosen| *chosen != value) {
                text += &format!("# Training chose {name}.{key} = {}\n", chosen.to_string().replace('\n', " "));
            }
        }
    }
    Ok(text)
}
