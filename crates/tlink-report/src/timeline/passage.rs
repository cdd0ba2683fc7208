//! The phrase and the sentence around an entity. Corpora mark only a head word, and "loss" alone tells a reader little.

use tlink_document::{Span, TextIndex};
use tlink_text::{Token, TokenSpan, sentences, tokenize};

/// How many words a phrase may gain on each side.
const PHRASE_WORDS: usize = 3;
/// How many tokens on each side are looked at for them.
const PHRASE_TOKENS: usize = 12;
/// How many tokens of a sentence are quoted on each side, for notes with no full stops.
const SENTENCE_TOKENS: usize = 60;

/// They stay in a phrase, so that a negation which the model missed is still in sight.
const NEGATIONS: &str = "no not never without denies denied nil non";
const PREPOSITIONS: &str = "of in to on for with up";
const DETERMINERS: &str = "a an the his her their my your its";
/// Verbs that are often marked as events and do not end in "ed".
const VERBS: &str = "began begin begun chosen commence continue continues denies describes done found gave given held made quit \
    remains reports resume saw seen sent showing shown shows start stop taken taking took undergone underwent";
/// The other words that end a phrase.
const FUNCTION_WORDS: &str = "about after again ago also am and any are as at be because been before being between both \
    but by can could did do does during each every from had has have having he him however i if include includes into is it \
    may me might must nor now once or our over patient pt she should since so some still than that them then there these \
    they this those though through under until us very was we were when where whether which while whilst who whom will \
    within would yet you throughout";

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

pub(super) struct Passages<'a> {
    text: &'a str,
    index: TextIndex<'a>,
    tokens: Vec<Token>,
    sentences: Vec<TokenSpan>,
    /// What covers each token.
    marks: Vec<Option<Mark>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Event,
    Time,
}

impl<'a> Passages<'a> {
    pub fn new(text: &'a str, spans: impl Iterator<Item = (Span, Mark)>) -> Self {
        let tokens = tokenize(text);
        let mut marks = vec![None; tokens.len()];
        for (covered, mark) in spans.filter_map(|(span, mark)| Some((TokenSpan::covering(&tokens, span)?, mark))) {
            marks[covered.begin..covered.end].fill(Some(mark));
        }
        Self { text, index: TextIndex::new(text), sentences: sentences(text, &tokens), tokens, marks }
    }

    /// A span in UTF-16 units, as the page's script counts. `None` if it is not within the text.
    pub fn offsets(&self, span: Span) -> Option<(usize, usize)> {
        self.index.to_utf16(span)
    }

    pub fn sentence(&self, span: Span) -> Span {
        self.widen(span, |own, sentence| TokenSpan {
            begin: sentence.begin.max(own.begin.saturating_sub(SENTENCE_TOKENS)),
            end: sentence.end.min(own.end + SENTENCE_TOKENS),
        })
    }

    /// A noun with the words that qualify it, or a verb with its object or else its subject.
    pub fn phrase(&self, span: Span) -> Span {
        self.widen(span, |own, sentence| {
            let before = (sentence.begin..own.begin).rev().take(PHRASE_TOKENS);
            let after = (own.end..sentence.end).take(PHRASE_TOKENS);
            let (head, first) = (self.word(own.end - 1), self.qualifiers(before.clone()));
            let (first, last) = if is_among(head, VERBS) || head.to_ascii_lowercase().ends_with("ed") {
                match self.object(after) {
                    None => (self.subject(before).or(first), None),
                    last => (first, last),
                }
            } else {
                (first, self.complement(after))
            };
            TokenSpan { begin: first.unwrap_or(own.begin), end: last.map_or(own.end, |last| last + 1) }
        })
    }

    /// The first of the words before a head, as in "crushing chest pain". Another event may have other dates.
    fn qualifiers(&self, before: impl Iterator<Item = usize>) -> Option<usize> {
        let (mut first, mut words) = (None, 0);
        for token in before.filter(|&token| !self.joins(token)) {
            let is_number = self.word(token).starts_with(|c: char| c.is_ascii_digit());
            let is_apart = self.marks[token].is_some() || is_among(self.word(token), VERBS);
            if is_among(self.word(token), NEGATIONS) {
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
        if after.next_if(|&token| is_among(self.word(token), PREPOSITIONS)).is_some() {
            after.next_if(|&token| is_among(self.word(token), DETERMINERS));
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
            |&token: &usize| [PREPOSITIONS, DETERMINERS, NEGATIONS].iter().any(|list| is_among(self.word(token), list));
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
        self.tokens[token].text(self.text)
    }

    fn is_content(&self, token: usize) -> bool {
        let word = self.word(token);
        let lists = [NEGATIONS, PREPOSITIONS, DETERMINERS, FUNCTION_WORDS];
        word.chars().any(char::is_alphanumeric) && !lists.iter().any(|words| is_among(word, words))
    }

    /// Whether the token is a mark inside a word or a number, as in "X-ray", "2.5" and "148/86".
    fn joins(&self, token: usize) -> bool {
        let Some([before, mark, after]) = self.tokens.get(token.saturating_sub(1)..token + 2) else { return false };
        let touches = before.span.end == mark.span.begin && mark.span.end == after.span.begin;
        touches && matches!(self.word(token), "-" | "." | "/" | "'" | "’")
    }

    fn widen(&self, span: Span, widen: impl Fn(TokenSpan, TokenSpan) -> TokenSpan) -> Span {
        let Some(own) = TokenSpan::covering(&self.tokens, span) else { return span };
        let holding = |token| self.sentences[self.sentences.partition_point(|sentence| sentence.end <= token)];
        let wide = widen(own, TokenSpan { begin: holding(own.begin).begin, end: holding(own.end - 1).end });
        Span::new(span.begin.min(self.tokens[wide.begin].span.begin), span.end.max(self.tokens[wide.end - 1].span.end))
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
        let passages = Passages::new(&text, spans.iter().map(|&span| (span, Mark::Event)));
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
