//! The links that follow from a document's own.

use std::collections::{BTreeSet, HashMap, HashSet};

use pyo3::prelude::*;
use temporal_closure::{Graph, Link, Table};
use tlink::formats::limits::LINKS;
use tlink::{Document, Relation};

use crate::error::{Error, Result};
use crate::{document, jobs};

/// The document with a link for each unlinked pair between which one follows.
#[pyfunction]
pub fn closure(py: Python, line: &[u8]) -> Result<Vec<u8>> {
    let line = line.to_vec();
    jobs::run(py, Some(1), move || {
        let mut document = document::parse(&line)?;
        let inferred = infer(&document).map_err(|why| Error::value(format!("document {:?}: {why}", document.id)))?;
        document.relations.extend(inferred);
        document::line(&document)
    })
}

/// As for a model's links, a link must hold both as THYME's guidelines read the labels and as its scorer does.
fn infer(document: &Document) -> std::result::Result<Vec<Relation>, String> {
    let tables = [Table::thyme(), Table::anaforatools()];
    let meanings = |label: &str| Some([tables[0].get(label)?, tables[1].get(label)?]);
    let places: HashMap<_, _> = document.entities.iter().map(|entity| &entity.id).zip(0..).collect();
    let given = Vec::from_iter(document.relations.iter().filter_map(|link| Some((link, meanings(&link.label)?))));
    let graphs = [0, 1].map(|reading| {
        Graph::from_iter(
            given.iter().map(|(link, both)| Link::new(places[&link.source], both[reading], places[&link.target])),
        )
    });
    if let Some(cycle) = graphs[0].contradictions().first() {
        let ids = Vec::from_iter(cycle.iter().take(20).map(|&position| given[position].0.id.as_str()));
        return Err(format!("these links contradict each other: {}", ids.join(", ")));
    }

    let [first, second] = graphs.each_ref().map(Graph::closure);
    let unordered = |a: usize, b: usize| (a.min(b), a.max(b));
    let mut linked: HashSet<_> = graphs[0].links().iter().map(|link| unordered(link.source, link.target)).collect();
    let annotations =
        document.relations.iter().map(|link| &link.id).chain(document.groups.iter().map(|group| &group.id));
    let taken: HashSet<_> = annotations.chain(places.keys().copied()).collect();
    let mut ids = (1usize..).map(|number| format!("r{number}")).filter(|id| !taken.contains(id));
    // OVERLAP comes last, so that it is given only where nothing sharper holds.
    let labels = BTreeSet::from_iter(given.iter().map(|(link, _)| (link.label == "OVERLAP", &link.label, &link.kind)));
    let mut inferred = Vec::new();
    for (label, kind, both) in labels.into_iter().filter_map(|(_, label, kind)| Some((label, kind, meanings(label)?))) {
        let pairs = first.pairs(both[0]).filter(|&(a, b)| a != b && second.contains(a, both[1], b));
        for ((a, b), id) in pairs.filter(|&(a, b)| linked.insert(unordered(a, b))).zip(&mut ids) {
            if document.relations.len() + inferred.len() >= LINKS {
                return Err(format!("its closure has more than {LINKS} links"));
            }
            inferred.push(Relation::new(id, kind, label, &document.entities[a].id, &document.entities[b].id));
        }
    }
    Ok(inferred)
}
