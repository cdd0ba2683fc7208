//! A text with its annotations.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::clinical::{Anchor, Context};
use crate::{DateOrder, Properties, Span, TextIndex};

/// A note and its annotations.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Document {
    /// The name of the note: its file's stem, or its Anafora folder's name.
    #[serde(default)]
    pub id: String,
    /// The text, exactly as given.
    pub text: String,
    /// The day on which the note was written, in ISO form.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    /// How its source writes a date in figures, where a column of dates showed that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
    /// Whom the note is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub patient: Option<String>,
    /// The annotated spans.
    #[serde(default)]
    pub entities: Vec<Entity>,
    /// The links between entities.
    #[serde(default)]
    pub relations: Vec<Relation>,
    /// Relations that are not simple links, such as coreference chains. Models neither read nor predict them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Group>,
    /// Regions that nobody annotated. Training and scoring pass over the entities that touch them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignored: Vec<Span>,
    /// The other cells of its row that the user asked to keep, by the names asked for. Only tables are written with them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub kept: BTreeMap<String, String>,
}

impl Document {
    /// A document with no annotations.
    pub fn new(id: impl Into<String>, text: impl Into<String>) -> Self {
        Self { id: id.into(), text: text.into(), ..Self::default() }
    }

    /// Indexes the text for look-ups by offset. This reads the whole text, so keep the result.
    pub fn index(&self) -> TextIndex<'_> {
        TextIndex::new(&self.text)
    }

    /// The ids of its entities, links and groups.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        let (entities, links) = (self.entities.iter().map(|own| &own.id), self.relations.iter().map(|own| &own.id));
        entities.chain(links).chain(self.groups.iter().map(|own| &own.id)).map(String::as_str)
    }

    /// Whether the entity touches a region that nobody annotated.
    pub fn ignores(&self, entity: &Entity) -> bool {
        self.ignored.iter().any(|region| entity.spans.iter().any(|span| span.overlaps(*region)))
    }
}

/// An annotated stretch of text, such as an event or a time expression.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entity {
    /// Unique within the document.
    pub id: String,
    /// The entity's type, such as `EVENT` or `TIMEX3`.
    #[serde(rename = "type")]
    pub kind: String,
    /// The fragments of the entity: more than one if it is discontinuous.
    pub spans: Vec<Span>,
    /// Its attributes. Temporal ones have THYME's names and values.
    #[serde(default)]
    pub properties: Properties,
    /// The ids of the annotations that it points to, by role: a brat event's arguments, or an Anafora entity's slots.
    #[serde(default, skip_serializing_if = "Properties::is_empty")]
    pub arguments: Properties,
    /// For a brat event, the id of its trigger, whose spans it has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trigger: Option<String>,
    /// Anafora's `parentsType`, where it is not the usual one for the type.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub category: Option<String>,
    /// For an event, the times by which it is dated. `None` until they have been sought.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub anchors: Option<Vec<Anchor>>,
    /// For an event, what its sentence is like.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context: Option<Context>,
    /// For an event, its standing, dates and evidence, under the names that the table of events gives them.
    #[serde(default, skip_serializing_if = "Properties::is_empty")]
    pub dates: Properties,
}

impl Entity {
    /// An entity with no properties.
    pub fn new(id: impl Into<String>, kind: impl Into<String>, spans: impl IntoIterator<Item = Span>) -> Self {
        Self {
            id: id.into(),
            kind: kind.into(),
            spans: spans.into_iter().collect(),
            properties: Properties::default(),
            arguments: Properties::default(),
            trigger: None,
            anchors: None,
            context: None,
            dates: Properties::default(),
            category: None,
        }
    }

    /// The span from the start of the first fragment to the end of the last.
    pub fn extent(&self) -> Option<Span> {
        self.spans.iter().copied().reduce(|a, b| Span::new(a.begin.min(b.begin), a.end.max(b.end)))
    }
}

/// A link from one entity to another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Relation {
    /// Unique within the document.
    pub id: String,
    /// The family of the link, such as `TLINK` or `ALINK`.
    #[serde(rename = "type")]
    pub kind: String,
    /// What the link says, such as `CONTAINS`.
    pub label: String,
    /// The id of the entity at which it starts.
    pub source: String,
    /// The id of the entity at which it ends.
    pub target: String,
    /// A model's confidence, from 0 to 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<f32>,
    /// Any other attributes.
    #[serde(default, skip_serializing_if = "Properties::is_empty")]
    pub properties: Properties,
    /// For a link with no direction, drawn from a set of equivalent entities (a brat `*` line): the id of the link
    /// between the set's first two members, which may be this link's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set: Option<String>,
    /// Anafora's `parentsType`, where it is not the usual one for the type.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub category: Option<String>,
}

impl Relation {
    /// The `kind` of a link that has a label but belongs to no family, as most in brat do.
    pub const PLAIN: &str = "RELATION";

    /// A link with no score and no properties.
    pub fn new(
        id: impl Into<String>,
        kind: impl Into<String>,
        label: impl Into<String>,
        source: impl Into<String>,
        target: impl Into<String>,
    ) -> Self {
        Self {
            id: id.into(),
            kind: kind.into(),
            label: label.into(),
            source: source.into(),
            target: target.into(),
            score: None,
            properties: Properties::default(),
            set: None,
            category: None,
        }
    }

    /// Whether the link comes from a set of equivalent entities and is not the one between its first two members.
    pub fn is_implied(&self) -> bool {
        self.set.as_ref().is_some_and(|first| *first != self.id)
    }
}

/// A relation with any number of members, each in a named role.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Group {
    /// Unique within the document.
    pub id: String,
    /// The type of the relation, such as `Identical`.
    #[serde(rename = "type")]
    pub kind: String,
    /// The ids of its members, by role.
    #[serde(default)]
    pub members: Properties,
    /// Its attributes.
    #[serde(default, skip_serializing_if = "Properties::is_empty")]
    pub properties: Properties,
    /// Anafora's `parentsType`, where it is not the usual one for the type.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub category: Option<String>,
}

impl Group {
    /// A relation with no properties.
    pub fn new(id: impl Into<String>, kind: impl Into<String>, members: Properties) -> Self {
        Self { id: id.into(), kind: kind.into(), members, properties: Properties::default(), category: None }
    }
}
