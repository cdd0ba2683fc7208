//! The flags that say how notes are annotated.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use tlink::bulk::Job;
use tlink::{Date, Links, Narrowing, Result, RuleText};

use super::Global;
use super::input::Input;

/// The model and the rules.
#[derive(Args)]
#[command(next_help_heading = "Annotating")]
pub struct Annotator {
    /// The folder that `tlink train` wrote [default: the ready-made English model]
    #[arg(short, long)]
    pub model: Option<PathBuf>,
    /// The score from which a link is given; higher is more precise [default: the model's]
    #[arg(long, value_name = "SCORE", value_parser = probability)]
    pub threshold: Option<f64>,
    /// The score from which an event is given a date; higher is more precise [default: 0.6]
    #[arg(long, value_name = "SCORE", value_parser = probability)]
    min_score: Option<f64>,
    /// Which links to give
    #[arg(long, value_enum, value_name = "WHICH", default_value_t, ignore_case = true)]
    links: WhichLinks,
    /// The date of any note that has none of its own, as 2024-05-13
    #[arg(long, value_name = "DATE", value_parser = day)]
    date: Option<Date>,
    /// Add the cues, headings and other words in this file to the built-in ones; may be repeated
    #[arg(long, value_name = "FILE")]
    cues: Vec<PathBuf>,
}

/// How events are found.
#[derive(Args, Default)]
#[command(next_help_heading = "Annotating")]
pub struct Finding {
    /// A CSV of concept,term, or a vocabulary: OMOP's CONCEPT.csv, RxNorm's RXNCONSO.RRF, an OBO file, or its folder.
    /// Each mention of a term is an event, and carries its concept
    #[arg(long, value_name = "FILE")]
    pub terms: Option<PathBuf>,
    /// Only the vocabulary's concepts in these OMOP domains or OBO namespaces, as Condition,Drug
    #[arg(long, value_name = "NAME", value_delimiter = ',', requires = "terms")]
    domain: Vec<String>,
    /// Only these concepts of the vocabulary and their descendants, each as SNOMED:38341003 or as its id
    #[arg(long, value_name = "CODE", value_delimiter = ',', requires = "terms")]
    under: Vec<String>,
    /// Work by rules alone: the events are the mentions of the terms, and there are no links
    #[arg(long, conflicts_with_all = ["model", "threshold", "links"])]
    pub no_model: bool,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
enum WhichLinks {
    /// Those that the model found
    #[default]
    Predicted,
    /// The fewest that say the same
    Minimal,
    /// All that follow from them
    Closure,
}

impl Annotator {
    /// Gives a job the flags for reading and annotating.
    pub fn configure(self, job: &mut Job, finding: Finding, input: &Input, global: &Global) -> Result<()> {
        job.reading = input.options();
        let (setup, read) = (&mut job.setup, |path: &PathBuf| RuleText::read(path, input.encoding));
        (setup.model, setup.no_model, setup.device) = (self.model, finding.no_model, global.device);
        let mut narrowing = Narrowing::default();
        (narrowing.domains, narrowing.under) = (finding.domain, finding.under);
        finding.terms.iter().try_for_each(|path| setup.read_terms(path, &narrowing, input.encoding))?;
        setup.cues = self.cues.iter().map(read).collect::<Result<_>>()?;
        (setup.date, setup.date_order, setup.threshold) = (self.date, input.date_order, self.threshold);
        setup.min_score = self.min_score;
        setup.links = match self.links {
            WhichLinks::Predicted => Links::Predicted,
            WhichLinks::Minimal => Links::Minimal,
            WhichLinks::Closure => Links::Closure,
        };
        Ok(())
    }
}

fn probability(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value| (0.0..=1.0).contains(value)).ok_or("expected a number from 0 to 1")
}

fn day(text: &str) -> Result<Date, &'static str> {
    text.trim().parse().ok().filter(|date: &Date| date.year() > 0).ok_or("expected a day such as 2024-05-13")
}
