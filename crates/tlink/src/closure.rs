//! The links that follow from a document's own.

use std::collections::{BTreeSet, HashMap, HashSet};

use tlink_pipeline::Reasoner;

use crate::{Document, Error, Label, Relation, Result};

/// Adds a link, in the labels that the document uses, for each unlinked pair between which one follows.
///
/// As for a model's links, it must hold both as THYME's guidelines read the labels and as its scorer does.
pub fn add_closure(document: &mut Document) -> Result<()> {
    crate::validate(document)?;
    let refuse = |why: String| Error::data(format_args!("document {:?}: {why}", document.id));
    let names = Vec::from_iter(BTreeSet::from_iter(document.relations.iter().map(|link| (&link.label, &link.kind))));
    let labels = Vec::from_iter(names.iter().map(|&(name, kind)| {
        let mut label = Label::default();
        (label.name, label.kind) = (name.clone(), kind.clone());
        label
    }));
    let places: HashMap<&String, u32> = document.entities.iter().map(|entity| &entity.id).zip(0..).collect();
    let mut reasoner = Reasoner::new(&labels);
    let links = document.relations.iter().map(|link| {
        (
            places[&link.source],
            places[&link.target],
            names.binary_search(&(&link.label, &link.kind)).unwrap_or_default(),
        )
    });
    if let Err(cycle) = reasoner.take_all(links) {
        let ids = Vec::from_iter(cycle.iter().take(20).map(|&position| document.relations[position].id.as_str()));
        return Err(refuse(format!("these links contradict each other: {}", ids.join(", "))));
    }
    let taken: HashSet<&str> = document.ids().collect();
    let ids = (1usize..).map(|number| format!("r{number}")).filter(|id| !taken.contains(id.as_str()));
    let inferred =
        Vec::from_iter(reasoner.inferred().map_err(refuse)?.into_iter().zip(ids).map(|((pair, label), id)| {
            let [source, target] = [pair.source, pair.target].map(|place| &document.entities[place as usize].id);
            Relation::new(id, &labels[label].kind, &labels[label].name, source, target)
        }));
    document.relations.extend(inferred);
    Ok(())
}
