//! Our own XMI, in both directions: a type for each kind of entity and link, and a string feature for each property.

use std::collections::HashMap;

use anafora_reader::is_xml_char;
use quick_xml::escape::escape;
use tlink_document::{Document, Properties, Span, TextIndex};

use super::cas::{LONGEST_NAME, Package, Structure};
use super::read::{Link, Mention, spans};
use super::type_system::{Family, TypeSystem};
use super::{names, webanno};
use crate::losses::Losses;
use crate::{Parsed, Severity};

const HEADER: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:document="http:///tlink/document.ecore" xmlns:entity="http:///tlink/entity.ecore" xmlns:link="http:///tlink/link.ecore" xmi:version="2.0">
  <cas:NULL xmi:id="0"/>
"#;

/// The `xmi:id` of the text. The annotations follow it.
const SOFA: usize = 1;

/// The content of one document's file. The caller has checked its ids, its spans and the ends of its links.
pub(crate) fn write(document: &Document, types: &mut TypeSystem, losses: &mut Losses) -> String {
    let mut writer = Writer { xml: HEADER.into(), index: document.index(), last_id: SOFA, types, losses };
    let about = [("date", &document.date), ("patient", &document.patient)];
    let about = about.into_iter().filter_map(|(name, value)| Some((name.into(), value.clone()?))).collect();
    writer.annotation(Family::Document, "Note", Span::new(0, writer.index.char_count()), about);
    for &region in &document.ignored {
        writer.annotation(Family::Document, "Ignored", region, Vec::new());
    }
    // XML 1.1 could hold most of these, but dkpro-cassis cannot read it.
    for (place, c) in document.text.chars().enumerate().filter(|&(_, c)| !is_xml_char(c)) {
        let code = vec![("code".into(), u32::from(c).to_string())];
        writer.annotation(Family::Document, "Character", Span::new(place, place + 1), code);
    }

    let mut written = HashMap::new();
    for entity in &document.entities {
        let mut features = vec![("id".into(), entity.id.clone())];
        if entity.spans.len() != 1 {
            let fragments =
                entity.spans.iter().map(|&span| writer.units(span)).map(|(from, to)| format!("{from},{to}"));
            features.push(("fragments".into(), fragments.collect::<Vec<_>>().join(";")));
        }
        features.extend(property_features(&entity.properties));
        let extent = entity.extent().unwrap_or(Span::new(0, 0));
        writer.annotation(Family::Entity, &entity.kind, extent, features);
        written.insert(entity.id.as_str(), (writer.last_id, extent));
    }
    for link in &document.relations {
        let [(source, _), (target, extent)] =
            [&link.source, &link.target].map(|end| written.get(end.as_str()).copied().unwrap_or((0, Span::new(0, 0))));
        let mut features = vec![("id".into(), link.id.clone()), ("label".into(), link.label.clone())];
        features.extend([("Governor".into(), source.to_string()), ("Dependent".into(), target.to_string())]);
        features.extend(link.score.map(|score| ("score".into(), score.to_string())));
        features.extend(property_features(&link.properties));
        // WebAnno and DKPro give a relation its target's span.
        writer.annotation(Family::Link, &link.kind, extent, features);
    }
    writer.finish(&document.text)
}

fn property_features(properties: &Properties) -> impl Iterator<Item = (String, String)> {
    let mut counts = HashMap::new();
    properties.iter().map(move |(name, value)| {
        let count = *counts.entry(name).and_modify(|count| *count += 1).or_insert(1);
        (names::encode(name, count), value.into())
    })
}

struct Writer<'a> {
    xml: String,
    index: TextIndex<'a>,
    last_id: usize,
    types: &'a mut TypeSystem,
    losses: &'a mut Losses,
}

impl Writer<'_> {
    fn annotation(&mut self, family: Family, kind: &str, span: Span, mut features: Vec<(String, String)>) {
        let mut name = names::encode(kind, 1);
        let count = features.len();
        features.retain(|(key, value)| key.len() <= LONGEST_NAME && (key != "id" || value.len() <= LONGEST_NAME));
        let too_long = name.len() > LONGEST_NAME || features.len() < count;
        self.losses.add_if(too_long, "XMI cannot hold a name or an id of more than 1,000 bytes");
        name.truncate(LONGEST_NAME);
        self.types.add(family, &name, features.iter().map(|(key, _)| key.as_str()));

        self.last_id += 1;
        let (package, id, (begin, end)) = (family.package(), self.last_id, self.units(span));
        self.xml += &format!(r#"  <{package}:{name} xmi:id="{id}" sofa="{SOFA}" begin="{begin}" end="{end}""#);
        for (key, value) in &features {
            let changed = !value.chars().all(is_xml_char);
            self.losses.add_if(changed, "XMI cannot hold a control character in a value, so it became a space");
            self.xml += &format!(r#" {key}="{}""#, attribute(value));
        }
        self.xml += "/>\n";
    }

    fn units(&self, span: Span) -> (usize, usize) {
        self.index.to_utf16(span).unwrap_or_default()
    }

    fn finish(self, text: &str) -> String {
        let members = (SOFA + 1..=self.last_id).map(|id| id.to_string()).collect::<Vec<_>>().join(" ");
        let (xml, text) = (self.xml, attribute(text));
        format!(
            r#"{xml}  <cas:Sofa xmi:id="{SOFA}" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString="{text}"/>
  <cas:View sofa="{SOFA}" members="{members}"/>
</xmi:XMI>
"#
        )
    }
}

/// A reader turns a line break or a tab in an attribute into a space, unless it is escaped.
fn attribute(value: &str) -> String {
    escape(value.replace(|c| !is_xml_char(c), " ")).replace('\n', "&#10;").replace('\t', "&#9;")
}

/// The id that an annotation had before we wrote it, or else its `xmi:id`.
pub(super) fn id(structure: &Structure) -> &str {
    structure.word("id").filter(|_| structure.package == Package::Native).unwrap_or(&structure.id)
}

/// The offsets of a discontinuous entity.
pub(super) fn fragments(structure: &Structure) -> Option<Vec<[&str; 2]>> {
    let list = structure.get("fragments").filter(|_| structure.package == Package::Native)?;
    Some(list.split_terminator(';').map(|pair| pair.split_once(',').unwrap_or((pair, "")).into()).collect())
}

pub(super) fn mention(structure: &Structure) -> Mention {
    Mention { kind: names::decode(&structure.name), properties: properties(structure) }
}

pub(super) fn link(structure: &Structure) -> Option<Link<'_>> {
    webanno::is_relation(structure).then_some(())?;
    let label = structure.get("label").unwrap_or_default();
    let link = Link::new(structure, &names::decode(&structure.name), label, webanno::ends(structure));
    let score = structure.get("score").and_then(|score| score.parse().ok());
    Some(Link { id: id(structure).into(), score, properties: properties(structure), ..link })
}

fn properties(structure: &Structure) -> Properties {
    let is_ours = |name: &str| matches!(name, "id" | "fragments" | "label" | "score" | "Governor" | "Dependent");
    structure.features().filter(|(name, _)| !is_ours(name)).map(|(name, value)| (names::decode(name), value)).collect()
}

/// Gives the document its date, its patient, its ignored regions and its control characters.
pub(super) fn restore(structures: &[&Structure], index: &TextIndex, parsed: &mut Parsed) {
    let mut characters = HashMap::new();
    for record in structures.iter().filter(|it| it.package == Package::NativeDocument) {
        let document = &mut parsed.document;
        match (record.name.as_str(), spans(record, index)) {
            ("Note", _) => {
                [document.date, document.patient] = ["date", "patient"].map(|it| record.get(it).map(String::from))
            }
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
