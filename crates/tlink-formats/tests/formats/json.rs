use crate::*;

#[test]
fn only_the_text_is_required() {
    let lines = "\u{feff}{\"text\": \"a\"}\r\n\r\n{\"text\": \"b\", \"id\": 7, \"patient\": 12, \"date\": \"2024-05-03T10:00\", \"entities\": null}";
    let all = read_all(folder(&[("notes.jsonl", lines)]), &ReadOptions::default()).unwrap();
    assert_eq!(ids(&all), ["notes-1", "7"]);
    let note = &all[1].document;
    assert_eq!((note.patient.as_deref(), note.date.as_deref(), all[1].line), (Some("12"), Some("2024-05-03"), Some(3)));
}

#[test]
fn a_json_file_holds_an_object_an_array_or_lines() {
    let files = folder(&[
        ("a.json", "{\n  \"authors\": [{\"name\": 1}],\n  \"text\": \"x\"\n}\n"),
        ("b.json", "{\"text\": \"x\"}\n"),
        ("c.JSON", "[\n{\"text\": \"x\"},\n{\"text\": \"y\"}]"),
        ("d.json", "{\"text\": \"x\"}\n{\"text\": \"y\"}\n"),
    ]);
    let all = read_all(files, &ReadOptions::default()).unwrap();
    assert_eq!(ids(&all), ["a", "b", "c-1", "c-2", "d-1", "d-2"]);
    assert_eq!(all[3].line, Some(3));
    assert!(all.iter().all(|parsed| parsed.findings.is_empty()));
}

#[test]
fn a_bad_line_is_an_error_that_quotes_nothing_and_the_rest_is_read() {
    let lines = "{\"text\": \"a\"}\n\"secret\"\n{\"text\": \"a\", \"entities\": \"secret\"}\n{\"text\": secret}\n{}\n{\"text\": \"b\"}\n";
    let files = folder(&[("n.jsonl", lines)]);
    let item = |item: tlink_formats::Result<Parsed>| match item {
        Ok(parsed) => parsed.document.text,
        Err(error) => error.to_string().split_once("n.jsonl:").unwrap().1.into(),
    };
    assert_eq!(
        read(&files, &ReadOptions::default()).unwrap().map(item).collect::<Vec<_>>(),
        [
            "a",
            "2: expected a JSON object with a \"text\"",
            "3: \"entities\" is not an array",
            "4: not valid JSON: expected value at column 10",
            "5: \"text\" is missing",
            "b",
        ]
    );
}

#[test]
fn a_broken_annotation_spoils_only_itself() {
    let line = r#"{"text": "pain", "entites": 1, "entities": [{"id": 1, "type": "EVENT", "spans": [["0", 4.0]]},
        {"id": 2, "type": "EVENT", "spans": [[-1, 4]]}, {"id": 1, "type": "EVENT", "spans": [[0, 2]]}],
        "relations": [{"id": 1, "label": "BEFORE", "source": 1, "target": 1}, {"id": "r", "label": "BEFORE", "source": 1}]}"#;
    let parsed = only(&[("n.jsonl", line.replace('\n', ""))]);
    assert_eq!(
        findings(&parsed),
        [
            "1: annotation 2 is broken: \"spans\" is not an array of [begin, end] offsets",
            "1: annotation r is broken: \"target\" is missing",
            "1: unknown keys are not read, here or below: \"entites\"",
            "1: entity 1 has the id of an earlier entity",
        ]
    );
    assert_eq!(parsed.document.relations[0].id, "link-1");
    assert_eq!((words(&parsed.document), parsed.document.relations[0].kind.as_str()), (vec!["pain".into()], "TLINK"));
}

#[test]
fn offsets_from_javascript_are_recognised_by_their_quotations() {
    let parsed = only(&[(
        "n.jsonl",
        r#"{"text": "😀 pain", "entities": [{"type": "EVENT", "spans": [[3, 7]], "text": "pain"}]}"#,
    )]);
    assert_eq!(words(&parsed.document), ["pain"]);
    assert!(findings(&parsed)[0].contains("UTF-16"));
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let nested = "[".repeat(100_000) + &"]".repeat(100_000);
    let line =
        format!(r#"{{"text": "a", "entities": [{{"type": "X", "spans": [], "properties": {{"a": {nested}}}}}]}}"#);
    assert!(findings(&only(&[("n.jsonl", line)]))[0].contains("\"properties\" is not"));
}

#[test]
fn a_key_can_be_kept_and_a_bad_note_has_its_id() {
    let files = folder(&[("n.jsonl", "{\"text\": \"a\", \"Visit_ID\": 7}\n{\"id\": \"n2\", \"text\": 1}\n")]);
    let mut reader = read(&files, &options(|options| options.kept.push("visit_id".into()))).unwrap();
    let parsed = reader.next().unwrap().unwrap();
    assert_eq!((parsed.document.kept["visit_id"].as_str(), parsed.findings.len()), ("7", 0));
    assert!(reader.next().unwrap().is_err());
    assert_eq!(reader.bad_id(), Some("n2"));
}

#[cfg(feature = "fhir")]
mod fhir {
    use tlink_formats::limits::DOCUMENT_BYTES;

    use crate::*;

    const PATIENT: &str = r#"{"resourceType": "Patient", "id": "p", "birthDate": "1950-01-02", "text": {"div": ""}}"#;

    /// A DocumentReference that says "No fever.", with more elements.
    fn resource(elements: &str) -> String {
        let content = r#""content": [{"attachment": {"contentType": "text/plain", "data": "Tm8gZmV2ZXIu"}}]"#;
        format!(r#"{{"resourceType": "DocumentReference", {elements}, {content}}}"#)
    }

    /// Each entry has a line to itself, from the third.
    fn bundle(resources: &[String]) -> String {
        let entries = Vec::from_iter(resources.iter().map(|own| format!(r#"{{"resource": {own}}}"#))).join(",\n");
        format!("{{\n\"resourceType\": \"Bundle\", \"link\": [{{\"url\": \"entry\"}}], \"entry\": [\n{entries}\n]}}\n")
    }

    #[test]
    fn an_export_gives_its_notes_and_nothing_else() {
        let first = r#""id": "a", "subject": {"reference": "Patient/p"}, "date": "2024-05-10T23:30:00.5-05:00""#;
        let lines = [first, r#""id": "b", "status": "entered-in-error""#, r#""status": "current""#].map(resource);
        let files = folder(&[
            ("Notes.ndjson", format!("\u{feff}{}", lines.join("\r\n")).as_str()),
            ("Patient.ndjson", PATIENT),
            ("bundle.json", bundle(&[PATIENT.into(), resource(r#""id": "c""#), resource(r#""id": "d""#)]).as_str()),
            ("flat.jsonl", r#"{"resourceType": "DocumentReference", "id": "e", "text": "No fever."}"#),
            ("log.ndjson", r#"{"exportId": "1", "eventId": "kickoff", "timestamp": "2024-06-01T00:00:00Z"}"#),
            ("manifest.json", r#"{"transactionTime": "2024-06-01T00:00:00Z", "output": []}"#),
        ]);
        let all = read_all(&files, &ReadOptions::default()).unwrap();
        assert_eq!(ids(&all), ["a", "Notes-2", "c", "d", "e"]);
        assert!(all.iter().all(|parsed| parsed.document.text == "No fever.") && all[0].findings.is_empty());
        let note = &all[0].document;
        assert_eq!((note.patient.as_deref(), note.date.as_deref()), (Some("p"), Some("2024-05-10")));

        let current = options(|options| options.row_conditions.push(("status".into(), "current".into())));
        assert_eq!(ids(&read_all(&files, &current).unwrap()), ["Notes-2"]);
    }

    #[test]
    fn a_bundle_past_the_limit_is_read_an_entry_at_a_time() {
        let filler = format!(r#"{{"resourceType": "Binary", "data": "\"]}}{}\\"}}"#, "A".repeat(DOCUMENT_BYTES / 2));
        let text = bundle(&[resource(r#""id": "a""#), filler.clone(), filler, resource(r#""id": "b""#)]);
        let all = read_all(folder(&[("n.json", text.clone() + &resource(r#""id": "c""#))]), &ReadOptions::default());
        let all = all.unwrap();
        assert_eq!(ids(&all), ["a", "b", "c"]);
        assert_eq!(Vec::from_iter(all.iter().filter_map(|parsed| parsed.line)), [3, 6, 8]);
        assert_refused(&[("n.json", &text[..text.len() - 20])], "n.json:6: not valid JSON: the file ends within");
    }
}
