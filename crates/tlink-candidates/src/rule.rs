//! Which pairs to classify.

use crate::Note;

/// The most pairs within reach in one note. A million characters of densely annotated notes have a tenth of this.
const MAX_PAIRS: usize = 5_000_000;

/// An ordered pair of mentions, by their indices in [`Note::mentions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Candidate {
    /// Where the link would start.
    pub source: u32,
    /// Where it would end.
    pub target: u32,
}

impl Candidate {
    /// The same pair in the other direction.
    pub fn reversed(self) -> Self {
        Self { source: self.target, target: self.source }
    }
}

/// How far apart two mentions may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rule {
    /// The greatest [distance](crate::Mention::distance).
    pub max_tokens: usize,
    /// The most sentence boundaries between their starts.
    pub max_sentences: usize,
    /// Whether mentions that overlap another take part.
    pub overlapping: bool,
}

/// A note has more pairs than any real one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("more than {MAX_PAIRS} pairs of entities lie within reach of each other; split the note or shorten the reach")]
#[non_exhaustive]
pub struct TooMany;

impl Rule {
    /// Every pair within `max_tokens`, across sentences.
    pub fn within(max_tokens: usize) -> Self {
        Self { max_tokens, max_sentences: usize::MAX, overlapping: true }
    }

    /// The pairs within reach that `allowed`, given the source and the target, accepts.
    ///
    /// They come in the order of the text, and the two directions of a pair are neighbours.
    pub fn candidates(
        &self,
        note: &Note,
        mut allowed: impl FnMut(usize, usize) -> bool,
    ) -> Result<Vec<Candidate>, TooMany> {
        let mentions = note.mentions();
        let (mut found, mut pairs) = (Vec::new(), 0);
        for (i, first) in mentions.iter().enumerate().filter(|(_, mention)| self.overlapping || !mention.overlaps) {
            for (j, second) in mentions.iter().enumerate().skip(i + 1) {
                if first.distance(second) > self.max_tokens || second.sentence - first.sentence > self.max_sentences {
                    break;
                }
                pairs += 1;
                if pairs > MAX_PAIRS {
                    return Err(TooMany);
                }
                for (source, target) in [(i, j), (j, i)] {
                    if (self.overlapping || !second.overlaps) && allowed(source, target) {
                        found.push(Candidate { source: source as u32, target: target as u32 });
                    }
                }
            }
        }
        Ok(found)
    }
}
