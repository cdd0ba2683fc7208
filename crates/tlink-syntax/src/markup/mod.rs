//! Sees through what hospital exports leave in a note's text, while offsets stay in the text as given.

mod characters;
mod edits;
mod escapes;
mod footers;
mod forms;
mod html;
mod layout;
mod rtf;
#[cfg(test)]
mod tests;

use tlink_document::Span;

use self::edits::{Edit, OffsetMap};

type Pass = fn(&str) -> Vec<Edit>;

/// The outermost layer comes first, and each pass reads what the one before it left.
const PASSES: [Pass; 19] = [
    escapes::coded,
    rtf::doubled_backslashes,
    rtf::controls,
    escapes::backslashed,
    html::tags,
    html::entities,
    // HTML is often escaped once more on its way out of a database.
    html::tags,
    html::entities,
    characters::mojibake,
    characters::apostrophes,
    footers::furniture,
    // After the footers, since a page may end in the middle of a word.
    characters::joiners,
    forms::boxes,
    forms::trailing_boxes,
    forms::crosses,
    layout::lost_breaks,
    forms::columns,
    forms::signs,
    layout::lost_spaces,
];

/// A note's text without its markup, and the way back to the offsets of the text as given.
#[derive(Clone, Debug)]
pub(crate) struct Plain {
    text: String,
    /// One for each pass that changed anything.
    maps: Vec<OffsetMap>,
}

impl Plain {
    /// Takes the markup out of `given`.
    pub fn new(given: &str) -> Self {
        let mut plain = Self::literal(given);
        for pass in PASSES {
            let edits = pass(&plain.text);
            if !edits.is_empty() {
                let (text, map) = edits::apply(&plain.text, &edits);
                plain.text = text;
                plain.maps.push(map);
            }
        }
        plain
    }

    pub fn literal(text: &str) -> Self {
        Self { text: text.into(), maps: Vec::new() }
    }

    /// The text without its markup.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether the text had no markup, so that offsets are the same in both.
    pub fn is_unchanged(&self) -> bool {
        self.maps.is_empty()
    }

    /// Where a span of the plain text stands in the text as given.
    ///
    /// It leaves out the markup on either side, but covers the whole of an escape for one of its characters.
    pub fn to_given(&self, span: Span) -> Span {
        self.maps.iter().rev().fold(span, |span, map| map.backward(span))
    }

    /// Where a span of the text as given stands in the plain text.
    ///
    /// One that lies wholly in removed markup becomes empty, and one past the end stays past the end.
    pub fn to_plain(&self, span: Span) -> Span {
        self.maps.iter().fold(span, |span, map| map.forward(span))
    }
}
