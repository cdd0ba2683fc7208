//! The head that chooses an event's time. Its inputs are hashes of what rules say of the event and of each choice.
//!
//! A choice's rows are summed with the event's, pass a rectifier, and give a logit for the choice and one for each way
//! in which the event can stand to it.

use candle_core::{Device, Tensor};
use tlink_model::Parameters;

use crate::Result;

/// The weights of the head.
#[derive(Clone, Debug)]
pub struct Chooser {
    /// A row for each hash.
    pub table: Vec<f32>,
    /// A row for each unit, and one for the bias.
    pub output: Vec<f32>,
    /// The units.
    pub width: usize,
}

impl Chooser {
    /// The name of the parameter with the rows.
    pub const TABLE: &str = "anchors.features";
    /// The name of the one with the output layer.
    pub const OUTPUT: &str = "anchors.head";
    /// The ways in which an event can stand to its time.
    pub const WAYS: usize = 8;
    /// The logits of each choice.
    pub const LOGITS: usize = 1 + Self::WAYS;

    /// Takes the two parameters' values. `None` if their shapes do not fit.
    pub fn new(table: &Tensor, output: &Tensor) -> Option<Self> {
        let values =
            |tensor: &Tensor| tensor.to_dtype(candle_core::DType::F32).ok()?.flatten_all().ok()?.to_vec1().ok();
        let (rows, width) = table.dims2().ok()?;
        (rows * width > 0 && output.dims() == [width + 1, Self::LOGITS]).then_some(Self {
            table: values(table)?,
            output: values(output)?,
            width,
        })
    }

    pub(crate) fn parameters(&self) -> Result<Parameters> {
        let mut parameters = Parameters::default();
        for (name, values, width) in
            [(Self::TABLE, &self.table, self.width), (Self::OUTPUT, &self.output, Self::LOGITS)]
        {
            parameters.insert(name, &Tensor::from_slice(values, (values.len() / width, width), &Device::Cpu)?)?;
        }
        Ok(parameters)
    }

    /// Adds the rows of some hashes to `sum`.
    pub fn add_rows(table: &[f32], features: &[u32], sum: &mut [f32]) {
        let (width, rows) = (sum.len(), (table.len() / sum.len()) as u32);
        for feature in features {
            sum.iter_mut()
                .zip(&table[(feature % rows) as usize * width..][..width])
                .for_each(|(sum, value)| *sum += value);
        }
    }

    /// The logits of a choice whose rows have this sum.
    pub fn logits(output: &[f32], sum: &[f32]) -> [f32; Self::LOGITS] {
        let mut logits = [0.0; Self::LOGITS];
        for (unit, row) in sum.iter().map(|unit| unit.max(0.0)).chain([1.0]).zip(output.chunks_exact(Self::LOGITS)) {
            logits.iter_mut().zip(row).for_each(|(logit, weight)| *logit += unit * weight);
        }
        logits
    }

    /// For each choice's logits, its probability among them all, and that of each way.
    pub fn probabilities(logits: &[[f32; Self::LOGITS]]) -> Vec<(f32, [f32; Self::WAYS])> {
        let normalise = |values: &mut [f32]| {
            let top = values.iter().copied().fold(f32::MIN, f32::max);
            values.iter_mut().for_each(|value| *value = (*value - top).exp());
            let sum: f32 = values.iter().sum();
            values.iter_mut().for_each(|value| *value /= sum);
        };
        let mut chosen = Vec::from_iter(logits.iter().map(|own| own[0]));
        normalise(&mut chosen);
        let ways = logits.iter().map(|&[_, mut ways @ ..]| {
            normalise(&mut ways);
            ways
        });
        chosen.into_iter().zip(ways).collect()
    }

    /// The probabilities for an event with these features, and for choices with those.
    pub fn answer<'a>(
        &self,
        shared: &[u32],
        choices: impl Iterator<Item = &'a [u32]>,
    ) -> Vec<(f32, [f32; Self::WAYS])> {
        let (mut base, mut sum) = (vec![0.0; self.width], vec![0.0; self.width]);
        Self::add_rows(&self.table, shared, &mut base);
        Self::probabilities(&Vec::from_iter(choices.map(|features| {
            sum.copy_from_slice(&base);
            Self::add_rows(&self.table, features, &mut sum);
            Self::logits(&self.output, &sum)
        })))
    }
}
