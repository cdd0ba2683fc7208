//! Positions in a text, and the conversions between ways of counting them.

use serde::{Deserialize, Serialize};

/// A stretch of text in Unicode code points, end exclusive. In JSON it is `[begin, end]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "[usize; 2]", into = "[usize; 2]")]
pub struct Span {
    /// The first code point.
    pub begin: usize,
    /// One past the last code point.
    pub end: usize,
}

impl Span {
    /// The code points from `begin` up to `end`.
    pub const fn new(begin: usize, end: usize) -> Self {
        Self { begin, end }
    }

    /// Whether the two share a code point.
    pub fn overlaps(self, other: Self) -> bool {
        self.begin < other.end && other.begin < self.end
    }
}

impl From<[usize; 2]> for Span {
    fn from([begin, end]: [usize; 2]) -> Self {
        Self { begin, end }
    }
}

impl From<Span> for [usize; 2] {
    fn from(span: Span) -> Self {
        [span.begin, span.end]
    }
}

/// A stretch of text in UTF-8 bytes, end exclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ByteSpan {
    /// The first byte.
    pub begin: usize,
    /// One past the last byte.
    pub end: usize,
}

/// Converts offsets in one text between code points, bytes and UTF-16 units, in logarithmic time.
///
/// Every conversion gives `None` for an offset past the end of the text or inside a character.
#[derive(Clone, Debug)]
pub struct TextIndex<'a> {
    text: &'a str,
    /// The start of the text, and the position after each character that is not ASCII.
    /// Between two marks the three counts rise together.
    marks: Vec<Position>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Position {
    chars: usize,
    bytes: usize,
    utf16: usize,
}

impl<'a> TextIndex<'a> {
    /// Indexes `text`.
    pub fn new(text: &'a str) -> Self {
        let mut at = Position::default();
        let mut marks = vec![at];
        if !text.is_ascii() {
            for c in text.chars() {
                at = Position { chars: at.chars + 1, bytes: at.bytes + c.len_utf8(), utf16: at.utf16 + c.len_utf16() };
                if !c.is_ascii() {
                    marks.push(at);
                }
            }
        }
        Self { text, marks }
    }

    /// The length of the text in code points.
    pub fn char_count(&self) -> usize {
        let last = self.marks[self.marks.len() - 1];
        last.chars + (self.text.len() - last.bytes)
    }

    /// The text of a span.
    pub fn slice(&self, span: Span) -> Option<&'a str> {
        let bytes = self.to_bytes(span)?;
        self.text.get(bytes.begin..bytes.end)
    }

    /// The text of an entity's fragments, joined by spaces.
    pub fn words(&self, spans: &[Span]) -> Option<String> {
        Some(spans.iter().map(|&span| self.slice(span)).collect::<Option<Vec<_>>>()?.join(" "))
    }

    /// The bytes of a span.
    pub fn to_bytes(&self, span: Span) -> Option<ByteSpan> {
        let (begin, end) = self.locate_both(span.begin, span.end, |p| p.chars)?;
        Some(ByteSpan { begin: begin.bytes, end: end.bytes })
    }

    /// The span of some bytes.
    pub fn span_of_bytes(&self, bytes: ByteSpan) -> Option<Span> {
        let (begin, end) = self.locate_both(bytes.begin, bytes.end, |p| p.bytes)?;
        Some(Span::new(begin.chars, end.chars))
    }

    /// The start and end of a span in UTF-16 units, as Java and JavaScript count.
    pub fn to_utf16(&self, span: Span) -> Option<(usize, usize)> {
        let (begin, end) = self.locate_both(span.begin, span.end, |p| p.chars)?;
        Some((begin.utf16, end.utf16))
    }

    /// The span between two offsets in UTF-16 units.
    pub fn span_of_utf16(&self, begin: usize, end: usize) -> Option<Span> {
        let (begin, end) = self.locate_both(begin, end, |p| p.utf16)?;
        Some(Span::new(begin.chars, end.chars))
    }

    fn locate_both(&self, begin: usize, end: usize, count: fn(&Position) -> usize) -> Option<(Position, Position)> {
        (begin <= end).then_some(())?;
        Some((self.locate(begin, count)?, self.locate(end, count)?))
    }

    fn locate(&self, offset: usize, count: fn(&Position) -> usize) -> Option<Position> {
        let mark = self.marks[self.marks.partition_point(|mark| count(mark) <= offset) - 1];
        let run = offset - count(&mark);
        let bytes = mark.bytes.checked_add(run)?;
        // Only ASCII lies between a mark and a true position.
        let last = self.text.as_bytes().get(mark.bytes..bytes)?.last();
        last.is_none_or(u8::is_ascii).then(|| Position { chars: mark.chars + run, bytes, utf16: mark.utf16 + run })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_counting_at_every_offset() {
        let text = "\u{feff}a\r\né😀😀 e\u{301}x 痛";
        let index = TextIndex::new(text);
        let chars: Vec<char> = text.chars().collect();
        assert_eq!(index.char_count(), chars.len());
        for end in 0..=chars.len() {
            let prefix: String = chars[..end].iter().collect();
            let (span, units) = (Span::new(0, end), prefix.encode_utf16().count());
            assert_eq!(index.slice(span), Some(prefix.as_str()));
            assert_eq!(index.to_utf16(span), Some((0, units)));
            assert_eq!(index.span_of_utf16(0, units), Some(span));
        }
        for end in 0..text.len() + 3 {
            assert_eq!(index.span_of_bytes(ByteSpan { begin: 0, end }).is_some(), text.is_char_boundary(end));
        }
    }

    #[test]
    fn refuses_offsets_that_name_no_position() {
        let index = TextIndex::new("a😀b");
        assert_eq!(index.span_of_utf16(0, 2), None);
        assert_eq!(index.slice(Span::new(0, 4)), None);
        assert_eq!(index.slice(Span::new(2, 1)), None);
        assert_eq!(index.slice(Span::new(0, usize::MAX)), None);
    }
}
