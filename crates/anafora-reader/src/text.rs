//! The text that spans point into.

use std::path::Path;

use crate::{Error, ErrorKind, Result, Span, xml};

/// A document's text, indexed as Anafora indexes it.
///
/// Anafora takes its offsets from a JavaScript string, so they count UTF-16 units of the whole file: a carriage
/// return, a byte-order mark and a combining accent count one each, and a character outside the Basic Multilingual
/// Plane, such as an emoji, counts two.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    units: Vec<u16>,
}

impl Text {
    /// Indexes a text, whose line ends and byte-order mark must be as they were in the file.
    pub fn new(text: &str) -> Self {
        Self { units: text.encode_utf16().collect() }
    }

    /// Reads a file of UTF-8. For another encoding, decode the file and call [`Text::new`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = xml::read_limited(path)?;
        let text = str::from_utf8(&bytes)
            .map_err(|error| Error::after(&bytes[..error.valid_up_to()], ErrorKind::Encoding("UTF-8")).in_file(path))?;
        Ok(Self::new(text))
    }

    /// The text of a span, or `None` if it is reversed, runs past the end or splits a character.
    pub fn slice(&self, span: Span) -> Option<String> {
        String::from_utf16(self.units.get(span.begin..span.end)?).ok()
    }

    /// The text of an entity's fragments, joined by spaces, or `None` if there are none or one has no text.
    pub fn words(&self, spans: &[Span]) -> Option<String> {
        let fragments = spans.iter().map(|&span| self.slice(span)).collect::<Option<Vec<_>>>()?;
        (!fragments.is_empty()).then(|| fragments.join(" "))
    }
}
