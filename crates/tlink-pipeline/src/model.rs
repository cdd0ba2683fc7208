//! A trained model, and the one path by which it predicts.

use std::collections::HashSet;
use std::slice;
use std::sync::Arc;

use tlink_document::{Document, Relation};
use tlink_model::{Network, Parameters};

use crate::probabilities::Reading;
use crate::recipe::Anchors;
use crate::{Chooser, Features, Prepared, Probabilities, Recipe, Result, Schema};

/// A trained model. It can be shared between threads.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) features: Features,
    pub(crate) network: Network,
    pub(crate) card: String,
    pub(crate) anchors: Option<Arc<Chooser>>,
}

/// What [`Model::annotate`] does. The default links the entities that are given.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// Whether to add the entities that the model finds, if it [can](Model::finds_entities).
    pub find_entities: bool,
    /// The score from which a link is given, in place of the model's. A lower one trades precision for recall.
    pub threshold: Option<f64>,
    /// Which links to give.
    pub links: Links,
}

/// A choice among sets of temporal links that all imply the same. The last two never contradict themselves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Links {
    /// Those that the model scores.
    #[default]
    Predicted,
    /// The fewest of them from which the rest follow.
    Minimal,
    /// Those, and all that follow from them. An inferred link has no score.
    Closure,
}

impl Model {
    /// Puts together what training made.
    #[doc(hidden)]
    pub fn assemble(features: Features, network: Network, card: String) -> Result<Self> {
        Ok(Self { features, network: network.finished()?, card, anchors: None })
    }

    /// The head that chooses each event's time, if it has one.
    #[doc(hidden)]
    pub fn anchors(&self) -> Option<&Chooser> {
        self.anchors.as_deref()
    }

    /// A copy of that head's weights, or none.
    #[doc(hidden)]
    pub fn anchor_parameters(&self) -> Result<Parameters> {
        self.anchors().map_or(Ok(Parameters::default()), Chooser::parameters)
    }

    /// The same model with another such head, which was learned with these settings.
    #[doc(hidden)]
    pub fn with_anchors(mut self, anchors: Option<Chooser>, settings: Anchors) -> Self {
        (self.anchors, self.features.recipe.anchors) = (anchors.map(Arc::new), settings);
        self
    }

    /// Gives the document the model's links in place of any with their labels, and fills in the properties that its
    /// entities lack. Any entities that it finds come after those that are given, and overlap none of a type that it knows.
    pub fn annotate(&self, document: &mut Document, options: &Options) -> Result<()> {
        let is_own =
            |link: &Relation| self.schema().labels.iter().any(|own| own.kind == link.kind && own.name == link.label);
        let dropped =
            HashSet::<String>::from_iter(document.relations.extract_if(.., |link| is_own(link)).map(|link| link.id));
        document.groups.iter_mut().for_each(|group| group.members.retain(|_, member| !dropped.contains(member)));
        let find = options.find_entities && self.finds_entities();
        let (prepared, Probabilities { tags, properties, pairs }) =
            consult(&[self], slice::from_mut(document), find)?.swap_remove(0);
        let threshold = options.threshold.unwrap_or(self.threshold());
        let links = self.features.links(document, &prepared, &pairs, threshold, options.links)?;
        document.relations.extend(links);
        self.features.add_properties(document, &prepared, &tags, &properties);
        Ok(())
    }

    /// The links between the document's entities, each with its score. The document's own links are ignored.
    pub fn predict(&self, document: &Document) -> Result<Vec<Relation>> {
        self.predict_above(document, self.threshold())
    }

    /// The same with another threshold. A lower one trades precision for recall.
    pub fn predict_above(&self, document: &Document, threshold: f64) -> Result<Vec<Relation>> {
        let mut annotated = document.clone();
        annotated.relations.clear();
        self.annotate(&mut annotated, &Options { threshold: Some(threshold), ..Options::default() })?;
        Ok(annotated.relations)
    }

    /// Whether it can find entities in raw text, as the recipe `end-to-end` does.
    pub fn finds_entities(&self) -> bool {
        self.features.tags() > 0
    }

    /// Whether it says which events are problems, drugs, procedures and tests.
    pub fn gives_kinds(&self) -> bool {
        self.recipe()
            .layers
            .iter()
            .any(|layer| layer.by == <tlink_document::clinical::Kind as tlink_document::clinical::Property>::NAME)
    }

    /// The score from which [`predict`](Self::predict) gives a link.
    pub fn threshold(&self) -> f64 {
        self.recipe().schedule.threshold.unwrap_or(0.5)
    }

    /// The recipe, with every value that training chose.
    pub fn recipe(&self) -> &Recipe {
        &self.features.recipe
    }

    /// The labels and entity types that it knows.
    pub fn schema(&self) -> &Schema {
        &self.features.schema
    }

    #[doc(hidden)]
    pub fn features(&self) -> &Features {
        &self.features
    }

    #[doc(hidden)]
    pub fn parameters(&self) -> &Parameters {
        self.network.parameters()
    }

    /// The number of weights.
    pub fn weights(&self) -> usize {
        let anchors = self.anchors().map_or(0, |own| own.table.len() + own.output.len());
        anchors + self.network.parameters().iter().map(|(_, value)| value.elem_count()).sum::<usize>()
    }

    /// What it was trained on and how it scored, in Markdown.
    pub fn card(&self) -> &str {
        &self.card
    }

    /// The same model with another card, such as one that names its data.
    pub fn with_card(self, card: impl Into<String>) -> Self {
        Self { card: card.into(), ..self }
    }
}

/// For each document, how the first model prepared it, and the mean probabilities of one or more models with the same
/// schema and candidates. With `find`, the entities on which they agree are added to the documents first.
pub fn consult(models: &[&Model], documents: &mut [Document], find: bool) -> Result<Vec<(Prepared, Probabilities)>> {
    let prepare = |model: &&Model| {
        documents.iter().map(|document| model.features.prepare(document, model.recipe().note(document))).collect()
    };
    let mut prepared: Vec<Vec<Prepared>> = models.iter().map(prepare).collect::<Result<_>>()?;
    let (mut means, mut states) = (vec![Probabilities::default(); documents.len()], vec![Vec::new(); models.len()]);
    let add = |means: &mut [Probabilities], parts: Vec<Probabilities>| {
        means.iter_mut().zip(parts).for_each(|(mean, part)| mean.add(part, (models.len() as f32).recip()));
    };
    // A layer's property is also wanted for the entities that are given.
    if find || models[0].recipe().layers.iter().any(|layer| !layer.by.is_empty()) {
        for ((model, prepared), states) in models.iter().zip(&prepared).zip(&mut states) {
            let tags;
            (tags, *states) = Reading::new(model, prepared).tag()?;
            add(&mut means, tags);
        }
        for ((document, prepared), mean) in documents.iter_mut().zip(&prepared[0]).zip(&means).filter(|_| find) {
            models[0].features.add_entities(document, prepared, &mean.tags);
        }
    }
    for ((model, prepared), states) in models.iter().zip(&mut prepared).zip(states) {
        for (document, prepared) in documents.iter().zip(&mut *prepared).filter(|_| find) {
            model.features.place(document, prepared)?;
        }
        add(&mut means, Reading::new(model, prepared).weigh(&states)?);
    }
    Ok(prepared.swap_remove(0).into_iter().zip(means).collect())
}
