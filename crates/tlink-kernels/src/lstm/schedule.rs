//! The order in which a batch of sequences is read, so that no step is spent on padding.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Direction, States};

/// Tokens packed by time: the first of every sequence, then the second of every sequence that has one, and so on.
/// Longer sequences come first, so those still running at any step are the first ones of the step before.
pub(super) struct Schedule {
    /// The packed positions of each step.
    pub steps: Vec<Range<usize>>,
    /// The row of the input at each packed position.
    pub tokens: Vec<u32>,
    /// The row of the output that each packed position gives, if any.
    pub outputs: Vec<Option<u32>>,
    pub output_rows: usize,
}

impl Schedule {
    pub fn new(lengths: &[usize], direction: Direction, states: States) -> Self {
        let mut total = 0;
        let mut sequences = Vec::with_capacity(lengths.len());
        for (index, &length) in lengths.iter().enumerate() {
            sequences.push((index, total, length));
            total += length;
        }
        sequences.sort_by_key(|&(_, _, length)| Reverse(length));
        let (mut steps, mut tokens, mut outputs) = (Vec::new(), Vec::with_capacity(total), Vec::with_capacity(total));
        for step in 0..sequences[0].2 {
            let begin = tokens.len();
            for &(index, start, length) in sequences.iter().take_while(|sequence| sequence.2 > step) {
                let token = (start + if direction == Direction::Forward { step } else { length - 1 - step }) as u32;
                tokens.push(token);
                outputs.push(match states {
                    States::All => Some(token),
                    States::Last => (step + 1 == length).then_some(index as u32),
                });
            }
            steps.push(begin..tokens.len());
        }
        Self { steps, tokens, outputs, output_rows: if states == States::All { total } else { lengths.len() } }
    }
}
