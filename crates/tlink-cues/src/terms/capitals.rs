//! Which terms match only in capitals, so that an acronym is not found in every "can" and "was".

use std::ops::Range;

use rustc_hash::FxHashMap;
use tlink_syntax::{Analysis, Class, Lexicon, Role, Source, Word};

/// The most letters in an acronym that is likely to spell some word.
const SHORT: usize = 4;

/// What a term asks of its mention.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Capitals {
    /// Nothing.
    Free,
    /// Capitals.
    Needed,
    /// Capitals, and not as the start of a heading or a name.
    Acronym,
    /// Capitals, beside words that have none.
    Apart,
    /// The same, and not after a number.
    Unit,
}

impl Capitals {
    /// For a term that the user chose, which is doubted only if it is in capitals and spells a common word.
    pub fn of_own(term: &[Word]) -> Self {
        let is_doubted =
            |word: &Word| word.is_upper() && word.text.len() > 1 && Lexicon::english().is_common(word.folded);
        if matches!(term, [word] if is_doubted(word)) { Self::Acronym } else { Self::Free }
    }

    /// Whether the words at `mention` have what it asks.
    pub fn allow(self, words: &[Word], mention: Range<usize>) -> bool {
        let is_apart = || {
            let before = words[..mention.start].last().filter(|_| words[mention.start].breaks == 0);
            let after = words.get(mention.end).filter(|next| next.breaks == 0);
            words[mention.clone()].iter().all(|word| word.is_mark || word.is_upper())
                && !before.into_iter().chain(after).any(|word| word.is_upper() && word.text.len() > 1)
                && !(self == Self::Unit && before.is_some_and(|word| word.is_number()))
        };
        match self {
            Self::Free => true,
            Self::Needed => words[mention.start].is_upper(),
            Self::Acronym => is_acronym(&words[mention.start..]),
            Self::Apart | Self::Unit => is_apart() && is_acronym(&words[mention.start..]),
        }
    }
}

/// Whether the first of these words is an acronym, unlike the "ALL" of "ALL QUESTIONS" and the "MS" of "MS. SMITH".
fn is_acronym(words: &[Word]) -> bool {
    let is_title = matches!(words[0].folded, "ms" | "mr" | "dr") && words.get(1).is_some_and(|stop| stop.text == ".");
    let next =
        words.get(1 + usize::from(is_title)).filter(|next| next.breaks == 0 && next.is_upper() && next.text.len() > 3);
    words[0].is_upper() && next.is_none_or(|next| Lexicon::english().is_common(next.folded))
}

/// What the lexicon makes of a word by itself.
#[derive(Clone, Copy, PartialEq)]
enum Sort {
    /// A disease, a symptom, a test or a procedure.
    Clinical,
    /// It is in none of the lists that matter here.
    Rare,
    /// A word of grammar, an everyday word, a letter or a mark.
    Ordinary,
    /// A unit of measurement.
    Unit,
    /// A number, or a cue such as "no", which a note may well write in capitals.
    Reserved,
}

/// Judges a vocabulary's terms, which nobody chose for matching in notes. It keeps what it learns of each word.
#[derive(Default)]
pub(super) struct Sieve(FxHashMap<String, Sort>);

impl Sieve {
    /// What the term asks of its mention, or `None` if it is too ordinary to be sought at all.
    pub fn judge(&mut self, term: &[Word]) -> Option<Capitals> {
        if term.iter().any(|word| matches!(self.sort(word), Sort::Clinical | Sort::Rare)) {
            let is_short = |word: &Word| word.is_upper() && word.text.len() <= SHORT && is_letters(word);
            let is_doubted = matches!(term, [word] if is_short(word) && self.sort(word) == Sort::Rare);
            return Some(if is_doubted { Capitals::Needed } else { Capitals::Free });
        }
        let said = || term.iter().filter(|word| !word.is_mark);
        let may_be_acronym = said().map(|word| word.text.chars().count()).sum::<usize>() > 1
            && (term.len() == 1 || said().all(|word| word.is_upper()))
            && said().all(|word| self.sort(word) != Sort::Reserved);
        may_be_acronym.then(|| if self.sort(&term[0]) == Sort::Unit { Capitals::Unit } else { Capitals::Apart })
    }

    fn sort(&mut self, word: &Word) -> Sort {
        if word.is_number() {
            return Sort::Reserved;
        } else if word.is_mark || word.folded.chars().count() == 1 {
            return Sort::Ordinary;
        }
        let is_common = Lexicon::english().is_common(word.folded);
        // An analysis of every long word would be most of the time that a vocabulary takes to load.
        if !is_common && (word.folded.len() > SHORT || !is_letters(word)) {
            return Sort::Rare;
        } else if let Some(&known) = self.0.get(word.folded) {
            return known;
        }
        let source = Source::literal(word.folded);
        let analysis = Analysis::new(&source, Lexicon::english());
        let is_clinical = analysis.units.iter().any(|unit| unit.has(Class::CONDITION | Class::ACT));
        // "Pain" and "scan" are what they say. "Us", "pad" and "pet" are clinical only as acronyms.
        let sort = if is_clinical && (!is_common || word.folded.len() >= SHORT) {
            Sort::Clinical
        } else if analysis.tokens.iter().any(|token| token.has(Role::QUANTITY)) {
            Sort::Unit
        } else if !is_common {
            Sort::Rare
        } else if analysis.units.iter().any(|unit| !unit.cues.is_empty()) {
            Sort::Reserved
        } else {
            Sort::Ordinary
        };
        self.0.insert(word.folded.into(), sort);
        sort
    }
}

fn is_letters(word: &Word) -> bool {
    word.folded.bytes().all(|byte| byte.is_ascii_alphabetic())
}
