//! Seeded divisions of a corpus.

use std::collections::HashMap;
use std::hash::Hash;

use rand::seq::SliceRandom;
use tlink_document::Document;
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

/// For each document, the number of its patient. One that names none has a number of its own.
pub(crate) fn patients<'a>(documents: impl IntoIterator<Item = &'a Document>) -> Vec<usize> {
    numbered(documents.into_iter().enumerate().map(|(at, document)| document.patient().ok_or(at)))
}

/// Numbers the distinct values from 0, as they first appear.
pub(crate) fn numbered<T: Eq + Hash>(values: impl Iterator<Item = T>) -> Vec<usize> {
    let mut numbers = HashMap::new();
    let number = |value| {
        let next = numbers.len();
        *numbers.entry(value).or_insert(next)
    };
    values.map(number).collect()
}

/// Gives each document what `divide` gives its patient, so that a patient's notes stay on one side.
pub(crate) fn by_patient<T: Copy>(patients: &[usize], divide: impl FnOnce(usize) -> Vec<T>) -> Vec<T> {
    let parts = divide(patients.iter().max().map_or(0, |last| last + 1));
    patients.iter().map(|&patient| parts[patient]).collect()
}

/// The same for [`hold_out`], given each document's patient and whether it has links.
pub(crate) fn hold_out_patients(patients: &[usize], has_links: &[bool], wanted: usize, seed: u64) -> Vec<bool> {
    let mut linked = vec![false; patients.iter().max().map_or(0, |last| last + 1)];
    patients.iter().zip(has_links).for_each(|(&patient, has_links)| linked[patient] |= has_links);
    let held = hold_out(&linked, (wanted.min(patients.len()) * linked.len()).div_ceil(patients.len().max(1)), seed);
    patients.iter().map(|&patient| held[patient]).collect()
}

/// Which documents to hold out: `wanted` of them, or as near as leaves links on both sides. None if no split does.
fn hold_out(has_links: &[bool], wanted: usize, seed: u64) -> Vec<bool> {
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
    fn a_patients_notes_stay_together() {
        let notes = ["a", "b", "a", "", "", "c", "b"].map(|patient| {
            let mut note = Document::new("n", "");
            note.patient = Some(patient.into());
            note
        });
        assert_eq!(patients(&notes), [0, 1, 0, 2, 3, 4, 1]);
        for seed in 0..20 {
            let (assigned, held) = (
                by_patient(&patients(&notes), |count| folds(count, 2, seed)),
                hold_out_patients(&patients(&notes), &[true; 7], 2, seed),
            );
            assert_eq!((assigned[0], assigned[1], held[0], held[1]), (assigned[2], assigned[6], held[2], held[6]));
            assert!(held.contains(&true) && held.contains(&false));
        }
    }

    #[test]
    fn folds_are_even() {
        let assigned = folds(10, 3, 1);
        assert_eq!([0, 1, 2].map(|fold| assigned.iter().filter(|&&own| own == fold).count()), [4, 3, 3]);
    }
}
