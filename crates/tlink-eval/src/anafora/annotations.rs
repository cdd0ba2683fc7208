//! One side of a comparison, as anaforatools sees a file.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::ops::Range;

use anafora_reader::Data;
use foldhash::{HashMap, HashMapExt};
use tlink_document::{Document, Span};

/// The annotations of one document, borrowed from Anafora's [`Data`] or from a [`Document`].
///
/// A document's link becomes a relation with the properties `Source`, `Type` and `Target`. The default is empty.
#[derive(Debug, Default)]
pub struct Annotations<'a> {
    pub(super) list: Vec<Annotation<'a>>,
    /// Those that are left out because their id was taken.
    pub(super) repeats: Vec<Annotation<'a>>,
    pub(super) ignored: &'a [Span],
    ids: HashMap<&'a str, usize>,
    properties: Vec<(&'a str, &'a str)>,
}

#[derive(Debug)]
pub(super) struct Annotation<'a> {
    pub id: &'a str,
    pub kind: &'a str,
    pub line: Option<usize>,
    pub place: Place<'a>,
    properties: Range<usize>,
}

/// Where in the text an annotation is.
#[derive(Debug)]
pub(super) enum Place<'a> {
    Spans(Cow<'a, [Span]>),
    /// An entity whose span is not a list of offsets.
    Unreadable,
    /// A relation, which is wherever its arguments are.
    Arguments,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Value<'a> {
    Empty,
    Text(&'a str),
    /// Any value that is an annotation's id stands for that annotation.
    Annotation(usize),
}

impl<'a> From<&'a Data> for Annotations<'a> {
    fn from(data: &'a Data) -> Self {
        let mut all = Self::with_capacity(data.entities.len() + data.relations.len());
        let lists = data.entities.iter().map(|e| &e.properties).chain(data.relations.iter().map(|r| &r.properties));
        all.properties.reserve_exact(lists.map(|list| list.len()).sum());
        for entity in &data.entities {
            let place = match entity.invalid_span {
                None => Place::Spans(entity.spans.iter().map(|span| Span::new(span.begin, span.end)).collect()),
                Some(_) => Place::Unreadable,
            };
            all.push(&entity.id, &entity.kind, entity.line, place, entity.properties.iter());
        }
        for relation in &data.relations {
            all.push(&relation.id, &relation.kind, relation.line, Place::Arguments, relation.properties.iter());
        }
        all
    }
}

impl<'a> From<&'a Document> for Annotations<'a> {
    fn from(document: &'a Document) -> Self {
        let mut all = Self::with_capacity(document.entities.len() + document.relations.len() + document.groups.len());
        all.ignored = &document.ignored;
        for entity in &document.entities {
            let properties = entity.properties.iter().chain(entity.arguments.iter());
            all.push(&entity.id, &entity.kind, 0, Place::Spans(Cow::Borrowed(&entity.spans)), properties);
        }
        for group in &document.groups {
            all.push(&group.id, &group.kind, 0, Place::Arguments, group.properties.iter().chain(group.members.iter()));
        }
        for link in &document.relations {
            let ends = [("Source", link.source.as_str()), ("Type", &link.label), ("Target", &link.target)];
            all.push(&link.id, &link.kind, 0, Place::Arguments, link.properties.iter().chain(ends));
        }
        all
    }
}

impl<'a> Annotations<'a> {
    /// The id of the first annotation whose properties lead round in a circle. anaforatools skips a file that has one.
    pub fn self_referential(&self) -> Option<&'a str> {
        let mut unsettled = vec![0usize; self.list.len()];
        let mut references = Vec::new();
        for (from, count) in unsettled.iter_mut().enumerate() {
            // Most entities refer to nothing, and sorting their properties would be most of the work.
            if self.written(from).iter().any(|(_, text)| self.ids.contains_key(text)) {
                let before = references.len();
                references.extend(self.arguments(from).map(|to| (to, from)));
                *count = references.len() - before;
            }
        }
        references.sort_unstable();
        let mut settled: Vec<usize> = (0..self.list.len()).filter(|&index| unsettled[index] == 0).collect();
        while let Some(to) = settled.pop() {
            let first = references.partition_point(|reference| reference.0 < to);
            for &(_, from) in references[first..].iter().take_while(|reference| reference.0 == to) {
                unsettled[from] -= 1;
                settled.extend((unsettled[from] == 0).then_some(from));
            }
        }
        unsettled.iter().position(|&count| count > 0).map(|index| self.list[index].id)
    }

    /// An annotation's properties in order of name. Of a repeated property only the last counts.
    pub(super) fn properties(&self, index: usize) -> Vec<(&'a str, Value<'a>)> {
        let mut all: Vec<_> = self.written(index).iter().rev().map(|&(name, text)| (name, self.value(text))).collect();
        all.sort_by_key(|&(name, _)| name);
        all.dedup_by_key(|&mut (name, _)| name);
        all
    }

    pub(super) fn property(&self, index: usize, wanted: &str) -> Option<Value<'a>> {
        self.written(index).iter().rfind(|(name, _)| *name == wanted).map(|(_, text)| self.value(text))
    }

    /// The annotations that one refers to, in order of property name.
    pub(super) fn arguments(&self, index: usize) -> impl Iterator<Item = usize> {
        self.properties(index).into_iter().filter_map(|(_, value)| match value {
            Value::Annotation(argument) => Some(argument),
            Value::Empty | Value::Text(_) => None,
        })
    }

    /// Whether an entity, or an argument of a relation, overlaps one of the regions.
    pub(super) fn touches(&self, index: usize, regions: &[Span]) -> bool {
        let inside = |index: usize| match &self.list[index].place {
            Place::Spans(spans) => spans.iter().any(|span| regions.iter().any(|region| region.overlaps(*span))),
            Place::Unreadable | Place::Arguments => false,
        };
        let is_relation = matches!(self.list[index].place, Place::Arguments);
        !regions.is_empty() && if is_relation { self.arguments(index).any(inside) } else { inside(index) }
    }

    fn written(&self, index: usize) -> &[(&'a str, &'a str)] {
        &self.properties[self.list[index].properties.clone()]
    }

    fn value(&self, text: &'a str) -> Value<'a> {
        match self.ids.get(text) {
            Some(&index) => Value::Annotation(index),
            None if text.is_empty() => Value::Empty,
            None => Value::Text(text),
        }
    }

    fn with_capacity(count: usize) -> Self {
        Self { list: Vec::with_capacity(count), ids: HashMap::with_capacity(count), ..Self::default() }
    }

    fn push(
        &mut self,
        id: &'a str,
        kind: &'a str,
        line: usize,
        place: Place<'a>,
        properties: impl Iterator<Item = (&'a str, &'a str)>,
    ) {
        let (first, line) = (self.properties.len(), (line > 0).then_some(line));
        self.properties.extend(properties);
        let annotation = Annotation { id, kind, line, place, properties: first..self.properties.len() };
        match self.ids.entry(id) {
            Entry::Occupied(_) => return self.repeats.push(annotation),
            Entry::Vacant(_) if id.is_empty() => {}
            Entry::Vacant(free) => drop(free.insert(self.list.len())),
        }
        self.list.push(annotation);
    }
}
