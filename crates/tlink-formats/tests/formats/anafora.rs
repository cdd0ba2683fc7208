use tlink_formats::Regex;

use crate::*;

const XML: &str = "n/n.Temporal.ann.completed.xml";

/// One annotation a line, from line 2.
fn xml(annotations: &[String]) -> String {
    format!("<data><annotations>\n{}\n</annotations></data>", annotations.join("\n"))
}

fn entity(number: u32, span: &str, kind: &str, properties: &str) -> String {
    format!(
        "<entity><id>{number}@e@n@a</id><span>{span}</span><type>{kind}</type><properties>{properties}</properties></entity>"
    )
}

fn relation(number: u32, kind: &str, properties: &str) -> String {
    format!("<relation><id>{number}@r@n@a</id><type>{kind}</type><properties>{properties}</properties></relation>")
}

fn event(span: &str) -> String {
    xml(&[entity(1, span, "EVENT", "")])
}

#[test]
fn reads_links_chains_slots_and_the_date() {
    let annotations = xml(&[
        entity(1, "0,4;9,13", "Sign or symptom", "<Degree/><Note>a &amp; b</Note><Site>2@e@n@a</Site>"),
        entity(2, "14,19", "DOCTIME", "<Value>2024-05-03T10:00</Value>"),
        relation(1, "TLINK", "<Source>2@e@n@a</Source><Type>CONTAINS</Type><Target> 1@e@n@a\t</Target>"),
        relation(2, "Identical", "<First>1@e@n@a</First><Next>2@e@n@a</Next><Sure>yes</Sure>"),
    ]);
    let parsed = only(&[("n/n", "pain and rash today"), (XML, &annotations)]);
    let note = &parsed.document;
    assert_eq!((note.id.as_str(), note.date.as_deref()), ("n", Some("2024-05-03")));
    assert_eq!(words(note), ["pain rash", "today"]);
    let (first, link, chain) = (&note.entities[0], &note.relations[0], &note.groups[0]);
    assert_eq!(first.kind, "Sign or symptom");
    assert_eq!(["Degree", "Note", "Polarity"].map(|name| first.properties.get(name)), [Some(""), Some("a & b"), None]);
    assert_eq!(first.arguments.get("Site"), Some("2@e@n@a"));
    assert_eq!([&link.kind, &link.label, &link.source, &link.target], ["TLINK", "CONTAINS", "2@e@n@a", "1@e@n@a"]);
    assert_eq!((chain.members.iter().count(), chain.properties.get("Sure")), (2, Some("yes")));
    assert_eq!((parsed.line_of("2@r@n@a"), parsed.findings.len()), (Some(5), 0));
}

#[test]
fn passes_over_each_broken_annotation_with_its_line() {
    let annotations = xml(&[
        entity(1, "0,4", "EVENT", ""),
        entity(1, "1,4", "EVENT", ""),
        entity(2, "2,99", "EVENT", ""),
        entity(3, "NaN,3", "EVENT", ""),
        entity(4, "3,1", "EVENT", ""),
        entity(5, "2,2", "EVENT", ""),
        entity(6, "0,3;2,4", "EVENT", ""),
        relation(1, "TLINK", "<Source>1@e@n@a</Source><Type>BEFORE</Type><Target>31@e@n@a</Target>"),
        relation(2, "TLINK", "<Source>1@e@n@a</Source><Type>BEFORE</Type><Target/>"),
        relation(3, "TLINK", "<Source>1@e@n@a</Source><Type>BEFORE</Type><Target>1@e@n@a</Target>"),
    ]);
    let parsed = only(&[("n/n", "pain"), (XML, &annotations)]);
    assert_eq!(
        findings(&parsed),
        [
            "3: the id 1@e@n@a is already used on line 2",
            "4: entity 2@e@n@a at 2-99 runs past the end of the text, at 4",
            "5: the span of entity 3@e@n@a is not offsets, as in 10,17;20,24",
            "6: entity 4@e@n@a ends before it begins, at 3-1",
            "7: entity 5@e@n@a has an empty span, at 2-2",
            "8: entity 6@e@n@a has fragments that overlap, at 0-3, 2-4",
            "9: link 1@r@n@a names the missing entity 31@e@n@a",
            "10: link 2@r@n@a has no Target",
        ]
    );
    assert_eq!(words(&parsed.document), ["pain", "", "pai in"]);
    assert_eq!(parsed.document.relations.len(), 1);
}

#[test]
fn a_bare_ampersand_or_bracket_is_an_error_with_its_line() {
    for value in ["<V>a & b</V>", "<V>a < b</V>"] {
        let annotations = xml(&[entity(1, "0,4", "EVENT", value)]);
        assert_refused(&[("n/n", "pain"), (XML, &annotations)], "completed.xml:2: malformed XML");
    }
}

#[test]
fn an_adjudication_block_is_not_read_as_annotations() {
    let block = format!("<adjudication>{}</adjudication></data>", entity(2, "0,2", "EVENT", ""));
    let parsed = only(&[("n/n", "pain"), (XML, &event("0,4").replace("</data>", &block))]);
    assert_eq!(words(&parsed.document), ["pain"]);
    assert!(findings(&parsed)[0].contains("<adjudication>"));
}

#[test]
fn offsets_count_every_code_point() {
    let parsed = only(&[("n/n", "\u{feff}a\r\n😀 e\u{301} polyp"), (XML, &event("9,14"))]);
    assert_eq!((words(&parsed.document), findings(&parsed)), (vec!["polyp".into()], vec![]));
}

#[test]
fn another_counting_is_suggested_and_then_obeyed() {
    for (text, span, flag) in [
        ("😀 polyp x", "3,8", "utf16"),
        ("a\r\npolyp", "2,7", "lf"),
        ("a\npolyp x", "3,8", "crlf"),
        ("\u{feff}polyp", "0,5", "no-bom"),
    ] {
        let files = [("n/n", text), (XML, &event(span))];
        assert!(findings(&only(&files))[0].ends_with(&format!("--offsets {flag}")));
        let all = read_all(folder(&files), &options(|o| o.counting = flag.parse().unwrap())).unwrap();
        assert_eq!(words(&all[0].document), ["polyp"]);
    }
}

#[test]
fn enough_spans_settle_the_counting_unless_it_is_stated() {
    let events: Vec<_> = (1..).zip(["3,7", "9,13", "15,19"]).map(|(n, span)| entity(n, span, "EVENT", "")).collect();
    let files = [("n/n", "a\npain\nrash\nitch\nmore"), (XML, &xml(&events))];
    let parsed = only(&files);
    assert_eq!(words(&parsed.document), ["pain", "rash", "itch"]);
    assert!(findings(&parsed)[0].contains("CRLF"));
    let stated = read_all(folder(&files), &options(|o| o.counting = "code-points".parse().unwrap())).unwrap();
    assert_eq!(stated[0].document.text, files[0].1);
}

#[test]
fn never_picks_among_annotators() {
    let files = [("n/n", "pain"), (XML, &event("0,4")), ("n/n.Temporal.bob.completed.xml", &event("0,2"))];
    assert_refused(&files, "n.Temporal.ann.completed.xml, n.Temporal.bob.completed.xml): choose one with -x");
    let chosen = |pattern| read_all(folder(&files), &options(|o| o.xml_name_regex = Regex::new(pattern).ok()));
    assert_eq!(words(&chosen("bob").unwrap()[0].document), ["pa"]);
    assert!(chosen("eve").unwrap_err().ends_with("matches -x"));
    assert_eq!(ids(&read_all(folder(&files), &options(|o| o.every_annotation_file = true)).unwrap()), ["n", "n"]);
}

#[test]
fn completed_wins_over_in_progress() {
    let files = [("n/n", "pain"), (XML, &event("0,4")), ("n/n.Temporal.ann.inprogress.xml", &event("0,2"))];
    assert_eq!(words(&only(&files).document), ["pain"]);
    assert_eq!(read(folder(&files), &ReadOptions::default()).unwrap().findings().len(), 1);
}

#[test]
fn the_text_may_be_apart_or_missing() {
    let annotations = [(XML, event("0,4"))];
    assert_refused(&annotations, "the text of n is missing");
    let all = read_all(folder(&annotations), &options(|o| o.allow_missing_text = true)).unwrap();
    assert_eq!((all[0].has_text, all[0].document.entities.len()), (false, 1));
    for name in ["n", "n.txt", "n.TXT", "Dev/n/n"] {
        let texts = folder(&[(name, "rash")]);
        let all = read_all(folder(&annotations), &options(|o| o.text_dir = Some(texts.path().into()))).unwrap();
        assert_eq!(words(&all[0].document), ["rash"]);
    }
}

#[test]
fn finds_documents_in_flat_folders_and_with_dotted_names() {
    let xml: &str = &event("0,4");
    let files = folder(&[
        ("a 1.2/a 1.2", "pain"),
        ("a 1.2/a 1.2.Temporal.ann.completed.XML", xml),
        ("b/b", "rash"),
        ("b/predictions.xml", xml),
        ("c.v2.Temporal.ann.completed.xml", xml),
        ("c.v2.txt", "itch"),
        ("d.xml", xml),
        ("d.txt", "ache"),
        ("schema.xml", "<schema/>"),
    ]);
    assert_eq!(ids(&read_all(&files, &ReadOptions::default()).unwrap()), ["a 1.2", "b", "c.v2", "d"]);
    assert_eq!(ids(&read_all(files.path().join("b/predictions.xml"), &ReadOptions::default()).unwrap()), ["b"]);
}
