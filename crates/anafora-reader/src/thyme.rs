//! A typed view of THYME's temporal schema: events, times, and the links between them.

use std::collections::HashMap;

use crate::{Data, Elements, Entity, Relation};

/// The temporal annotations of one file. Annotations of other types are left out.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct View<'a> {
    /// The `EVENT`s.
    pub events: Vec<Event<'a>>,
    /// The `TIMEX3`s, `SECTIONTIME`s and `DOCTIME`s.
    pub times: Vec<Time<'a>>,
    /// The `TLINK`s and `ALINK`s.
    pub links: Vec<Link<'a>>,
    /// The `TLINK`s and `ALINK`s that lack a type, or whose source or target is not an entity of the file.
    pub broken_links: Vec<&'a Relation>,
}

impl<'a> View<'a> {
    /// Sorts the annotations of `data` by what they are. Where entities share an id, links lead to the first.
    pub fn new(data: &'a Data) -> Self {
        let mut view = Self::default();
        for entity in &data.entities {
            match entity.kind.as_str() {
                "EVENT" => view.events.push(Event::new(entity)),
                "TIMEX3" => view.times.push(Time::new(entity, TimeKind::Timex)),
                "SECTIONTIME" => view.times.push(Time::new(entity, TimeKind::Section)),
                "DOCTIME" => view.times.push(Time::new(entity, TimeKind::Document)),
                _ => {}
            }
        }
        let entities = data.entities.iter().rev().map(|entity| (entity.id.trim(), entity)).collect();
        for relation in &data.relations {
            let kind = match relation.kind.as_str() {
                "TLINK" => LinkKind::Temporal,
                "ALINK" => LinkKind::Aspectual,
                _ => continue,
            };
            match Link::new(relation, kind, &entities) {
                Some(link) => view.links.push(link),
                None => view.broken_links.push(relation),
            }
        }
        view
    }
}

/// Something that happens or holds. A property that is missing or empty is `None`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Event<'a> {
    /// The annotation, with its spans and all its properties.
    pub entity: &'a Entity,
    /// When it is, compared with the writing of the note.
    pub doc_time_rel: Option<DocTimeRel<'a>>,
    /// Whether it is negated.
    pub polarity: Option<Polarity<'a>>,
    /// Its `ContextualModality`.
    pub modality: Option<Modality<'a>>,
}

impl<'a> Event<'a> {
    fn new(entity: &'a Entity) -> Self {
        Self {
            entity,
            doc_time_rel: value(&entity.properties, "DocTimeRel").map(DocTimeRel::from),
            polarity: value(&entity.properties, "Polarity").map(Polarity::from),
            modality: value(&entity.properties, "ContextualModality").map(Modality::from),
        }
    }
}

/// A time expression. A property that is missing or empty is `None`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Time<'a> {
    /// The annotation, with its spans and all its properties.
    pub entity: &'a Entity,
    /// Which of the three types of time it is.
    pub kind: TimeKind,
    /// What it measures.
    pub class: Option<TimeClass<'a>>,
    /// Its normalised `Value`, such as `2024-05-03`.
    pub value: Option<&'a str>,
}

impl<'a> Time<'a> {
    fn new(entity: &'a Entity, kind: TimeKind) -> Self {
        let class = value(&entity.properties, "Class").map(TimeClass::from);
        Self { entity, kind, class, value: value(&entity.properties, "Value") }
    }
}

/// The entity type of a [`Time`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TimeKind {
    /// `TIMEX3`: a time in the body of the note.
    Timex,
    /// `SECTIONTIME`: the date of one section.
    Section,
    /// `DOCTIME`: the date of the note.
    Document,
}

/// A link, which reads "source label target".
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Link<'a> {
    /// The annotation, with its id and line.
    pub relation: &'a Relation,
    /// Which of the two types of link it is.
    pub kind: LinkKind,
    /// Its `Type` property.
    pub label: Label<'a>,
    /// The entity at which it starts.
    pub source: &'a Entity,
    /// The entity at which it ends.
    pub target: &'a Entity,
}

impl<'a> Link<'a> {
    fn new(relation: &'a Relation, kind: LinkKind, entities: &HashMap<&str, &'a Entity>) -> Option<Self> {
        let end = |name| entities.get(value(&relation.properties, name)?).copied();
        let label = value(&relation.properties, "Type")?.into();
        Some(Self { relation, kind, label, source: end("Source")?, target: end("Target")? })
    }
}

/// The relation type of a [`Link`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LinkKind {
    /// `TLINK`: how two events or times are ordered.
    Temporal,
    /// `ALINK`: how one event starts, continues or ends another.
    Aspectual,
}

fn value<'a>(properties: &'a Elements, name: &str) -> Option<&'a str> {
    properties.get(name).map(str::trim).filter(|value| !value.is_empty())
}

/// Declares the values of a property. Projects extend the schema, so each enum has room for any other.
macro_rules! values {
    ($(#[$doc:meta] $name:ident { $($variant:ident = $text:literal),+ })+) => {$(
        #[$doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name<'a> {
            $(#[doc = concat!("`", $text, "`")] $variant,)+
            /// Any other value.
            Other(&'a str),
        }

        impl<'a> $name<'a> {
            /// The value as it is written in a file.
            pub fn as_str(self) -> &'a str {
                match self {
                    $(Self::$variant => $text,)+
                    Self::Other(text) => text,
                }
            }
        }

        impl<'a> From<&'a str> for $name<'a> {
            fn from(text: &'a str) -> Self {
                match text {
                    $($text => Self::$variant,)+
                    _ => Self::Other(text),
                }
            }
        }
    )+};
}

values! {
    /// How an event relates to the time at which the note was written.
    DocTimeRel { Before = "BEFORE", Overlap = "OVERLAP", BeforeOverlap = "BEFORE/OVERLAP", After = "AFTER" }

    /// Whether an event is asserted or negated.
    Polarity { Positive = "POS", Negative = "NEG" }

    /// Whether an event is real.
    Modality { Actual = "ACTUAL", Hypothetical = "HYPOTHETICAL", Hedged = "HEDGED", Generic = "GENERIC" }

    /// What a time expression measures.
    TimeClass {
        Date = "DATE", Time = "TIME", Duration = "DURATION", Quantifier = "QUANTIFIER", PrePost = "PREPOSTEXP",
        Set = "SET"
    }

    /// What a link says. The first five are temporal and the next four aspectual.
    Label {
        Before = "BEFORE", Contains = "CONTAINS", Overlap = "OVERLAP", BeginsOn = "BEGINS-ON", EndsOn = "ENDS-ON",
        Initiates = "INITIATES", Continues = "CONTINUES", Reinitiates = "REINITIATES", Terminates = "TERMINATES"
    }
}
