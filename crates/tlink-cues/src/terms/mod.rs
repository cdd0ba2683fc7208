//! The user's concepts, and their mentions in a note.

mod table;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use tlink_document::clinical::{CONCEPT, EntityType, Kind};
use tlink_document::{Document, Entity, Span};
use tlink_syntax::{Lexicon, Phrases, Source, Word};

use crate::Result;

/// After one of these inside a mention, a shorter term names what is absent: "migraine without aura".
const EXCLUDING: [&str; 4] = ["non", "no", "not", "without"];

/// Concepts and the terms that spell them.
///
/// A term matches whole words in any letter case and with or without accents, with any white space, line break or hyphen
/// between them. An acronym that spells a common word, as `ALL` does, matches only in capitals.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    concepts: Vec<(String, Option<Kind>)>,
    /// For each term, its places in `concepts`, each with whether it needs capitals.
    terms: Phrases<Vec<(u32, bool)>>,
}

struct Mention {
    span: Span,
    concepts: Vec<u32>,
}

impl Terms {
    /// Reads a table of `concept,term`, with or without a header. A column `kind` may give each concept's kind.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(&tlink_formats::Encoding::default().read(path.as_ref())?, path.as_ref())
    }

    /// The same for a file's text. Messages call it `name`.
    pub fn parse(text: &str, name: &Path) -> Result<Self> {
        Ok(Self::from_rows(table::rows(text, name)?))
    }

    fn from_rows(rows: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>, Option<Kind>)>) -> Self {
        let (mut all, mut places) = (Self::default(), HashMap::new());
        for (concept, term, kind) in rows {
            let (name, source) =
                (Vec::from_iter(concept.as_ref().split_whitespace()).join(" "), Source::literal(term.as_ref()));
            let words = source.words();
            if name.is_empty() || words.is_empty() {
                continue;
            }
            let place = *places.entry(name.to_lowercase()).or_insert_with(|| {
                all.concepts.push((name, None));
                all.concepts.len() as u32 - 1
            });
            let known = &mut all.concepts[place as usize].1;
            *known = known.or(kind);
            let is_acronym = matches!(&words[..], [word] if word.is_upper() && word.text.len() > 1 && Lexicon::english().is_common(word.folded));
            let concepts = all.terms.entry(&Vec::from_iter(words.iter().map(|word| word.folded)));
            if concepts.iter().rev().take(8).all(|&known| known != (place, is_acronym)) {
                concepts.push((place, is_acronym));
            }
        }
        all
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.concepts.is_empty()
    }

    /// The names of the concepts.
    pub fn concepts(&self) -> impl Iterator<Item = &str> {
        self.concepts.iter().map(|own| own.0.as_str())
    }

    /// Makes each mention an `EVENT` with the property `Concept`.
    ///
    /// Of terms that overlap, the first and longest gives the span. `Concept` is repeated for each of their concepts,
    /// that term's first. Where an event already overlaps the mention, it takes the property and none is added.
    pub fn mark(&self, document: &mut Document) {
        self.mark_in(&Source::new(&document.text).words(), document);
    }

    /// The same, given the document's words.
    pub fn mark_in(&self, words: &[Word], document: &mut Document) {
        let mentions = self.mentions(words);
        if mentions.is_empty() {
            return;
        }
        let (hosts, taken) =
            (hosts(&mentions, &document.entities), HashSet::<String>::from_iter(document.ids().map(String::from)));
        let mut ids = (1_usize..).map(|number| format!("e{number}")).filter(|id| !taken.contains(id));
        for (mention, host) in mentions.iter().zip(hosts) {
            let host = host.unwrap_or_else(|| {
                document.entities.push(Entity::new(
                    ids.next().unwrap_or_default(),
                    EntityType::Event.as_str(),
                    [mention.span],
                ));
                document.entities.len() - 1
            });
            let (properties, mut seen) = (&mut document.entities[host].properties, HashSet::new());
            let given = HashSet::<String>::from_iter(properties.stated(CONCEPT).map(String::from));
            let concepts = mention
                .concepts
                .iter()
                .filter(|&&place| seen.insert(place))
                .map(|&place| &self.concepts[place as usize]);
            concepts.filter(|(name, _)| !given.contains(name)).for_each(|(name, _)| properties.push(CONCEPT, name));
            mention
                .concepts
                .iter()
                .find_map(|&place| self.concepts[place as usize].1)
                .into_iter()
                .for_each(|kind| properties.set(kind));
        }
    }

    /// The mentions, in order and apart.
    fn mentions(&self, words: &[Word]) -> Vec<Mention> {
        let mut mentions: Vec<Mention> = Vec::new();
        if self.is_empty() {
            return mentions;
        }
        let keys = Vec::from_iter(words.iter().map(|word| self.terms.key(word.folded)));
        let mut is_excluded = false;
        for (first, word) in words.iter().enumerate() {
            let paragraph = (first..words.len()).take_while(|&next| next == first || words[next].breaks < 2);
            let fits = |&&(_, needs_capitals): &&(u32, bool)| !needs_capitals || is_acronym(&words[first..]);
            let found = self.terms.prefixes(paragraph.map(|next| keys[next]));
            let found = Vec::from_iter(found.filter(|(_, concepts)| concepts.iter().any(|own| fits(&own))));
            let concepts = found.iter().rev().flat_map(|(_, concepts)| concepts.iter().filter(fits).map(|own| own.0));
            match (mentions.last_mut(), found.last()) {
                (Some(mention), _) if word.span.begin < mention.span.end => {
                    mention.concepts.extend(concepts.filter(|_| !is_excluded));
                    // "Non" reaches one word, so "non-small cell lung cancer" is still a cancer.
                    is_excluded &= words[first - 1].folded != "non";
                }
                (_, Some((length, _))) => {
                    let span = Span::new(word.span.begin, words[first + length - 1].span.end);
                    mentions.push(Mention { span, concepts: concepts.collect() });
                    is_excluded = false;
                }
                _ => continue,
            }
            is_excluded |= EXCLUDING.contains(&word.folded);
        }
        mentions
    }
}

/// Whether the first of these words is an acronym, unlike the "ALL" of "ALL QUESTIONS" and the "MS" of "MS. SMITH".
fn is_acronym(words: &[Word]) -> bool {
    let is_title = matches!(words[0].folded, "ms" | "mr" | "dr") && words.get(1).is_some_and(|stop| stop.text == ".");
    let next =
        words.get(1 + usize::from(is_title)).filter(|next| next.breaks == 0 && next.is_upper() && next.text.len() > 3);
    words[0].is_upper() && next.is_none_or(|next| Lexicon::english().is_common(next.folded))
}

/// For each mention, the event that stands for it: the one with its span, else the last to end inside it, since that is
/// where an English phrase has its head, else the nearest in extent.
fn hosts(mentions: &[Mention], entities: &[Entity]) -> Vec<Option<usize>> {
    let mut best = vec![None; mentions.len()];
    for (index, entity) in entities.iter().enumerate().filter(|(_, entity)| entity.is_event()) {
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
        Self::from_rows(pairs.into_iter().map(|(concept, term)| (concept, term, None)))
    }
}
