//! cTAKES' mentions and relations, which keep their details in separate records.

use std::collections::{HashMap, HashSet};
use std::mem::take;

use tlink_document::clinical::{Kind, Modality, TimeClass, VALUE};
use tlink_document::{Document, Entity, Properties, TextIndex};

use super::cas::{Cas, LONGEST_NAME, Structure};
use super::ctakes_dates;
use super::read::{Link, spans};

/// The type of the times that cTAKES' temporal annotators find.
pub(super) const TIME: &str = "TimeMention";

/// The features of an `EventProperties` record, and THYME's names for them.
const EVENT_PROPERTIES: [(&str, &str); 6] = [
    ("docTimeRel", "DocTimeRel"),
    ("category", "Type"),
    ("degree", "Degree"),
    ("contextualModality", "ContextualModality"),
    ("contextualAspect", "ContextualAspect"),
    ("permanence", "Permanence"),
];

/// What the assertion annotators say of any mention. cTAKES writes every feature, set or not.
const ASSERTIONS: [&str; 5] = ["subject", "uncertainty", "conditional", "generic", "historyOf"];

/// The assertions that say that an event is not told as a fact. The first that is set counts.
const MODALITIES: [(&str, Modality); 3] =
    [("generic", Modality::Generic), ("conditional", Modality::Hypothetical), ("uncertainty", Modality::Hedged)];

/// Unless the note `has_times` from the temporal annotators, those that the tokeniser marks stand in for them.
pub(super) fn entity(cas: &Cas, structure: &Structure, index: &TextIndex, has_times: bool) -> Entity {
    let mut properties = Properties::default();
    let details = cas.follow(structure, "event").and_then(|event| cas.follow(event, "properties"));
    if let Some(kind) = event_kind(&structure.name) {
        properties.set(kind);
        properties.push("Mention", structure.name.as_str());
    }
    let kind = match (structure.name.as_str(), structure.word("timeClass")) {
        (name, _) if name == "EventMention" || event_kind(name).is_some() => "EVENT",
        (name @ ("DateAnnotation" | "TimeAnnotation"), _) if !has_times => {
            properties.set(if name == "DateAnnotation" { TimeClass::Date } else { TimeClass::Time });
            "TIMEX3"
        }
        // cTAKES has no types for these two, and names them as the class.
        (TIME, Some(kind @ ("DOCTIME" | "SECTIONTIME"))) => kind,
        (TIME, class) => {
            class.into_iter().for_each(|class| properties.push("Class", class));
            "TIMEX3"
        }
        (name, _) => name,
    };
    let words = spans(structure, index).ok().and_then(|spans| index.slice(*spans.first()?));
    let words = words.filter(|words| words.len() <= LONGEST_NAME).unwrap_or_default();
    ctakes_dates::value(cas, structure, words).into_iter().for_each(|value| properties.push(VALUE, value));
    for (feature, name) in EVENT_PROPERTIES {
        details.and_then(|details| details.word(feature)).into_iter().for_each(|value| properties.push(name, value));
    }
    details
        .into_iter()
        .chain([structure])
        .find_map(polarity)
        .into_iter()
        .for_each(|it| properties.push("Polarity", it));
    for name in ASSERTIONS {
        let value = structure.word(name).filter(|value| !matches!(*value, "0" | "false"));
        value.into_iter().for_each(|value| properties.push(name, value));
    }
    for (name, modality) in MODALITIES {
        if kind == "EVENT" && properties.states(name) {
            properties.fill(modality);
        }
    }
    let concepts = structure.get("ontologyConceptArr").unwrap_or_default().split_ascii_whitespace();
    let mut cuis: Vec<_> = concepts.filter_map(|id| cas.get(id)?.word("cui")).collect();
    cuis.sort_unstable();
    cuis.dedup();
    cuis.into_iter().for_each(|cui| properties.push("CUI", cui));
    structure.to_entity(kind, properties)
}

fn polarity(structure: &Structure) -> Option<&'static str> {
    match structure.get("polarity")? {
        "1" => Some("POS"),
        "-1" => Some("NEG"),
        _ => None,
    }
}

/// The kind of the mentions that the dictionary finds, which in cTAKES are subtypes of `EventMention`.
fn event_kind(name: &str) -> Option<Kind> {
    Some(match name {
        "SignSymptomMention" | "DiseaseDisorderMention" => Kind::Problem,
        "ProcedureMention" => Kind::Procedure,
        "MedicationMention" | "MedicationEventMention" => Kind::Drug,
        "LabMention" => Kind::Test,
        _ => return None,
    })
}

/// Where the dictionary and the temporal annotators mark the same words, makes one event of the two.
pub(super) fn merge(document: &mut Document) {
    let (mut firsts, mut merged) = (HashMap::new(), HashMap::<String, String>::new());
    let has_kind = |event: &Entity| event.properties.typed::<Kind>().is_some();
    for entity in take(&mut document.entities) {
        let count = document.entities.len();
        let place = if entity.is_event() { *firsts.entry(entity.spans.clone()).or_insert(count) } else { count };
        if place == count || has_kind(&document.entities[place]) == has_kind(&entity) {
            document.entities.push(entity);
            continue;
        }
        let first = &mut document.entities[place];
        let known: HashSet<String> = first.properties.iter().map(|(name, _)| name.to_owned()).collect();
        for (name, value) in entity.properties.iter().filter(|(name, _)| !known.contains(*name)) {
            first.properties.push(name, value);
        }
        merged.insert(entity.id, first.id.clone());
    }
    for end in document.relations.iter_mut().flat_map(|link| [&mut link.source, &mut link.target]) {
        if let Some(id) = merged.get(end.as_str()) {
            end.clone_from(id);
        }
    }
}

/// A `BinaryTextRelation` of any subtype, from its first argument to its second.
pub(super) fn link<'c>(cas: &'c Cas, structure: &'c Structure) -> Option<Link<'c>> {
    let kind = match structure.name.as_str() {
        "TemporalTextRelation" => "TLINK",
        "AspectualTextRelation" => "ALINK",
        name if name.ends_with("TextRelation") || name == "CoreferenceRelation" => name,
        _ => return None,
    };
    let ends = ["arg1", "arg2"].map(|argument| cas.follow(structure, argument)?.reference("argument"));
    Some(Link::new(structure, kind, structure.word("category").unwrap_or(kind), ends))
}
