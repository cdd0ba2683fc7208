//! Notes written inline: `[pain]` or `[pain|DocTimeRel=BEFORE]` is an event, and `{3 May|2024-05-03}` a time.

use tlink_document::{Document, Entity, Relation, Span};
use tlink_time::dates::{Dated, date_events};

/// A note of 10 June 2024. An entity's id is its words, and so is an event's concept.
pub fn note(markup: &str) -> Document {
    let mut document = Document::new("note", "");
    document.date = Some("2024-06-10".into());
    let mut rest = markup;
    while let Some(open) = rest.find(['[', '{']) {
        let close = rest.find([']', '}']).unwrap();
        let mut fields = rest[open + 1..close].split('|');
        let words = fields.next().unwrap();
        document.text += &rest[..open];
        let begin = document.text.chars().count();
        document.text += words;
        let is_event = rest[open..].starts_with('[');
        let span = Span::new(begin, begin + words.chars().count());
        let mut entity = Entity::new(words, if is_event { "EVENT" } else { "TIMEX3" }, [span]);
        entity.properties = fields.map(|field| field.split_once('=').unwrap_or(("Value", field))).collect();
        if is_event {
            entity.properties.push("Concept", words.to_lowercase());
        }
        document.entities.push(entity);
        rest = &rest[close + 1..];
    }
    document.text += rest;
    document
}

/// The note with links, each given as source, label, target and score.
pub fn linked(markup: &str, links: &[(&str, &str, &str, f32)]) -> Document {
    let mut document = note(markup);
    for (at, &(source, label, target, score)) in links.iter().enumerate() {
        let mut link = Relation::new(format!("r{at}"), "TLINK", label, source, target);
        link.score = Some(score);
        document.relations.push(link);
    }
    document
}

pub fn event(document: &Document, id: &str) -> Dated {
    date_events(document).into_iter().find(|dated| document.entities[dated.entity].id == id).unwrap()
}

/// An event's start and end, as in `2024-03 stated > 2024-06-10/.. ongoing`, or `?` if nothing bounds it.
pub fn summary(dated: &Dated) -> String {
    let bounds = [&dated.start, &dated.end].map(|bound| format!("{} {}", bound.range, bound.basis));
    bounds.join(" > ").replace(" unknown", "?").replace("? > ?", "?")
}
