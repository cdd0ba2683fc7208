//! Dates that count from the note, from the narrative or from a landmark.

use tlink_syntax::{Role, Sense, TimeUnit as Unit};

use super::cursor::{Cursor, Read, longest};
use super::{lengths, names, numbers};
use crate::calendar::{Length, Origin, Precision};
use crate::landmarks::landmark;
use crate::meaning::{Anchor, Named, Offset, When};
use crate::outlook::Outlook;
use crate::pattern::Pattern;

const DAYS_FROM_NOTE: &[(&str, i32)] = &[
    ("today", 0),
    ("yesterday", -1),
    ("yday", -1),
    ("tomorrow", 1),
    ("tmrw", 1),
    ("the day before yesterday", -2),
    ("day before yesterday", -2),
    ("the day after tomorrow", 2),
    ("day after tomorrow", 2),
];
const DIRECTIONS: &[(&str, i8)] = &[
    ("before", -1),
    ("prior", -1),
    ("earlier", -1),
    ("previously", -1),
    ("beforehand", -1),
    ("after", 1),
    ("later", 1),
    ("afterwards", 1),
    ("afterward", 1),
    ("thereafter", 1),
    ("following", 1),
    ("post", 1),
    ("from", 1),
];
/// What may follow "two days after" or "two days before" when no event does.
const CLAUSE_ENDS: &[&str] = &["", ".", ",", ";", ")", "?", "!", "and", "but", "with", "when"];

/// "Today", "last week", "the next day", "POD 2" and the like.
pub(super) fn named(c: Cursor) -> Read<When> {
    let deictic = c.row(DAYS_FROM_NOTE).map(|(end, days)| (end, When::days(Anchor::Note, days)));
    longest([deictic, period(c), within(c), adjacent_day(c), numbered_day(c), age(c)])
}

/// The anchor and the step of "this", "last", "the following" and so on, before a day, a week, a month or a year.
pub(super) fn step(c: Cursor) -> Read<(Anchor, i8)> {
    let word = c.maybe(&["the"]);
    let definite = word.at > c.at;
    let step = match word.peek().text {
        "this" if word.next().peek().text == "past" => return Some((word.next().next(), (Anchor::Note, -1))),
        "this" | "current" => (Anchor::Note, 0),
        "last" if !definite => (Anchor::Note, -1),
        "next"
            if !definite && word.next().peek().text != "day" && !matches!(word.next().peek().sense, Sense::Part(_)) =>
        {
            (Anchor::Note, 1)
        }
        "coming" => (Anchor::Note, 1),
        "previous" if !definite && word.next().peek().text != "day" => (Anchor::Note, -1),
        "that" if word.next().peek().text == "same" => return Some((word.next().next(), (Anchor::Earlier, 0))),
        "that" | "same" => (Anchor::Earlier, 0),
        "previous" | "preceding" | "prior" => (Anchor::Earlier, -1),
        "next" | "following" | "subsequent" => (Anchor::Earlier, 1),
        _ => return None,
    };
    Some((word.next(), step))
}

fn period(c: Cursor) -> Read<When> {
    let (name, (anchor, step)) = step(c)?;
    let (unit, precision) = match name.peek().text {
        // "Same-day surgery" is a kind of surgery, and "the last day" has no anchor.
        "day" if matches!(anchor, Anchor::Earlier) && numbers::whole(name.next()).is_none() => {
            (Unit::Day, Precision::Day)
        }
        "week" | "wk" => (Unit::Week, Precision::Week),
        "month" | "mo" => (Unit::Month, Precision::Month),
        "year" | "yr" => (Unit::Year, Precision::Year),
        _ => return None,
    };
    let sign = if step < 0 { -1 } else { 1 };
    Some((name.next(), When::Offset(Offset { anchor, sign, length: Length::of(step.abs(), unit), precision })))
}

/// "Tuesday of next week", "next week Monday", "the 15th of next month", "May last year" and "that December".
fn within(c: Cursor) -> Read<When> {
    let precision = |when: &When| if let When::Offset(offset) = when { Some(offset.precision) } else { None };
    let weekday = |c: Cursor| match c.peek().sense {
        Sense::Weekday(weekday) if !c.peek().is(&["sat", "sun"]) => Some(Pattern::Weekday(weekday)),
        _ => None,
    };
    if let Some((rest, outer)) = period(c) {
        let name = rest.maybe(&["on", ",", "-"]);
        let pattern = weekday(name).filter(|_| precision(&outer) == Some(Precision::Week))?;
        return Some((name.next(), When::Within(pattern, Box::new(outer))));
    }
    // "The following Tuesday" is in the following week.
    let word = c.maybe(&["the"]);
    if let Some(name) = word.any(&["following", "previous", "preceding"])
        && let Some(pattern) = weekday(name)
    {
        let anchor = if word.at > c.at { Anchor::Earlier } else { Anchor::Note };
        let sign = if word.peek().text == "following" { 1 } else { -1 };
        let week = When::offset(anchor, sign, Length::of(1, Unit::Week));
        return Some((name.next(), When::Within(pattern, Box::new(week))));
    }
    if let Some(pattern) = weekday(c)
        && let Some((rest, (length, _))) = lengths::length(c.next())
        && length.smallest_unit() == Unit::Week
    {
        return directed(rest, length).map(|(end, week)| (end, When::Within(pattern, Box::new(week))));
    }
    if let Some(name) = c.any(&["that"]) {
        let pattern = match name.peek().sense {
            _ if name.peek().has(Role::AMBIGUOUS) => return None,
            Sense::Month(month) => Pattern::Month(month),
            Sense::Season(season) => Pattern::Season(season),
            _ => return None,
        };
        let year = When::offset(Anchor::Earlier, 1, Length::of(0, Unit::Year));
        return Some((name.next(), When::Within(pattern, Box::new(year))));
    }
    let day = numbers::ordinal(c.maybe(&["the"])).filter(|&(_, day)| day <= 31);
    let day = day.map(|(end, day)| (end.maybe(&["day"]), Named::new(Pattern::DayOfMonth(day as i8), None)));
    let (rest, inner) =
        longest([names::date(c), day]).filter(|(_, named)| named.year.is_none() && named.occurrence.is_none())?;
    let (end, outer) = period(rest.maybe(&["of"]))?;
    let needed = match inner.pattern {
        Pattern::Weekday(_) | Pattern::Weekend => Precision::Week,
        Pattern::DayOfMonth(_) => Precision::Month,
        _ => Precision::Year,
    };
    (precision(&outer) == Some(needed)).then(|| (end, When::Within(inner.pattern, Box::new(outer))))
}

/// The landmark named next, as in "(before) his admission".
pub(super) fn landmark_next(c: Cursor) -> Read<Origin> {
    let name = c.maybe(&["the", "his", "her", "their", "this"]).maybe(&["hospital", "being"]);
    if name.peek().is(&["op", "presentation"]) {
        return Some((name.next(), if name.peek().text == "op" { Origin::Surgery } else { Origin::Admission }));
    }
    Some((name.next(), landmark(name.peek()).filter(|&landmark| landmark != Origin::Start)?))
}

/// "The day of admission", "the day before surgery" and "the day after".
fn adjacent_day(c: Cursor) -> Read<When> {
    let rest = c.maybe(&["the"]).any(&["day"])?;
    if let Some(of) = rest.any(&["of"]) {
        return landmark_next(of).map(|(end, landmark)| (end, When::days(Anchor::Landmark(landmark), 0)));
    }
    directed(rest, Length::of(1, Unit::Day)).filter(|(end, _)| c.peek().text == "the" && end.at > rest.at)
}

/// "Postoperative", however it is spelt.
fn after_surgery(c: Cursor) -> Option<Cursor> {
    let joined = c.any(&["postop", "postoperative", "postoperatively", "postsurgical"]);
    joined.or_else(|| c.any(&["post"])?.maybe(&["-"]).any(&["op", "operative", "operatively", "surgical"]))
}

/// "POD#2", "hospital day 3", "day 5" and "the second postoperative day".
fn numbered_day(c: Cursor) -> Read<When> {
    let kind = |c| match after_surgery(c) {
        Some(rest) => (rest, Some(Origin::Surgery)),
        None => c.any(&["hospital"]).map_or((c, None), |rest| (rest, Some(Origin::Admission))),
    };
    let number = |c: Cursor<'_>| {
        let (end, number) = numbers::whole(c.maybe(&["#", "-", "+"]))?;
        (!end.figures_go_on() && !end.counts_something() && number < 1000).then_some((end.at, number))
    };
    let ((at, number), stated) = if let Some(rest) = c.any(&["pod"]) {
        (number(rest)?, Some(Origin::Surgery))
    } else if let Some(rest) =
        c.any(&["hd"]).filter(|rest| rest.peek().text == "#" || rest.peek().is_glued() && rest.peek().is_digits())
    {
        (number(rest)?, Some(Origin::Admission))
    } else if let Some((rest, number)) = numbers::ordinal(c.maybe(&["the"])) {
        let (rest, stated) = kind(rest);
        ((rest.any(&["day"])?.at, number), stated)
    } else {
        let (rest, stated) = kind(c);
        let rate = c.back(1).is(&["a", "per", "/", "each", "every"]) || rest.next().peek().text == "-";
        (number(rest.any(&["day"]).filter(|_| stated.is_some() || !rate)?)?, stated)
    };
    let end = Cursor { at, ..c };
    let (end, stated) =
        after_surgery(end).filter(|_| stated.is_none()).map_or((end, stated), |end| (end, Some(Origin::Surgery)));
    let linked = end.any(&["of", "after", "post", "following"]);
    let landmark = stated.or_else(|| Some(landmark_next(linked?)?.1));
    let in_cycle = c.before().take(3).any(|token| token.text == "cycle");
    let anchor = match landmark {
        Some(landmark) => Anchor::Landmark(landmark),
        None if linked.is_some() || in_cycle => Anchor::Unknown,
        None => Anchor::Landmark(Origin::Start),
    };
    // The day of an operation is day 0, and the day of admission is day 1.
    let from_zero =
        landmark == Some(Origin::Surgery) || linked.is_some() && stated.is_none() && end.peek().text != "of";
    Some((end, When::days(anchor, number.saturating_sub(u32::from(!from_zero)) as i32)))
}

/// What makes a date of the length that ends at `c`: "ago", "later", "before admission", "from Tuesday".
pub(super) fn directed(c: Cursor, length: Length) -> Read<When> {
    let offset = |end, anchor, sign| Some((end, When::offset(anchor, sign, length)));
    let back = c.any(&["back"]).filter(|end| end.peek().text != "pain");
    if let Some(end) = c.any(&["ago"]).or(back) {
        return offset(end, Anchor::Note, -1);
    }
    if let Some(end) = c.phrase("from now").or_else(|| c.any(&["hence"])) {
        return offset(end, Anchor::Note, 1);
    }
    if let Some(end) = c.any(&["pta"]) {
        return offset(end, Anchor::Landmark(Origin::Admission), -1);
    }
    if let Some(end) = after_surgery(c) {
        return offset(end, Anchor::Landmark(Origin::Surgery), 1);
    }
    let (end, sign) = c.row(DIRECTIONS)?;
    if !c.peek().is(&["before", "prior", "after", "following", "post", "from"]) {
        // In "30 minutes later today" the length is not a distance.
        return offset(end, Anchor::Earlier, sign).filter(|_| !end.peek().is(&["today", "this", "tonight"]));
    }
    let object = end.maybe(&["to", "-"]);
    let deictic = object.row(DAYS_FROM_NOTE).map(|(end, days)| (end, When::days(Anchor::Note, days)));
    let stated = deictic.or_else(|| names::date(object).map(|(end, named)| (end, When::Named(named))));
    if let Some((end, when)) = stated.filter(|(_, when)| when.is_day() && length.is_whole_days()) {
        // In "for 5 days from 3 May" the date is where the length starts.
        let lasts = c.attempt.tokens[..c.attempt.start].last().is_some_and(|token| token.is(&["for", "x"]));
        return offset(end, Anchor::Stated(Box::new(when)), sign).filter(|_| !lasts);
    }
    match landmark_next(object) {
        _ if c.peek().text == "from" => None,
        // The landmark stays outside, since it is an event in its own right.
        Some((_, landmark)) => offset(end, Anchor::Landmark(landmark), sign),
        None if end.peek().is(CLAUSE_ENDS) => offset(end, Anchor::Earlier, sign),
        None => match end.any(&["that", "this"]).filter(|end| end.peek().is(CLAUSE_ENDS)) {
            Some(end) => offset(end, Anchor::Earlier, sign),
            // If nothing dates what is named, this is only a length, so the direction stays outside.
            None => offset(c, Anchor::Mention(object.at), sign),
        },
    }
}

/// "(At) age 12", "(at) the age of 12", "(at) 3 months of age" and "(when she was) 12 years old".
fn age(c: Cursor) -> Read<When> {
    let is_placed =
        c.back(1).is(&["at", "since", "until", "by", "from"]) || c.back(1).text == "was" && c.back(3).text == "when";
    (is_placed
        || c.peek().text == "aged"
            && c.back(1).is_word()
            && !c.back(1).has(Role::AGED)
            && !c.back(1).is(&["patient", "pt", "child"]))
    .then_some(())?;
    let (end, length) = match c.maybe(&["the"]).any(&["age", "aged"]).map(|rest| rest.maybe(&["of"])) {
        Some(rest) => lengths::any_length(rest).map(|(end, own)| (end, own.0)).or_else(|| {
            let (end, years) = numbers::whole(rest).filter(|(end, years)| *years < 110 && !end.figures_go_on())?;
            Some((end, Length::of(years, Unit::Year)))
        })?,
        None => lengths::any_length(c)
            .and_then(|(end, own)| Some((end.phrase("of age").or_else(|| end.any(&["old"]))?, own.0)))?,
    };
    Some((end, When::offset(Anchor::Birth, 1, length)))
}

/// "After six months", where a story moves on by so much, and whether the length is rough.
pub(super) fn elapsed(c: Cursor) -> Read<(When, bool)> {
    let rest = c.any(&["after"])?;
    let hedged = rest.row(lengths::HEDGES).map(|(rest, _)| rest);
    let (end, (length, ranged)) = lengths::length(hedged.unwrap_or(rest))?;
    let is_course = end.peek().text == "of" && !c.back(1).text.is_empty()
        || end.peek().is_glued() && end.peek().is_word()
        || end.peek().has(Role::HISTORY);
    let is_told = Outlook::at(c.attempt.analysis, c.at) == Some(Outlook::Past) && length.is_whole_days();
    (is_told && !is_course && !end.peek().has(Role::OFFSET))
        .then(|| (end, (When::offset(Anchor::Earlier, 1, length), ranged || hedged.is_some())))
}

/// "In two weeks", unless it is how long something took, and whether the length is rough.
pub(super) fn ahead(c: Cursor) -> Read<(When, bool)> {
    let rest = c.any(&["in"])?;
    let hedged = rest.row(lengths::HEDGES).map(|(rest, _)| rest);
    let (end, (length, ranged)) = lengths::length(hedged.unwrap_or(rest))?;
    let rate = c.back(1).has(Role::QUANTITY) && !c.back(1).is(&["mg", "dose"])
        || c.back(1).is(&["episodes", "twice", "once", "time"]);
    let not_yet = match Outlook::at(c.attempt.analysis, c.at) {
        None => length.smallest_unit() >= Unit::Hour,
        Some(outlook) => outlook != Outlook::Past,
    };
    let denied = c.before().take(6).any(|token| token.is(&["not", "no", "t"]));
    let unbound = directed(end, length).is_none_or(|(rest, _)| rest.at == end.at) && end.peek().text != "of";
    let end = end.maybe(&["'"]).maybe(&["s"]).any(&["time"]).unwrap_or(end);
    (not_yet && !rate && !denied && unbound)
        .then(|| (end, (When::offset(Anchor::Note, 1, length), ranged || hedged.is_some())))
}

pub(super) fn openings() -> Vec<&'static str> {
    DAYS_FROM_NOTE.iter().map(|row| row.0).collect()
}
