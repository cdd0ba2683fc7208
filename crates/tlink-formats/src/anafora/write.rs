//! A document as an annotation file.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use anafora_reader::{Data, Element, Elements, is_xml_char, is_xml_name};
use tlink_document::{Document, Properties};

use super::{DATE, IGNORED, LINK, OFFSETS, PATIENT, PREANNOTATION, RETURNS, SCHEMA, Schema, UTF16};
use crate::losses::Losses;
use crate::{WriteOptions, dates, names, thyme};

/// The XML for a document whose folder is called `name`.
pub(crate) fn write(
    document: &Document,
    name: &str,
    options: &WriteOptions,
    schema: &mut Schema,
    losses: &mut Losses,
) -> anafora_reader::Result<String> {
    let renumber = |ids: Vec<&str>, class: char| -> Vec<String> {
        let numbers = names::numbers(ids.into_iter());
        numbers.into_iter().map(|number| format!("{number}@{class}@{name}@{}", options.annotator)).collect()
    };
    let entities: Vec<_> = document.entities.iter().map(|entity| entity.id.as_str()).collect();
    let links = document.relations.iter().map(|link| link.id.as_str());
    let links: Vec<_> = links.chain(document.groups.iter().map(|group| group.id.as_str())).collect();
    let (entity_ids, link_ids) = (renumber(entities.clone(), 'e'), renumber(links.clone(), 'r'));
    // An entity comes last, so that it wins if a link has its id.
    let ids = links.into_iter().zip(&link_ids).chain(entities.into_iter().zip(&entity_ids)).collect();
    // A preannotation is only of use in Anafora's own pages.
    let is_task = options.annotator == PREANNOTATION;
    let utf16 = options.utf16 || is_task;
    let mut xml = Values { ids, losses, is_task };

    let mut data = Data::default();
    data.info = xml.info(document);
    if utf16 && document.text.chars().any(|c| c.len_utf16() > 1) {
        data.info.push(OFFSETS, UTF16);
    }
    if is_task && document.text.contains("\r\n") {
        let places = Vec::from_iter(document.text.match_indices("\r\n").map(|(at, _)| at.to_string()));
        data.info.push(RETURNS, places.join(" "));
    }
    data.schema = Some(Element::new("schema", SCHEMA).with_attribute("path", "./").with_attribute("protocol", "file"));

    let (index, mut wide) = (document.index(), false);
    for (entity, id) in document.entities.iter().zip(&entity_ids) {
        let spans = entity.spans.iter().map(|&span| {
            let offsets = (span.begin, span.end);
            let units = index.to_utf16(span).unwrap_or(offsets);
            wide |= units != offsets;
            let (begin, end) = if utf16 { units } else { offsets };
            anafora_reader::Span::new(begin, end)
        });
        let category = entity.category.as_deref().unwrap_or(thyme::entity_category(&entity.kind));
        let mut written = anafora_reader::Entity::new(id, xml.kind(&entity.kind), xml.text(category), spans);
        xml.properties(&mut written.properties, &entity.arguments, &entity.properties);
        xml.losses.add_if(entity.trigger.is_some(), "Anafora cannot hold a brat event, so it becomes an entity");
        data.entities.push(written);
    }
    let caution = "offsets count an emoji as one, as anaforatools does: for Anafora's own pages give --write-utf16";
    xml.losses.add_if(wide && !utf16, caution);

    let mut link_ids = link_ids.iter();
    for (link, id) in document.relations.iter().zip(&mut link_ids) {
        let mut written = xml.relation(id, &link.kind, link.category.as_deref());
        let parts =
            [xml.ids[link.source.as_str()].clone(), xml.kind(&link.label), xml.ids[link.target.as_str()].clone()];
        written.properties.extend(LINK.into_iter().zip(parts));
        let mut others = link.properties.clone();
        others.retain(|name, _| !LINK.contains(&name));
        xml.losses
            .add_if(others != link.properties, "Anafora cannot hold a link's own Source, Type or Target property");
        xml.properties(&mut written.properties, &Properties::default(), &others);
        // As a property, it would make anaforatools count the link as wrong.
        xml.losses.add_if(link.score.is_some(), "Anafora cannot hold a link's score");
        xml.losses.add_if(link.set.is_some(), "Anafora cannot hold a set, so each pair in it becomes a link");
        data.relations.push(written);
    }
    for (group, id) in document.groups.iter().zip(link_ids) {
        let mut written = xml.relation(id, &group.kind, group.category.as_deref());
        xml.properties(&mut written.properties, &group.members, &group.properties);
        data.relations.push(written);
    }
    schema.cover(&mut data, xml.losses);
    data.to_xml()
}

/// The text to save beside that XML. Under Python 3, Anafora reads CRLF as one character, which would shift a task's
/// spans. A space in place of the CR keeps every offset.
pub(crate) fn text<'a>(document: &'a Document, options: &WriteOptions) -> Cow<'a, str> {
    if options.annotator == PREANNOTATION {
        Cow::Owned(document.text.replace("\r\n", " \n"))
    } else {
        Cow::Borrowed(document.text.as_str())
    }
}

/// Puts ids, names and values in the form that XML can hold.
struct Values<'a> {
    ids: HashMap<&'a str, &'a String>,
    losses: &'a mut Losses,
    is_task: bool,
}

impl Values<'_> {
    fn info(&mut self, document: &Document) -> Elements {
        let mut info = Elements::default();
        info.push("progress", "completed");
        if let Some(date) = dates::own(document) {
            info.push(DATE, self.text(date));
        }
        if let Some(patient) = &document.patient {
            info.push(PATIENT, self.text(patient));
        }
        info.extend(document.ignored.iter().map(|region| (IGNORED, format!("{},{}", region.begin, region.end))));
        info
    }

    fn relation(&mut self, id: &str, kind: &str, category: Option<&str>) -> anafora_reader::Relation {
        anafora_reader::Relation::new(id, self.kind(kind), self.text(category.unwrap_or(thyme::link_category(kind))))
    }

    fn properties(&mut self, elements: &mut Elements, references: &Properties, properties: &Properties) {
        for (role, member) in references.iter() {
            match self.ids.get(member).copied() {
                Some(id) => elements.push(self.name(role), id),
                None => self.losses.add("a member that names no annotation is left out"),
            }
        }
        let mut seen = HashSet::new();
        let is_repeated = self.is_task && !properties.iter().all(|(name, _)| seen.insert(name));
        self.losses.add_if(is_repeated, "Anafora's pages keep only the last value of a property that has several");
        for (name, value) in properties.iter() {
            elements.push(self.name(name), self.text(value));
        }
    }

    fn name(&mut self, name: &str) -> String {
        if is_xml_name(name) {
            return name.into();
        }
        self.losses.add("Anafora cannot hold a property's name that is not an XML name, so it is changed");
        let name = name.replace(|c| !is_xml_name(&format!("_{c}")), "_");
        if is_xml_name(&name) { name } else { format!("_{name}") }
    }

    /// A type or a label, which a reader would take for missing if it were blank.
    fn kind(&mut self, kind: &str) -> String {
        let held = Some(self.text(kind)).filter(|kind| !kind.trim().is_empty());
        self.losses.add_if(held.is_none(), "Anafora cannot hold a blank type or label, so it becomes _");
        held.unwrap_or_else(|| "_".into())
    }

    fn text(&mut self, text: &str) -> String {
        let held = text.replace(|c| !is_xml_char(c), " ");
        self.losses.add_if(held != text, "Anafora cannot hold a control character in a value, so it becomes a space");
        held
    }
}
