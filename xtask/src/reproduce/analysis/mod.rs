//! The report's numbers, from whichever runs are saved.

mod calibration;
mod candidates;
mod costs;
mod curves;
mod errors;
mod figures;
mod main_table;
mod provenance;
mod published;
mod ranking;
mod subsets;
mod sweeps;
mod types;

use std::collections::HashSet;

use anyhow::Result;
use tlink::eval::Frequencies;
use tlink_report::{Mistake, Results, Section};

use self::provenance::Provenance;
use self::sweeps::Baseline;
use super::authors::Following;
use super::corpus::{Corpus, Location, Name, Paper};
use super::outcome::{Finished, Outcome};
use super::plan::{Experiment, FOLDS, Request, Stage, Topic};
use super::run::Store;
use super::sheets::Sheets;
use super::variants::BEST;

/// What all reports on one corpus share.
pub struct Analysis<'a> {
    corpus: &'a Corpus,
    location: &'a Location,
    request: &'a Request,
    experiments: &'a [Experiment],
    /// The words of the unlabelled text.
    unlabeled: Frequencies,
    candidates: Section,
}

/// The numbers, and apart from them the passages of text.
pub struct Report {
    pub results: Results,
    pub mistakes: Vec<Mistake>,
    /// The sections of the experiments on development data that the command asked for.
    pub asked: Vec<Section>,
}

impl<'a> Analysis<'a> {
    /// The first experiment is the main table.
    pub fn new(
        corpus: &'a Corpus,
        location: &'a Location,
        request: &'a Request,
        experiments: &'a [Experiment],
    ) -> Result<Self> {
        let candidates = candidates::section(corpus, &experiments[0])?;
        let unlabeled = subsets::frequencies(&corpus.unlabeled);
        Ok(Self { corpus, location, request, experiments, unlabeled, candidates })
    }

    pub fn report(&self, store: &Store, sheets: &Sheets) -> Result<Report> {
        let (mut results, mut provenance) = (self.heading(), Provenance::new(self.corpus, self.location));
        let (mut mistakes, mut closing, mut asked) = (Vec::new(), Vec::new(), Vec::new());
        for experiment in self.shown(store) {
            let (topic, rows) = (experiment.topic, Finished::rows(experiment, self.corpus, store)?);
            // A search has the recipe itself among its rows, so one alone does not show that it has begun.
            if rows.is_empty() || topic == Topic::Search && rows.len() == 1 {
                continue;
            }
            rows.iter().try_for_each(|row| provenance.add(row))?;
            let mut section = self.section(experiment, &rows);
            if topic == Topic::Test {
                main_table::add(&mut results, self.corpus.name.paper(), &rows);
                results.notes.extend(rows.iter().flat_map(warnings));
                if self.corpus.name.paper() == Paper::LeeuwenbergMoens {
                    results.sections.push(types::section(&rows));
                }
                results.sections.push(costs::section(&rows));
                let errors;
                (errors, mistakes) = errors::analyse(self.corpus, &rows, sheets);
                results.has_mistakes = true;
                closing = vec![
                    curves::precision_recall(&rows),
                    calibration::section(&rows)?,
                    curves::learning(&rows),
                    errors,
                    self.candidates.clone(),
                ];
            } else if let Some(section) = &mut section {
                let is_study = topic.stage() == Stage::Study;
                if !is_study && results.summary.is_empty() {
                    results.summary.clone_from(&section.notes[0]);
                }
                section.notes.insert(usize::from(!is_study), self.development_note(is_study));
                section.notes.extend(unfinished_note(experiment, &rows).filter(|_| topic != Topic::Develop));
                asked.extend(self.request.asks_for(topic.stage()).then(|| section.clone()));
            }
            results.sections.extend(section);
        }
        results.sections.extend(closing);
        (results.runs, results.checksums) = provenance.finish();
        Ok(Report { results, mistakes, asked })
    }

    /// Stages share runs. One that was not asked for is left out if the others show all of its runs that are saved.
    fn shown(&self, store: &Store) -> Vec<&'a Experiment> {
        let mut shown = Vec::from_iter(self.experiments);
        for stage in [Stage::Authors, Stage::Develop, Stage::Study] {
            let (own, others): (Vec<&Experiment>, Vec<&Experiment>) =
                shown.iter().copied().partition(|experiment| experiment.topic.stage() == stage);
            let elsewhere: HashSet<&str> = others.iter().flat_map(|other| other.runs()).map(|run| &*run.key).collect();
            let adds =
                own.iter().flat_map(|own| own.runs()).any(|run| !elsewhere.contains(&*run.key) && store.has(run));
            if !adds && !self.request.asks_for(stage) {
                shown.retain(|experiment| experiment.topic.stage() != stage);
            }
        }
        shown
    }

    fn section(&self, experiment: &Experiment, rows: &[Finished]) -> Option<Section> {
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
        Some(match experiment.topic {
            Topic::Test if paper == Paper::Labda => return None,
            Topic::Test => with_subsets(Section::new("test-subsets", "Subsets of the test set's links")),
            Topic::Develop => {
                let section = Section::new("develop", "The recipes on development data");
                sweeps::choice(paper, rows, section, (rows.len() == 1).then_some(Baseline::None))
            }
            Topic::Authors => {
                let section =
                    Section::new("authors-settings", format!("{BEST} with each setting of the authors' code"));
                let has_paper = rows[0].row.name == experiment.rows[0].name;
                let baseline = if has_paper { Baseline::Row(0, "the paper") } else { Baseline::None };
                sweeps::choice(paper, rows, section, Some(baseline))
            }
            Topic::Settings => {
                let title = "The five settings on development data (Table 1)";
                let mut section = with_subsets(variants("development", title, Baseline::None));
                section.tables.push(published::table_1());
                section
            }
            Topic::Lambda => sweeps::lambda(paper, rows),
            Topic::Sizes => sweeps::sizes(paper, rows),
            Topic::Encoders => variants("encoders", "Other encoders", Baseline::Row(0, "the first row")),
            Topic::Search => {
                let recipe = &rows[0].row.recipe().name;
                let id = if recipe == BEST { "search".into() } else { format!("search-{recipe}") };
                variants(&id, &format!("Units, word width and window of {recipe} (section 4.4)"), Baseline::None)
            }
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
        let version = provenance::build(tlink::VERSION);
        let mut results = Results::new(format!("{paper} on {name}"), name, measure, version);
        results.notes.clone_from(&corpus.notes);
        results.notes.extend(self.request.following(corpus.name).map(Following::note));
        results.notes.push(
            "Scores are means over the seeds. The t-tests and the 95% bootstrap intervals take the document as their \
             unit, with each document's counts added up over the seeds. No p-value is corrected for the number of tests."
                .into(),
        );
        results
    }

    fn development_note(&self, one_seed: bool) -> String {
        let how = match self.corpus.name.paper() {
            _ if self.corpus.dev.is_empty() => format!(
                "by {FOLDS}-fold cross-validation within the training set, with the folds' counts added up. No run sees \
                 the text of the fold that it is scored on."
            ),
            Paper::LeeuwenbergMoens => "trained on the training set and scored on the development set.".into(),
            Paper::Labda => "scored on the development set. That also chose the epoch, so it flatters.".into(),
        };
        format!("{}, {how}", if one_seed { "One seed" } else { "Means over the seeds" })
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
