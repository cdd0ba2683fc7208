//! Candidates and windows of small notes.

use tlink_candidates::{Arguments, Candidate, Note, Piece, Rule, Windows};
use tlink_document::{Document, Entity, Span};

fn document(text: &str, phrases: &[&str]) -> Document {
    let mut document = Document::new("n", text);
    for phrase in phrases {
        let begin = text.find(phrase).unwrap();
        document.entities.push(Entity::new(*phrase, "EVENT", [Span::new(begin, begin + phrase.len())]));
    }
    document
}

fn pairs(document: &Document, rule: Rule) -> Vec<String> {
    let note = Note::new(document);
    let name = |mention: u32| &document.entities[note.mentions()[mention as usize].entity].id;
    let candidates = rule.candidates(&note, |source, target| source < target).unwrap();
    candidates.iter().map(|pair| format!("{}>{}", name(pair.source), name(pair.target))).collect()
}

fn window(document: &Document, windows: Windows, source: usize, target: usize) -> String {
    let note = Note::new(document);
    let candidate = Candidate { source: note.mention_of(source).unwrap(), target: note.mention_of(target).unwrap() };
    let window = windows.of(&note, candidate);
    assert!(
        matches!(window.pieces[window.source.start], Piece::Entity(_, mention) if mention as u32 == candidate.source)
    );
    assert!(
        matches!(window.pieces[window.target.end - 1], Piece::Entity(_, mention) if mention as u32 == candidate.target)
    );
    let words = window.pieces.iter().map(|piece| match piece {
        Piece::Token(token) => note.tokens()[*token].text(&document.text).to_owned(),
        Piece::Entity(mark, _) => format!("{mark:?}"),
    });
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn reach_is_counted_in_tokens_and_sentences() {
    let note = document("Fever and cough. The scan was clear.", &["scan", "Fever", "cough"]);
    assert_eq!(pairs(&note, Rule::within(2)), ["Fever>cough"]);
    assert_eq!(pairs(&note, Rule::within(3)), ["Fever>cough", "cough>scan"]);
    let mut one_sentence = Rule::within(30);
    one_sentence.max_sentences = 0;
    assert_eq!(pairs(&note, one_sentence), ["Fever>cough"]);
}

#[test]
fn overlapping_and_ignored_entities_can_be_left_out() {
    let mut note = document("a chest pain, rash, itch", &["chest pain", "pain", "rash", "itch"]);
    let mut rule = Rule::within(30);
    assert_eq!(pairs(&note, rule).len(), 6);
    rule.overlapping = false;
    assert_eq!(pairs(&note, rule), ["rash>itch"]);
    note.ignored.push(Span::new(0, 12));
    assert_eq!(pairs(&note, Rule::within(30)), ["rash>itch"]);
}

#[test]
fn an_event_stands_for_its_trigger() {
    let mut note = document("rash itch", &["rash", "rash", "itch"]);
    (note.entities[1].id, note.entities[1].trigger) = ("E1".into(), Some("rash".into()));
    assert_eq!(pairs(&note, Rule::within(30)), ["E1>itch"]);
    assert_eq!(Note::new(&note).mention_of(0), Some(0));
}

#[test]
fn tags_surround_arguments_in_either_order() {
    let note = document("x y z fever on 3 May u v w", &["fever", "3 May", "May"]);
    let tagged = Windows::new(Arguments::Tagged, 2);
    assert_eq!(window(&note, tagged, 1, 0), "y z Target fever TargetEnd on Source 3 May SourceEnd u v");
    assert_eq!(window(&note, tagged, 1, 2), "fever on Source 3 Target May TargetEnd SourceEnd u v");
}

#[test]
fn a_window_can_start_from_its_source() {
    let note = document("z fever on 3 May u\r\n \r\nrash", &["fever", "3 May", "rash"]);
    let mut windows = Windows::new(Arguments::Tagged, 1);
    windows.source_first = true;
    assert_eq!(window(&note, windows, 1, 0), "u Source May 3 SourceEnd on Target fever TargetEnd z");
    assert_eq!(window(&note, windows, 0, 1), "z Source fever SourceEnd on Target 3 May TargetEnd u");
    assert_eq!(Note::new(&note).paragraphs(&note.text), [0, 0, 1]);
}

#[test]
fn blinding_hides_every_entity_clear_of_the_arguments() {
    let note = document("Old news. Metals like red iron or tin rust. The end.", &["Metals", "red iron", "iron", "tin"]);
    let mut blinded = Windows::new(Arguments::Blinded, 95);
    blinded.cross_sentences = false;
    assert_eq!(window(&note, blinded, 3, 0), "Target like Other or Source rust .");
    assert_eq!(window(&note, blinded, 2, 0), "Target like red Source or Other rust .");
    assert_eq!(window(&note, blinded, 1, 2), "Other like Source Target or Other rust .");
}

#[test]
fn a_long_argument_keeps_its_ends() {
    let long = format!("first {}last", "w ".repeat(500));
    let found = window(&document(&format!("{long} rash"), &[&long, "rash"]), Windows::new(Arguments::Tagged, 0), 0, 1);
    assert_eq!(found, format!("Source first {}last SourceEnd Target rash TargetEnd", "w ".repeat(38)));
}

#[test]
fn a_heap_of_entities_on_one_word_is_refused() {
    let mut note = Document::new("n", "word");
    note.entities = (0..4000).map(|i| Entity::new(i.to_string(), i.to_string(), [Span::new(0, 4)])).collect();
    assert!(Rule::within(30).candidates(&Note::new(&note), |_, _| false).is_err());
}
