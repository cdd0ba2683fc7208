//! Pre-training a passage network's lowest LSTM to foretell the next word in each direction (Peters et al., 2017).
//!
//! Skip-gram gives each word a meaning. This also teaches the shape of a sentence, which a few annotated notes cannot.

use candle_core::Tensor;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use tlink_document::Document;
use tlink_kernels::{Gradient, Target, softmax_loss};
use tlink_model::{Batch, Network, Parameters, Pass, Stream};
use tlink_pipeline::{Examples, Features, Prepared, map_shards};
use tlink_text::Vocabulary;

use crate::Result;
use crate::schedule::Plan;
use crate::stage::{Objective, Step};

/// The output layers, forward and backward. Only this stage has them.
const OUTPUTS: [&str; 2] = ["next_word", "previous_word"];
/// The commonest words, which carry the grammar, are told apart. The rest are one class, which keeps the softmax cheap.
const CLASSES: usize = 1024;
const BATCH: usize = 16;
const RATE: f64 = 0.01;
const DROPOUT: f64 = 0.1;

pub(crate) struct NextWord {
    features: Features,
    network: Network,
    /// All that the stage trains.
    pub parameters: Parameters,
    notes: Vec<Prepared>,
    /// Each passage, by its note and its index there.
    examples: Vec<(usize, usize)>,
}

impl NextWord {
    /// For a network whose weights it shares.
    pub fn new(features: &Features, network: &Network, texts: &[&str]) -> Result<Self> {
        // With no pairs to reach, passages need not overlap.
        let mut recipe = features.recipe().clone();
        (recipe.window.context, recipe.candidates.max_tokens, recipe.dropout.input) = (0, Some(0), DROPOUT);
        let (seed, units) = (recipe.seed, recipe.encoder.units);
        let features = Features::new(recipe, features.schema().clone(), features.lexicon().clone())?;
        let network = Network::new(features.architecture(), network.parameters().clone())?;

        let mut parameters = network.below_heads()?;
        for name in OUTPUTS {
            let spread = (units as f32).sqrt().recip();
            parameters.insert_random(name, (CLASSES, units + 1), spread, seed, network.device())?;
        }
        let prepare = |text: &&str| {
            let document = Document::new("", *text);
            features.prepare(&document, features.recipe().note(&document))
        };
        let notes: Vec<Prepared> = texts.par_iter().map(prepare).collect::<Result<_, _>>()?;
        let examples = notes.iter().enumerate().flat_map(|(i, note)| (0..note.passages.len()).map(move |j| (i, j)));
        Ok(Self { examples: examples.collect(), features, network, parameters, notes })
    }

    /// The word vectors are trained already, and move slowly.
    pub fn plan(&self) -> Plan {
        let rates = Plan { rate: RATE, pretrained_rate: Some(RATE / 5.0), ..Plan::default() };
        Plan { batch: BATCH, decay: true, warm_up: 0.02, ..rates }
            .lasting(self.features.recipe().encoder.pretrain_epochs)
    }
}

/// For each token, the class of the word after it in its passage, and of the word before it.
fn neighbours(batch: &Batch) -> [Vec<Option<Target>>; 2] {
    let class = |&word: &u32| if (word as usize) < CLASSES { word } else { Vocabulary::UNKNOWN };
    let (mut rest, [mut next, mut previous]) = (&batch.ids[0][..], [Vec::new(), Vec::new()]);
    for &length in &batch.lengths {
        let words = rest.split_off(..length).unwrap_or_default();
        let targets = words.iter().map(|word| Some(Target { class: class(word), weight: 1.0 }));
        next.extend(targets.clone().skip(1).chain([None]));
        previous.extend([None].into_iter().chain(targets).take(length));
    }
    [next, previous]
}

impl Examples for NextWord {
    fn length(&self, example: usize) -> usize {
        let (note, index) = self.examples[example];
        self.notes[note].lengths[index] as usize
    }

    fn batch(&self, examples: &[usize]) -> Batch {
        self.features.batch(examples.iter().map(|&example| self.examples[example]).map(|(i, j)| (&self.notes[i], j)))
    }
}

impl Objective for NextWord {
    fn examples(&self, stream: Stream) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.examples.len());
        order.shuffle(&mut stream.generator());
        order
    }

    fn step(&self, chosen: &mut [usize], stream: Stream) -> Result<Step> {
        let share = 0.5 / chosen.iter().map(|&example| self.length(example)).sum::<usize>() as f32;
        let steps = map_shards(self, chosen, self.network.device(), |shard, _, batch| {
            let mut pass = Pass::training(self.network.parameters(), stream.numbered(shard as u64));
            let (mut step, mut slopes) = (Step { tokens: batch.marks.len(), ..Step::default() }, Vec::new());
            let states = self.network.lowest_states(&mut pass, &batch)?;
            for ((states, name), wanted) in states.into_iter().zip(OUTPUTS).zip(neighbours(&batch)) {
                let targets = Vec::from_iter(wanted.iter().map(|target| (share, target.as_slice())));
                let found = softmax_loss(&states.detach(), self.parameters.get(name)?, &targets)?;
                step.loss += f64::from(found.loss);
                step.gradients.push((name.into(), Gradient::Dense(found.weight)));
                slopes.push((states * found.input)?.sum_all()?);
            }
            step.gradients.extend(pass.gradients(&Tensor::stack(&slopes, 0)?.sum_all()?)?);
            Ok(step)
        })?;
        Ok(steps.into_iter().sum())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_stay_inside_their_passage_and_rare_words_share_a_class() {
        let mut batch = Batch::default();
        (batch.lengths, batch.ids) = (vec![3, 1], vec![vec![5, 90_000, 7, 8]]);
        let classes = neighbours(&batch).map(|side| Vec::from_iter(side.iter().map(|own| own.map(|own| own.class))));
        assert_eq!(classes, [[Some(0), Some(7), None, None], [None, Some(5), Some(0), None]]);
    }
}
