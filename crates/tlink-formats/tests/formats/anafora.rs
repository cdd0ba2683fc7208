use std::collections::HashMap;

use anafora_reader::{Data, Element};
use tlink_document::{Entity, Group, Span};
use tlink_formats::Regex;

use crate::round_trip::{awkward, extracted};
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

fn attribute<'a>(element: &'a Element, name: &str) -> &'a str {
    element.attributes().find(|(key, _)| *key == name).unwrap().1
}

/// The `<definition>` of the schema in an output folder.
fn definition(out: &Path) -> Element {
    let schema = fs::read_to_string(out.join("temporal-schema.xml")).unwrap();
    let schema = schema.replace("<schema>", "<data>").replace("</schema>", "<annotations/></data>");
    Data::parse(&schema).unwrap().extra.element("definition").unwrap().clone()
}

fn declared(kind: &Element) -> &[Element] {
    kind.children().element("properties").unwrap().children().as_slice()
}

/// Holds each file to the rules by which Anafora's pages load a schema and a task.
pub fn assert_anafora_opens(out: &Path) {
    let definition = definition(out);
    let mut types = HashMap::new();
    for category in definition.children().as_slice() {
        for kind in category.children().as_slice().iter().chain([category]) {
            assert!(types.insert(attribute(kind, "type"), (attribute(category, "type"), kind)).is_none());
        }
    }
    for document in anafora_reader::find_documents(out).unwrap() {
        let data = document.annotations[0].read().unwrap();
        let entities =
            data.entities.iter().map(|own| ("entity", &own.id, &own.kind, &own.parents_type, &own.properties));
        let links =
            data.relations.iter().map(|own| ("relation", &own.id, &own.kind, &own.parents_type, &own.properties));
        let all = Vec::from_iter(entities.chain(links));
        let kinds: HashMap<&str, &str> = all.iter().map(|own| (own.1.as_str(), own.2.as_str())).collect();
        for &(tag, id, kind, parent, properties) in &all {
            let (category, definition) = types[kind.as_str()];
            assert_eq!((definition.name.as_str(), category), (tag, parent.as_str()), "{id}");
            for (name, value) in properties.iter() {
                let named = Vec::from_iter(declared(definition).iter().filter(|own| attribute(own, "type") == name));
                assert_eq!(named.len(), 1, "{name} of {id}");
                let mut choices = named[0].text.split(',');
                let is_allowed = match attribute(named[0], "input") {
                    "list" => {
                        value.is_empty() || attribute(named[0], "instanceOf").split(',').any(|own| own == kinds[value])
                    }
                    "choice" => named[0].text.starts_with(',') && choices.any(|own| own == value),
                    input => input == "text",
                };
                assert!(is_allowed, "{name} of {id}");
            }
        }
    }
}

#[test]
fn the_schema_covers_the_output() {
    let mut other = awkward();
    other.entities[2].arguments.push("Site", "x0");
    other.entities[2].properties = [("Polarity", "unsure, <ask>"), ("Kind", "device")].into_iter().collect();
    other.entities[3].category = Some("Others".into());
    other.groups.push(Group::new("g", "Set/Subset", [("Set", "x1"), ("Subset", "link 0")].into_iter().collect()));
    let out = TempDir::new().unwrap();
    let losses = write_all(out.path(), Format::Anafora, [&extracted(), &other]);
    assert_eq!(losses.iter().filter(|loss| loss.contains("parentsType")).count(), 1);
    assert_anafora_opens(out.path());

    let schema = fs::read_to_string(out.path().join("temporal-schema.xml")).unwrap();
    assert!(schema.contains(r#"<property type="Value" input="text"/>"#), "{schema}");
    assert!(!schema.contains("2024") && !schema.contains("5mg"), "{schema}");
}

#[test]
fn bare_notes_get_a_schema_to_annotate_with_that_is_no_document() {
    let out = TempDir::new().unwrap();
    write_all(out.path(), Format::Anafora, &["n", "temporal-schema.xml"].map(|id| Document::new(id, "pain")));
    let definition = definition(out.path());
    let types = definition.children().as_slice().iter().flat_map(|category| category.children().as_slice());
    assert_eq!(Vec::from_iter(types.map(|kind| attribute(kind, "type"))), ["EVENT", "TIMEX3", "ALINK", "TLINK"]);
    for options in [ReadOptions::default(), ReadOptions::corpus()] {
        assert!(read(&out, &options).unwrap().findings().is_empty());
        assert_eq!(ids(&read_all(&out, &options).unwrap()), ["n", "temporal-schema.xml-2"]);
    }
}

#[test]
fn one_name_for_an_entity_and_a_link_is_reported() {
    let mut note = extracted();
    note.entities.push(Entity::new("x", "TLINK", [Span::new(2, 4)]));
    let losses = write_all(TempDir::new().unwrap().path(), Format::Anafora, [&note]);
    assert!(losses.iter().any(|loss| loss.contains("share a name")));
}

#[test]
fn a_task_goes_to_anafora_and_back() {
    let (out, mut writing) = (TempDir::new().unwrap(), WriteOptions::default());
    writing.annotator = "preannotation".into();
    let mut writer = Writer::create(&out, Format::Anafora, &writing).unwrap();
    writer.write(&extracted()).unwrap();
    assert!(writer.finish().unwrap().losses.is_empty());
    assert_anafora_opens(out.path());
    assert_eq!(words(&read_all(&out, &ReadOptions::default()).unwrap()[0].document), words(&extracted()));

    // Anafora's pages count UTF-16 units, and save nothing in <info> but these two.
    let mut task = Data::read(out.path().join("n/n.Temporal-Relation.preannotation.completed.xml")).unwrap();
    let text = anafora_reader::Text::new(&extracted().text);
    assert_eq!(text.words(&task.entities[0].spans).as_deref(), Some("fever"));
    task.info = [("savetime", "10:00:00 10-04-2024"), ("progress", "completed")].into_iter().collect();
    task.entities.truncate(2);
    task.entities[1].properties.set("Value", "2024-03-05");
    task.write(out.path().join("n/n.Temporal-Relation.maria.completed.xml")).unwrap();

    let all = read_all(&out, &options(|o| o.xml_name_regex = Regex::new("maria").ok())).unwrap();
    let note = &all[0].document;
    assert_eq!((words(note), findings(&all[0])), (vec!["fever".to_owned(), "3 May".into()], vec![]));
    assert_eq!((note.date.as_deref(), note.patient.as_deref()), (Some("2024-05-10"), Some("p1")));
    assert_eq!(note.entities[1].value(), Some("2024-03-05"));
}

#[test]
fn a_task_has_no_crlf_to_shift_its_spans_and_gets_it_back() {
    let (out, mut writing) = (TempDir::new().unwrap(), WriteOptions::default());
    writing.annotator = "preannotation".into();
    let mut note = Document::new("n", "é\r\nb \n\r\nfever");
    note.entities.push(Entity::new("e1", "EVENT", [Span::new(8, 13)]));
    let mut writer = Writer::create(&out, Format::Anafora, &writing).unwrap();
    writer.write(&note).unwrap();
    assert!(writer.finish().unwrap().losses.is_empty());
    assert_eq!(fs::read_to_string(out.path().join("n/n")).unwrap(), "é \nb \n \nfever");

    let mut task = Data::read(out.path().join("n/n.Temporal-Relation.preannotation.completed.xml")).unwrap();
    task.info = [("savetime", "10:00:00 10-04-2024"), ("progress", "completed")].into_iter().collect();
    task.write(out.path().join("n/n.Temporal-Relation.maria.completed.xml")).unwrap();
    for annotator in ["preannotation", "maria"] {
        let all = read_all(&out, &options(|o| o.xml_name_regex = Regex::new(annotator).ok())).unwrap();
        assert_eq!((&all[0].document.text, words(&all[0].document)), (&note.text, vec!["fever".to_owned()]));
    }
}
