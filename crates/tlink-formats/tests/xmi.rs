//! UIMA XMI, in and out.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;
use tlink_document::{Document, Entity, Group, Relation, Span};
use tlink_formats::{Format, Loss, Parsed, ReadOptions, Result, Severity, WriteOptions, Writer, read};

const WEBANNO: &str = include_str!("xmi/webanno.xmi");
const CTAKES: &str = include_str!("xmi/ctakes.xmi");

fn read_all(path: &Path) -> Result<Vec<Parsed>> {
    read(path, &ReadOptions::default())?.collect()
}

fn parse(content: impl AsRef<[u8]>) -> Result<Parsed> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("note.xmi"), content).unwrap();
    Ok(read_all(&folder.path().join("note.xmi"))?.remove(0))
}

/// The files are in `out` within the folder.
fn write<'a>(documents: impl IntoIterator<Item = &'a Document>) -> (TempDir, Vec<Loss>) {
    let folder = tempfile::tempdir().unwrap();
    let mut writer = Writer::create(folder.path().join("out"), Format::Xmi, &WriteOptions::default()).unwrap();
    documents.into_iter().for_each(|document| writer.write(document).unwrap());
    let losses = writer.finish().unwrap().losses;
    (folder, losses)
}

fn assert_survives(document: &Document) {
    // A file's name cannot hold the folders that make an id distinct.
    let mut document = document.clone();
    document.id = document.id.replace('/', "_");
    let document = &document;
    let (folder, losses) = write([document]);
    let again = read_all(folder.path()).unwrap();
    assert_eq!((&again[0].document, again.len(), losses), (document, 1, vec![]));
}

fn entities(document: &Document) -> Vec<String> {
    let describe = |entity: &Entity| {
        let properties: String = entity.properties.iter().map(|(name, value)| format!(" {name}={value}")).collect();
        format!("{} {} [{}]{properties}", entity.id, entity.kind, document.index().words(&entity.spans).unwrap())
    };
    document.entities.iter().map(describe).collect()
}

fn links(document: &Document) -> Vec<String> {
    document.relations.iter().map(|it| format!("{} {} {} {}", it.kind, it.source, it.label, it.target)).collect()
}

fn awkward() -> Document {
    let mut document = Document::new("note", "\u{feff}😀\r\n\tNo \"pain\" <&>\u{c}\0\u{85} e\u{301} 痛");
    (document.date, document.patient) = (Some("2024-05-10".into()), Some("p 1".into()));
    document.ignored = vec![Span::new(1, 4)];
    document.entities = vec![
        Entity::new("1@e@note@gold", "EVENT", [Span::new(9, 13)]),
        Entity::new("pieces", "Test result", [Span::new(25, 26), Span::new(1, 2), Span::new(1, 7)]),
        Entity::new("empty", "TLINK", [Span::new(3, 3)]),
    ];
    let names = ["Part", "Degree", "Part", "begin", "id", "class", "type", "value", "two words", "Governor"];
    document.entities[0].properties = names.into_iter().zip(["a", "", "b\n\t<"].into_iter().cycle()).collect();
    document.relations = vec![
        Relation::new("r1", "TLINK", "CONTAINS", "pieces", "1@e@note@gold"),
        Relation::new("r2", "same as", "BEGINS-ON", "empty", "pieces"),
    ];
    document.relations[0].score = Some(0.93);
    document.relations[1].properties.push("label", "x");
    (document.relations[1].set, document.relations[1].category) = (Some("r2".into()), Some("Equivalences".into()));
    (document.entities[2].trigger, document.entities[2].category) = (Some("pieces".into()), Some("Events".into()));
    document.entities[2].arguments.push("Theme 2", "r1");
    document.groups =
        vec![Group::new("g1", "Identical", [("Also", "pieces"), ("Also", "empty")].into_iter().collect())];
    document.groups[0].properties.push("Also", "not a member");
    document
}

#[test]
fn reads_webanno_layers_in_thyme_terms() {
    let Parsed { document, findings, .. } = parse(WEBANNO).unwrap();
    assert_eq!((&*document.text, &document.date, findings), ("😊\r\nIn 2013 pain & fever", &None, vec![]));
    assert_eq!(
        entities(&document),
        [
            "3 Token [In]",
            "10 TIMEX3 [2013] Class=DATE Value=2013",
            "11 EVENT [pain] DocTimeRel=OVERLAP OriginalDocTimeRel=IS-CONTAINED Polarity=NEG \
             ContextualModality=HYPOTHETICAL OriginalContextualModality=HYPOTHETICAL-IF",
            "12 EVENT [fever] DocTimeRel=BEFORE Type=N/A",
            "13 BODYPART [pain] side=left side=a & b",
            "16 CorefLink [pain]",
            "17 CorefLink [fever]",
        ]
    );
    assert_eq!(
        links(&document),
        [
            "Cause 11 LEADS-TO 12",
            "Syntax 3 Syntax 10",
            "CorefChain 16 same 17",
            "TLINK 10 CONTAINS 11",
            "TLINK 11 BEFORE 12",
            "ALINK 11 INITIATES 12",
        ]
    );
    assert_eq!(document.relations[0].properties.get("sure"), Some("true"));
}

#[test]
fn reads_ctakes_types_from_one_view() {
    let Parsed { document, findings, .. } = parse(CTAKES).unwrap();
    assert_eq!(
        entities(&document),
        [
            "10 DOCTIME [10 May] Value=2024-05-10",
            "11 TIMEX3 [3 May] Class=DATE Value=2024-05-03",
            "12 EVENT [rash] DocTimeRel=BEFORE ContextualModality=ACTUAL Polarity=NEG Kind=problem \
             Mention=SignSymptomMention subject=patient uncertainty=1 CUI=C0015230",
        ]
    );
    assert_eq!(links(&document), ["TLINK 11 CONTAINS 12"]);
    assert!(matches!(&findings[..], [only] if only.severity == Severity::Warning && only.message.contains("view")));
}

#[test]
fn a_ctakes_mention_is_an_event_of_its_kind() {
    let apart = CTAKES.replace(r#""13" sofa="1" begin="11""#, r#""13" sofa="1" begin="8""#);
    for (name, kind) in [("DiseaseDisorder", "problem"), ("Procedure", "procedure"), ("Medication", "drug")] {
        let document = parse(apart.replace("SignSymptom", name)).unwrap().document;
        let mention = &document.entities[3];
        let stated = ["Kind", "ContextualModality"].map(|name| mention.properties.get(name));
        assert_eq!((mention.kind.as_str(), stated), ("EVENT", [Some(kind), Some("HEDGED")]));
    }
    let to_mention = parse(CTAKES.replace(r#"argument="12""#, r#"argument="13""#)).unwrap();
    assert_eq!(links(&to_mention.document), ["TLINK 11 CONTAINS 12"]);
}

#[test]
fn a_ctakes_time_has_no_value_that_is_raw_text_or_made_up() {
    let value = |changes: &[(&str, &str)]| {
        let content = changes.iter().fold(CTAKES.to_owned(), |content, &(from, to)| content.replace(from, to));
        parse(content).unwrap().document.entities[1].value().map(String::from)
    };
    for year in [r#"yearValue="1""#, r#"yearValue="1970""#, ""] {
        assert_eq!(value(&[(r#"yearValue="2024""#, year)]), None, "{year}");
    }
    let undated = [(r#" date="25""#, ""), (r#"Form="3 May""#, r#"Form="2024-W18""#)];
    assert_eq!(value(&undated).as_deref(), Some("2024-W18"));
    let month = [("on 3 May", "in May 2024"), (r#"end="24""#, r#"end="27""#), (r#"dayValue="3""#, r#"dayValue="1""#)];
    assert_eq!(value(&month).as_deref(), Some("2024-05"));
}

#[test]
fn a_ctakes_notes_id_lacks_the_extension_of_its_text() {
    let content = CTAKES.replace("</xmi:XMI>", r#"<structured:DocumentID xmi:id="64" documentID="n.1"/></xmi:XMI>"#);
    for (name, id) in [("n.1.txt.xmi", "n.1"), ("n.1.xmi", "n.1"), ("renamed.2.xmi", "renamed.2")] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(name), &content).unwrap();
        assert_eq!(read_all(folder.path()).unwrap()[0].document.id, id);
    }
}

#[test]
fn ctakes_gives_the_date_and_the_patient() {
    let about = |content: String| {
        let Parsed { document, findings, .. } = parse(content.replace("DOCTIME", "DATE")).unwrap();
        // One finding is about the other view.
        (document.date.unwrap_or_default(), document.patient.unwrap_or_default(), findings.len() - 1)
    };
    let expected = |date: &str, patient: &str, findings: usize| (date.to_owned(), patient.to_owned(), findings);
    assert_eq!(about(CTAKES.into()), expected("2024-05-10", "p7", 0));
    assert_eq!(about(CTAKES.replace("2024-05-10 09:30:00", "202405100930")), expected("2024-05-10", "p7", 0));
    assert_eq!(about(CTAKES.replace("2024-05-10 09:30:00", "Friday")), expected("", "p7", 1));
    let unknown = CTAKES.replace("\"p7\"", "\"UnknownPatient\"");
    assert_eq!(about(unknown.replace("patientID=\"0\"", "patientID=\"42\"")), expected("2024-05-10", "42", 0));
    assert_eq!(about(unknown), expected("2024-05-10", "", 0));

    // Its reader of files gives the time at which a file was saved, and the name of its folder.
    let from_file = |prefix: &str| {
        let records = format!(
            r#"<structured:DocumentPath xmi:id="62" documentPath="/in/p7/note.txt"/>
            <structured:DocumentIdPrefix xmi:id="63" documentIdPrefix="{prefix}"/></xmi:XMI>"#
        );
        CTAKES.replace("sourceOriginalDate", "noteTypeCode").replace("</xmi:XMI>", &records)
    };
    assert_eq!(about(from_file("p7")), expected("", "p7", 0));
    assert_eq!(about(from_file("")), expected("", "", 1));
}

#[test]
fn the_structure_of_html_and_pdf_is_left_out() {
    let namespaces = r#"xmlns:html="http:///org/dkpro/core/api/xml/type.ecore"
        xmlns:pdf="http:///org/dkpro/core/api/pdf/type.ecore" xmi:version"#;
    let structure = r#"<html:XmlDocument xmi:id="40" sofa="1" begin="0" end="24" root="41"/>
        <html:XmlElement xmi:id="41" sofa="1" begin="0" end="24" qName="p" attributes="43" children="42"/>
        <html:XmlTextNode xmi:id="42" sofa="1" begin="4" end="24" parent="41" captured="true"/>
        <html:XmlAttribute xmi:id="43" qName="class" value="note"/>
        <pdf:PdfPage xmi:id="44" sofa="1" begin="0" end="24" pageNumber="0" width="595.0" height="842.0"/>
        <pdf:PdfChunk xmi:id="45" sofa="1" begin="4" end="11"/>
        <seg:Heading xmi:id="46" sofa="1" begin="4" end="11" divType="h1"/>
        <seg:Div xmi:id="47" sofa="1" begin="4" end="24"/>
        <cas:Sofa"#;
    let Parsed { document, findings, .. } =
        parse(WEBANNO.replace("xmi:version", namespaces).replace("<cas:Sofa", structure)).unwrap();
    assert_eq!((document, findings), (parse(WEBANNO).unwrap().document, vec![]));
}

#[test]
fn reads_the_same_however_the_file_was_saved() {
    let expected = parse(WEBANNO).unwrap().document;
    let other_prefixes = WEBANNO.replace("custom:", "type7:").replace(":custom=", ":type7=").replace("xmi:", "x:");
    let files = [
        format!("\u{feff}{}", WEBANNO.replace('\n', "\r\n")),
        WEBANNO.replace('\n', ""),
        WEBANNO.replace("&#128522;", "😊"),
        other_prefixes.replace("xmlns:xmi", "xmlns:x"),
    ];
    files.into_iter().for_each(|content| assert_eq!(parse(content).unwrap().document, expected));
}

#[test]
fn reads_the_control_characters_of_xml_1_1() {
    let document = parse(WEBANNO.replace("\"1.0\"", "\"1.1\"").replace("&#13;", "&#12;")).unwrap().document;
    assert_eq!(document.text, "😊\u{c}\nIn 2013 pain & fever");
    assert_eq!(entities(&document)[0], "3 Token [In]");
}

#[test]
fn a_link_may_share_its_id_with_an_entity() {
    let Parsed { document, findings, .. } = parse(WEBANNO.replace("\"21\"", "\"12\"")).unwrap();
    assert_eq!((links(&document), findings), (links(&parse(WEBANNO).unwrap().document), vec![]));
    assert_eq!(document.relations[4].id, "12-link");
}

#[test]
fn a_broken_annotation_is_a_finding_with_its_line() {
    let faults = [
        (r#""BEFORE" target="12""#, r#""BEFORE""#, "21", 17),
        (r#""BEFORE" target="12""#, r#""BEFORE" target="0""#, "21", 17),
        (r#""BEFORE" target="12""#, r#""BEFORE" target="99""#, "21", 17),
        (r#"TLINK="21""#, r#"TLINK="""#, "21", 17),
        (r#"TLINK="21""#, r#"TLINK="21 99""#, "99", 8),
        (r#" Governor="11""#, "", "14", 11),
        (r#""13" sofa="1" begin="12""#, r#""13" sofa="1" begin="1""#, "13", 10),
        (r#""13" sofa="1" begin="12""#, r#""13" sofa="1" begin="-1""#, "13", 10),
        (r#"end="16"><side>"#, r#"end="25"><side>"#, "13", 10),
        (r#"xmi:id="13""#, r#"xmi:id="12""#, "12", 10),
    ];
    for (good, bad, id, line) in faults {
        let findings = parse(WEBANNO.replace(good, bad)).unwrap().findings;
        let places: Vec<_> = findings.iter().map(|it| (it.severity, it.id.as_deref(), it.line)).collect();
        assert_eq!(places, [(Severity::Error, Some(id), Some(line))], "{bad}");
    }
}

#[test]
fn a_malformed_file_is_an_error_that_quotes_nothing() {
    let declared = WEBANNO.replace("?>", r#"?><!DOCTYPE x [<!ENTITY pain SYSTEM "note.xmi">]>"#);
    let files = [
        (WEBANNO.replace("pain &amp;", "pain &"), "note.xmi:19: "),
        (declared.replace("2013 pain", "&pain;"), "note.xmi:19: "),
        (WEBANNO.replace("left</side>", "left</pain>"), "note.xmi:10: "),
        (WEBANNO.replace("left", "<pain/>"), "note.xmi:10: "),
        (WEBANNO.replace("</xmi:XMI>\n", ""), "note.xmi:21: "),
        (WEBANNO.replace("sofaString", "sofaURI"), "note.xmi: the XMI has no text"),
    ];
    for (content, place) in files {
        let message = parse(content).unwrap_err().to_string();
        assert!(message.contains(place) && !message.contains("pain"), "{message}");
    }
}

#[test]
fn writing_keeps_everything() {
    assert_survives(&awkward());
    assert_survives(&Document::new("empty", ""));
}

#[test]
fn says_that_a_control_character_in_a_value_is_lost() {
    let mut document = awkward();
    document.entities[1].properties.push("Note", "a\u{7}b");
    let (folder, losses) = write([&document]);
    assert!(matches!(&losses[..], [loss] if loss.what.contains("control character")));
    assert_eq!(read_all(folder.path()).unwrap()[0].document.entities[1].properties.get("Note"), Some("a b"));
}

#[test]
fn a_mutated_file_is_refused_or_read_soundly() {
    let own = fs::read_to_string(write([&awkward()]).0.path().join("out/note.xmi")).unwrap();
    let pieces = ["<", "&", "\"", " ", "é", "0", "1", "2", "16", "99999999999999999999", "", "_", ";", "/>", "&#0;"];
    let mut state = DefaultHasher::new();
    let mut below = |bound: usize| {
        state.write_u8(1);
        state.finish() as usize % bound
    };
    let mut accepted = 0;
    for original in [WEBANNO, CTAKES, &own].repeat(500) {
        let mut bytes = original.as_bytes().to_vec();
        for _ in 0..=below(3) {
            // Half of the changes start a value, so that they get past the XML and reach the ids and offsets.
            let mut at = below(bytes.len());
            if below(2) == 0 {
                at += bytes[at..].windows(2).position(|pair| pair == b"=\"").map_or(0, |place| place + 2);
            }
            bytes.splice(at..bytes.len().min(at + below(3)), pieces[below(pieces.len())].bytes());
        }
        let Ok(Parsed { document, .. }) = parse(bytes) else { continue };
        assert!(document.entities.iter().all(|entity| document.index().words(&entity.spans).is_some()));
        let is_entity = |id: &String| document.entities.iter().any(|entity| entity.id == *id);
        assert!(document.relations.iter().all(|link| is_entity(&link.source) && is_entity(&link.target)));
        accepted += 1;
    }
    assert!(accepted > 200, "{accepted}");
}

#[test]
#[ignore = "needs TLINK_PYTHON"]
fn cassis_loads_what_we_write_and_we_read_what_it_saves() {
    let document = awkward();
    let (folder, _) = write([&document]);
    let (script, path) =
        (concat!(env!("CARGO_MANIFEST_DIR"), "/tests/xmi/load.py"), folder.path().join("out/note.xmi"));
    let output = Command::new(env::var_os("TLINK_PYTHON").unwrap()).arg(script).arg(&path).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let seen: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&seen["words"]["1@e@note@gold"], &seen["words"]["empty"]), (&json!("pain"), &json!("")));
    assert_eq!(seen["links"]["r1"], json!(["pieces", "CONTAINS", "1@e@note@gold"]));
    assert_eq!(read_all(&path).unwrap()[0].document, document);
}

fn corpus(folder: &str) -> Vec<Parsed> {
    read_all(&PathBuf::from(env::var_os("TLINK_DATA").unwrap()).join(folder)).unwrap()
}

#[test]
#[ignore = "needs TLINK_DATA"]
fn e3c_has_its_published_counts_and_survives_writing() {
    // Documents, events, TLINKs and timexLinks, ALINKs.
    let published = [("English", [84, 4885, 4350 + 502, 114]), ("Spanish", [81, 4767, 4096 + 604, 92])];
    for (language, expected) in published {
        let corpus = corpus(&format!("e3c/data_annotation/{language}/layer1"));
        let (mut counts, mut contains) = ([corpus.len(), 0, 0, 0], 0);
        for Parsed { document, findings, .. } in &corpus {
            assert_eq!(findings, &[]);
            assert_survives(document);
            let is_temporal = |id: &String| {
                document.entities.iter().any(|it| it.id == *id && matches!(&*it.kind, "EVENT" | "TIMEX3"))
            };
            let links = || document.relations.iter();
            counts[1] += document.entities.iter().filter(|it| it.kind == "EVENT").count();
            counts[2] += links().filter(|it| it.kind == "TLINK").count();
            counts[3] += links().filter(|it| it.kind == "ALINK").count();
            contains += links()
                .filter(|it| it.label == "CONTAINS" && is_temporal(&it.source) && is_temporal(&it.target))
                .count();
        }
        assert_eq!(counts, expected, "{language}");
        assert!(language != "English" || contains == 1972, "{contains}");
    }
}

#[test]
#[ignore = "needs TLINK_DATA"]
fn reads_every_inception_sample() {
    let corpus = corpus("format-samples/inception");
    let counts: Vec<_> = corpus.iter().map(|it| (it.document.entities.len(), it.document.relations.len())).collect();
    assert_eq!(counts, [(4, 2), (4, 2), (4, 4), (4, 1), (1, 0), (1, 0), (3, 2), (3, 2), (2, 1), (2, 1)]);
    for Parsed { document, findings, path, .. } in &corpus {
        assert!(findings.iter().all(|finding| finding.severity == Severity::Warning), "{findings:?}");
        assert_survives(document);
        if path.parent().unwrap().ends_with("testSentenceWithEmoji") {
            assert_eq!(entities(document), ["10 NamedEntity [😊]"]);
        }
    }
}

#[test]
#[ignore = "needs TLINK_DATA"]
fn reads_what_ctakes_wrote() {
    let all = corpus("format-samples/ctakes-output");
    let Parsed { document, findings, .. } = &all[0];
    let count = |name: &str, value: &str| {
        document.entities.iter().filter(|it| it.is_event() && it.properties.get(name) == Some(value)).count()
    };
    assert_eq!(["problem", "procedure", "drug"].map(|kind| count("Kind", kind)), [49, 17, 11]);
    assert_eq!((document.entities.len(), count("Polarity", "NEG"), findings.len()), (99, 6, 0));
    let times = document.entities.iter().filter(|it| it.is_time());
    assert_eq!(Vec::from_iter(times.map(|it| document.index().words(&it.spans).unwrap())), ["December 2007"]);
    assert_survives(document);
}

#[test]
fn the_declared_encoding_is_used() {
    let xmi = |encoding: &str| {
        format!(
            "<?xml version='1.0' encoding='{encoding}'?>\n<xmi:XMI xmlns:xmi='http://www.omg.org/XMI' \
             xmlns:cas='http:///uima/cas.ecore'><cas:Sofa xmi:id='1' sofaString='café'/></xmi:XMI>"
        )
    };
    let latin1 = |xmi: String| xmi.chars().map(|c| c as u8).collect::<Vec<_>>();
    let utf16 = format!("\u{feff}{}", xmi("UTF-16")).encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [latin1(xmi("ISO-8859-1")), utf16] {
        assert_eq!(parse(bytes).unwrap().document.text, "café");
    }
    let error = parse(latin1(xmi("UTF-8"))).unwrap_err().to_string();
    assert!(error.contains("note.xmi:2: the file is not valid UTF-8: name its encoding in its XML"), "{error}");
}
