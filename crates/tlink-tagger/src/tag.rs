//! The tag set.

use std::fmt;

/// Saved models index by position here, so the order never changes.
const NAMES: [&str; Tag::COUNT] = [
    "$", "''", ",", "-LRB-", "-RRB-", ".", ":", "ADD", "AFX", "CC", "CD", "DT", "EX", "FW", "GW", "HYPH", "IN", "JJ",
    "JJR", "JJS", "LS", "MD", "NFP", "NN", "NNP", "NNPS", "NNS", "PDT", "POS", "PRP", "PRP$", "RB", "RBR", "RBS", "RP",
    "SYM", "TO", "UH", "VB", "VBD", "VBG", "VBN", "VBP", "VBZ", "WDT", "WP", "WP$", "WRB", "``", "SP",
];

/// A Penn Treebank tag, as the English Web Treebank extends them, or `SP` for a line break or other white space.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tag(pub(crate) u8);

impl Tag {
    /// The number of tags.
    pub const COUNT: usize = 50;

    pub(crate) const SPACE: Self = Self(49);

    /// The tag with this name, such as `VBD`.
    pub fn from_name(name: &str) -> Option<Self> {
        NAMES.iter().zip(0..).find(|&(&known, _)| known == name).map(|(_, index)| Self(index))
    }

    /// A number below [`Self::COUNT`] that is the same in every version of this crate.
    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    /// The name, such as `VBD`.
    pub fn name(self) -> &'static str {
        NAMES[self.index()]
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
