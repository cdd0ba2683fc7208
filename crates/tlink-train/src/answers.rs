//! A document's annotations, as the probabilities that a network which reads passages should give.

use std::cmp::Reverse;
use std::collections::HashMap;

use temporal_closure::{Closure, Link, Table};
use tlink_candidates::Candidate;
use tlink_document::Document;
use tlink_pipeline::{Features, Prepared, Probabilities};

use tlink_text::TokenSpan;

use crate::corpora::Teaching;
use crate::scheme;

pub(crate) fn of(features: &Features, document: &Document, prepared: &Prepared, teaching: &Teaching) -> Probabilities {
    Probabilities {
        tags: tags(features, document, prepared, teaching),
        properties: properties(features, document, prepared),
        pairs: pairs(features, document, prepared),
    }
}

fn tags(features: &Features, document: &Document, prepared: &Prepared, teaching: &Teaching) -> Vec<f32> {
    let (width, tokens) = (features.tags(), prepared.note.tokens());
    let (mut rows, mut column) = (vec![0.0; tokens.len() * width], 0);
    for (layer, tags) in features.layers() {
        let own =
            document.entities.iter().filter(|entity| layer.types.contains(&entity.kind) && !document.ignores(entity));
        let mut placed = Vec::from_iter(own.filter_map(|entity| {
            let value = entity.properties.stated(&layer.by).next();
            let tag = tags.iter().position(|tag| tag.kind == entity.kind && tag.value.as_deref() == value);
            Some((TokenSpan::covering(tokens, entity.extent()?)?, tag))
        }));
        // What is known overrides what is not, and an inner entity an outer one.
        placed.sort_by_key(|&(own, tag)| (tag.is_some(), own.begin, Reverse(own.end), tag));
        let mut classes = vec![Some(0); tokens.len()];
        for (TokenSpan { begin, end }, tag) in placed {
            classes[begin..end].fill(tag.map(|tag| 2 + 2 * tag));
            classes[begin] = tag.map(|tag| 1 + 2 * tag);
        }
        for ((row, class), token) in
            rows.chunks_mut(width).zip(classes).zip(tokens).filter(|_| teaching.has(&layer.name))
        {
            if let Some(class) = class.filter(|_| !document.ignored.iter().any(|region| region.overlaps(token.span))) {
                row[column + class] = 1.0;
            }
        }
        column += 1 + 2 * tags.len();
    }
    rows
}

/// A property that an entity lacks teaches nothing, so corpora with different properties can be mixed.
fn properties(features: &Features, document: &Document, prepared: &Prepared) -> Vec<f32> {
    let entities = prepared.note.mentions().iter().map(|mention| &document.entities[mention.entity]);
    let rows = entities.flat_map(|entity| {
        features.schema().properties.iter().flat_map(move |property| {
            let given = entity.properties.get(&property.name).filter(|_| entity.kind == property.kind);
            property.values.iter().map(move |value| f32::from(given == Some(value)))
        })
    });
    rows.collect()
}

fn pairs(features: &Features, document: &Document, prepared: &Prepared) -> Vec<f32> {
    let (recipe, labels) = (features.recipe(), &features.schema().labels);
    let gold = scheme::gold(recipe, features.schema(), document, &prepared.note);
    let (classes, table) = (Vec::from_iter(features.classes()), Table::anaforatools());
    // Each label is closed by itself, as it is when it is scored by itself.
    let mut closures = HashMap::new();
    for (index, label) in labels.iter().enumerate().filter(|_| recipe.task.inferred > 0.0) {
        let Some(meaning) = table.get(&label.name) else { continue };
        let own = gold.iter().filter(|link| *link.1 == index).map(|link| link.0);
        let closure = Closure::new(own.map(|pair| Link::new(pair.source as usize, meaning, pair.target as usize)));
        closures.insert(index, (meaning, closure));
    }
    let mut rows = vec![0.0; prepared.candidates.len() * (classes.len() + 1)];
    for (row, &candidate) in rows.chunks_mut(classes.len() + 1).zip(&prepared.candidates) {
        let class = |holds: &dyn Fn(Candidate, usize) -> bool| {
            let directed = |backwards| if backwards { candidate.reversed() } else { candidate };
            classes.iter().position(|&(label, backwards)| holds(directed(backwards), label))
        };
        let annotated = class(&|pair, label| gold.get(&pair) == Some(&label)).map(|class| (class, 1.0));
        let follows = |Candidate { source, target }, label| {
            let known = closures.get(&label);
            known.is_some_and(|(meaning, closure)| closure.contains(source as usize, *meaning, target as usize))
        };
        row[0] = 1.0;
        if let Some((class, mass)) = annotated.or_else(|| Some((class(&follows)?, recipe.task.inferred as f32))) {
            (row[0], row[class + 1]) = (1.0 - mass, mass);
        }
    }
    rows
}
