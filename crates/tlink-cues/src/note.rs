//! A note as sentences of units: the phrases that the rules know, and the words between them.

use std::cmp::Ordering;
use std::ops::Range;

use tlink_document::{Document, Span};

use crate::phrases::Key;
use crate::roles::{Class, Cue, Effects, Reach};
use crate::rules::Rules;
use crate::words::{self, Word};

pub(crate) struct Note<'a> {
    pub words: Vec<Word<'a>>,
    pub keys: Vec<Option<Key>>,
    pub units: Vec<Unit<'a>>,
}

pub(crate) struct Unit<'a> {
    pub words: Range<usize>,
    pub first: Word<'a>,
    pub class: Class,
    pub cues: &'a [Cue],
    pub opens_sentence: bool,
    /// For part of a date, how that compares with the note's.
    pub date: Option<Ordering>,
}

impl Unit<'_> {
    pub fn has(&self, class: Class) -> bool {
        self.class.intersects(class)
    }

    /// Whether it is this one word or mark.
    pub fn is(&self, text: &str) -> bool {
        self.words.len() == 1 && self.first.text.eq_ignore_ascii_case(text)
    }

    pub fn says(&self, effects: Effects) -> bool {
        self.cues.iter().any(|cue| cue.effects.intersects(effects))
    }

    pub fn reaches(&self, reach: Reach) -> bool {
        self.cues.iter().any(|cue| cue.reach == reach)
    }

    /// Whether it names something, unlike a cue, a verb or a word of grammar.
    pub fn is_content(&self) -> bool {
        let neutral = Class::IGNORE | Class::AFFIRMER | Class::RELATIVE | Class::ALERT | Class::WITNESS;
        let is_plain = neutral.contains(self.class) && self.cues.iter().all(|cue| cue.reach == Reach::Step);
        is_plain || (self.has(Class::CONDITION | Class::ACT) && !self.has(Class::VERB))
    }

    pub fn opens_line(&self) -> bool {
        self.first.breaks > 0
    }

    pub fn is_stop(&self) -> bool {
        self.is(".") || self.is("!") || self.is("?")
    }
}

/// What opens an item of a list.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Bullet {
    /// The mark, or `1` for any number or letter.
    pub style: char,
    pub indent: u8,
}

impl<'a> Note<'a> {
    pub fn new(document: &'a Document, rules: &'a Rules) -> Self {
        let words = words::split(&document.text);
        let mut buffer = String::new();
        let keys: Vec<_> = words.iter().map(|word| rules.key(word, &mut buffer)).collect();
        let mut note = Self { units: Vec::with_capacity(words.len()), words, keys };

        let tokens = tlink_text::tokenize(&document.text);
        for sentence in tlink_text::sentences(&document.text, &tokens) {
            let from = note.units.last().map_or(0, |unit| unit.words.end);
            let end = tokens[sentence.end - 1].span.end;
            note.add_sentence(from..from + note.words[from..].partition_point(|word| word.span.begin < end), rules);
        }
        note.settle_sentences();
        note.settle_verbs();
        note.place_dates(document);
        note
    }

    fn add_sentence(&mut self, Range { start, end }: Range<usize>, rules: &'a Rules) {
        let mut at = start;
        while at < end {
            let first = self.words[at];
            let found = rules.longest(&self.keys[at..end], |roles| !roles.class.is_empty() || !roles.cues.is_empty());
            let (length, mut class, cues) =
                found.map_or((1, Class::NONE, &[][..]), |(length, roles)| (length, roles.class, &roles.cues));
            // These classes leave open what part of speech a word is.
            if length == 1 && (Class::WITNESS | Class::ALERT | Class::LIMIT | Class::SEEN).contains(class) {
                class |= match () {
                    () if first.is_mark() => Class::MARK,
                    () if first.text.starts_with(char::is_numeric) => Class::NUMBER,
                    () => rules.guess(&first),
                };
            }
            let opens_sentence = at == start;
            self.units.push(Unit { words: at..at + length, first, class, cues, opens_sentence, date: None });
            at += length;
        }
    }

    /// Corrects the sentences where a cue or the lack of one tells more than the layout does.
    fn settle_sentences(&mut self) {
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
                let is_answer = at > 1 && last.reaches(Reach::Answer) && self.units[at - 2].first.is_mark();
                let is_wrapped = is_next_line
                    && !last.is_stop()
                    && !last.is(":")
                    && !is_answer
                    && !self.line(at).iter().any(|unit| unit.is(":"))
                    && ((hangs && !last.reaches(Reach::Back) && !last.reaches(Reach::Answer))
                        || (self.units[start].first.starts_upper()
                            && unit.first.text.starts_with(char::is_lowercase)
                            && self.line(at).iter().any(Unit::is_stop)));
                !is_query && !is_wrapped
            } else {
                // A long line with no stop passes for a wrapped one, but wrapping does not add a capital.
                let is_new_line = unit.opens_line() && !hangs && unit.first.starts_upper() && !unit.first.is_upper();
                // In "No fever. warfarin started", a word that we know is no abbreviation.
                let follows_name = at > 1 && self.units[at - 2].has(Class::CONDITION | Class::ACT);
                is_new_line || (follows_name && last.is(".") && unit.first.is_spaced() && !unit.has(Class::OR))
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

    /// Compares the dates that have been resolved with the note's.
    fn place_dates(&mut self, document: &Document) {
        let values = |kind: &'static str| {
            let times = document.entities.iter().filter(move |entity| entity.kind == kind);
            times.filter_map(|time| Some((time.extent()?, calendar_part(time.properties.get("Value")?)?)))
        };
        let given = document.date.as_deref().and_then(calendar_part);
        let Some(today) = given.or_else(|| values("DOCTIME").next().map(|(_, value)| value)) else { return };
        for (span, date) in values("TIMEX3") {
            let precision = date.len().min(today.len());
            if let Some(word) = self.covering(span).next() {
                let unit = self.unit_of(word);
                self.units[unit].date = Some(date[..precision].cmp(&today[..precision]));
            }
        }
    }

    /// The words that share a character with the span.
    pub fn covering(&self, span: Span) -> Range<usize> {
        let first = self.words.partition_point(|word| word.span.end <= span.begin);
        let end = self.words.partition_point(|word| word.span.begin < span.end);
        first..end.min(self.units.last().map_or(0, |unit| unit.words.end))
    }

    pub fn unit_of(&self, word: usize) -> usize {
        self.units.partition_point(|unit| unit.words.end <= word)
    }

    /// The units from this one to the end of its line, or as many as anyone writes in a line with no break.
    pub fn line(&self, at: usize) -> &[Unit<'a>] {
        const LONGEST_LINE: usize = 40;
        let rest = self.units.iter().skip(at + 1).take(LONGEST_LINE).take_while(|unit| !unit.opens_line());
        &self.units[at..=at + rest.count()]
    }

    /// The bullet or number with which a line opens at this unit, and how many units it takes.
    pub fn bullet(&self, at: usize) -> Option<(Bullet, usize)> {
        let unit = self.units.get(at).filter(|unit| unit.opens_line())?;
        let is_ordinal =
            |unit: &Unit| unit.words.len() == 1 && unit.first.text.len() <= 1 + usize::from(unit.first.is_number());
        let closes = |unit: &Unit| (unit.is(".") || unit.is(")")) && !unit.first.is_spaced();
        let (style, length) = match &self.units[at..] {
            [open, number, close, ..] if open.is("(") && is_ordinal(number) && close.is(")") => ('1', 3),
            [mark, ..] if mark.first.is_mark() => {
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

/// The year, month and day of a TimeML value, as far as it gives them.
fn calendar_part(value: &str) -> Option<&str> {
    let fits = |part: &&str| part.bytes().zip(*b"0000-00-00").all(|(a, b)| a == b || (b == b'0' && a.is_ascii_digit()));
    [10, 7, 4].into_iter().filter_map(|length| value.get(..length)).find(fits)
}
