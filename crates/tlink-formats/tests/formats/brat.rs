use std::collections::{HashMap, HashSet};

use tlink_document::{Entity, Relation, Span};

use crate::round_trip::{extracted, renumbered};
use crate::*;

fn note(text: &str, annotations: &str) -> Parsed {
    only(&[("n.txt", text), ("n.ann", annotations)])
}

const EVERY_LINE: &str = "\
T1\tDrug 0 7\taspirin
T2\tGive 8 13\tgiven
E1\tGive:T2 Theme:T1
A1\tNegated E1
A2\tRoute E1 oral
T3\tSign 18 22;27 31\tpain rash
N1\tReference T3 UMLS:C01\tPain
#1\tAnnotatorNotes T3\tcheck this
R1\tTreats Arg1:E1 Arg2:T3
R2\tCoref Anaphor:T1 Antecedent:T3
*\tAlias T3 T1 E1
";

#[test]
fn reads_every_kind_of_line_and_writes_it_back() {
    let parsed = note("aspirin given for pain and rash", EVERY_LINE);
    let note = &parsed.document;
    assert_eq!((words(note), findings(&parsed)), (["aspirin", "given", "pain rash"].map(String::from).into(), vec![]));
    let event = &note.entities[1];
    assert_eq!(
        (event.id.as_str(), event.trigger.as_deref(), event.arguments.get("Theme")),
        ("E1", Some("T2"), Some("T1"))
    );
    assert_eq!(event.properties.iter().collect::<Vec<_>>(), [("Negated", "true"), ("Route", "oral")]);
    let links: Vec<_> = note.relations.iter().map(|r| (&*r.label, &*r.source, &*r.target, r.is_implied())).collect();
    assert_eq!(
        links,
        [
            ("Treats", "E1", "T3", false),
            ("Coref", "T1", "T3", false),
            ("Alias", "T3", "T1", false),
            ("Alias", "T3", "E1", true),
            ("Alias", "T1", "E1", true),
        ]
    );
    assert!(note.relations.iter().all(|link| link.kind == Relation::PLAIN));

    let out = TempDir::new().unwrap();
    assert!(write_all(out.path(), Format::Brat, [note]).is_empty());
    assert_eq!(fs::read_to_string(out.path().join("n.ann")).unwrap(), EVERY_LINE);
    let configuration = fs::read_to_string(out.path().join("annotation.conf")).unwrap();
    for line in [
        "Drug",
        "Give\tTheme*:<ANY>",
        "Negated\tArg:Give",
        "Route\tArg:Give, Value:oral",
        "Treats\tArg1:<ANY>, Arg2:<ANY>",
    ] {
        assert!(configuration.lines().any(|written| written == line), "{line}");
    }
}

#[test]
fn the_quotations_settle_how_offsets_count() {
    let text = "\u{feff}😀 e\u{301}\r\nx\r\npolyp here";
    for begin in 6..=11 {
        let parsed = note(text, &format!("T1\tSign {begin} {}\tpolyp\n", begin + 5));
        let expected: &[&str] = if begin == 6 { &[] } else { &["polyp"] };
        assert_eq!(words(&parsed.document), expected, "{begin}");
        assert_eq!(parsed.findings.len(), usize::from(begin != 10), "{begin}");
    }
}

#[test]
fn a_misquoted_span_is_reported_without_its_words() {
    let files = [("n.txt", "pain and rash"), ("n.ann", "T1\tSign 0 4\tpain\nT2\tSign 8 12\trash\n")];
    let parsed = only(&files);
    assert_eq!(findings(&parsed), ["2: entity T2 quotes other words than the text has at 8-12"]);
    assert_eq!(words(&parsed.document), ["pain"]);
    let scored = read_all(folder(&files), &options(|o| o.allow_missing_text = true)).unwrap();
    assert_eq!((scored[0].document.entities.len(), scored[0].findings.len()), (2, 1));
}

#[test]
fn reads_files_as_editors_leave_them() {
    let clean = note("left\narm\tpain", "T1\tSite 0 8\tleft arm\nT2\tSign 5 13\tarm pain\nR1\tAt Arg1:T2 Arg2:T1\n");
    assert_eq!(words(&clean.document), ["left\narm", "arm\tpain"]);
    for annotations in [
        "\u{feff}T1\tSite 0 8\tleft arm\r\n\r\nT2\tSign 5 13\tarm pain\r\nR1\tAt Arg1:T2 Arg2:T1\t\r\n",
        "T1\tSite 0 8\tleft\narm\nT2\tSign 5 13\tarm\tpain\nR1\tAt Arg2:T1 Arg1:T2",
        "T1  Site 0 8  left arm\rT2\tSign\t5\t13\tarm pain\rR1  At Arg1:T2 Arg2:T1\r",
    ] {
        let parsed = note("left\narm\tpain", annotations);
        assert_eq!((&parsed.document, findings(&parsed)), (&clean.document, vec![]));
    }
    assert!(note("pain", "").document.entities.is_empty());
}

#[test]
fn passes_over_each_broken_line() {
    let parsed = note(
        "a b",
        "T1\tX 0 1\ta\nT2\tX 2 3\tb\nR1\tL Arg1:T1 Arg2:T9\nR2\tL Arg1:T1 Arg2:\n*\tS T1 T8 T2\nE1\tX:T7\nA1\tNeg T6\nT1\tX 2 3\tb\nsecret words\n",
    );
    assert_eq!(
        findings(&parsed),
        [
            "3: link R1 names the missing entity T9",
            "4: R2 is broken: expected a type, a source and a target, as in Treats Arg1:T1 Arg2:T2",
            "5: set *1 names the missing entity T8",
            "6: event E1 names the missing trigger T7",
            "7: A1 names the missing annotation T6",
            "8: the id T1 is already used on line 1",
            "9: expected an id such as T1 or R1, and then a tab",
        ]
    );
    assert_eq!((parsed.document.entities.len(), parsed.document.relations.len()), (2, 1));
}

#[test]
fn refuses_a_set_with_more_pairs_than_the_limit() {
    let annotations = format!("T1\tX 0 1\ta\n*\tSame{}\n", " T1".repeat(1500));
    assert_refused(&[("n.txt", "a"), ("n.ann", &annotations)], "limit of 1000000 links");
}

#[test]
fn refuses_entities_that_cover_more_than_the_limit() {
    let annotations: String = (0..300).map(|number| format!("T{number}\tX 0 1000000\n")).collect();
    assert_refused(&[("n.txt", "a".repeat(1_000_000)), ("n.ann", annotations)], "characters in entities");
}

/// Holds an output folder to the rules of brat's configuration reader and its verifier.
pub fn assert_brat_verifies(out: &Path) {
    let configuration = fs::read_to_string(out.join("annotation.conf")).unwrap();
    // What follows each name, by section and name.
    let (mut declared, mut section) = (HashMap::<(&str, &str), String>::new(), "");
    for line in configuration.lines().filter(|line| !line.is_empty() && !line.starts_with("<OVERLAP>")) {
        if line.starts_with('[') {
            section = line;
            continue;
        }
        let (name, rest) = line.split_once('\t').unwrap_or((line, ""));
        assert!(name.bytes().all(|c| c.is_ascii_alphanumeric() || b"_-".contains(&c)), "{name}");
        assert!(name.bytes().any(|c| c != b'-'), "{name}");
        declared.entry((section, name)).or_default().push_str(&format!("{rest}, "));
    }
    let is = |section: &str, name: &str| declared.contains_key(&(section, name));
    let lists = |name: &str, key: &str, wanted: &str| {
        let list = declared[&("[attributes]", name)].split(", ").find_map(|part| part.strip_prefix(key));
        list.unwrap().split('|').any(|own| own == wanted)
    };
    let paths = fs::read_dir(out).unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "ann")) {
        let content = fs::read_to_string(path).unwrap();
        let lines = Vec::from_iter(content.lines().map(|line| Vec::from_iter(line.split(['\t', ' ']))));
        let kinds: HashMap<&str, &str> =
            lines.iter().map(|line| (line[0], line[1].split(':').next().unwrap())).collect();
        let triggers: HashSet<&str> = lines.iter().filter_map(|line| Some(line[1].split_once(':')?.1)).collect();
        let mut attributes = HashSet::new();
        for line in &lines {
            let kind = line[1].split(':').next().unwrap();
            let is_sound = match line[0].as_bytes()[0] {
                b'T' => [is("[events]", kind), !is("[entities]", kind)] == [triggers.contains(line[0]); 2],
                b'E' => line[2..].iter().all(|argument| {
                    let role = argument.split(':').next().unwrap().trim_end_matches(|c: char| c.is_ascii_digit());
                    declared[&("[events]", kind)].contains(&format!("{role}*:"))
                }),
                b'R' => {
                    let [source, target] = [line[2], line[3]].map(|end| end.split(':').next().unwrap());
                    declared[&("[relations]", kind)].contains(&format!("{source}:<ANY>, {target}:<ANY>"))
                }
                b'*' => declared[&("[relations]", kind)].contains("symmetric-transitive"),
                b'A' => {
                    attributes.insert((kind, line[2]))
                        && lists(kind, "Arg:", kinds[line[2]])
                        && line.get(3).is_none_or(|value| lists(kind, "Value:", value))
                }
                _ => true,
            };
            assert!(is_sound, "{line:?}");
        }
    }
}

#[test]
fn names_that_brat_cannot_hold_verify_and_come_back() {
    let mut note = Document::new("n", "a b c d");
    for (place, kind) in ["Disease/Disorder", "Lésion", "症状", "--"].into_iter().enumerate() {
        note.entities.push(Entity::new(format!("T{place}"), kind, [Span::new(2 * place, 2 * place + 1)]));
    }
    note.entities[0].properties =
        [("côté", "left"), ("c_t_", "x"), ("cété", "y"), ("CUI", "C1"), ("CUI", "C2")].into_iter().collect();
    note.entities[1].trigger = Some("T1".into());
    note.entities[1].arguments.push("body/site", "T0");
    note.relations.push(Relation::new("R1", Relation::PLAIN, "causé/par", "T0", "T2"));
    note.relations[0].properties = [("Arg1", "d'où"), ("sûr?", "oui")].into_iter().collect();
    let out = TempDir::new().unwrap();
    assert_eq!(write_all(out.path(), Format::Brat, [&note]), [""; 0]);
    assert_brat_verifies(out.path());
    assert_eq!(renumbered(&read_all(&out, &ReadOptions::default()).unwrap()[0].document), renumbered(&note));
}

#[test]
fn no_type_is_both_an_entity_and_an_event() {
    let plain = "T1\tDrug 0 1\ta\nT2\tSign 2 3\tb\nE1\tSign:T2\nR1\tAt Arg1:T1 Arg2:T2\n";
    let reversed = "T1\tSign 0 1\ta\nT2\tDrug 2 3\tb\nE1\tDrug:T2 Treats:T1\n";
    let files = folder(&[("a.txt", "a b"), ("a.ann", plain), ("b.txt", "a b"), ("b.ann", reversed)]);
    let (all, out) = (read_all(&files, &ReadOptions::default()).unwrap(), TempDir::new().unwrap());
    assert_eq!(write_all(out.path(), Format::Brat, all.iter().map(|parsed| &parsed.document)), [""; 0]);
    assert_brat_verifies(out.path());
    for (before, after) in all.iter().zip(read_all(&out, &ReadOptions::default()).unwrap()) {
        assert_eq!(before.document, after.document);
    }
}

#[test]
fn a_date_can_be_corrected_in_the_notes_box() {
    let out = TempDir::new().unwrap();
    write_all(out.path(), Format::Brat, [&extracted()]);
    assert_brat_verifies(out.path());
    let configuration = fs::read_to_string(out.path().join("annotation.conf")).unwrap();
    for line in ["Polarity\tArg:EVENT, Value:NEG|POS", "BEFORE\tArg1:<ANY>, Arg2:<ANY>"] {
        assert!(configuration.lines().any(|written| written == line), "{line}");
    }
    assert!(["2024", "5mg", "Reason"].iter().all(|words| !configuration.contains(words)), "{configuration}");

    // brat lets an annotator type only in a comment of this type.
    let path = out.path().join("n.ann");
    let (written, before) = (fs::read_to_string(&path).unwrap(), "AnnotatorNotes T2\tValue=2024-05-03");
    assert!(written.contains(before) && written.contains("AnnotatorNotes T4\tValue=P1W; Freq=3X\n"), "{written}");
    fs::write(&path, written.replace(before, "AnnotatorNotes T2\tday first; value = 2024-03-05")).unwrap();
    let all = read_all(&out, &ReadOptions::default()).unwrap();
    assert_eq!(
        Vec::from_iter(all[0].document.entities[1].properties.iter()),
        [("Class", "DATE"), ("Value", "2024-03-05"), ("AnnotatorNotes", "day first")]
    );
}

#[test]
fn reads_values_as_attributes_and_names_with_slashes() {
    let annotations =
        "T1\tTIMEX3 0 1\ta\nA1\tValue T1 2024-05-03\nT2\tLésion/a_b 2 3\tb\n#1\ttlink-type T2\tLésion/a b\n";
    let entities = note("a b", annotations).document.entities;
    assert_eq!((entities[0].value(), entities[1].kind.as_str()), (Some("2024-05-03"), "Lésion/a b"));
    let corrected = note("a b", &format!("{annotations}#2\tAnnotatorNotes T1\tValue=2024-03-05\n"));
    assert_eq!(Vec::from_iter(corrected.document.entities[0].properties.iter()), [("Value", "2024-03-05")]);
}
