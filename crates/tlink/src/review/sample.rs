//! Which patients and concepts a person is asked about.

use std::collections::{BTreeMap, BTreeSet};

use sha2::{Digest, Sha256};
use tlink_page::{Question, Stratum};

use crate::{EpisodeRow, Episodes};

/// Each stratum, with its share of a sample in percent.
const STRATA: [(Stratum, usize); 3] = [(Stratum::Dated, 60), (Stratum::Undated, 25), (Stratum::Unmentioned, 15)];

/// A stratified sample of `size` from every pair of a patient and a concept. The order of the notes does not change it.
pub(crate) fn draw(
    episodes: &Episodes,
    patients: &BTreeSet<String>,
    concepts: &[&str],
    size: usize,
    seed: u64,
) -> Vec<Question> {
    let lot = |patient: &str, concept: &str, round: u8| {
        Sha256::digest(format!("{seed}\n{round}\n{patient}\n{concept}")).to_vec()
    };
    let (mut rows, mut urns) = (episodes.rows().peekable(), [(); 3].map(|()| (0, BTreeMap::new())));
    for patient in patients {
        let own = BTreeMap::from_iter(
            std::iter::from_fn(|| rows.next_if(|row| row.patient <= *patient)).map(|row| (row.concept.clone(), row)),
        );
        for &concept in concepts {
            let row = own.get(concept);
            let (count, lowest) = &mut urns[row.map_or(2, |row| usize::from(row.first.is_none()))];
            *count += 1;
            lowest.insert(lot(patient, concept, 0), (patient, concept, row.cloned()));
            (lowest.len() > size).then(|| lowest.pop_last());
        }
    }
    let sizes = allocate(urns.each_ref().map(|urn| urn.0), size);
    let mut questions = Vec::new();
    for (((stratum, _), (count, lowest)), size) in STRATA.into_iter().zip(urns).zip(sizes) {
        questions.extend(lowest.into_values().take(size).map(|(patient, concept, row): (_, _, Option<EpisodeRow>)| {
            Question {
                patient: patient.clone(),
                concept: concept.into(),
                stratum,
                weight: count as f64 / size as f64,
                row,
            }
        }));
    }
    // Any first part of the sample is then a sample too.
    questions.sort_by_cached_key(|own| lot(&own.patient, &own.concept, 1));
    questions
}

/// Gives each place in turn to the stratum that is farthest below its share, and still has any to give.
fn allocate(counts: [usize; 3], size: usize) -> [usize; 3] {
    let mut sizes = [0; 3];
    for _ in 0..size {
        let open = (0..3).filter(|&at| sizes[at] < counts[at]);
        open.min_by_key(|&at| sizes[at] * 1500 / STRATA[at].1).into_iter().for_each(|at| sizes[at] += 1);
    }
    sizes
}

#[test]
fn a_small_stratum_gives_its_places_to_the_others_and_none_is_left_out() {
    assert_eq!(allocate([500; 3], 100), [60, 25, 15]);
    assert_eq!(allocate([500, 0, 4], 100), [96, 0, 4]);
    assert_eq!(allocate([500; 3], 3), [1; 3]);
}
