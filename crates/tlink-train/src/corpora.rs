//! Several corpora in one scheme, each teaching only what it annotates.

use std::collections::HashMap;

use serde::Serialize;
use tlink_document::clinical::{ANCHOR, Placement, Property};
use tlink_document::{Document, Entity};
use tlink_pipeline::Recipe;
use tlink_pipeline::recipe::{Corpus, Layer};

use crate::{Error, Result};

/// The most words of one modifier that join a name. A longer one is a description.
const MODIFIER_WORDS: usize = 3;

/// The documents of several corpora, mapped as a recipe's `corpora` say.
#[derive(Clone, Debug, Default)]
pub struct Corpora {
    documents: Vec<Document>,
    pub(crate) teaching: Vec<Teaching>,
    names: Vec<String>,
}

/// What one document teaches.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Teaching {
    /// Layers by name, with [`Corpus::LINKS`] and [`Corpus::ANCHORS`]. `None` for all.
    parts: Option<Vec<String>>,
    pub repeat: usize,
}

impl Teaching {
    pub const ALL: Self = Self { parts: None, repeat: 1 };

    /// Whether it teaches the network that reads passages.
    pub fn needs_reading(&self) -> bool {
        self.parts.as_ref().is_none_or(|parts| parts.iter().any(|own| own != Corpus::ANCHORS))
    }

    pub fn has(&self, part: &str) -> bool {
        self.parts.as_ref().is_none_or(|parts| parts.iter().any(|own| own == part))
    }
}

impl Corpora {
    /// Adds a corpus. One that the recipe does not name is taken as it is, and teaches the parts of which it has any.
    pub fn add(&mut self, recipe: &Recipe, name: &str, mut documents: Vec<Document>) {
        let plain = Corpus::default();
        let corpus = recipe.corpora.iter().find(|corpus| corpus.name == name).unwrap_or(&plain);
        documents.iter_mut().for_each(|document| map(corpus, document));
        let parts = corpus.teaches.clone().unwrap_or_else(|| annotated(recipe, &documents));
        if !parts.iter().any(|part| part == Corpus::LINKS) {
            let is_kept = |kind: &str| kind == ANCHOR || !recipe.learns_links_of(kind);
            documents.iter_mut().for_each(|document| document.relations.retain(|link| is_kept(&link.kind)));
        }
        self.teaching.extend(vec![Teaching { parts: Some(parts), repeat: corpus.repeat }; documents.len()]);
        self.documents.extend(documents);
        self.names.push(name.into());
    }

    /// Every document, in the model's scheme.
    pub fn documents(&self) -> &[Document] {
        &self.documents
    }

    /// The documents that teach anchors, each as often as an epoch reads it.
    pub fn anchored(&self) -> impl Iterator<Item = &Document> {
        let own = self.documents.iter().zip(&self.teaching).filter(|own| own.1.has(Corpus::ANCHORS));
        own.flat_map(|(document, teaching)| std::iter::repeat_n(document, teaching.repeat))
    }

    pub(crate) fn check(&self, recipe: &Recipe) -> Result<()> {
        match recipe.corpora.iter().find(|corpus| !self.names.contains(&corpus.name)) {
            Some(Corpus { name, .. }) => Err(Error::NoLinks(format!(
                "the recipe names the corpus {name:?}, and no path has that name: give it as {name}=PATH"
            ))),
            None => Ok(()),
        }
    }
}

/// The parts of which the documents have any. An entity counts for the first layer that could find it.
fn annotated(recipe: &Recipe, documents: &[Document]) -> Vec<String> {
    let layer = |entity: &Entity| {
        let finds = |layer: &&Layer| {
            layer.types.contains(&entity.kind) && (layer.by.is_empty() || entity.properties.states(&layer.by))
        };
        recipe.layers.iter().find(finds).map_or(Corpus::ENTITIES, |layer| &layer.name)
    };
    let family = |kind: &String| match kind.as_str() {
        ANCHOR => Some(Corpus::ANCHORS),
        _ => recipe.learns_links_of(kind).then_some(Corpus::LINKS),
    };
    let layers = documents.iter().flat_map(|document| &document.entities).map(layer);
    let links = documents.iter().flat_map(|document| &document.relations).filter_map(|link| family(&link.kind));
    let mut entities = documents.iter().flat_map(|document| &document.entities);
    let today = entities.any(|entity| entity.properties.states(Placement::NAME)).then_some(Corpus::ANCHORS);
    std::collections::BTreeSet::from_iter(layers.chain(links).chain(today)).into_iter().map(String::from).collect()
}

fn map(corpus: &Corpus, document: &mut Document) {
    join_modifiers(corpus, document);
    for entity in &mut document.entities {
        let given = entity.properties.clone();
        let mut words = corpus.types.get(&entity.kind).into_iter().flat_map(|to| to.split_whitespace());
        entity.kind = words.next().unwrap_or(&entity.kind).into();
        let mapped = given.iter().filter_map(|(name, value)| corpus.properties.get(&format!("{name}={value}")));
        for (name, value) in
            words.chain(mapped.flat_map(|to| to.split_whitespace())).filter_map(|word| word.split_once('='))
        {
            entity.properties.replace(name, value);
        }
    }
    for link in &mut document.relations {
        let words = Vec::from_iter(corpus.labels.get(&link.label).into_iter().flat_map(|to| to.split_whitespace()));
        if let [kind, label, reversed @ ..] = &words[..] {
            (link.kind, link.label, link.set) = ((*kind).into(), (*label).into(), None);
            if !reversed.is_empty() {
                std::mem::swap(&mut link.source, &mut link.target);
            }
        }
    }
}

/// Extends each mapped entity to the left, over the modifiers from which only a space parts it.
fn join_modifiers(corpus: &Corpus, document: &mut Document) {
    let characters = Vec::from_iter(document.text.chars());
    let modifiers = document.entities.iter().filter(|entity| corpus.modifiers.contains(&entity.kind));
    let is_short = |words: &[char]| words.iter().filter(|c| c.is_whitespace()).count() < MODIFIER_WORDS;
    let starts: HashMap<usize, usize> = modifiers
        .filter_map(Entity::extent)
        .filter(|span| characters.get(span.end) == Some(&' ') && is_short(&characters[span.begin..span.end]))
        .map(|span| (span.end + 1, span.begin))
        .collect();
    let is_named = |entity: &&mut Entity| corpus.types.get(&entity.kind).is_some_and(|to| to.contains('='));
    for span in document.entities.iter_mut().filter(is_named).filter_map(|entity| entity.spans.first_mut()) {
        while let Some(&begin) = starts.get(&span.begin) {
            span.begin = begin;
        }
    }
}

#[cfg(test)]
mod tests {
    use tlink_document::{Relation, Span};

    use super::*;

    #[test]
    fn a_corpus_is_mapped_and_teaches_what_it_has() {
        let mut recipe = Recipe::load("end-to-end").unwrap();
        let settings = [
            r#"layers=[{name="names", types=["EVENT"], by="Kind"}, {name="heads", types=["EVENT"]}]"#,
            r#"corpora=[{name="a", modifiers=["Site"], types={Op="EVENT Kind=procedure Polarity=POS"}, properties={"P=no"="Polarity=NEG"}, labels={AFTER="TLINK BEFORE reversed"}}]"#,
        ];
        recipe.set_all(&settings).unwrap();
        let mut note = Document::new("n", "No mitral valve repair, biopsy");
        let entities = [("s", "Site", 3, 15), ("r", "Op", 16, 22), ("b", "Op", 24, 30)];
        note.entities = entities.map(|(id, kind, begin, end)| Entity::new(id, kind, [Span::new(begin, end)])).into();
        note.entities[1].properties.push("P", "no");
        note.relations.push(Relation::new("l", "RELATION", "AFTER", "r", "b"));

        let mut corpora = Corpora::default();
        assert!(corpora.check(&recipe).is_err());
        corpora.add(&recipe, "a", vec![note]);
        let (note, teaching) = (&corpora.documents()[0], &corpora.teaching[0]);
        let repair = &note.entities[1];
        assert_eq!((repair.kind.as_str(), &repair.spans[..]), ("EVENT", &[Span::new(3, 22)][..]));
        assert_eq!(
            (repair.properties.get("Polarity"), note.entities[2].properties.get("Polarity")),
            (Some("NEG"), Some("POS"))
        );
        assert_eq!(note.relations[0], Relation::new("l", "TLINK", "BEFORE", "b", "r"));
        assert_eq!(["names", "heads", "links"].map(|part| teaching.has(part)), [true, false, true]);
    }
}
