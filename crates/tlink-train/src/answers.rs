//! A document's annotations, as the probabilities that a network which reads passages should give.

use std::collections::HashMap;

use temporal_closure::{Closure, Link, Table};
use tlink_candidates::Candidate;
use tlink_document::Document;
use tlink_pipeline::{Features, Prepared, Probabilities};

use crate::scheme;

pub(crate) fn of(features: &Features, document: &Document, prepared: &Prepared) -> Probabilities {
    Probabilities {
        tags: tags(features, document, prepared),
        properties: properties(features, document, prepared),
        pairs: pairs(features, document, prepared),
    }
}

fn tags(features: &Features, document: &Document, prepared: &Prepared) -> Vec<f32> {
    let (width, tokens) = (features.tags(), prepared.note.tokens());
    let mut rows = vec![0.0; tokens.len() * width];
    for ((row, tag), token) in rows.chunks_mut(width.max(1)).zip(prepared.marks(0..tokens.len())).zip(tokens) {
        if !document.ignored.iter().any(|region| region.overlaps(token.span)) {
            row[tag as usize] = 1.0;
        }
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
