//! Invented notes.

use tlink_document::{Document, Entity, Relation, Span};

pub const EVENTS: [&str; 6] = ["scan", "biopsy", "fever", "surgery", "bleeding", "admission"];

/// A note in which `some_words/TYPE` is an entity. A link is its source's number, its label and its target's number.
pub fn note(marked: &str, kind: &str, links: &[(usize, &str, usize)]) -> Document {
    let mut note = Document::new("note", "");
    for piece in marked.split(' ') {
        let (words, entity_type) = piece.split_once('/').unwrap_or((piece, ""));
        if !entity_type.is_empty() {
            let span = Span::new(note.text.len(), note.text.len() + words.len());
            note.entities.push(Entity::new(format!("e{}", note.entities.len()), entity_type, [span]));
        }
        note.text += &(words.replace('_', " ") + " ");
    }
    for (i, (source, label, target)) in links.iter().enumerate() {
        note.relations.push(Relation::new(format!("r{i}"), kind, *label, format!("e{source}"), format!("e{target}")));
    }
    note
}

/// The same with links of no family, as brat has them.
pub fn plain(marked: &str, links: &[(usize, &str, usize)]) -> Document {
    note(marked, Relation::PLAIN, links)
}

/// Notes in which the word between two events decides their link. Each gap gives 18, with other pairs of events.
pub fn temporal(gaps: &[usize]) -> Vec<Document> {
    let cues: [(&str, &[_]); 3] = [("during", &[(1, "CONTAINS", 0)]), ("with", &[(0, "CONTAINS", 1)]), ("or", &[])];
    let pairs = gaps.iter().flat_map(|gap| (0..6).map(move |i| (EVENTS[i], EVENTS[(i + gap) % 6])));
    let each = |(first, second)| {
        cues.map(|(cue, links)| note(&format!("Noted {first}/EVENT {cue} {second}/EVENT ."), "TLINK", links))
    };
    pairs.flat_map(each).collect()
}

/// Links as `e0 LABEL e1`, sorted.
pub fn described(links: &[Relation]) -> Vec<String> {
    let mut links = Vec::from_iter(links.iter().map(|link| format!("{} {} {}", link.source, link.label, link.target)));
    links.sort();
    links
}
