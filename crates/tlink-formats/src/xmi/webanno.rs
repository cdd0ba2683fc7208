//! The layers of WebAnno and INCEpTION: spans, relations, slots and chains. E3C was annotated in WebAnno.

use std::collections::{HashMap, HashSet};

use tlink_document::{Entity, Properties};

use super::cas::{Cas, Package, Structure};
use super::read::Link;

/// The features of a relation layer that may hold its label, best first, in any letter case.
const LABELS: [&str; 6] = ["label", "type", "relType", "relationType", "DependencyType", "value"];

/// A span layer's annotation. The temporal layers get THYME's names and values.
pub(super) fn entity(structure: &Structure, slots: &Slots, in_chain: bool) -> Entity {
    let mut properties = Properties::default();
    for (name, value) in structure.features() {
        let is_link = slots.holds(structure, name) || (in_chain && matches!(name, "next" | "referenceRelation"));
        // An empty array looks just like an empty string.
        if is_link || value.is_empty() {
            continue;
        }
        match (thyme_name(&structure.name, name).unwrap_or(name), value) {
            (name @ "DocTimeRel", "IS-CONTAINED" | "CONTAINS") => coarsen(&mut properties, name, "OVERLAP", value),
            (name @ "ContextualModality", "HYPOTHETICAL-IF" | "HYPOTHETICAL-OTHER") => {
                coarsen(&mut properties, name, "HYPOTHETICAL", value);
            }
            ("Value", "NO_VALUE") => {}
            (name, value) => properties.push(name, value),
        }
    }
    structure.to_entity(&structure.name, properties)
}

fn thyme_name(layer: &str, feature: &str) -> Option<&'static str> {
    Some(match (layer, feature) {
        ("EVENT", "docTimeRel") => "DocTimeRel",
        ("EVENT", "eventType") => "Type",
        ("EVENT", "degree") => "Degree",
        ("EVENT", "polarity") => "Polarity",
        ("EVENT", "contextualModality") => "ContextualModality",
        ("EVENT", "contextualAspect") => "ContextualAspect",
        ("EVENT", "permanence") => "Permanence",
        ("TIMEX3", "timex3Class") => "Class",
        ("TIMEX3", "value") => "Value",
        _ => return None,
    })
}

/// Keeps a value that is finer than THYME's beside THYME's.
fn coarsen(properties: &mut Properties, name: &str, value: &str, original: &str) {
    properties.push(name, value);
    properties.push(format!("Original{name}"), original);
}

pub(super) fn is_relation(structure: &Structure) -> bool {
    structure.has("Governor") || structure.has("Dependent")
}

pub(super) fn ends(relation: &Structure) -> [Option<&str>; 2] {
    ["Governor", "Dependent"].map(|end| relation.reference(end))
}

/// A relation layer's annotation. With no feature for a label, the layer's name is the label.
pub(super) fn relation(structure: &Structure) -> Option<Link<'_>> {
    is_relation(structure).then_some(())?;
    let is_kept = |(name, value): &(&str, &str)| !matches!(*name, "Governor" | "Dependent") && !value.is_empty();
    let mut features: Vec<_> = structure.features().filter(is_kept).collect();
    let named = LABELS.iter().find_map(|label| features.iter().position(|(name, _)| name.eq_ignore_ascii_case(label)));
    let label = named.or((features.len() == 1).then_some(0)).map_or(&*structure.name, |place| features.remove(place).1);
    let mut link = Link::new(structure, &structure.name, label, ends(structure));
    link.relation.properties = features.into_iter().collect();
    Some(link)
}

/// The features that list links: each id in one names a record with a `role` and a `target`.
pub(super) struct Slots<'c> {
    cas: &'c Cas,
    /// Apart from the annotations, because files of E3C give a record and an annotation the same id.
    records: HashMap<&'c str, &'c Structure>,
    /// By layer and feature.
    features: HashSet<(&'c str, &'c str)>,
}

impl<'c> Slots<'c> {
    /// A list of ids looks like any other string: a time's value `2013` may well be a link's id. So a feature is a slot
    /// if its links' type is named after it, as WebAnno names them, or else if it only ever lists unclaimed links.
    pub fn find(cas: &'c Cas) -> Self {
        let mut values = HashMap::<_, Vec<&str>>::new();
        for host in cas.structures.iter().filter(|it| it.package == Package::Other && it.is_annotation()) {
            for (name, value) in host.features().filter(|(name, _)| !matches!(*name, "Governor" | "Dependent")) {
                values.entry((host.name.as_str(), name)).or_default().extend(value.split_ascii_whitespace());
            }
        }
        let records = cas.structures.iter().rev().filter(|it| is_slot_record(it));
        let records: HashMap<_, _> = records.map(|record| (record.id.as_str(), record)).collect();
        let record = |id: &str| records.get(id);
        let (mut features, mut claimed) = (HashSet::new(), HashSet::new());
        for (&(layer, name), ids) in &values {
            let type_name = format!("{layer}{name}Link");
            let is_named = |id: &&str| record(id).is_some_and(|it| it.name.eq_ignore_ascii_case(&type_name));
            let is_temporal = matches!(name, "TLINK" | "ALINK" | "timexLink");
            if ids.iter().any(is_named) || (is_temporal && ids.iter().all(|id| id.parse::<u64>().is_ok())) {
                features.insert((layer, name));
                claimed.extend(ids.iter().copied());
            }
        }
        let is_unclaimed = |id: &&str| record(id).is_some() && !claimed.contains(id);
        features.extend(values.iter().filter(|(_, ids)| ids.iter().all(is_unclaimed)).map(|(&key, _)| key));
        Self { cas, records, features }
    }

    fn holds(&self, host: &Structure, feature: &str) -> bool {
        self.features.contains(&(host.name.as_str(), feature))
    }

    /// The links that `hosts` list, and then those that nothing lists, which have no source.
    pub fn links(&self, hosts: &[&'c Structure]) -> Vec<Link<'c>> {
        let mut links = Vec::new();
        for host in hosts.iter().filter(|it| it.package == Package::Other && it.is_annotation()) {
            for (name, ids) in host.features().filter(|(name, _)| self.holds(host, name)) {
                let kind = if name == "timexLink" { "TLINK" } else { name };
                links.extend(ids.split_ascii_whitespace().filter(|&id| id != "0").map(|id| self.link(host, kind, id)));
            }
        }
        let lists = self.cas.structures.iter().flat_map(|it| it.features().filter(|(name, _)| self.holds(it, name)));
        let listed: HashSet<_> = lists.flat_map(|(_, ids)| ids.split_ascii_whitespace()).collect();
        let is_listed =
            |it: &Structure| listed.contains(it.id.as_str()) && self.records[it.id.as_str()].place == it.place;
        let unlisted = self.cas.structures.iter().filter(|it| is_slot_record(it) && !is_listed(it));
        links.extend(unlisted.map(|record| Link::new(record, "", "", [None, record.reference("target")])));
        links
    }

    fn link(&self, host: &'c Structure, kind: &str, id: &str) -> Link<'c> {
        let record = self.records.get(id).copied();
        let label = record.and_then(|record| record.word("role")).unwrap_or(kind);
        let target = record.and_then(|record| record.reference("target"));
        let link = Link::new(record.unwrap_or(host), kind, label, [Some(&host.id), target]);
        link.with_id(if self.cas.get(id).is_some_and(Structure::is_annotation) {
            format!("{id}-link")
        } else {
            id.into()
        })
    }
}

fn is_slot_record(structure: &Structure) -> bool {
    structure.package == Package::Other
        && !structure.is_annotation()
        && (structure.has("target") || structure.has("role") || structure.name.ends_with("Link"))
}

/// Links each member of a chain to the next, and gives the ids of the members.
pub(super) fn chains<'c>(cas: &'c Cas, structures: &[&'c Structure], links: &mut Vec<Link<'c>>) -> HashSet<&'c str> {
    let mut members = HashSet::new();
    for chain in structures.iter().filter(|it| it.package == Package::Other && !it.is_annotation()) {
        let mut next = cas.follow(chain, "first");
        while let Some(member) = next.filter(|member| members.insert(member.id.as_str())) {
            if let Some(target) = member.reference("next") {
                let label = member.word("referenceRelation").unwrap_or("next");
                let link = Link::new(member, &chain.name, label, [Some(&member.id), Some(target)]);
                links.push(link.with_id(format!("{}-next", member.id)));
            }
            next = cas.follow(member, "next");
        }
    }
    members
}
