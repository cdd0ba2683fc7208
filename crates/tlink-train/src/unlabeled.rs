//! Text for the vocabulary, the skip-gram loss and teachers.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use rayon::prelude::*;
use tlink_document::Document;
use tlink_text::{Token, Vocabulary, tokenize};

use crate::checkpoint::Fingerprint;

/// Notes without their annotations, split once so that many runs can share them.
#[derive(Clone, Default)]
pub struct Unlabeled {
    /// The number of each spelling.
    spellings: HashMap<String, u32>,
    counts: Vec<u64>,
    texts: Vec<Vec<u32>>,
    sources: Vec<Source>,
    originals: Vec<String>,
}

/// Where a note comes from.
#[derive(Clone)]
pub(crate) struct Source {
    pub patient: Option<String>,
    /// Equal for copies of a note, however their lines are wrapped.
    pub digest: u64,
}

impl Unlabeled {
    /// Adds some notes that name no patient, which are split in parallel.
    pub fn extend(&mut self, texts: &[impl AsRef<str> + Sync]) {
        self.add_all(&Vec::from_iter(texts.iter().map(|text| (text.as_ref(), None))));
    }

    /// The same with each note's patient, by whom the recipe's `input.min_patients` counts. Annotations are passed over.
    pub fn extend_notes(&mut self, notes: &[Document]) {
        self.add_all(&Vec::from_iter(notes.iter().map(|note| (note.text.as_str(), note.patient.as_deref()))));
    }

    fn add_all(&mut self, notes: &[(&str, Option<&str>)]) {
        for notes in notes.chunks(256) {
            let split: Vec<_> = notes.par_iter().map(|&(text, _)| tokenize(text)).collect();
            notes.iter().zip(split).for_each(|(&(text, patient), tokens)| self.add(text, patient, &tokens));
        }
        self.originals.extend(notes.iter().map(|&(text, _)| text.to_owned()));
    }

    /// The number of notes.
    pub fn notes(&self) -> usize {
        self.texts.len()
    }

    /// The number of tokens.
    pub fn tokens(&self) -> usize {
        self.texts.iter().map(Vec::len).sum()
    }

    /// The SHA-256, in hexadecimal, of the notes and their patients, in the order in which they were added.
    pub fn checksum(&self) -> String {
        let notes = self.originals.iter().zip(self.sources.iter().map(|source| &source.patient));
        notes.fold(Fingerprint::default(), |all, note| all.json(&note)).hex()
    }

    /// Every spelling and how often it occurs, in no particular order.
    pub fn spellings(&self) -> impl Iterator<Item = (&str, u64)> {
        self.spellings.iter().map(|(spelling, &number)| (spelling.as_str(), self.counts[number as usize]))
    }

    /// The texts that [`extend`](Self::extend) and [`extend_notes`](Self::extend_notes) were given.
    pub(crate) fn originals(&self) -> &[String] {
        &self.originals
    }

    /// The fewest of those that have so many words, in their order. With 0, all of them.
    pub(crate) fn longest(&self, words: usize) -> Vec<&str> {
        let lengths = self.originals.iter().map(|text| text.split_whitespace().count());
        let mut notes = Vec::from_iter(lengths.enumerate());
        notes.sort_by_key(|&(_, length)| Reverse(length));
        let mut taken = 0;
        notes.retain(|&(_, length)| {
            taken += length;
            words == 0 || taken - length < words
        });
        notes.sort_unstable();
        notes.iter().map(|&(place, _)| self.originals[place].as_str()).collect()
    }

    pub(crate) fn add(&mut self, text: &str, patient: Option<&str>, tokens: &[Token]) {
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

        let mut hasher = DefaultHasher::new();
        text.split_whitespace().for_each(|word| word.hash(&mut hasher));
        let patient = patient.map(str::trim).filter(|patient| !patient.is_empty()).map(String::from);
        self.sources.push(Source { patient, digest: hasher.finish() });
    }

    /// Each note's source, and the numbers of its spellings.
    pub(crate) fn sources(&self) -> impl Iterator<Item = (&Source, &[u32])> {
        self.sources.iter().zip(self.texts.iter().map(Vec::as_slice))
    }

    /// The number of notes that name no patient.
    pub(crate) fn unnamed(&self) -> usize {
        self.sources.iter().filter(|source| source.patient.is_none()).count()
    }

    /// What `id` gives for each spelling, by the spelling's number.
    pub(crate) fn table(&self, mut id: impl FnMut(&str) -> u32) -> Vec<u32> {
        let mut ids = vec![0; self.counts.len()];
        self.spellings.iter().for_each(|(spelling, &number)| ids[number as usize] = id(spelling));
        ids
    }

    /// Each note as ids of `vocabulary`.
    pub(crate) fn encode(&self, vocabulary: &Vocabulary) -> impl Iterator<Item = Vec<u32>> {
        let ids = self.table(|spelling| vocabulary.id(spelling));
        self.texts.iter().map(move |text| text.iter().map(|&number| ids[number as usize]).collect())
    }
}

/// Leaves out the words, which come from patients' notes.
impl fmt::Debug for Unlabeled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Unlabeled").field("notes", &self.notes()).finish_non_exhaustive()
    }
}

#[test]
fn the_longest_notes_are_taken_in_their_order() {
    let (mut unlabeled, notes) = (Unlabeled::default(), ["a", "b b", "", "c c c", "d d"]);
    unlabeled.extend(&notes);
    assert_eq!(unlabeled.longest(1), ["c c c"]);
    assert_eq!(unlabeled.longest(5), ["b b", "c c c"]);
    assert_eq!(unlabeled.longest(6), ["b b", "c c c", "d d"]);
    assert_eq!(unlabeled.longest(0), notes);
}
