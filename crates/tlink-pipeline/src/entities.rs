//! From the probabilities of tags and of values to entities and their properties.

use std::collections::HashSet;

use tlink_document::{Document, Entity, Span};

use crate::{Features, Prepared};

/// The probability from which a token is in an entity. F1 is best at about half of itself (Lipton et al., 2014).
const INSIDE: f32 = 0.4;

impl Features {
    /// Adds the entities that the tags show, but none that overlaps one of the document's mentions.
    pub(crate) fn add_entities(&self, document: &mut Document, prepared: &Prepared, tags: &[f32]) {
        let (tokens, sentences) = (prepared.note.tokens(), prepared.note.sentences());
        let given = Vec::from_iter(prepared.marks(0..tokens.len()));
        // Each with its type, and whether it is clear of those given.
        let mut found: Vec<(Span, usize, bool)> = Vec::new();
        for sentence in sentences {
            let mut open = false;
            for at in sentence.begin..sentence.end {
                let (row, token) = (&tags[at * self.tags()..][..self.tags()], tokens[at]);
                if 1.0 - row[0] < INSIDE || token.text(&document.text).starts_with(char::is_whitespace) {
                    open = false;
                    continue;
                }
                let kind = likeliest(row[1..].chunks(2).map(|both| both[0] + both[1]));
                match found.last_mut() {
                    Some(last) if open && last.1 == kind && row[2 + 2 * kind] > row[1 + 2 * kind] => {
                        (last.0.end, last.2) = (token.span.end, last.2 && given[at] == 0);
                    }
                    _ => found.push((token.span, kind, given[at] == 0)),
                }
                open = true;
            }
        }
        let taken: HashSet<String> = document.entities.iter().map(|entity| entity.id.clone()).collect();
        let ids = (1usize..).map(|number| format!("e{number}")).filter(|id| !taken.contains(id));
        let entity =
            |((span, kind, _), id): ((Span, usize, bool), _)| Entity::new(id, &self.schema.types[kind], [span]);
        document.entities.extend(found.into_iter().filter(|entity| entity.2).zip(ids).map(entity));
    }

    /// Gives each entity the likeliest value of each property that it lacks.
    pub(crate) fn add_properties(&self, document: &mut Document, prepared: &Prepared, probabilities: &[f32]) {
        let width: usize = self.schema.value_counts().iter().sum();
        for (index, entity) in document.entities.iter_mut().enumerate() {
            let Some(mention) = prepared.note.mention_of(index) else { continue };
            let mut row = probabilities[mention as usize * width..].iter().copied();
            for property in &self.schema.properties {
                let value = likeliest(row.by_ref().take(property.values.len()));
                if property.kind == entity.kind && entity.properties.get(&property.name).is_none_or(str::is_empty) {
                    entity.properties.retain(|name, _| name != property.name);
                    entity.properties.push(&property.name, &property.values[value]);
                }
            }
        }
    }
}

fn likeliest(probabilities: impl Iterator<Item = f32>) -> usize {
    probabilities.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0)
}
