//! Dates that name a month, a weekday, a season or a holiday.

use jiff::civil::Weekday;

use tlink_syntax::{Case, Role, Sense};

use super::cursor::{Cursor, Read, longest};
use super::{figures, numbers};
use crate::meaning::{Named, When, Year};
use crate::pattern::{Occurrence, Pattern};

const JOINTS: &[&str] = &["-", "/", "."];
const POINTERS: &[(&str, Occurrence)] = &[
    ("this past", Occurrence::Last),
    ("this last", Occurrence::Last),
    ("this coming", Occurrence::Coming),
    ("this upcoming", Occurrence::Coming),
    ("this", Occurrence::This),
    ("last", Occurrence::Last),
    ("past", Occurrence::Last),
    ("next", Occurrence::Next),
    ("coming", Occurrence::Coming),
    ("upcoming", Occurrence::Coming),
];
const HOLIDAYS: &[(&str, Pattern)] = &[
    ("christmas eve", Pattern::MonthDay(12, 24)),
    ("christmas day", Pattern::MonthDay(12, 25)),
    ("christmas", Pattern::MonthDay(12, 25)),
    ("xmas", Pattern::MonthDay(12, 25)),
    ("boxing day", Pattern::MonthDay(12, 26)),
    ("new year ' s eve", Pattern::MonthDay(12, 31)),
    ("new year ' s day", Pattern::MonthDay(1, 1)),
    ("new year", Pattern::MonthDay(1, 1)),
    ("halloween", Pattern::MonthDay(10, 31)),
    ("memorial day", Pattern::NthWeekday(5, -1, Weekday::Monday)),
    ("labor day", Pattern::NthWeekday(9, 1, Weekday::Monday)),
    ("thanksgiving", Pattern::NthWeekday(11, 4, Weekday::Thursday)),
    ("easter sunday", Pattern::Easter),
    ("easter", Pattern::Easter),
];
/// What follows "may", "sun" or "Christmas" when it is not a time.
const OTHER_USES: &[&str] = &[
    "be",
    "have",
    "not",
    "also",
    "need",
    "require",
    "cause",
    "represent",
    "reflect",
    "benefit",
    "exposure",
    "exposed",
    "disease",
    "factor",
    "tree",
];
/// What may follow "the 3rd" when it is a day and not a rib.
const AFTER_DAY: &[&str] = &[
    "", ".", ",", ";", ":", ")", "-", "?", "!", "he", "she", "they", "we", "i", "it", "the", "at", "with", "for",
    "when", "but", "after", "because", "patient",
];

/// Any date by name or in figures, with a weekday or a word such as "last" before it.
pub(super) fn date(c: Cursor) -> Read<Named> {
    let Some((rest, occurrence)) = c.row(POINTERS) else { return unpointed(c, false) };
    // "Her last fall" was a fall, and "last 3/7" is a length.
    let owned = c.back(1).is(&["her", "his", "their", "the", "my", "s"]) && rest.peek().has(Role::AMBIGUOUS);
    let (end, named) = unpointed(rest, true).filter(|(_, named)| !owned && named.year.is_none())?;
    (!rest.peek().is_digits()).then_some((end, Named { occurrence: Some(occurrence), ..named }))
}

fn unpointed(c: Cursor, is_pointed: bool) -> Read<Named> {
    longest([
        weekday(c, is_pointed),
        calendar(c),
        figures::date(c),
        month_alone(c, is_pointed),
        yearly(c, is_pointed),
        day_alone(c),
    ])
}

/// A name, with the full stop of an abbreviation if a number follows it.
fn abbreviated(c: Cursor) -> Cursor {
    let stop = c.next().maybe_glued(&["."]);
    if c.peek().text.len() <= 4 && c.peek().text != "may" && stop.peek().is_digits() { stop } else { c.next() }
}

fn month(c: Cursor) -> Read<i8> {
    let Sense::Month(month) = c.peek().sense else { return None };
    Some((abbreviated(c), month))
}

/// The number of a day. Up to 39 it is a slip of the pen, which makes a date with no value.
fn day(c: Cursor) -> Read<i8> {
    let (end, day) = numbers::ordinal(c).or_else(|| numbers::whole(c).filter(|_| c.digits(3..=9).is_none()))?;
    (1..=39).contains(&day).then_some((end, day as i8))
}

/// The year that may follow a month or a day.
fn with_year(c: Cursor, pattern: Pattern) -> (Cursor, Named) {
    let joined = c.joint(JOINTS).and_then(numbers::year_in_figures);
    let spaced = || {
        let short = || numbers::year_in_figures(c.any(&["of"])?).filter(|(end, _)| end.peek().is(AFTER_DAY));
        numbers::year(c.maybe(&[","]).maybe(&["of", "in"]).maybe(&["the"]).maybe(&["year"])).or_else(short)
    };
    match joined.or_else(spaced).filter(|(end, _)| !end.counts_something() && !is_decimal(*end)) {
        Some((end, year)) => (end, Named::new(pattern, Some(year))),
        None => (c, Named::new(pattern, None)),
    }
}

fn is_decimal(end: Cursor) -> bool {
    end.joint(&["."]).is_some_and(|next| next.peek().is_digits())
}

/// A date with the name of a month and a day or a year.
fn calendar(c: Cursor) -> Read<Named> {
    longest([month_first(c), day_first(c), year_first(c), range_start(c), range_end(c)])
}

/// "May 3rd, 2024", "Sep-23-2020" and "May 2024".
fn month_first(c: Cursor) -> Read<Named> {
    let (rest, month) = month(c)?;
    let number = rest.joint(JOINTS).unwrap_or(rest).maybe(&["the"]);
    let number = number.any(&[","]).filter(|&next| numbers::ordinal(next).is_some()).unwrap_or(number);
    let dated =
        day(number).filter(|(end, _)| !end.counts_something() || end.peek().text == "dose").and_then(|(end, day)| {
            // In "May 3-15" the second number is a day.
            let ranged =
                !number.peek().is_glued() && end.joint(&["-"]).is_some_and(|next| next.digits(1..=2).is_some());
            let pattern = Pattern::MonthDay(month, day);
            let (end, named) = if ranged { (end, Named::new(pattern, None)) } else { with_year(end, pattern) };
            let plain = named.year.is_some() || numbers::ordinal(number).is_some() && number.peek().is_digits();
            (named.year.is_some() || !end.figures_go_on()).then_some(())?;
            (plain || is_month(c, c, end) && (day <= 31 || number.peek().is_word())).then_some((end, named))
        });
    dated.or_else(|| Some(with_year(rest, Pattern::Month(month))).filter(|(_, named)| named.year.is_some()))
}

/// "3rd of May", "03-May-2024" and "3MAY24".
fn day_first(c: Cursor) -> Read<Named> {
    let number = c.maybe(&["the"]);
    let (rest, day) = day(number)?;
    let name = rest.joint(JOINTS).unwrap_or(rest.maybe(&["day"]).maybe(&["of"]));
    let (rest, month) = month(name)?;
    let pattern = Pattern::MonthDay(month, day);
    let packed = name.glued().and(rest.glued()).and_then(numbers::year_in_figures);
    let (end, named) =
        packed.map_or_else(|| with_year(rest, pattern), |(end, year)| (end, Named::new(pattern, Some(year))));
    let end = if named.year.is_some() { end } else { name.next() };
    // In "cycle 2 May 5" the first number is not the day.
    let stolen = named.year.is_none() && month_first(name).is_some() && !c.cued(Role::BEFORE_DAY);
    let plain = named.year.is_some() || numbers::ordinal(number).is_some() && number.peek().is_digits();
    (!stolen && (plain || day <= 31 && is_month(c, name, end))).then_some((end, named))
}

/// "2019-Aug-01".
fn year_first(c: Cursor) -> Read<Named> {
    let (rest, year) = c.digits(4..=4).and_then(|_| numbers::year(c))?;
    let (rest, month) = month(rest.joint(JOINTS)?)?;
    let (end, day) = day(rest.joint(JOINTS)?)?;
    Some((end, Named::new(Pattern::MonthDay(month, day), Some(year))))
}

/// Whether the word at `name`, beside a day in the expression from `c` to `end`, is a month.
fn is_month(c: Cursor, name: Cursor, end: Cursor) -> bool {
    let word = name.peek();
    let cued = c.cued(Role::BEFORE_DAY) || c.cued(Role::BEFORE_PERIOD) || c.back(1).has(Role::RANGE);
    let verb = word.text == "may" && (end.peek_in_line().is_word() || c.peek().is_word() && c.next().peek().is_word());
    let doubtful = verb || word.is(&["dec", "mar"]) && word.case == Case::Lower && !name.next().peek().is_glued();
    word.case == Case::Title || !doubtful || (cued || c.listed_after().is_some()) && !end.peek().is(OTHER_USES)
}

/// The "3" of "3 to 5 May".
fn range_start(c: Cursor) -> Read<Named> {
    let (end, first) = day(c.maybe(&["the"]))?;
    let joined = end.peek().has(Role::RANGE) || end.peek().is(&["and", "or"]) && !c.follows_measure();
    let (_, last) = joined.then(|| day_first(end.next()))??;
    let Pattern::MonthDay(month, day) = last.pattern else { return None };
    (first < day).then_some((end, Named::new(Pattern::MonthDay(month, first), last.year)))
}

/// The "5" of "May 3-5".
fn range_end(c: Cursor) -> Read<Named> {
    let (end, last) = day(c)?;
    let previous = c.listed_after().filter(|_| c.back(1).text != ",")?;
    let When::Named(Named { pattern: Pattern::MonthDay(month, first), year: None, .. }) = *previous.meaning.when()?
    else {
        return None;
    };
    let named_month =
        c.attempt.tokens[previous.tokens.clone()].iter().any(|token| matches!(token.sense, Sense::Month(_)));
    let (after, named) = with_year(end, Pattern::MonthDay(month, last));
    let tight = c.back(1).has(Role::RANGE) && (c.peek().is_glued() || c.back(1).is_word());
    let alone = !end.counts_something() && !end.figures_go_on() && (tight || after.peek().is(AFTER_DAY));
    (named_month && first < last && last <= 31 && alone).then_some((after, named))
}

fn month_alone(c: Cursor, is_pointed: bool) -> Read<Named> {
    let Sense::Month(month) = c.peek().sense else { return None };
    let (word, next) = (c.peek(), c.next().peek_in_line());
    let cued =
        c.cued(Role::BEFORE_PERIOD) || c.listed_after().is_some() || c.back(1).text == "-" && c.back(2).text == "mid";
    let sure = if c.before().take(2).any(|token| token.has(Role::TITLE)) && !cued {
        false
    } else if word.case == Case::Title {
        let opens_range = next.has(Role::RANGE) && matches!(c.next().next().peek().sense, Sense::Month(_));
        let surname_follows = next.case == Case::Title && next.sense == Sense::Word;
        let inside = c.back(1).is(&["of", "for", "to", "the"]);
        cued || is_pointed || opens_range || !surname_follows && (inside || !word.has(Role::AMBIGUOUS))
    } else if word.has(Role::AMBIGUOUS) {
        let strong = c.back(1).is(&["in", "since", "until", "during", "last", "next", "early", "late", "mid"]);
        // OCT is a scan, and MAR a chart.
        (strong || c.is_vouched() || c.back(2).is(&["end", "beginning"])) && !word.is(&["oct", "mar"])
    } else {
        true
    };
    (sure && !(word.has(Role::AMBIGUOUS) && next.is(OTHER_USES)))
        .then(|| (c.next(), Named::new(Pattern::Month(month), None)))
}

/// "Tuesday", "Tues 12th" and "Fri 08/27/21".
fn weekday(c: Cursor, is_pointed: bool) -> Read<Named> {
    let Sense::Weekday(weekday) = c.peek().sense else { return None };
    let word = c.peek();
    let cued = is_pointed || c.cued(Role::BEFORE_DAY) || c.listed_after().is_some();
    let plain = !word.has(Role::AMBIGUOUS);
    let rest = c.next().maybe_glued(&["."]).maybe(&[",", "-", "("]);
    let rest = if word.text.len() > 5 && c.next().peek().text == "." { c.next() } else { rest };
    let numbered = day(rest.maybe(&["the"])).filter(|&(end, day)| {
        let ordinal = numbers::ordinal(rest.maybe(&["the"])).is_some();
        day <= 31 && (ordinal || plain && rest.at == c.at + 1) && end.peek().is(AFTER_DAY) && !end.figures_go_on()
    });
    let date = longest([
        calendar(rest),
        figures::date(rest).filter(|(_, named)| matches!(named.pattern, Pattern::MonthDay(..))),
        figures::pair(rest, true).filter(|(end, _)| plain && !end.peek().is(&["am", "pm"])),
        numbered.map(|(end, day)| (end, Named::new(Pattern::DayOfMonth(day), None))),
    ]);
    if let Some((end, named)) = date.filter(|(_, named)| When::Named(*named).is_day()) {
        let end = if c.next().peek().text == "(" { end.maybe(&[")"]) } else { end };
        return Some((end, Named { weekday: Some(weekday), ..named }));
    }
    let next = c.next().peek_in_line();
    let other_use = next.is_digits() || next.is(OTHER_USES) || next.is(&["of", "was", "is", ":"]);
    let unlike_word = word.case == Case::Title || !word.is(&["sat", "sun"]);
    (plain || cued && unlike_word && !other_use).then(|| (c.next(), Named::new(Pattern::Weekday(weekday), None)))
}

/// A season, a holiday or the weekend.
fn yearly(c: Cursor, is_pointed: bool) -> Read<Named> {
    if let Some((rest, holiday)) = c.row(HOLIDAYS) {
        return (!rest.peek().is(OTHER_USES)).then(|| with_year(rest, holiday));
    }
    let name = c.maybe(&["the"]);
    if name.peek().text == "weekend" {
        return (is_pointed || name.at > c.at).then(|| (name.next(), Named::new(Pattern::Weekend, None)));
    }
    let Sense::Season(season) = name.peek().sense else { return None };
    let (end, named) = with_year(name.next(), Pattern::Season(season));
    let cued = c.cued(Role::BEFORE_PERIOD) || c.back(1).is(&["over", "for"]) && name.at > c.at;
    let sure = match (name.peek().has(Role::AMBIGUOUS), named.year) {
        (true, Some(_)) => name.next().peek().text != "in" && !c.back(1).is(&["a", "mechanical"]),
        (true, None) => {
            is_pointed && !end.peek().is(&["was", "risk"])
                || c.back(1).text == "in" && name.at > c.at && end.peek().is(&[".", ",", ""])
        }
        (false, year) => year.is_some() || is_pointed || cued,
    };
    sure.then_some((end, named))
}

/// "The 27th".
fn day_alone(c: Cursor) -> Read<Named> {
    let number = c.any(&["the"]).or(c.cued(Role::BEFORE_DAY).then_some(c))?;
    let (end, day) =
        numbers::ordinal(number).filter(|&(_, day)| number.peek().is_digits() && (1..=31).contains(&day))?;
    let cued = c.cued(Role::BEFORE_DAY)
        || c.cued(Role::BEFORE_PERIOD) && c.back(1).text != "in"
        || c.back(1).is(&["of", "for"]);
    let listed = end.peek().is(&[",", "-"]) && numbers::ordinal(end.next()).is_some();
    (cued && !listed && end.peek().is(AFTER_DAY)).then_some((end, Named::new(Pattern::DayOfMonth(day as i8), None)))
}

/// Gives the first date of "3 May to 5 June 2019" the year of the second.
pub(super) fn share_year(first: &mut Named, second: &Named) {
    let place = |named: &Named| {
        named.pattern.in_year(2000).filter(|_| named.pattern != Pattern::Year).map(|period| period.first)
    };
    if let (None, None, Some(year), Some(start), Some(end)) =
        (first.year, first.occurrence, second.year, place(first), place(second))
    {
        let earlier = i16::from(start > end);
        first.year = Some(match year {
            Year::Full(year) => Year::Full(year - earlier),
            Year::Short(year) => Year::Short((year - earlier).rem_euclid(100)),
        });
    }
}

pub(super) fn openings() -> Vec<&'static str> {
    POINTERS.iter().map(|row| row.0).chain(HOLIDAYS.iter().map(|row| row.0)).collect()
}
