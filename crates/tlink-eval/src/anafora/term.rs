//! What is compared of an annotation: its spans, its type and some of its properties.

use std::fmt;

use tlink_document::Span;

/// An annotation as one row of the table sees it. Two annotations match if their keys do.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Key<'a> {
    pub spans: Term<'a>,
    pub kind: &'a str,
    pub properties: Term<'a>,
}

/// A part of a key. It nests, because a property's value may be another annotation.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Term<'a> {
    Nothing,
    Text(&'a str),
    Spans(&'a [Span]),
    /// One fragment that is taken for the end of a link; see `matching::ends`.
    Fragment(&'a Span),
    Property(&'a str, Box<Term<'a>>),
    Annotation(Box<Key<'a>>),
    List(Vec<Term<'a>>),
}

impl<'a> Key<'a> {
    /// Moves every entity's spans out into `taken`, which leaves what must be equal when spans need only overlap.
    pub fn take_spans(&mut self, taken: &mut Vec<&'a [Span]>) {
        self.spans.take_spans(taken);
        self.properties.take_spans(taken);
    }
}

impl<'a> Term<'a> {
    pub fn take_spans(&mut self, taken: &mut Vec<&'a [Span]>) {
        match self {
            Self::Nothing | Self::Text(_) | Self::Fragment(_) => {}
            Self::Spans(spans) => taken.push(std::mem::take(spans)),
            Self::Property(_, value) => value.take_spans(taken),
            Self::Annotation(key) => key.take_spans(taken),
            Self::List(terms) => terms.iter_mut().for_each(|term| term.take_spans(taken)),
        }
    }
}

/// Keys are shown as the Python tuples that anaforatools logs.
impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "({}, {}, {})", self.spans, Term::Text(self.kind), self.properties)
    }
}

impl fmt::Display for Term<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Nothing => f.write_str("None"),
            Self::Text(text) => write!(f, "'{}'", text.escape_debug()),
            Self::Spans(spans) => Self::List(spans.iter().map(Term::Fragment).collect()).fmt(f),
            Self::Fragment(span) => write!(f, "({}, {})", span.begin, span.end),
            Self::Property(name, value) => write!(f, "({}, {value})", Term::Text(name)),
            Self::Annotation(key) => key.fmt(f),
            Self::List(terms) => {
                f.write_str("(")?;
                for (i, term) in terms.iter().enumerate() {
                    write!(f, "{}{term}", if i > 0 { ", " } else { "" })?;
                }
                f.write_str(if terms.len() == 1 { ",)" } else { ")" })
            }
        }
    }
}
