//! What a network knows of each token.

use tlink_candidates::{Mark, Note};
use tlink_model::{Batch, Table};
use tlink_tagger::{Tag, Tagger};
use tlink_text::{Vocabulary, normalize};

use super::{Features, WORDS};
use crate::{Recipe, Schema};

/// Distances beyond LaBDA's longest sentence share the table's last row.
const MAX_DISTANCE: isize = 94;
const SHAPES: usize = 16;
/// The bits of a shape that tell of capitals.
const CAPITALS: u8 = 0b1100;
/// The characters that each affix takes from the start of a word or, if negative, from its end.
const AFFIXES: [isize; 4] = [4, -2, -3, -5];
const AFFIX_ROWS: usize = 4096;

/// A part of a token's row that comes from a table.
#[derive(Clone, Copy, Debug)]
pub(super) enum Column {
    Word,
    Tag,
    Shape,
    Affix(usize),
    Type,
    Distance(usize),
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct TokenIds {
    pub word: u32,
    pub tag: u8,
    pub shape: u8,
    pub affixes: [u16; AFFIXES.len()],
    /// The type of the innermost mention that holds it.
    pub entity_type: u32,
    pub starts_entity: bool,
}

/// The tables that a recipe asks for. A pretrained encoder has no vocabulary, and needs no spelling but the shape.
pub(super) fn columns(recipe: &Recipe, schema: &Schema, vocabulary: Option<&Vocabulary>) -> Vec<(Column, Table)> {
    let (input, distances) = (&recipe.input, 2 * MAX_DISTANCE as usize + 1);
    let marks = Mark::COUNT * if recipe.window.typed_tags { schema.types.len() + 1 } else { 1 };
    let words = vocabulary.map(|words| Table::new(WORDS, words.len() + marks, input.word_width, 0.05));
    let affixes = (0..AFFIXES.len())
        .filter(|_| vocabulary.is_some())
        .map(|i| (Column::Affix(i), Table::new(format!("{}{i}", super::AFFIXES), AFFIX_ROWS, input.affix_width, 0.05)));
    // A passage has its entities marked later, for the second reading.
    let type_width = if recipe.reads_passages() { 0 } else { input.type_width };
    let others = [
        (Column::Tag, Table::new("tags", Tag::COUNT + Mark::COUNT, input.tag_width, 1.0)),
        (Column::Shape, Table::new("shapes", SHAPES, input.shape_width, 1.0)),
        (Column::Type, Table::new("types", schema.types.len() + 1, type_width, 1.0)),
        (Column::Distance(0), Table::new("distances.source", distances, input.position_width, 1.0)),
        (Column::Distance(1), Table::new("distances.target", distances, input.position_width, 1.0)),
    ];
    let all = words.map(|table| (Column::Word, table)).into_iter().chain(others).chain(affixes);
    all.filter(|(_, table)| table.width > 0).collect()
}

impl Features {
    /// The ids of a note's tokens, as far as they do not depend on its entities.
    pub(super) fn number(&self, text: &str, note: &Note) -> Vec<TokenIds> {
        let (input, vocabulary) = (&self.recipe.input, self.lexicon.vocabulary());
        let words: Vec<&str> = note.tokens().iter().map(|token| token.text(text)).collect();
        let numbered = |word: &&str| TokenIds {
            word: vocabulary.map_or(0, |vocabulary| vocabulary.id(word)),
            shape: shape(word),
            affixes: if input.affix_width > 0 { affixes(&normalize(word)) } else { Default::default() },
            ..TokenIds::default()
        };
        let mut tokens: Vec<TokenIds> = words.iter().map(numbered).collect();
        for sentence in note.sentences() {
            let (words, tokens) = (&words[sentence.begin..sentence.end], &mut tokens[sentence.begin..sentence.end]);
            if input.tag_width > 0 {
                let tags = Tagger::english().tag(words);
                tokens.iter_mut().zip(tags).for_each(|(token, tag)| token.tag = tag.index() as u8);
            }
            // Where everything is in capitals, they mean nothing.
            if self.recipe.reads_passages() && !words.iter().any(|word| word.contains(char::is_lowercase)) {
                tokens.iter_mut().for_each(|token| token.shape &= !CAPITALS);
            }
        }
        tokens
    }

    /// Adds a token to a batch, with its distances from the two arguments of its window.
    pub(super) fn add_token(&self, batch: &mut Batch, token: TokenIds, distances: [isize; 2]) {
        for ((column, _), ids) in self.columns.iter().zip(&mut batch.ids) {
            ids.push(match *column {
                Column::Word => token.word,
                Column::Tag => token.tag.into(),
                Column::Shape => token.shape.into(),
                Column::Affix(i) => token.affixes[i].into(),
                Column::Type => token.entity_type,
                Column::Distance(i) => (distances[i].clamp(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE) as u32,
            });
        }
        if self.recipe.input.position_features {
            let flags = self.recipe.input.position_flags;
            batch.features.extend(distances.map(|away| if flags { f32::from(away == 0) } else { away as f32 }));
        }
    }
}

/// Whether a word starts with a capital, has another, has a digit, and is at most five characters long.
fn shape(word: &str) -> u8 {
    let flags = [
        word.starts_with(char::is_uppercase),
        word.chars().skip(1).any(char::is_uppercase),
        word.contains(char::is_numeric),
        word.chars().nth(5).is_none(),
    ];
    flags.into_iter().fold(0, |shape, flag| shape << 1 | u8::from(flag))
}

/// Stored models rely on this hash, so it is written out here and never changes.
fn affixes(word: &str) -> [u16; AFFIXES.len()] {
    let mix = |hash: u32, c: char| (hash.rotate_left(7) ^ u32::from(c)).wrapping_mul(0x9e37_79b1);
    AFFIXES.map(|length| {
        let count = length.unsigned_abs();
        let hash = if length > 0 {
            word.chars().take(count).fold(0, mix)
        } else {
            word.chars().rev().take(count).fold(0, mix)
        };
        (hash >> (u32::BITS - AFFIX_ROWS.ilog2())) as u16
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unseen_drug_shares_the_suffixes_of_its_family() {
        let (known, unseen) = (affixes("atorvastatin"), affixes("pitavastatin"));
        assert_ne!(known[0], unseen[0]);
        assert_eq!(known[1..], unseen[1..]);
        assert_ne!(known[1..], affixes("ramipril")[1..]);
    }
}
