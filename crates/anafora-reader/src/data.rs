//! What an annotation file holds.

use std::collections::HashSet;
use std::path::Path;

use compact_str::CompactString;

use crate::element::Strays;
use crate::{Element, Elements, Error, Result, parse, write, xml};

/// The contents of one annotation file.
///
/// Reading checks that the XML is well formed and nothing more: duplicate ids, links to missing entities and spans
/// that are not numbers are all kept, for the caller to judge.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Data {
    /// The children of `<info>`: Anafora writes `savetime` and `progress`.
    pub info: Elements,
    /// The `<schema>` element, whose text names the schema's file.
    pub schema: Option<Element>,
    /// The entities, in the file's order.
    pub entities: Vec<Entity>,
    /// The relations, in the file's order.
    pub relations: Vec<Relation>,
    /// Every other child of `<data>`, such as the `<adjudication>` block.
    pub extra: Elements,
    pub(crate) strays: Strays,
}

impl Data {
    /// Reads a file, in the encoding that its byte-order mark or XML declaration gives, or else UTF-8.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_bytes(&xml::read_limited(path)?).map_err(|error| error.in_file(path))
    }

    /// Parses the bytes of a file, decoding them as [`Data::read`] does.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::parse(&xml::decode_xml(bytes)?)
    }

    /// Parses XML that is already decoded.
    pub fn parse(xml: &str) -> Result<Self> {
        parse::data(xml)
    }

    /// The XML, laid out as Anafora lays it out, with the entities before the relations.
    ///
    /// Fails if a name is not an [XML name](crate::is_xml_name) or a value has a character that
    /// [XML cannot hold](crate::is_xml_char).
    pub fn to_xml(&self) -> Result<String> {
        write::data(self)
    }

    /// Writes [`Data::to_xml`] to a file, replacing any that is there.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let xml = self.to_xml().map_err(|error| error.in_file(path))?;
        std::fs::write(path, xml).map_err(|error| Error::io(path, error))
    }

    /// The id and line of each annotation whose id another has taken, counting entities before relations.
    pub fn duplicate_ids(&self) -> impl Iterator<Item = (&str, usize)> {
        let entities = self.entities.iter().map(|entity| (entity.id.as_str(), entity.line));
        let relations = self.relations.iter().map(|relation| (relation.id.as_str(), relation.line));
        let mut seen = HashSet::with_capacity(self.entities.len() + self.relations.len());
        entities.chain(relations).filter(move |(id, _)| !seen.insert(*id))
    }
}

/// A stretch of the text, end exclusive. [`Text`](crate::Text) says how the offsets count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The offset of the first character.
    pub begin: usize,
    /// The offset after the last character.
    pub end: usize,
}

impl Span {
    /// The text from `begin` up to `end`.
    pub const fn new(begin: usize, end: usize) -> Self {
        Self { begin, end }
    }
}

/// An annotated stretch of text. Two entities that differ only in their `line` are equal.
#[derive(Clone, Debug, Default, Eq)]
#[non_exhaustive]
pub struct Entity {
    /// Anafora's ids have the form `12@e@document@annotator`. Empty if the file gives none.
    pub id: CompactString,
    /// The `<type>`, such as `EVENT`.
    pub kind: CompactString,
    /// The group to which the schema assigns the type, such as `TemporalEntities`.
    pub parents_type: CompactString,
    /// The fragments, in the file's order. Empty if `<span>` is missing or invalid.
    pub spans: Vec<Span>,
    /// The text of a `<span>` that is not a list of offsets, such as the `NaN,992` that Anafora can save.
    /// It is written back while `spans` is empty.
    pub invalid_span: Option<CompactString>,
    /// The properties. A value may be the id of another annotation.
    pub properties: Elements,
    /// Every other child, such as `<addition>`.
    pub extra: Elements,
    /// The line of `<entity>`, from 1, or 0 if the entity was not read from XML.
    pub line: usize,
    pub(crate) strays: Strays,
}

impl Entity {
    /// An entity with no properties.
    pub fn new(
        id: impl Into<CompactString>,
        kind: impl Into<CompactString>,
        parents_type: impl Into<CompactString>,
        spans: impl IntoIterator<Item = Span>,
    ) -> Self {
        let (id, kind, parents_type) = (id.into(), kind.into(), parents_type.into());
        Self { id, kind, parents_type, spans: spans.into_iter().collect(), ..Self::default() }
    }
}

impl PartialEq for Entity {
    fn eq(&self, other: &Self) -> bool {
        let Self { id, kind, parents_type, spans, invalid_span, properties, extra, line: _, strays } = other;
        (&self.id, &self.kind, &self.parents_type) == (id, kind, parents_type)
            && (&self.spans, &self.invalid_span) == (spans, invalid_span)
            && (&self.properties, &self.extra, &self.strays) == (properties, extra, strays)
    }
}

/// An annotation with no span, whose properties name other annotations by id. Two relations that differ only in their
/// `line` are equal.
#[derive(Clone, Debug, Default, Eq)]
#[non_exhaustive]
pub struct Relation {
    /// Anafora's ids have the form `7@r@document@annotator`. Empty if the file gives none.
    pub id: CompactString,
    /// The `<type>`, such as `TLINK`.
    pub kind: CompactString,
    /// The group to which the schema assigns the type, such as `TemporalRelations`.
    pub parents_type: CompactString,
    /// The properties, such as `Source`, `Type` and `Target`.
    pub properties: Elements,
    /// Every other child, such as `<addition>`.
    pub extra: Elements,
    /// The line of `<relation>`, from 1, or 0 if the relation was not read from XML.
    pub line: usize,
    pub(crate) strays: Strays,
}

impl Relation {
    /// A relation with no properties.
    pub fn new(
        id: impl Into<CompactString>,
        kind: impl Into<CompactString>,
        parents_type: impl Into<CompactString>,
    ) -> Self {
        Self { id: id.into(), kind: kind.into(), parents_type: parents_type.into(), ..Self::default() }
    }
}

impl PartialEq for Relation {
    fn eq(&self, other: &Self) -> bool {
        let Self { id, kind, parents_type, properties, extra, line: _, strays } = other;
        (&self.id, &self.kind, &self.parents_type) == (id, kind, parents_type)
            && (&self.properties, &self.extra, &self.strays) == (properties, extra, strays)
    }
}
