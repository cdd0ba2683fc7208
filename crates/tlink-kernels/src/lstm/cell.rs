//! One step of the LSTM's cells: a CUDA kernel on a GPU, and the same in candle ops elsewhere.
//!
//! A *state* has a row for each sequence and six blocks of columns: the four activated gates, the cell and the hidden
//! state. A *result* of the backward pass has five: the gradients of the four gates and of the previous cell.

use candle_core::{Result, Tensor};
use candle_nn::ops::sigmoid;

pub(super) const STATE: usize = 6;
const CELL: usize = 4;
pub(super) const HIDDEN: usize = 5;
pub(super) const D_CELL: usize = 4;

/// The next state, from the two halves of the gates' input, `[rows, 4 × units]` each, and the previous state.
pub(super) fn advance(projected: &Tensor, recurrent: &Tensor, previous: &Tensor) -> Result<Tensor> {
    #[cfg(feature = "cuda")]
    if previous.device().is_cuda() {
        let (rows, units) = (previous.dim(0)?, previous.dim(1)? / STATE);
        let (inputs, shape) = ([projected, recurrent, previous], (rows, STATE * units));
        // SAFETY: a thread touches one unit of one row, in each block of buffers that have the shapes given above.
        return unsafe { crate::cuda::launch_on("lstm_advance", rows * units, &[units as u32], &inputs, shape) };
    }
    let gates = (projected + recurrent)?.chunk(4, 1)?;
    let [input, forget, candidate, output] =
        [sigmoid(&gates[0])?, sigmoid(&gates[1])?, gates[2].tanh()?, sigmoid(&gates[3])?];
    let cell = ((&forget * &previous.chunk(STATE, 1)?[CELL])? + (&input * &candidate)?)?;
    let hidden = (&output * cell.tanh()?)?;
    Tensor::cat(&[input, forget, candidate, output, cell, hidden], 1)
}

/// The result of a step, from its state, the previous state, and the gradient of its own output, `[rows, units]`.
///
/// `later` comes from the next step, which may have fewer rows: the gradient of the hidden state, and the result.
pub(super) fn retreat(
    state: &Tensor,
    previous: &Tensor,
    own: &Tensor,
    later: Option<(&Tensor, &Tensor)>,
) -> Result<Tensor> {
    let (rows, units) = own.dims2()?;
    let later_rows = later.map_or(Ok(0), |(d_hidden, _)| d_hidden.dim(0))?;
    #[cfg(feature = "cuda")]
    if state.device().is_cuda() {
        let (d_hidden, result) = later.unwrap_or((own, own));
        let (inputs, numbers) = ([state, previous, own, d_hidden, result], [units as u32, later_rows as u32]);
        // SAFETY: as in `advance`. The last two buffers are read only in their `later_rows` rows.
        return unsafe { crate::cuda::launch_on("lstm_retreat", rows * units, &numbers, &inputs, (rows, 5 * units)) };
    }
    let (mut d_hidden, mut d_cell) = (own.clone(), own.zeros_like()?);
    if let Some((from_later, result)) = later {
        d_hidden = (d_hidden + from_later.pad_with_zeros(0, 0, rows - later_rows)?)?;
        d_cell = result.narrow(1, D_CELL * units, units)?.pad_with_zeros(0, 0, rows - later_rows)?;
    }
    let parts = state.chunk(STATE, 1)?;
    let (input, forget, candidate, output) = (&parts[0], &parts[1], &parts[2], &parts[3]);
    let squashed = parts[CELL].tanh()?;
    let through = (d_hidden * output)?;
    let d_cell = (d_cell + (&through * (1.0 - squashed.sqr()?)?)?)?;
    let (written, kept) = ((&d_cell * input)?, (&d_cell * forget)?);
    let blocks = [
        ((&written * candidate)? * (1.0 - input)?)?,
        ((&kept * &previous.chunk(STATE, 1)?[CELL])? * (1.0 - forget)?)?,
        (written * (1.0 - candidate.sqr()?)?)?,
        ((through * squashed)? * (1.0 - output)?)?,
        kept,
    ];
    Tensor::cat(&blocks, 1)
}
