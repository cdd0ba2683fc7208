//! The sample's test notes, against their labels.

#[path = "../../examples/score_dates/scoring.rs"]
mod scoring;

use std::path::Path;

use scoring::{Labels, Score, documents, nearest, propagated, stated, strip_properties};

#[test]
fn beats_the_nearest_date_on_both_figures() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../data");
    let labels = Labels::read(&data.join("sample-dates.csv")).unwrap();
    let mut documents = documents(&data.join("sample/test")).unwrap();
    let beats = |ours: Score, rule: &Score| {
        assert!(ours.dated > rule.dated && ours.right * rule.dated > rule.right * ours.dated, "{ours} against {rule}");
    };
    let rule = labels.score(&documents, nearest).unwrap();
    beats(labels.score(&documents, propagated).unwrap(), &rule);

    documents.iter_mut().for_each(|document| document.relations.clear());
    beats(labels.score(&documents, propagated).unwrap(), &rule);

    // A sentence's wording alone is more careful than the rule, though it need not date more.
    strip_properties(&mut documents);
    let wording = labels.score(&documents, stated).unwrap();
    assert!(wording.right * rule.dated > rule.right * wording.dated, "{wording} against {rule}");
}
