//! The one form into which every vocabulary is read, and the terms that it gives.
//!
//! It is a text with a line for each concept, `code id kind rank name`, and for each synonym, `place synonym`, with tabs
//! between the cells. A synonym comes after its concept, whose place counts from 0.

use std::fmt::Write;
use std::path::Path;

use tlink_document::clinical::Kind;
use tlink_syntax::Source;

use crate::terms::capitals::Sieve;
use crate::terms::{Concept, LONGEST_TERM, Meaning, Terms};
use crate::{Error, Result};

/// The first line, which no table of terms has.
pub(in crate::terms) const HEAD: &str = "\0vocabulary\n";

/// A concept as a vocabulary gives it.
pub(super) struct Entry<'a> {
    /// As `VOCABULARY:CODE`.
    pub code: &'a str,
    pub id: Option<i64>,
    pub kind: Option<Kind>,
    /// Of concepts that share a term, the lowest has it.
    pub rank: u8,
    pub name: &'a str,
}

pub(super) struct Entries {
    text: String,
    concepts: u32,
}

impl Entries {
    pub fn new() -> Self {
        Self { text: HEAD.into(), concepts: 0 }
    }

    /// Adds a concept, and gives its place.
    pub fn concept(&mut self, Entry { code, id, kind, rank, name }: Entry) -> u32 {
        let id = id.map(|id| id.to_string()).unwrap_or_default();
        self.cell(code);
        _ = write!(self.text, "\t{id}\t{}\t{rank}\t", kind.map_or("", Kind::as_str));
        self.cell(name);
        self.text.push('\n');
        self.concepts += 1;
        self.concepts - 1
    }

    pub fn synonym(&mut self, place: u32, synonym: &str) {
        _ = write!(self.text, "{place}\t");
        self.cell(synonym);
        self.text.push('\n');
    }

    fn cell(&mut self, text: &str) {
        for (place, word) in text.split_whitespace().enumerate() {
            self.text.extend([if place > 0 { " " } else { "" }, word]);
        }
    }

    /// The text, if it has a concept.
    pub fn finish(self) -> Option<String> {
        (self.concepts > 0).then_some(self.text)
    }
}

/// The terms in the lines that follow [`HEAD`].
pub(in crate::terms) fn parse(lines: &str, path: &Path) -> Result<Terms> {
    let (mut terms, mut ranks, mut sieve) = (Terms::default(), Vec::<u8>::new(), Sieve::default());
    for line in lines.lines() {
        let damaged = || Error::vocabulary(path, "the terms were saved by another release, or are damaged");
        let (concept, term, is_synonym) = match Vec::from_iter(line.split('\t'))[..] {
            [code, id, kind, rank, name] => {
                ranks.push(rank.parse().map_err(|_| damaged())?);
                let (code, id, kind) = (Some(code.into()), id.parse().ok(), Kind::parse(kind));
                terms.concepts.push(Concept { name: name.into(), code, id, kind });
                (ranks.len() as u32 - 1, name, false)
            }
            [place, synonym] => {
                let place = place.parse::<u32>().ok().filter(|&place| (place as usize) < ranks.len());
                (place.ok_or_else(damaged)?, synonym, true)
            }
            _ => return Err(damaged()),
        };
        let source = Source::literal(term);
        let words = source.words();
        let Some(capitals) = sieve.judge(&words).filter(|_| words.len() <= LONGEST_TERM) else { continue };
        let at = terms.enter(&words);
        let meanings = &mut terms.meanings[at];
        meanings.push(Meaning { concept, capitals, is_synonym });
        // The code settles a tie, so that the order of a file's rows cannot.
        meanings.sort_by_key(|own| {
            let Concept { kind, code, .. } = &terms.concepts[own.concept as usize];
            let code = code.as_deref().unwrap_or_default();
            (ranks[own.concept as usize], kind.is_none(), own.is_synonym, code.len(), code)
        });
        // Of those that ask the same of a mention, only the best can ever have it.
        let alike = meanings.iter().enumerate().filter(|(_, own)| own.capitals == capitals).map(|own| own.0).nth(1);
        if let Some(loser) = alike {
            meanings.remove(loser);
        }
    }
    Ok(terms)
}
