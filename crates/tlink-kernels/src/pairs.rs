//! A row for each pair of mentions, made from the rows of the two.

use candle_core::{Device, Result, Tensor, bail};

use crate::autograd::{plain, with_backward};
use crate::host::Floats;

/// Two mentions, by their rows, and how far apart they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    /// The earlier mention.
    pub left: u32,
    /// The later one.
    pub right: u32,
    /// Rows of the table of distances, one for each way of measuring.
    pub distances: [u32; 3],
}

/// For each pair, a rectified sum of its two mentions and its distances, and beside it a product of the two.
///
/// `distances` is `[rows, width]`, and the result `[pairs, 2 × width]`. `mentions` is `[mentions, 4 × width]`: what a
/// mention adds on the left, what it adds on the right, and then its two factors.
pub fn join_pairs(mentions: &Tensor, distances: &Tensor, pairs: &[Pair]) -> Result<Tensor> {
    let ((count, columns), (rows, width)) = (mentions.dims2()?, distances.dims2()?);
    let fits = |pair: &Pair| {
        (pair.left.max(pair.right) as usize) < count && pair.distances.iter().all(|&row| (row as usize) < rows)
    };
    if width == 0 || columns != 4 * width || pairs.is_empty() || !pairs.iter().all(fits) {
        bail!("pairs: {} pairs do not fit {:?} and {:?}", pairs.len(), mentions.shape(), distances.shape());
    }
    if mentions.device().is_cpu() { fused(mentions, distances, pairs) } else { reference(mentions, distances, pairs) }
}

fn reference(mentions: &Tensor, distances: &Tensor, pairs: &[Pair]) -> Result<Tensor> {
    let width = distances.dim(1)?;
    let ids = |id: &dyn Fn(&Pair) -> u32| Tensor::from_iter(pairs.iter().map(id), mentions.device());
    let (left, right) = (ids(&|pair| pair.left)?, ids(&|pair| pair.right)?);
    let part = |number: usize, ids| mentions.narrow(1, number * width, width)?.contiguous()?.index_select(ids, 0);
    let mut sum = (part(0, &left)? + part(1, &right)?)?;
    for way in 0..3 {
        sum = (sum + distances.index_select(&ids(&|pair| pair.distances[way])?, 0)?)?;
    }
    Tensor::cat(&[sum.relu()?, (part(2, &left)? * part(3, &right)?)?], 1)
}

/// Where the parts of one pair start in the two inputs.
fn places(pair: &Pair, width: usize) -> ([usize; 4], [usize; 3]) {
    let (left, right) = (4 * pair.left as usize, 4 * pair.right as usize);
    ([left, right + 1, left + 2, right + 3].map(|part| part * width), pair.distances.map(|row| row as usize * width))
}

fn fused(mentions: &Tensor, distances: &Tensor, pairs: &[Pair]) -> Result<Tensor> {
    let (width, x, w) = (distances.dim(1)?, plain(mentions)?, plain(distances)?);
    let (x, w) = (Floats::of(&x)?, Floats::of(&w)?);
    let mut out = Vec::with_capacity(pairs.len() * 2 * width);
    for pair in pairs {
        let (parts, rows) = places(pair, width);
        let ([a, b, c, d], [e, f, g]) = (parts.map(|at| &x[at..][..width]), rows.map(|at| &w[at..][..width]));
        let terms = a.iter().zip(b).zip(e).zip(f).zip(g);
        out.extend(terms.map(|((((a, b), e), f), g)| (a + b + e + f + g).max(0.0)));
        out.extend(c.iter().zip(d).map(|(c, d)| c * d));
    }
    let out = Tensor::from_vec(out, (pairs.len(), 2 * width), &Device::Cpu)?;

    let (kept, pairs) = (out.clone(), pairs.to_vec());
    with_backward(out, mentions, distances, move |gradient, mentions, distances| {
        let (gradient, out, x) = (Floats::of(gradient)?, Floats::of(&kept)?, Floats::of(mentions)?);
        let (mut dx, mut dw, mut passed) = (vec![0.0; x.len()], vec![0.0; distances.elem_count()], vec![0.0; width]);
        for ((pair, gradient), out) in pairs.iter().zip(gradient.chunks(2 * width)).zip(out.chunks(2 * width)) {
            let ([a, b, c, d], rows) = places(pair, width);
            for ((passed, gradient), out) in passed.iter_mut().zip(gradient).zip(out) {
                *passed = if *out > 0.0 { *gradient } else { 0.0 };
            }
            let add = |sums: &mut [f32]| sums.iter_mut().zip(&passed).for_each(|(sum, term)| *sum += term);
            [a, b].into_iter().for_each(|at| add(&mut dx[at..]));
            rows.into_iter().for_each(|at| add(&mut dw[at..]));
            for (own, other) in [(c, d), (d, c)] {
                let terms = gradient[width..].iter().zip(&x[other..]);
                dx[own..].iter_mut().zip(terms).for_each(|(sum, (gradient, other))| *sum += gradient * other);
            }
        }
        Ok((
            Tensor::from_vec(dx, mentions.shape(), &Device::Cpu)?,
            Tensor::from_vec(dw, distances.shape(), &Device::Cpu)?,
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_finite_differences, assert_same_op, noise};

    const PAIRS: [Pair; 3] = [
        Pair { left: 0, right: 1, distances: [0, 1, 3] },
        Pair { left: 0, right: 2, distances: [0, 2, 2] },
        Pair { left: 1, right: 2, distances: [3, 1, 0] },
    ];

    #[test]
    fn matches_the_reference_and_finite_differences() {
        let (x, w) = (noise((3, 20), 1), noise((4, 5), 2));
        assert_same_op(&x, &w, |x, w| join_pairs(x, w, &PAIRS), |x, w| reference(x, w, &PAIRS), 1e-6);
        assert_finite_differences(&x, &w, |x, w| join_pairs(x, w, &PAIRS));
        assert!(join_pairs(&noise((2, 20), 1), &w, &PAIRS).is_err());
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn gpu_matches_the_cpu() {
        let gpu = Device::new_cuda(0).unwrap();
        let on_gpu = |x: &Tensor, w: &Tensor| join_pairs(&x.to_device(&gpu)?, &w.to_device(&gpu)?, &PAIRS);
        assert_same_op(&noise((3, 20), 1), &noise((4, 5), 2), on_gpu, |x, w| join_pairs(x, w, &PAIRS), 1e-6);
    }
}
