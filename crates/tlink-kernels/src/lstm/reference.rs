//! The LSTM in plain candle ops, one sequence and one token at a time. It defines what the fast ones must give.

use candle_core::{Result, Tensor};
use candle_nn::ops::sigmoid;

use super::{Direction, States};

pub(super) fn lstm(
    input: &Tensor,
    weight: &Tensor,
    lengths: &[usize],
    direction: Direction,
    states: States,
) -> Result<Tensor> {
    let zeros = Tensor::zeros((1, weight.dim(1)? / 4), input.dtype(), input.device())?;
    let (mut rows, mut start) = (Vec::new(), 0);
    for &length in lengths {
        let (mut hidden, mut cell, mut read) = (zeros.clone(), zeros.clone(), Vec::new());
        for step in 0..length {
            let token = start + if direction == Direction::Forward { step } else { length - 1 - step };
            let joined = Tensor::cat(&[&hidden, &input.narrow(0, token, 1)?], 1)?;
            let gates = crate::affine::reference(&joined, weight)?.chunk(4, 1)?;
            cell = ((sigmoid(&gates[1])? * cell)? + (sigmoid(&gates[0])? * gates[2].tanh()?)?)?;
            hidden = (sigmoid(&gates[3])? * cell.tanh()?)?;
            read.push(hidden.clone());
        }
        match (states, direction) {
            (States::Last, _) => rows.push(hidden),
            (States::All, Direction::Forward) => rows.extend(read),
            (States::All, Direction::Backward) => rows.extend(read.into_iter().rev()),
        }
        start += length;
    }
    Tensor::cat(&rows, 0)
}
