//! Named weights.

use std::collections::BTreeMap;

use candle_core::{Device, Error, Result, Tensor, Var};
use rand::RngExt;
use tlink_kernels::Gradient;

use crate::Stream;

/// Parts of the gradient, each with the name of its parameter.
pub type Gradients = Vec<(String, Gradient)>;

/// Matrices by name, in the order of their names. A clone shares their memory.
#[derive(Clone, Debug, Default)]
pub struct Parameters(BTreeMap<String, Var>);

/// The shape of a parameter, and how far from zero its values start.
pub(crate) struct Blueprint {
    pub name: String,
    pub shape: (usize, usize),
    pub spread: f32,
}

impl Blueprint {
    pub fn new(name: impl Into<String>, shape: (usize, usize), spread: f32) -> Self {
        Self { name: name.into(), shape, spread }
    }

    /// A layer with the usual spread for its number of inputs.
    pub fn layer(name: impl Into<String>, shape: (usize, usize), inputs: usize) -> Self {
        Self::new(name, shape, (inputs as f32).sqrt().recip())
    }
}

impl Parameters {
    /// Adds a matrix of values from `-spread` to `spread`, which depend only on the seed and the name.
    pub fn insert_random(
        &mut self,
        name: &str,
        shape: (usize, usize),
        spread: f32,
        seed: u64,
        device: &Device,
    ) -> Result<()> {
        let mut generator = Stream::new(seed).named("initial").named(name).generator();
        let values = (0..shape.0 * shape.1).map(|_| (generator.random::<f32>() * 2.0 - 1.0) * spread).collect();
        self.insert(name, &Tensor::from_vec(values, shape, device)?)
    }

    /// Adds a matrix. One that is already a variable is shared, and any other is copied.
    pub fn insert(&mut self, name: &str, value: &Tensor) -> Result<()> {
        self.0.insert(name.to_owned(), Var::from_tensor(value)?);
        Ok(())
    }

    /// The matrix with this name.
    pub fn get(&self, name: &str) -> Result<&Var> {
        self.0.get(name).ok_or_else(|| Error::msg(format!("there is no parameter `{name}`")))
    }

    /// Every name and matrix.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Var)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// Overwrites each matrix with the one of the same name in `other`.
    pub fn assign(&self, other: &Self) -> Result<()> {
        self.iter().try_for_each(|(name, value)| value.set(&other.get(name)?.detach()))
    }

    /// A copy with memory of its own.
    pub fn duplicate(&self) -> Result<Self> {
        let copies = self.0.iter().map(|(name, value)| Ok((name.clone(), Var::from_tensor(&value.detach())?)));
        copies.collect::<Result<_>>().map(Self)
    }
}
