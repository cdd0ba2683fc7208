//! `tlink train`.

use std::path::PathBuf;

use clap::Args;
use tlink::train::{Corpus, Job};
use tlink::{Recipe, Reporter, Selection, Trained};

use super::input::Input;
use super::{Global, Outcome};

/// Train a model on annotated notes
#[derive(Args)]
#[command(after_help = "\
If it is interrupted, the same command goes on from the last epoch, which is kept in MODEL.partial.

Examples:
  tlink train data/sample/train -o model
  tlink train corrected/ --start-from ready -o ours
  tlink train brat/train --dev brat/dev --recipe relations --set encoder.kind=cnn -o model
  tlink train notes/ --recipe end-to-end --set encoder.model=google-bert/bert-base-uncased -o teacher
  tlink train notes/ --teacher teacher --unlabeled archive.csv -o student
  tlink train notes/ --unlabeled discharge.csv.gz --mentioning colon,cancer --mentions 2 --first 500 -o model")]
pub struct Train {
    /// The annotated notes: a file or a folder. Of several corpora, NAME=PATH gives one its name in the recipe
    #[arg(value_name = "PATH", required = true)]
    corpora: Vec<PathBuf>,
    /// The folder for the model
    #[arg(short, long = "output", visible_alias = "out", value_name = "MODEL")]
    out: PathBuf,
    #[arg(long, value_name = "NAME|FILE", help = recipe_help())]
    recipe: Option<PathBuf>,
    /// Fine-tune this model, or `ready` for the ready-made one, in place of training from scratch
    #[arg(long, value_name = "MODEL")]
    start_from: Option<PathBuf>,
    /// Change one value of the recipe, as in skip_gram.weight=1; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<String>,
    /// The seed of every random choice [default: the recipe's]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Annotated notes that choose the epoch and the threshold [default: some of PATH, held out]
    #[arg(long, value_name = "PATH")]
    dev: Option<PathBuf>,
    /// Replace a model that exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    unlabeled: UnlabeledFlags,
    #[command(flatten)]
    input: Input,
}

#[derive(Args)]
#[command(next_help_heading = "Unlabelled text")]
struct UnlabeledFlags {
    /// More notes, for the vocabulary, the skip-gram loss and any teacher; may be repeated
    #[arg(long = "unlabeled", alias = "unlabelled", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A model of the recipe end-to-end, which labels those notes for this one to learn from; may be repeated
    #[arg(long = "teacher", value_name = "MODEL", requires = "paths")]
    teachers: Vec<PathBuf>,
    /// Take only the notes that have each of these words
    #[arg(long, value_name = "WORDS", value_delimiter = ',', requires = "paths", value_parser = term)]
    mentioning: Vec<String>,
    /// How often each of those words must occur
    #[arg(long, value_name = "N", default_value_t = 1, requires = "mentioning")]
    mentions: usize,
    /// Take only the first N such notes of each PATH
    #[arg(long, value_name = "N", requires = "paths")]
    first: Option<usize>,
}

impl Train {
    pub fn run(self, global: &Global) -> anyhow::Result<Outcome> {
        let UnlabeledFlags { paths, teachers, mentioning, mentions, first } = self.unlabeled;
        let selection =
            mentioning.iter().fold(Selection::default(), |selection, term| selection.mentioning(term, mentions));
        let mut job = Job::default();
        (job.corpora, job.dev) = (self.corpora.into_iter().map(Corpus::Path).collect(), self.dev.map(Corpus::Path));
        (job.recipe, job.settings, job.seed) = (self.recipe, self.settings, self.seed);
        (job.unlabeled, job.teachers, job.selection) = (paths, teachers, selection.first(first.unwrap_or(usize::MAX)));
        (job.reading, job.device, job.out, job.force) =
            (self.input.options(), global.device, self.out.clone(), self.force);
        let mut reporter = Reporter::default();
        job.start_from = self.start_from;
        if job.start_from.is_some() {
            let change = job.fine_tune(move |progress| reporter.observe(progress))?;
            tracing::info!("wrote {}. {change}", self.out.display());
            return Ok(Outcome::Done);
        }
        let Trained { model, record, .. } = job.run(move |progress| reporter.observe(progress))?;

        record.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        tracing::info!("{}", record.contents());
        let f1 = 100.0 * record.validation().map_or(0.0, |validation| validation.counts.f1());
        let (epoch, threshold, out) = (record.best_epoch, model.threshold(), self.out.display());
        tracing::info!("wrote {out}: epoch {epoch}, threshold {threshold}, validation F1 {f1:.1}");
        Ok(Outcome::Done)
    }
}

fn recipe_help() -> String {
    let names = Vec::from_iter(Recipe::names()).join(", ");
    format!(
        "A TOML file, or one of {names} [default: end-to-end with --teacher, one-pass for TLINKs, or else relations]"
    )
}

fn term(text: &str) -> Result<String, &'static str> {
    (1..=200).contains(&text.trim().len()).then(|| text.into()).ok_or("expected a word or a short phrase")
}
