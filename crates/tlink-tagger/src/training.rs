//! Training: an averaged perceptron with a margin, then pruning and rounding to bytes.

use rustc_hash::FxHashMap;

use crate::features::{FEATURE_COUNT, Usage, Word, combine, features};
use crate::tagger::best;
use crate::{Tag, Tagger};

const EPOCHS: u32 = 6;
/// Weights are updated until the right tag leads by this much.
const MARGIN: f32 = 40.0;
/// The sentences are cut into this many stretches, and each is read with a lexicon made of the others.
const FOLDS: usize = 20;
/// A tag is usual for a word if it has one in this many of its uses.
const USUAL: u32 = 20;
/// Only the largest weights are kept, to bound the size of the file.
const MOST_WEIGHTS: usize = 500_000;

type Sentence = (Vec<Word>, Vec<Tag>);
type TagCounts = FxHashMap<u32, [u32; Tag::COUNT]>;

impl Tagger {
    /// Learns from tagged sentences. The same sentences in the same order give the same tagger.
    ///
    /// Keep each document's sentences together: how words fare outside their own documents teaches it about new words.
    pub fn train<S: AsRef<str>>(sentences: &[Vec<(S, Tag)>]) -> Self {
        let mut letters = Vec::new();
        let mut read = |(text, tag): &(S, Tag)| Some((Word::new(text.as_ref(), &mut letters)?, *tag));
        let mut sentences: Vec<Sentence> =
            sentences.iter().map(|sentence| sentence.iter().filter_map(&mut read).unzip()).collect();
        let counts = count_tags(&sentences);
        add_held_out_usage(&mut sentences, &counts);

        let mut perceptron = Perceptron::default();
        let mut order: Vec<usize> = (0..sentences.len()).collect();
        for epoch in 0..EPOCHS {
            order.sort_by_cached_key(|&index| combine(epoch, index as u32));
            order.iter().for_each(|&index| perceptron.learn(&sentences[index]));
        }
        let mut tagger = perceptron.into_tagger();
        tagger.lexicon = counts.iter().filter_map(|(&form, counts)| Some((form, usage(counts)?))).collect();
        tagger
    }
}

fn count_tags(sentences: &[Sentence]) -> TagCounts {
    let mut counts = TagCounts::default();
    for (word, tag) in sentences.iter().flat_map(|(words, tags)| words.iter().zip(tags)) {
        counts.entry(word.form).or_insert([0; Tag::COUNT])[tag.index()] += 1;
    }
    counts
}

/// A lexicon that included the sentence itself would never be wrong, and the model would trust it too far.
fn add_held_out_usage(sentences: &mut [Sentence], counts: &TagCounts) {
    for fold in sentences.chunks_mut(sentences.len().div_ceil(FOLDS).max(1)) {
        let elsewhere = |(form, here): (u32, [u32; Tag::COUNT])| {
            let everywhere = &counts[&form];
            (form, usage(&std::array::from_fn(|tag| everywhere[tag] - here[tag])))
        };
        let lexicon: FxHashMap<_, _> = count_tags(fold).into_iter().map(elsewhere).collect();
        for word in fold.iter_mut().flat_map(|(words, _)| words) {
            *word = word.with_usage(lexicon[&word.form]);
        }
    }
}

fn usage(counts: &[u32; Tag::COUNT]) -> Option<Usage> {
    let total: u32 = counts.iter().sum();
    let usual = (0..).zip(counts).filter(|&(_, &count)| count >= total.div_ceil(USUAL));
    let is_rare = u32::from(total < 5);
    (total > 0)
        .then(|| Usage { tags: usual.map(|(tag, _)| tag).fold(is_rare, combine), commonest: best(counts).0.into() })
}

#[derive(Default)]
struct Perceptron {
    /// Each feature's place in the two tables.
    places: FxHashMap<u32, usize>,
    weights: Vec<[f32; Tag::COUNT]>,
    /// Each update times the step at which it came, from which the mean over all steps follows.
    timed_updates: Vec<[f64; Tag::COUNT]>,
    step: f64,
}

impl Perceptron {
    fn learn(&mut self, (words, tags): &Sentence) {
        // The history is the model's own guesses, as it will be in use.
        let mut guesses = Vec::with_capacity(words.len());
        for (at, &right) in tags.iter().enumerate() {
            self.step += 1.0;
            let features = features(words, at, &guesses);
            let mut scores = [0.0; Tag::COUNT];
            for place in features.map(|feature| self.places.get(&feature).copied()).into_iter().flatten() {
                scores.iter_mut().zip(&self.weights[place]).for_each(|(score, weight)| *score += weight);
            }
            guesses.push(best(&scores));
            scores[right.index()] -= MARGIN;
            let rival = best(&scores);
            if rival != right {
                self.update(features, right, rival);
            }
        }
    }

    fn update(&mut self, features: [u32; FEATURE_COUNT], right: Tag, rival: Tag) {
        for feature in features {
            let place = *self.places.entry(feature).or_insert_with(|| {
                self.weights.push([0.0; Tag::COUNT]);
                self.timed_updates.push([0.0; Tag::COUNT]);
                self.weights.len() - 1
            });
            for (tag, change) in [(right, 1.0), (rival, -1.0)] {
                self.weights[place][tag.index()] += change;
                self.timed_updates[place][tag.index()] += f64::from(change) * self.step;
            }
        }
    }

    fn into_tagger(mut self) -> Tagger {
        for (weight, timed) in self.weights.iter_mut().flatten().zip(self.timed_updates.iter().flatten()) {
            *weight -= (timed / self.step) as f32;
        }
        let mut sizes: Vec<f32> = self.weights.iter().flatten().map(|w| w.abs()).filter(|&size| size > 0.0).collect();
        sizes.sort_unstable_by(|a, b| b.total_cmp(a));
        let floor = sizes.get(MOST_WEIGHTS).copied().unwrap_or(0.0);
        let scale = f32::from(i8::MAX) / sizes.first().copied().unwrap_or(1.0);

        let mut tagger = Tagger::default();
        for (&feature, &place) in &self.places {
            let kept = (0..).zip(self.weights[place]).filter(|(_, weight)| weight.abs() > floor);
            let rounded = kept.map(|(tag, weight)| [tag, ((weight * scale).round() as i8).cast_unsigned()]);
            let row: Vec<_> = rounded.filter(|&[_, weight]| weight != 0).collect();
            if !row.is_empty() {
                tagger.add_row(feature, &row);
            }
        }
        tagger
    }
}
