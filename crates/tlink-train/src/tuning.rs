//! Fine-tuning: a trained model goes on learning from a few corrected notes.

use std::fmt;
use std::ops::ControlFlow;

use candle_core::DType;
use rayon::prelude::*;
use serde::Serialize;
use tlink_document::{Document, Entity};
use tlink_eval::Counts;
use tlink_model::Network;
use tlink_pipeline::recipe::Corpus;
use tlink_pipeline::{Model, Options, Recipe};

use crate::learner::Learner;
use crate::passages::Passages;
use crate::schedule::Plan;
use crate::stage::{Observer, Stage};
use crate::{Corpora, Error, Progress, Result, StageName, answers, scheme, splits};

/// The notes of one patient in so many are held out.
const PARTS: usize = 4;
/// How far the weights move from the start towards those that the notes gave. Going part of the way keeps most of the
/// gain, and most of what the model knew (Wortsman et al., 2022).
const BLEND: f64 = 0.6;

/// What fine-tuning did to notes that it had not seen.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// How many notes those were.
    pub held_out: usize,
    /// F1 before and after for the entities, which count if they overlap one of their type and kind.
    pub entities: Option<[f64; 2]>,
    /// F1 before and after for the links between the annotated entities.
    pub links: Option<[f64; 2]>,
}

/// The model's recipe, with the schedule for fine-tuning and without its corpora.
pub fn tuning_recipe(start: &Model) -> Recipe {
    let mut recipe = start.recipe().clone();
    let rate = if recipe.encoder.model.is_empty() { 3e-3 } else { 3e-5 };
    let schedule = &mut recipe.schedule;
    (schedule.rate, schedule.batch, schedule.max_epochs) = (Some(rate), Some(4), Some(20));
    recipe.corpora.clear();
    recipe
}

/// Trains `start` further, by the seed and the schedule's rate, batch and epochs in `recipe`. Its vocabulary, types and
/// labels stay as they are.
///
/// The change is measured on `dev`. With none, a trial run holds out some patients before all the notes are used.
pub fn fine_tune(
    start: &Model,
    recipe: &Recipe,
    corpora: &Corpora,
    dev: &[Document],
    mut observe: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<(Model, Change)> {
    corpora.check(recipe)?;
    let (documents, all) = (corpora.documents(), Vec::from_iter(0..corpora.documents().len()));
    let is_known = |entity: &Entity| start.schema().types.contains(&entity.kind);
    if !start.recipe().reads_passages() {
        return Err(Error::NoLinks("only a model of one-pass, end-to-end or transformer can be fine-tuned".into()));
    } else if !documents.iter().flat_map(|document| &document.entities).any(is_known) {
        let types = start.schema().types.join(", ");
        return Err(Error::NoLinks(format!(
            "nothing to learn: no entity has one of the model's types, which are {types}"
        )));
    }
    let folds = splits::by_patient(&splits::patients(documents), |count| splits::folds(count, PARTS, recipe.seed));
    let (held, rest): (Vec<usize>, Vec<usize>) = all.iter().partition(|&&at| folds[at] == 0);
    let trial = (dev.is_empty() && !rest.is_empty())
        .then(|| tune(start, recipe, corpora, &rest, StageName::Fold(1), &mut observe))
        .transpose()?;
    let model = tune(start, recipe, corpora, &all, StageName::Relations, &mut observe)?;
    let change = match &trial {
        Some(trial) => Change::of([start, trial], &Vec::from_iter(held.iter().map(|&at| &documents[at])))?,
        None => Change::of([start, &model], &Vec::from_iter(dev))?,
    };
    let card = format!(
        "# A fine-tuned tlink model\n\nIt was trained further on {} notes. {change}\n\nIts vocabulary is that of the model it \
         started from, but its weights can hold traces of the notes: treat this folder as you treat them. The card of that model \
         follows. Its licence still applies, and its scores are not this model's.\n\n---\n\n{}",
        documents.len(),
        start.card()
    );
    Ok((model.with_card(card), change))
}

fn tune(
    start: &Model,
    recipe: &Recipe,
    corpora: &Corpora,
    chosen: &[usize],
    name: StageName,
    observe: &mut Observer,
) -> Result<Model> {
    let (features, schedule) = (start.features(), &recipe.schedule);
    let network = Network::new(features.architecture(), start.parameters().duplicate()?)?;
    let prepare = |&at: &usize| {
        let (document, teaching) = (&corpora.documents()[at], &corpora.teaching[at]);
        let mut prepared = features.prepare(document, features.recipe().note(document))?;
        if !teaching.has(Corpus::LINKS) {
            features.drop_candidates(&mut prepared);
        }
        let answers = answers::of(features, document, &prepared, teaching);
        Ok((prepared, answers))
    };
    let answered = chosen.par_iter().map(prepare).collect::<Result<Vec<_>>>()?;
    let objective = Passages::new(features, &network, answered.iter().map(|own| (&own.0, &own.1)), None);
    let (batch, rate) = (schedule.batch.unwrap_or(1), schedule.rate.unwrap_or_default());
    let plan =
        Plan { batch, rate, decay: true, warm_up: 0.1, ..Plan::default() }.lasting(schedule.max_epochs.unwrap_or(1));
    let learner = Learner::new([network.parameters()])?;
    Stage { name, seed: recipe.seed, plan, objective: &objective, learner, selection: None, checkpoint: None }
        .run(observe)?;

    let stored = features.recipe().stored_type();
    for (name, value) in network.parameters().iter() {
        let blend = ((value.detach() * BLEND)? + (start.parameters().get(name)?.detach() * (1.0 - BLEND))?)?;
        value.set(&blend.to_dtype(stored)?.to_dtype(DType::F32)?)?;
    }
    let model = Model::assemble(features.clone(), network, String::new())?;
    Ok(model.with_anchors(start.anchors().cloned(), features.recipe().anchors.clone()))
}

impl Change {
    fn of(models: [&Model; 2], documents: &[&Document]) -> Result<Self> {
        let total = |model: &Model| {
            let each = documents.par_iter().map(|document| counts(model, document)).collect::<Result<Vec<_>>>()?;
            Ok::<_, Error>([0, 1].map(|at| each.iter().map(|own| own[at]).sum::<Counts>()))
        };
        let (before, after) = (total(models[0])?, total(models[1])?);
        let [entities, links] = [0, 1].map(|at| (before[at].reference > 0).then(|| [before[at].f1(), after[at].f1()]));
        Ok(Self { held_out: documents.len(), entities, links })
    }
}

/// For the entities and for the links.
fn counts(model: &Model, gold: &Document) -> Result<[Counts; 2]> {
    let (mut linked, mut found, mut options) = (gold.clone(), Document::new("", &gold.text), Options::default());
    linked.relations.clear();
    model.annotate(&mut linked, &options)?;
    options.find_entities = model.finds_entities();
    model.annotate(&mut found, &options)?;

    let layers = &model.recipe().layers;
    let is_scored = |entity: &&Entity| options.find_entities && model.schema().types.contains(&entity.kind);
    let wanted = Vec::from_iter(gold.entities.iter().filter(is_scored));
    let given = Vec::from_iter(found.entities.iter().filter(|own| wanted.iter().any(|other| other.kind == own.kind)));
    let matches = |gold: &Entity, own: &Entity| {
        let agrees = |name: &str| gold.properties.get(name).is_none_or(|value| own.properties.get(name) == Some(value));
        gold.kind == own.kind
            && gold.extent().zip(own.extent()).is_some_and(|(a, b)| a.overlaps(b))
            && layers.iter().all(|layer| agrees(&layer.by))
    };
    let right = given.iter().filter(|own| wanted.iter().any(|gold| matches(gold, own))).count();
    let recalled = wanted.iter().filter(|gold| given.iter().any(|own| matches(gold, own))).count();
    Ok([
        Counts::new(wanted.len(), given.len(), right, recalled),
        scheme::measure(model.recipe()).score(gold, &linked).total(),
    ])
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let told = |(what, scores): (&str, Option<[f64; 2]>)| {
            let [before, after] = scores?.map(|score| (1000.0 * score).round() / 10.0);
            let verb = if after > before {
                "got better"
            } else if after < before {
                "got worse"
            } else {
                "stayed the same"
            };
            Some(format!("{what} {verb} (F1 {before:.1} to {after:.1})"))
        };
        match &Vec::from_iter([("entities", self.entities), ("links", self.links)].into_iter().filter_map(told))[..] {
            [] => f.write_str(
                "No annotated note could be held out, so it is not known whether that helped: add another patient's.",
            ),
            parts => write!(f, "On {} held-out notes, {}.", self.held_out, parts.join(" and ")),
        }
    }
}
