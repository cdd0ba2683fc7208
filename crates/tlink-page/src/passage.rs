//! The phrase and the sentence around an entity. Corpora mark only a head word, and "loss" alone tells a reader little.

use std::ops::Range;

use tlink_document::{Span, TextIndex};
use tlink_syntax::{Analysis, Class, Effects, Lexicon, Source, Unit};

/// How many words a phrase may gain on each side.
const PHRASE_WORDS: usize = 3;
/// How many tokens on each side are looked at for them.
const PHRASE_TOKENS: usize = 12;
/// How many tokens of a sentence are quoted on each side, for notes with no full stops.
const SENTENCE_TOKENS: usize = 60;

/// What may stand between a word and the phrase that follows it.
const LEADS: Class = Class::PREPOSITION.union(Class::PURPOSE).union(Class::FILLER);

pub(crate) struct Passages<'a> {
    index: TextIndex<'a>,
    analysis: Analysis<'a>,
    /// What covers each word.
    marks: Vec<Option<Mark>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mark {
    Event,
    Time,
}

impl<'a> Passages<'a> {
    pub fn new(text: &'a str, source: &'a Source, spans: impl Iterator<Item = (Span, Mark)>) -> Self {
        let analysis = Analysis::new(source, Lexicon::english());
        let mut marks = vec![None; analysis.words.len()];
        spans.for_each(|(span, mark)| marks[analysis.words_in(span)].fill(Some(mark)));
        Self { index: TextIndex::new(text), analysis, marks }
    }

    /// A span in UTF-16 units, as the page's script counts. `None` if it is not within the text.
    pub fn offsets(&self, span: Span) -> Option<(usize, usize)> {
        self.index.to_utf16(span)
    }

    pub fn sentence(&self, span: Span) -> Span {
        self.widen(span, |own, sentence| {
            sentence.start.max(own.start.saturating_sub(SENTENCE_TOKENS))..sentence.end.min(own.end + SENTENCE_TOKENS)
        })
    }

    /// A noun with the words that qualify it, or a verb with its object or else its subject.
    pub fn phrase(&self, span: Span) -> Span {
        self.widen(span, |own, sentence| {
            let before = (sentence.start..own.start).rev().take(PHRASE_TOKENS);
            let after = (own.end..sentence.end).take(PHRASE_TOKENS);
            let first = self.qualifiers(before.clone());
            let (first, last) = if self.unit(own.end - 1).has(Class::VERB | Class::PARTICIPLE) {
                match self.object(after) {
                    None => (self.subject(before).or(first), None),
                    last => (first, last),
                }
            } else {
                (first, self.complement(after))
            };
            first.unwrap_or(own.start)..last.map_or(own.end, |last| last + 1)
        })
    }

    /// The first of the words before a head, as in "crushing chest pain". Another event may have other dates.
    fn qualifiers(&self, before: impl Iterator<Item = usize>) -> Option<usize> {
        let (mut first, mut words) = (None, 0);
        for token in before.filter(|&token| !self.joins(token)) {
            let is_number = self.word(token).starts_with(|c: char| c.is_ascii_digit());
            let is_apart = self.marks[token].is_some();
            // A negation stays in sight, in case the model missed it.
            if self.unit(token).says(Effects::NEGATED) {
                return Some(token);
            } else if is_apart || !self.is_content(token) || (words >= PHRASE_WORDS && !is_number) {
                break;
            } else if token == 0 || !self.joins(token - 1) {
                (first, words) = (Some(token), words + 1);
            }
        }
        first
    }

    /// The last of the words after a noun. They may start with a preposition, as in "lump in the left breast".
    fn complement(&self, after: impl Iterator<Item = usize>) -> Option<usize> {
        let mut after = after.filter(|&token| !self.joins(token)).peekable();
        if after.next_if(|&token| self.unit(token).has(LEADS)).is_some() {
            after.next_if(|&token| self.unit(token).has(Class::DETERMINER));
        }
        let words = Vec::from_iter(after.take_while(|&token| self.is_content(token)));
        // Words that lead up to another event belong to that one.
        if words.iter().any(|&token| self.marks[token] == Some(Mark::Event)) {
            return None;
        }
        let free = words.into_iter().take_while(|&token| self.marks[token].is_none());
        free.filter(|&token| !self.joins(token + 1)).take(PHRASE_WORDS).last()
    }

    /// The last word of the first run of content words after a verb, as in "stopped her aspirin".
    fn object(&self, after: impl Iterator<Item = usize>) -> Option<usize> {
        let leads =
            |&token: &usize| self.unit(token).has(LEADS | Class::DETERMINER) || self.unit(token).says(Effects::NEGATED);
        let words = after.filter(|&token| !self.joins(token)).skip_while(leads);
        let words = words.take_while(|&token| self.is_content(token) && self.marks[token] != Some(Mark::Time));
        words.filter(|&token| !self.joins(token + 1)).take(PHRASE_WORDS + 1).last()
    }

    /// The first word of the nearest run of content words before a verb, as in "sigmoid polyp was removed".
    fn subject(&self, before: impl Iterator<Item = usize>) -> Option<usize> {
        let is_time = |token: usize| self.marks[token] == Some(Mark::Time);
        let mut before = before.skip_while(|&token| !self.is_content(token) || is_time(token));
        let nearest = before.next()?;
        self.qualifiers(before).or(Some(nearest))
    }

    fn word(&self, token: usize) -> &str {
        self.analysis.words[token].folded
    }

    fn unit(&self, token: usize) -> &Unit<'a> {
        &self.analysis.units[self.analysis.unit_of(token)]
    }

    fn is_content(&self, token: usize) -> bool {
        self.unit(token).is_content() || self.unit(token).has(Class::NUMBER)
    }

    /// Whether the token is a mark inside a word or a number, as in "2.5" and "148/86".
    fn joins(&self, token: usize) -> bool {
        let Some([mark, after]) = self.analysis.words.get(token..token + 2) else { return false };
        !mark.is_spaced() && !after.is_spaced() && matches!(mark.folded, "-" | "." | "/" | "'")
    }

    fn widen(&self, span: Span, widen: impl Fn(Range<usize>, Range<usize>) -> Range<usize>) -> Span {
        let own = self.analysis.words_in(span);
        if own.is_empty() {
            return span;
        }
        let sentence = self.analysis.words_in(self.analysis.sentence_around(span));
        let wide = self.analysis.span_of(widen(own, sentence));
        Span::new(span.begin.min(wide.begin), span.end.max(wide.end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The phrases of the words in square brackets.
    fn phrases(marked: &str) -> Vec<String> {
        let (mut text, mut spans) = (String::new(), Vec::new());
        for (i, part) in marked.split(['[', ']']).enumerate() {
            let begin = text.chars().count();
            text.push_str(part);
            spans.extend((i % 2 == 1).then(|| Span::new(begin, text.chars().count())));
        }
        let source = Source::new(&text);
        let passages = Passages::new(&text, &source, spans.iter().map(|&span| (span, Mark::Event)));
        spans.iter().map(|&span| passages.index.slice(passages.phrase(span)).unwrap().into()).collect()
    }

    #[test]
    fn a_head_word_gains_its_phrase() {
        assert_eq!(
            phrases("She has crushing chest [pain], and a [lump] in the left breast."),
            ["crushing chest pain", "lump in the left breast"]
        );
        assert_eq!(phrases("🩺 On [bisoprolol] 2.5 mg and had an X-[ray]."), ["bisoprolol 2.5 mg", "X-ray"]);
    }

    #[test]
    fn a_phrase_keeps_its_negation_and_stops_at_other_marks() {
        assert_eq!(phrases("There was no ankle [oedema]."), ["no ankle oedema"]);
        assert_eq!(phrases("A [scan] for renal [stones]."), ["scan", "renal stones"]);
    }

    #[test]
    fn a_verb_gains_its_object_or_its_subject() {
        assert_eq!(phrases("We [stopped] her [aspirin] again."), ["stopped her aspirin", "aspirin"]);
        assert_eq!(
            phrases("The sigmoid [polyp] was not [removed]."),
            ["sigmoid polyp", "sigmoid polyp was not removed"]
        );
    }
}
