//! Lengths of time, and the ages that look like them.

use tlink_syntax::{Case, Role, Sense, TimeUnit as Unit};

use super::cursor::{Cursor, Read};
use super::numbers;
use crate::calendar::Length;
use crate::{DateOrder, Modifier};

/// British shorthand gives the unit by how many of it make the next: 3/52 is three weeks.
const DENOMINATORS: &[(&str, Unit)] = &[("52", Unit::Week), ("12", Unit::Month), ("7", Unit::Day), ("24", Unit::Hour)];
/// Words after which "a day" or "3/7" can only be a length.
const AFTER_LENGTH: &[&str] = &["ago", "later", "earlier", "history", "hx", "previously"];
pub(super) const HEDGES: &[(&str, Modifier)] = &[
    ("about", Modifier::Approx),
    ("around", Modifier::Approx),
    ("approximately", Modifier::Approx),
    ("approx .", Modifier::Approx),
    ("approx", Modifier::Approx),
    ("roughly", Modifier::Approx),
    ("nearly", Modifier::Approx),
    ("almost", Modifier::Approx),
    ("~", Modifier::Approx),
    ("more than", Modifier::MoreThan),
    ("less than", Modifier::LessThan),
];

/// A length, and whether it is the middle of a range.
pub(super) fn length(c: Cursor) -> Read<(Length, bool)> {
    if let Some((end, length)) = shorthand(c) {
        return Some((end, (length, false)));
    }
    let (end, found) = any_length(c)?;
    (!is_age(c, end)).then_some((end, found))
}

/// The same, even if it is an age.
pub(super) fn any_length(c: Cursor) -> Read<(Length, bool)> {
    let (mut end, (amount, unit, ranged)) = term(c)?;
    let (mut length, mut before_comma) = (Length::new(amount, unit), None);
    while let Some((next, (amount @ Some(_), unit, false))) = term(end.maybe(&[","]).maybe(&["and", "&"]))
        && unit < length.smallest_unit()
        // "For 3 months and 2 days ago it worsened" has two expressions.
        && !(c.back(1).text == "for" && next.peek().text == "ago")
        && (length.smallest_unit() >= Unit::Day) == (unit >= Unit::Day)
        && let Some(longer) = length.and(amount, unit)
    {
        before_comma = before_comma.or((end.peek().text == ",").then_some((end, length)));
        (end, length) = (next, longer);
    }
    // A comma joins two lengths only in "2 years, 3 months ago" and the like.
    let (end, length) = before_comma
        .filter(|_| !end.peek().has(Role::OFFSET) && !end.peek().is(&["previously", "back", "from"]))
        .unwrap_or((end, length));
    Some((end, (length, ranged)))
}

/// A unit after a number, where "second" and "night" are units too.
pub(super) fn unit(c: Cursor) -> Read<(u8, Unit)> {
    match c.peek().sense {
        Sense::Unit(multiple, unit) => Some((c.next(), (multiple, unit))),
        Sense::Part("NI") => Some((c.next(), (1, Unit::Day))),
        Sense::Ordinal(2) => Some((c.next(), (1, Unit::Second))),
        _ => None,
    }
}

/// One amount with its unit.
fn term(c: Cursor) -> Read<(Option<f64>, Unit, bool)> {
    let article = c.any(&["a", "an", "another"]);
    let counted = article.unwrap_or(c);
    let (rest, amount, ranged) = if counted.peek().has(Role::VAGUE) {
        (counted.next(), None, false)
    } else if let Some(rest) = counted.any(&["couple"]) {
        (rest.maybe(&["of"]), Some(2.0), true)
    } else if let Some((rest, (amount, ranged))) = numbers::amount_or_range(c) {
        (rest, Some(amount), ranged)
    } else if let Some(rest) = article {
        (rest, Some(1.0), false)
    } else {
        // A bare plural: "for years", "months later".
        (c.peek().text.len() > 3 && c.peek().text.ends_with('s')).then_some((c, None, false))?
    };
    let name =
        if rest.at > c.at { rest.maybe(&["-"]).maybe(&["more", "further", "consecutive", "full"]) } else { rest };
    let (end, (multiple, unit)) = unit(name)?;
    let (word, next) = (name.peek(), end.peek());
    let framed = c.cued(Role::BEFORE_LENGTH) || next.is(AFTER_LENGTH);
    let sure = if word.text.len() == 1 {
        // 3D is a picture, "13.5 H" a high result, and "2 w/" means "with".
        let lower = word.case == Case::Lower && (word.is_glued() && word.text != "w" || word.text == "h");
        c.peek().is_digits()
            && (framed || lower)
            && end.joint(&["/", "&", ".", "-"]).is_none()
            && !(next.is_glued() && next.is_digits())
    } else if word.text == "hr" && next.is_digits() && word.case == Case::Upper {
        // A heart rate.
        false
    } else if rest.at == c.at {
        framed && !c.back(1).is(&["in", "after", "last", "next", "past"])
            || c.back(1).is(&["last", "past"]) && c.back(2).text == "the"
    } else if article.is_some_and(|article| article.at == rest.at) {
        // "Two packs a day" is a rate, and "a second opinion" no time at all.
        let leads = next.is(&["before", "after", "prior", "of", "from", "and"])
            && !c.back(1).has(Role::QUANTITY)
            && c.back(1).text != "cigarettes";
        word.text != "second"
            && (framed
                || multiple == 2 && !c.back(1).has(Role::QUANTITY)
                || leads && unit > Unit::Day
                || c.peek().text == "another"
                || c.back(1).text.is_empty())
    } else {
        word.text != "second" || name.at > rest.at || amount == Some(1.0)
    };
    sure.then_some(())?;
    let fraction = numbers::added_fraction(end).filter(|(after, _)| next.text == "and" && self::unit(*after).is_none());
    let (end, extra) = fraction.unwrap_or((end, 0.0));
    let amount = amount.map(|amount| (amount + extra) * f64::from(multiple));
    Some(match (amount, unit) {
        (Some(hours), Unit::Hour) if hours < 1.0 => (end, (Some(hours * 60.0), Unit::Minute, ranged)),
        _ => (end, (amount, unit, ranged)),
    })
}

/// Whether the length from `c` to `end` is the age of a person or a pregnancy.
fn is_age(c: Cursor, end: Cursor) -> bool {
    let next = end.maybe_glued(&["'"]).maybe(&["-"]);
    let of = next
        .any(&["of"])
        .is_some_and(|rest| rest.peek().is(&["age", "gestation", "pregnancy", "amenorrhea", "amenorrhoea"]));
    let mut before = c.before().take(3).filter(|token| !token.is(&["of", ":", "was", "is", "about"]));
    let stop = end.any(&["."]).is_some_and(|rest| rest.peek().text == "old");
    let abbreviated = end.peek_in_line().is(&["m", "f", "o"]) && end.back(1).is(&["y", "yr", "yrs", "year"]);
    next.peek().has(Role::AGED)
        || of
        || stop
        || abbreviated
        || before.next().is_some_and(|token| token.is(&["age", "aged", "ages", "ga", "ega"]))
}

/// `3/52`, and `2/7` or `6/12` where a length is expected.
pub(super) fn shorthand(c: Cursor) -> Read<Length> {
    let (rest, number) = c.digits(1..=2)?;
    let (end, unit) = rest.joint(&["/"])?.row(DENOMINATORS)?;
    if number == 0 || c.peek().text.starts_with('0') || end.figures_go_on() || end.counts_something() {
        return None;
    }
    let followed = end.peek().is(AFTER_LENGTH) || end.peek().text == "of" && !end.next().peek().is(&["the", "them"]);
    let preceded = c.back(1).has(Role::BEFORE_LENGTH) && !c.follows_plan(2) || c.back(1).is(&["in", "x"]);
    let british = c.attempt.order == DateOrder::DayFirst;
    let sure = match unit {
        Unit::Week => {
            followed || preceded || number <= 52 && !c.back(1).has(Role::BEFORE_DAY) && !c.back(1).is(&["bp"])
        }
        Unit::Day if number == 24 => false,
        _ if c.back(1).has(Role::BEFORE_DAY) => false,
        _ => followed || preceded && (british || !c.back(1).is(&["after", "around"])) && !end.peek().has(Role::MEASURE),
    };
    sure.then(|| (end, Length::of(number, unit)))
}

/// A length with the words that frame it: "the past six weeks", "a further two days", "the last year", "all day".
pub(super) fn framed(c: Cursor) -> Read<(Length, bool)> {
    let single = |c| unit(c).filter(|_| matches!(c.peek().sense, Sense::Unit(..)) && c.peek().text.len() > 1);
    if let Some((end, (multiple, unit))) = c.any(&["all"]).and_then(single) {
        return (!end.back(1).text.ends_with('s')).then(|| (end, (Length::of(multiple, unit), false)));
    }
    let frame = c.maybe(&["the", "a", "these"]);
    let rest =
        frame.any(&["past", "last", "previous", "preceding", "next", "following", "coming", "first", "further"])?;
    length(rest).or_else(|| {
        let (end, (multiple, unit)) = single(rest)?;
        let spans = c.back(1).is(&["for", "over", "in", "within", "during", "throughout"]) && frame.at > c.at;
        let alone = frame.peek().text == "past" || spans && end.peek().text != "of";
        alone.then(|| (end, (Length::of(multiple, unit), false)))
    })
}
