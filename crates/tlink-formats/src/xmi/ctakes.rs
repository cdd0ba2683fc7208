//! cTAKES' mentions and relations, which keep their details in separate records.

use tlink_document::{Entity, Properties};

use super::cas::{Cas, Structure};
use super::read::Link;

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

pub(super) fn entity(cas: &Cas, structure: &Structure) -> Entity {
    let mut properties = Properties::default();
    let details = cas.follow(structure, "event").and_then(|event| cas.follow(event, "properties"));
    let kind = match (structure.name.as_str(), structure.word("timeClass")) {
        ("EventMention", _) => "EVENT",
        // cTAKES has no types for these two, and names them as the class.
        ("TimeMention", Some(kind @ ("DOCTIME" | "SECTIONTIME"))) => kind,
        ("TimeMention", class) => {
            class.into_iter().for_each(|class| properties.push("Class", class));
            "TIMEX3"
        }
        (name, _) => name,
    };
    time_value(cas, structure).into_iter().for_each(|value| properties.push("Value", value));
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

/// A time's normalised form, or else its calendar date.
fn time_value(cas: &Cas, mention: &Structure) -> Option<String> {
    if let Some(form) = cas.follow(mention, "time").and_then(|time| time.word("normalizedForm")) {
        return Some(form.into());
    }
    let date = cas.follow(mention, "date")?;
    let [year, month, day] = ["year", "month", "day"].map(|part| date.word(part)?.parse::<u16>().ok());
    Some(format!("{:04}-{:02}-{:02}", year?, month?, day?))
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
