//! Episodes as Conditions, MedicationStatements and Procedures.

use std::collections::BTreeSet;
use std::io;

use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tlink_chart::{CourseRow, Status};

use crate::coding::{SNOMED, concept};
use crate::elements::{bounds, date, period, reference, without_empty};

const TERMINOLOGY: &str = "http://terminology.hl7.org/CodeSystem";
const EXTENSIONS: &str = "http://hl7.org/fhir/StructureDefinition";

/// What became of the episodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Written {
    /// The resources that were written, one for each episode.
    pub resources: usize,
    /// The episodes that have no resource, since they are not of a problem, a drug, a procedure or a test.
    pub left_out: usize,
}

/// Some readers want the type before anything else.
#[derive(Serialize)]
struct Resource {
    #[serde(rename = "resourceType")]
    kind: &'static str,
    id: String,
    #[serde(flatten)]
    origin: Value,
    #[serde(flatten)]
    content: Value,
}

/// Writes a line of NDJSON for each episode of a problem, a drug, a procedure or a test.
///
/// A resource's id follows from the patient, the concept and the episode's number, so a second run gives the same.
pub fn write_episodes(rows: impl Iterator<Item = CourseRow>, out: &mut dyn io::Write) -> io::Result<Written> {
    let mut written = Written::default();
    for row in rows {
        let (kind, content) = match row.kind.as_deref() {
            Some("problem") => ("Condition", condition(&row)),
            Some("drug") => ("MedicationStatement", medication(&row)),
            Some("procedure" | "test") => ("Procedure", procedure(&row)),
            _ => {
                written.left_out += 1;
                continue;
            }
        };
        let (origin, content) = (without_empty(origin(&row)), without_empty(content));
        let mut line = serde_json::to_vec(&Resource { kind, id: id(&row), origin, content })?;
        line.push(b'\n');
        out.write_all(&line)?;
        written.resources += 1;
    }
    Ok(written)
}

fn id(row: &CourseRow) -> String {
    let key = json!([row.patient, row.anonymous, row.concept, row.episode]).to_string();
    Sha256::digest(key.as_bytes()).iter().take(16).map(|byte| format!("{byte:02x}")).collect()
}

/// Whom a resource is about, and how it was come by.
fn origin(row: &CourseRow) -> Value {
    let subject = if row.anonymous {
        json!({"extension": [{"url": format!("{EXTENSIONS}/data-absent-reason"), "valueCode": "unknown"}]})
    } else {
        reference("Patient", &row.patient)
    };
    let mentions = [
        (&row.start_note, row.start_offset_begin, row.start_offset_end),
        (&row.end_note, row.end_offset_begin, row.end_offset_end),
        (&row.last_seen_note, row.last_seen_offset_begin, row.last_seen_offset_end),
    ];
    let mentions = mentions.into_iter().filter_map(|(note, begin, end)| Some((note.as_deref()?, begin?, end?)));
    let derivation = |(note, begin, end): (&str, usize, usize)| {
        json!({"url": format!("{EXTENSIONS}/derivation-reference"), "extension": [
            {"url": "reference", "valueReference": reference("DocumentReference", note)},
            {"url": "offset", "valueInteger": begin},
            {"url": "length", "valueInteger": end.saturating_sub(begin)},
        ]})
    };
    json!({
        "meta": {
            "security": [{"system": format!("{TERMINOLOGY}/v3-ObservationValue"), "code": "AIAST"}],
            "tag": [{"system": "urn:tlink:origin", "code": "nlp-derived", "display": "Derived from notes by NLP"}],
        },
        "extension": Vec::from_iter(BTreeSet::from_iter(mentions).into_iter().map(derivation)),
        "subject": subject,
        "note": [{"text": row.conflict.then_some("The notes also hold evidence against these dates.")}],
    })
}

fn condition(row: &CourseRow) -> Value {
    let coded =
        |system: &str, code: &str| json!({"coding": [{"system": format!("{TERMINOLOGY}/{system}"), "code": code}]});
    let clinical = match status(row) {
        Status::Ongoing => Some("active"),
        Status::Ended => Some("resolved"),
        Status::Unknown => None,
    };
    let within = |known: &Option<String>, range: &Option<String>| {
        let (earliest, latest) = bounds(range.as_deref());
        known.is_none().then(|| period(earliest, latest))
    };
    json!({
        "clinicalStatus": clinical.map(|code| coded("condition-clinical", code)),
        "verificationStatus": coded("condition-ver-status", "unconfirmed"),
        "code": concept(&row.concept, row.code.as_deref()),
        "onsetDateTime": date(row.start.as_deref()),
        "onsetPeriod": within(&row.start, &row.start_range),
        "abatementDateTime": date(row.end.as_deref()),
        "abatementPeriod": within(&row.end, &row.end_range),
        "evidence": [{"detail": notes(row)}],
    })
}

fn medication(row: &CourseRow) -> Value {
    let code = match status(row) {
        Status::Ongoing => "active",
        Status::Ended => "completed",
        Status::Unknown => "unknown",
    };
    let has_period = row.start.is_some() || row.end.is_some();
    json!({
        "status": code,
        "medicationCodeableConcept": concept(&row.concept, row.code.as_deref()),
        "effectivePeriod": period(row.start.as_deref(), row.end.as_deref()),
        "effectiveDateTime": date(row.last_seen.as_deref()).filter(|_| !has_period),
        "derivedFrom": notes(row),
    })
}

fn procedure(row: &CourseRow) -> Value {
    let code = match status(row) {
        // With no start, a note may only have listed it.
        Status::Ongoing if row.start.is_some() => "in-progress",
        Status::Ended => "completed",
        Status::Ongoing | Status::Unknown => "unknown",
    };
    let (start, end) = (date(row.start.as_deref()), date(row.end.as_deref()));
    // A period would say that it lasted all that time.
    let in_words = || match bounds(row.start_range.as_deref()) {
        (Some(earliest), Some(latest)) => Some(format!("between {earliest} and {latest}")),
        (Some(earliest), None) => Some(format!("no earlier than {earliest}")),
        (None, latest) => latest.map(|latest| format!("by {latest}")),
    };
    let (key, performed) = match (start, end) {
        (None, None) => ("performedString", json!(in_words())),
        (Some(_), _) if end == start || end.is_none() && row.status != Status::Ongoing => {
            ("performedDateTime", json!(start))
        }
        _ => ("performedPeriod", period(start, end)),
    };
    let diagnostic = || json!({"coding": [{"system": SNOMED, "code": "103693007"}], "text": "Diagnostic procedure"});
    let mut content = json!({
        "status": code,
        "category": (row.kind.as_deref() == Some("test")).then(diagnostic),
        "code": concept(&row.concept, row.code.as_deref()),
        "report": notes(row),
    });
    content[key] = performed;
    content
}

/// Whatever has an end is over, as the invariant con-4 requires.
fn status(row: &CourseRow) -> Status {
    if row.end.is_some() || row.end_range.is_some() { Status::Ended } else { row.status }
}

fn notes(row: &CourseRow) -> Vec<Value> {
    let cited = [&row.start_note, &row.end_note, &row.last_seen_note].into_iter().flatten();
    let ids = BTreeSet::from_iter(row.notes.iter().chain(cited).filter(|id| !id.is_empty()));
    ids.into_iter().map(|id| reference("DocumentReference", id)).collect()
}
