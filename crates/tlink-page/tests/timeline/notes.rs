//! Invented notes for the tests.

use tlink_document::{Document, Entity, Relation, Span};

/// What a page must show as text, wherever it stands.
pub const HOSTILE: &str =
    "</script><!--<script><img src=x onerror=\"document.title='broken'\"> &amp; \u{2028}\u{2029} \\u003c 𝔘🩺";

/// A note in which `⟦words|Name=Value|…⟧` is an entity, whose id is its words. One with a `Class` is a time.
pub fn note(id: &str, date: Option<&str>, marked: &str, links: &[(&str, &str, &str, f32)]) -> Document {
    let mut document = Document::new(id, "");
    document.date = date.map(String::from);
    for (i, part) in marked.split(['⟦', '⟧']).enumerate() {
        if i % 2 == 0 {
            document.text.push_str(part);
            continue;
        }
        let mut fields = part.split('|');
        let words = fields.next().unwrap();
        let begin = document.text.chars().count();
        document.text.push_str(words);
        let kind = if part.contains("|Class=") { "TIMEX3" } else { "EVENT" };
        let mut entity = Entity::new(words, kind, [Span::new(begin, begin + words.chars().count())]);
        fields.filter_map(|field| field.split_once('=')).for_each(|(name, value)| entity.properties.push(name, value));
        document.entities.push(entity);
    }
    for (i, &(source, label, target, score)) in links.iter().enumerate() {
        let mut link = Relation::new(format!("r{i}"), "TLINK", label, source, target);
        link.score = Some(score);
        document.relations.push(link);
    }
    document
}

pub fn of(patient: &str, mut document: Document) -> Document {
    document.patient = Some(patient.into());
    document
}

/// A note with an event of every kind, and with markup wherever a user's text can be.
pub fn admission() -> Document {
    let text = format!(
        "{HOSTILE}\r\nA duodenal ⟦ulcer|DocTimeRel=BEFORE⟧. That was ⟦March 1994|Class=DATE|Value=1994-03⟧. \
         On ⟦3 May|Class=DATE|Value=2024-05-03⟧ she had a ⟦colonoscopy|DocTimeRel=BEFORE|Concept={HOSTILE}|Section={HOSTILE}⟧. \
         Later a ⟦biopsy|DocTimeRel=BEFORE⟧ was taken. She ⟦fell|DocTimeRel=BEFORE⟧, and then ⟦limped|DocTimeRel=BEFORE⟧. \
         She has had ⟦measles|DocTimeRel=BEFORE⟧. She has a ⟦cough|DocTimeRel=OVERLAP⟧, but no ⟦fever|Polarity=NEG|Concept=fever⟧. \
         We plan a ⟦colectomy|DocTimeRel=AFTER⟧. Ring if there is ⟦bleeding|ContextualModality=HYPOTHETICAL⟧. \
         Her sister had a ⟦stroke|Subject=OTHER⟧."
    );
    let links = [
        ("March 1994", "CONTAINS", "ulcer", 0.7),
        ("3 May", "CONTAINS", "colonoscopy", 0.98),
        ("colonoscopy", "CONTAINS", "biopsy", 0.95),
        ("fell", "BEFORE", "limped", 0.9),
        ("3 May", "CONTAINS", "fever", 0.9),
        ("measles", HOSTILE, "stroke", 0.9),
    ];
    note(HOSTILE, Some("2024-05-10"), &text, &links)
}

/// A later note, which gives one event two dates.
pub fn review() -> Document {
    let text = "Her ⟦scan|DocTimeRel=BEFORE⟧ was clear. The list says ⟦2 June|Class=DATE|Value=2024-06-02⟧. \
        The letter says ⟦9 June|Class=DATE|Value=2024-06-09⟧.";
    note(
        "review",
        Some("2024-06-20"),
        text,
        &[("2 June", "CONTAINS", "scan", 0.97), ("9 June", "CONTAINS", "scan", 0.7)],
    )
}
