//! All that is known of a note's English.

use std::ops::Range;

use tlink_document::Span;
use tlink_document::clinical::Section;

use crate::sections::{self, Sentence};
use crate::source::Shape;
use crate::{Case, EDGE, Gap, Key, Lexicon, Role, Sense, Source, Tense, Token, Unit, Word, clauses, tense};

/// A note, read once. Each list is in the order of the text, and every span is in the text as given.
#[derive(Debug)]
pub struct Analysis<'a> {
    /// The text.
    pub source: &'a Source,
    /// The finest pieces.
    pub tokens: Vec<Token<'a>>,
    /// The tokens, joined into words.
    pub words: Vec<Word<'a>>,
    /// The words, joined into the phrases that the lexicon knows.
    pub units: Vec<Unit<'a>>,
    /// The units, as sentences. Headings and bullets are in none.
    pub sentences: Vec<Sentence<'a>>,
    /// Where the headings that the lexicon knows stand.
    pub headings: Vec<Span>,
    pub(crate) keys: Vec<Option<Key>>,
    /// For each word: its unit, its section and its tense.
    places: Vec<(u32, Section, Option<Tense>)>,
}

impl<'a> Analysis<'a> {
    /// Reads a note. The time taken is linear in its length.
    pub fn new(source: &'a Source, lexicon: &'a Lexicon) -> Self {
        let words = source.words();
        let keys = Vec::from_iter(words.iter().map(|word| lexicon.key(word)));
        let (tokens, units, sentences, headings, places) = Default::default();
        let mut analysis = Self { source, tokens, words, units, sentences, headings, keys, places };
        analysis.find_units(lexicon);
        analysis.places = (0..)
            .zip(&analysis.units)
            .flat_map(|(at, unit)| unit.words.all().map(move |_| (at, Section::Other, None)))
            .collect();
        (analysis.sentences, analysis.headings) = sections::outline(&analysis, lexicon);

        let mut tenses = vec![None; analysis.words.len()];
        for sentence in &mut analysis.sentences {
            let units = &analysis.units[sentence.units.clone()];
            sentence.segments = clauses::segments(units);
            sentence.segments.iter().for_each(|segment| tense::find(segment, &mut tenses));
            units.iter().flat_map(|unit| unit.words.all()).for_each(|word| analysis.places[word].1 = sentence.section);
        }
        analysis.places.iter_mut().zip(tenses).for_each(|(place, tense)| place.2 = tense);
        analysis.describe_tokens(lexicon);
        analysis
    }

    fn describe_tokens(&mut self, lexicon: &Lexicon) {
        let (mut word, mut sentence, mut paragraph) = (0, 0, 0);
        let mut tokens = Vec::with_capacity(self.source.pieces.len());
        for (at, piece) in self.source.pieces.iter().enumerate() {
            let opens_word = self.words.get(word + usize::from(at > 0)).is_some_and(|next| next.token as usize == at);
            word += usize::from(opens_word && at > 0);
            let (raw, text) = self.source.texts(piece, piece);
            let (place, unit) = (self.unit_of(word), &self.units[self.unit_of(word)]);
            let opens_unit = opens_word && unit.words.start == word;
            let is_label = || {
                self.units.get(place + 1).is_some_and(|next| next.is(":") && !next.first.is_spaced())
                    && !unit.first.is_number()
            };
            let gap = match (piece.breaks, piece.indent) {
                (0, 0) => Gap::Glued,
                (0, _) => Gap::Space,
                (1, _) if opens_unit && unit.opens_sentence && (self.bullet(place).is_some() || is_label()) => {
                    Gap::Item
                }
                (1, _) => Gap::Wrap,
                _ => Gap::Paragraph,
            };
            // "Admitted:" and a date on the next line are one field.
            let is_value =
                gap == Gap::Wrap && place > 0 && self.units[place - 1].is(":") && piece.shape == Shape::Digits;
            sentence += usize::from(at > 0 && opens_unit && unit.opens_sentence && !is_value);
            paragraph += usize::from(at > 0 && gap == Gap::Paragraph);
            let case = match raw.as_bytes() {
                [b'A'..=b'Z', b'a'..=b'z', ..] => Case::Title,
                [b'A'..=b'Z', ..] => Case::Upper,
                _ => Case::Lower,
            };
            let (sense, roles) = match piece.shape {
                Shape::Digits | Shape::Mask => (None, Role::empty()),
                _ if text.len() == self.words[word].folded.len() && opens_word => {
                    lexicon.describe(self.keys[word], text)
                }
                _ => lexicon.describe(lexicon.key_of(text), text),
            };
            let (sense, span) = (sense.unwrap_or(piece.shape.sense(text)), self.source.to_given(piece.span));
            tokens.push(Token { text, sense, roles, case, gap, span, word, sentence, paragraph });
        }
        self.tokens = tokens;
    }

    /// The unit that a word is in.
    pub fn unit_of(&self, word: usize) -> usize {
        self.places.get(word).map_or(self.units.len(), |place| place.0 as usize)
    }

    /// The kind of heading under which a word stands.
    pub fn section_at(&self, word: usize) -> Section {
        self.places.get(word).map_or(Section::Other, |place| place.1)
    }

    /// The tense of the verb that governs a word.
    pub fn tense_at(&self, word: usize) -> Option<Tense> {
        self.places.get(word)?.2
    }

    /// The words that share a character with the span.
    pub fn words_in(&self, span: Span) -> Range<usize> {
        let first = self.words.partition_point(|word| word.span.end <= span.begin);
        first..self.words.partition_point(|word| word.span.begin < span.end).max(first)
    }

    /// The same for tokens.
    pub fn tokens_in(&self, span: Span) -> Range<usize> {
        let first = self.tokens.partition_point(|token| token.span.end <= span.begin);
        first..self.tokens.partition_point(|token| token.span.begin < span.end).max(first)
    }

    /// From the start of the first of some words to the end of the last.
    pub fn span_of(&self, words: Range<usize>) -> Span {
        let own = &self.words[words];
        own.first().zip(own.last()).map_or(Span::new(0, 0), |(first, last)| Span::new(first.span.begin, last.span.end))
    }

    /// The plain text of a span, on one line.
    pub fn quote(&self, span: Span) -> String {
        let mut quoted = String::new();
        for piece in &self.source.pieces[self.tokens_in(span)] {
            quoted.extend((!quoted.is_empty() && (piece.breaks, piece.indent) != (0, 0)).then_some(' '));
            quoted += self.source.texts(piece, piece).0;
        }
        quoted
    }

    /// The place in [`sentences`](Self::sentences) of the one that holds a word, or else of the one after it.
    pub fn sentence_of(&self, word: usize) -> usize {
        let unit = self.unit_of(word);
        self.sentences.partition_point(|sentence| sentence.units.end <= unit)
    }

    /// The words of the sentence that holds a word, without its heading or bullet. A word in those stands alone.
    pub fn sentence_words(&self, word: usize) -> Range<usize> {
        let holds = |sentence: &&Sentence| sentence.units.contains(&self.unit_of(word));
        self.sentences
            .get(self.sentence_of(word))
            .filter(holds)
            .map_or(word..self.words.len().min(word + 1), |sentence| {
                self.units[sentence.units.start].words.start..self.units[sentence.units.end - 1].words.end
            })
    }

    /// The sentences that a span touches, with any heading or bullet in their line.
    pub fn sentence_around(&self, span: Span) -> Span {
        let own = self.tokens_in(span);
        let Some((first, last)) = self.tokens[own.clone()].first().zip(self.tokens[own].last()) else { return span };
        let [begin, end] = [first.sentence, last.sentence + 1]
            .map(|sentence| self.tokens.partition_point(|token| token.sentence < sentence));
        Span::new(self.tokens[begin].span.begin, self.tokens[end - 1].span.end)
    }

    /// The tokens before one in its sentence, nearest first.
    pub fn preceding(&self, token: usize) -> impl Iterator<Item = &Token<'a>> + Clone {
        let sentence = self.tokens.get(token).unwrap_or(&EDGE).sentence;
        self.tokens[..token.min(self.tokens.len())].iter().rev().take_while(move |token| token.sentence == sentence)
    }

    /// Whether a span lies in a heading or a mask, where nothing is an event.
    pub fn is_furniture(&self, span: Span) -> bool {
        let heading = self.headings.get(self.headings.partition_point(|heading| heading.end <= span.begin));
        heading.is_some_and(|heading| heading.overlaps(span))
            || self.tokens[self.tokens_in(span)].iter().all(|token| token.sense == Sense::Masked)
    }
}
