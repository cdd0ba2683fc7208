//! The training loop.

use std::iter::Sum;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use candle_core::Var;
use serde::{Deserialize, Serialize};
use tlink_model::{Gradients, Parameters, Stream};

use crate::checkpoint::Checkpoint;
use crate::learner::Learner;
use crate::schedule::Plan;
use crate::validation::Validator;
use crate::{Epoch, Error, Progress, Result, StageName};

/// On a GPU, saving a pretrained encoder takes longer than an epoch. So each second that a save takes beyond this
/// earns [`WORK_PER_SAVE`] seconds of training before the next.
const QUICK_SAVE: Duration = Duration::from_secs(2);
const WORK_PER_SAVE: u32 = 10;

pub(crate) type Observer<'a> = dyn FnMut(Progress) -> ControlFlow<()> + 'a;

/// What a stage minimises.
pub(crate) trait Objective {
    /// The examples of one epoch, in order. Every epoch has as many.
    fn examples(&self, stream: Stream) -> Vec<usize>;

    /// The losses of one batch, and the gradient of their weighted sum.
    fn step(&self, examples: &mut [usize], stream: Stream) -> Result<Step>;
}

/// The outcome of a batch, or of a part of one.
#[derive(Default)]
pub(crate) struct Step {
    pub loss: f64,
    pub skip_gram_loss: f64,
    pub tokens: usize,
    pub gradients: Gradients,
}

impl Sum for Step {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |mut sum, part| {
            sum.loss += part.loss;
            sum.skip_gram_loss += part.skip_gram_loss;
            sum.tokens += part.tokens;
            sum.gradients.extend(part.gradients);
            sum
        })
    }
}

/// One run of the loop.
pub(crate) struct Stage<'a> {
    pub name: StageName,
    pub seed: u64,
    pub plan: Plan,
    pub objective: &'a dyn Objective,
    pub learner: Learner,
    pub selection: Option<Selection<'a>>,
    pub checkpoint: Option<Checkpoint>,
}

/// The choice of which weights to keep. A pretrained encoder is large, so there are copies only where they are needed.
pub(crate) struct Selection<'a> {
    network: &'a Parameters,
    /// With none, the last epoch is the best.
    validator: Option<&'a Validator<'a>>,
    /// The running mean of the network's weights, which is then what gets validated.
    mean: Option<Parameters>,
    /// What was validated at the best epoch, if that need not be the last.
    best: Option<Parameters>,
}

impl<'a> Selection<'a> {
    pub fn new(network: &'a Parameters, validator: Option<&'a Validator<'a>>, plan: &Plan) -> Result<Self> {
        let copy = |needed: bool| needed.then(|| network.duplicate()).transpose();
        let stops_early = validator.is_some() && plan.min_epochs < plan.max_epochs;
        Ok(Self { network, validator, mean: copy(plan.averaging > 1.0)?, best: copy(stops_early)? })
    }
}

/// All that a checkpoint holds besides tensors.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct History {
    steps: u64,
    pub epochs: Vec<Epoch>,
    pub best_epoch: usize,
}

impl Stage<'_> {
    pub fn run(mut self, observe: &mut Observer) -> Result<History> {
        let mut tell = |progress: Progress| observe(progress).continue_value().ok_or(Error::Stopped);
        let mut history: History = match &self.checkpoint {
            Some(checkpoint) => checkpoint.restore(&self.state())?.unwrap_or_default(),
            None => History::default(),
        };
        if !history.epochs.is_empty() {
            self.learner.steps = history.steps;
            tell(Progress::Resumed { stage: self.name, epochs: history.epochs.len() })?;
        }
        let streams = Stream::new(self.seed).named(&self.name.to_string());
        let mut next_save = Instant::now();
        while history.epochs.len() < self.plan.last_epoch(history.best_epoch) {
            let mut epoch = Epoch { number: history.epochs.len() + 1, ..Epoch::default() };
            let mut examples = self.objective.examples(streams.named("order").numbered(epoch.number as u64));
            // Batches of equal size, since Adam takes a full step on even the smallest remainder.
            let (count, steps) = (examples.len(), examples.len().div_ceil(self.plan.batch));
            for number in 0..steps {
                let batch = &mut examples[number * count / steps..(number + 1) * count / steps];
                let step = self.objective.step(batch, streams.numbered(self.learner.steps))?;
                if !(step.loss + step.skip_gram_loss).is_finite() {
                    return Err(Error::Diverged(epoch.number));
                }
                let (plan, taken) = (self.plan, self.learner.steps);
                self.learner.update(|name| plan.rate_of(name, taken, steps), step.gradients)?;
                epoch.loss += step.loss / steps as f64;
                epoch.skip_gram_loss += step.skip_gram_loss / steps as f64;
                epoch.tokens += step.tokens;
                let expected = steps * self.plan.last_epoch(history.best_epoch);
                tell(Progress::Step { stage: self.name, done: self.learner.steps as usize, expected })?;
            }
            self.select(&mut epoch, &mut history)?;
            history.steps = self.learner.steps;
            history.epochs.push(epoch.clone());
            let is_last = history.epochs.len() >= self.plan.last_epoch(history.best_epoch);
            if let Some(checkpoint) = self.checkpoint.as_ref().filter(|_| is_last || Instant::now() >= next_save) {
                let start = Instant::now();
                checkpoint.save(&self.state(), &history)?;
                next_save = Instant::now() + start.elapsed().saturating_sub(QUICK_SAVE) * WORK_PER_SAVE;
            }
            tell(Progress::Epoch(self.name, &epoch))?;
        }
        if let Some(Selection { network, mean, best, .. }) = &self.selection {
            best.as_ref().or(mean.as_ref()).map(|kept| network.assign(kept)).transpose()?;
        }
        Ok(history)
    }

    /// Updates the running mean, validates it, and keeps it if it is the best so far.
    fn select(&self, epoch: &mut Epoch, history: &mut History) -> Result<()> {
        let Some(Selection { network, validator, mean, best }) = &self.selection else { return Ok(()) };
        // The first epochs are far from the rest, so the mean forgets them quickly.
        let share = self.plan.averaging.max(1.0).recip().max(2.0 / (epoch.number + 1) as f64);
        for (name, mean) in mean.iter().flat_map(Parameters::iter) {
            // In this form, weights that do not change keep their exact values.
            let change = (self.learner.parameters.get(name)?.detach() - mean.detach())?;
            mean.set(&(mean.detach() + (change * share)?)?)?;
        }
        let weights = mean.as_ref().unwrap_or(network);
        epoch.validation = validator.map(|validator| validator.validate(weights)).transpose()?;
        let to_beat = history.best_epoch.checked_sub(1).and_then(|index| history.epochs[index].validation);
        let to_beat = to_beat.filter(|_| epoch.number > self.plan.min_epochs);
        // Up to `min_epochs`, and while nothing has scored, the latest epoch is the best guess.
        if to_beat.zip(epoch.validation).is_none_or(|(best, latest)| best.score == 0.0 || latest.score > best.score) {
            history.best_epoch = epoch.number;
            best.as_ref().map(|best| best.assign(weights)).transpose()?;
        }
        Ok(())
    }

    /// Every tensor that the next epoch depends on.
    fn state(&self) -> Vec<(String, &Var)> {
        let mut sets = vec![("weights", &self.learner.parameters)];
        let copies = self.selection.iter().flat_map(|selection| [("mean", &selection.mean), ("best", &selection.best)]);
        sets.extend(copies.filter_map(|(set, copy)| Some((set, copy.as_ref()?))));
        let weights = sets
            .into_iter()
            .flat_map(|(set, parameters)| parameters.iter().map(move |(name, value)| (set, name, value)));
        let moments = self.learner.moments.iter().flat_map(|(name, moments)| {
            [("first", name.as_str(), &moments.first), ("second", name.as_str(), &moments.second)]
        });
        weights.chain(moments).map(|(set, name, value)| (format!("{set}/{name}"), value)).collect()
    }
}
