//! The range of every value in a recipe.

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::{EncoderKind, Recipe, Schedule};
use crate::{Error, Result};

type Checked = Result<(), String>;

impl Recipe {
    /// Fails if a value is out of range. Loading and setting call this, and so does training.
    pub fn check(&self) -> Result<()> {
        self.check_values().map_err(|message| Error::recipe(format!("recipe {:?}", self.name), message))?;
        if self.teachers.settings.iter().any(|setting| setting.trim_start().starts_with("teachers")) {
            return Err(Error::recipe(format!("recipe {:?}", self.name), "teachers cannot have teachers"));
        }
        self.teacher_recipes().map(drop)
    }

    fn check_values(&self) -> Checked {
        let Self { input, encoder, skip_gram, candidates, .. } = self;
        within("seed", self.seed, 0..=i64::MAX as u64)?;
        within("candidates.max_tokens", candidates.max_tokens, 0..=1000)?;
        within("window.context", self.window.context, 0..=1000)?;
        within("input.word_width", input.word_width, 1..=4096)?;
        within("input.min_count", input.min_count, 1..=1_000_000)?;
        within("input.min_documents", input.min_documents, 1..=1_000_000)?;
        within("teachers.count", self.teachers.count, 0..=32)?;
        if self.teachers.count > 0 && self.task.entities.is_empty() {
            return Err("teachers.count needs task.entities, as in `end-to-end`".into());
        }
        within("input.min_patients", input.min_patients, 0..=1_000_000)?;
        within("input.tag_width", input.tag_width, 0..=1024)?;
        within("input.shape_width", input.shape_width, 0..=1024)?;
        within("input.affix_width", input.affix_width, 0..=1024)?;
        within("input.type_width", input.type_width, 0..=1024)?;
        within("input.position_width", input.position_width, 0..=1024)?;
        within("encoder.units", encoder.units, 1..=4096)?;
        within("encoder.filters", encoder.filters, 1..=4096)?;
        within("the number of encoder.widths", encoder.widths.len(), 1..=16)?;
        for (i, &width) in encoder.widths.iter().enumerate() {
            within("each of encoder.widths", width, 1..=32)?;
            if encoder.widths[..i].contains(&width) {
                return Err(format!("encoder.widths has {width} twice"));
            }
        }
        within("dropout.input", self.dropout.input, 0.0..=0.95)?;
        within("dropout.output", self.dropout.output, 0.0..=0.95)?;
        within("skip_gram.pretrain_epochs", skip_gram.pretrain_epochs, 0..=10_000)?;
        within("skip_gram.weight", skip_gram.weight, 0.0..=1e4)?;
        within("skip_gram.window", skip_gram.window, 1..=64)?;
        if input.fixed_words && skip_gram.weight > 0.0 {
            return Err("skip_gram.weight must be 0 with input.fixed_words, since the loss could change nothing".into());
        }
        within("anchors.epochs", self.anchors.epochs, 0..=10_000)?;
        within("anchors.rows", self.anchors.rows, 1..=1 << 20)?;
        within("anchors.width", self.anchors.width, 1..=256)?;
        within("anchors.rate", self.anchors.rate, 1e-8..=1.0)?;
        within("anchors.dropout", self.anchors.dropout, 0.0..=0.95)?;
        self.check_passages()?;
        self.check_corpora()?;
        check_schedule("schedule", &self.schedule)?;
        check_schedule("large_corpus", &self.large_corpus)?;
        self.rules
            .iter()
            .enumerate()
            .try_for_each(|(i, rule)| rule.check().map_err(|why| format!("rule {}: {why}", i + 1)))
    }

    /// A key that the other way of reading would pass over is refused.
    fn check_passages(&self) -> Checked {
        let Self { task, input, encoder, .. } = self;
        within("window.passage", self.window.passage, 0..=10_000)?;
        within("encoder.layers", encoder.layers, 1..=2)?;
        within("encoder.pretrain_epochs", encoder.pretrain_epochs, 0..=10_000)?;
        within("encoder.pair_width", encoder.pair_width, 1..=4096)?;
        within("task.inferred", task.inferred, 0.0..=1.0)?;
        within("dropout.words", self.dropout.words, 0.0..=0.95)?;
        let for_passages = [
            ("task.entities", !task.entities.is_empty()),
            ("task.properties", !task.properties.is_empty()),
            ("corpora", self.corpora.iter().any(|corpus| corpus.teaches.is_some() || corpus.repeat > 1)),
            ("task.inferred", task.inferred > 0.0),
            ("encoder.model", !encoder.model.is_empty()),
            ("encoder.int8", encoder.int8),
            ("encoder.layers", encoder.layers > 1),
            ("encoder.pretrain_epochs", encoder.pretrain_epochs > 0),
            ("dropout.words", self.dropout.words > 0.0),
            ("schedule.folds", self.schedule.folds.is_some_and(|folds| folds > 0)),
        ];
        let for_pairs = [
            ("encoder.kind", encoder.kind != EncoderKind::Lstm),
            ("encoder.attention", encoder.attention),
            ("input.position_width", input.position_width > 0),
            ("input.position_features", input.position_features),
            ("input.position_flags", input.position_flags),
            ("dropout.positions", self.dropout.positions),
            ("window.source_first", self.window.source_first),
            ("window.typed_tags", self.window.typed_tags),
            ("task.other_labels_negative", !task.other_labels_negative),
            ("schedule.negatives", self.schedule.negatives.is_some_and(|negatives| negatives > 0)),
        ];
        if !self.reads_passages() {
            let unused = for_passages.into_iter().find(|key| key.1);
            return unused.map_or(Ok(()), |(key, _)| Err(format!("{key} needs window.passage, as in `one-pass`")));
        }
        if let Some((key, _)) = for_pairs.into_iter().find(|key| key.1) {
            return Err(format!("this value of {key} needs a window for each pair, and window.passage is set"));
        }
        if !encoder.bidirectional {
            return Err("window.passage needs encoder.bidirectional".into());
        }
        if !task.entities.is_empty() && encoder.layers == 1 && encoder.model.is_empty() {
            return Err("task.entities needs encoder.layers = 2 or encoder.model, as in `end-to-end`".into());
        }
        within("with window.passage, input.type_width", input.type_width, 1..=1024)?;
        within("with window.passage, input.shape_width", input.shape_width, 1..=1024)
    }
}

fn check_schedule(table: &str, schedule: &Schedule) -> Checked {
    within(format_args!("{table}.batch"), schedule.batch, 1..=65_536)?;
    within(format_args!("{table}.rate"), schedule.rate, 1e-8..=1.0)?;
    within(format_args!("{table}.pretrained_rate"), schedule.pretrained_rate, 0.0..=1.0)?;
    within(format_args!("{table}.folds"), schedule.folds.filter(|&folds| folds > 0), 2..=100)?;
    within(format_args!("{table}.negatives"), schedule.negatives, 0..=1_000_000)?;
    within(format_args!("{table}.averaging"), schedule.averaging, 0.0..=1000.0)?;
    within(format_args!("{table}.min_epochs"), schedule.min_epochs, 0..=100_000)?;
    within(format_args!("{table}.max_epochs"), schedule.max_epochs, 1..=100_000)?;
    within(format_args!("{table}.patience"), schedule.patience, 1..=100_000)?;
    within(format_args!("{table}.refit"), schedule.refit, 0.0..=10.0)?;
    within(format_args!("{table}.threshold"), schedule.threshold, 0.0..=1.0)
}

fn within<T: PartialOrd + Display>(
    key: impl Display,
    value: impl Into<Option<T>>,
    range: RangeInclusive<T>,
) -> Checked {
    match value.into() {
        Some(value) if !range.contains(&value) => {
            Err(format!("{key} must be from {} to {}, not {value}", range.start(), range.end()))
        }
        _ => Ok(()),
    }
}
