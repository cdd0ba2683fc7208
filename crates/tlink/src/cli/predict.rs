//! `tlink predict`.

use std::path::PathBuf;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use tlink::formats::Result;
use tlink::{Document, Model, ModelError};

use super::input::{self, Input};
use super::output::Output;
use super::{Global, Outcome};

/// The bytes of text in memory at a time: enough notes to keep every core busy.
const CHUNK_BYTES: usize = 1 << 18;
/// What a note counts as on top of its text, so that empty ones fill a chunk too.
const NOTE_BYTES: usize = 256;

/// Find the links between the entities of annotated notes
#[derive(Args)]
#[command(after_help = "\
Any links in the input are ignored.

Examples:
  tlink predict data/sample/test --model model --to anafora -o predicted
  tlink predict notes.jsonl --model model --threshold 0.7 --to jsonl -o -")]
pub struct Predict {
    /// The notes, with their entities: a file, a folder, or - for standard input
    path: PathBuf,
    /// The folder that `tlink train` wrote
    #[arg(short, long)]
    model: PathBuf,
    /// The score from which a link is given; higher is more precise [default: the model's]
    #[arg(long, value_name = "SCORE", value_parser = probability)]
    threshold: Option<f64>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    input: Input,
}

#[derive(Default)]
struct Totals {
    entities: usize,
    links: usize,
    passed_over: usize,
}

impl Predict {
    pub fn run(self, global: &Global) -> anyhow::Result<Outcome> {
        let model = Model::load_on(&self.model, global.device)?;
        let threshold = self.threshold.unwrap_or(model.threshold());
        let mut documents = input::documents(&self.path, &self.input.options())?.fuse();
        let (mut writer, mut totals) = (self.output.create("system")?, Totals::default());
        let bar = if global.quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
        bar.set_style(ProgressStyle::with_template("{human_pos} notes in {elapsed}")?);
        loop {
            let chunk = bar.suspend(|| next_chunk(&mut documents))?;
            if chunk.is_empty() {
                break;
            }
            let predicted: Vec<_> = chunk.par_iter().map(|document| model.predict_above(document, threshold)).collect();
            bar.inc(chunk.len() as u64);
            for (mut document, links) in chunk.into_iter().zip(predicted) {
                match links {
                    Ok(links) => {
                        totals.entities += document.entities.len();
                        totals.links += links.len();
                        (document.relations, document.groups) = (links, Vec::new());
                        writer.write(&document)?;
                    }
                    Err(error @ ModelError::Document { .. }) => {
                        bar.suspend(|| tracing::warn!("{error}; it was passed over"));
                        totals.passed_over += 1;
                    }
                    Err(error) => return Err(error.into()),
                }
            }
        }
        bar.finish_and_clear();
        self.output.finish(writer)?;
        match totals {
            Totals { passed_over: 1.., .. } => return Ok(Outcome::PassedOver),
            Totals { entities: 0, .. } => {
                tracing::warn!(
                    "the notes have no entities, and a model only links those that are given; for JSON Lines on standard input add --from jsonl"
                )
            }
            Totals { links: 0, .. } => {
                let labels: Vec<_> = model.schema().labels.iter().take(5).map(ToString::to_string).collect();
                tracing::warn!(
                    "the model found no links at the threshold {threshold}; it knows {}",
                    labels.join(" | ")
                );
            }
            Totals { links, entities, .. } => tracing::info!("found {links} links between {entities} entities"),
        }
        Ok(Outcome::Done)
    }
}

fn next_chunk(documents: &mut impl Iterator<Item = Result<Document>>) -> Result<Vec<Document>> {
    let (mut chunk, mut bytes) = (Vec::new(), 0);
    while bytes < CHUNK_BYTES
        && let Some(document) = documents.next().transpose()?
    {
        bytes += NOTE_BYTES + document.text.len();
        chunk.push(document);
    }
    Ok(chunk)
}

fn probability(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value| (0.0..=1.0).contains(value)).ok_or("expected a number from 0 to 1")
}
