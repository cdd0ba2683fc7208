//! A document's entities, placed among its tokens and sentences.

use std::collections::HashMap;

use tlink_document::{Document, Entity};
use tlink_text::{Token, TokenSpan, sentences, tokenize};

/// The tokens and sentences of a document, and the entities that can take part in a link.
#[derive(Clone, Debug)]
pub struct Note {
    tokens: Vec<Token>,
    sentences: Vec<TokenSpan>,
    mentions: Vec<Mention>,
    /// The mention of each of the document's entities.
    places: Vec<Option<u32>>,
}

/// An entity among the tokens. Entities with the same type and spans, such as a brat event and its trigger, share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mention {
    /// The index of the entity in the document.
    pub entity: usize,
    /// From its first token to its last, gaps included.
    pub tokens: TokenSpan,
    /// The index of the sentence in which it starts.
    pub sentence: usize,
    /// Whether it shares a token with another mention.
    pub overlaps: bool,
}

impl Note {
    /// Splits the text. Entities that touch no token, or lie in a region that the document ignores, get no mention.
    pub fn new(document: &Document) -> Self {
        let tokens = tokenize(&document.text);
        let sentences = sentences(&document.text, &tokens);
        let mut note = Self { tokens, sentences, mentions: Vec::new(), places: Vec::new() };
        note.place(document, |_| true);
        note
    }

    /// The same with no line break but one that ends a sentence, so that it does not matter where lines were wrapped.
    pub fn unwrapped(document: &Document) -> Self {
        let all = tokenize(&document.text);
        let (mut tokens, mut spans) = (Vec::with_capacity(all.len()), sentences(&document.text, &all));
        for sentence in &mut spans {
            let (begin, last) = (tokens.len(), sentence.end - 1);
            let kept = |&at: &usize| at == last || !all[at].text(&document.text).starts_with(char::is_whitespace);
            tokens.extend((sentence.begin..sentence.end).filter(kept).map(|at| all[at]));
            *sentence = TokenSpan { begin, end: tokens.len() };
        }
        let mut note = Self { tokens, sentences: spans, mentions: Vec::new(), places: Vec::new() };
        note.place(document, |_| true);
        note
    }

    /// Makes the mentions anew, from the entities that `wanted` accepts. The document must have the same text.
    pub fn place(&mut self, document: &Document, wanted: impl Fn(&Entity) -> bool) {
        let Self { tokens, sentences, .. } = self;
        let mut distinct: HashMap<_, Mention> = HashMap::new();
        let entities = document.entities.iter().enumerate();
        for (index, entity) in entities.filter(|(_, entity)| wanted(entity) && !document.ignores(entity)) {
            let Some(covered) = entity.extent().and_then(|extent| TokenSpan::covering(tokens, extent)) else {
                continue;
            };
            let sentence = sentences.partition_point(|sentence| sentence.end <= covered.begin);
            let mention = Mention { entity: index, tokens: covered, sentence, overlaps: false };
            let kept = distinct.entry((&entity.kind, &entity.spans)).or_insert(mention);
            // Links end on an event, not on its trigger.
            if entity.trigger.is_some() && document.entities[kept.entity].trigger.is_none() {
                *kept = mention;
            }
        }
        // Ordered by what they are, so that the order of a file's lines changes nothing.
        let mut ordered: Vec<_> = distinct.into_iter().collect();
        ordered
            .sort_unstable_by_key(|&(key, mention)| (mention.tokens.begin, std::cmp::Reverse(mention.tokens.end), key));
        let numbers: HashMap<_, u32> = ordered.iter().map(|(key, _)| *key).zip(0..).collect();
        let places =
            document.entities.iter().map(|entity| numbers.get(&(&entity.kind, &entity.spans)).copied()).collect();

        let mut mentions: Vec<Mention> = ordered.into_iter().map(|(_, mention)| mention).collect();
        let mut covered_to = 0;
        for i in 0..mentions.len() {
            let TokenSpan { begin, end } = mentions[i].tokens;
            mentions[i].overlaps =
                begin < covered_to || mentions.get(i + 1).is_some_and(|next| next.tokens.begin < end);
            covered_to = covered_to.max(end);
        }
        (self.mentions, self.places) = (mentions, places);
    }

    /// The tokens of the text.
    pub fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    /// The sentences, which together hold every token.
    pub fn sentences(&self) -> &[TokenSpan] {
        &self.sentences
    }

    /// The mentions, by their first token and then longest first.
    pub fn mentions(&self) -> &[Mention] {
        &self.mentions
    }

    /// For each mention, the blank lines before it in `text`, which the note was made from.
    pub fn paragraphs(&self, text: &str) -> Vec<usize> {
        let (mut blank_lines, mut at) = (Vec::new(), 0);
        for line in text.split_inclusive('\n') {
            blank_lines.extend(line.trim().is_empty().then_some(at));
            at += line.chars().count();
        }
        let begins = self.mentions.iter().map(|mention| self.tokens[mention.tokens.begin].span.begin);
        begins.map(|begin| blank_lines.partition_point(|&line| line < begin)).collect()
    }

    /// The entity of the mention with this index, in the document that the note was made from.
    pub fn entity<'a>(&self, document: &'a Document, mention: u32) -> &'a Entity {
        &document.entities[self.mentions[mention as usize].entity]
    }

    /// The index of the mention of the document's entity with this index.
    pub fn mention_of(&self, entity: usize) -> Option<u32> {
        self.places.get(entity).copied().flatten()
    }
}

impl Mention {
    /// The number of steps from the end of one to the start of the other: 1 for neighbours, 0 if they overlap.
    pub fn distance(&self, other: &Self) -> usize {
        (self.tokens.begin.max(other.tokens.begin) + 1).saturating_sub(self.tokens.end.min(other.tokens.end))
    }
}
