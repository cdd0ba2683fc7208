//! Documents to XMI: a type for each kind of annotation, and a string feature for each property.

use std::collections::HashMap;

use anafora_reader::is_xml_char;
use quick_xml::escape::escape;
use tlink_document::{Document, Properties, Span, TextIndex};

use super::cas::LONGEST_NAME;
use super::names;
use super::type_system::{Family, TypeSystem};
use crate::losses::Losses;

const HEADER: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:document="http:///tlink/document.ecore" xmlns:entity="http:///tlink/entity.ecore" xmlns:group="http:///tlink/group.ecore" xmlns:link="http:///tlink/link.ecore" xmi:version="2.0">
  <cas:NULL xmi:id="0"/>
"#;

/// The `xmi:id` of the text. The annotations follow it.
const SOFA: usize = 1;

/// The content of one document's file. The caller has checked its ids, its spans and the ends of its links.
pub(crate) fn write(document: &Document, types: &mut TypeSystem, losses: &mut Losses) -> String {
    let mut writer = Writer { xml: HEADER.into(), index: document.index(), last_id: SOFA, types, losses };
    let about = fields([("date", document.date.as_ref()), ("patient", document.patient.as_ref())]);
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
        let mut features = fields([
            ("id", Some(&entity.id)),
            ("parentsType", entity.category.as_ref()),
            ("trigger", entity.trigger.as_ref()),
        ]);
        if entity.spans.len() != 1 {
            let fragments =
                entity.spans.iter().map(|&span| writer.units(span)).map(|(from, to)| format!("{from},{to}"));
            features.push(("fragments".into(), fragments.collect::<Vec<_>>().join(";")));
        }
        features.extend(numbered(&entity.properties, names::encode));
        features.extend(numbered(&entity.arguments, names::encode_role));
        let extent = entity.extent().unwrap_or(Span::new(0, 0));
        writer.annotation(Family::Entity, &entity.kind, extent, features);
        written.insert(entity.id.as_str(), (writer.last_id, extent));
    }
    for link in &document.relations {
        let [(source, _), (target, extent)] =
            [&link.source, &link.target].map(|end| written.get(end.as_str()).copied().unwrap_or((0, Span::new(0, 0))));
        let mut features = fields([
            ("id", Some(&link.id)),
            ("parentsType", link.category.as_ref()),
            ("label", Some(&link.label)),
            ("Governor", Some(&source.to_string())),
            ("Dependent", Some(&target.to_string())),
            ("score", link.score.map(|score| score.to_string()).as_ref()),
            ("equivalence", link.set.as_ref()),
        ]);
        features.extend(numbered(&link.properties, names::encode));
        // WebAnno and DKPro give a relation its target's span.
        writer.annotation(Family::Link, &link.kind, extent, features);
    }
    for group in &document.groups {
        let mut features = fields([("id", Some(&group.id)), ("parentsType", group.category.as_ref())]);
        features.extend(numbered(&group.properties, names::encode));
        features.extend(numbered(&group.members, names::encode_role));
        writer.annotation(Family::Group, &group.kind, Span::new(0, 0), features);
    }
    writer.finish(&document.text)
}

/// The features that are set.
fn fields<const N: usize>(fields: [(&str, Option<&String>); N]) -> Vec<(String, String)> {
    fields.into_iter().filter_map(|(name, value)| Some((name.into(), value?.clone()))).collect()
}

/// A feature for each value, named by `encode` from the value's name and how often that has occurred.
fn numbered(properties: &Properties, encode: fn(&str, usize) -> String) -> impl Iterator<Item = (String, String)> {
    let mut counts = HashMap::new();
    properties.iter().map(move |(name, value)| {
        let count = *counts.entry(name).and_modify(|count| *count += 1).or_insert(1);
        (encode(name, count), value.into())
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
