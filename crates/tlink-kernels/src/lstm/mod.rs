//! The LSTM as one operation.

mod cell;
mod cpu;
mod looked_up;
mod reference;
mod schedule;
mod stepwise;
#[cfg(test)]
mod tests;

use candle_core::{Device, Result, Tensor, Var, bail};

pub use self::looked_up::lstm_looked_up;
use self::schedule::Schedule;
use crate::dropout::noise;
use crate::simd::Isa;

/// The order in which an LSTM reads each sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From the first token to the last.
    Forward,
    /// From the last token to the first.
    Backward,
}

/// Which hidden states an LSTM returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum States {
    /// A row for each sequence: the state after all of it has been read.
    Last,
    /// A row for each token, in the order of the input.
    All,
}

/// Runs an LSTM over sequences of the given lengths, which lie one after another in `input`, `[tokens, inputs]`.
///
/// `weight` is `[units + inputs + 1, 4 × units]`. Its rows are the recurrent weights, the input weights and the bias.
/// Its columns are the input gate, the forget gate, the candidate and the output gate.
pub fn lstm(
    input: &Tensor,
    weight: &Tensor,
    lengths: &[usize],
    direction: Direction,
    states: States,
) -> Result<Tensor> {
    check_shapes(input.dims2()?, weight, lengths)?;
    let schedule = Schedule::new(lengths, direction, states);
    if input.device().is_cpu() {
        cpu::lstm(Isa::best(), input, weight, schedule)
    } else {
        stepwise::lstm(input, weight, schedule)
    }
}

fn check_shapes((tokens, inputs): (usize, usize), weight: &Tensor, lengths: &[usize]) -> Result<()> {
    let (rows, gates) = weight.dims2()?;
    if gates == 0 || gates % 4 != 0 || rows != gates / 4 + inputs + 1 {
        bail!("lstm: {inputs} inputs do not fit a weight of {:?}", weight.shape());
    }
    if tokens == 0 || lengths.contains(&0) || lengths.iter().sum::<usize>() != tokens {
        bail!("lstm: the lengths must be positive and add up to the {tokens} tokens");
    }
    Ok(())
}

/// Compares [`lstm`] on `device` with a plain reference on the CPU, on one small batch, outputs and gradients.
///
/// Call it before trusting a GPU: it fails if they differ.
pub fn check_lstm(device: &Device) -> Result<()> {
    let (lengths, inputs, units) = ([4, 1, 6, 4], 5, 7);
    let run = |device: &Device, fused: bool| -> Result<Vec<f32>> {
        let x = Var::from_tensor(&noise((lengths.iter().sum(), inputs), 1, device)?)?;
        let w = Var::from_tensor(&noise((units + inputs + 1, 4 * units), 2, device)?)?;
        let op = if fused { lstm } else { reference::lstm };
        let out = op(&x, &w, &lengths, Direction::Backward, States::All)?;
        let gradients = out.sqr()?.sum_all()?.backward()?;
        let (Some(dx), Some(dw)) = (gradients.get(&x), gradients.get(&w)) else { bail!("lstm: no gradient") };
        Tensor::cat(&[out.flatten_all()?, dx.flatten_all()?, dw.flatten_all()?], 0)?.to_vec1()
    };
    let (found, expected) = (run(device, true)?, run(&Device::Cpu, false)?);
    if !found.iter().zip(&expected).all(|(found, expected)| (found - expected).abs() < 1e-3) {
        bail!("the fused LSTM gives wrong results on {:?}; use the CPU, and report this", device.location());
    }
    Ok(())
}
