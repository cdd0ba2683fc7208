//! Shares a batch out among threads.
//!
//! A thread takes its slice through the whole network, so threads meet once a batch and not once a token.

use candle_core::Device;
use rayon::prelude::*;
use tlink_model::Batch;

use crate::Result;

/// About sixty of the paper's windows, whose activations for one step fit a core's second-level cache.
const CPU_TOKENS: usize = 2600;
/// A GPU wants a whole batch at once, as long as that fits its memory.
const GPU_TOKENS: usize = 200_000;
/// Below this a shard spends more time laying out weights than using them.
pub(crate) const FEWEST_TOKENS: usize = 200;

/// Windows, by number.
pub trait Examples: Sync {
    /// The tokens in one window.
    fn length(&self, example: usize) -> usize;

    /// Some of the windows, in this order.
    fn batch(&self, examples: &[usize]) -> Batch;

    /// The fewest tokens that are worth a thread.
    fn fewest_tokens(&self) -> usize {
        FEWEST_TOKENS
    }

    /// Whether a CPU gains nothing from reading them side by side. Each is then a shard, which stays in the cache.
    fn are_read_alone(&self) -> bool {
        false
    }

    /// The most tokens that a GPU is given at once, if that is fewer than usual.
    fn gpu_tokens(&self) -> Option<usize> {
        None
    }
}

/// Sorts `chosen` by length, cuts it into shards with equal numbers of tokens, and runs `work` on each in parallel.
///
/// `work` gets the shard's number, its examples and their batch. The results are in the order of the shards.
pub fn map_shards<T: Send>(
    examples: &(impl Examples + ?Sized),
    chosen: &mut [usize],
    device: &Device,
    work: impl Fn(usize, &[usize], Batch) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    chosen.sort_by_key(|&example| examples.length(example));
    let tokens: usize = chosen.iter().map(|&example| examples.length(example)).sum();
    let count = if device.is_cpu() {
        let most = tokens.div_ceil(examples.fewest_tokens());
        tokens.div_ceil(CPU_TOKENS).next_multiple_of(rayon::current_num_threads()).min(most)
    } else {
        tokens.div_ceil(examples.gpu_tokens().unwrap_or(GPU_TOKENS))
    };
    let shards = if device.is_cpu() && examples.are_read_alone() {
        chosen.chunks(1).collect()
    } else {
        cut(chosen, count, |example| examples.length(example))
    };
    let run = |(number, &shard): (usize, &&[usize])| work(number, shard, examples.batch(shard));
    if device.is_cpu() {
        let together = (shards.len() / count.max(1)).max(1);
        shards.par_iter().enumerate().with_min_len(together).with_max_len(together).map(run).collect()
    } else {
        shards.iter().enumerate().map(run).collect()
    }
}

/// At most `count` runs of the examples, each ending as near as it can to its share of the tokens.
fn cut(chosen: &[usize], count: usize, length: impl Fn(usize) -> usize) -> Vec<&[usize]> {
    let tokens: usize = chosen.iter().map(|&example| length(example)).sum();
    let (mut shards, mut begin, mut seen) = (Vec::new(), 0, 0);
    for (i, &example) in chosen.iter().enumerate() {
        seen += length(example);
        let is_due = |&next: &usize| (2 * seen + length(next)) * count >= 2 * tokens * (shards.len() + 1);
        if chosen.get(i + 1).is_none_or(is_due) {
            shards.push(&chosen[begin..=i]);
            begin = i + 1;
        }
    }
    shards
}

#[cfg(test)]
mod tests {
    use super::cut;

    #[test]
    fn a_few_long_examples_still_reach_every_thread() {
        assert_eq!(cut(&[190, 240], 2, |length| length), [[190], [240]]);
        assert_eq!(cut(&[120, 130, 140, 140], 2, |length| length), [[120, 130], [140, 140]]);
        assert_eq!(cut(&[1, 1, 500], 1, |length| length), [[1, 1, 500]]);
        assert!(cut(&[], 0, |length| length).is_empty());
    }
}
