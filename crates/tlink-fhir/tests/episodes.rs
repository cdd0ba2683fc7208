//! Episodes as resources.

use serde_json::{Value, json};
use tlink_chart::{CourseRow, Episodes, Review, Status};
use tlink_fhir::write_episodes;

/// A row with no dates and no notes.
fn row(kind: &str) -> CourseRow {
    let mut episodes = Episodes::of_terms();
    episodes.review(Review::new("p1", "thing", true));
    let mut row = episodes.courses().next().unwrap();
    row.kind = Some(kind.into());
    row
}

fn resource(kind: &str, change: impl FnOnce(&mut CourseRow)) -> Value {
    let (mut row, mut out) = (row(kind), Vec::<u8>::new());
    change(&mut row);
    write_episodes(std::iter::once(row), &mut out).unwrap();
    assert!(out.starts_with(b"{\"resourceType\":"));
    serde_json::from_slice(&out).unwrap()
}

#[test]
fn each_kind_has_its_resource_and_the_rest_are_counted() {
    let (rows, mut out) = (["problem", "drug", "encounter", "procedure", "test"].map(row), Vec::<u8>::new());
    let written = write_episodes(rows.into_iter(), &mut out).unwrap();
    assert_eq!((written.resources, written.left_out), (4, 1));
    let lines = String::from_utf8(out).unwrap();
    assert!(["null", "[]", "{}"].into_iter().all(|empty| !lines.contains(empty)), "{lines}");
    let kinds = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["resourceType"].clone());
    assert_eq!(Vec::from_iter(kinds), ["Condition", "MedicationStatement", "Procedure", "Procedure"]);
}

#[test]
fn a_condition_with_an_end_is_resolved() {
    let condition = resource("problem", |row| {
        (row.start_range, row.end, row.status) =
            (Some("../2024-03-09".into()), Some("2024-04".into()), Status::Ongoing);
    });
    assert_eq!(condition["clinicalStatus"]["coding"][0]["code"], "resolved");
    assert_eq!(condition["onsetPeriod"], json!({"end": "2024-03-09"}));
    assert_eq!(condition["abatementDateTime"], "2024-04");
    assert_eq!(resource("problem", |_| {}).get("clinicalStatus"), None);
}

#[test]
fn a_date_that_is_only_a_bound_is_not_given_as_a_start() {
    let bound = |row: &mut CourseRow| {
        (row.start_range, row.last_seen) = (Some("../2024-03-09".into()), Some("2024-03-09".into()));
    };
    assert_eq!(resource("procedure", bound)["performedString"], "by 2024-03-09");
    assert_eq!(resource("drug", bound)["effectiveDateTime"], "2024-03-09");
    assert_eq!(resource("procedure", |row| row.start = Some("2024".into()))["performedDateTime"], "2024");
}

#[test]
fn any_id_gives_a_valid_reference() {
    let statement = resource("drug", |row| {
        (row.patient, row.notes) = ("MRN_7\u{1}".into(), vec!["a/b".into(), "n1".into()]);
    });
    assert_eq!(statement["subject"], json!({"type": "Patient", "identifier": {"value": "MRN_7\u{fffd}"}}));
    let notes = json!([
        {"type": "DocumentReference", "identifier": {"value": "a/b"}},
        {"reference": "DocumentReference/n1"},
    ]);
    assert_eq!(statement["derivedFrom"], notes);

    let (first, second) = (resource("drug", |_| {}), resource("drug", |row| row.episode = 2));
    assert_eq!(first["subject"], json!({"reference": "Patient/p1"}));
    assert!(first["id"] != second["id"] && first["id"] != statement["id"]);
    assert_eq!(resource("drug", |row| row.anonymous = true)["subject"]["extension"][0]["valueCode"], "unknown");
}

#[test]
fn a_code_has_its_vocabularys_system() {
    for (code, coding) in [
        ("SNOMED:38341003", json!({"system": "http://snomed.info/sct", "code": "38341003"})),
        ("RxNorm:11289", json!({"system": "http://www.nlm.nih.gov/research/umls/rxnorm", "code": "11289"})),
        ("DOID:162", json!({"system": "http://purl.obolibrary.org/obo/doid.owl", "code": "DOID:162"})),
        ("Our  own:1", json!({"code": "Our own:1"})),
    ] {
        let condition = resource("problem", |row| row.code = Some(code.into()));
        assert_eq!(condition["code"], json!({"coding": [coding], "text": "thing"}));
    }
}

#[test]
fn a_procedure_is_in_progress_only_if_it_is_known_to_have_begun() {
    let status = |start: Option<&str>| {
        resource("procedure", |row| (row.start, row.status) = (start.map(Into::into), Status::Ongoing))["status"]
            .clone()
    };
    assert_eq!(status(Some("2024-03")), "in-progress");
    assert_eq!(status(None), "unknown");
}
