//! What THYME's schema implies where a file says nothing.

use tlink_document::Relation;
use tlink_document::clinical::{
    DOSE, DocTimeRel, EntityType, Kind, Modality, Polarity, Property, RESULT, Subject, TimeClass, TimeModifier, VALUE,
};

/// The labels that an annotation tool offers for each family of links.
pub(crate) const LABELS: [(&str, &[&str]); 2] = [
    ("TLINK", &["BEFORE", "CONTAINS", "OVERLAP", "BEGINS-ON", "ENDS-ON"]),
    ("ALINK", &["INITIATES", "CONTINUES", "TERMINATES", "REINITIATES"]),
];

/// The family of a link that has only a label.
pub(crate) fn link_kind(label: &str) -> &'static str {
    match label {
        "BEFORE" | "AFTER" | "CONTAINS" | "CONTAINS-SUBEVENT" | "OVERLAP" | "SIMULTANEOUS" | "BEGINS-ON"
        | "ENDS-ON" | "NOTED-ON" => "TLINK",
        "INITIATES" | "CONTINUES" | "TERMINATES" | "REINITIATES" => "ALINK",
        _ => Relation::PLAIN,
    }
}

pub(crate) fn is_link_kind(kind: &str) -> bool {
    matches!(kind, "TLINK" | "ALINK")
}

/// The usual `parentsType` of an entity.
pub(crate) fn entity_category(kind: &str) -> &'static str {
    if EntityType::parse(kind).is_some() { "TemporalEntities" } else { "Entities" }
}

/// The usual `parentsType` of a relation.
pub(crate) fn link_category(kind: &str) -> &'static str {
    if is_link_kind(kind) { "TemporalRelations" } else { "Relations" }
}

/// The properties of a type of entity that take one of a few values, with those values.
pub(crate) fn choices(kind: &str) -> Vec<(&'static str, Vec<&'static str>)> {
    fn of<P: Property>(values: &[P]) -> (&'static str, Vec<&'static str>) {
        (P::NAME, values.iter().map(|value| value.value()).collect())
    }
    match EntityType::parse(kind) {
        Some(EntityType::Event) => {
            vec![of(Kind::ALL), of(DocTimeRel::ALL), of(Polarity::ALL), of(Modality::ALL), of(Subject::ALL)]
        }
        Some(EntityType::Timex) => vec![of(TimeClass::ALL), of(TimeModifier::ALL), ("Quant", vec!["EVERY", "EACH"])],
        _ => Vec::new(),
    }
}

/// The properties of a type of entity whose values an annotator has to type.
pub(crate) fn open_properties(kind: &str) -> &'static [&'static str] {
    match EntityType::parse(kind) {
        Some(EntityType::Event) => &[DOSE, RESULT],
        Some(EntityType::Timex) => &[VALUE, "Freq"],
        Some(_) => &[VALUE],
        None => &[],
    }
}

/// Those of EVENT and TIMEX3 that are not among these types of entity. `None` if they are all another schema's.
pub(crate) fn missing_types<'a>(kinds: impl Iterator<Item = &'a str>) -> Option<Vec<&'static str>> {
    let kinds = Vec::from_iter(kinds.map(EntityType::parse));
    let missing = [EntityType::Event, EntityType::Timex].into_iter().filter(|kind| !kinds.contains(&Some(*kind)));
    (kinds.is_empty() || kinds.iter().any(Option::is_some)).then(|| missing.map(EntityType::as_str).collect())
}
