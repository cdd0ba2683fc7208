//! The scorers and the analyses, on small documents.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tlink_document::{Document, Entity, Relation, Span};
use tlink_eval::anafora::Comparison;
use tlink_eval::{
    Bootstrap, Counts, ErrorClass, ErrorRules, Frequencies, Measure, Scorer, Scores, Wording, paired_t_test, sample,
};

/// Entities are named by where they begin, and are two characters long.
fn linked(links: &[(usize, &str, usize)]) -> Document {
    let mut document = Document::default();
    for (number, &(source, label, target)) in links.iter().enumerate() {
        let [source, target] = [source, target].map(|at| {
            let id = format!("e{}", document.entities.len());
            document.entities.push(Entity::new(&id, "EVENT", [Span::new(at, at + 2)]));
            id
        });
        document.relations.push(Relation::new(format!("r{number}"), "TLINK", label, source, target));
    }
    document
}

fn total(measure: &Measure, reference: &[(usize, &str, usize)], predicted: &[(usize, &str, usize)]) -> Counts {
    measure.score(&linked(reference), &linked(predicted)).total()
}

#[test]
fn exact_links_match_by_span_label_and_direction() {
    let mut measure = Measure::new(Scorer::Exact);
    let (reference, predicted) = ([(0, "A", 5), (5, "B", 9)], [(0, "A", 5), (0, "A", 5), (9, "B", 5), (0, "B", 5)]);
    assert_eq!(total(&measure, &reference, &predicted), Counts::new(2, 3, 1, 1));
    measure.undirected = vec!["B".into()];
    assert_eq!(total(&measure, &reference, &predicted), Counts::new(2, 3, 2, 2));
    measure.labels = vec!["B".into()];
    assert_eq!(total(&measure, &reference, &predicted), Counts::new(1, 2, 1, 1));
    measure.kind = Some("ALINK".into());
    assert_eq!(total(&measure, &reference, &predicted), Counts::default());
}

#[test]
fn closure_infers_from_the_selected_labels_alone() {
    let mut measure = Measure::new(Scorer::Closure);
    let reference = [(0, "CONTAINS", 5), (5, "SIMULTANEOUS", 9), (5, "IS_INCLUDED", 0), (0, "INITIATES", 9)];
    assert_eq!(total(&measure, &reference, &[(0, "CONTAINS", 9)]), Counts::new(2, 1, 1, 0));
    measure.labels = vec!["CONTAINS".into()];
    assert_eq!(total(&measure, &reference, &[(0, "CONTAINS", 9)]), Counts::new(1, 1, 0, 0));
}

#[test]
fn dangling_and_ignored_links_are_passed_over() {
    let (mut reference, mut predicted) = (linked(&[(0, "A", 5), (0, "A", 20)]), linked(&[(0, "A", 5), (21, "A", 0)]));
    reference.ignored.push(Span::new(18, 30));
    predicted.relations.push(Relation::new("r9", "TLINK", "A", "e0", "missing"));
    assert_eq!(Measure::default().score(&reference, &predicted).total(), Counts::new(1, 1, 1, 1));
}

#[test]
fn the_two_closure_scorers_agree_on_random_graphs() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let labels = ["BEFORE", "AFTER", "CONTAINS", "OVERLAP", "BEGINS-ON", "ENDS-ON", "SIMULTANEOUS"];
    let mut comparison = Comparison::default();
    (comparison.include, comparison.closure) = (vec!["TLINK:Type".into()], true);
    for _ in 0..200 {
        let [reference, predicted] = [(); 2].map(|()| {
            let link = |_| (rng.random_range(0..6), *labels.choose(&mut rng).unwrap(), rng.random_range(0..6));
            linked(&(0..5).map(link).collect::<Vec<_>>())
        });
        let report = comparison.compare(&(&reference).into(), &(&predicted).into()).unwrap();
        assert_eq!(Measure::new(Scorer::Closure).score(&reference, &predicted).total(), report.rows[0].counts);
    }
}

#[test]
fn scienceie_moves_hyponyms_to_the_synonym_whose_offset_sorts_last_as_text() {
    let mut measure = Measure::new(Scorer::ScienceIe);
    let reference = [(99, "Synonym-of", 100), (100, "Hyponym-of", 5)];
    let predicted = [(100, "Synonym-of", 99), (99, "Hyponym-of", 5), (100, "Hyponym-of", 5), (5, "Other", 99)];
    assert_eq!(total(&measure, &reference, &predicted), Counts::new(2, 2, 2, 2));
    measure.labels = vec!["Hyponym-of".into()];
    assert_eq!(total(&measure, &reference, &[(99, "Hyponym-of", 5)]), Counts::new(1, 1, 1, 1));
    assert_eq!(total(&measure, &reference, &[(100, "Hyponym-of", 5)]), Counts::new(1, 1, 0, 0));
}

#[test]
fn scienceie_applies_synonyms_in_order_and_compares_types() {
    let mut measure = Measure::new(Scorer::ScienceIe);
    measure.labels = vec!["Hyponym-of".into()];
    let (first, second, hyponym) = ((1, "Synonym-of", 3), (3, "Synonym-of", 5), (1, "Hyponym-of", 8));
    assert_eq!(total(&measure, &[first, second, hyponym], &[(5, "Hyponym-of", 8)]).recall(), 1.0);
    assert_eq!(total(&measure, &[second, first, hyponym], &[(3, "Hyponym-of", 8)]).recall(), 1.0);
    let mut retyped = linked(&[hyponym]);
    retyped.entities[0].kind = "Task".into();
    assert_eq!(measure.score(&linked(&[hyponym]), &retyped).total().recall(), 0.0);
}

#[test]
fn a_set_has_no_direction_and_scienceie_reads_only_its_first_pair() {
    let mut reference = linked(&[(1, "Synonym-of", 3), (1, "Synonym-of", 5), (3, "Synonym-of", 5)]);
    reference.relations.iter_mut().for_each(|link| link.set = Some("r0".into()));
    let predicted = linked(&[(3, "Synonym-of", 1), (5, "Synonym-of", 3)]);
    assert_eq!(Measure::new(Scorer::Exact).score(&reference, &predicted).total(), Counts::new(3, 2, 2, 2));
    assert_eq!(Measure::new(Scorer::ScienceIe).score(&reference, &predicted).total(), Counts::new(1, 2, 1, 1));
}

#[test]
fn scores_add_up_and_average() {
    let measure = Measure::default();
    let documents = [([(0, "A", 5)], [(0, "A", 5)]), ([(0, "B", 5)], [(0, "A", 5)])];
    let scores: Scores = documents.iter().map(|(a, b)| measure.score(&linked(a), &linked(b))).sum();
    assert_eq!(scores.label("A"), Counts::new(1, 2, 1, 1));
    assert_eq!(scores.total().f1(), 0.5);
    // B is never predicted: anaforatools calls that a precision of 1, which must not lift the average.
    assert_eq!((scores.label("B").precision(), scores.macro_average().precision), (1.0, 0.25));
}

#[test]
fn subsets_keep_links_inferred_through_other_subsets() {
    let mut reference = linked(&[(0, "CONTAINS", 3), (3, "CONTAINS", 6)]);
    let mut predicted = linked(&[(0, "CONTAINS", 6)]);
    for document in [&mut reference, &mut predicted] {
        document.entities[0].kind = "TIMEX3".into();
    }
    let judgement = Measure::new(Scorer::Closure).judge(&reference, &predicted);
    assert_eq!(judgement.between(&["EVENT"], &["TIMEX3"]), Counts::new(1, 1, 1, 0));
    assert_eq!(judgement.between(&["EVENT"], &["EVENT"]), Counts::new(1, 0, 0, 0));
    let wording = Wording::new("12 ct MI", &Frequencies::from_iter(["34 CT, ct ct", "mi"]));
    let bands = [Counts::new(0, 1, 1, 0), Counts::new(2, 0, 0, 0), Counts::default()];
    assert_eq!(judgement.by_frequency(&wording, &[2.0, 5.0]), bands);
}

#[test]
fn errors_fall_into_classes() {
    let wording = Wording::new("ct 10:30 mi, ct bp\r\nct", &Frequencies::from_iter(["ct ct mi mi bp bp bp bp"]));
    let classes = |source, target| {
        let (reference, predicted) = (linked(&[(source, "A", target)]), Document::default());
        let link = Measure::default().judge(&reference, &predicted).false_negatives().next().unwrap();
        ErrorRules::new(1.0, 3.0).classify(&link, &wording)
    };
    assert_eq!(classes(0, 9), [ErrorClass::Other]);
    assert_eq!(classes(13, 9), [ErrorClass::CrossClause]);
    assert_eq!(classes(0, 3), [ErrorClass::InfrequentArgument]);
    assert_eq!(classes(16, 20), [ErrorClass::CrossClause, ErrorClass::FrequentArgument]);
    assert_eq!(classes(0, 500), [ErrorClass::InfrequentArgument]);
}

#[test]
fn a_sample_depends_on_its_seed_alone() {
    let items: Vec<_> = (0..100).collect();
    let drawn = sample(&items, 10, 3);
    assert!(drawn.len() == 10 && drawn.is_sorted_by(|a, b| a < b));
    assert_eq!(drawn, sample(&items, 10, 3));
    assert_ne!(drawn, sample(&items, 10, 4));
    assert_eq!(sample(&items, 500, 3), items);
}

/// Counts whose F1 is `tenths` / 10.
fn f1(tenths: usize) -> Counts {
    Counts::new(10, 10, tenths, tenths)
}

#[test]
fn the_t_test_agrees_with_the_closed_form_for_three_documents() {
    let silent = (Counts::default(), Counts::default());
    let test = paired_t_test(&[(f1(5), f1(4)), (f1(7), f1(5)), silent, (f1(6), f1(3))]).unwrap();
    // The differences have mean 0.2 and deviation 0.1. With two degrees of freedom, p is 1 - t / sqrt(2 + t²).
    let t = 12f64.sqrt();
    assert_eq!(test.documents, 3);
    assert!((test.t - t).abs() < 1e-9 && (test.p - (1.0 - t / 14f64.sqrt())).abs() < 1e-9);
    assert_eq!(paired_t_test(&[]), None);
    assert_eq!(paired_t_test(&[(f1(5), f1(4))]), None);
    assert_eq!(paired_t_test(&[(f1(5), f1(4)), (f1(8), f1(7))]), None);
}

#[test]
fn the_bootstrap_is_seeded_paired_and_as_wide_as_theory_says() {
    let mut bootstrap = Bootstrap::new(1);
    bootstrap.resamples = 2000;
    let documents: Vec<_> = (0..100).map(|i| f1(if i % 2 == 0 { 2 } else { 8 })).collect();
    let interval = bootstrap.f1(&documents).unwrap();
    let margin = 1.96 * 0.3 / 10.0;
    assert_eq!(interval.estimate, 0.5);
    assert!((interval.low - (0.5 - margin)).abs() < 0.01 && (interval.high - (0.5 + margin)).abs() < 0.01);
    assert_eq!(bootstrap.f1(&documents), Some(interval));

    let pairs: Vec<_> = documents.iter().map(|&counts| (counts, f1(counts.recall_correct - 1))).collect();
    let difference = bootstrap.difference(&pairs).unwrap();
    assert!((difference.low - 0.1).abs() < 1e-9 && (difference.high - 0.1).abs() < 1e-9);
    assert_eq!(bootstrap.f1(&documents[..1]), None);
}
