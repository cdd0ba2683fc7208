//! The stage that learns to which time each event belongs.

use std::ops::ControlFlow;

use candle_core::{Device, Tensor};
use rand::RngExt;
use rand::seq::SliceRandom;
use tlink_kernels::Gradient;
use tlink_model::{Parameters, Stream};
use tlink_pipeline::recipe::Anchors;
use tlink_pipeline::{Chooser, Model};

use crate::learner::Learner;
use crate::schedule::Plan;
use crate::stage::{Objective, Stage, Step};
use crate::{Error, Progress, Result, StageName};

const BATCH: usize = 256;

/// One event, with the times that it could belong to.
#[derive(Clone, Debug)]
pub struct AnchorExample {
    /// Hashes of what is known of the event.
    pub shared: Vec<u32>,
    /// For each choice its hashes and, if it is right, the ways in which the event may stand to it.
    pub choices: Vec<(Vec<u32>, Option<Vec<usize>>)>,
}

/// The model with a head for anchors, learned as `settings` say. It starts from the head that the model has, if any.
pub fn learn_anchors(
    model: Model,
    settings: &Anchors,
    examples: &[AnchorExample],
    mut observe: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Model> {
    if examples.is_empty() {
        return Err(Error::NoLinks("the recipe learns anchors, and no corpus has links of the kind ANCHOR".into()));
    }
    let (seed, mut parameters) = (model.recipe().seed, model.anchor_parameters()?);
    if model.anchors().is_none() {
        parameters.insert_random(Chooser::TABLE, (settings.rows, settings.width), 0.01, seed, &Device::Cpu)?;
        parameters.insert_random(Chooser::OUTPUT, (settings.width + 1, Chooser::LOGITS), 0.3, seed, &Device::Cpu)?;
    }
    let plan = Plan { batch: BATCH, rate: settings.rate, decay: true, warm_up: 0.05, ..Plan::default() }
        .lasting(settings.epochs);
    let (objective, learner) =
        (Choices { examples, parameters: &parameters, dropout: settings.dropout }, Learner::new([&parameters])?);
    Stage { name: StageName::Anchors, seed, plan, objective: &objective, learner, selection: None, checkpoint: None }
        .run(&mut observe)?;
    // Then the model predicts the same before it is saved as after.
    let stored = model.recipe().stored_type();
    let [table, output] = [Chooser::TABLE, Chooser::OUTPUT].map(|name| parameters.get(name)?.detach().to_dtype(stored));
    Ok(model.with_anchors(Chooser::new(&table?, &output?), settings.clone()))
}

struct Choices<'a> {
    examples: &'a [AnchorExample],
    parameters: &'a Parameters,
    dropout: f64,
}

impl Objective for Choices<'_> {
    fn examples(&self, stream: Stream) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.examples.len());
        order.shuffle(&mut stream.generator());
        order
    }

    /// The layers are so small that plain loops are faster than a graph.
    fn step(&self, chosen: &mut [usize], stream: Stream) -> Result<Step> {
        let (table, output) = (self.parameters.get(Chooser::TABLE)?, self.parameters.get(Chooser::OUTPUT)?);
        let (rows, width) = table.dims2()?;
        let [table, output] = [table, output].map(|own| own.flatten_all()?.to_vec1::<f32>());
        let (table, output, mut generator, share) =
            (table?, output?, stream.generator(), (chosen.len() as f32).recip());
        let (mut table_slope, mut output_slope, mut step) =
            (vec![0.0; table.len()], vec![0.0; output.len()], Step::default());
        for AnchorExample { shared, choices } in chosen.iter().map(|&at| &self.examples[at]) {
            let mut kept = |features: &[u32]| {
                Vec::from_iter(features.iter().copied().filter(|_| !generator.random_bool(self.dropout)))
            };
            let (shared, own) = (kept(shared), Vec::from_iter(choices.iter().map(|choice| kept(&choice.0))));
            let scale = (1.0 - self.dropout as f32).recip();
            let sums = Vec::from_iter(own.iter().map(|features| {
                let mut sum = vec![0.0; width];
                [&shared, features].into_iter().for_each(|features| Chooser::add_rows(&table, features, &mut sum));
                Vec::from_iter(sum.into_iter().map(|unit| unit * scale))
            }));
            let found = Chooser::probabilities(&Vec::from_iter(sums.iter().map(|sum| Chooser::logits(&output, sum))));
            let right = choices
                .iter()
                .zip(&found)
                .filter(|own| own.0.1.is_some())
                .map(|own| own.1.0)
                .sum::<f32>()
                .max(f32::MIN_POSITIVE);
            step.loss -= f64::from(share * right.ln());
            let mut back = |features: &[u32], slope: &[f32]| {
                for row in features.iter().map(|feature| *feature as usize % rows * width) {
                    table_slope[row..row + width].iter_mut().zip(slope).for_each(|(sum, term)| *sum += term);
                }
            };
            let mut shared_slope = vec![0.0; width];
            for (((sum, features), (probability, ways)), (_, truth)) in sums.iter().zip(&own).zip(found).zip(choices) {
                // Any right choice will do, and each is held to its way as far as it is believed.
                let believed = if truth.is_some() { probability / right } else { 0.0 };
                let allowed = truth.as_deref().unwrap_or_default();
                let within = allowed.iter().map(|&at| ways[at]).sum::<f32>().max(f32::MIN_POSITIVE);
                let way =
                    |at: usize| believed * (ways[at] - if allowed.contains(&at) { ways[at] / within } else { 0.0 });
                let slopes: [f32; Chooser::LOGITS] =
                    std::array::from_fn(|at| share * at.checked_sub(1).map_or(probability - believed, way));
                let mut slope = vec![0.0; width];
                for (at, unit) in sum.iter().chain(&[1.0]).enumerate().filter(|own| *own.1 > 0.0) {
                    let weights = at * Chooser::LOGITS..(at + 1) * Chooser::LOGITS;
                    output_slope[weights.clone()].iter_mut().zip(slopes).for_each(|(sum, term)| *sum += unit * term);
                    slope.get_mut(at).into_iter().for_each(|own| {
                        *own = scale * output[weights.clone()].iter().zip(slopes).map(|(a, b)| a * b).sum::<f32>()
                    });
                }
                back(features, &slope);
                shared_slope.iter_mut().zip(slope).for_each(|(sum, term)| *sum += term);
            }
            back(&shared, &shared_slope);
        }
        for (name, slope, shape) in [
            (Chooser::TABLE, table_slope, (rows, width)),
            (Chooser::OUTPUT, output_slope, (width + 1, Chooser::LOGITS)),
        ] {
            step.gradients.push((name.into(), Gradient::Dense(Tensor::from_vec(slope, shape, &Device::Cpu)?)));
        }
        Ok(step)
    }
}
