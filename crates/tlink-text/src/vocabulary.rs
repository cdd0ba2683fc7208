//! Word counts, the ids that they give, and `tokenizer.json`.

use std::collections::HashMap;
use std::fmt;

use rustc_hash::FxHashMap;
use serde_json::Value;
use tokenizers::Tokenizer;
use tokenizers::models::wordlevel::WordLevel;

use crate::normalization::{normalized, normalizer};
use crate::tokens::SPLIT;

/// In capitals, so that no normalised word can be spelt the same.
const UNKNOWN_WORD: &str = "<UNK>";

/// Numbers the words that are frequent enough to learn, and gives all others one id.
#[derive(Clone, PartialEq, Eq)]
pub struct Vocabulary {
    words: Vec<String>,
    ids: FxHashMap<String, u32>,
}

impl Vocabulary {
    /// The id of every word outside the vocabulary. Its spelling is `<UNK>`.
    pub const UNKNOWN: u32 = 0;

    /// The words seen at least `min_count` times, numbered from 1 by falling count and then by spelling.
    pub fn new(counts: &WordCounts, min_count: u32) -> Self {
        let mut kept: Vec<_> = counts.counts.iter().filter(|&(_, &count)| count >= u64::from(min_count)).collect();
        kept.sort_unstable_by_key(|&(word, &count)| (std::cmp::Reverse(count), word));
        Self::from_words([UNKNOWN_WORD].into_iter().chain(kept.into_iter().map(|(word, _)| word.as_str())))
    }

    fn from_words<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        let words: Vec<String> = words.into_iter().map(str::to_owned).collect();
        Self { ids: words.iter().cloned().zip(0..).collect(), words }
    }

    /// The number of ids, [`Self::UNKNOWN`] included.
    #[expect(clippy::len_without_is_empty, reason = "the unknown word is always there")]
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// The id of `word`, which is normalised first.
    pub fn id(&self, word: &str) -> u32 {
        self.ids.get(&*normalized(word)).copied().unwrap_or(Self::UNKNOWN)
    }

    /// The normalised word that has this id.
    pub fn word(&self, id: u32) -> Option<&str> {
        self.words.get(id as usize).map(String::as_str)
    }

    /// A `tokenizer.json` with which the `tokenizers` library gives the same ids as [`tokenize`](crate::tokenize) and
    /// [`Self::id`]. Equal vocabularies give equal bytes.
    pub fn to_json(&self) -> String {
        self.tokenizer().and_then(|tokenizer| tokenizer.to_string(true)).expect("a word list can always be written")
    }

    fn tokenizer(&self) -> tokenizers::Result<Tokenizer> {
        let ids = self.words.iter().cloned().zip(0..).collect();
        let mut tokenizer = Tokenizer::new(WordLevel::builder().vocab(ids).unk_token(UNKNOWN_WORD.into()).build()?);
        tokenizer.with_normalizer(Some(normalizer()))?.with_pre_tokenizer(Some(SPLIT.clone()));
        Ok(tokenizer)
    }

    /// Reads what [`Self::to_json`] wrote.
    ///
    /// # Errors
    /// If the file is damaged, or describes a tokenizer that splits or normalises in another way.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        // The reader in `tokenizers` panics on some damaged files, and quotes the file's words in its errors.
        let file: Value = serde_json::from_str(json.trim_start_matches('\u{feff}'))
            .map_err(|error| Error::Syntax { line: error.line(), column: error.column() })?;
        let expected: Value =
            serde_json::from_str(&Self::from_words([UNKNOWN_WORD]).to_json()).expect("`to_json` writes JSON");
        for field in ["/model/type", "/model/unk_token", "/model/vocab/<UNK>", "/normalizer", "/pre_tokenizer"] {
            if file.pointer(field) != expected.pointer(field) {
                return Err(Error::Field { field });
            }
        }
        let ids = file["model"]["vocab"].as_object().ok_or(Error::Field { field: "/model/vocab" })?;
        let mut words = vec![None; ids.len()];
        for (word, id) in ids {
            if let Some(slot) = id.as_u64().and_then(|id| words.get_mut(usize::try_from(id).ok()?)) {
                *slot = Some(word.as_str());
            }
        }
        // There are as many slots as words, so any repeated or impossible id leaves one empty.
        match words.iter().position(Option::is_none) {
            Some(id) => Err(Error::MissingId { id, len: words.len() }),
            None => Ok(Self::from_words(words.into_iter().flatten())),
        }
    }
}

/// Leaves out the words, which come from patients' notes.
impl fmt::Debug for Vocabulary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vocabulary").field("len", &self.len()).finish_non_exhaustive()
    }
}

/// How often each normalised word has been seen.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct WordCounts {
    counts: HashMap<String, u64>,
}

impl WordCounts {
    /// Counts one occurrence of `word`, which is normalised first.
    pub fn add(&mut self, word: &str) {
        self.add_times(word, 1);
    }

    /// Counts several occurrences of `word`, which is normalised first.
    pub fn add_times(&mut self, word: &str, times: u64) {
        let word = normalized(word);
        if let Some(count) = self.counts.get_mut(&*word) {
            *count += times;
        } else {
            self.counts.insert(word.into_owned(), times);
        }
    }

    /// How often `word`, which is normalised first, has been seen.
    pub fn count(&self, word: &str) -> u64 {
        self.counts.get(&*normalized(word)).copied().unwrap_or(0)
    }

    /// Adds all of `other`'s counts.
    pub fn merge(&mut self, other: Self) {
        for (word, count) in other.counts {
            *self.counts.entry(word).or_default() += count;
        }
    }
}

/// Leaves out the words, which come from patients' notes.
impl fmt::Debug for WordCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WordCounts").field("len", &self.counts.len()).finish_non_exhaustive()
    }
}

/// Why a `tokenizer.json` could not be read. The caller knows the file's name and adds it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file is not JSON.
    #[error("line {line}, column {column}: the JSON is damaged or cut short")]
    Syntax {
        /// The line, from 1.
        line: usize,
        /// The column, from 1.
        column: usize,
    },
    /// The file describes some other tokenizer.
    #[error("{field} is missing, or is not what tlink's word tokenizer has there")]
    Field {
        /// The field, as a JSON pointer.
        field: &'static str,
    },
    /// The ids are not 0, 1, 2 and so on, each once.
    #[error("the vocabulary has {len} words, but none with the id {id}")]
    MissingId {
        /// The lowest id without a word.
        id: usize,
        /// The number of words.
        len: usize,
    },
}
