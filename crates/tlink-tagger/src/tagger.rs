//! Tagging from left to right with a linear model.

use std::fmt;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::Tag;
use crate::features::{Usage, Word, features};

/// A part-of-speech tagger that ignores letter case and treats all digits alike.
#[derive(Clone, Default)]
pub struct Tagger {
    pub(crate) lexicon: FxHashMap<u32, Usage>,
    /// Where each feature's weights start and end in `weights`.
    pub(crate) rows: FxHashMap<u32, (u32, u32)>,
    /// Pairs of a tag's index and a signed weight. Most features bear on only a few tags.
    weights: Vec<[u8; 2]>,
}

impl Tagger {
    /// The embedded tagger for web and biomedical English. The first call loads it.
    pub fn english() -> &'static Self {
        static ENGLISH: LazyLock<Tagger> = LazyLock::new(|| {
            Tagger::from_bytes(include_bytes!("../weights/english.bin")).expect("the embedded weights are whole")
        });
        &ENGLISH
    }

    /// One tag for each word of a sentence. Empty words and white space get `SP` and do not affect the others.
    pub fn tag(&self, words: &[&str]) -> Vec<Tag> {
        let mut letters = Vec::new();
        let (places, visible): (Vec<usize>, Vec<Word>) = (words.iter().enumerate())
            .filter_map(|(place, text)| Some((place, Word::new(text, &mut letters)?)))
            .map(|(place, word)| (place, word.with_usage(self.lexicon.get(&word.form).copied())))
            .unzip();
        let mut history = Vec::with_capacity(visible.len());
        let mut tags = vec![Tag::SPACE; words.len()];
        for (at, place) in places.into_iter().enumerate() {
            // Finding all the rows first lets their cache misses overlap.
            let rows = features(&visible, at, &history).map(|feature| self.row(feature));
            let mut scores = [0_i32; Tag::COUNT];
            for row in rows {
                for &[tag, weight] in row {
                    let score = &mut scores[usize::from(tag)];
                    *score = score.wrapping_add(i32::from(weight.cast_signed()));
                }
            }
            tags[place] = best(&scores);
            history.push(tags[place]);
        }
        tags
    }

    pub(crate) fn row(&self, feature: u32) -> &[[u8; 2]] {
        self.rows.get(&feature).map_or(&[], |&(begin, end)| &self.weights[begin as usize..end as usize])
    }

    pub(crate) fn add_row(&mut self, feature: u32, row: &[[u8; 2]]) {
        let begin = self.weights.len() as u32;
        self.weights.extend_from_slice(row);
        self.rows.insert(feature, (begin, self.weights.len() as u32));
    }
}

impl fmt::Debug for Tagger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tagger").field("words", &self.lexicon.len()).field("features", &self.rows.len()).finish()
    }
}

/// The first tag with the highest score, of those that a word can have.
pub(crate) fn best<T: PartialOrd>(scores: &[T; Tag::COUNT]) -> Tag {
    let higher = |best: u8, tag: u8| if scores[usize::from(tag)] > scores[usize::from(best)] { tag } else { best };
    Tag((1..Tag::SPACE.0).fold(0, higher))
}
