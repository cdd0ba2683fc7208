//! A bidirectional LSTM for prediction.
//!
//! Each sequence is read alone. One keeps a core busy, since the recurrent weights of a hundred units fit the first-level cache.

use candle_core::{Device, Result, Tensor, bail};
use pulp::Simd;

use super::product::{Aligned, Packed, Path, ROW_BLOCK, TOP, byte};
use super::rows::Rows;
use crate::simd::{Isa, kernel, vectors, vectors_mut};

/// The tokens whose input is multiplied in one go, ahead of their steps.
const RUN: usize = 4 * ROW_BLOCK;
/// Each gate is padded to whole vectors of the widest kind.
const LANES: usize = 16;

/// The two directions of an [`lstm`](crate::lstm), with weights and inputs rounded to 8 bits.
#[derive(Debug)]
pub struct Int8Lstm {
    isa: Isa,
    units: usize,
    directions: [Cell; 2],
}

/// One direction. Its scales and biases give tanh's argument, which for a sigmoid is half of the gate's input.
#[derive(Debug)]
struct Cell {
    input: Packed,
    recurrent: Packed,
    bias: Aligned<f32>,
}

/// What one step reads and writes, besides the weights.
struct State {
    recurrent: Aligned<i32>,
    gates: Aligned<f32>,
    cell: Aligned<f32>,
    hidden: Aligned<f32>,
    rounded: Aligned<u8>,
}

impl Int8Lstm {
    /// Takes the weights of the forward and of the backward direction, as [`lstm`](crate::lstm) does.
    pub fn new(weights: [&Tensor; 2]) -> Result<Self> {
        Self::with(Path::best(), Isa::best(), weights)
    }

    pub(super) fn with(path: Path, isa: Isa, weights: [&Tensor; 2]) -> Result<Self> {
        let (rows, gates) = weights[0].dims2()?;
        if gates == 0 || gates % 4 != 0 || rows < gates / 4 + 2 || weights[1].dims() != [rows, gates] {
            bail!("lstm: {:?} and {:?} are not two directions' weights", weights[0].shape(), weights[1].shape());
        }
        let (units, inputs) = (gates / 4, rows - gates / 4 - 1);
        let padded = units.next_multiple_of(LANES);
        let cell = |weight: &Tensor| -> Result<Cell> {
            let values = weight.flatten_all()?.to_vec1::<f32>()?;
            let sources = (0..4).flat_map(|gate| (0..padded).map(move |unit| (gate, unit)));
            let sources = Vec::from_iter(sources.map(|(gate, unit)| match (unit < units, gate) {
                (false, _) => (0, 0.0),
                (true, 2) => (gate * units + unit, 1.0),
                (true, _) => (gate * units + unit, 0.5),
            }));
            let value = |row: usize, column: usize| values[row * gates + sources[column].0] * sources[column].1;
            let mut bias = Aligned::new(0.0, 4 * padded);
            bias.iter_mut().enumerate().for_each(|(column, bias)| *bias = value(rows - 1, column));
            Ok(Cell {
                input: Packed::new(path, (inputs, 4 * padded), |row, column| value(units + row, column)),
                recurrent: Packed::new(path, (units, 4 * padded), |row, column| value(row, column) / TOP),
                bias,
            })
        };
        Ok(Self { isa, units, directions: [cell(weights[0])?, cell(weights[1])?] })
    }

    /// Each token's forward state and then its backward one, `[tokens, 2 × units]`, for sequences of the given lengths
    /// that lie one after another. A token's input is its row of each of the `parts`, side by side.
    pub fn states(&self, parts: &[&Tensor], lengths: &[usize]) -> Result<Tensor> {
        let (Cell { input, bias, .. }, units) = (&self.directions[0], self.units);
        let (rows, tokens) = (Rows::round(self.isa, parts, input)?, lengths.iter().sum::<usize>());
        if rows.scales.len() != tokens {
            bail!("lstm: the lengths must add up to the {} tokens", rows.scales.len());
        }
        let (zero, padded) = (input.path.zero(), bias.len() / 4);
        let mut projected = Aligned::new(0, RUN * input.width());
        let (mut out, mut first) = (vec![0.0; tokens * 2 * units], 0);
        let mut state = State {
            recurrent: Aligned::new(0, input.width()),
            gates: Aligned::new(0.0, 4 * padded),
            cell: Aligned::new(0.0, padded),
            hidden: Aligned::new(0.0, padded),
            rounded: Aligned::new(zero, padded),
        };
        for &length in lengths {
            for (side, cell) in self.directions.iter().enumerate() {
                state.cell.fill(0.0);
                state.rounded.fill(zero);
                let ordered = |at: usize, count: usize| if side == 0 { at } else { count - 1 - at };
                let runs = length.div_ceil(RUN);
                for start in (0..runs).map(|run| ordered(run, runs) * RUN) {
                    let count = RUN.min(length - start);
                    cell.input.multiply(rows.blocks(first + start, count), false, &mut projected);
                    for at in (0..count).map(|step| ordered(step, count)) {
                        cell.recurrent.multiply(
                            &state.rounded[..cell.recurrent.depth],
                            at % 2 == 0,
                            &mut state.recurrent,
                        );
                        advance(
                            self.isa,
                            cell,
                            &projected[at * input.width()..],
                            rows.scales[first + start + at],
                            zero,
                            &mut state,
                        );
                        out[((first + start + at) * 2 + side) * units..][..units]
                            .copy_from_slice(&state.hidden[..units]);
                    }
                }
            }
            first += length;
        }
        Tensor::from_vec(out, (tokens, 2 * units), &Device::Cpu)
    }
}

/// tanh to one part in ten thousand, as a numerator and a denominator: Lambert's continued fraction to seven terms.
#[inline(always)]
fn tanh_parts<S: Simd>(simd: S, x: S::f32s) -> (S::f32s, S::f32s) {
    // Where the fraction reaches 1.
    const EDGE: f32 = 4.97;
    let x = simd.min_f32s(simd.splat_f32s(EDGE), simd.max_f32s(simd.splat_f32s(-EDGE), x));
    let square = simd.mul_f32s(x, x);
    let (mut above, mut below) = (simd.splat_f32s(1.0 / 135_135.0), simd.splat_f32s(28.0 / 135_135.0));
    for (upper, lower) in [(378.0, 3150.0), (17_325.0, 62_370.0), (135_135.0, 135_135.0)] {
        above = simd.mul_add_e_f32s(above, square, simd.splat_f32s(upper / 135_135.0));
        below = simd.mul_add_e_f32s(below, square, simd.splat_f32s(lower / 135_135.0));
    }
    (simd.mul_f32s(above, x), below)
}

kernel! {
    /// One step, from the two products. The gates share their divisions, which are what takes longest.
    fn advance<S>(simd, cell: &Cell, projected: &[i32], scale: f32, zero: u8, state: &mut State) {
        let State { recurrent, gates, cell: memory, hidden, rounded } = state;
        let inputs = projected.iter().zip(&*cell.input.scales);
        let terms = inputs.zip(recurrent.iter().zip(&*cell.recurrent.scales)).zip(&*cell.bias);
        for (gate, (((&input, input_scale), (&last, last_scale)), bias)) in gates.iter_mut().zip(terms) {
            *gate = input as f32 * (scale * input_scale) + (last as f32 * last_scale + bias);
        }
        let (gates, memory) = (vectors::<S>(gates), vectors_mut::<S>(memory));
        let (n, half) = (memory.len(), simd.splat_f32s(0.5));
        // A sigmoid is (numerator + denominator) / (2 × denominator).
        for (j, memory) in memory.iter_mut().enumerate() {
            let (input, forget) = (tanh_parts(simd, gates[j]), tanh_parts(simd, gates[n + j]));
            let candidate = tanh_parts(simd, gates[2 * n + j]);
            let written = simd.mul_f32s(simd.add_f32s(input.0, input.1), simd.mul_f32s(candidate.0, forget.1));
            let shared = simd.mul_f32s(input.1, candidate.1);
            let kept = simd.mul_f32s(simd.add_f32s(forget.0, forget.1), shared);
            let both = simd.mul_f32s(simd.mul_add_e_f32s(kept, *memory, written), half);
            *memory = simd.div_f32s(both, simd.mul_f32s(shared, forget.1));
        }
        for ((hidden, &memory), &gate) in vectors_mut::<S>(hidden).iter_mut().zip(&*memory).zip(&gates[3 * n..]) {
            let (output, squashed) = (tanh_parts(simd, gate), tanh_parts(simd, memory));
            let above = simd.mul_f32s(simd.mul_f32s(simd.add_f32s(output.0, output.1), half), squashed.0);
            *hidden = simd.div_f32s(above, simd.mul_f32s(output.1, squashed.1));
        }
        for (rounded, hidden) in rounded.as_chunks_mut::<LANES>().0.iter_mut().zip(hidden.as_chunks::<LANES>().0) {
            *rounded = hidden.map(|value| byte(value * TOP, zero));
        }
    }
}
