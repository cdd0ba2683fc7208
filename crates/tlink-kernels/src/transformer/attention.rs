//! Multi-head self-attention, one head of one sequence at a time.
//!
//! The backward pass finds the shares of attention again. That is a hundredth of a layer's work, and keeping them
//! would take memory in the square of the length.

use std::ops::Range;

use super::Sequences;
use crate::Dropout;
use crate::matrix::{Matrix, View};
use crate::packed::multiply;
use crate::product::Update::Replace;
use crate::simd::{Isa, exp, kernel, sum_over, vectors_mut};

/// One layer's attention over a batch.
pub(super) struct Attention<'a> {
    pub isa: Isa,
    pub sequences: &'a Sequences,
    pub heads: usize,
    pub dropout: Dropout,
    /// The queries, keys and values, side by side.
    pub projected: View<'a>,
}

/// One head of one sequence.
struct Head {
    tokens: Range<usize>,
    /// Where its columns lie among the queries.
    columns: Range<usize>,
    /// The number of its first share in the dropout mask, and the distance between its rows there.
    masked_at: (usize, usize),
}

impl Head {
    fn of<'a>(&self, matrix: View<'a>, offset: usize) -> View<'a> {
        matrix.rows(self.tokens.clone()).columns(offset + self.columns.start..offset + self.columns.end)
    }

    fn of_mut<'a>(&self, matrix: &'a mut Matrix, offset: usize) -> (&'a mut [f32], usize) {
        matrix.corner_mut(self.tokens.start, offset + self.columns.start)
    }

    fn scale(&self) -> f32 {
        (self.columns.len() as f32).sqrt().recip()
    }
}

impl Attention<'_> {
    pub fn forward(&self) -> Matrix {
        let (isa, width) = (self.isa, self.width());
        let mut out = Matrix::scratch(self.projected.rows, width);
        for head in self.each_head() {
            let mut shares = self.shares(&head);
            drop_shares(isa, self.dropout, &head, &mut shares);
            multiply(isa, shares.view(), head.of(self.projected, 2 * width), head.of_mut(&mut out, 0), Replace);
        }
        out
    }

    /// The gradient of the queries, keys and values, from that of the output.
    pub fn backward(&self, gradient: View) -> Matrix {
        let (isa, width) = (self.isa, self.width());
        let mut out = Matrix::scratch(self.projected.rows, 3 * width);
        for head in self.each_head() {
            let [queries, keys, values] = [0, width, 2 * width].map(|offset| head.of(self.projected, offset));
            let (gradient, mut shares) = (head.of(gradient, 0), self.shares(&head));
            let mut for_scores = Matrix::scratch(head.tokens.len(), head.tokens.len());
            multiply(isa, gradient, values.transposed(), for_scores.rows_from_mut(0), Replace);
            drop_shares(isa, self.dropout, &head, &mut for_scores);
            softmax_backward(isa, &shares, head.scale(), &mut for_scores);
            drop_shares(isa, self.dropout, &head, &mut shares);
            multiply(isa, for_scores.view(), keys, head.of_mut(&mut out, 0), Replace);
            multiply(isa, for_scores.view().transposed(), queries, head.of_mut(&mut out, width), Replace);
            multiply(isa, shares.view().transposed(), gradient, head.of_mut(&mut out, 2 * width), Replace);
        }
        out
    }

    fn width(&self) -> usize {
        self.projected.columns / 3
    }

    fn each_head(&self) -> impl Iterator<Item = Head> {
        let (heads, size, longest, mut end) = (self.heads, self.width() / self.heads, self.sequences.longest, 0);
        self.sequences.lengths.iter().enumerate().flat_map(move |(sequence, &length)| {
            end += length;
            (0..heads).map(move |head| Head {
                tokens: end - length..end,
                columns: head * size..(head + 1) * size,
                masked_at: ((sequence * heads + head) * longest * longest, longest),
            })
        })
    }

    /// A row for each query and a column for each key.
    fn shares(&self, head: &Head) -> Matrix {
        let (queries, keys) = (head.of(self.projected, 0), head.of(self.projected, self.width()));
        let mut scores = Matrix::scratch(head.tokens.len(), head.tokens.len());
        multiply(self.isa, queries, keys.transposed(), scores.rows_from_mut(0), Replace);
        softmax(self.isa, &mut scores, head.scale());
        scores
    }
}

kernel! {
    fn softmax<S>(simd, scores: &mut Matrix, scale: f32) {
        let length = scores.view().rows;
        for row in 0..length {
            let row = scores.whole_row_mut(row);
            row[length..].fill(f32::MIN);
            let row = vectors_mut::<S>(row);
            let (mut most, mut sum) = (row[0], simd.splat_f32s(0.0));
            for &score in &*row {
                most = simd.max_f32s(most, score);
            }
            let most = simd.splat_f32s(simd.reduce_max_f32s(most));
            for score in &mut *row {
                *score = exp(simd, simd.mul_f32s(simd.sub_f32s(*score, most), simd.splat_f32s(scale)));
                sum = simd.add_f32s(sum, *score);
            }
            let factor = simd.splat_f32s(simd.reduce_sum_f32s(sum).recip());
            for share in row {
                *share = simd.mul_f32s(*share, factor);
            }
        }
    }
}

kernel! {
    fn softmax_backward<S>(_simd, shares: &Matrix, scale: f32, gradient: &mut Matrix) {
        for row in 0..shares.view().rows {
            let (shares, gradient) = (shares.row(row), gradient.row_mut(row));
            let mean = sum_over(shares, gradient, |share, gradient| share * gradient);
            for (gradient, share) in gradient.iter_mut().zip(shares) {
                *gradient = (*gradient - mean) * share * scale;
            }
        }
    }
}

kernel! {
    fn drop_shares<S>(_simd, dropout: Dropout, head: &Head, shares: &mut Matrix) {
        let (first, stride) = head.masked_at;
        for row in 0..head.tokens.len() {
            dropout.apply_from(first + row * stride, shares.row_mut(row));
        }
    }
}
