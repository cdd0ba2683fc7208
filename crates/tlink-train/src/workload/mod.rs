//! Random examples for timing, which go through the same code as real ones.

mod encoder;

use rand::RngExt;
use tlink_model::{Batch, Network, Parameters, Stream};
use tlink_pipeline::{Device, Examples, Features, Label, Lexicon, Recipe, Schema, classify};
use tlink_text::{Vocabulary, WordCounts};

pub use self::encoder::EncoderWorkload;
use crate::Result;
use crate::learner::Learner;
use crate::relations::Relations;
use crate::skip_gram::Corpus;
use crate::stage::Objective;

/// A recipe's network and one batch of random windows, for the project's benchmark. It is not a stable interface.
pub struct Workload {
    network: Network,
    windows: RandomWindows,
    classes: Vec<u32>,
    skip_gram: Option<(Corpus, Parameters)>,
    learner: Learner,
}

struct RandomWindows {
    length: usize,
    /// The ids and features of every window.
    all: Batch,
}

impl Workload {
    /// `shape` is the number of windows and their length.
    pub fn new(recipe: Recipe, words: usize, classes: usize, shape: (usize, usize), device: Device) -> Result<Self> {
        let (mut schema, settings) = (Schema::default(), recipe.skip_gram.clone());
        schema.labels = vec![Label::default(); classes - 1];
        let mut architecture =
            Features::new(recipe, schema, Lexicon::Words(Vocabulary::new(&WordCounts::default(), 1)))?.architecture();
        architecture.tables[0].rows = words;

        let (mut generator, tokens, mut all) = (Stream::new(0).generator(), shape.0 * shape.1, Batch::default());
        let mut draw =
            |count: usize, top: usize| Vec::from_iter((0..count).map(|_| generator.random_range(0..top as u32)));
        all.ids = architecture.tables.iter().map(|table| draw(tokens, table.rows)).collect();
        all.features =
            draw(tokens * architecture.features, 1000).into_iter().map(|value| value as f32 / 1000.0).collect();
        let network = Network::random(architecture, 0, &device.open()?)?;
        let skip_gram = (settings.weight > 0.0).then(|| -> Result<_> {
            let corpus = Corpus::new(vec![draw(50 * words, words)], words, &settings);
            let parameters = corpus.parameters(network.parameters(), 0)?;
            Ok((corpus, parameters))
        });
        let skip_gram = skip_gram.transpose()?;
        let learner = Learner::new([network.parameters()].into_iter().chain(skip_gram.iter().map(|parts| &parts.1)))?;
        Ok(Self {
            network,
            windows: RandomWindows { length: shape.1, all },
            classes: draw(shape.0, classes),
            skip_gram,
            learner,
        })
    }

    /// One step of training: forward with dropout, backward and Adam.
    pub fn train(&mut self) -> Result<()> {
        let objective = Relations {
            network: &self.network,
            examples: &self.windows,
            classes: &self.classes,
            negative_share: 1.0,
            fixed_words: false,
            skip_gram: self.skip_gram.as_ref().map(|(corpus, parameters)| (corpus, parameters)),
        };
        let step = objective.step(&mut Vec::from_iter(0..self.classes.len()), Stream::new(self.learner.steps))?;
        self.learner.update(|_| 0.001, step.gradients)?;
        Ok(self.network.device().synchronize()?)
    }

    /// The probabilities of every window.
    pub fn predict(&self) -> Result<Vec<f32>> {
        Ok(classify(&self.network, &self.windows, self.classes.len())?)
    }

    /// The vector instructions in use, and the floating-point operations of a small product repeated on every thread.
    pub fn peak(times: usize) -> (&'static str, usize) {
        (tlink_kernels::instruction_set(), rayon::broadcast(|_| tlink_kernels::repeat_product(times)).into_iter().sum())
    }

    /// The same in 8 bits, on this thread.
    pub fn int8_peak(times: usize) -> (&'static str, usize) {
        (tlink_kernels::int8_instruction_set(), tlink_kernels::repeat_int8_product(times))
    }
}

impl Examples for RandomWindows {
    fn length(&self, _: usize) -> usize {
        self.length
    }

    fn batch(&self, examples: &[usize]) -> Batch {
        fn pick<T: Copy>(values: &[T], examples: &[usize], each: usize) -> Vec<T> {
            examples.iter().flat_map(|example| &values[example * each..][..each]).copied().collect()
        }
        let mut batch = Batch::default();
        batch.lengths = vec![self.length; examples.len()];
        batch.ids = self.all.ids.iter().map(|ids| pick(ids, examples, self.length)).collect();
        batch.features =
            pick(&self.all.features, examples, self.all.features.len() / self.all.ids[0].len() * self.length);
        batch
    }
}
