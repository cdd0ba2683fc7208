//! Changes to a text, and what they do to its offsets.

use std::borrow::Cow;
use std::ops::Range;

use regex::{Match, Regex};
use tlink_document::Span;

pub(super) type Replacement = Cow<'static, str>;

/// Some bytes of a text, and what stands in their place.
pub(super) struct Edit {
    pub bytes: Range<usize>,
    pub with: Replacement,
}

impl Edit {
    pub fn new(bytes: Range<usize>, with: impl Into<Replacement>) -> Self {
        Self { bytes, with: with.into() }
    }
}

/// An edit for each match of `pattern` that `replace` has a replacement for.
pub(super) fn of_matches(text: &str, pattern: &Regex, replace: impl Fn(Match<'_>) -> Option<Replacement>) -> Vec<Edit> {
    pattern.find_iter(text).filter_map(|found| Some(Edit::new(found.range(), replace(found)?))).collect()
}

pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns are constants")
}

/// The edits must be in order and must not overlap.
pub(super) fn apply(text: &str, edits: &[Edit]) -> (String, OffsetMap) {
    let mut edited = String::with_capacity(text.len());
    let mut map = OffsetMap::default();
    let (mut byte, mut before, mut after) = (0, 0, 0);
    for edit in edits {
        let kept = &text[byte..edit.bytes.start];
        edited.push_str(kept);
        edited.push_str(&edit.with);
        let length = kept.chars().count();
        let old = Span::new(before + length, before + length + text[edit.bytes.clone()].chars().count());
        let new = Span::new(after + length, after + length + edit.with.chars().count());
        map.before.push(old);
        map.after.push(new);
        (byte, before, after) = (edit.bytes.end, old.end, new.end);
    }
    edited.push_str(&text[byte..]);
    (edited, map)
}

/// Where each edit of one pass stands before and after it, in code points.
#[derive(Clone, Debug, Default)]
pub(super) struct OffsetMap {
    before: Vec<Span>,
    after: Vec<Span>,
}

impl OffsetMap {
    pub fn forward(&self, span: Span) -> Span {
        carry(span, &self.before, &self.after)
    }

    pub fn backward(&self, span: Span) -> Span {
        carry(span, &self.after, &self.before)
    }
}

/// The result covers every edit that `span` reaches into, and none that it only touches.
fn carry(span: Span, from: &[Span], to: &[Span]) -> Span {
    let shift = |offset: usize, passed: usize| match passed.checked_sub(1) {
        Some(last) => to[last].end.saturating_add(offset.saturating_sub(from[last].end)),
        None => offset,
    };
    let passed = from.partition_point(|edit| edit.end <= span.begin);
    let is_inside = from.get(passed).is_some_and(|edit| edit.begin <= span.begin);
    let begin = if is_inside { to[passed].begin } else { shift(span.begin, passed) };
    if span.end <= span.begin {
        return Span::new(begin, begin);
    }
    Span::new(begin, shift(span.end, from.partition_point(|edit| edit.begin < span.end)))
}
