//! Links between numbered entities, which is all that a scorer needs to see.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Edge<'a> {
    pub source: usize,
    pub label: &'a str,
    pub target: usize,
}

/// For each edge of the reference and of the predictions, whether it is right, or `None` if it is not counted.
pub(crate) type Verdicts = [Vec<Option<bool>>; 2];

/// An edge is right if the other side has it. A repeat is not counted.
pub(crate) fn exact_verdicts(reference: &[Edge], predicted: &[Edge]) -> Verdicts {
    [(reference, predicted), (predicted, reference)].map(|(side, other)| {
        let other: HashSet<_> = other.iter().collect();
        let mut seen = HashSet::default();
        side.iter().map(|edge| seen.insert(edge).then(|| other.contains(edge))).collect()
    })
}

/// Gives equal things equal numbers, from 0 upwards.
pub(crate) struct Numbering<T>(HashMap<T, usize>);

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T: Eq + Hash> Numbering<T> {
    pub fn number(&mut self, thing: T) -> usize {
        let next = self.0.len();
        *self.0.entry(thing).or_insert(next)
    }
}
