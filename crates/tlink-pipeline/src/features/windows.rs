//! Examples as the papers have them: a window for each candidate.

use std::ops::Range;

use tlink_candidates::{Candidate, Mark, Piece, Windows};
use tlink_model::Batch;
use tlink_tagger::Tag;
use tlink_text::Vocabulary;

use super::tokens::TokenIds;
use super::{Features, Prepared};

impl Features {
    pub(super) fn lay_out_windows(&self, prepared: &mut Prepared) {
        let length = |&candidate| self.windows().of(&prepared.note, candidate).pieces.len() as u32;
        prepared.lengths = prepared.candidates.iter().map(length).collect();
    }

    pub(super) fn add_window(&self, batch: &mut Batch, prepared: &Prepared, candidate: Candidate) {
        let window = self.windows().of(&prepared.note, candidate);
        let words = self.lexicon.vocabulary().map_or(0, Vocabulary::len);
        let first_mark = |mention: usize| {
            words + if self.recipe.window.typed_tags { Mark::COUNT * prepared.types[mention] as usize } else { 0 }
        };
        for (at, &piece) in window.pieces.iter().enumerate() {
            let token = match piece {
                Piece::Token(token) => prepared.tokens[token],
                Piece::Entity(mark, mention) => TokenIds {
                    word: (first_mark(mention) + mark as usize) as u32,
                    tag: (Tag::COUNT + mark as usize) as u8,
                    entity_type: prepared.types[mention],
                    ..prepared.tokens[prepared.note.mentions()[mention].tokens.begin]
                },
            };
            self.add_token(batch, token, [distance(at, &window.source), distance(at, &window.target)]);
        }
    }

    fn windows(&self) -> Windows {
        let mut windows = Windows::new(self.recipe.window.arguments, self.recipe.window.context);
        windows.cross_sentences = self.recipe.window.cross_sentences;
        windows.source_first = self.recipe.window.source_first;
        windows
    }
}

/// Negative before the argument, zero inside it and positive after it.
fn distance(at: usize, argument: &Range<usize>) -> isize {
    at as isize - at.clamp(argument.start, argument.end - 1) as isize
}
