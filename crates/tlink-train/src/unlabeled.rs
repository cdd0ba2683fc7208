//! Text for the vocabulary, the skip-gram loss and teachers.

use std::collections::HashMap;
use std::fmt;

use rayon::prelude::*;
use tlink_text::{Token, Vocabulary, WordCounts, tokenize};

/// Notes without their annotations, split once so that many runs can share them.
#[derive(Clone, Default)]
pub struct Unlabeled {
    /// The number of each spelling.
    spellings: HashMap<String, u32>,
    counts: Vec<u64>,
    texts: Vec<Vec<u32>>,
    originals: Vec<String>,
}

impl Unlabeled {
    /// Adds some notes, which are split in parallel.
    pub fn extend(&mut self, texts: &[impl AsRef<str> + Sync]) {
        for texts in texts.chunks(256) {
            let split: Vec<_> = texts.par_iter().map(|text| tokenize(text.as_ref())).collect();
            texts.iter().zip(split).for_each(|(text, tokens)| self.add(text.as_ref(), &tokens));
        }
        self.originals.extend(texts.iter().map(|text| text.as_ref().to_owned()));
    }

    /// The number of notes.
    pub fn notes(&self) -> usize {
        self.texts.len()
    }

    /// The number of tokens.
    pub fn tokens(&self) -> usize {
        self.texts.iter().map(Vec::len).sum()
    }

    /// Every spelling and how often it occurs, in no particular order.
    pub fn spellings(&self) -> impl Iterator<Item = (&str, u64)> {
        self.spellings.iter().map(|(spelling, &number)| (spelling.as_str(), self.counts[number as usize]))
    }

    /// The notes that [`extend`](Self::extend) was given.
    pub(crate) fn originals(&self) -> &[String] {
        &self.originals
    }

    pub(crate) fn add(&mut self, text: &str, tokens: &[Token]) {
        let numbers = tokens.iter().map(|token| {
            let number = self.spellings.get(token.text(text)).copied().unwrap_or_else(|| {
                self.spellings.insert(token.text(text).to_owned(), self.counts.len() as u32);
                self.counts.push(0);
                self.counts.len() as u32 - 1
            });
            self.counts[number as usize] += 1;
            number
        });
        let numbers = numbers.collect();
        self.texts.push(numbers);
    }

    pub(crate) fn count_into(&self, counts: &mut WordCounts) {
        self.spellings().for_each(|(spelling, times)| counts.add_times(spelling, times));
    }

    /// Each note as ids of `vocabulary`.
    pub(crate) fn encode(&self, vocabulary: &Vocabulary) -> impl Iterator<Item = Vec<u32>> {
        let mut ids = vec![Vocabulary::UNKNOWN; self.counts.len()];
        self.spellings.iter().for_each(|(spelling, &number)| ids[number as usize] = vocabulary.id(spelling));
        self.texts.iter().map(move |text| text.iter().map(|&number| ids[number as usize]).collect())
    }
}

/// Leaves out the words, which come from patients' notes.
impl fmt::Debug for Unlabeled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Unlabeled").field("notes", &self.notes()).finish_non_exhaustive()
    }
}
