//! [`Data`] to XML.

use std::collections::HashSet;
use std::iter;

use quick_xml::escape::{escape, partial_escape};

use crate::element::Strays;
use crate::xml::is_qualified_name;
use crate::{Data, Element, Elements, Entity, Error, ErrorKind, Relation, Result, is_xml_char};

/// The reason why something cannot be written.
type Written = Result<(), &'static str>;

pub(crate) fn data(data: &Data) -> Result<String> {
    let xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned();
    let mut writer = Writer { xml, depth: 0, prefixes: HashSet::from(["xml", "xmlns"]) };
    writer.header(data).map_err(unwritable(|| "the header".into()))?;
    for entity in &data.entities {
        writer.entity(entity).map_err(unwritable(|| format!("the entity {:?}", entity.id)))?;
    }
    for relation in &data.relations {
        writer.relation(relation).map_err(unwritable(|| format!("the relation {:?}", relation.id)))?;
    }
    writer.close("annotations");
    writer.elements(&data.extra).map_err(unwritable(|| "an element after the annotations".into()))?;
    writer.close("data");
    Ok(writer.xml)
}

fn unwritable(place: impl FnOnce() -> String) -> impl FnOnce(&'static str) -> Error {
    |reason| ErrorKind::Unwritable { place: place(), reason }.into()
}

struct Writer<'a> {
    xml: String,
    depth: usize,
    /// The namespace prefixes declared so far. Python's parser refuses a name with any other.
    prefixes: HashSet<&'a str>,
}

impl<'a> Writer<'a> {
    fn header(&mut self, data: &'a Data) -> Written {
        self.open("data", data.strays.element("data"))?;
        self.list("info", &data.info, &data.strays)?;
        data.schema.iter().try_for_each(|schema| self.element(schema))?;
        self.open("annotations", data.strays.element("annotations"))
    }

    fn entity(&mut self, entity: &'a Entity) -> Written {
        let Entity { id, kind, parents_type, spans, invalid_span, properties, extra, strays, .. } = entity;
        let spans = spans.iter().map(|span| format!("{},{}", span.begin, span.end)).collect::<Vec<_>>().join(";");
        let span = if spans.is_empty() { invalid_span.as_deref() } else { Some(spans.as_str()) };
        self.annotation("entity", [Some(id), span, Some(kind), Some(parents_type)], properties, extra, strays)
    }

    fn relation(&mut self, relation: &'a Relation) -> Written {
        let Relation { id, kind, parents_type, properties, extra, strays, .. } = relation;
        self.annotation("relation", [Some(id), None, Some(kind), Some(parents_type)], properties, extra, strays)
    }

    fn annotation(
        &mut self,
        tag: &str,
        fields: [Option<&str>; 4],
        properties: &'a Elements,
        extra: &'a Elements,
        strays: &'a Strays,
    ) -> Written {
        self.open(tag, strays.element(tag))?;
        for (name, text) in iter::zip(["id", "span", "type", "parentsType"], fields) {
            text.iter().try_for_each(|text| self.leaf(name, strays.element(name), text))?;
        }
        self.list("properties", properties, strays)?;
        self.elements(extra)?;
        self.close(tag);
        Ok(())
    }

    fn list(&mut self, name: &str, elements: &'a Elements, strays: &'a Strays) -> Written {
        self.open(name, strays.element(name))?;
        self.elements(elements)?;
        self.close(name);
        Ok(())
    }

    fn elements(&mut self, elements: &'a Elements) -> Written {
        elements.as_slice().iter().try_for_each(|element| self.element(element))
    }

    fn element(&mut self, element: &'a Element) -> Written {
        if element.children().is_empty() {
            return self.leaf(&element.name, Some(element), &element.text);
        }
        self.open(&element.name, Some(element))?;
        self.elements(element.children())?;
        self.close(&element.name);
        Ok(())
    }

    fn leaf(&mut self, name: &str, attributes: Option<&'a Element>, text: &str) -> Written {
        self.start_tag(name, attributes)?;
        self.xml.extend([&*partial_escape(writable(text)?), "</", name, ">\n"]);
        Ok(())
    }

    /// Starts an element that has children, with the attributes and text of `own`.
    fn open(&mut self, name: &str, own: Option<&'a Element>) -> Written {
        self.start_tag(name, own)?;
        self.xml.extend([&*partial_escape(writable(own.map_or("", |own| &own.text))?), "\n"]);
        self.depth += 1;
        Ok(())
    }

    fn close(&mut self, name: &str) {
        self.depth -= 1;
        self.indent();
        self.xml.extend(["</", name, ">\n"]);
    }

    fn start_tag(&mut self, name: &str, own: Option<&'a Element>) -> Written {
        let attributes = || own.into_iter().flat_map(Element::attributes);
        self.prefixes.extend(attributes().filter_map(|(key, _)| key.strip_prefix("xmlns:")));
        self.check_name(name)?;
        self.indent();
        self.xml.extend(["<", name]);
        let mut keys = HashSet::new();
        for (key, value) in attributes() {
            self.check_name(key)?;
            if !keys.insert(key) {
                return Err("an attribute is repeated");
            }
            // A reader turns these into spaces unless they are escaped.
            let value = escape(writable(value)?).replace('\n', "&#10;").replace('\t', "&#9;");
            self.xml.extend([" ", key, "=\"", &value, "\""]);
        }
        self.xml.push('>');
        Ok(())
    }

    fn check_name(&self, name: &str) -> Written {
        let declared = name.split_once(':').is_none_or(|(prefix, _)| self.prefixes.contains(prefix));
        if declared && is_qualified_name(name) { Ok(()) } else { Err("a name is not a valid XML name") }
    }

    fn indent(&mut self) {
        self.xml.extend(iter::repeat_n('\t', self.depth.saturating_sub(1)));
    }
}

fn writable(text: &str) -> Result<&str, &'static str> {
    if text.chars().all(is_xml_char) { Ok(text) } else { Err("a value has a control character that XML cannot hold") }
}
