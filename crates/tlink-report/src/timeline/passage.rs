//! The phrase and the sentence around an entity. Corpora mark only a head word, and "loss" alone tells a reader little.

use tlink_document::{Span, TextIndex};
use tlink_text::{Token, TokenSpan, sentences, tokenize};

/// How many words a phrase may gain on each side.
const PHRASE_WORDS: usize = 3;
/// How many tokens of a sentence are quoted on each side, for notes with no full stops.
const SENTENCE_TOKENS: usize = 60;

/// They stay in a phrase, so that a negation which the model missed is still in sight.
const NEGATIONS: &str = "no not never without denies denied nil non";
const PREPOSITIONS: &str = "of in to on for with";
const DETERMINERS: &str = "a an the his her their my your its";
/// The other words that end a phrase.
const FUNCTION_WORDS: &str = "about after again ago also am and any are as at be because been before being between both \
    but by can could did do does during each every from had has have having he him however i if include includes into is it \
    may me might must nor now once or our over patient pt she should shows since so some still than that them then there these \
    they this those though through under until up us very was we were when where whether which while whilst who whom will \
    within would yet you describes reports remains underwent took found given";

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

pub(super) struct Passages<'a> {
    text: &'a str,
    index: TextIndex<'a>,
    tokens: Vec<Token>,
    sentences: Vec<TokenSpan>,
    /// For each token, whether an event or a time covers it.
    marked: Vec<bool>,
}

impl<'a> Passages<'a> {
    pub fn new(text: &'a str, marks: impl Iterator<Item = Span>) -> Self {
        let tokens = tokenize(text);
        let mut marked = vec![false; tokens.len()];
        for covered in marks.filter_map(|span| TokenSpan::covering(&tokens, span)) {
            marked[covered.begin..covered.end].fill(true);
        }
        Self { text, index: TextIndex::new(text), sentences: sentences(text, &tokens), tokens, marked }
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

    /// The span with the words that qualify it. It takes in no other event or time, whose dates may differ.
    pub fn phrase(&self, span: Span) -> Span {
        self.widen(span, |own, sentence| {
            let words = |range: std::ops::Range<usize>| range.map(|token| self.is_free(token).then_some(token));
            let before = words(sentence.begin..own.begin).rev().map_while(|token| token);
            let after = words(own.end..sentence.end).map_while(|token| token);
            TokenSpan {
                begin: self.reach_back(before).unwrap_or(own.begin),
                end: self.reach_on(after).unwrap_or(own.end),
            }
        })
    }

    fn reach_back(&self, tokens: impl Iterator<Item = usize>) -> Option<usize> {
        let (mut first, mut words) = (None, 0);
        for token in tokens.take(4 * PHRASE_WORDS) {
            if is_among(self.word(token), NEGATIONS) {
                return Some(token);
            } else if self.joins(token) {
                continue;
            } else if words == PHRASE_WORDS || !self.is_content(token) {
                break;
            } else if token == 0 || !self.joins(token - 1) {
                (first, words) = (Some(token), words + 1);
            }
        }
        first
    }

    /// It crosses one preposition, as in "lump in the left breast".
    fn reach_on(&self, tokens: impl Iterator<Item = usize>) -> Option<usize> {
        let (mut end, mut words, mut crossed) = (None, 0, false);
        for token in tokens.take(4 * PHRASE_WORDS) {
            let word = self.word(token);
            if self.joins(token) || (words == 0 && is_among(word, DETERMINERS)) {
                continue;
            } else if !crossed && words == 0 && is_among(word, PREPOSITIONS) {
                crossed = true;
            } else if words == PHRASE_WORDS || !self.is_content(token) {
                break;
            } else if !self.joins(token + 1) {
                (end, words) = (Some(token + 1), words + 1);
            }
        }
        end
    }

    fn word(&self, token: usize) -> &str {
        self.tokens[token].text(self.text)
    }

    fn is_free(&self, token: usize) -> bool {
        !self.marked[token]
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
        let passages = Passages::new(&text, spans.iter().copied());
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
        assert_eq!(phrases("We [stopped] [aspirin] on [Monday]."), ["stopped", "aspirin", "Monday"]);
    }
}
