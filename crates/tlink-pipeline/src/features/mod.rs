//! From a document to the ids that a network reads.

mod passages;
mod tokens;
mod windows;

use std::collections::HashMap;

use tlink_candidates::{Candidate, Note, Rule};
use tlink_document::{Document, Entity};
use tlink_model::{Architecture, Batch, Table, Transformer};
use tlink_text::{Pieces, Vocabulary};

pub use self::passages::Passage;
use self::tokens::{Column, TokenIds};
use crate::recipe::{Corpus, Layer, Schedule};
use crate::rules::Rules;
use crate::{Error, Recipe, Result, Schema, Scored, Tag};

/// The name of the word table, which the skip-gram loss shares. Its rows are the vocabulary and then the marks.
pub const WORDS: &str = "words";

/// How the names of the tables of prefixes and suffixes start.
pub const AFFIXES: &str = "affixes.";

/// Turns documents into examples, and examples into batches. Training and prediction share it.
#[derive(Clone, Debug)]
pub struct Features {
    pub(crate) recipe: Recipe,
    pub(crate) schema: Schema,
    pub(crate) lexicon: Lexicon,
    rules: Rules,
    layers: Vec<(Layer, Vec<Tag>)>,
    columns: Vec<(Column, Table)>,
}

/// How words are numbered.
#[derive(Clone, Debug)]
pub enum Lexicon {
    /// By the words of the training text.
    Words(Vocabulary),
    /// By the pieces of a pretrained encoder.
    Pieces(Box<Pieces>, Transformer),
}

/// A document, split and numbered.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prepared {
    /// Its tokens and mentions.
    pub note: Note,
    /// The pairs to classify. A passage's pairs run from the earlier mention, and their classes give the direction.
    pub candidates: Vec<Candidate>,
    /// The tokens in each example: a candidate's window, or a passage.
    pub lengths: Vec<u32>,
    /// The passages, if the recipe reads them.
    pub passages: Vec<Passage>,
    /// The links that the recipe's rules give.
    pub(crate) ruled: Vec<Scored>,
    tokens: Vec<TokenIds>,
    /// For a pretrained encoder, its pieces, and where each token starts among them.
    pieces: (Vec<u32>, Vec<u32>),
    /// The type of each mention, from 1, or 0 if the model does not know it.
    types: Vec<u32>,
}

impl Lexicon {
    /// The contents of `tokenizer.json`.
    pub fn to_json(&self) -> String {
        match self {
            Self::Words(vocabulary) => vocabulary.to_json(),
            Self::Pieces(pieces, _) => pieces.to_json(),
        }
    }

    /// The words, unless it has pieces.
    pub fn vocabulary(&self) -> Option<&Vocabulary> {
        if let Self::Words(vocabulary) = self { Some(vocabulary) } else { None }
    }

    pub(crate) fn transformer(&self) -> Option<&Transformer> {
        if let Self::Pieces(_, transformer) = self { Some(transformer) } else { None }
    }
}

impl Features {
    /// For a recipe whose `"auto"` candidate limits have been chosen.
    pub fn new(recipe: Recipe, schema: Schema, lexicon: Lexicon) -> Result<Self> {
        let columns = tokens::columns(&recipe, &schema, lexicon.vocabulary());
        let mut layers = Vec::from_iter(recipe.layers.iter().cloned().zip(schema.layers.iter().cloned()));
        if layers.is_empty() && !recipe.task.entities.is_empty() {
            let tags = schema.types.iter().map(|kind| Tag { kind: kind.clone(), value: None }).collect();
            layers
                .push((Layer { name: Corpus::ENTITIES.into(), types: schema.types.clone(), ..Layer::default() }, tags));
        }
        Ok(Self { rules: Rules::new(&recipe, &schema)?, layers, recipe, schema, lexicon, columns })
    }

    /// The layers in which entities are found, each with its tags.
    pub fn layers(&self) -> &[(Layer, Vec<Tag>)] {
        &self.layers
    }

    /// The recipe.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// Its schedule, whose `"auto"` values training chooses.
    pub fn schedule_mut(&mut self) -> &mut Schedule {
        &mut self.recipe.schedule
    }

    /// The labels and entity types.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The words or the pieces.
    pub fn lexicon(&self) -> &Lexicon {
        &self.lexicon
    }

    /// The network that reads these batches.
    pub fn architecture(&self) -> Architecture {
        let tables = self.columns.iter().map(|(_, table)| table.clone()).collect();
        let mut architecture = Architecture::new(tables, self.recipe.encoder.clone(), self.classes().count() + 1);
        architecture.features = if self.recipe.input.position_features { 2 } else { 0 };
        architecture.transformer = self.lexicon.transformer().cloned();
        architecture.heads = self.recipe.reads_passages().then(|| self.heads());
        architecture.input_dropout = self.recipe.dropout.input as f32;
        architecture.drops_features = self.recipe.dropout.positions;
        architecture.output_dropout = self.recipe.dropout.output as f32;
        architecture
    }

    /// What each class of a candidate means, after class 0, which is no link: a label, and whether it runs backwards.
    pub fn classes(&self) -> impl Iterator<Item = (usize, bool)> {
        self.schema.labels.iter().enumerate().flat_map(|(index, label)| {
            let both = self.recipe.reads_passages() && !label.undirected;
            [(index, false), (index, true)].into_iter().take(1 + usize::from(both))
        })
    }

    /// Numbers the tokens of a document, given its [`Recipe::note`], and finds its candidates.
    pub fn prepare(&self, document: &Document, note: Note) -> Result<Prepared> {
        let pieces = match &self.lexicon {
            Lexicon::Pieces(pieces, _) => pieces.split(&document.text, note.tokens()),
            Lexicon::Words(_) => Default::default(),
        };
        let tokens = self.number(&document.text, &note);
        let (candidates, lengths, passages, ruled, types) = Default::default();
        let mut prepared = Prepared { note, candidates, lengths, passages, ruled, tokens, pieces, types };
        self.place(document, &mut prepared)?;
        Ok(prepared)
    }

    /// Works out all that depends on the document's entities.
    pub(crate) fn place(&self, document: &Document, prepared: &mut Prepared) -> Result<()> {
        let type_of = |entity: &Entity| self.schema.types.binary_search(&entity.kind).map_or(0, |i| i as u32 + 1);
        let Prepared { note, candidates, tokens, types, .. } = prepared;
        if self.recipe.reads_passages() {
            note.place(document, |entity| type_of(entity) > 0);
        }
        *types = note.mentions().iter().map(|mention| type_of(&document.entities[mention.entity])).collect();
        for (mention, &id) in note.mentions().iter().zip(&*types) {
            for (at, token) in tokens[mention.tokens.begin..mention.tokens.end].iter_mut().enumerate() {
                (token.entity_type, token.starts_entity) = (id, at == 0);
            }
        }
        *candidates = self.schema.candidates(&self.recipe, document, note)?;
        prepared.ruled = self.rules.apply(document, note);
        if self.recipe.reads_passages() {
            self.lay_out_passages(prepared);
        } else {
            self.lay_out_windows(prepared);
        }
        Ok(())
    }

    /// Takes the candidates out of a document that reads in passages, when no link is to be learned from it.
    pub fn drop_candidates(&self, prepared: &mut Prepared) {
        prepared.candidates.clear();
        self.lay_out_passages(prepared);
    }

    /// The batch of some examples, each given by its document and its index there.
    pub fn batch<'a>(&self, examples: impl IntoIterator<Item = (&'a Prepared, usize)>) -> Batch {
        let mut batch = Batch::default();
        batch.ids = vec![Vec::new(); self.columns.len()];
        for (prepared, index) in examples {
            batch.lengths.push(prepared.lengths[index] as usize);
            match prepared.passages.get(index) {
                Some(passage) => self.add_passage(&mut batch, prepared, passage),
                None => self.add_window(&mut batch, prepared, prepared.candidates[index]),
            }
        }
        batch
    }
}

impl Recipe {
    /// A document's tokens and mentions, as this recipe reads them.
    #[doc(hidden)]
    pub fn note(&self, document: &Document) -> Note {
        if self.reads_passages() { Note::unwrapped(document) } else { Note::new(document) }
    }
}

impl Schema {
    /// The pairs of a note that are within the recipe's reach and that some label can join.
    #[doc(hidden)]
    pub fn candidates(&self, recipe: &Recipe, document: &Document, note: &Note) -> Result<Vec<Candidate>> {
        let limits = &recipe.candidates;
        let mut rule = Rule::within(limits.max_tokens.unwrap_or(usize::MAX));
        (rule.max_sentences, rule.overlapping) = (limits.max_sentences.unwrap_or(usize::MAX), limits.overlapping);
        // A scheme with hundreds of types has thousands of pairs to look through, so each answer is kept.
        let (mut names, mut numbers) = (Vec::new(), HashMap::new());
        let kinds = Vec::from_iter(note.mentions().iter().map(|mention| {
            let kind = document.entities[mention.entity].kind.as_str();
            *numbers.entry(kind).or_insert_with(|| {
                names.push((kind, Vec::new()));
                names.len() - 1
            })
        }));
        let paragraphs = (!limits.cross_paragraphs).then(|| note.paragraphs(&document.text));
        let allowed = |source: usize, target: usize| {
            if paragraphs.as_ref().is_some_and(|paragraphs| paragraphs[source] != paragraphs[target]) {
                return false;
            }
            let (source, target) = (kinds[source], kinds[target]);
            let (target_name, (source_name, known)) = (names[target].0, &mut names[source]);
            known.resize(known.len().max(target + 1), None);
            *known[target].get_or_insert_with(|| {
                (source == target || !limits.same_type)
                    && self.labels.iter().any(|label| label.joins(source_name, target_name))
            })
        };
        rule.candidates(note, allowed).map_err(|error| Error::document(document, error))
    }
}
