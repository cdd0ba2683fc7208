//! The error browser. Its types hold passages of documents, so they are kept out of [`Results`](crate::Results).

use std::ops::Range;

/// A link that a recipe got wrong, in its passage.
#[derive(Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Mistake {
    /// The recipe that made it.
    pub recipe: String,
    /// Whether the link was invented or missed.
    pub kind: MistakeKind,
    /// The document's id.
    pub document: String,
    /// The link's label.
    pub label: String,
    /// The text around the link.
    pub passage: String,
    /// Where the source is, in code points from the start of the passage.
    pub source: Vec<Range<usize>>,
    /// Where the target is, likewise. It may overlap the source.
    pub target: Vec<Range<usize>>,
    /// The classes of error that it falls in.
    pub classes: Vec<String>,
    /// The model's score, unless the pair was no candidate.
    pub score: Option<f64>,
}

impl Mistake {
    /// A mistake with nothing marked yet.
    pub fn new(recipe: impl Into<String>, kind: MistakeKind, passage: impl Into<String>) -> Self {
        Self { recipe: recipe.into(), kind, passage: passage.into(), ..Self::default() }
    }
}

/// The two ways to get a link wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MistakeKind {
    /// Predicted, and not in the reference.
    #[default]
    FalsePositive,
    /// In the reference, and not predicted.
    FalseNegative,
}
