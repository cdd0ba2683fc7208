//! Seeded nonsense: whatever the words, values and links, the result is sound.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use tlink_document::{Document, Relation, Span};
use tlink_time::dates::{Basis, Range, date_events};

use crate::markup::note;

const WORDS: &str = "started stopped continues since from to until between and , , ( ) : . . ; on in for with of history \
    was has not past x - which it before after prior switched showed é \n";
const VALUES: &str = "2024 2024-05 2024-05-03 2024-05-09T10:00 2024-07-01 2020-W53-WE 2024-W99 2023-WI 199 9999-12-31 \
    2999-WI 1000 2024-02-30 2024-W1-0 P3D P2W P1.5Y PT36H P199Y P99999999999999999999Y P PT PXY P3 P3é PRESENT_REF no_value 2é4 -";
const LABELS: &str =
    "CONTAINS BEFORE OVERLAP BEGINS-ON ENDS-ON INITIATES TERMINATES CONTINUES REINITIATES SIMULTANEOUS junk";

fn document(rng: &mut ChaCha8Rng, items: usize) -> Document {
    let pick = |rng: &mut ChaCha8Rng, list: &'static str| list.split(' ').choose(rng).unwrap();
    let item = |at| match rng.random_range(0..5) {
        0 => format!("[e{}|DocTimeRel={}]", at % 5, pick(rng, "BEFORE AFTER OVERLAP BEFORE/OVERLAP  ")),
        1 => format!("{{t|{}}}", pick(rng, VALUES)),
        _ => pick(rng, WORDS).to_owned(),
    };
    let mut document = note(&(0..items).map(item).collect::<Vec<_>>().join(" "));
    document.id = rng.random_range(0..9).to_string();
    document.patient = Some(pick(rng, "p q").into());
    document.date = Some(pick(rng, "2024-06-10 2024-05-05 2024-05-05 0001-01-01 9999-12-31 junk").into());
    for (at, entity) in document.entities.iter_mut().enumerate() {
        entity.id = at.to_string();
        if rng.random_ratio(1, 30) {
            entity.spans = vec![Span::new(rng.random_range(0..200), *[0, 90, usize::MAX].choose(rng).unwrap())];
        }
    }
    for at in 0..items / 3 {
        let [source, target] = [(); 2].map(|()| rng.random_range(0..=document.entities.len()).to_string());
        let mut link = Relation::new(at.to_string(), "TLINK", pick(rng, LABELS), source, target);
        link.score = *[None, Some(0.3), Some(0.8), Some(-1.0), Some(7.0), Some(f32::NAN)].choose(rng).unwrap();
        document.relations.push(link);
    }
    document
}

#[test]
fn bounds_are_ordered_scored_and_explained() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let (mut dated_events, mut conflicts) = (0, 0);
    for items in (0..1500).map(|round| round % 60).chain([5000]) {
        let document = document(&mut rng, items);
        for dated in date_events(&document) {
            for bound in [&dated.start, &dated.end] {
                assert_eq!(bound.range.to_string().parse(), Ok(bound.range));
                assert!((0.0..=1.0).contains(&bound.score));
                assert_eq!(bound.basis == Basis::Unknown, bound.range == Range::default());
                let first = bound.evidence.first().map(|step| &step.from);
                assert_eq!(first, (bound.basis != Basis::Unknown).then_some(&document.entities[dated.entity].id));
            }
            if let Some((start, end)) = dated.start.range.earliest.zip(dated.end.range.latest) {
                assert!(start.first_day() <= end.last_day(), "{dated:?}");
            }
            dated_events += usize::from(dated.when().is_some());
            conflicts += dated.conflicts.len();
        }
    }
    assert!(dated_events > 1000 && conflicts > 100);
}
