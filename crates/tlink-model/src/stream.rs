//! Seeded randomness. candle's CPU generator cannot be seeded.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Names a stream of random values by a seed and a path, such as a stage, a step and a purpose.
///
/// No generator is carried from one step to the next, so a resumed run draws what an unbroken one would.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stream(u64);

impl Stream {
    /// The root of all of a run's streams.
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// The stream for a stage, a purpose or a parameter.
    pub fn named(self, name: &str) -> Self {
        name.as_bytes().chunks(8).fold(self.numbered(name.len() as u64), |stream, bytes| {
            stream.numbered(bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)))
        })
    }

    /// The stream for an epoch, a step or a shard.
    pub fn numbered(self, number: u64) -> Self {
        let mut generator = self.generator();
        generator.set_stream(number.wrapping_add(1));
        Self(generator.next_u64())
    }

    /// A generator at the start of this stream.
    pub fn generator(self) -> ChaCha8Rng {
        ChaCha8Rng::seed_from_u64(self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn different_paths_give_different_streams() {
        let root = Stream::new(1);
        let streams =
            [root, Stream::new(2), root.named("a"), root.named("b"), root.numbered(0), root.numbered(0).numbered(0)];
        for (i, stream) in streams.iter().enumerate() {
            assert!(!streams[..i].contains(stream));
        }
        assert_eq!(root.named("dropout").numbered(7), Stream::new(1).named("dropout").numbered(7));
    }
}
