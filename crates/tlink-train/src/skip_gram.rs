//! The skip-gram loss (Leeuwenberg and Moens, section 3.2), and pre-training on it alone.

use candle_core::Tensor;
use rand::RngExt;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rayon::prelude::*;
use tlink_kernels::{Gradient, Target, gather, softmax_loss};
use tlink_model::{Parameters, Stream};
use tlink_pipeline::WORDS;
use tlink_pipeline::recipe::SkipGram;

use crate::Result;
use crate::checkpoint::Fingerprint;
use crate::schedule::Plan;
use crate::stage::{Objective, Step};

/// The output layer. Only training has it.
const CONTEXTS: &str = "contexts";
/// Stands between notes, so that no window crosses from one to the next.
pub(crate) const BREAK: u32 = u32::MAX;

/// In pre-training, the occurrences of a drawn word that share its softmax.
const OCCURRENCES: usize = 32;
/// The words drawn in an epoch of pre-training, for each word of the vocabulary.
const DRAWS: usize = 4;

/// After pre-training, the greatest root mean square of a word's vector.
const LONGEST: f64 = 0.9;

/// The text, as word ids.
#[derive(Clone)]
pub(crate) struct Corpus {
    pub words: Vec<u32>,
    pub vocabulary: usize,
    settings: SkipGram,
}

impl Corpus {
    pub fn new(mut texts: Vec<Vec<u32>>, vocabulary: usize, settings: &SkipGram) -> Self {
        // Then runs that have the same text can share their pre-training, however it is split between their inputs.
        texts.sort_unstable();
        let words = texts.into_iter().flat_map(|text| text.into_iter().chain([BREAK])).collect();
        Self { words, vocabulary, settings: settings.clone() }
    }

    pub fn fingerprint(&self, fingerprint: Fingerprint) -> Fingerprint {
        fingerprint.words(&self.words).json(&(self.vocabulary, self.settings.window, self.settings.left_right))
    }

    /// The same text with the sides alike, if the recipe wants that of pre-training alone.
    pub fn for_plain_pretraining(&self) -> Option<Self> {
        (self.settings.left_right && self.settings.plain_pretraining).then(|| {
            let mut plain = self.clone();
            plain.settings.left_right = false;
            plain
        })
    }

    /// Gives the output layer that plain pre-training left a copy of each class for the other side.
    pub fn tell_sides_apart(parameters: &mut Parameters) -> Result<()> {
        let plain = parameters.get(CONTEXTS)?.detach();
        Ok(parameters.insert(CONTEXTS, &Tensor::cat(&[&plain, &plain], 0)?)?)
    }

    /// The word table with a new output layer beside it.
    pub fn parameters(&self, network: &Parameters, seed: u64) -> Result<Parameters> {
        let (words, mut parameters) = (network.get(WORDS)?, Parameters::default());
        let (classes, width) = (self.vocabulary << u8::from(self.settings.left_right), words.dim(1)?);
        parameters.insert(WORDS, words)?;
        parameters.insert_random(
            CONTEXTS,
            (classes, width + 1),
            (width as f32).sqrt().recip(),
            seed,
            words.device(),
        )?;
        Ok(parameters)
    }

    /// The loss on `count` places drawn from the whole text, with its gradient times the recipe's λ.
    fn sample(&self, parameters: &Parameters, count: usize, stream: Stream) -> Result<Step> {
        let mut generator = stream.generator();
        let drawn = std::iter::repeat_with(|| generator.random_range(0..self.words.len() as u64) as usize);
        let places = drawn.filter(|&place| self.words[place] != BREAK).take(count).collect();
        self.loss(parameters, places, self.settings.weight, self.settings.summed)
    }

    /// The mean cross-entropy of the neighbours of these places or, if `summed`, the mean of each place's sum. All places
    /// of one word share one softmax.
    fn loss(&self, parameters: &Parameters, mut places: Vec<usize>, weight: f64, summed: bool) -> Result<Step> {
        places.sort_unstable_by_key(|&place| (self.words[place], place));
        let neighbours = |places: &[usize]| Vec::from_iter(places.iter().flat_map(|&place| self.neighbours(place)));
        let by_word: Vec<&[usize]> = places.chunk_by(|&a, &b| self.words[a] == self.words[b]).collect();
        let rows: Vec<(u32, Vec<Target>)> =
            by_word.par_iter().map(|places| (self.words[places[0]], neighbours(places))).collect();
        let terms = if summed { places.len() } else { rows.iter().map(|row| row.1.len()).sum() };
        let factor = weight as f32 / terms.max(1) as f32;

        let (words, contexts) = (parameters.get(WORDS)?, parameters.get(CONTEXTS)?);
        let shards = if words.device().is_cpu() { rayon::current_num_threads() } else { 1 };
        // Each shard makes a gradient as large as the output layer, which a few rows do not repay.
        let steps = rows.par_chunks(rows.len().div_ceil(shards).max(16)).map(|rows| {
            let ids: Vec<u32> = rows.iter().map(|row| row.0).collect();
            let targets: Vec<_> = rows.iter().map(|row| (factor, row.1.as_slice())).collect();
            let result = softmax_loss(&gather(&[(words, &ids)], &[])?, contexts, &targets)?;
            let gradients = vec![
                (WORDS.into(), Gradient::Rows { ids, values: result.input, column: 0 }),
                (CONTEXTS.into(), Gradient::Dense(result.weight)),
            ];
            Ok(Step { skip_gram_loss: f64::from(result.loss) / weight, gradients, ..Step::default() })
        });
        Ok(steps.collect::<Result<Vec<_>>>()?.into_iter().sum())
    }

    fn neighbours(&self, place: usize) -> impl Iterator<Item = Target> {
        let (window, in_note) = (self.settings.window, |word: &&u32| **word != BREAK);
        let right_offset = if self.settings.left_right { self.vocabulary as u32 } else { 0 };
        let left = self.words[..place].iter().rev().take(window).take_while(in_note).copied();
        let right =
            self.words[place + 1..].iter().take(window).take_while(in_note).map(move |word| word + right_offset);
        left.chain(right).map(|class| Target { class, weight: 1.0 })
    }
}

/// Another loss, with the skip-gram loss on some places if that goes on (Leeuwenberg and Moens, equation 5).
///
/// They run side by side, so that a thread that finishes its slice of one early has the other to go on with.
pub(crate) fn beside(
    skip_gram: Option<(&Corpus, &Parameters)>,
    places: usize,
    stream: Stream,
    other: impl FnOnce() -> Result<Step> + Send,
) -> Result<Step> {
    let words = || skip_gram.map(|(corpus, parameters)| corpus.sample(parameters, places, stream.named("skip-gram")));
    let (other, words) = rayon::join(other, words);
    Ok([other?].into_iter().chain(words.transpose()?).sum())
}

/// The stage that trains the word table alone. Its examples are words, not places, so its cost follows the
/// vocabulary and not the length of the text.
pub(crate) struct Pretraining<'a> {
    corpus: &'a Corpus,
    parameters: &'a Parameters,
    /// Where each word occurs.
    places: Vec<Vec<usize>>,
}

impl<'a> Pretraining<'a> {
    pub fn new(corpus: &'a Corpus, parameters: &'a Parameters) -> Self {
        let mut places = vec![Vec::new(); corpus.vocabulary];
        for (place, &word) in corpus.words.iter().enumerate().filter(|(_, word)| **word != BREAK) {
            places[word as usize].push(place);
        }
        Self { corpus, parameters, places }
    }

    pub fn plan(&self) -> Plan {
        let batch = (self.corpus.vocabulary / 16).clamp(8, 384);
        Plan { batch, rate: 0.03, decay: true, ..Plan::default() }.lasting(self.corpus.settings.pretrain_epochs)
    }

    /// Gives each column of the word table a mean of 0 and a deviation of 1 over the frequent words, and changes the
    /// output layer to match. Small vectors with a large common part would be drowned by the other inputs.
    ///
    /// A rare word's few updates leave it a long and noisy vector, which a classifier memorises, so those are shortened.
    pub fn standardise(&self) -> Result<()> {
        let (table, contexts) = (self.parameters.get(WORDS)?, self.parameters.get(CONTEXTS)?);
        let ((rows, width), vocabulary) = (table.dims2()?, self.corpus.vocabulary);
        let words = table.detach().narrow(0, 0, vocabulary)?;
        let frequent = words.narrow(0, 0, (vocabulary / 5).max(100).min(vocabulary))?;
        let mean = frequent.mean_keepdim(0)?;
        let deviation = frequent.broadcast_sub(&mean)?.sqr()?.mean_keepdim(0)?.sqrt()?.maximum(1e-3)?;
        let words = words.broadcast_sub(&mean)?.broadcast_div(&deviation)?;
        let excess = (words.sqr()?.mean_keepdim(1)?.sqrt()? / LONGEST)?.maximum(1.0)?;
        let marks = table.detach().narrow(0, vocabulary, rows - vocabulary)?;
        table.set(&Tensor::cat(&[words.broadcast_div(&excess)?, marks], 0)?)?;

        let (weights, bias) = (contexts.detach().narrow(1, 0, width)?, contexts.detach().narrow(1, width, 1)?);
        let bias = (bias + weights.broadcast_mul(&mean)?.sum_keepdim(1)?)?;
        Ok(contexts.set(&Tensor::cat(&[weights.broadcast_mul(&deviation)?, bias], 1)?.contiguous()?)?)
    }
}

impl Objective for Pretraining<'_> {
    /// Words by the root of their frequency, as word2vec's subsampling draws them.
    fn examples(&self, stream: Stream) -> Vec<usize> {
        let weights = WeightedIndex::new(self.places.iter().map(|places| (places.len() as f64).sqrt()));
        weights.map_or(Vec::new(), |weights| {
            weights.sample_iter(stream.generator()).take(DRAWS * self.places.len()).collect()
        })
    }

    fn step(&self, words: &mut [usize], stream: Stream) -> Result<Step> {
        let (mut generator, mut drawn) = (stream.generator(), Vec::new());
        for places in words.iter().map(|&word| &self.places[word]) {
            drawn.extend((0..OCCURRENCES).map(|_| places[generator.random_range(0..places.len() as u64) as usize]));
        }
        self.corpus.loss(self.parameters, drawn, 1.0, false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_stay_inside_their_note_and_know_their_side() {
        let classes = |settings: &SkipGram, place| {
            let corpus = Corpus::new(vec![vec![5, 6], vec![1, 2, 3, 4]], 10, settings);
            corpus.neighbours(place).map(|target| target.class).collect::<Vec<_>>()
        };
        let mut settings = SkipGram::default();
        assert_eq!((classes(&settings, 2), classes(&settings, 5)), (vec![2, 1, 4], vec![6]));
        settings.left_right = true;
        assert_eq!(classes(&settings, 2), [2, 1, 14]);
    }
}
