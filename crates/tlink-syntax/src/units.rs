//! A note as units: the phrases that the lexicon knows, and the words between them.

use std::ops::Range;

use crate::{Analysis, Class, Cue, Effects, Lexicon, Reach, Word};

/// A phrase that the lexicon knows, or one word.
#[derive(Clone, Copy, Debug)]
pub struct Unit<'a> {
    /// Its words.
    pub words: Extent,
    /// The first of them.
    pub first: Word<'a>,
    /// What it does in its clause.
    pub class: Class,
    /// What it says of the words around it.
    pub cues: &'a [Cue],
    /// Whether a sentence, or its heading or bullet, starts here.
    pub opens_sentence: bool,
}

/// A run of words, by their places in the note.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// The first.
    pub start: usize,
    /// One past the last.
    pub end: usize,
}

impl Extent {
    /// Each place.
    pub fn all(self) -> Range<usize> {
        self.start..self.end
    }
}

impl Unit<'_> {
    /// Whether it has any of these classes.
    pub fn has(&self, class: Class) -> bool {
        self.class.intersects(class)
    }

    /// Whether it is this one word or mark.
    pub fn is(&self, text: &str) -> bool {
        self.words.all().len() == 1 && self.first.folded == text
    }

    /// Whether it is a cue with any of these effects.
    pub fn says(&self, effects: Effects) -> bool {
        self.cues.iter().any(|cue| cue.effects.intersects(effects))
    }

    /// Whether it is a cue with this reach.
    pub fn reaches(&self, reach: Reach) -> bool {
        self.cues.iter().any(|cue| cue.reach == reach)
    }

    /// Whether it names something, unlike a cue, a verb or a word of grammar.
    pub fn is_content(&self) -> bool {
        let neutral = Class::IGNORE | Class::AFFIRMER | Class::RELATIVE | Class::OPEN;
        let is_plain = neutral.contains(self.class) && self.cues.iter().all(|cue| cue.reach == Reach::Step);
        is_plain || (self.has(Class::CONDITION | Class::ACT) && !self.has(Class::VERB))
    }

    /// Whether it is the first in its line.
    pub fn opens_line(&self) -> bool {
        self.first.breaks > 0
    }

    /// Whether it is a mark that can end a sentence.
    pub fn is_stop(&self) -> bool {
        self.is(".") || self.is("!") || self.is("?")
    }
}

/// What opens an item of a list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bullet {
    /// The mark, or `1` for any number or letter.
    pub style: char,
    /// The white space before it.
    pub indent: u8,
}

impl<'a> Analysis<'a> {
    /// Divides the words at the sentences that the models see, and then settles what the lexicon knows better.
    pub(crate) fn find_units(&mut self, lexicon: &'a Lexicon) {
        let (text, pieces) = (self.source.text(), &self.source.pieces);
        let tokens = tlink_text::tokenize(text);
        let ends = tlink_text::sentences(text, &tokens).into_iter().map(|sentence| tokens[sentence.end - 1].span.end);
        self.units.reserve(self.words.len());
        for end in ends.chain([usize::MAX]) {
            let from = self.units.last().map_or(0, |unit| unit.words.end);
            let length =
                self.words[from..].iter().take_while(|word| pieces[word.token as usize].span.begin < end).count();
            self.add_sentence(from..from + length, lexicon);
        }
        self.settle_sentences(lexicon);
        self.settle_verbs();
    }

    fn add_sentence(&mut self, Range { start, end }: Range<usize>, lexicon: &'a Lexicon) {
        let mut at = start;
        while at < end {
            let first = self.words[at];
            let found = lexicon.longest(&self.keys[at..end], |roles| !roles.class.is_empty() || !roles.cues.is_empty());
            let (length, mut class, cues) =
                found.map_or((1, Class::NONE, &[][..]), |(length, roles)| (length, roles.class, &roles.cues));
            if length == 1 && (Class::OPEN | Class::LIMIT | Class::SEEN).contains(class) {
                class |= match () {
                    () if first.is_mark => Class::MARK,
                    () if first.text.starts_with(char::is_numeric) => Class::NUMBER,
                    () => lexicon.guess(first.folded).0,
                };
            }
            let opens_sentence = at == start;
            self.units.push(Unit { words: Extent { start: at, end: at + length }, first, class, cues, opens_sentence });
            at += length;
        }
    }

    /// Corrects the sentences where a cue or the lack of one tells more than the layout does.
    fn settle_sentences(&mut self, lexicon: &Lexicon) {
        let mut start = 0;
        for at in 1..self.units.len() {
            let (last, unit) = (&self.units[at - 1], &self.units[at]);
            let hangs = last.has(Class::LINK | Class::DETERMINER | Class::AND | Class::OR | Class::AUXILIARY)
                || last.is(",")
                || last.cues.iter().any(|cue| cue.reach.is_forward());
            let is_next_line = unit.first.breaks == 1 && self.bullet(at).is_none();
            let opens = if unit.opens_sentence {
                let is_query =
                    last.is("?") && !unit.opens_line() && (last.first.is_spaced() || unit.reaches(Reach::Answer));
                let is_answer = at > 1 && last.reaches(Reach::Answer) && self.units[at - 2].first.is_mark;
                // "Oct. 27" and "27 Oct. 2024".
                let is_date = at > 1
                    && last.is(".")
                    && !unit.opens_line()
                    && unit.first.is_number()
                    && self.words[last.words.start - 1].text.len() <= 4
                    && matches!(lexicon.describe(self.keys[last.words.start - 1], "").0, Some(crate::Sense::Month(_)));
                let is_wrapped = is_next_line
                    && !last.is_stop()
                    && !last.is(":")
                    && !is_answer
                    && !self.line(at).iter().any(|unit| unit.is(":"))
                    && ((hangs && !last.reaches(Reach::Back) && !last.reaches(Reach::Answer))
                        || (self.units[start].first.starts_upper()
                            && unit.first.text.starts_with(char::is_lowercase)
                            && self.line(at).iter().any(Unit::is_stop)));
                // "E.Coli".
                let is_initial = at > 1
                    && last.is(".")
                    && !unit.first.is_spaced()
                    && self.units[at - 2].first.text.len() == 1
                    && self.units[at - 2].first.starts_upper();
                !is_query && !is_wrapped && !is_date && !is_initial
            } else {
                // A long line with no stop passes for a wrapped one, but wrapping does not add a capital.
                let is_new_line = unit.opens_line() && !hangs && unit.first.starts_upper() && !unit.first.is_upper();
                // In "No fever. warfarin started", a word that we know is no abbreviation.
                let follows_name = at > 1 && self.units[at - 2].has(Class::CONDITION | Class::ACT);
                // A form's answer ends its line, although "no" and "yes" could lead on.
                let is_answered = unit.opens_line()
                    && at > 1
                    && last.reaches(Reach::Answer)
                    && [":", "?", "-"].iter().any(|mark| self.units[at - 2].is(mark))
                    && unit.first.starts_upper();
                // No page is so narrow that a sentence wraps after its first few words.
                let is_jotted = unit.opens_line()
                    && !hangs
                    && self.units[start].opens_line()
                    && unit.words.start - self.units[start].words.start <= 4
                    && !self.line(at).iter().next_back().is_some_and(Unit::is_stop);
                is_new_line
                    || is_jotted
                    || is_answered
                    || (follows_name && last.is(".") && unit.first.is_spaced() && !unit.has(Class::OR))
            };
            self.units[at].opens_sentence = opens;
            if opens {
                start = at;
            }
        }
    }

    /// Tells "blurred vision" and "will be removed" from "vision blurred" and "was removed".
    fn settle_verbs(&mut self) {
        for at in 0..self.units.len() {
            if !self.units[at].has(Class::VERB | Class::PARTICIPLE) {
                continue;
            }
            let is_joined = |at: usize| self.units.get(at).is_some_and(|unit| !unit.opens_sentence);
            let last = is_joined(at).then(|| at.checked_sub(1)).flatten().map(|last| &self.units[last]);
            let last_has = |class| last.is_some_and(|last| last.has(class));
            let is_untensed = last.is_some_and(|last| {
                let ends_in = |word: &str| self.words[last.words.end - 1].text.eq_ignore_ascii_case(word);
                ["be", "being", "feeling", "waking", "getting", "as"].into_iter().any(ends_in)
                    || (ends_in("to") && !self.units[at].has(Class::PARTICIPLE))
            });
            let qualifies = is_joined(at + 1) && self.units[at + 1].is_content();
            let is_adjective = last_has(Class::DETERMINER)
                || (qualifies && !last_has(Class::AUXILIARY | Class::SUBJECT | Class::RELATIVE));
            let class = &mut self.units[at].class;
            if is_untensed {
                *class = (*class - Class::VERB) | Class::PARTICIPLE;
            } else if class.contains(Class::PARTICIPLE) {
                *class = (*class - Class::PARTICIPLE) | if is_adjective { Class::NONE } else { Class::PAST };
            }
        }
    }

    /// The units from this one to the end of its line, or as many as anyone writes in a line with no break.
    pub(crate) fn line(&self, at: usize) -> &[Unit<'a>] {
        const LONGEST_LINE: usize = 40;
        let rest = self.units.iter().skip(at + 1).take(LONGEST_LINE).take_while(|unit| !unit.opens_line());
        &self.units[at..=at + rest.count()]
    }

    /// The bullet or number with which a line opens at this unit, and how many units it takes.
    pub(crate) fn bullet(&self, at: usize) -> Option<(Bullet, usize)> {
        let unit = self.units.get(at).filter(|unit| unit.opens_line())?;
        let is_ordinal = |unit: &Unit| {
            unit.words.all().len() == 1 && unit.first.text.len() <= 1 + usize::from(unit.first.is_number())
        };
        let closes = |unit: &Unit| (unit.is(".") || unit.is(")")) && !unit.first.is_spaced();
        let (style, length) = match &self.units[at..] {
            [open, number, close, ..] if open.is("(") && is_ordinal(number) && close.is(")") => ('1', 3),
            [mark, ..] if mark.first.is_mark => {
                let style = mark.first.text.chars().next()?;
                (mark.cues.is_empty() && !"([\"“'<,.;:".contains(style)).then_some((style, 1))?
            }
            [number, close, next, ..] if is_ordinal(number) && closes(close) => {
                (next.first.is_spaced() || !next.has(Class::NUMBER)).then_some(('1', 2))?
            }
            _ => return None,
        };
        Some((Bullet { style, indent: unit.first.indent }, length))
    }
}
