//! The patient's birth, from which "at age 12" counts.

use jiff::ToSpan;
use jiff::civil::Date;
use tlink_document::clinical::Section;
use tlink_syntax::{Analysis, Class, Role, Sense, TimeUnit};

use crate::calendar::{Length, Period, Precision, days_between};
use crate::meaning::Expression;

/// The day of birth, or the middle of the year in which it lies.
#[derive(Clone, Copy)]
pub(crate) struct Birth {
    day: Date,
    is_exact: bool,
}

impl Birth {
    /// From a date of birth, or else from the first age that the note gives, as in "a 54-year-old".
    pub fn find(analysis: &Analysis, expressions: &[Expression], today: Option<Date>) -> Option<Self> {
        let period = |own: &Expression| {
            let named = own.meaning.named()?;
            named.pattern.in_year(named.year?.full(today.map_or(2039, Date::year)))
        };
        let is_birth = |own: &&Expression| {
            analysis.preceding(own.tokens.start).take(3).any(|token| token.has(Role::BIRTH))
                && !is_anothers(analysis, own.tokens.start)
        };
        if let Some(born) = expressions.iter().filter(is_birth).find_map(period) {
            return Some(Self {
                day: born.first_day().saturating_add((days_between(born.first_day(), born.last_day()) / 2).days()),
                is_exact: born.as_day().is_some(),
            });
        }
        let tokens = &analysis.tokens;
        let (at, years) = tokens.iter().enumerate().find_map(|(at, token)| {
            let Sense::Digits(years @ 1..110) = token.sense else { return None };
            let mut rest = tokens[at + 1..].iter().filter(|token| !token.is(&["-", "/", "."])).take(2);
            let (unit, next) = (rest.next()?, rest.next());
            let is_years = unit.sense == Sense::Unit(1, TimeUnit::Year)
                && next.is_some_and(|next| next.has(Role::AGED) || next.text == "o");
            let is_past = analysis.preceding(at).take(3).any(|token| token.is(&["when", "at"]));
            (!is_past && (is_years || unit.is(&["yo", "yom", "yof"]))).then_some((at, i64::from(years)))
        })?;
        // A case report gives the age at the date in the same sentence.
        let beside =
            expressions.iter().filter(|own| tokens[own.tokens.start].sentence == tokens[at].sentence).find_map(period);
        let then = today.or(beside.map(Period::first_day))?;
        Some(Self { day: then.checked_sub((12 * years + 6).months()).ok()?, is_exact: false })
    }

    /// The year in which most of that age falls, or for a baby the month or the day.
    pub fn at_age(self, age: Length) -> Option<Period> {
        let day = age.shift(self.day, 1)?;
        match age.smallest_unit() {
            TimeUnit::Year => Some(Period::new(day.checked_add(6.months()).ok()?, Precision::Year)),
            _ if !self.is_exact => Some(Period::new(day, Precision::Year)),
            TimeUnit::Month => Some(Period::new(day, Precision::Month)),
            _ => Some(day.into()),
        }
    }
}

/// Whether a relative is named before this token, in its sentence or by its heading.
pub(crate) fn is_anothers(analysis: &Analysis, token: usize) -> bool {
    let is_relative =
        |token: &tlink_syntax::Token| analysis.units[analysis.unit_of(token.word)].has(Class::RELATIVE | Class::DEATH);
    analysis.section_at(analysis.tokens[token].word) == Section::FamilyHistory
        || analysis.preceding(token).take(tlink_syntax::FARTHEST).any(is_relative)
}
