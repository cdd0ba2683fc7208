//! Learns a corpus's annotation scheme: its labels, their directions, the types that they join and how far they reach.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rayon::prelude::*;
use tlink_candidates::{Candidate, Note};
use tlink_document::{Document, Relation};
use tlink_eval::{Counts, Measure};
use tlink_pipeline::recipe::{Layer, TypePair};
use tlink_pipeline::{Label, Property, Recipe, Schema, Tag};

use crate::{Error, Reach, Result};

/// The share of links that a learned reach covers. The rest are far apart, and would multiply the candidates.
const COVERAGE: f64 = 0.98;
/// A learned reach is at most this many tokens.
const MAX_REACH: usize = 200;
/// A list of types is trusted to be complete if no more than this share of its links are the only one of their kind.
/// That share is Good and Turing's estimate of what the list would miss in new text.
const UNSEEN: f64 = 0.03;

/// A property with more values than this is free text, not a choice.
const MAX_VALUES: usize = 200;

/// The links of a document that the recipe wants, between distinct mentions.
fn links<'a>(
    recipe: &'a Recipe,
    document: &'a Document,
    note: &'a Note,
) -> impl Iterator<Item = (&'a Relation, Candidate)> {
    let indices: HashMap<&str, usize> = document.entities.iter().map(|entity| entity.id.as_str()).zip(0..).collect();
    let task = &recipe.task;
    let found =
        move |&index: &usize| task.entities.is_empty() || task.entities.contains(&document.entities[index].kind);
    let mention = move |id: &str| note.mention_of(indices.get(id).copied().filter(found)?);
    let wanted = move |link: &&Relation| {
        recipe.learns_links_of(&link.kind) && task.labels.as_ref().is_none_or(|labels| labels.contains(&link.label))
    };
    document.relations.iter().filter(wanted).filter_map(move |link| {
        let candidate = Candidate { source: mention(&link.source)?, target: mention(&link.target)? };
        (candidate.source != candidate.target).then_some((link, candidate))
    })
}

/// What the corpus shows of one label.
#[derive(Default)]
struct Evidence<'a> {
    types: Vec<(&'a str, &'a str)>,
    /// The links that are given as a set, or in both directions.
    symmetric: usize,
}

/// The schema of a corpus. It fills in the recipe's `"auto"` task and candidate values.
pub(crate) fn learn(recipe: &mut Recipe, documents: &[Document], notes: &[Note]) -> Result<Schema> {
    let mut evidence: BTreeMap<(&str, &str), Evidence> = BTreeMap::new();
    let (mut distances, mut boundaries, mut types) = (Vec::new(), Vec::new(), BTreeSet::new());
    let given = recipe.clone();
    for (document, note) in documents.iter().zip(notes) {
        types.extend(note.mentions().iter().map(|mention| &document.entities[mention.entity].kind));
        let all: HashSet<_> = links(&given, document, note).map(|(link, candidate)| (&link.label, candidate)).collect();
        for (link, candidate) in links(&given, document, note) {
            let [source, target] =
                [candidate.source, candidate.target].map(|mention| note.mentions()[mention as usize]);
            distances.push(source.distance(&target));
            boundaries.push(source.sentence.abs_diff(target.sentence));
            let label = evidence.entry((&link.kind, &link.label)).or_default();
            label.types.push((&document.entities[source.entity].kind, &document.entities[target.entity].kind));
            label.symmetric += usize::from(link.set.is_some() || all.contains(&(&link.label, candidate.reversed())));
        }
    }
    if evidence.is_empty() {
        return Err(no_links(recipe, documents));
    }
    if given.reads_passages() {
        // Only what can be linked or has to be found is marked in a passage.
        let linked: HashSet<&str> =
            evidence.values().flat_map(|label| &label.types).flat_map(|&(a, b)| [a, b]).collect();
        types.retain(|kind| linked.contains(kind.as_str()) || given.task.entities.contains(kind));
    }
    let labels = evidence.into_iter().map(|((kind, name), evidence)| {
        let mut label = Label::default();
        (label.kind, label.name) = (kind.into(), name.into());
        let mostly_symmetric = 2 * evidence.symmetric > evidence.types.len();
        label.undirected = given.task.undirected.as_ref().map_or(mostly_symmetric, |names| names.contains(&label.name));
        label.pairs = given.candidates.pairs.clone().unwrap_or_else(|| {
            // A passage is read whatever its pairs are, so the network may as well judge them all.
            if given.reads_passages() { vec![TypePair::default()] } else { type_pairs(&evidence.types) }
        });
        label
    });
    let mut schema = Schema::default();
    (schema.labels, schema.types) = (labels.collect(), types.into_iter().cloned().collect());
    schema.properties = properties(&given, &schema.types, documents)?;
    schema.layers = given.layers.iter().map(|layer| tags(layer, documents)).collect::<Result<_>>()?;

    let names = |keep: fn(&&Label) -> bool| schema.labels.iter().filter(keep).map(|label| label.name.clone()).collect();
    recipe.task.labels.get_or_insert_with(|| names(|_| true));
    recipe.task.undirected.get_or_insert_with(|| names(|label| label.undirected));
    recipe.candidates.max_tokens.get_or_insert_with(|| covering(distances).min(MAX_REACH));
    recipe.candidates.max_sentences.get_or_insert_with(|| covering(boundaries));
    Ok(schema)
}

/// The tags that the documents give a layer.
fn tags(layer: &Layer, documents: &[Document]) -> Result<Vec<Tag>> {
    let own = documents.iter().flat_map(|document| &document.entities).filter(|own| layer.types.contains(&own.kind));
    let tags =
        own.map(|own| Tag { kind: own.kind.clone(), value: own.properties.stated(&layer.by).next().map(String::from) });
    let tags = BTreeSet::from_iter(tags.filter(|tag| tag.value.is_some() || layer.by.is_empty()));
    if !(1..=MAX_VALUES).contains(&tags.len()) {
        let (name, count) = (&layer.name, tags.len());
        return Err(Error::NoLinks(format!(
            "the layer {name:?} has {count} sorts of entity, and needs 1 to {MAX_VALUES}"
        )));
    }
    Ok(tags.into_iter().collect())
}

/// The recipe's properties, for each type of entity that has them.
fn properties(recipe: &Recipe, types: &[String], documents: &[Document]) -> Result<Vec<Property>> {
    let mut seen: BTreeMap<(&String, &String), BTreeSet<&str>> = BTreeMap::new();
    for entity in documents.iter().flat_map(|document| &document.entities).filter(|own| types.contains(&own.kind)) {
        for name in &recipe.task.properties {
            if let Some(value) = entity.properties.get(name).filter(|value| !value.is_empty()) {
                seen.entry((&entity.kind, name)).or_default().insert(value);
            }
        }
    }
    let property = |((kind, name), values): ((&String, &String), BTreeSet<&str>)| {
        if values.len() > MAX_VALUES {
            return Err(Error::NoLinks(format!("{name} has more than {MAX_VALUES} values; see task.properties")));
        }
        let mut property = Property::default();
        (property.kind, property.name) = (kind.clone(), name.clone());
        property.values = values.into_iter().map(str::to_owned).collect();
        Ok(property)
    };
    seen.into_iter().map(property).collect()
}

fn covering(mut values: Vec<usize>) -> usize {
    let place = (values.len() as f64 * COVERAGE).ceil() as usize - 1;
    *values.select_nth_unstable(place).1
}

/// The pairs of types that a label joins or, if there is too little to go on, the types at each end, or any.
fn type_pairs(seen: &[(&str, &str)]) -> Vec<TypePair> {
    fn complete<T: Ord>(items: impl ExactSizeIterator<Item = T>) -> Option<Vec<T>> {
        let (total, mut counts) = (items.len(), BTreeMap::new());
        items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
        let once = counts.values().filter(|&&count| count == 1).count();
        (once as f64 <= UNSEEN * total as f64).then(|| counts.into_keys().collect())
    }
    let pair = |source: Vec<&str>, target: Vec<&str>| {
        let mut pair = TypePair::default();
        [pair.source, pair.target] = [source, target].map(|types| types.into_iter().map(str::to_owned).collect());
        pair
    };
    match complete(seen.iter().copied()) {
        Some(pairs) => {
            let by_source = pairs.chunk_by(|a, b| a.0 == b.0);
            by_source.map(|pairs| pair(vec![pairs[0].0], pairs.iter().map(|pair| pair.1).collect())).collect()
        }
        None => {
            let (sources, targets) =
                (complete(seen.iter().map(|pair| pair.0)), complete(seen.iter().map(|pair| pair.1)));
            vec![pair(sources.unwrap_or_default(), targets.unwrap_or_default())]
        }
    }
}

fn no_links(recipe: &Recipe, documents: &[Document]) -> Error {
    let present: BTreeSet<_> =
        documents.iter().flat_map(|document| &document.relations).map(|link| &link.label).collect();
    let count = documents.len();
    Error::NoLinks(match &recipe.task.labels {
        Some(wanted) if !present.is_empty() && wanted.iter().all(|label| !present.contains(label)) => {
            let present: Vec<_> = present.into_iter().take(20).collect();
            format!(
                "recipe {} learns {} {wanted:?}, and the {count} documents have no such link between two entities; they have \
                 {present:?}, which the recipe `relations` learns",
                recipe.name, recipe.task.kind
            )
        }
        None if !present.is_empty() && !recipe.task.kind.is_empty() => format!(
            "recipe {} learns links of the kind {} between {}, and the {count} documents have none; set task.kind \
             (empty for all) and task.entities to what they have",
            recipe.name,
            recipe.task.kind,
            if recipe.task.entities.is_empty() { "entities".into() } else { format!("{:?}", recipe.task.entities) },
        ),
        _ => format!("the {count} documents have no links between two entities"),
    })
}

/// The label of each pair that has a link. Of two labels on one pair, the first in the schema is learned.
pub(crate) fn gold(recipe: &Recipe, schema: &Schema, document: &Document, note: &Note) -> HashMap<Candidate, usize> {
    let mut gold: HashMap<Candidate, usize> = HashMap::new();
    for (link, candidate) in links(recipe, document, note) {
        let Ok(index) =
            schema.labels.binary_search_by_key(&(&link.kind, &link.label), |label| (&label.kind, &label.name))
        else {
            continue;
        };
        for candidate in
            [candidate, candidate.reversed()].into_iter().take(1 + usize::from(schema.labels[index].undirected))
        {
            gold.entry(candidate).and_modify(|known| *known = index.min(*known)).or_insert(index);
        }
    }
    gold
}

/// For each candidate, 0 if it has no link, or else one more than the index of its label.
pub(crate) fn classes(
    recipe: &Recipe,
    schema: &Schema,
    document: &Document,
    note: &Note,
    candidates: &[Candidate],
) -> Vec<u32> {
    let gold = gold(recipe, schema, document, note);
    candidates.iter().map(|candidate| gold.get(candidate).map_or(0, |&label| label as u32 + 1)).collect()
}

/// The pairs that have a link of the recipe's family, whether or not it learns that link's label.
pub(crate) fn linked_pairs(recipe: &Recipe, document: &Document, note: &Note) -> HashSet<Candidate> {
    let mut any_label = recipe.clone();
    any_label.task.labels = None;
    links(&any_label, document, note).map(|(_, candidate)| candidate).collect()
}

/// How a recipe's links are scored.
pub fn measure(recipe: &Recipe) -> Measure {
    let mut measure = Measure::new(recipe.task.scorer);
    measure.kind = Some(recipe.task.kind.clone()).filter(|kind| !kind.is_empty());
    measure.labels = recipe.task.labels.clone().unwrap_or_default();
    measure.undirected = recipe.task.undirected.clone().unwrap_or_default();
    measure
}

/// What a recipe's candidates cover in some documents. Its `"auto"` values are learned from the same documents.
pub fn reach(recipe: &Recipe, documents: &[Document]) -> Result<Reach> {
    let (mut recipe, notes) = (recipe.clone(), Vec::from_par_iter(documents.par_iter().map(|own| recipe.note(own))));
    let schema = learn(&mut recipe, documents, &notes)?;
    let each = documents.par_iter().zip(&notes).map(|(document, note)| {
        let candidates = schema.candidates(&recipe, document, note)?;
        Ok(Coverage::of(&recipe, document, note, &candidates, &classes(&recipe, &schema, document, note, &candidates)))
    });
    Ok(Coverage::total(each.collect::<Result<Vec<_>>>()?))
}

/// One document's share of a [`Reach`].
#[derive(Clone, Copy)]
pub(crate) struct Coverage {
    candidates: usize,
    positives: usize,
    best: Counts,
}

impl Coverage {
    pub fn of(recipe: &Recipe, document: &Document, note: &Note, candidates: &[Candidate], classes: &[u32]) -> Self {
        let positives: HashSet<_> =
            candidates.iter().zip(classes).filter(|(_, class)| **class > 0).map(|pair| *pair.0).collect();
        let mut perfect = Document::default();
        perfect.entities.clone_from(&document.entities);
        let reached = links(recipe, document, note).filter(|(_, candidate)| positives.contains(candidate));
        perfect.relations = reached.map(|(link, _)| link.clone()).collect();
        Self {
            candidates: candidates.len(),
            positives: positives.len(),
            best: measure(recipe).score(document, &perfect).total(),
        }
    }

    pub fn total(parts: impl IntoIterator<Item = Self>) -> Reach {
        let (mut reach, mut best) = (Reach::default(), Counts::default());
        for part in parts {
            reach.candidates += part.candidates;
            reach.positives += part.positives;
            best += part.best;
        }
        Reach { recall: best.recall(), ..reach }
    }
}
