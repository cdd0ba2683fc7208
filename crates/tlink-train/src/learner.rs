//! Parameters with their optimiser's state.

use std::collections::BTreeMap;

use rayon::prelude::*;
use tlink_kernels::{Adam, Gradient, Moments};
use tlink_model::{Gradients, Parameters};

use crate::Result;

/// What an update changes.
pub(crate) struct Learner {
    pub parameters: Parameters,
    pub moments: BTreeMap<String, Moments>,
    pub steps: u64,
}

impl Learner {
    /// For the union of these sets, whose memory it shares.
    pub fn new<'a>(sets: impl IntoIterator<Item = &'a Parameters>) -> Result<Self> {
        let (mut parameters, mut moments) = (Parameters::default(), BTreeMap::new());
        for (name, value) in sets.into_iter().flat_map(Parameters::iter) {
            parameters.insert(name, value)?;
            moments.insert(name.to_owned(), Moments::zeros(value)?);
        }
        Ok(Self { parameters, moments, steps: 0 })
    }

    /// One step of Adam on the sum of the gradients. A parameter that has none stays as it is.
    pub fn update(&mut self, rate_of: impl Fn(&str) -> f64 + Sync, gradients: Gradients) -> Result<()> {
        self.steps += 1;
        let mut grouped: BTreeMap<String, Vec<Gradient>> = BTreeMap::new();
        gradients.into_iter().for_each(|(name, gradient)| grouped.entry(name).or_default().push(gradient));
        let update = |(name, parts): (String, Vec<Gradient>)| {
            let adam = Adam::new(rate_of(&name) as f32, self.steps);
            adam.update(self.parameters.get(&name)?, &self.moments[&name], &parts)
        };
        // A GPU takes its work from one queue, for which threads would only contend.
        if self.parameters.iter().all(|(_, value)| value.device().is_cpu()) {
            Ok(grouped.into_par_iter().try_for_each(update)?)
        } else {
            Ok(grouped.into_iter().try_for_each(update)?)
        }
    }
}
