//! XML to [`Data`], in one pass and with no tree in between.

use std::mem;

use compact_str::CompactString;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::element::Strays;
use crate::xml::is_qualified_name;
use crate::{Data, Element, Elements, Entity, Error, ErrorKind, MAX_BYTES, MAX_DEPTH, Relation, Result, Span};

const BARE_AMPERSAND: &str = "a `&` that starts no standard reference (write `&amp;`)";
const BARE_BRACKET: &str = "a `<` that starts no tag (write `&lt;`)";
const BAD_ATTRIBUTE: &str = "an attribute that is repeated or is not of the form name=\"value\"";

pub(crate) fn data(xml: &str) -> Result<Data> {
    if xml.len() > MAX_BYTES {
        return Err(ErrorKind::TooLarge.into());
    }
    // The reader would skip the mark without counting it in its positions.
    let xml = xml.trim_start_matches('\u{feff}');
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    Parser { xml: xml.as_bytes(), reader, depth: 0, line: 1, counted: 0, scratch: Vec::new() }.document()
}

struct Parser<'a> {
    xml: &'a [u8],
    reader: Reader<&'a [u8]>,
    depth: usize,
    /// The line at the byte `counted`.
    line: usize,
    counted: usize,
    /// Gathers properties, so that each list is allocated once and at its true size.
    scratch: Vec<Element>,
}

impl<'a> Parser<'a> {
    fn document(mut self) -> Result<Data> {
        let root = self.outside()?.ok_or_else(|| self.error(ErrorKind::NotAnafora("it has no elements")))?;
        if root.name().0 != "data" {
            return Err(self.error(ErrorKind::NotAnafora("the root element is not <data>")));
        }
        let data = self.root(&root)?;
        match self.outside()? {
            Some(_) => Err(self.malformed("an element after </data>")),
            None => Ok(data),
        }
    }

    /// The next element at the top level, where text is not allowed.
    fn outside(&mut self) -> Result<Option<BytesStart<'a>>> {
        let mut text = CompactString::default();
        let start = self.next_child(&mut text, true)?;
        if text.is_empty() { Ok(start) } else { Err(self.malformed("text outside the root element")) }
    }

    fn root(&mut self, start: &BytesStart) -> Result<Data> {
        let (mut data, mut strays) = (Data::default(), Strays::default());
        let (mut has_info, mut has_annotations) = (false, false);
        self.container(start, &mut strays, |parser, child, strays| {
            match child.name().0 {
                "info" if first(&mut has_info) => data.info = parser.list(child, strays)?,
                "schema" if data.schema.is_none() => data.schema = Some(parser.element(child)?),
                "annotations" if first(&mut has_annotations) => parser.annotations(child, strays, &mut data)?,
                "annotations" => return Err(parser.error(ErrorKind::NotAnafora("<annotations> occurs twice"))),
                _ => data.extra.0.push(parser.element(child)?),
            }
            Ok(())
        })?;
        Ok(Data { strays, ..data })
    }

    fn annotations(&mut self, start: &BytesStart, strays: &mut Strays, data: &mut Data) -> Result<()> {
        self.container(start, strays, |parser, child, _| {
            match child.name().0 {
                "entity" => data.entities.push(parser.annotation(child, true)?),
                "relation" => {
                    let Entity { id, kind, parents_type, properties, extra, line, strays, .. } =
                        parser.annotation(child, false)?;
                    data.relations.push(Relation { id, kind, parents_type, properties, extra, line, strays });
                }
                _ => return Err(parser.error(ErrorKind::NotAnafora("expected <entity> or <relation>"))),
            }
            Ok(())
        })
    }

    /// An entity, or a relation, which has the same fields but for the span. The repeat of a field goes to `extra`.
    fn annotation(&mut self, start: &BytesStart, spanned: bool) -> Result<Entity> {
        let (mut entity, mut strays) = (Entity { line: self.line(), ..Entity::default() }, Strays::default());
        let [mut id, mut kind, mut parents_type, mut span, mut properties] = [false; 5];
        self.container(start, &mut strays, |parser, child, strays| {
            match child.name().0 {
                "id" if first(&mut id) => entity.id = parser.field(child, strays)?,
                "type" if first(&mut kind) => entity.kind = parser.field(child, strays)?,
                "parentsType" if first(&mut parents_type) => entity.parents_type = parser.field(child, strays)?,
                "span" if spanned && first(&mut span) => {
                    let text = parser.field(child, strays)?;
                    match spans(&text) {
                        Some(spans) => entity.spans = spans,
                        None => entity.invalid_span = Some(text),
                    }
                }
                "properties" if first(&mut properties) => entity.properties = parser.list(child, strays)?,
                _ => entity.extra.0.push(parser.element(child)?),
            }
            Ok(())
        })?;
        entity.strays = strays;
        Ok(entity)
    }

    /// The children of `<info>` or `<properties>`.
    fn list(&mut self, start: &BytesStart, strays: &mut Strays) -> Result<Elements> {
        self.container(start, strays, |parser, child, _| {
            let element = parser.element(child)?;
            parser.scratch.push(element);
            Ok(())
        })?;
        let mut list = Vec::with_capacity(self.scratch.len());
        list.append(&mut self.scratch);
        Ok(Elements(list))
    }

    /// Calls `read`, which must read to the child's end, for each child of one of the format's own elements.
    fn container(
        &mut self,
        start: &BytesStart,
        strays: &mut Strays,
        mut read: impl FnMut(&mut Self, &BytesStart, &mut Strays) -> Result<()>,
    ) -> Result<()> {
        let mut own = self.open(start)?;
        while let Some(child) = self.next_child(&mut own.text, true)? {
            read(self, &child, strays)?;
        }
        if !own.text.is_empty() || own.attributes().next().is_some() {
            keep_stray(strays, own);
        }
        Ok(())
    }

    /// The text of one of the format's own elements.
    fn field(&mut self, start: &BytesStart, strays: &mut Strays) -> Result<CompactString> {
        if !start.attributes_raw().is_empty() {
            keep_stray(strays, self.open(start)?);
        }
        let mut text = CompactString::default();
        match self.next_child(&mut text, false)? {
            Some(_) => Err(self.error(ErrorKind::NotAnafora("an element inside an id, a span or a type"))),
            None => Ok(text),
        }
    }

    fn element(&mut self, start: &BytesStart) -> Result<Element> {
        let mut element = self.open(start)?;
        while let Some(child) = self.next_child(&mut element.text, false)? {
            element = element.with_child(self.element(&child)?);
        }
        if !element.children().is_empty() {
            element.text = element.text.trim_ascii().into();
        }
        Ok(element)
    }

    /// An element with the name and attributes of a start tag.
    fn open(&self, start: &BytesStart) -> Result<Element> {
        let mut element = Element::new(start.name().0, CompactString::default());
        if start.attributes_raw().is_empty() {
            return Ok(element);
        }
        for attribute in start.attributes() {
            let attribute = attribute.ok().filter(|attribute| is_qualified_name(attribute.key.0));
            let attribute = attribute.ok_or_else(|| self.malformed(BAD_ATTRIBUTE))?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0);
            element = element.with_attribute(attribute.key.0, value.map_err(|_| self.malformed(BARE_AMPERSAND))?);
        }
        Ok(element)
    }

    /// Reads up to the next start tag, or to the end of the open element, and adds any text on the way to `text`.
    fn next_child(&mut self, text: &mut CompactString, skip_indent: bool) -> Result<Option<BytesStart<'a>>> {
        // Indentation would be a quarter of all events.
        self.reader.config_mut().trim_text_start = skip_indent && text.is_empty();
        loop {
            match self.reader.read_event().map_err(|error| self.syntax_error(&error))? {
                Event::Start(start) if !is_qualified_name(start.name().0) => {
                    let bracket = self.position().saturating_sub(start.len() + "<>".len());
                    return Err(Error::after(&self.xml[..bracket], ErrorKind::Malformed(BARE_BRACKET)));
                }
                Event::Start(_) if self.depth == MAX_DEPTH => return Err(self.error(ErrorKind::TooDeep)),
                Event::Start(start) => {
                    self.depth += 1;
                    return Ok(Some(start));
                }
                Event::End(_) => {
                    self.depth -= 1;
                    return Ok(None);
                }
                Event::Eof if self.depth == 0 => return Ok(None),
                Event::Eof => return Err(self.malformed("the file ends before its elements are closed")),
                Event::Text(part) if text.is_empty() => *text = CompactString::new(part.xml10_content()),
                Event::Text(part) => text.push_str(&part.xml10_content()),
                Event::CData(part) => text.push_str(&part.xml10_content()),
                Event::GeneralRef(name) => text.push(resolve(&name).ok_or_else(|| self.malformed(BARE_AMPERSAND))?),
                // A document type is passed over, so the entities that it declares are never expanded.
                Event::DocType(_) | Event::Decl(_) | Event::PI(_) | Event::Comment(_) | Event::Empty(_) => continue,
            }
            self.reader.config_mut().trim_text_start = false;
        }
    }

    fn position(&self) -> usize {
        (self.reader.buffer_position() as usize).min(self.xml.len())
    }

    fn line(&mut self) -> usize {
        let position = self.position();
        self.line += memchr::memchr_iter(b'\n', &self.xml[self.counted..position]).count();
        self.counted = position;
        self.line
    }

    #[cold]
    fn error(&self, kind: ErrorKind) -> Error {
        Error::after(&self.xml[..self.position()], kind)
    }

    #[cold]
    fn malformed(&self, reason: &'static str) -> Error {
        self.error(ErrorKind::Malformed(reason))
    }

    /// The library's own messages quote the input, which may be a patient's words.
    #[cold]
    fn syntax_error(&self, error: &quick_xml::Error) -> Error {
        use quick_xml::Error::IllFormed;
        use quick_xml::errors::IllFormedError::{MismatchedEndTag, UnclosedReference, UnmatchedEndTag};
        let reason = match error {
            IllFormed(UnclosedReference) => BARE_AMPERSAND,
            IllFormed(MismatchedEndTag { .. } | UnmatchedEndTag(_)) => "an end tag that does not match its start tag",
            _ => "a tag that is never closed, or a `<` that starts none (write `&lt;`)",
        };
        let position = (self.reader.error_position() as usize).min(self.xml.len());
        Error::after(&self.xml[..position], ErrorKind::Malformed(reason))
    }
}

#[cold]
fn keep_stray(strays: &mut Strays, mut stray: Element) {
    stray.text = stray.text.trim_ascii().into();
    if !stray.text.is_empty() || stray.attributes().next().is_some() {
        strays.0.push(stray);
        // Equality must not depend on the order of the fields, which writing changes.
        strays.0.sort_by(|a, b| a.name.cmp(&b.name));
    }
}

/// True only the first time.
fn first(seen: &mut bool) -> bool {
    !mem::replace(seen, true)
}

fn resolve(reference: &BytesRef) -> Option<char> {
    reference.resolve_char_ref().ok()?.or_else(|| resolve_xml_entity(reference)?.chars().next())
}

/// Parses `3,9;14,20`.
fn spans(text: &str) -> Option<Vec<Span>> {
    let mut spans = Vec::with_capacity(1);
    for fragment in text.split(';') {
        let (begin, end) = fragment.split_once(',')?;
        spans.push(Span::new(begin.trim_ascii().parse().ok()?, end.trim_ascii().parse().ok()?));
    }
    Some(spans)
}
