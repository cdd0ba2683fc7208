//! Scoring the links of one document against another's.

use foldhash::{HashMap, HashMapExt, HashSet};
use serde::{Deserialize, Serialize};
use tlink_document::{Document, Entity, Relation, Span};

use crate::edge::{self, Edge, Numbering};
use crate::{Counts, Scores, closure, scienceie};

/// When a link counts as right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Scorer {
    /// The other side has a link with the same label between the same spans.
    #[default]
    Exact,
    /// The other side's links imply it (UzZaman and Allen's score, as anaforatools computes it).
    /// Links whose label is not a temporal relation are passed over.
    Closure,
    /// The official score of SemEval-2017 Task 10, for relations only. The types of the entities must match too.
    ScienceIe,
}

/// Which links to score, and how.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Measure {
    /// When a link counts as right.
    pub scorer: Scorer,
    /// The family of links to score, such as `TLINK`, or `None` for all.
    pub kind: Option<String>,
    /// The labels to score, or none for all. Closure infers from these labels alone.
    pub labels: Vec<String>,
    /// The labels that have no direction, besides any that the reference has in a [set](Relation::set).
    /// Only [`Scorer::Exact`] reads this.
    pub undirected: Vec<String>,
}

impl Measure {
    /// A measure of all links.
    pub fn new(scorer: Scorer) -> Self {
        Self { scorer, ..Self::default() }
    }

    /// Counts the links of one document.
    pub fn score(&self, reference: &Document, predicted: &Document) -> Scores {
        self.judge(reference, predicted).scores()
    }

    /// Says of each distinct link of either side whether it is right.
    ///
    /// A link is passed over if it names a missing entity or one that the reference [ignores](Document::ignores).
    pub fn judge<'a>(&self, reference: &'a Document, predicted: &'a Document) -> Judgement<'a> {
        let mut sides = [reference, predicted].map(|document| self.links(document, reference));
        if self.scorer == Scorer::ScienceIe {
            sides.iter_mut().for_each(scienceie::normalise);
        }
        let mut entities = Numbering::default();
        let undirected = self.undirected_labels(reference);
        let [ours, theirs] = sides
            .each_ref()
            .map(|links| links.iter().map(|link| self.edge(link, &undirected, &mut entities)).collect::<Vec<_>>());
        let verdicts = match self.scorer {
            Scorer::Closure => closure::verdicts(&ours, &theirs),
            Scorer::Exact | Scorer::ScienceIe => edge::exact_verdicts(&ours, &theirs),
        };
        for (links, verdicts) in sides.iter_mut().zip(verdicts) {
            let mut verdicts = verdicts.into_iter();
            links.retain_mut(|link| verdicts.next().flatten().inspect(|&correct| link.correct = correct).is_some());
        }
        // Synonyms move hyponyms even when only the hyponyms are wanted, so that scorer selects last.
        if self.scorer == Scorer::ScienceIe {
            sides.iter_mut().for_each(|links| links.retain(|link| self.has_label(&link.relation.label)));
        }
        let [reference, predicted] = sides;
        Judgement { reference, predicted }
    }

    fn has_label(&self, label: &str) -> bool {
        self.labels.is_empty() || self.labels.iter().any(|wanted| wanted == label)
    }

    fn links<'a>(&self, document: &'a Document, reference: &Document) -> Vec<Link<'a>> {
        let mut entities = HashMap::with_capacity(document.entities.len());
        for entity in &document.entities {
            entities.entry(entity.id.as_str()).or_insert(entity);
        }
        let entity = |id: &str| entities.get(id).copied().filter(|entity| !reference.ignores(entity));
        (document.relations.iter())
            .filter(|relation| self.kind.as_ref().is_none_or(|kind| *kind == relation.kind))
            .filter(|relation| self.scorer == Scorer::ScienceIe || self.has_label(&relation.label))
            .filter_map(|relation| {
                let (source, target) = (entity(&relation.source)?, entity(&relation.target)?);
                Some(Link { relation, source, target, correct: false })
            })
            .collect()
    }

    fn undirected_labels<'a>(&'a self, reference: &'a Document) -> HashSet<&'a String> {
        let in_sets = reference.relations.iter().filter(|link| link.set.is_some()).map(|link| &link.label);
        if self.scorer == Scorer::Exact { self.undirected.iter().chain(in_sets).collect() } else { HashSet::default() }
    }

    fn edge<'a>(
        &self,
        link: &Link<'a>,
        undirected: &HashSet<&String>,
        entities: &mut Numbering<(&'a [Span], &'a str)>,
    ) -> Edge<'a> {
        let [mut source, mut target] = [link.source, link.target].map(|entity| {
            entities.number((&entity.spans, if self.scorer == Scorer::ScienceIe { &entity.kind } else { "" }))
        });
        if source > target && undirected.contains(&link.relation.label) {
            std::mem::swap(&mut source, &mut target);
        }
        Edge { source, label: &link.relation.label, target }
    }
}

/// A link with its two entities and its verdict.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Link<'a> {
    /// The link as the document has it.
    pub relation: &'a Relation,
    /// The entity at which it starts. [`Scorer::ScienceIe`] may have put a synonym in its place.
    pub source: &'a Entity,
    /// The entity at which it ends, likewise.
    pub target: &'a Entity,
    /// Whether the other side holds or implies it.
    pub correct: bool,
}

/// The distinct links of a document's reference and predictions, each with its verdict, in the documents' order.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Judgement<'a> {
    /// The links that decide recall.
    pub reference: Vec<Link<'a>>,
    /// The links that decide precision.
    pub predicted: Vec<Link<'a>>,
}

impl<'a> Judgement<'a> {
    /// The counts by label.
    pub fn scores(&self) -> Scores {
        let mut scores = Scores::default();
        self.tallies().for_each(|(link, counts)| scores.record(&link.relation.label, counts));
        scores
    }

    /// The predictions that are wrong.
    pub fn false_positives(&self) -> impl Iterator<Item = Link<'a>> {
        self.predicted.iter().copied().filter(|link| !link.correct)
    }

    /// The links of the reference that were missed.
    pub fn false_negatives(&self) -> impl Iterator<Item = Link<'a>> {
        self.reference.iter().copied().filter(|link| !link.correct)
    }

    /// What each link adds to the counts.
    pub(crate) fn tallies(&self) -> impl Iterator<Item = (&Link<'a>, Counts)> {
        let reference = self.reference.iter().map(|link| (link, Counts::new(1, 0, 0, link.correct.into())));
        reference.chain(self.predicted.iter().map(|link| (link, Counts::new(0, 1, link.correct.into(), 0))))
    }
}
