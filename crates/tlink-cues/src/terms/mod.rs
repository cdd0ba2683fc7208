//! The user's concepts, and their mentions in a note.

mod table;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use tlink_document::{Document, Entity, Span};

use crate::phrases::Phrases;
use crate::{EVENT, Result, file, words};

const CONCEPT: &str = "Concept";

/// After one of these inside a mention, a shorter term names what is absent: "migraine without aura".
const EXCLUDING: [&str; 4] = ["non", "no", "not", "without"];

/// Concepts and the terms that spell them.
///
/// A term matches whole words in any letter case, with any white space, line break or hyphen between them.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    concepts: Vec<String>,
    /// For each term, its places in `concepts`.
    terms: Phrases<Vec<usize>>,
}

struct Mention {
    span: Span,
    concepts: Vec<usize>,
}

impl Terms {
    /// Reads a table of `concept,term`, with or without a header.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Ok(table::pairs(&file::read(path)?, path)?.into_iter().collect())
    }

    /// x
    pub fn parse(text: &str, path: &Path) -> Result<Self> { Ok(table::pairs(text, path)?.into_iter().collect()) }
    /// x
    pub fn is_empty(&self) -> bool { self.concepts.is_empty() }
    /// Makes each mention an `EVENT` with the property `Concept`.
    ///
    /// Of terms that overlap, the first and longest gives the span. `Concept` is repeated for each of their concepts,
    /// that term's first. Where an event already overlaps the mention, it takes the property and none is added.
    pub fn mark(&self, document: &mut Document) {
        let mentions = self.mentions(&document.text);
        if mentions.is_empty() {
            return;
        }
        let hosts = hosts(&mentions, &document.entities);
        let links = document.relations.iter().map(|link| &link.id).chain(document.groups.iter().map(|group| &group.id));
        let taken: HashSet<_> = document.entities.iter().map(|entity| &entity.id).chain(links).cloned().collect();
        let mut number = 0;
        for (mention, host) in mentions.iter().zip(hosts) {
            let host = host.unwrap_or_else(|| {
                let id = loop {
                    number += 1;
                    let id = format!("e{number}");
                    if !taken.contains(&id) {
                        break id;
                    }
                };
                document.entities.push(Entity::new(id, EVENT, [mention.span]));
                document.entities.len() - 1
            });
            let properties = &mut document.entities[host].properties;
            for concept in mention.concepts.iter().map(|&concept| self.concepts[concept].as_str()) {
                if !properties.iter().any(|property| property == (CONCEPT, concept)) {
                    properties.push(CONCEPT, concept);
                }
            }
        }
    }

    /// The mentions, in order and apart.
    fn mentions(&self, text: &str) -> Vec<Mention> {
        let mut mentions: Vec<Mention> = Vec::new();
        if self.concepts.is_empty() {
            return mentions;
        }
        let words = words::split(text);
        let mut buffer = String::new();
        let keys: Vec<_> = words.iter().map(|word| self.terms.key(word.fold(&mut buffer))).collect();
        let mut is_excluded = false;
        for (first, word) in words.iter().enumerate() {
            let paragraph = (first..words.len()).take_while(|&next| next == first || words[next].breaks < 2);
            let found = self.terms.prefixes(paragraph.map(|next| keys[next]));
            let found: Vec<_> = found.filter(|(_, concepts)| !concepts.is_empty()).collect();
            let concepts = found.iter().rev().flat_map(|(_, concepts)| concepts.iter().copied());
            match (mentions.last_mut(), found.last()) {
                (Some(mention), _) if word.span.begin < mention.span.end => {
                    mention.concepts.extend(concepts.filter(|_| !is_excluded));
                    // "Non" reaches one word, so "non-small cell lung cancer" is still a cancer.
                    is_excluded &= !words[first - 1].text.eq_ignore_ascii_case("non");
                }
                (_, Some((length, _))) => {
                    let span = Span::new(word.span.begin, words[first + length - 1].span.end);
                    mentions.push(Mention { span, concepts: concepts.collect() });
                    is_excluded = false;
                }
                _ => continue,
            }
            is_excluded |= EXCLUDING.iter().any(|excluding| word.text.eq_ignore_ascii_case(excluding));
        }
        mentions
    }
}

/// For each mention, the event that stands for it: the one with its span, else the last to end inside it, since that is
/// where an English phrase has its head, else the nearest in extent.
fn hosts(mentions: &[Mention], entities: &[Entity]) -> Vec<Option<usize>> {
    let mut best = vec![None; mentions.len()];
    for (index, entity) in entities.iter().enumerate().filter(|(_, entity)| entity.kind == EVENT) {
        for &span in &entity.spans {
            let first = mentions.partition_point(|mention| mention.span.end <= span.begin);
            let overlapped = mentions[first..].iter().take_while(|mention| mention.span.begin < span.end);
            for (mention, best) in overlapped.zip(&mut best[first..]) {
                let distance = (span.end.abs_diff(mention.span.end), span.begin.abs_diff(mention.span.begin));
                *best = (*best).max(Some(Reverse((distance, index))));
            }
        }
    }
    best.into_iter().map(|best| best.map(|Reverse((_, index))| index)).collect()
}

/// From pairs of a concept and one of its terms. Names that differ only in letter case or spacing are one concept,
/// spelt as it first was. A pair with an empty side matches nothing.
impl<C: AsRef<str>, T: AsRef<str>> FromIterator<(C, T)> for Terms {
    fn from_iter<I: IntoIterator<Item = (C, T)>>(pairs: I) -> Self {
        let mut all = Self::default();
        let (mut places, mut known, mut buffer) = (HashMap::new(), HashSet::new(), String::new());
        for (concept, term) in pairs {
            let name = concept.as_ref().split_whitespace().collect::<Vec<_>>().join(" ");
            let phrase: Vec<_> = words::split(term.as_ref()).iter().map(|word| word.fold(&mut buffer).into()).collect();
            if name.is_empty() || phrase.is_empty() {
                continue;
            }
            let place = *places.entry(name.to_lowercase()).or_insert_with(|| {
                all.concepts.push(name);
                all.concepts.len() - 1
            });
            if known.insert((place, phrase.join(" "))) {
                all.terms.entry(&phrase).push(place);
            }
        }
        all
    }
}
