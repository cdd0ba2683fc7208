//! XMI to a flat list of feature structures. With no type system at hand, every feature is a string.

use std::collections::HashMap;
use std::path::Path;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::name::ResolveResult;
use quick_xml::{NsReader, XmlVersion};

use crate::{Error, Result};

const XMI: &str = "http://www.omg.org/XMI";

/// The most bytes in a name or an id. Each may be copied into any number of links.
pub(super) const LONGEST_NAME: usize = 1000;

/// The feature structures of one file.
pub(super) struct Cas {
    pub structures: Vec<Structure>,
    places: HashMap<String, usize>,
}

/// An annotation, or any other record.
pub(super) struct Structure {
    pub id: String,
    pub package: Package,
    /// The name of its type within the package.
    pub name: String,
    pub line: usize,
    /// How many structures come before it.
    pub place: usize,
    /// Sorted by name, each with its place in the file.
    features: Vec<(String, usize, String)>,
}

/// The groups of types that are read differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Package {
    /// UIMA's own types, and tools' records of their projects and settings.
    Bookkeeping,
    /// Tokens, sentences, parses and semantic roles, and the structure of an HTML or PDF source.
    Syntax,
    /// The rest of cTAKES' types.
    Ctakes,
    /// Our entities and links.
    Native,
    /// Our groups.
    NativeGroup,
    /// Our records about the document.
    NativeDocument,
    /// Any other, such as the custom layers of WebAnno.
    Other,
}

impl Package {
    fn of(namespace: &str, name: &str) -> Self {
        let path = namespace.trim_start_matches("http:///").trim_end_matches(".ecore");
        match path.strip_prefix("org/apache/ctakes/") {
            Some("typesystem/type/syntax" | "typesystem/type/textspan") => return Self::Syntax,
            Some("typesystem/type/textsem") if matches!(name, "Predicate" | "SemanticArgument") => return Self::Syntax,
            Some("typesystem/type/structured" | "typesystem/type/util") => return Self::Bookkeeping,
            Some(_) => return Self::Ctakes,
            None => {}
        }
        match (path, name) {
            ("uima/cas" | "uima/tcas" | "de/tudarmstadt/ukp/dkpro/core/api/metadata/type", _)
            | ("de/tudarmstadt/ukp/clarin/webanno/api/type", _)
            | ("webanno/custom", "METADATA") => Self::Bookkeeping,
            ("org/dkpro/core/api/xml/type" | "org/dkpro/core/api/pdf/type", _)
            | (
                "de/tudarmstadt/ukp/dkpro/core/api/segmentation/type",
                "Token" | "Sentence" | "Paragraph" | "Heading" | "Div" | "Document",
            ) => Self::Syntax,
            ("tlink/entity" | "tlink/link", _) => Self::Native,
            ("tlink/group", _) => Self::NativeGroup,
            ("tlink/document", _) => Self::NativeDocument,
            _ => Self::Other,
        }
    }
}

impl Cas {
    pub fn parse(xml: &str, path: &Path) -> Result<Self> {
        let mut parser = Parser::new(xml);
        let structures = parser.structures().map_err(|message| Error::invalid(path, parser.line(), message))?;
        // An id belongs to the first annotation that has it, or else to the first other structure.
        let (annotations, records): (Vec<_>, Vec<_>) = structures.iter().rev().partition(|it| it.is_annotation());
        let places = records.into_iter().chain(annotations).map(|it| (it.id.clone(), it.place)).collect();
        Ok(Self { structures, places })
    }

    pub fn get(&self, id: &str) -> Option<&Structure> {
        self.places.get(id).map(|&place| &self.structures[place])
    }

    /// The structure that a feature of `from` names.
    pub fn follow(&self, from: &Structure, feature: &str) -> Option<&Structure> {
        self.get(from.reference(feature)?)
    }
}

impl Structure {
    pub fn get(&self, name: &str) -> Option<&str> {
        let (found, _, value) = self.features.get(self.features.partition_point(|(key, ..)| key.as_str() < name))?;
        (found == name).then_some(value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// A feature that is a label or an id, if it is set.
    pub fn word(&self, name: &str) -> Option<&str> {
        self.get(name).filter(|value| (1..=LONGEST_NAME).contains(&value.len()))
    }

    /// The id in a feature, unless it is 0, which is UIMA's null.
    pub fn reference(&self, name: &str) -> Option<&str> {
        self.word(name).filter(|&id| id != "0")
    }

    /// Whether it marks a stretch of text.
    pub fn is_annotation(&self) -> bool {
        self.has("begin") || self.has("end")
    }

    /// Its features in the file's order, but for those that every annotation has.
    pub fn features(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut features: Vec<_> = self.features.iter().collect();
        features.sort_by_key(|(_, place, _)| place);
        let features = features.into_iter().map(|(name, _, value)| (name.as_str(), value.as_str()));
        features.filter(|(name, _)| !matches!(*name, "sofa" | "begin" | "end"))
    }
}

/// Messages are ours because the library's quote the input, which is a patient's note.
type Step<T> = Result<T, &'static str>;

const BAD_REFERENCE: &str = "malformed XML: a `&` that starts no valid reference (write `&amp;`)";
const TOO_LONG: &str = "a name or an id is longer than the limit of 1,000 bytes";

struct Parser<'a> {
    xml: &'a str,
    reader: NsReader<&'a [u8]>,
    version: XmlVersion,
    /// Where the latest event starts.
    position: usize,
    /// A position, and the line that it is on.
    counted: (usize, usize),
}

impl<'a> Parser<'a> {
    fn new(xml: &'a str) -> Self {
        let mut reader = NsReader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        Self { xml, reader, version: XmlVersion::Implicit1_0, position: 0, counted: (0, 1) }
    }

    fn structures(&mut self) -> Step<Vec<Structure>> {
        let root = self.next_child(None, true)?.ok_or("expected XMI, but found no elements")?;
        if root.local_name().into_inner() != "XMI" {
            return Err("expected XMI, but the root element is not <xmi:XMI>");
        }
        let mut structures = Vec::new();
        while let Some(start) = self.next_child(None, false)? {
            structures.push(self.structure(&start, structures.len())?);
        }
        match self.next_child(None, true)? {
            Some(_) => Err("malformed XML: an element after </xmi:XMI>"),
            None => Ok(structures),
        }
    }

    fn structure(&mut self, start: &BytesStart, place: usize) -> Step<Structure> {
        let line = self.line();
        let (namespace, name) = self.reader.resolver().resolve_element(start.name());
        let ResolveResult::Bound(namespace) = namespace else {
            return Err("an element's namespace is not declared, so its type is unknown");
        };
        let (package, name) = (Package::of(namespace.0, name.into_inner()), name.into_inner().to_owned());
        let (mut id, mut features) = (None, Vec::new());
        for attribute in start.attributes() {
            let attribute =
                attribute.map_err(|_| "malformed XML: an attribute is repeated or is not name=\"value\"")?;
            let value = attribute.normalized_value(self.version).map_err(|_| BAD_REFERENCE)?.into_owned();
            match self.reader.resolver().resolve_attribute(attribute.key) {
                (ResolveResult::Bound(namespace), key) if namespace.0 == XMI && key.into_inner() == "id" => {
                    id = Some(value);
                }
                _ if attribute.key.as_namespace_binding().is_some() => {}
                (ResolveResult::Unbound, key) => features.push((key.into_inner().to_owned(), features.len(), value)),
                _ => {}
            }
        }
        // An array of strings is written as one child for each.
        while let Some(child) = self.next_child(None, false)? {
            let mut value = String::new();
            if self.next_child(Some(&mut value), false)?.is_some() {
                return Err("elements are nested deeper than the three levels of UIMA's XMI");
            }
            features.push((child.name().0.to_owned(), features.len(), value));
        }
        let id = id.unwrap_or_else(|| format!("#{place}"));
        if features.iter().map(|(key, ..)| key).chain([&id, &name]).any(|name| name.len() > LONGEST_NAME) {
            return Err(TOO_LONG);
        }
        features.sort_unstable();
        Ok(Structure { id, package, name, line, place, features })
    }

    /// Reads up to the next start tag, or to the end of the open element, adding the text on the way to `text`.
    fn next_child(&mut self, mut text: Option<&mut String>, at_top: bool) -> Step<Option<BytesStart<'a>>> {
        loop {
            self.position = self.reader.buffer_position() as usize;
            let part = match self.reader.read_event().map_err(|error| describe(&error))? {
                Event::Start(start) => return Ok(Some(start)),
                Event::End(_) => return Ok(None),
                Event::Eof if at_top => return Ok(None),
                Event::Eof => return Err("malformed XML: the file ends before its elements are closed"),
                Event::Text(part) => part.xml_content(self.version),
                Event::CData(part) => part.xml_content(self.version),
                Event::GeneralRef(reference) => resolve(&reference).ok_or(BAD_REFERENCE)?.to_string().into(),
                Event::Decl(declaration) => {
                    self.version = declaration.xml_version().map_err(|_| "the XML version is not 1.0 or 1.1")?;
                    continue;
                }
                // A document type is passed over, so the entities that it declares are never expanded.
                Event::DocType(_) | Event::PI(_) | Event::Comment(_) | Event::Empty(_) => continue,
            };
            match &mut text {
                Some(text) => text.push_str(&part),
                None if part.trim_ascii().is_empty() => {}
                None => return Err("malformed XMI: text outside any feature"),
            }
        }
    }

    fn line(&mut self) -> usize {
        let (from, line) = self.counted;
        let passed = self.xml.as_bytes().get(from..self.position).unwrap_or_default();
        self.counted = (self.position, line + passed.iter().filter(|&&byte| byte == b'\n').count());
        self.counted.1
    }
}

fn resolve(reference: &BytesRef) -> Option<char> {
    reference.resolve_char_ref().ok()?.or_else(|| resolve_xml_entity(reference)?.chars().next())
}

fn describe(error: &quick_xml::Error) -> &'static str {
    use quick_xml::errors::IllFormedError::UnclosedReference;
    match error {
        quick_xml::Error::IllFormed(UnclosedReference) => BAD_REFERENCE,
        quick_xml::Error::IllFormed(_) => "malformed XML: an end tag that does not match its start tag",
        quick_xml::Error::Namespace(_) => "malformed XML: an invalid namespace declaration, or too many",
        _ => "malformed XML: a tag or a value that is never closed",
    }
}
