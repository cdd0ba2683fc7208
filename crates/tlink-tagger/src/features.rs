//! What the tagger sees of a word and its neighbours, as hashes.
//!
//! Weights are stored under these hashes: after any change here, raise the file's version and train again.

use std::hash::Hasher;

use fnv::FnvHasher;

use crate::Tag;

pub(crate) const FEATURE_COUNT: usize = 34;

/// The features of `words[at]`, given the tags of the words before it.
pub(crate) fn features(words: &[Word], at: usize, tags: &[Tag]) -> [u32; FEATURE_COUNT] {
    let word_at = |offset| at.checked_add_signed(offset).and_then(|index| words.get(index)).unwrap_or(&Word::EDGE);
    let [left2, left, word, right, right2] = [-2, -1, 0, 1, 2].map(word_at);
    let tag_at = |distance| at.checked_sub(distance).map_or(Tag::SPACE, |index: usize| tags[index]);
    let [tag2, tag] = [2, 1].map(|distance| u32::from(tag_at(distance).0));
    // The nearest verb before tells a participle from a past tense: "was at once given".
    let verb = (at.saturating_sub(6)..at).rev().find(|&index| tags[index].name().starts_with(['V', 'M']));
    let verb = verb.map_or(0, |index| words[index].form);
    let pairs: [(u32, u32); FEATURE_COUNT] = [
        (word.form, 0),
        (word.usage.tags, 0),
        (word.shape, word.usage.commonest),
        (word.suffixes[0], 0),
        (word.suffixes[1], 0),
        (word.suffixes[2], 0),
        (word.suffixes[3], 0),
        (word.suffixes[4], 0),
        (word.prefixes[0], 0),
        (word.prefixes[1], 0),
        (word.length, word.usage.commonest),
        (tag, 0),
        (tag, tag2),
        (tag, word.form),
        (tag, word.usage.tags),
        (tag, word.suffixes[1]),
        (tag, right.usage.commonest),
        (verb, word.usage.commonest),
        (left2.form, 0),
        (left.form, 0),
        (left.suffixes[2], 0),
        (left.shape, word.shape),
        (left.form, word.form),
        (left.form, word.usage.commonest),
        (right.form, 0),
        (right.suffixes[2], 0),
        (right.shape, word.shape),
        (right.form, word.form),
        (right.form, word.usage.commonest),
        (right.usage.tags, 0),
        (right.usage.commonest, word.form),
        (right.usage.commonest, word.usage.tags),
        (right.usage.commonest, right2.usage.commonest),
        (right2.form, 0),
    ];
    std::array::from_fn(|template| combine(combine(template as u32, pairs[template].0), pairs[template].1))
}

/// One word's share of the features.
#[derive(Clone, Copy)]
pub(crate) struct Word {
    /// The whole word. All the words that training never saw share one, so that it can learn how to treat them.
    pub form: u32,
    usage: Usage,
    shape: u32,
    length: u32,
    suffixes: [u32; 5],
    prefixes: [u32; 2],
}

impl Word {
    /// Stands beyond both ends of a sentence.
    const EDGE: Self = Self {
        form: 1,
        usage: Usage { tags: 1, commonest: u32::MAX - 1 },
        shape: 0,
        length: 0,
        suffixes: [0; 5],
        prefixes: [0; 2],
    };

    /// `None` for white space, which the tagger looks past. `letters` is a buffer to reuse.
    pub fn new(text: &str, letters: &mut Vec<char>) -> Option<Self> {
        letters.clear();
        letters.extend(text.trim().chars().flat_map(char::to_lowercase).map(conflate));
        let length = letters.len();
        (length > 0).then(|| Self {
            form: hash(letters.iter().copied()),
            usage: Usage::UNSEEN,
            shape: hash(letters.chunk_by(|&a, &b| class(a) == class(b)).map(|run| class(run[0]))),
            length: length.min(12) as u32,
            suffixes: [1, 2, 3, 4, 5].map(|n| hash(letters[length.saturating_sub(n)..].iter().copied())),
            prefixes: [2, 4].map(|n| hash(letters.iter().copied().take(n))),
        })
    }

    /// Adds what the lexicon says of this word.
    pub fn with_usage(self, usage: Option<Usage>) -> Self {
        usage.map_or(Self { form: 0, ..self }, |usage| Self { usage, ..self })
    }
}

/// The tags that a word had in training. They let a left-to-right tagger look ahead.
#[derive(Clone, Copy)]
pub(crate) struct Usage {
    /// A hash of the set of its usual tags.
    pub tags: u32,
    /// The index of its commonest tag.
    pub commonest: u32,
}

impl Usage {
    const UNSEEN: Self = Self { tags: 0, commonest: u32::MAX };
}

fn conflate(c: char) -> char {
    match c {
        '0'..='9' => '5',
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '\u{2010}'..='\u{2014}' | '\u{2212}' => '-',
        _ => c,
    }
}

fn class(c: char) -> char {
    if c.is_alphabetic() { 'a' } else { c }
}

fn hash(letters: impl Iterator<Item = char>) -> u32 {
    let mut hasher = FnvHasher::default();
    letters.for_each(|c| hasher.write(c.encode_utf8(&mut [0; 4]).as_bytes()));
    fold(hasher.finish())
}

/// Hashes two numbers to the same value on every platform and in every release, which general hashers do not promise.
pub(crate) fn combine(first: u32, second: u32) -> u32 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = (u64::from(first) << 32 | u64::from(second)).wrapping_add(ODD).wrapping_mul(ODD);
    fold((mixed ^ mixed >> 29).wrapping_mul(ODD))
}

fn fold(hash: u64) -> u32 {
    (hash >> 32 ^ hash) as u32
}
