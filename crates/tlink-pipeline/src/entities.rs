//! From the probabilities of tags and of values to entities and their properties.

use std::collections::HashSet;

use tlink_document::{Document, Entity, Properties, Span};
use tlink_text::TokenSpan;

use crate::recipe::Layer;
use crate::{Features, Prepared, Tag};

/// One layer's share of each token's probabilities: outside, and then the beginning and the inside of each tag.
struct Rows<'a> {
    layer: &'a Layer,
    tags: &'a [Tag],
    all: &'a [f32],
    width: usize,
    column: usize,
}

impl Rows<'_> {
    fn of(&self, token: usize) -> &[f32] {
        &self.all[token * self.width + self.column..][..1 + 2 * self.tags.len()]
    }

    /// The likeliest of the tags that `allowed` accepts, over all these tokens.
    fn tag(&self, tokens: TokenSpan, allowed: impl Fn(&Tag) -> bool) -> usize {
        let mass =
            |tag: usize| (tokens.begin..tokens.end).map(|at| self.of(at)[1 + 2 * tag] + self.of(at)[2 + 2 * tag]).sum();
        likeliest(self.tags.iter().enumerate().map(|(place, tag)| if allowed(tag) { mass(place) } else { -1.0 }))
    }

    fn is_inside(&self, token: usize) -> bool {
        1.0 - self.of(token)[0] >= self.layer.threshold as f32
    }

    /// The tokens of each entity. A name goes on through a word whose value of the layer's property looks different.
    fn entities(&self, text: &str, prepared: &Prepared) -> Vec<TokenSpan> {
        let mut found: Vec<TokenSpan> = Vec::new();
        for sentence in prepared.note.sentences() {
            let mut open = None;
            for at in sentence.begin..sentence.end {
                if !self.is_inside(at) || prepared.note.tokens()[at].text(text).starts_with(char::is_whitespace) {
                    open = None;
                    continue;
                }
                let token = TokenSpan { begin: at, end: at + 1 };
                let kind = &self.tags[self.tag(token, |_| true)].kind;
                let pairs = self.of(at)[1..].chunks(2).zip(self.tags).filter(|(_, tag)| tag.kind == *kind);
                let goes_on = pairs.map(|(both, _)| both[1] - both[0]).sum::<f32>() > 0.0;
                match found.last_mut() {
                    Some(last) if open == Some(kind) && goes_on => last.end = token.end,
                    _ => found.push(token),
                }
                open = Some(kind);
            }
        }
        found
    }
}

impl Features {
    fn rows<'a>(&'a self, all: &'a [f32]) -> impl Iterator<Item = Rows<'a>> {
        let width = self.tags();
        self.layers().iter().scan(0, move |next, (layer, tags)| {
            let column = std::mem::replace(next, *next + 1 + 2 * tags.len());
            Some(Rows { layer, tags, all, width, column })
        })
    }

    /// Adds the entities that the tags show, but no mention that overlaps another.
    pub(crate) fn add_entities(&self, document: &mut Document, prepared: &Prepared, tags: &[f32]) {
        let tokens = prepared.note.tokens();
        // For each token, the place among the types of the mention that holds it, from 1.
        let mut holders = Vec::from_iter(prepared.marks(0..tokens.len()).map(|mark| mark.div_ceil(2) as usize));
        let mut found = Vec::new();
        for rows in self.rows(tags) {
            for mut own in rows.entities(&document.text, prepared) {
                let Tag { kind, value } = &rows.tags[rows.tag(own, |_| true)];
                if let Ok(place) = self.schema.types.binary_search(kind) {
                    // A name keeps what follows a time inside it, as "24-hour urine collection" does.
                    let held = holders[own.begin..own.end].iter().rposition(|&holder| holder > 0);
                    let is_named = value.is_some() && !holders[own.begin..own.end].contains(&(place + 1));
                    own.begin = held.map_or(own.begin, |last| if is_named { own.begin + last + 1 } else { own.end });
                    if own.begin == own.end {
                        continue;
                    }
                    holders[own.begin..own.end].fill(place + 1);
                }
                let span = Span::new(tokens[own.begin].span.begin, tokens[own.end - 1].span.end);
                let mut entity = Entity::new("", kind, [span]);
                entity.properties = Properties::from_iter(value.iter().map(|value| (&rows.layer.by, value)));
                found.push(entity);
            }
        }
        found.sort_by_key(Entity::extent);
        let taken: HashSet<&str> = document.ids().collect();
        let ids = (1usize..).map(|number| format!("e{number}")).filter(|id| !taken.contains(id.as_str()));
        found.iter_mut().zip(ids).for_each(|(entity, id)| entity.id = id);
        document.entities.extend(found);
    }

    /// Gives each entity the likeliest value of each property that it lacks.
    pub(crate) fn add_properties(&self, document: &mut Document, prepared: &Prepared, tags: &[f32], values: &[f32]) {
        let width: usize = self.schema.value_counts().iter().sum();
        for (index, entity) in document.entities.iter_mut().enumerate() {
            let Some(mention) = prepared.note.mention_of(index) else { continue };
            let tokens = prepared.note.mentions()[mention as usize].tokens;
            for rows in self.rows(tags).filter(|rows| !rows.layer.by.is_empty()) {
                let (Layer { by, otherwise, .. }, is_own) = (rows.layer, |tag: &Tag| tag.kind == entity.kind);
                if rows.tags.iter().any(is_own) && !entity.properties.states(by) {
                    let is_seen = (tokens.begin..tokens.end).any(|at| rows.is_inside(at)) || otherwise.is_empty();
                    let seen = rows.tags[rows.tag(tokens, is_own)].value.as_ref().filter(|_| is_seen);
                    entity.properties.replace(by, seen.unwrap_or(otherwise));
                }
            }
            let mut row = values[mention as usize * width..].iter().copied();
            for property in &self.schema.properties {
                let value = likeliest(row.by_ref().take(property.values.len()));
                if property.kind == entity.kind && !entity.properties.states(&property.name) {
                    entity.properties.replace(&property.name, &property.values[value]);
                }
            }
        }
    }
}

fn likeliest(probabilities: impl Iterator<Item = f32>) -> usize {
    probabilities.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0)
}
