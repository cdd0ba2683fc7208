//! From a document to the ids that a network reads.

use std::collections::HashMap;
use std::ops::Range;

use tlink_candidates::{Candidate, Mark, Note, Piece, Rule, Windows};
use tlink_document::Document;
use tlink_model::{Architecture, Batch, Table};
use tlink_tagger::{Tag, Tagger};
use tlink_text::Vocabulary;

use crate::rules::Rules;
use crate::{Error, Recipe, Result, Schema, Scored};

/// The name of the word table, which the skip-gram loss shares. Its rows are the vocabulary and then the marks.
pub const WORDS: &str = "words";

/// Distances beyond LaBDA's longest sentence share the table's last row.
const MAX_DISTANCE: isize = 94;
const SHAPES: usize = 16;

/// A part of a token's row that comes from a table.
#[derive(Clone, Copy, Debug)]
enum Column {
    Word,
    Tag,
    Shape,
    Type,
    SourceDistance,
    TargetDistance,
}

/// Turns documents into candidates, and candidates into batches. Training and prediction share it.
#[derive(Clone, Debug)]
pub struct Features {
    pub(crate) recipe: Recipe,
    pub(crate) schema: Schema,
    pub(crate) vocabulary: Vocabulary,
    rules: Rules,
    columns: Vec<(Column, Table)>,
}

/// A document, split and numbered.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prepared {
    /// Its tokens and mentions.
    pub note: Note,
    /// The pairs to classify.
    pub candidates: Vec<Candidate>,
    /// The length of each one's window.
    pub lengths: Vec<u32>,
    /// The links that the recipe's rules give.
    pub(crate) ruled: Vec<Scored>,
    tokens: Vec<TokenIds>,
    /// The type of each mention, from 1, or 0 if the model does not know it.
    types: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
struct TokenIds {
    word: u32,
    tag: u8,
    shape: u8,
    /// The type of the innermost mention that holds it.
    entity_type: u32,
}

impl Features {
    /// For a recipe whose `"auto"` candidate limits have been chosen.
    pub fn new(recipe: Recipe, schema: Schema, vocabulary: Vocabulary) -> Result<Self> {
        let (input, distances) = (&recipe.input, 2 * MAX_DISTANCE as usize + 1);
        let columns = [
            (Column::Word, Table::new(WORDS, vocabulary.len() + Mark::COUNT, input.word_width, 0.05)),
            (Column::Tag, Table::new("tags", Tag::COUNT + Mark::COUNT, input.tag_width, 1.0)),
            (Column::Shape, Table::new("shapes", SHAPES, input.shape_width, 1.0)),
            (Column::Type, Table::new("types", schema.types.len() + 1, input.type_width, 1.0)),
            (Column::SourceDistance, Table::new("distances.source", distances, input.position_width, 1.0)),
            (Column::TargetDistance, Table::new("distances.target", distances, input.position_width, 1.0)),
        ];
        let columns = columns.into_iter().filter(|(_, table)| table.width > 0).collect();
        Ok(Self { rules: Rules::new(&recipe, &schema)?, recipe, schema, vocabulary, columns })
    }

    /// The recipe.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// The labels and entity types.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The words.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The network that reads these batches.
    pub fn architecture(&self) -> Architecture {
        let tables = self.columns.iter().map(|(_, table)| table.clone()).collect();
        let mut architecture = Architecture::new(tables, self.recipe.encoder.clone(), self.schema.labels.len() + 1);
        architecture.features = if self.recipe.input.position_features { 2 } else { 0 };
        architecture.input_dropout = self.recipe.dropout.input as f32;
        architecture.output_dropout = self.recipe.dropout.output as f32;
        architecture
    }

    /// Finds the candidates of a document, given its [`Note`], and numbers its tokens.
    pub fn prepare(&self, document: &Document, note: Note) -> Result<Prepared> {
        let candidates = self.schema.candidates(&self.recipe, document, &note)?;
        let windows = self.windows();
        let lengths = candidates.iter().map(|&candidate| windows.of(&note, candidate).pieces.len() as u32).collect();

        let words: Vec<&str> = note.tokens().iter().map(|token| token.text(&document.text)).collect();
        let numbered =
            |word: &&str| TokenIds { word: self.vocabulary.id(word), shape: shape(word), ..TokenIds::default() };
        let mut tokens: Vec<TokenIds> = words.iter().map(numbered).collect();
        if self.recipe.input.tag_width > 0 {
            let tags = note
                .sentences()
                .iter()
                .flat_map(|sentence| Tagger::english().tag(&words[sentence.begin..sentence.end]));
            tokens.iter_mut().zip(tags).for_each(|(token, tag)| token.tag = tag.index() as u8);
        }
        let mut types = Vec::new();
        for mention in note.mentions() {
            let id =
                self.schema.types.binary_search(&document.entities[mention.entity].kind).map_or(0, |i| i as u32 + 1);
            tokens[mention.tokens.begin..mention.tokens.end].iter_mut().for_each(|token| token.entity_type = id);
            types.push(id);
        }
        Ok(Prepared { ruled: self.rules.apply(document, &note), note, candidates, lengths, tokens, types })
    }

    /// The batch of some candidates, each given by its document and its index there.
    pub fn batch<'a>(&self, examples: impl IntoIterator<Item = (&'a Prepared, usize)>) -> Batch {
        let (windows, mut batch) = (self.windows(), Batch::default());
        batch.ids = vec![Vec::new(); self.columns.len()];
        for (prepared, index) in examples {
            let window = windows.of(&prepared.note, prepared.candidates[index]);
            batch.lengths.push(window.pieces.len());
            for (at, &piece) in window.pieces.iter().enumerate() {
                let token = match piece {
                    Piece::Token(token) => prepared.tokens[token],
                    Piece::Entity(mark, mention) => TokenIds {
                        word: (self.vocabulary.len() + mark as usize) as u32,
                        tag: (Tag::COUNT + mark as usize) as u8,
                        shape: prepared.tokens[prepared.note.mentions()[mention].tokens.begin].shape,
                        entity_type: prepared.types[mention],
                    },
                };
                let distances = [distance(at, &window.source), distance(at, &window.target)];
                let row = |distance: isize| (distance.clamp(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE) as u32;
                for ((column, _), ids) in self.columns.iter().zip(&mut batch.ids) {
                    ids.push(match column {
                        Column::Word => token.word,
                        Column::Tag => token.tag.into(),
                        Column::Shape => token.shape.into(),
                        Column::Type => token.entity_type,
                        Column::SourceDistance => row(distances[0]),
                        Column::TargetDistance => row(distances[1]),
                    });
                }
                if self.recipe.input.position_features {
                    batch.features.extend(distances.map(|distance| distance as f32));
                }
            }
        }
        batch
    }

    fn windows(&self) -> Windows {
        let mut windows = Windows::new(self.recipe.window.arguments, self.recipe.window.context);
        windows.cross_sentences = self.recipe.window.cross_sentences;
        windows
    }
}

impl Schema {
    /// The pairs of a note that are within the recipe's reach and that some label can join.
    pub fn candidates(&self, recipe: &Recipe, document: &Document, note: &Note) -> Result<Vec<Candidate>> {
        let limits = &recipe.candidates;
        let mut rule = Rule::within(limits.max_tokens.unwrap_or(usize::MAX));
        (rule.max_sentences, rule.overlapping) = (limits.max_sentences.unwrap_or(usize::MAX), limits.overlapping);
        let kinds: Vec<&str> =
            note.mentions().iter().map(|mention| document.entities[mention.entity].kind.as_str()).collect();
        // A scheme with hundreds of types has thousands of pairs to look through.
        let mut known = HashMap::new();
        let allowed = |source: usize, target: usize| {
            let (source, target) = (kinds[source], kinds[target]);
            *known.entry((source, target)).or_insert_with(|| {
                (source == target || !limits.same_type) && self.labels.iter().any(|label| label.joins(source, target))
            })
        };
        rule.candidates(note, allowed)
            .map_err(|error| Error::Document { id: document.id.clone(), message: error.to_string() })
    }
}

/// Negative before the argument, zero inside it and positive after it.
fn distance(at: usize, argument: &Range<usize>) -> isize {
    at as isize - at.clamp(argument.start, argument.end - 1) as isize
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
