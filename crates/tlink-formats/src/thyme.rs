//! What THYME's schema implies where a file says nothing.

use tlink_document::Relation;
use tlink_document::clinical::EntityType;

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
