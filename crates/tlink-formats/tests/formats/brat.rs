use tlink_document::Relation;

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
