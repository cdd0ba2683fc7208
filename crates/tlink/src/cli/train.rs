//! `tlink train`.

mod destination;

use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use tlink::formats::ReadOptions;
use tlink::{Document, Model, Recipe, Reporter, Selection, Trained, Training, Unlabeled};

use self::destination::Destination;
use super::input::{self, Input};
use super::{Global, Outcome, Usage};

/// Train a model on annotated notes
#[derive(Args)]
#[command(after_help = "\
If it is interrupted, the same command goes on from the last epoch, which is kept in MODEL.partial.

Examples:
  tlink train data/sample/train -o model
  tlink train brat/train --dev brat/dev --recipe relations --set encoder.kind=cnn -o model
  tlink train notes/ --recipe end-to-end --set encoder.model=google-bert/bert-base-uncased -o teacher
  tlink train notes/ --teacher teacher --unlabeled archive.csv -o student
  tlink train notes/ --unlabeled discharge.csv.gz --mentioning colon,cancer --mentions 2 --first 500 -o model")]
pub struct Train {
    /// The annotated notes: a file or a folder
    path: PathBuf,
    /// The folder for the model
    #[arg(short, long = "output", visible_alias = "out", value_name = "MODEL")]
    out: PathBuf,
    #[arg(long, value_name = "NAME|FILE", help = recipe_help())]
    recipe: Option<PathBuf>,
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
        let destination = Destination::new(&self.out, self.force)?;
        global.device.open()?;
        let teachers = self.unlabeled.teachers.iter().map(|folder| Model::load_on(folder, global.device));
        let teachers = teachers.collect::<Result<Vec<_>, _>>()?;
        let student = (!teachers.is_empty()).then(|| PathBuf::from("end-to-end"));
        let named = self.recipe.as_ref().or(student.as_ref()).map(Recipe::load).transpose()?;

        let options = self.input.options();
        let read = |path: &PathBuf| input::documents(path, &options)?.collect::<Result<Vec<Document>, _>>();
        let (documents, dev) = (read(&self.path)?, self.dev.as_ref().map(read).transpose()?.unwrap_or_default());
        let mut recipe = named.map_or_else(|| tlink::default_recipe(&documents), Ok)?;
        recipe.set_all(&self.settings).map_err(|error| Usage(error.to_string()))?;
        recipe.seed = self.seed.map_or(recipe.seed, u64::from);
        let unlabeled = self.unlabeled.read(options)?;

        let training = Training::new(recipe, &documents).dev(&dev).unlabeled(&unlabeled).device(global.device);
        let training = teachers.iter().fold(training, Training::teacher);
        let mut reporter = Reporter::default();
        let trained = training.checkpoints(&destination.partial).run_with(move |progress| reporter.observe(progress));
        let trained = trained.with_context(|| format!("cannot train on {}", self.path.display()))?;
        destination.finish(&trained)?;

        let Trained { model, record, .. } = trained;
        record.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        let f1 = 100.0 * record.validation().map_or(0.0, |validation| validation.counts.f1());
        let (epoch, threshold, out) = (record.best_epoch, model.threshold(), self.out.display());
        tracing::info!("wrote {out}: epoch {epoch}, threshold {threshold}, validation F1 {f1:.1}");
        Ok(Outcome::Done)
    }
}

impl UnlabeledFlags {
    fn read(&self, mut options: ReadOptions) -> anyhow::Result<Unlabeled> {
        // These two describe the annotated notes. An archive's format is seldom the same.
        (options.format, options.text_dir) = (None, None);
        let selection = self
            .mentioning
            .iter()
            .fold(Selection::default(), |selection, term| selection.mentioning(term, self.mentions));
        let (selection, mut unlabeled) = (selection.first(self.first.unwrap_or(usize::MAX)), Unlabeled::default());
        for path in &self.paths {
            match tlink::read_unlabeled(path, &options, &selection, &mut unlabeled)? {
                0 => tracing::warn!("{}: no unlabelled note was selected", path.display()),
                notes => tracing::info!("{}: {notes} unlabelled notes", path.display()),
            }
        }
        Ok(unlabeled)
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
