//! The date that a note's own head gives it.

use jiff::civil::Date;
use tlink_syntax::{Analysis, Gap, Role, Token};

use crate::meaning::Expression;

/// The tokens of a note in which its head lies.
const HEAD: usize = 300;
/// With no date to go by, a year of two digits is no later than this.
const LATEST_YEAR: i16 = 2039;

/// The day that is labelled as that of the visit, or else of the discharge, or else only as "Date".
pub(crate) fn find(analysis: &Analysis, expressions: &[Expression], near: Option<Date>) -> Option<Date> {
    let head = expressions.iter().take_while(|own| own.tokens.start < HEAD);
    let labelled = head.filter_map(|own| {
        let named = own.meaning.named()?;
        let day =
            named.pattern.in_year(named.year?.full(near.map_or(LATEST_YEAR, |near| near.year() + 1)))?.as_day()?;
        Some((rank(&analysis.tokens[..own.tokens.start])?, day))
    });
    labelled.min_by_key(|&(rank, _)| rank).map(|(_, day)| day)
}

/// How surely the label that ends these tokens is the note's date. The lower is the surer.
fn rank(tokens: &[Token]) -> Option<u8> {
    let has_colon = tokens.last()?.is(&[":", "-", "="]);
    let tokens = &tokens[..tokens.len() - usize::from(has_colon)];
    let is_label = |token: &&Token| {
        token.has(Role::VISIT | Role::DISCHARGE)
            || token.is(&["date", "dated", "of", "on", "/", "&", "and", "time", "the", "this"])
    };
    let mut start = tokens.len() - tokens.iter().rev().take(6).take_while(is_label).count();
    start += tokens[start..].iter().rposition(|token| token.gap >= Gap::Wrap).unwrap_or(0);
    let (label, before) = (&tokens[start..], tokens[..start].last());
    let has = |roles| label.iter().any(|token| token.has(roles));
    let names_date = label.iter().any(|token| token.is(&["date", "dos"]));
    // "Next visit date", "Last exam date" and "Birth date" are other days.
    let stands_alone = label.first()?.gap >= Gap::Wrap || before.is_none_or(|before| !before.is_word());
    let is_other = !stands_alone
        && before.is_some_and(|before| {
            before.has(Role::AHEAD | Role::HISTORY | Role::RECENT | Role::BIRTH | Role::ADMISSION)
                || before.is(&["up", "first", "initial", "planned", "expected", "anticipated", "estimated"])
        });
    match () {
        () if is_other || !(has_colon || names_date) => None,
        () if has(Role::VISIT) && (names_date || stands_alone && label[0].is(&["seen", "visit", "encounter"])) => {
            Some(0)
        }
        () if has(Role::DISCHARGE) => Some(1),
        () => (names_date && stands_alone).then_some(2),
    }
}
