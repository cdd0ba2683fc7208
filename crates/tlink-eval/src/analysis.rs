//! Sampling wrong links and sorting them into classes (Leeuwenberg and Moens, Table 3).

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::{Link, Wording};

/// Draws `size` items without replacement, or all if there are no more, and keeps their order.
pub fn sample<T: Clone>(items: &[T], size: usize, seed: u64) -> Vec<T> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut drawn = rand::seq::index::sample(&mut rng, items.len(), size.min(items.len())).into_vec();
    drawn.sort_unstable();
    drawn.into_iter().map(|index| items[index].clone()).collect()
}

/// A likely reason for a wrong link. The paper's other class, a mistake in the reference, needs a reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ErrorClass {
    /// The link [crosses a clause boundary](Wording::crosses_clause).
    CrossClause,
    /// One of its entities is rare in the training text.
    InfrequentArgument,
    /// One of its entities is very common there.
    FrequentArgument,
    /// None of these.
    Other,
}

impl ErrorClass {
    /// Every class, in the paper's order.
    pub const ALL: &[Self] = &[Self::CrossClause, Self::InfrequentArgument, Self::FrequentArgument, Self::Other];

    /// The name under which the class is serialised.
    pub fn name(self) -> &'static str {
        match self {
            Self::CrossClause => "cross-clause",
            Self::InfrequentArgument => "infrequent-argument",
            Self::FrequentArgument => "frequent-argument",
            Self::Other => "other",
        }
    }
}

/// The limits that sort wrong links into classes. An entity's frequency is the mean of its tokens'.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ErrorRules {
    /// An entity is infrequent below this.
    pub infrequent: f64,
    /// An entity is frequent above this.
    pub frequent: f64,
}

impl ErrorRules {
    /// Rules with these limits. The paper's, for 195 training notes, are 10 and 250.
    pub const fn new(infrequent: f64, frequent: f64) -> Self {
        Self { infrequent, frequent }
    }

    /// The classes of a link: at least one, and as in the paper perhaps several.
    pub fn classify(&self, link: &Link, wording: &Wording) -> Vec<ErrorClass> {
        let frequencies = [link.source, link.target].map(|entity| wording.mean_frequency(&[entity]));
        let tests = [
            (ErrorClass::CrossClause, wording.crosses_clause(link)),
            (ErrorClass::InfrequentArgument, frequencies.iter().any(|&frequency| frequency < self.infrequent)),
            (ErrorClass::FrequentArgument, frequencies.iter().any(|&frequency| frequency > self.frequent)),
        ];
        let classes: Vec<_> = tests.into_iter().filter_map(|(class, holds)| holds.then_some(class)).collect();
        if classes.is_empty() { vec![ErrorClass::Other] } else { classes }
    }
}
