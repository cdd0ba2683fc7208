//! The user's concepts, and their mentions in a note.

mod capitals;
mod table;
mod vocabulary;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use tlink_document::clinical::{CODE, CONCEPT, CONCEPT_ID, EntityType, Kind, Property};
use tlink_document::{Document, Entity, Properties, Span};
use tlink_formats::Encoding;
use tlink_syntax::{Phrases, Source, Word};

use self::capitals::Capitals;
use self::vocabulary::entries;
pub use self::vocabulary::{Narrowing, TermList};
use crate::Result;

/// The most words and marks in a term. The longest names in medical vocabularies have about half as many.
const LONGEST_TERM: usize = 100;

/// After one of these inside a mention, a shorter term names what is absent: "migraine without aura".
const EXCLUDING: [&str; 4] = ["non", "no", "not", "without"];

/// Concepts and the terms that spell them.
///
/// A term matches whole words in any letter case and with or without accents, with any white space, line break or hyphen
/// between them. An acronym that spells a common word, as `ALL` does, matches only in capitals.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    concepts: Vec<Concept>,
    /// For each term, one more than its place in `meanings`. Most nodes only lead to terms, so they hold no more than this.
    phrases: Phrases<u32>,
    meanings: Vec<Vec<Meaning>>,
}

#[derive(Clone, Debug)]
struct Concept {
    name: Box<str>,
    /// A vocabulary's concepts have one, and a table's do not.
    code: Option<Box<str>>,
    /// OMOP's id.
    id: Option<i64>,
    kind: Option<Kind>,
}

/// One thing that a term stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Meaning {
    concept: u32,
    capitals: Capitals,
    /// Whether a vocabulary names the concept otherwise.
    is_synonym: bool,
}

struct Mention {
    span: Span,
    concepts: Vec<u32>,
}

/// The kinds that a vocabulary has for some of a document's events, by their places among its entities.
#[derive(Debug, Default)]
#[must_use]
pub struct Kinds(Vec<(usize, Kind)>);

impl Kinds {
    /// Gives each event its kind, unless it has since got one that is not `other`. No entity may have moved.
    pub fn fill(self, document: &mut Document) {
        for (place, kind) in self.0 {
            if let Some(event) = document.entities.get_mut(place)
                && event.properties.typed::<Kind>().is_none_or(|own| own == Kind::Other)
            {
                event.properties.set(kind);
            }
        }
    }
}

impl Terms {
    /// Reads a table of `concept,term`, with or without a header. A column `kind` may give each concept's kind.
    ///
    /// It also reads a whole vocabulary. [`TermList::read`] lists those, and can narrow one.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(&TermList::read(path.as_ref(), &Narrowing::default(), Encoding::default())?.text, path.as_ref())
    }

    /// The same for the text of a table or of a [`TermList`]. Messages call it `name`.
    pub fn parse(text: &str, name: &Path) -> Result<Self> {
        match text.strip_prefix(entries::HEAD) {
            Some(lines) => entries::parse(lines, name),
            None => Ok(Self::from_rows(table::rows(text, name)?)),
        }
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
            let concept = *places.entry(name.to_lowercase()).or_insert_with(|| {
                all.concepts.push(Concept { name: name.into(), code: None, id: None, kind: None });
                all.concepts.len() as u32 - 1
            });
            let known = &mut all.concepts[concept as usize].kind;
            *known = known.or(kind);
            let (at, meaning) =
                (all.enter(&words), Meaning { concept, capitals: Capitals::of_own(&words), is_synonym: false });
            if all.meanings[at].iter().rev().take(8).all(|&known| known != meaning) {
                all.meanings[at].push(meaning);
            }
        }
        all
    }

    /// The place of a term in `meanings`, to which it is added if it is new.
    fn enter(&mut self, term: &[Word]) -> usize {
        let number = self.phrases.entry(&Vec::from_iter(term.iter().map(|word| word.folded)));
        if *number == 0 {
            self.meanings.push(Vec::with_capacity(1));
            *number = self.meanings.len() as u32;
        }
        *number as usize - 1
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.concepts.is_empty()
    }

    /// The names of the concepts, each once.
    pub fn concepts(&self) -> impl Iterator<Item = &str> {
        let mut seen = HashSet::new();
        self.concepts.iter().map(|own| &*own.name).filter(move |&name| seen.insert(name))
    }

    /// Makes each mention an `EVENT` with the property `Concept`.
    ///
    /// Of terms that overlap, the first and longest gives the span. `Concept` is repeated for each of their concepts,
    /// that term's first. Where an event already overlaps the mention, it takes the property and none is added.
    ///
    /// A vocabulary's term gives only its own concept, with `Code`, and for OMOP `ConceptId`.
    pub fn mark(&self, document: &mut Document) {
        self.mark_in(&Source::new(&document.text).words(), document);
    }

    /// The same, given the document's words.
    pub fn mark_in(&self, words: &[Word], document: &mut Document) {
        self.mark_for_model(words, document).fill(document);
    }

    /// The same, but a vocabulary's kinds are held back, so that a model can give its own first.
    pub fn mark_for_model(&self, words: &[Word], document: &mut Document) -> Kinds {
        let (mentions, mut kinds) = (self.mentions(words), Kinds::default());
        if mentions.is_empty() {
            return kinds;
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
            let (properties, first) =
                (&mut document.entities[host].properties, &self.concepts[mention.concepts[0] as usize]);
            if first.code.is_some() {
                kinds.0.extend(first.kind.filter(|_| !properties.states(Kind::NAME)).map(|kind| (host, kind)));
                first.encode(properties);
                self.name(&mention.concepts[..1], properties);
            } else {
                self.name(&mention.concepts, properties);
                let kind = mention.concepts.iter().find_map(|&place| self.concepts[place as usize].kind);
                kind.into_iter().for_each(|kind| properties.set(kind));
            }
        }
        kinds
    }

    /// Gives an event those of these concepts that it lacks.
    fn name(&self, concepts: &[u32], properties: &mut Properties) {
        let mut given = HashSet::<String>::from_iter(properties.stated(CONCEPT).map(String::from));
        let names = concepts.iter().map(|&place| &*self.concepts[place as usize].name);
        names.filter(|&name| given.insert(name.into())).for_each(|name| properties.push(CONCEPT, name));
    }

    /// The mentions, in order and apart.
    fn mentions(&self, words: &[Word]) -> Vec<Mention> {
        let mut mentions: Vec<Mention> = Vec::new();
        if self.is_empty() {
            return mentions;
        }
        let keys = Vec::from_iter(words.iter().map(|word| self.phrases.key(word.folded)));
        let (mut is_excluded, mut found) = (false, Vec::<(usize, u32)>::new());
        for (first, word) in words.iter().enumerate() {
            let paragraph = (first..words.len()).take_while(|&next| next == first || words[next].breaks < 2);
            // Each length and concept, the longest term's first concept last.
            found.clear();
            for (length, &number) in self.phrases.prefixes(paragraph.map(|next| keys[next])).filter(|own| *own.1 > 0) {
                let meanings = self.meanings[number as usize - 1].iter().rev();
                let fitting = meanings.filter(|own| own.capitals.allow(words, first..first + length));
                found.extend(fitting.map(|own| (length, own.concept)));
            }
            let concepts = found.iter().rev().map(|own| own.1);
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

impl Concept {
    /// Gives an event its code, unless the event has an earlier concept, to which any code belongs.
    fn encode(&self, properties: &mut Properties) {
        if let Some(code) = self.code.as_deref().filter(|_| !properties.states(CONCEPT)) {
            properties.replace(CODE, code);
            properties.remove(CONCEPT_ID);
            self.id.into_iter().for_each(|id| properties.push(CONCEPT_ID, id.to_string()));
        }
    }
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
