//! Reading terms, and marking their mentions.

use tlink_cues::Terms;
use tlink_document::{Document, Entity, Span};

fn read(bytes: impl AsRef<[u8]>) -> Result<Terms, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("terms.csv");
    std::fs::write(&path, bytes).unwrap();
    Terms::read(path).map_err(|error| error.to_string())
}

/// Each entity as `words=concept+concept`.
fn described(note: &Document) -> Vec<String> {
    let describe = |entity: &Entity| {
        let concepts: Vec<_> = entity.properties.iter().map(|(_, concept)| concept).collect();
        format!("{}={}", note.index().words(&entity.spans).unwrap(), concepts.join("+"))
    };
    note.entities.iter().map(describe).collect()
}

fn mentions(terms: &Terms, text: &str) -> Vec<String> {
    let mut note = Document::new("", text);
    terms.mark(&mut note);
    described(&note)
}

#[test]
fn tables_read_alike_however_they_were_saved() {
    let utf16: Vec<_> =
        "\u{feff}concept\tterm\nmi\theart attack\nflu\tflu".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let tables = [
        "mi,heart attack\nflu,flu",
        "\u{feff}Concept,Term\r\nmi,heart attack\r\n\r\n,\r\nflu,flu\r\n",
        "Our terms, 2024\n\nTERM;Notes;CONCEPT\nheart attack;a, b;mi\nflu;;flu\n",
        "sep=;\n mi ; \"heart  attack\" \rflu;flu\rMI;Heart-Attack",
        "# ours\n\tmi\theart attack\t\n\tflu\tflu\t",
        "concept,term 1,term 2\nmi,stemi,heart attack\nconcept,term 1,term 2\nflu,flu,",
    ];
    for table in tables.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        assert_eq!(mentions(&read(table).unwrap(), "A heart attack, flu, a term."), ["heart attack=mi", "flu=flu"]);
    }
    assert_eq!(mentions(&read("Term\nflu\n").unwrap(), "Flu, a term."), ["Flu=flu"]);
}

#[test]
fn a_doubtful_table_is_refused_with_its_line() {
    for (table, message) in [
        (&b"concept,term\n"[..], "terms.csv:1: the file has no terms"),
        (b"a,b\r\n\r\n\r\nc\r\n", "terms.csv:4: expected a concept and a term"),
        (b"a,b\n,c\n", "terms.csv:2: the concept is empty"),
        (b"a,b\nc,d,e\n", "terms.csv:2: expected 2 cells, found 3"),
        (b"a,b\nc,\"d\ne,f\n", "terms.csv:2: a quote opens"),
        (b"a,b\nc,M\xe9ni\xe8re\n", "terms.csv:2: not UTF-8"),
    ] {
        let error = read(table).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn terms_match_whole_words_across_case_hyphens_and_wrapped_lines() {
    let terms = Terms::from_iter([("p", "chest pain"), ("m", "Ménière's"), ("c", "covid-19"), ("f", "flu")]);
    let text = "😀 CHEST\r\n pain, chest-pain, chest\n\npain, chest - pain, MÉNIÈRE’S, COVID 19, fluid, •flu";
    assert_eq!(mentions(&terms, text), ["CHEST\r\n pain=p", "chest-pain=p", "MÉNIÈRE’S=m", "COVID 19=c", "flu=f"]);
}

#[test]
fn the_longest_term_carries_the_concepts_nested_in_it() {
    let terms = Terms::from_iter([
        ("any", "cancer"),
        ("crc", "colon cancer"),
        ("bowel", "colon cancer"),
        ("nsclc", "non-small cell lung cancer"),
        ("sclc", "small cell lung cancer"),
        ("aura", "aura"),
        ("migraine", "migraine without aura"),
    ]);
    assert_eq!(
        mentions(&terms, "colon cancer, non small cell lung cancer, migraine without aura"),
        ["colon cancer=crc+bowel+any", "non small cell lung cancer=nsclc+any", "migraine without aura=migraine"]
    );
}

#[test]
fn marking_reuses_events_and_is_idempotent() {
    let terms = Terms::from_iter([("crc", "colon cancer"), ("flu", "flu")]);
    let mut note = Document::new("", "colon cancer and flu");
    note.entities = vec![Entity::new("e1", "EVENT", [Span::new(0, 5)]), Entity::new("e2", "EVENT", [Span::new(6, 12)])];
    terms.mark(&mut note);
    assert_eq!(described(&note), ["colon=", "cancer=crc", "flu=flu"]);
    assert_eq!(note.entities[2].id, "e3");
    let once = note.clone();
    terms.mark(&mut note);
    assert_eq!(note, once);
}

#[test]
fn a_hundred_thousand_terms_are_told_apart() {
    let terms: Terms = (0..100_000).map(|number| (format!("c{number}"), format!("type {number}"))).collect();
    assert_eq!(mentions(&terms, "type 7, type 99999, type 100000"), ["type 7=c7", "type 99999=c99999"]);
}
