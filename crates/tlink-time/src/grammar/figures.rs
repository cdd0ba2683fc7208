//! Dates written in figures alone, and the scores, doses and amounts that look like them.

use tlink_syntax::{Gap, Role, Sense};

use super::cursor::{Cursor, Read};
use super::lengths;
use super::numbers::{self, YEARS};
use crate::DateOrder;
use crate::meaning::{Named, Year};
use crate::pattern::Pattern;

const SEPARATORS: &[&str] = &["/", "-", "."];
/// What scores and fractions are usually out of.
const SCALES: &[u32] = &[2, 3, 4, 5, 6, 10];
/// The numbers that are taken for years with a cue such as "in", and those that need none.
const CUED_YEARS: std::ops::RangeInclusive<u32> = 1900..=2099;
const BARE_YEARS: std::ops::RangeInclusive<u32> = 1940..=2039;

pub(super) fn date(c: Cursor) -> Read<Named> {
    if c.peek().sense == Sense::Masked {
        return masked(c);
    }
    // "In '98", unlike the inches of 5'10.
    if c.peek().text == "'" && !c.peek().is_glued() || c.peek().text == "'" && c.back(1).text == "(" {
        let (end, year) = numbers::year(c)
            .filter(|(end, _)| !end.peek().is_glued() || !end.peek().is(&["'", "s", "\""]) && !end.figures_go_on())?;
        return Some((end, Named::new(Pattern::Year, Some(year))));
    }
    c.peek().is_digits().then_some(())?;
    let rules: [fn(Cursor) -> Read<Named>; 6] =
        [year_first, year_last, month_and_year, month_and_short_year, |c| pair(c, false), bare_year];
    rules.iter().find_map(|rule| rule(c).filter(|(end, _)| !end.counts_something()))
}

/// A month and a day, if the numbers could be. The day may still be one that the month lacks.
fn month_day(month: u32, day: u32) -> Option<Pattern> {
    ((1..=12).contains(&month) && (1..=31).contains(&day)).then_some(Pattern::MonthDay(month as i8, day as i8))
}

/// The two numbers in the given order, or in the other if only that can be a date.
fn ordered(c: Cursor, first: u32, second: u32, year: Option<Year>) -> Option<Named> {
    let (month_first, day_first) = (month_day(first, second), month_day(second, first));
    let (chosen, other) =
        if c.attempt.order == DateOrder::DayFirst { (day_first, month_first) } else { (month_first, day_first) };
    let proves = [(month_first.is_none(), DateOrder::DayFirst), (day_first.is_none(), DateOrder::MonthFirst)]
        .into_iter()
        .find(|own| own.0)
        .map(|own| own.1);
    Some(Named {
        swapped: chosen.and(other).filter(|_| first != second),
        proves,
        ..Named::new(chosen.or(other)?, year)
    })
}

/// Whether more figures follow, other than a date that ends a range.
fn runs_on(end: Cursor, separator: &str) -> bool {
    end.joint(&[separator]).is_some_and(|next| next.peek().is_digits())
}

/// `2024-05-03` and `20240503`.
fn year_first(c: Cursor) -> Read<Named> {
    if let Some((end, packed)) = c.digits(8..=8) {
        let (year, pattern) = (packed / 10_000, month_day(packed / 100 % 100, packed % 100)?);
        // A record number has eight digits too.
        let numbered = c.before().take(3).any(|token| token.has(Role::IDENTIFIER));
        return (!numbered && BARE_YEARS.contains(&year))
            .then_some((end, Named::new(pattern, Some(Year::Full(year as i16)))));
    }
    let (rest, year) = c.digits(4..=4).and_then(|_| numbers::year(c))?;
    let separator = rest.peek().text;
    let (rest, month) = rest.joint(SEPARATORS)?.digits(1..=2)?;
    let (end, day) = rest.joint(&[separator])?.digits(1..=2)?;
    let named = Named::new(Pattern::MonthDay(month as i8, day as i8), Some(year));
    (!runs_on(end, separator) || year_first_follows(end)).then_some((end, named))
}

fn year_first_follows(end: Cursor) -> bool {
    end.next().digits(4..=4).is_some_and(|(rest, year)| YEARS.contains(&year) && rest.joint(SEPARATORS).is_some())
}

/// `3/5/24` and `21.5.2019`.
fn year_last(c: Cursor) -> Read<Named> {
    let (rest, first) = c.digits(1..=2)?;
    let separator = rest.peek().text;
    let (rest, second) = rest.joint(SEPARATORS)?.digits(1..=2)?;
    let (end, year) = numbers::year_in_figures(rest.joint(&[separator])?)?;
    let named = match year {
        Year::Full(_) => ordered(c, first, second, Some(year))
            .unwrap_or(Named::new(Pattern::MonthDay(first as i8, second as i8), Some(year))),
        Year::Short(_) if c.back(1).has(Role::MEASURE) && separator != "/" => return None,
        Year::Short(_) if c.back(1).is(&["apgar", "apgars", "scores"]) => return None,
        Year::Short(_) => ordered(c, first, second, Some(year))?,
    };
    (!runs_on(end, separator)).then_some((end, named))
}

/// `5/2019` and `2019-05`.
fn month_and_year(c: Cursor) -> Read<Named> {
    let cued = c.cued(Role::BEFORE_PERIOD) || c.cued(Role::BEFORE_DAY);
    let (end, month, year) = match c.digits(1..=2) {
        Some((rest, month)) => rest.joint(&["/", "-"])?.digits(4..=4).map(|(end, year)| (end, month, year))?,
        None => {
            let (rest, year) = c.digits(4..=4)?;
            let (end, month) = rest.joint(&["-", "/"])?.digits(2..=2)?;
            // 2010-11 may as well be two years.
            (month != (year + 1) % 100).then_some((end, month, year))?
        }
    };
    let diluted = !cued && (c.follows_measure() && month == 1 || year == 2000);
    let sound = (1..=12).contains(&month) && CUED_YEARS.contains(&year) && !diluted && !end.figures_go_on();
    sound.then(|| (end, Named::new(Pattern::Month(month as i8), Some(Year::Full(year as i16)))))
}

/// "In 5/92", where the second number can be no day.
fn month_and_short_year(c: Cursor) -> Read<Named> {
    let (rest, month) = c.digits(1..=2).filter(|own| (1..=12).contains(&own.1))?;
    let rest = rest.joint(&["/"])?;
    rest.digits(2..=2).filter(|own| own.1 > 31 || own.1 == 0)?;
    let (end, year) = numbers::year_in_figures(rest)?;
    // "In 3/45 patients" is a count.
    let is_count = end.figures_go_on()
        || end.peek_in_line().is_word()
            && (end.peek().text == "of" || end.peek().text.len() > 4 && end.peek().text.ends_with('s'));
    (c.back(1).is(&["in", "since", "until", "during"]) && !is_count)
        .then(|| (end, Named::new(Pattern::Month(month as i8), Some(year))))
}

/// `5/3`, which is a date only in the right company. After a weekday, `5.3` and `5-3` are dates too.
pub(super) fn pair(c: Cursor, after_weekday: bool) -> Read<Named> {
    let (rest, first) = c.digits(1..=2)?;
    let rest = rest.joint(if after_weekday { SEPARATORS } else { &["/"] })?;
    let (end, second) = rest.digits(1..=2)?;
    let named = ordered(c, first, second, None)?;
    if end.figures_go_on() || end.counts_something() || end.peek().is_glued() && end.peek().is_word() {
        return None;
    }
    let scored = c.follows_measure() || [end, end.next()].iter().any(|at| at.peek_in_line().has(Role::MEASURE));
    let appointed = c.back(1).is(&["for", "to"]) && (c.follows_plan(2) || c.back(2).is(&["set", "moved"]));
    let fraction = end.peek().is(&["of"]) && first < second && SCALES.contains(&second);
    let sure = after_weekday || appointed || c.back(1).has(Role::BEFORE_DAY) && !fraction;
    let padded = c.peek().text.starts_with('0') || rest.peek().text.starts_with('0');
    let heads_line = c.peek().gap >= Gap::Wrap && end.peek().is(&[":", "-"]);
    let likely = || {
        let like_score = first <= second && SCALES.contains(&second);
        let hinted = c.cued(Role::BEFORE_PERIOD) || c.follows_past_verb() || c.back(1).is(&["to", "of", "("]);
        let unlike_dose = first.max(second) > 12 && !second.is_multiple_of(5) && first != second;
        let stated = c.cued(Role::BEFORE_DAY) || c.listed_after().is_some() || padded || heads_line;
        !scored && !fraction && lengths::shorthand(c).is_none() && (stated || !like_score && (hinted || unlike_dose))
    };
    (sure || likely()).then_some((end, named))
}

fn bare_year(c: Cursor) -> Read<Named> {
    let (end, year) = c.digits(4..=4).filter(|(_, year)| CUED_YEARS.contains(year))?;
    let other_end = end.peek().has(Role::RANGE).then(|| end.next().digits(1..=9)).flatten();
    let next = end.peek_in_line();
    let amount = end.figures_go_on()
        || next.is_glued() && (next.is_word() || next.text == "/")
        || other_end.is_some_and(|(end, other)| end.counts_something() || other > 99 && !CUED_YEARS.contains(&other));
    let last = c.back(1);
    let cued = c.cued(Role::BEFORE_PERIOD) && !(last.is(&["from", "by", "around", "between"]) && c.follows_measure());
    let ends_phrase = next.text.is_empty() || next.is(&[".", ",", ";", ")", ":", "-", "and", "with"]);
    let after_name = last.is_word() && !last.is(&["at", "of", "to", "is", "was", "x", "no", "number", "than", "pager"]);
    let placed = after_name || last.is(&["", "(", "-", ","]) && !c.back(2).is_digits();
    let describes = last.is(&["a", "the", "his", "her"]) && next.is_word();
    let bare =
        BARE_YEARS.contains(&year) && year != 2000 && (ends_phrase && placed || describes) && !c.follows_measure();
    let named = Named::new(Pattern::Year, Some(Year::Full(year as i16)));
    (!amount && (cued || bare || c.listed_after().is_some())).then_some((end, named))
}

/// MIMIC's `[**2151-7-16**]`, `[**7-16**]`, `[**7-/2151**]` and `[**2151**]`, always with the month before the day.
fn masked(c: Cursor) -> Read<Named> {
    let parts = c.peek().text.split(['-', '/']).filter(|part| !part.is_empty());
    let numbers: Vec<u32> = parts.map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let full = |year: u32| (year >= 1900 && YEARS.contains(&year)).then_some(Year::Full(year as i16));
    let end = c.next();
    let named = match numbers[..] {
        [year] => Named::new(Pattern::Year, Some(full(year)?)),
        [month @ 1..=12, year @ 100..=9999] => Named::new(Pattern::Month(month as i8), Some(full(year)?)),
        // The de-identifier also took "7/10 pain" and "2-3 weeks" for dates.
        [_, _] if end.counts_something() => return None,
        [_, _] if !c.cued(Role::BEFORE_DAY) && (c.back(1).has(Role::MEASURE) || end.peek().has(Role::MEASURE)) => {
            return None;
        }
        [month, day] => Named::new(month_day(month, day)?, None),
        [year, month, day] => Named::new(month_day(month, day)?, Some(full(year)?)),
        _ => return None,
    };
    Some((end, named))
}
