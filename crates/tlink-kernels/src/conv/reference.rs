//! The convolution as a look-up of windows and one product, in candle ops. A GPU runs this.

use candle_core::{Result, Tensor};

pub(super) fn convolve_and_pool(input: &Tensor, weight: &Tensor, lengths: &[usize]) -> Result<Tensor> {
    let ((tokens, inputs), (filters, span)) = (input.dims2()?, weight.dims2()?);
    let width = (span - 1) / inputs;
    let windows = lengths.iter().map(|length| length.saturating_sub(width) + 1).max().unwrap_or(1);
    // A short sequence repeats its last window, which cannot change a maximum. Row `tokens` is the zero padding.
    let (mut rows, mut start) = (Vec::new(), 0);
    for &length in lengths {
        for first in (0..windows).map(|first| first.min(length.saturating_sub(width))) {
            rows.extend((first..first + width).map(|at| if at < length { start + at } else { tokens } as u32));
        }
        start += length;
    }
    let unfolded = input.pad_with_zeros(0, 0, 1)?.contiguous()?.index_select(&Tensor::new(rows, input.device())?, 0)?;
    let responses = crate::affine::reference(&unfolded.reshape(((), span - 1))?, &weight.t()?)?;
    let responses = responses.reshape((lengths.len(), windows, filters))?;
    // `max` would give the whole gradient to every tie.
    responses.gather(&responses.argmax_keepdim(1)?, 1)?.squeeze(1)?.relu()
}
