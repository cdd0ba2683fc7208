//! The rows of the table: which exist, which annotations each one counts, and what it compares of them.

use std::collections::BTreeMap;

use super::Fault;
use super::annotations::{Annotations, Place, Value};
use super::select::{ANY, Selection};
use super::term::{Key, Term};

/// Stands in a row's name where only spans and types are compared.
const SPAN: &str = "<span>";

/// The most annotations that one key may reach through its properties. It bounds both the stack and the time.
pub(super) const MAX_REACH: usize = 1000;

/// One row. The order is that of the names: by type, then property, then value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct View<'a> {
    kind: &'a str,
    /// A property's name, or [`SPAN`], or `None` for all properties.
    property: Option<&'a str>,
    value: Option<&'a str>,
}

/// The indices of some annotations of the reference and of the predictions.
pub(super) type Members = [Vec<usize>; 2];

/// Every row that either side gives rise to, in order, with the annotations that it counts.
pub(super) fn views<'a>(sides: [&Annotations<'a>; 2], selection: &Selection) -> Vec<(View<'a>, Members)> {
    let mut by_kind = BTreeMap::<&str, Members>::from([(ANY, Members::default())]);
    let mut by_view = BTreeMap::<View, Members>::new();
    for (side, annotations) in sides.into_iter().enumerate() {
        for (index, kind) in annotations.list.iter().map(|annotation| annotation.kind).enumerate() {
            if !selection.concerns(kind) || annotations.touches(index, sides[0].ignored) {
                continue;
            }
            by_kind.entry(ANY).or_default()[side].push(index);
            if kind != ANY {
                by_kind.entry(kind).or_default()[side].push(index);
            }
            for (name, value) in annotations.properties(index) {
                if selection.takes(&[kind, name]) {
                    by_view.entry(View { kind, property: Some(name), value: None }).or_default();
                }
                if let Value::Text(value) = value
                    && selection.takes(&[kind, name, value])
                {
                    let view = View { kind, property: Some(name), value: Some(value) };
                    by_view.entry(view).or_default()[side].push(index);
                }
            }
        }
    }
    for &kind in by_kind.keys() {
        if selection.takes(&[kind]) {
            by_view.entry(View { kind, property: None, value: None }).or_default();
        }
        if selection.takes(&[kind, SPAN]) {
            by_view.entry(View { kind, property: Some(SPAN), value: None }).or_default();
        }
    }
    // A row with no value counts every annotation of its type, even one that lacks the property.
    for (view, members) in by_view.iter_mut().filter(|(view, _)| view.value.is_none_or(|value| value == ANY)) {
        *members = [0, 1].map(|side| {
            let all = by_kind[view.kind][side].iter().copied();
            all.filter(|&index| view.accepts(sides[side].list[index].kind, selection)).collect()
        });
    }
    by_view.into_iter().collect()
}

impl<'a> View<'a> {
    pub fn name(&self) -> Vec<String> {
        [Some(self.kind), self.property, self.value].into_iter().flatten().map(String::from).collect()
    }

    /// Whether the row compares one property.
    pub fn has_property(&self) -> bool {
        self.property.is_some_and(|name| name != SPAN)
    }

    fn accepts(&self, kind: &str, selection: &Selection) -> bool {
        selection.takes(&[kind, SPAN])
            || match self.property {
                Some(SPAN) => selection.takes(&[kind, ANY]),
                property => selection.takes(&[kind, property.unwrap_or(ANY), ANY]),
            }
    }

    /// What this row compares of one annotation.
    pub fn key(&self, annotations: &'a Annotations, index: usize, selection: &Selection) -> Result<Key<'a>, Fault> {
        KeyWriter { view: *self, annotations, selection, reached: 0 }.key(index)
    }
}

struct KeyWriter<'a, 's> {
    view: View<'a>,
    annotations: &'a Annotations<'a>,
    selection: &'s Selection<'s>,
    reached: usize,
}

impl<'a> KeyWriter<'a, '_> {
    fn key(&mut self, index: usize) -> Result<Key<'a>, Fault> {
        let (spans, kind) = (self.spans(index)?, self.annotations.list[index].kind);
        let properties = match self.view.property {
            None => self.all_properties(index)?,
            Some(SPAN) => Term::Nothing,
            Some(name) => {
                let wanted =
                    kind == self.view.kind && self.selection.takes(&[kind, name, self.view.value.unwrap_or(ANY)]);
                match self.annotations.property(index, name) {
                    Some(value) if wanted => self.property(name, value)?,
                    _ => Term::Nothing,
                }
            }
        };
        Ok(Key { spans, kind, properties })
    }

    fn all_properties(&mut self, index: usize) -> Result<Term<'a>, Fault> {
        let kind = self.annotations.list[index].kind;
        let mut properties = Vec::new();
        for (name, value) in self.annotations.properties(index) {
            let text = match value {
                Value::Empty => continue,
                Value::Text(text) => text,
                Value::Annotation(other) if self.selection.excludes(&[self.annotations.list[other].kind]) => continue,
                Value::Annotation(_) => ANY,
            };
            // The selection narrows only the row's own type, so the row for all types keeps every property.
            if kind != self.view.kind || self.selection.takes(&[kind, name, text]) {
                properties.push(self.property(name, value)?);
            }
        }
        Ok(Term::List(properties))
    }

    fn property(&mut self, name: &'a str, value: Value<'a>) -> Result<Term<'a>, Fault> {
        let value = match value {
            Value::Empty => Term::Nothing,
            Value::Text(text) => Term::Text(text),
            Value::Annotation(other) => Term::Annotation(Box::new(self.key(other)?)),
        };
        Ok(Term::Property(name, Box::new(value)))
    }

    fn spans(&mut self, index: usize) -> Result<Term<'a>, Fault> {
        self.reached += 1;
        if self.reached > MAX_REACH {
            return Err(Fault::TooDeep);
        }
        let annotations = self.annotations;
        match &annotations.list[index].place {
            Place::Spans(spans) => Ok(Term::Spans(spans)),
            Place::Unreadable => Err(Fault::UnreadableSpan),
            Place::Arguments => {
                let mut spans = Vec::with_capacity(2);
                for argument in annotations.arguments(index) {
                    spans.push(self.spans(argument)?);
                }
                Ok(if spans.len() == 1 { spans.remove(0) } else { Term::List(spans) })
            }
        }
    }
}
