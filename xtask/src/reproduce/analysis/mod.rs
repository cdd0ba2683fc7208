//! The report's numbers, from whichever runs are saved.

mod calibration;
mod candidates;
mod costs;
mod curves;
pub mod errors;
mod figures;
mod main_table;
mod published;
mod subsets;
mod sweeps;
mod types;

use anyhow::Result;
use tlink::eval::Frequencies;
use tlink_report::{Mistake, Results, Section};

use self::sweeps::Baseline;
use super::corpus::{Corpus, Name, Paper};
use super::outcome::{Finished, Outcome};
use super::plan::{Experiment, FOLDS, Topic};
use super::run::Store;

/// What all reports on one corpus share.
pub struct Analysis<'a> {
    corpus: &'a Corpus,
    experiments: &'a [Experiment],
    /// The words of the unlabelled text.
    unlabeled: Frequencies,
    candidates: Section,
}

/// The numbers, and apart from them the passages of text.
pub struct Report {
    pub results: Results,
    pub mistakes: Vec<Mistake>,
}

impl<'a> Analysis<'a> {
    /// The first experiment is the main table.
    pub fn new(corpus: &'a Corpus, experiments: &'a [Experiment]) -> Result<Self> {
        let candidates = candidates::section(corpus, &experiments[0])?;
        Ok(Self { corpus, experiments, unlabeled: subsets::frequencies(&corpus.unlabeled), candidates })
    }

    pub fn report(&self, store: &Store) -> Result<Report> {
        let (mut results, mut mistakes, mut closing) = (self.heading(), Vec::new(), Vec::new());
        for experiment in self.experiments {
            let rows = Finished::rows(experiment, self.corpus, store)?;
            if rows.is_empty() {
                continue;
            }
            for outcome in rows.iter().flat_map(Finished::outcomes) {
                if results.runs.iter().all(|run| run.id != outcome.run.id()) {
                    results.runs.push(self.provenance(outcome));
                }
            }
            let mut section = self.section(experiment.topic, &rows);
            if experiment.topic == Topic::Test {
                main_table::add(&mut results, self.corpus.name.paper(), &rows);
                results.notes.extend(rows.iter().flat_map(warnings));
                if self.corpus.name.paper() == Paper::LeeuwenbergMoens {
                    results.sections.push(types::section(&rows));
                }
                results.sections.push(costs::section(&rows));
                let errors;
                (errors, mistakes) = errors::analyse(self.corpus, &rows);
                closing = vec![
                    curves::precision_recall(&rows),
                    calibration::section(&rows)?,
                    curves::learning(&rows),
                    errors,
                ];
            } else if let Some(section) = &mut section {
                section.notes.insert(0, self.development_note());
                section.notes.extend(unfinished_note(experiment, &rows));
            }
            results.sections.extend(section);
        }
        results.sections.extend(closing.into_iter().chain([self.candidates.clone()]));
        Ok(Report { results, mistakes })
    }

    fn section(&self, topic: Topic, rows: &[Finished]) -> Option<Section> {
        let paper = self.corpus.name.paper();
        let variants = |id: &str, title: &str, baseline: Baseline| {
            let mut section = Section::new(id, title);
            section.tables.push(sweeps::table(paper, rows, baseline));
            section
        };
        let with_subsets = |mut section: Section| {
            subsets::add(&mut section, self.corpus, &self.unlabeled, rows);
            section
        };
        Some(match topic {
            Topic::Test if paper == Paper::Labda => return None,
            Topic::Test => with_subsets(Section::new("test-subsets", "Subsets of the test set's links")),
            Topic::Settings => {
                let title = "The five settings on development data (Table 1)";
                let mut section = with_subsets(variants("development", title, Baseline::None));
                section.tables.push(published::table_1());
                section
            }
            Topic::Lambda => sweeps::lambda(paper, rows),
            Topic::Sizes => sweeps::sizes(paper, rows),
            Topic::Encoders => variants("encoders", "Other encoders", Baseline::First),
            Topic::Search => variants("search", "Units, word width and window (section 4.4)", Baseline::None),
            Topic::Steps => variants("steps", "What each step past the paper adds", Baseline::Previous),
        })
    }

    fn heading(&self) -> Results {
        let corpus = self.corpus;
        let name = match corpus.name {
            Name::Sample => "the sample corpus",
            Name::E3c => "E3C English",
            Name::E3cSpanish => "E3C Spanish",
            Name::Scienceie => published::SCIENCEIE,
            Name::Thyme => published::THYME,
        };
        let (paper, measure) = match corpus.name.paper() {
            Paper::LeeuwenbergMoens => ("Leeuwenberg and Moens (2018)", "CONTAINS links under temporal closure"),
            Paper::Labda => ("LaBDA (2017)", "relations only, as the task's official scorer counts them"),
        };
        let paper = if corpus.name == Name::E3cSpanish { "Temporal links" } else { paper };
        let mut results = Results::new(format!("{paper} on {name}"), name, measure, tlink::VERSION);
        for (name, part) in [("train", &corpus.train), ("dev", &corpus.dev), ("test", &corpus.test)] {
            results.checksums.extend((!part.is_empty()).then(|| (name.into(), corpus.checksum(part))));
        }
        let unlabeled =
            (corpus.unlabeled.notes() > 0).then(|| crate::saved::checksum(corpus.unlabeled_checksum.as_bytes()));
        results.checksums.extend(unlabeled.map(|checksum| ("unlabelled".into(), checksum)));
        results.notes.clone_from(&corpus.notes);
        results.notes.push(
            "Scores are means over the seeds. The t-tests and the 95% bootstrap intervals take the document as their \
             unit, with each document's counts added up over the seeds. No p-value is corrected for the number of tests."
                .into(),
        );
        results
    }

    fn development_note(&self) -> String {
        match self.corpus.name.paper() {
            _ if self.corpus.dev.is_empty() => format!(
                "One seed, by {FOLDS}-fold cross-validation within the training set, with the folds' counts added up. No \
                 run sees the text of the fold that it is scored on."
            ),
            Paper::LeeuwenbergMoens => {
                "One seed, trained on the training set and scored on the development set.".into()
            }
            Paper::Labda => {
                "One seed, scored on the development set. That also chose the epoch, so it flatters.".into()
            }
        }
    }

    fn provenance(&self, Outcome { run, saved, .. }: &Outcome) -> tlink_report::Run {
        let (split, mut entry) = (&run.split, tlink_report::Run::new(run.id(), &run.recipe.name, run.recipe.seed));
        let documents = [&split.train, &split.validate, &split.text_only].map(|part| self.corpus.checksum(part));
        entry.data_checksum = crate::saved::checksum((documents.concat() + &self.corpus.unlabeled_checksum).as_bytes());
        (entry.recipe_toml, entry.version) = (saved.recipe.clone(), tlink::VERSION.into());
        (entry.epochs, entry.threshold) = (Some(saved.record.epochs.len()), Some(saved.threshold));
        entry.seconds = Some(saved.seconds);
        entry
    }
}

fn warnings(row: &Finished) -> Vec<String> {
    let each = row.outcomes().flat_map(|Outcome { run, saved, .. }| {
        saved.record.warnings.iter().map(|warning| format!("{}, seed {}: {warning}.", row.row.name, run.recipe.seed))
    });
    each.collect()
}

fn unfinished_note(experiment: &Experiment, rows: &[Finished]) -> Option<String> {
    let (done, planned) = (rows.len(), experiment.rows.len());
    (done < planned).then(|| format!("Only {done} of this experiment's {planned} rows have been run."))
}
