//! Notes out of DocumentReferences.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use serde_json::{Value, json};
use tlink_fhir::{Fault, Note, Problem, Reader};

fn notes(resource: Value) -> Vec<Result<Note, Problem>> {
    Reader::default().notes(&resource)
}

fn inline(kind: &str, bytes: &[u8]) -> Value {
    json!({"contentType": kind, "data": STANDARD.encode(bytes)})
}

fn holding(attachments: &[Value]) -> Value {
    let content = Vec::from_iter(attachments.iter().map(|attachment| json!({"attachment": attachment})));
    json!({"resourceType": "DocumentReference", "id": "n", "content": content})
}

fn text(attachments: &[Value]) -> Result<String, Fault> {
    notes(holding(attachments)).remove(0).map(|note| note.text).map_err(|problem| problem.fault)
}

/// A good resource, but for these elements.
fn with(elements: Value) -> Value {
    let mut resource = holding(&[inline("text/plain", b"Cough.")]);
    resource.as_object_mut().unwrap().extend(elements.as_object().unwrap().clone());
    resource
}

fn note(elements: Value) -> Note {
    notes(with(elements)).remove(0).unwrap()
}

#[test]
fn text_is_read_in_its_charset() {
    for attachment in [
        inline("text/plain", "38°".as_bytes()),
        inline("text/plain", "\u{feff}38°".as_bytes()),
        inline("Text/Plain; Charset=\"ISO-8859-1\"", b"38\xb0"),
        inline("text/plain;charset=utf-16le", b"3\x008\x00\xb0\x00"),
        inline("text/plain", b"\xfe\xff\x003\x008\x00\xb0"),
        json!({"data": "Mz\r\njCsA==\n"}),
    ] {
        assert_eq!(text(&[attachment]), Ok("38°".into()));
    }
    assert_eq!(text(&[json!({"data": URL_SAFE_NO_PAD.encode("a???>>>")})]), Ok("a???>>>".into()));
    assert!(text(&[inline("text/html", b"<meta charset='windows-1252'>38\xb0")]).unwrap().ends_with("38°"));
}

#[test]
fn the_plainest_form_is_read_with_all_its_parts() {
    let (pdf, html) = (inline("application/pdf", b"%PDF-1.7"), inline("text/html", b"<p>One.</p>"));
    let [one, two] = [b"One.", b"Two."].map(|part| inline("text/plain", part));
    assert_eq!(text(&[pdf.clone(), html.clone()]), Ok("<p>One.</p>".into()));
    assert_eq!(text(&[pdf, html, one.clone(), one, two]), Ok("One.\n\nTwo.".into()));
}

#[test]
fn a_note_is_not_read_without_its_linked_part() {
    let (one, link) = (inline("text/plain", b"One."), |kind: &str| json!({"contentType": kind, "url": "Binary/2"}));
    assert_eq!(text(&[one.clone(), link("text/plain")]), Err(Fault::Linked));
    assert_eq!(text(&[one, link("application/pdf")]), Ok("One.".into()));
    assert_eq!(text(&[link("text/plain"), inline("text/html", b"<p>One.</p>")]), Ok("<p>One.</p>".into()));
}

#[test]
fn an_attachment_that_cannot_be_read_says_why() {
    for (attachment, fault) in [
        (json!({"contentType": "text/plain", "url": "Binary/1"}), Fault::Linked),
        (inline("application/pdf", b"%PDF-1.7"), Fault::NotText),
        (inline("text/plain", b"%PDF-1.7"), Fault::NotText),
        (json!({"data": "No fever, really."}), Fault::Base64),
        (inline("text/plain", b"38\xb0"), Fault::Charset),
        (inline("text/plain", b"3\x008\x00"), Fault::Charset),
        (inline("text/plain; charset=runes", b"38"), Fault::Charset),
        (json!(7), Fault::Empty),
    ] {
        assert_eq!(text(&[attachment]), Err(fault));
    }
    let message = |id: &str| notes(with(json!({"id": id, "content": []}))).remove(0).unwrap_err().to_string();
    assert!(message("n1").starts_with("DocumentReference/n1: ") && message("a b").starts_with("DocumentReference: "));
}

#[test]
fn the_patient_is_the_subject_in_any_form() {
    let contained = json!([{"resourceType": "Patient", "id": "p", "identifier": [{"value": "7"}]}]);
    let patient = |subject: Value| note(json!({"subject": subject, "contained": contained})).patient;
    let search = "Patient?identifier=http://example.org/mrn|7";
    for url in ["Patient/7", "https://example.org/r4/Patient/7/_history/2", "urn:uuid:7", search, "#p"] {
        assert_eq!(patient(json!({"reference": url})).as_deref(), Some("7"), "{url}");
    }
    assert_eq!(patient(json!({"identifier": {"value": 7}})).as_deref(), Some("7"));
    for subject in [json!({"reference": "Group/7"}), json!({"reference": "#q"}), json!({"display": "A name"})] {
        assert_eq!(patient(subject), None);
    }
}

#[test]
fn the_date_is_the_first_whole_day_of_creation_indexing_and_care() {
    let date = |creation: &str, indexed: Option<&str>| {
        let content = json!([{"attachment": {"data": "YQ==", "creation": creation}}]);
        note(json!({"content": content, "date": indexed, "context": {"period": {"start": "2024-05-01"}}})).date.unwrap()
    };
    assert_eq!(date("2024-05-09", Some("2024-05-10T01:00:00Z")), "2024-05-09");
    assert_eq!(date("2024-05", Some("2024-05-10T01:00:00Z")), "2024-05-10T01:00:00Z");
    assert_eq!(date("2024", None), "2024-05-01");
}

#[test]
fn bundles_nest_and_what_is_no_note_is_counted() {
    let bundle = json!({"resourceType": "Bundle", "entry": [
        {"fullUrl": "urn:uuid:a", "resource": with(json!({"id": null, "subject": {"reference": "urn:uuid:p"}}))},
        {"resource": {"resourceType": "Bundle", "entry": [{"resource": with(json!({"id": "b"}))}]}},
        {"resource": with(json!({"status": "entered-in-error"}))},
        {"resource": with(json!({"docStatus": "entered-in-error"}))},
        {"response": {"status": "204"}},
        {"resource": with(json!({"id": "c", "status": "superseded"}))},
        {"fullUrl": "urn:uuid:p", "resource": {"resourceType": "Patient", "id": "7"}},
    ]});
    let mut reader = Reader::default();
    let notes = Vec::from_iter(reader.notes(&bundle).into_iter().map(Result::unwrap));
    assert_eq!(Vec::from_iter(notes.iter().filter_map(|note| note.id.as_deref())), ["a", "b", "c"]);
    assert_eq!((notes[0].patient.as_deref(), reader.entered_in_error, reader.other_types), (Some("7"), 2, 1));
}
