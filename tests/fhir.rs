//! FHIR in and out of the command.

use serde_json::{Value, json};

use crate::ward::{RULES, Ward};

/// `<p>Warfarin was started in March 2024.</p><p>No fever.</p>`
const STARTED: &str = "PHA+V2FyZmFyaW4gd2FzIHN0YXJ0ZWQgaW4gTWFyY2ggMjAyNC48L3A+PHA+Tm8gZmV2ZXIuPC9wPg==";
/// `Warfarin was stopped on 9 May 2024. Cough since 2 May 2024.`
const STOPPED: &str = "V2FyZmFyaW4gd2FzIHN0b3BwZWQgb24gOSBNYXkgMjAyNC4gQ291Z2ggc2luY2UgMiBNYXkgMjAyNC4=";

fn resource(id: &str, attachment: Value) -> Value {
    json!({
        "resourceType": "DocumentReference",
        "id": id,
        "subject": {"reference": "Patient/p1"},
        "date": "2024-05-10T09:30:00Z",
        "content": [{"attachment": attachment}],
    })
}

fn notes() -> [Value; 2] {
    [
        resource("n1", json!({"contentType": "text/html", "data": STARTED})),
        resource("n2", json!({"contentType": "text/plain; charset=utf-8", "data": STOPPED})),
    ]
}

fn lines(resources: &[Value]) -> String {
    resources.iter().map(|resource| resource.to_string() + "\n").collect()
}

#[test]
fn an_export_a_bundle_and_a_pipe_give_the_same_events() {
    let (ward, patient) = (Ward::new(), json!({"resourceType": "Patient", "id": "p1"}));
    ward.write("export/DocumentReference.000.ndjson", lines(&notes()));
    ward.write("export/Patient.000.ndjson", patient.to_string());
    let bundle = json!({"resourceType": "Bundle", "entry": notes().map(|note| json!({"resource": note}))});
    ward.write("bundle.json", format!("{bundle:#}"));

    let printed = ward.run(&format!("extract export {RULES} --to csv"), 0);
    let events = printed.columns("patient note note_date concept standing");
    assert_eq!(events[..2], ["p1 n1 2024-05-10 warfarin happened", "p1 n1 2024-05-10 fever negated"]);
    assert!(printed.log.contains("Patient.000.ndjson: none of its FHIR resources"), "{}", printed.log);
    assert_eq!(ward.run(&format!("extract bundle.json {RULES} --to csv"), 0).out, printed.out);
    assert_eq!(ward.pipe(lines(&notes()), &format!("extract - {RULES} --to csv"), 0).out, printed.out);
}

#[test]
fn a_linked_note_is_listed_and_never_read() {
    let ward = Ward::new();
    ward.write("linked.txt", "Cough.");
    let linked = resource("n3", json!({"contentType": "text/plain", "url": "linked.txt"}));
    let scan = resource("n4", json!({"contentType": "application/pdf", "data": "JVBERi0xLjc="}));
    ward.write("n.ndjson", lines(&[linked, scan]) + &lines(&notes()));
    let printed = ward.run(&format!("extract n.ndjson {RULES}"), 3);
    assert_eq!(printed.ids(), ["n1", "n2"]);
    for expected in [":1: DocumentReference/n3: the attachment is linked", ":2: DocumentReference/n4: "] {
        assert!(printed.log.contains(expected) && !printed.log.contains("linked.txt"), "{}", printed.log);
    }
}

#[test]
fn episodes_point_to_their_patient_and_notes() {
    let ward = Ward::new();
    ward.write("terms.csv", "concept,term,kind\ncough,cough,problem\nfever,fever,problem\nwarfarin,warfarin,drug\n");
    ward.write("n.ndjson", lines(&notes()));
    let resources = ward.run(&format!("timeline n.ndjson {RULES} --to fhir"), 0).notes();
    let [cough, warfarin]: [Value; 2] = resources.try_into().unwrap();
    assert_eq!(cough["resourceType"], "Condition");
    assert_eq!(cough["onsetDateTime"], "2024-05-02");
    assert_eq!(warfarin["subject"]["reference"], "Patient/p1");
    assert_eq!(warfarin["effectivePeriod"], json!({"start": "2024-03", "end": "2024-05-09"}));
    let sources = ["n1", "n2"].map(|id| json!({"reference": format!("DocumentReference/{id}")}));
    assert_eq!(warfarin["derivedFrom"], json!(sources));
}

#[test]
#[ignore = "needs TLINK_DATA"]
fn a_published_bulk_export_is_read_whole() {
    let (ward, data) = (Ward::new(), std::path::PathBuf::from(std::env::var_os("TLINK_DATA").unwrap()));
    ward.write("n.ndjson", std::fs::read(data.join("format-samples/fhir/DocumentReference.000.ndjson")).unwrap());
    let notes = ward.run(&format!("extract n.ndjson {RULES}"), 0).notes();
    assert_eq!(notes.len(), 40);
    for note in notes {
        // Each of these notes starts with its own date.
        let (text, date) = (note["text"].as_str().unwrap(), note["date"].as_str().unwrap());
        assert!(text.trim_start().starts_with(date) && note["patient"].is_string());
    }
}
