//! The flags that say how notes are annotated.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use sha2::{Digest, Sha256};
use tlink::{Cues, Date, DateOrder, Device, Extractor, Links, Model, Terms};

use super::Global;
use super::bulk::Fingerprint;
use super::input::Input;

/// The file of a model that holds the checksums of the others.
const DESCRIPTION: &str = "model.json";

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
    /// Which links to give
    #[arg(long, value_enum, value_name = "WHICH", default_value_t, ignore_case = true)]
    links: WhichLinks,
    /// The date of any note that has none of its own, as 2024-05-13
    #[arg(long, value_name = "DATE", value_parser = day)]
    date: Option<Date>,
    /// Add the cue rules and section headings in this file to the built-in ones; may be repeated
    #[arg(long, value_name = "FILE")]
    cues: Vec<PathBuf>,
}

/// How events are found.
#[derive(Args, Default)]
#[command(next_help_heading = "Annotating")]
pub struct Finding {
    /// A CSV of concept,term. Each mention of a term is an event, and carries its concept
    #[arg(long, value_name = "FILE")]
    pub terms: Option<PathBuf>,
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

/// What the flags ask for.
pub struct Loaded {
    pub extractor: Extractor,
    pub terms: Option<Terms>,
    settings: Sha256,
}

impl Annotator {
    /// Reads the model, the terms and the cues.
    pub fn load(&self, finding: &Finding, input: &Input, global: &Global) -> Result<Loaded> {
        let terms = finding.terms.as_ref().map(Terms::read).transpose()?;
        let mut cues = Cues::english();
        self.cues.iter().try_for_each(|path| cues.extend(path))?;
        let (model, description) = match &self.model {
            Some(folder) => (Some(Model::load_on(folder, global.device)?), contents(&folder.join(DESCRIPTION))?),
            None if finding.no_model => (None, Vec::new()),
            None => ready_made(global.device)?,
        };
        let order = match input.date_order {
            Some(tlink_formats::DateOrder::DayFirst) => DateOrder::DayFirst,
            _ => DateOrder::MonthFirst,
        };
        let links = match self.links {
            WhichLinks::Predicted => Links::Predicted,
            WhichLinks::Minimal => Links::Minimal,
            WhichLinks::Closure => Links::Closure,
        };
        let mut extractor = Extractor::new(model).cues(cues).terms(terms.clone().unwrap_or_default());
        extractor = extractor.date_order(order).links(links);
        extractor = self.date.into_iter().fold(extractor, Extractor::date);
        extractor = self.threshold.into_iter().fold(extractor, Extractor::threshold);

        // The program's length tells apart two builds of one version, whose rules may differ.
        let program = std::env::current_exe().and_then(fs::metadata).map(|file| file.len()).ok();
        let flags = (tlink::VERSION, program, global.device, self.threshold, self.links, self.date, order);
        let mut settings = Sha256::new_with_prefix(format!("{flags:?} {}", terms.is_some()));
        settings.update(Sha256::digest(description));
        for path in finding.terms.iter().chain(&self.cues) {
            settings.update(Sha256::digest(contents(path)?));
        }
        Ok(Loaded { extractor, terms, settings })
    }
}

impl Loaded {
    /// Stands for all this and for what else the `command` does to a note.
    pub fn fingerprint(&self, command: &str) -> Fingerprint {
        self.settings.clone().chain_update(command).finalize().into()
    }

    /// Why no event could be found in a raw note, if none could.
    pub fn cannot_find_events(&self, finding: &Finding) -> Option<&'static str> {
        match self.extractor.model() {
            _ if self.terms.is_some() => None,
            Some(model) if model.finds_entities() => None,
            Some(_) => Some(
                "this model only links the entities that it is given: use `tlink predict`, name the events with \
                 --terms FILE, or train with --recipe end-to-end",
            ),
            None if finding.no_model => Some("--no-model needs --terms FILE, a CSV of concept,term, to find events"),
            None => Some(
                "this build has no ready-made model: give --terms FILE, a CSV of concept,term, to work by rules alone, \
                 or --model with one that `tlink train --recipe end-to-end` wrote",
            ),
        }
    }
}

/// The ready-made model and its description, if this build has it.
#[cfg(feature = "english")]
fn ready_made(device: Device) -> Result<(Option<Model>, Vec<u8>)> {
    let description = tlink_english::FILES.iter().filter(|(name, _)| *name == DESCRIPTION);
    Ok((Some(tlink::english_model(device)?), description.flat_map(|(_, bytes)| bytes.iter().copied()).collect()))
}

#[cfg(not(feature = "english"))]
fn ready_made(_: Device) -> Result<(Option<Model>, Vec<u8>)> {
    Ok((None, Vec::new()))
}

/// What a file holds. A pipe has been read already, so it gets what no other run will have.
fn contents(path: &Path) -> Result<Vec<u8>> {
    if !path.is_file() {
        return Ok(format!("{:?}", SystemTime::now()).into());
    }
    fs::read(path).with_context(|| path.display().to_string())
}

fn probability(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value| (0.0..=1.0).contains(value)).ok_or("expected a number from 0 to 1")
}

fn day(text: &str) -> Result<Date, &'static str> {
    text.trim().parse().ok().filter(|date: &Date| date.year() > 0).ok_or("expected a day such as 2024-05-13")
}
