//! One run of a network over a batch.

use candle_core::{Result, Tensor, Var, bail};
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use tlink_kernels::{Dropout, Gradient, backward, gather};

use crate::{Gradients, Parameters, Stream};

/// Hands a network its weights. In training it also draws the dropout masks and collects the gradients.
#[derive(Debug)]
pub struct Pass<'a> {
    parameters: &'a Parameters,
    /// Only training has them.
    seeds: Option<ChaCha8Rng>,
    lookups: Vec<Lookup>,
}

/// Rows that were taken from some tables. The graph starts here, so that a table's gradient is as large as the batch,
/// not as the table.
#[derive(Debug)]
struct Lookup {
    rows: Var,
    tables: Vec<(String, Vec<u32>)>,
    dropout: Dropout,
}

impl<'a> Pass<'a> {
    /// With no dropout, and nothing kept for a backward pass.
    pub fn predicting(parameters: &'a Parameters) -> Self {
        Self { parameters, seeds: None, lookups: Vec::new() }
    }

    /// With dropout masks drawn from `stream`.
    pub fn training(parameters: &'a Parameters, stream: Stream) -> Self {
        Self { parameters, seeds: Some(stream.generator()), lookups: Vec::new() }
    }

    /// The gradient of a loss computed in this pass, for each parameter that the loss depends on.
    pub fn gradients(self, loss: &Tensor) -> Result<Gradients> {
        let (parts, mut gradients) = (backward(loss)?, Gradients::new());
        let parts_of =
            |variable: &Var| Vec::from_iter(parts.iter().filter(|part| part.0 == variable.id()).map(|part| &part.1));
        for Lookup { rows, tables, dropout } in &self.lookups {
            for part in parts_of(rows) {
                let (values, mut column) = (dropout.apply(part)?, 0);
                for (name, ids) in tables {
                    gradients.push((name.clone(), Gradient::Rows { ids: ids.clone(), values: values.clone(), column }));
                    column += self.parameters.get(name)?.dim(1)?;
                }
            }
        }
        for (name, value) in self.parameters.iter() {
            gradients.extend(parts_of(value).into_iter().map(|part| (name.to_owned(), Gradient::Dense(part.clone()))));
        }
        if gradients.is_empty() {
            bail!("the loss depends on no parameter");
        }
        Ok(gradients)
    }

    pub(crate) fn is_predicting(&self) -> bool {
        self.seeds.is_none()
    }

    pub(crate) fn weight(&self, name: &str) -> Result<Tensor> {
        let weight = self.parameters.get(name)?;
        Ok(if self.seeds.is_some() { weight.as_tensor().clone() } else { weight.detach() })
    }

    /// A row for each id: its rows of the named tables side by side, with dropout, and then its share of `features`.
    pub(crate) fn rows(&mut self, tables: &[(&str, &[u32])], features: &[f32], dropout: f32) -> Result<Tensor> {
        let lookups = tables.iter().map(|&(name, ids)| Ok((self.parameters.get(name)?.as_tensor(), ids)));
        let rows = gather(&lookups.collect::<Result<Vec<_>>>()?, features)?;
        let Some(mask) = self.mask(dropout) else { return Ok(rows) };
        let dropout = mask.first_columns(rows.dim(1)? - features.len() / rows.dim(0)?);
        let rows = Var::from_tensor(&dropout.apply(&rows)?)?;
        let tables = tables.iter().map(|&(name, ids)| (name.to_owned(), ids.to_vec())).collect();
        self.lookups.push(Lookup { rows: rows.clone(), tables, dropout });
        Ok(rows.into_inner())
    }

    pub(crate) fn dropout(&mut self, input: &Tensor, rate: f32) -> Result<Tensor> {
        self.mask(rate).map_or_else(|| Ok(input.clone()), |mask| mask.apply(input))
    }

    /// The next dropout mask, or `None` in prediction.
    pub(crate) fn mask(&mut self, rate: f32) -> Option<Dropout> {
        self.seeds.as_mut().map(|seeds| Dropout::new(rate, seeds.next_u32()))
    }
}
