//! Seeded divisions of a corpus.

use rand::seq::SliceRandom;
use tlink_model::Stream;

/// The numbers below `count`, in an order that depends only on the seed.
pub fn shuffled(count: usize, seed: u64) -> Vec<usize> {
    let mut order = Vec::from_iter(0..count);
    order.shuffle(&mut Stream::new(seed).named("documents").generator());
    order
}

/// For cross-validation: the fold of each of `count` documents. The folds' sizes differ by at most one.
pub fn folds(count: usize, folds: usize, seed: u64) -> Vec<usize> {
    let mut assigned = vec![0; count];
    shuffled(count, seed)
        .into_iter()
        .enumerate()
        .for_each(|(place, document)| assigned[document] = place % folds.max(1));
    assigned
}

/// Which documents to hold out: `wanted` of them, or as near as leaves links on both sides. None if no split does.
pub(crate) fn hold_out(has_links: &[bool], wanted: usize, seed: u64) -> Vec<bool> {
    let mut order = Vec::from_iter(0..has_links.len());
    order.shuffle(&mut Stream::new(seed).named("held out").generator());
    let mut held = vec![false; order.len()];
    let linked = |document: &usize| has_links[*document];
    if let (Some(first), Some(last)) = (order.iter().position(linked), order.iter().rposition(linked))
        && first < last
    {
        order.remove(last);
        order[..=first].rotate_right(1);
        order.iter().take(wanted).for_each(|&document| held[document] = true);
    }
    held
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_sides_of_a_split_have_links() {
        let has_links = [false, true, false, false, true, false];
        for (seed, wanted) in (0..20).zip([1, 2, 5, 100].into_iter().cycle()) {
            let held = hold_out(&has_links, wanted, seed);
            assert_ne!(held[1], held[4]);
            assert_eq!(held.iter().filter(|&&held| held).count(), wanted.min(5));
        }
        assert_eq!(hold_out(&[true, false], 1, 0), [false, false]);
    }

    #[test]
    fn folds_are_even() {
        let assigned = folds(10, 3, 1);
        assert_eq!([0, 1, 2].map(|fold| assigned.iter().filter(|&&own| own == fold).count()), [4, 3, 3]);
    }
}
