//! Reading and writing single files.

use anafora_reader::thyme::{DocTimeRel, Label, LinkKind, Modality, Polarity, TimeClass, TimeKind, View};
use anafora_reader::{Data, Entity, ErrorKind, MAX_BYTES, MAX_DEPTH, Span, Text};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const NOTE: &str = include_str!("note.xml");

fn note() -> Data {
    Data::parse(NOTE).unwrap()
}

/// A file with `value` on its third line.
fn with_value(value: &str) -> String {
    format!("<data><annotations>\n<entity><properties>\n<V>{value}</V>\n</properties></entity>\n</annotations></data>")
}

#[test]
fn reads_every_part() {
    let data = note();
    assert_eq!(data.info.get("progress"), Some("completed"));
    assert_eq!(data.schema.as_ref().unwrap().attributes().collect::<Vec<_>>(), [("path", "./"), ("protocol", "file")]);
    let [event, time, broken] = &data.entities[..] else { panic!("expected three entities") };
    assert_eq!((event.line, data.relations[0].line, time.line), (9, 25, 31));
    assert_eq!(event.spans, [Span::new(0, 4), Span::new(10, 14)]);
    assert_eq!((event.properties.get("Degree"), event.properties.get("Type")), (Some(""), None));
    assert_eq!(event.properties.get_all("Part").collect::<Vec<_>>(), ["a", "b"]);
    assert_eq!(event.properties.get("Comment"), Some(" café &  <5 <&>\r😀"));
    assert_eq!(event.extra.element("addition").unwrap().children().get("adjudication"), Some("gold"));
    assert_eq!(time.spans, [Span::new(20, 25)]);
    assert_eq!((&*broken.kind, broken.spans.len(), broken.invalid_span.as_deref()), ("Test result", 0, Some("NaN,9")));
    assert_eq!(data.extra.element("adjudication").unwrap().children().len(), 1);
    assert_eq!(data.duplicate_ids().collect::<Vec<_>>(), [("2@e@note@gold", 36)]);
}

#[test]
fn writes_back_all_that_it_read() {
    let xml = note().to_xml().unwrap();
    assert_eq!(Data::parse(&xml).unwrap(), note());
    for kept in [r#"origin="clinic""#, r#"checked="a&#10;b">loose"#, r#"<id lang="en">"#, r#"unit="mg""#, "NaN,9"] {
        assert!(xml.contains(kept), "{kept}");
    }
}

#[test]
fn views_thyme_annotations() {
    let data = note();
    let View { events, times, links, broken_links, .. } = View::new(&data);
    let ([event], [time], [link], [broken]) = (&events[..], &times[..], &links[..], &broken_links[..]) else {
        panic!("expected one of each")
    };
    assert_eq!((event.doc_time_rel, event.polarity), (Some(DocTimeRel::BeforeOverlap), Some(Polarity::Negative)));
    assert_eq!(event.modality, Some(Modality::Other("RUMOURED")));
    assert_eq!((time.kind, time.class, time.value), (TimeKind::Timex, Some(TimeClass::Date), Some("2024-05-03")));
    assert_eq!((link.kind, link.label), (LinkKind::Temporal, Label::Contains));
    assert_eq!((link.source, link.target), (time.entity, event.entity));
    assert_eq!(broken.id, "2@r@note@gold");
}

#[test]
fn reads_the_same_however_the_file_was_saved() {
    let declaring = |label| NOTE.replace("UTF-8", label);
    let utf16 = format!("\u{feff}{}", declaring("UTF-16"));
    let files: [Vec<u8>; 5] = [
        format!("\u{feff}{}", NOTE.replace('\n', "\r\n")).into(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        utf16.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        declaring("ISO-8859-1").chars().map(|c| u8::try_from(c).unwrap()).collect(),
        declaring("UTF-16").into(),
    ];
    for bytes in files {
        let data = Data::from_bytes(&bytes).unwrap();
        assert_eq!((&data, data.entities[1].line), (&note(), 31));
    }
}

#[test]
fn errors_give_the_line_and_never_the_words() {
    for value in ["Smith & Co", "Smith < 5", "a <Smith", "<Smith b", "&Smith;", "&#0;", "a <3 \"Smith", "</Smith>"] {
        let error = Data::parse(&with_value(value)).unwrap_err();
        assert!(matches!(error.kind, ErrorKind::Malformed(_)) && error.line == Some(3), "{value}: {error}");
        assert!(!format!("{error} {error:?}").contains("Smith"));
    }
    for xml in ["", "<schema/>", "<data>", "<data/><data/>", "<data/>x", "<data><annotations><a/></annotations></data>"]
    {
        assert_eq!(Data::parse(xml).unwrap_err().line, Some(1), "{xml}");
    }
}

#[test]
fn errors_name_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.xml");
    assert_eq!(Data::read(&path).unwrap_err().path.as_ref(), Some(&path));
    std::fs::write(&path, b"<data>\n<info>caf\xe9</info></data>").unwrap();
    let expected = format!("{}:2: the file is not valid UTF-8", path.display());
    assert_eq!(Data::read(&path).unwrap_err().to_string(), expected);
    assert_eq!(Text::read(&path).unwrap_err().to_string(), expected);
}

#[test]
fn never_expands_a_declared_entity() {
    let doctype = r#"<!DOCTYPE data [<!ENTITY x SYSTEM "note.xml">]>"#;
    assert_eq!(Data::parse(&format!("{doctype}{}", with_value("&x;"))).unwrap_err().line, Some(3));
    assert!(Data::parse(&format!("{doctype}{}", with_value("x"))).is_ok());
}

#[test]
fn refuses_input_past_its_limits() {
    let nested = |depth| format!("<data>{}{}</data>", "<a>".repeat(depth - 1), "</a>".repeat(depth - 1));
    assert!(Data::parse(&nested(MAX_DEPTH)).is_ok());
    assert!(matches!(Data::parse(&nested(MAX_DEPTH + 1)).unwrap_err().kind, ErrorKind::TooDeep));
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(MAX_BYTES as u64 + 1).unwrap();
    assert!(matches!(Data::read(file.path()).unwrap_err().kind, ErrorKind::TooLarge));
}

#[test]
fn refuses_to_write_what_xml_cannot_hold() {
    for (name, value) in [("two words", "x"), ("", "x"), ("un:declared", "x"), ("Note", "form\u{c}feed")] {
        let mut data = Data::default();
        data.entities.push(Entity::new("7@e", "EVENT", "", []));
        data.entities[0].properties.push(name, value);
        assert!(data.to_xml().unwrap_err().to_string().starts_with("cannot write the entity \"7@e\": "), "{name}");
    }
}

#[test]
fn counts_offsets_as_a_browser_does() {
    let text = Text::new("\u{feff}a\r\n😀 e\u{301} pain");
    assert_eq!(text.words(&[Span::new(4, 6), Span::new(10, 14)]).as_deref(), Some("😀 pain"));
    assert_eq!(text.slice(Span::new(3, 3)).as_deref(), Some(""));
    assert_eq!([(4, 5), (10, 15), (2, 1)].map(|(begin, end)| text.slice(Span::new(begin, end))), [None, None, None]);
}

#[test]
fn a_mutated_file_is_refused_or_survives_writing() {
    let pieces =
        ["<", ">", "&", ";", "\"", "/", "\r", " ", "é", "\u{feff}", "<a>", "</a>", "<id/>", "<!--", "<![", "<?"];
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut accepted = 0;
    for _ in 0..3000 {
        let mut bytes = NOTE.as_bytes().to_vec();
        for _ in 0..rng.random_range(1..4) {
            let [at, from] = [(); 2].map(|()| rng.random_range(0..bytes.len()));
            let insert = match rng.random_range(0..4) {
                0 => vec![rng.random()],
                1 => bytes[from..].iter().copied().take(rng.random_range(0..60)).collect(),
                _ => pieces.choose(&mut rng).unwrap().as_bytes().to_vec(),
            };
            bytes.splice(at..bytes.len().min(at + rng.random_range(0..3)), insert);
        }
        let Ok(data) = Data::from_bytes(&bytes) else { continue };
        View::new(&data);
        let Ok(xml) = data.to_xml() else { continue };
        assert_eq!(Data::parse(&xml).unwrap(), data, "{}", String::from_utf8_lossy(&bytes));
        accepted += 1;
    }
    assert!(accepted > 100, "{accepted}");
}
