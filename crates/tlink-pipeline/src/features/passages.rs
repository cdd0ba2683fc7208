//! Examples that are read once for all their targets.

use std::ops::Range;

use tlink_candidates::Candidate;
use tlink_kernels::Pair;
use tlink_model::{Batch, Heads};

use super::{Features, Lexicon, Prepared};

/// The greatest distance that has a row of its own, in mentions, in sentences, and in threes of tokens.
const FARTHEST: [usize; 3] = [12, 4, 12];

/// A stretch of a note. Its extent does not depend on the entities, so one reading serves to find and to link them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Passage {
    /// The tokens that are read: the core, the reach of its pairs, and context on both sides.
    pub tokens: Range<usize>,
    /// The tokens that it answers for. A note's cores follow one another.
    pub core: Range<usize>,
    /// The mentions that start in the core.
    pub mentions: Range<usize>,
    /// The candidates whose earlier mention is one of those.
    pub candidates: Range<usize>,
    /// Its own mentions and the later ones that its candidates reach. A batch has a row for each.
    pub mention_rows: usize,
}

impl Features {
    pub(super) fn heads(&self) -> Heads {
        let mut heads = Heads::default();
        heads.marks = (1 + 2 * self.schema.types.len(), self.recipe.input.type_width);
        heads.distances = FARTHEST.iter().map(|farthest| farthest + 1).sum();
        heads.tags = self.tags();
        heads.properties = self.schema.properties.iter().map(|property| property.values.len()).sum();
        heads
    }

    /// Each layer's columns: outside any entity, and then the beginning and the inside of each tag.
    pub fn tag_groups(&self) -> Vec<usize> {
        self.layers().iter().map(|(_, tags)| 1 + 2 * tags.len()).collect()
    }

    /// The number of those columns. 0 if no entity is found.
    pub fn tags(&self) -> usize {
        self.layers().iter().map(|(_, tags)| 1 + 2 * tags.len()).sum()
    }

    pub(super) fn lay_out_passages(&self, prepared: &mut Prepared) {
        let Prepared { note, candidates, .. } = prepared;
        candidates.iter_mut().for_each(|pair| *pair = pair.reversed().min(*pair));
        candidates.dedup();

        let (window, total) = (&self.recipe.window, note.tokens().len());
        let (count, reach) = (total.div_ceil(window.passage), self.recipe.candidates.max_tokens.unwrap_or(0));
        let mention_at = |token: usize| note.mentions().partition_point(|mention| mention.tokens.begin < token);
        let candidate_at = |mention: usize| candidates.partition_point(|pair| (pair.source as usize) < mention);
        let passage = |number: usize| {
            let core = number * total / count..(number + 1) * total / count;
            let mentions = mention_at(core.start)..mention_at(core.end);
            let pairs = candidate_at(mentions.start)..candidate_at(mentions.end);
            let reached = candidates[pairs.clone()].iter().map(|pair| pair.target as usize + 1);
            Passage {
                tokens: core.start.saturating_sub(window.context)..total.min(core.end + reach + window.context),
                mention_rows: reached.fold(mentions.end, usize::max) - mentions.start,
                candidates: pairs,
                core,
                mentions,
            }
        };
        prepared.passages = (0..count).map(passage).collect();
        prepared.lengths = prepared.passages.iter().map(|passage| passage.tokens.len() as u32).collect();
    }

    pub(super) fn add_passage(&self, batch: &mut Batch, prepared: &Prepared, passage: &Passage) {
        let (Range { start, end }, mentions) = (passage.tokens.clone(), prepared.note.mentions());
        let (first_token, first_mention) = (batch.marks.len(), batch.mentions.len());
        for (&token, mark) in prepared.tokens[start..end].iter().zip(prepared.marks(start..end)) {
            self.add_token(batch, token, [0, 0]);
            batch.marks.push(mark);
        }
        if let Lexicon::Pieces(pieces, _) = &self.lexicon {
            let ((ids, starts), out) = (&prepared.pieces, &mut batch.pieces);
            let first_piece = out.ids.len() as u32;
            out.rows.extend(starts[start..end].iter().map(|piece| first_piece + piece - starts[start]));
            out.ids.extend(&ids[starts[start] as usize..starts[end] as usize]);
            out.lengths.push((starts[end] - starts[start]) as usize);
            out.ends = pieces.ends();
        }
        // A long mention can run past the passage.
        let row = |token: usize| (first_token + token.min(end - 1) - start) as u32;
        let own = mentions[passage.mentions.start..][..passage.mention_rows].iter();
        batch.mentions.extend(own.map(|mention| [row(mention.tokens.begin), row(mention.tokens.end - 1)]));

        let row = |mention: u32| first_mention as u32 + mention - passage.mentions.start as u32;
        batch.pairs.extend(prepared.candidates[passage.candidates.clone()].iter().map(
            |&Candidate { source, target }| {
                let (left, right) = (mentions[source as usize], mentions[target as usize]);
                let apart =
                    [(target - source - 1) as usize, right.sentence - left.sentence, left.distance(&right).div_ceil(3)];
                let distances = std::array::from_fn(|way| {
                    (FARTHEST[..way].iter().map(|farthest| farthest + 1).sum::<usize>() + apart[way].min(FARTHEST[way]))
                        as u32
                });
                Pair { left: row(source), right: row(target), distances }
            },
        ));
    }
}

impl Prepared {
    /// The tag of each of some tokens, by the entities that are given.
    pub fn marks(&self, tokens: Range<usize>) -> impl Iterator<Item = u32> {
        self.tokens[tokens].iter().map(|token| 2 * token.entity_type - u32::from(token.starts_entity))
    }
}
