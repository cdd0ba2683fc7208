//! What the text says about a link: how common its words are, and whether it leaves its clause.

use tlink_document::Entity;
use tlink_text::{Token, TokenSpan, WordCounts, normalize, sentences, tokenize};

use crate::Link;

/// How often each word occurs in some training text. Words are split and normalised as the models see them.
#[derive(Clone, Debug, Default)]
pub struct Frequencies(WordCounts);

impl Frequencies {
    /// Counts the words of one more text.
    pub fn add(&mut self, text: &str) {
        tokenize(text).iter().for_each(|token| self.0.add(token.text(text)));
    }

    /// How often a word was seen.
    pub fn of(&self, word: &str) -> u64 {
        self.0.count(word)
    }
}

impl<S: AsRef<str>> FromIterator<S> for Frequencies {
    fn from_iter<I: IntoIterator<Item = S>>(texts: I) -> Self {
        let mut frequencies = Self::default();
        texts.into_iter().for_each(|text| frequencies.add(text.as_ref()));
        frequencies
    }
}

/// One document's tokens, with their frequencies and clauses. Build it once for all of the document's links.
#[derive(Clone, Debug)]
pub struct Wording {
    tokens: Vec<Token>,
    frequencies: Vec<u64>,
    clauses: Vec<usize>,
}

impl Wording {
    /// Reads the text of a reference document.
    pub fn new(text: &str, training: &Frequencies) -> Self {
        let tokens = tokenize(text);
        let frequencies = tokens.iter().map(|token| training.of(token.text(text))).collect();
        let mut clauses = Vec::with_capacity(tokens.len());
        let mut clause = 0;
        for sentence in sentences(text, &tokens) {
            for token in &tokens[sentence.begin..sentence.end] {
                clauses.push(clause);
                clause += usize::from(ends_clause(token, text));
            }
            clause += 1;
        }
        Self { tokens, frequencies, clauses }
    }

    /// The mean training frequency of the tokens of a link's two entities, or 0 if they have none.
    pub fn frequency(&self, link: &Link) -> f64 {
        self.mean_frequency(&[link.source, link.target])
    }

    /// Whether a sentence, a line or a clause ends between a link's entities.
    ///
    /// A clause ends at a comma, semicolon or colon that a space follows.
    pub fn crosses_clause(&self, link: &Link) -> bool {
        let [source, target] = [link.source, link.target].map(|entity| {
            let tokens = TokenSpan::covering(&self.tokens, entity.extent()?)?;
            Some((self.clauses.get(tokens.begin)?, self.clauses.get(tokens.end - 1)?))
        });
        source.zip(target).is_some_and(|(source, target)| source.1 < target.0 || target.1 < source.0)
    }

    pub(crate) fn mean_frequency(&self, entities: &[&Entity]) -> f64 {
        let spans = entities.iter().flat_map(|entity| &entity.spans);
        let tokens = spans.filter_map(|&span| TokenSpan::covering(&self.tokens, span));
        let frequencies = tokens.flat_map(|tokens| &self.frequencies[tokens.begin..tokens.end]);
        let (sum, count) = frequencies.fold((0, 0usize), |(sum, count), frequency| (sum + frequency, count + 1));
        sum as f64 / count.max(1) as f64
    }
}

fn ends_clause(token: &Token, text: &str) -> bool {
    match token.text(text) {
        // Without the space, the mark is inside something like 10:30 or 1,000.
        "," | ";" | ":" => text[token.bytes.end..].starts_with(char::is_whitespace),
        word => normalize(word) == "\n",
    }
}
