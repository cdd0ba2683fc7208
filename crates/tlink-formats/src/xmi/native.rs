//! Reads the types that we write.

use std::collections::HashMap;

use tlink_document::{Entity, Group, Properties, TextIndex};

use super::cas::{Package, Structure};
use super::read::{Link, spans};
use super::{names, webanno};
use crate::{Parsed, Severity};

/// The id that an annotation had before we wrote it, or else its `xmi:id`.
pub(super) fn id(structure: &Structure) -> &str {
    structure
        .word("id")
        .filter(|_| matches!(structure.package, Package::Native | Package::NativeGroup))
        .unwrap_or(&structure.id)
}

/// The offsets of a discontinuous entity.
pub(super) fn fragments(structure: &Structure) -> Option<Vec<[&str; 2]>> {
    let list = structure.get("fragments").filter(|_| structure.package == Package::Native)?;
    Some(list.split_terminator(';').map(|pair| pair.split_once(',').unwrap_or((pair, "")).into()).collect())
}

pub(super) fn entity(structure: &Structure) -> Entity {
    let mut entity = structure.to_entity(&names::decode(&structure.name), properties(structure));
    [entity.category, entity.trigger] = fields(structure, ["parentsType", "trigger"]);
    entity.arguments = roles(structure);
    entity
}

pub(super) fn link(structure: &Structure) -> Option<Link<'_>> {
    webanno::is_relation(structure).then_some(())?;
    let label = structure.get("label").unwrap_or_default();
    let mut link = Link::new(structure, &names::decode(&structure.name), label, webanno::ends(structure));
    let relation = &mut link.relation;
    [relation.category, relation.set] = fields(structure, ["parentsType", "equivalence"]);
    relation.score = structure.get("score").and_then(|score| score.parse().ok());
    relation.properties = properties(structure);
    Some(link)
}

fn group(structure: &Structure) -> Group {
    let mut group = Group::new(id(structure), names::decode(&structure.name), roles(structure));
    [group.category] = fields(structure, ["parentsType"]);
    group.properties = properties(structure);
    group
}

fn fields<const N: usize>(structure: &Structure, names: [&str; N]) -> [Option<String>; N] {
    names.map(|name| structure.get(name).map(String::from))
}

fn properties(structure: &Structure) -> Properties {
    let features =
        structure.features().filter(|(name, _)| !names::FIELDS.contains(name) && names::decode_role(name).is_none());
    features.map(|(name, value)| (names::decode(name), value)).collect()
}

fn roles(structure: &Structure) -> Properties {
    structure.features().filter_map(|(name, id)| Some((names::decode_role(name)?, id))).collect()
}

/// Gives the document its groups, its date, its patient, its ignored regions and its control characters.
pub(super) fn restore(structures: &[&Structure], index: &TextIndex, parsed: &mut Parsed) {
    for structure in structures.iter().filter(|it| it.package == Package::NativeGroup) {
        if parsed.declare(id(structure), structure.line) {
            parsed.document.groups.push(group(structure));
        }
    }
    let mut characters = HashMap::new();
    for record in structures.iter().filter(|it| it.package == Package::NativeDocument) {
        let document = &mut parsed.document;
        match (record.name.as_str(), spans(record, index)) {
            ("Note", _) => [document.date, document.patient] = fields(record, ["date", "patient"]),
            ("Ignored", Ok(spans)) => document.ignored.extend(spans),
            ("Character", Ok(spans)) => {
                let character = record.get("code").and_then(|code| char::from_u32(code.parse().ok()?));
                characters.extend(spans.iter().map(|span| span.begin).zip(character));
            }
            (_, Ok(_)) => {}
            (_, Err(fault)) => {
                let id = record.id.as_str();
                parsed.report_at(Severity::Error, record.line, Some(id), format!("annotation {id} {fault}"));
            }
        }
    }
    if !characters.is_empty() {
        let text = &mut parsed.document.text;
        *text = text.chars().enumerate().map(|(place, c)| characters.get(&place).copied().unwrap_or(c)).collect();
    }
}
