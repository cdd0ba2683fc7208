//! `cargo xtask reproduce`: the papers' experiments on a corpus.

mod analysis;
pub mod corpus;
mod outcome;
mod output;
mod plan;
mod run;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use tlink::Device;
use tlink_report::Results;

use self::analysis::Analysis;
use self::corpus::{Corpus, Location, Name};
use self::output::Output;
use self::plan::{Experiment, Planner, Topic};
use self::run::Store;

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
    /// The seeds of the main table [default: 3, or 1 on the sample and for a pretrained encoder]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1000))]
    seeds: Option<u64>,
    /// Train only this recipe, a name or a file. Repeat it for several
    #[arg(long, value_name = "RECIPE")]
    only: Vec<String>,
    /// After the main table, run the other experiments on development data
    #[arg(long)]
    study: bool,
    /// Change a value in every recipe. Repeat it for several
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Train nothing, and write the report from the saved runs
    #[arg(long, conflicts_with = "study")]
    report_only: bool,
}

impl Reproduce {
    pub fn run(self, device: Device) -> Result<()> {
        let is_seed = |setting: &String| setting.split('=').next().is_some_and(|key| key.trim() == "seed");
        ensure!(!self.set.iter().any(is_seed), "the seeds are 1 to N: use --seeds N, not --set seed");
        let out = self.out.clone().unwrap_or_else(|| crate::root().join("runs").join(self.corpus.word()));
        let corpus = Corpus::read(self.corpus, &self.location, &out.join(output::DOWNLOAD))?;
        let experiments =
            Planner { corpus: &corpus, seeds: self.seeds, only: &self.only, settings: &self.set }.experiments()?;
        let (main, study) = (&experiments[0], if self.study { &experiments[1..] } else { &[] });
        let analysis = Analysis::new(&corpus, &experiments)?;
        let output = Output::open(&out, &corpus, main)?;
        let write_report = || -> Result<Results> {
            let report = analysis.report(&output.store)?;
            output.write_report(&report).map(|()| report.results)
        };

        if !self.report_only {
            train(main, &corpus, &output.store, device)?;
        }
        output.write_runs()?;
        let mut results = write_report()?;
        for experiment in study {
            if train(experiment, &corpus, &output.store, device)? {
                results = write_report()?;
            }
        }
        match print(&results, &output, &out) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            printed => Ok(printed?),
        }
    }
}

fn print(results: &Results, output: &Output, folder: &Path) -> io::Result<()> {
    let mut out = io::stdout().lock();
    writeln!(out, "{}", tlink_report::summary_text(results))?;
    for section in results.sections.iter().filter(|section| !section.tables.is_empty()) {
        writeln!(out, "{}", tlink_report::section_text(results, section))?;
    }
    writeln!(out, "The report is {}", folder.join(output::REPORT).display())?;
    output.rescoring().map_or(Ok(()), |command| writeln!(out, "To score a run again, in that folder:\n  {command}"))
}

/// Makes the wanted runs that are not yet saved, and says whether there were any.
fn train(Experiment { topic, rows }: &Experiment, corpus: &Corpus, store: &Store, device: Device) -> Result<bool> {
    let runs = rows.iter().flat_map(|row| row.seeds.iter().take(row.wanted).flatten().map(move |run| (row, run)));
    let mut runs = Vec::from_iter(runs.filter(|(_, run)| !store.has(run)));
    // Then an interrupted table has every row.
    runs.sort_by_key(|(_, run)| run.recipe.seed);
    for (done, (row, run)) in runs.iter().enumerate() {
        let name = row.label();
        tracing::info!("{topic:?}, run {} of {}: {name}", done + 1, runs.len());
        store.complete(run, corpus, device, *topic == Topic::Test).with_context(|| format!("cannot run {name}"))?;
    }
    Ok(!runs.is_empty())
}
