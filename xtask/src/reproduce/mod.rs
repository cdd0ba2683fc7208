//! `cargo xtask reproduce`: the papers' experiments on a corpus.

mod analysis;
mod authors;
pub mod corpus;
mod outcome;
mod output;
mod plan;
mod run;
mod sheets;
#[cfg(test)]
mod tests;
mod training;
mod variants;

use std::collections::VecDeque;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use tlink::Device;
use tlink_report::Results;

use self::analysis::{Analysis, Report};
use self::corpus::{Corpus, Location, Name};
use self::output::Output;
use self::plan::{Experiment, Planner, Request, Row, Stage, Topic};
use self::run::{Run, Store};

/// Runs a paper's experiments on a corpus, and writes the report. The same command resumes.
#[derive(Args)]
pub struct Reproduce {
    /// The corpus
    #[arg(value_enum, default_value = "sample", ignore_case = true)]
    corpus: Name,
    #[command(flatten)]
    location: Location,
    /// Where the runs and the report go [default: runs/CORPUS]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    request: Request,
    /// Train nothing, and write the report from the saved runs
    #[arg(long)]
    report_only: bool,
}

impl Reproduce {
    pub fn run(self, device: Device) -> Result<()> {
        let request = &self.request;
        request.check(self.corpus)?;
        let out = self.out.clone().unwrap_or_else(|| crate::root().join("runs").join(self.corpus.word()));
        let corpus = Corpus::read(self.corpus, &self.location, &out.join(output::DOWNLOAD))?;
        let experiments = Planner { corpus: &corpus, request }.experiments()?;
        let output = Output::open(&out, &corpus, &experiments[0])?;
        let store = &output.store;
        if self.report_only {
            self.require_runs(&experiments, store)?;
            if let Some(reported) = output.reported() {
                self.require_reported(&reported, &experiments, store)?;
            }
        } else if let Some(outdated) = store.outdated() {
            tracing::warn!("{outdated}");
        }
        let analysis = Analysis::new(&corpus, &self.location, request, &experiments)?;

        // Processes share the work: each first takes the runs that no other has, and then waits for the rest.
        let unfinished = experiments.iter().filter(|own| !self.report_only && !missing(own, store).is_empty());
        let mut queue = VecDeque::from_iter(unfinished.map(|experiment| (experiment, false)));
        let (mut latest, mut is_exported) = (None, !request.asks_for(Stage::Test));
        while let Some((experiment, wait)) = queue.pop_front() {
            train(experiment, &corpus, store, device, wait)?;
            if !missing(experiment, store).is_empty() {
                queue.push_back((experiment, true));
                continue;
            }
            if experiment.topic == Topic::Test {
                output.write_runs(true)?;
                is_exported = true;
            }
            latest = Some(output.write_report(&analysis)?);
        }
        if !is_exported {
            output.write_runs(!self.report_only)?;
        }
        let report = latest.map_or_else(|| output.write_report(&analysis), Ok)?;
        match print(&report, request, &output, &out) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            printed => Ok(printed?),
        }
    }

    /// A report without what was asked for must not replace one that has it.
    fn require_runs(&self, experiments: &[Experiment], store: &Store) -> Result<()> {
        let is_named = |row: &&Row| row.wanted > 0 || self.request.only.is_empty();
        let is_saved = |row: &Row| row.seeds.iter().any(|runs| runs.iter().all(|run| store.has(run)));
        let stages = [
            (Stage::Test, "the main table"),
            (Stage::Develop, "--develop"),
            (Stage::Authors, "--compare-settings"),
            (Stage::Study, "--study"),
        ];
        for (stage, name) in stages.into_iter().filter(|&(stage, _)| self.request.asks_for(stage)) {
            let own = experiments.iter().filter(|experiment| experiment.topic.stage() == stage);
            ensure!(
                own.flat_map(|experiment| &experiment.rows).filter(is_named).any(is_saved),
                "--report-only found no saved run for {name}, and has changed nothing\n- {}",
                store.explain()
            );
        }
        Ok(())
    }

    /// Nor may one that lacks a recipe's file or some seeds, only because their flags were not repeated.
    fn require_reported(&self, reported: &Results, experiments: &[Experiment], store: &Store) -> Result<()> {
        let require = |among: &[Experiment], name: &str, seed: u64| -> Result<()> {
            let is_it =
                |run: &Run| run.recipe.name == name && (run.recipe.seed == seed || self.request.seeds.is_some());
            ensure!(
                among.iter().flat_map(|own| own.runs()).any(|run| is_it(run) && store.has(run)),
                "--report-only would drop {name}, seed {seed} from the report, and has changed nothing: repeat the \
                 flags that trained it, such as --only and --seeds, or delete {} to drop it",
                output::RESULTS
            );
            Ok(())
        };
        for row in &reported.recipes {
            row.seeds.iter().try_for_each(|own| require(&experiments[..1], &row.recipe, own.seed))?;
        }
        reported.runs.iter().try_for_each(|run| require(experiments, &run.recipe, run.seed))
    }
}

fn print(Report { results, asked, .. }: &Report, request: &Request, output: &Output, folder: &Path) -> io::Result<()> {
    let (mut out, tested) = (io::stdout().lock(), request.asks_for(Stage::Test));
    if tested {
        writeln!(out, "{}", tlink_report::summary_text(results))?;
        for section in results.sections.iter().filter(|section| !section.tables.is_empty()) {
            writeln!(out, "{}", tlink_report::section_text(results, section))?;
        }
    } else {
        // Whoever is choosing settings should not be shown the test set's scores.
        for section in asked {
            writeln!(out, "{}\n{}\n", tlink_report::section_text(results, section), section.notes.join("\n"))?;
        }
    }
    writeln!(out, "The report is {}", folder.join(tlink_report::REPORT_FILE).display())?;
    let rescoring = output.rescoring().filter(|_| tested);
    rescoring.map_or(Ok(()), |command| writeln!(out, "To score a run again, in that folder:\n  {command}"))
}

/// The wanted runs that are not yet saved.
fn missing<'a>(experiment: &'a Experiment, store: &Store) -> Vec<(&'a Row, &'a Run)> {
    let wanted = |row: &'a Row| row.seeds.iter().take(row.wanted).flatten().map(move |run| (row, run));
    let mut runs = Vec::from_iter(experiment.rows.iter().flat_map(wanted).filter(|(_, run)| !store.has(run)));
    // Then an interrupted table has every row.
    runs.sort_by_key(|(_, run)| run.recipe.seed);
    runs
}

/// Makes those runs. Unless it is to `wait` for them, it passes over any that another process is making.
fn train(experiment: &Experiment, corpus: &Corpus, store: &Store, device: Device, wait: bool) -> Result<()> {
    let (topic, runs) = (experiment.topic, missing(experiment, store));
    for (done, (row, run)) in runs.iter().enumerate() {
        if let Some(claim) = store.claim(run, wait)? {
            let name = row.label();
            tracing::info!("{topic:?}, run {} of {}: {name}", done + 1, runs.len());
            let completed = store.complete(run, &claim, corpus, device, topic == Topic::Test);
            completed.with_context(|| format!("cannot run {name}"))?;
        }
    }
    Ok(())
}
