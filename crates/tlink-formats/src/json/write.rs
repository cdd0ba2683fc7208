//! A document as one line.

use std::io::{self, Write};

use serde::Serialize;
use tlink_document::{DateOrder, Document, Entity, Group, Relation, Span};

/// A [`Document`] whose entities quote their words.
#[derive(Serialize)]
struct Line<'a> {
    id: &'a str,
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    date: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    date_order: Option<DateOrder>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patient: Option<&'a str>,
    entities: Vec<Quoted<'a>>,
    relations: &'a [Relation],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    groups: &'a [Group],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    ignored: &'a [Span],
}

#[derive(Serialize)]
struct Quoted<'a> {
    #[serde(flatten)]
    entity: &'a Entity,
    text: String,
}

pub(crate) fn write(document: &Document, out: &mut impl Write) -> io::Result<()> {
    let mut entities = Vec::new();
    if !document.entities.is_empty() {
        let index = document.index();
        let words = |entity: &Entity| index.words(&entity.spans).unwrap_or_default();
        entities.extend(document.entities.iter().map(|entity| Quoted { entity, text: words(entity) }));
    }
    let line = Line {
        id: &document.id,
        text: &document.text,
        date: document.date.as_deref(),
        date_order: document.date_order,
        patient: document.patient.as_deref(),
        entities,
        relations: &document.relations,
        groups: &document.groups,
        ignored: &document.ignored,
    };
    serde_json::to_writer(&mut *out, &line)?;
    out.write_all(b"\n")
}
