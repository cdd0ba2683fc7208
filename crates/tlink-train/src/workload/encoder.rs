//! A pretrained encoder's shape, with random weights and random pieces.

use rand::RngExt;
use tlink_model::{Architecture, Batch, Encoder, Heads, Network, Pass, Stream, Table, Transformer};
use tlink_pipeline::{Device, Examples, map_shards};

use crate::Result;
use crate::learner::Learner;

/// An encoder under the least of heads and one batch, for the project's benchmark. It is not a stable interface.
pub struct EncoderWorkload {
    network: Network,
    sequences: RandomSequences,
    learner: Learner,
}

struct RandomSequences(Vec<Vec<u32>>);

impl EncoderWorkload {
    /// `config` is a Hugging Face `config.json`. A `length` counts the two special pieces.
    pub fn new(config: &str, (count, length): (usize, usize), bfloat16: bool, device: Device) -> Result<Self> {
        let (transformer, mut generator) = (Transformer::from_config(config)?, Stream::new(0).generator());
        let mut piece = |_| generator.random_range(0..transformer.pieces() as u32);
        let sequences = RandomSequences((0..count).map(|_| (2..length).map(&mut piece).collect()).collect());
        let (mut heads, mut encoder) = (Heads::default(), Encoder::default());
        (heads.marks, heads.distances, heads.tags, encoder.bfloat16) = ((1, 1), 1, 2, bfloat16);
        let mut architecture = Architecture::new(vec![Table::new("shapes", 1, 1, 1.0)], encoder, 2);
        (architecture.transformer, architecture.heads) = (Some(transformer), Some(heads));
        let network = Network::random(architecture, 0, &device.open()?)?;
        Ok(Self { learner: Learner::new([network.parameters()])?, network, sequences })
    }

    /// Reads the batch. In `training` that is with dropout, and backward and Adam follow.
    pub fn step(&mut self, training: bool) -> Result<()> {
        let (network, stream) = (&self.network, Stream::new(self.learner.steps));
        let mut all = Vec::from_iter(0..self.sequences.0.len());
        let gradients = map_shards(&self.sequences, &mut all, network.device(), |_, _, batch| {
            let weights = network.parameters();
            let mut pass = if training { Pass::training(weights, stream) } else { Pass::predicting(weights) };
            let states = network.read(&mut pass, &batch)?;
            let loss = network.tags(&pass, &states)?.sqr()?.mean_all()?;
            Ok(if training { pass.gradients(&loss)? } else { Vec::new() })
        })?;
        self.learner.update(|_| 1e-5, gradients.into_iter().flatten().collect())?;
        Ok(network.device().synchronize()?)
    }
}

impl Examples for RandomSequences {
    fn length(&self, example: usize) -> usize {
        self.0[example].len()
    }

    fn batch(&self, examples: &[usize]) -> Batch {
        let mut batch = Batch::default();
        batch.pieces.ids = examples.iter().flat_map(|&example| &self.0[example]).copied().collect();
        batch.pieces.rows = (0..batch.pieces.ids.len() as u32).collect();
        batch.pieces.lengths = examples.iter().map(|&example| self.length(example)).collect();
        (batch.lengths, batch.ids) = (batch.pieces.lengths.clone(), vec![vec![0; batch.pieces.ids.len()]]);
        batch
    }
}
