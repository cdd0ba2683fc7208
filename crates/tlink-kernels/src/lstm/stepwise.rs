//! The LSTM for a GPU: one product (cuBLAS, through candle) and one cell kernel for each step.
//!
//! Only the cells depend on the device, so the tests run the rest on the CPU.

use candle_core::{DType, Result, Tensor};

use super::cell::{self, D_CELL, HIDDEN, STATE};
use super::schedule::Schedule;
use crate::autograd::{plain, with_backward};

pub(super) fn lstm(input: &Tensor, weight: &Tensor, schedule: Schedule) -> Result<Tensor> {
    let ((tokens, inputs), units, device) = (input.dims2()?, weight.dim(1)? / 4, input.device().clone());
    let order = Tensor::new(schedule.tokens.as_slice(), &device)?;
    let mut sources = vec![0; schedule.output_rows];
    for (at, row) in schedule.outputs.iter().enumerate() {
        if let Some(row) = row {
            sources[*row as usize] = at as u32;
        }
    }
    let sources = Tensor::new(sources, &device)?;

    let (x, w) = (plain(input)?.index_select(&order, 0)?, plain(weight)?);
    let projected = crate::affine::reference(&x, &w.narrow(0, units, inputs + 1)?)?;
    let recurrent = w.narrow(0, 0, units)?;
    let sequences = schedule.steps[0].len();
    // `states[t]` is the state before step `t`, and `hidden[t]` the part of it that the step reads.
    let mut states = vec![Tensor::zeros((sequences, STATE * units), DType::F32, &device)?];
    let mut hidden = Vec::new();
    for (t, step) in schedule.steps.iter().enumerate() {
        let previous = states[t].narrow(0, 0, step.len())?;
        hidden.push(previous.narrow(1, HIDDEN * units, units)?.contiguous()?);
        states.push(cell::advance(
            &projected.narrow(0, step.start, step.len())?,
            &hidden[t].matmul(&recurrent)?,
            &previous,
        )?);
    }
    let produced =
        states[1..].iter().map(|state| state.narrow(1, HIDDEN * units, units)).collect::<Result<Vec<_>>>()?;
    let out = Tensor::cat(&produced, 0)?.contiguous()?.index_select(&sources, 0)?;

    with_backward(out, input, weight, move |gradient, _, w| {
        let zeros = |rows, columns| Tensor::zeros((rows, columns), DType::F32, &device);
        let d_out = zeros(tokens, units)?.index_add(&sources, gradient, 0)?;
        let recurrent = w.narrow(0, 0, units)?.t()?;
        let mut later: Option<(Tensor, Tensor)> = None;
        let mut d_gates = Vec::new();
        for (t, step) in schedule.steps.iter().enumerate().rev() {
            let own = d_out.narrow(0, step.start, step.len())?;
            let later_ref = later.as_ref().map(|(d_hidden, result)| (d_hidden, result));
            let result = cell::retreat(&states[t + 1], &states[t].narrow(0, 0, step.len())?, &own, later_ref)?;
            let gates = result.narrow(1, 0, D_CELL * units)?.contiguous()?;
            later = Some((gates.matmul(&recurrent)?, result));
            d_gates.push(gates);
        }
        d_gates.reverse();
        let d_gates = Tensor::cat(&d_gates, 0)?;
        let dx = d_gates.matmul(&w.narrow(0, units, inputs)?.t()?)?;
        let ones = Tensor::ones((tokens, 1), DType::F32, &device)?;
        let joined = Tensor::cat(&[&Tensor::cat(&hidden, 0)?, &x, &ones], 1)?;
        let mut places = vec![0; tokens];
        schedule.tokens.iter().enumerate().for_each(|(at, &token)| places[token as usize] = at as u32);
        Ok((dx.index_select(&Tensor::new(places, &device)?, 0)?, joined.t()?.matmul(&d_gates)?))
    })
}
