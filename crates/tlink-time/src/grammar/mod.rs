//! Finds the expressions among a note's tokens. At each token every rule is tried, and the longest reading wins.
//!
//! No rule looks more than a fixed number of tokens ahead or back, so time is linear.

mod clock;
mod cursor;
mod figures;
mod lengths;
mod names;
mod numbers;
mod offsets;
mod repeats;

use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use tlink_syntax::{Analysis, Case, Gap, Role, Sense};

use cursor::{Attempt, Cursor, Read, longest};

use crate::meaning::{Expression, Meaning, Named, When};
use crate::{Class, DateOrder, Modifier};

const PORTIONS: &[(&str, Modifier)] = &[
    ("early", Modifier::Start),
    ("earlier", Modifier::Start),
    ("beginning of", Modifier::Start),
    ("start of", Modifier::Start),
    ("mid -", Modifier::Mid),
    ("mid", Modifier::Mid),
    ("middle of", Modifier::Mid),
    ("late", Modifier::End),
    ("end of", Modifier::End),
];
const REFERENCES: &[(&str, &str)] = &[
    ("now", "PRESENT_REF"),
    ("currently", "PRESENT_REF"),
    ("presently", "PRESENT_REF"),
    ("at present", "PRESENT_REF"),
    ("at this time", "PRESENT_REF"),
    ("recently", "PAST_REF"),
];
const PHASES: &[&str] = &["pre", "post", "peri", "intra"];
const PROCEDURES: &[&str] =
    &["op", "operative", "operatively", "surgical", "procedure", "procedural", "partum", "anesthesia", "anaesthesia"];

/// The plain words with which an expression can start, but for those that begin with q or with one of the [`PHASES`].
static OPENINGS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    let tables = [
        &lengths::HEDGES.iter().chain(PORTIONS).map(|row| row.0).collect(),
        &REFERENCES.iter().map(|row| row.0).collect(),
        &names::openings(),
        &offsets::openings(),
        &repeats::openings(),
    ];
    let words = "an another all couple half the these this that last next following coming further same current subsequent after age aged day \
                 hd hospital overnight tonight tonite noon midday midnight weekend alternate every each once twice thrice \
                 in past pod prior pta";
    tables
        .into_iter()
        .flat_map(|table: &Vec<&str>| table.iter().filter_map(|phrase| phrase.split(' ').next()))
        .chain(words.split(' '))
        .collect()
});

type Reading = (Meaning, Option<Modifier>);

/// The expressions in order. None overlaps another.
pub(crate) fn scan(analysis: &Analysis, order: DateOrder, vouched: &[bool]) -> Vec<Expression> {
    let tokens = &analysis.tokens[..];
    let mut found: Vec<Expression> = Vec::new();
    let mut start = 0;
    while start < tokens.len() {
        let attempt = Attempt { analysis, tokens, vouched, start, order, previous: found.last() };
        let c = Cursor { attempt: &attempt, at: start };
        let Some((end, (meaning, modifier))) = can_start(c).then(|| expression(c)).flatten() else {
            start += 1;
            continue;
        };
        let (end, listed) = (end.at, c.listed_after().is_some() && c.back(1).text != ",");
        if listed
            && let Some(When::Named(second)) = meaning.when()
            && let Some(Expression { meaning: Meaning::Date(When::Named(first)), .. }) = found.last_mut()
        {
            names::share_year(first, second);
        }
        found.push(Expression { tokens: start..end, meaning, modifier });
        start = end;
    }
    found
}

/// Whether the token stands clear of what is before it, unlike the 12 of "B12" or the 5 of "2.5".
fn can_start(c: Cursor) -> bool {
    let (token, last) = (c.peek(), c.back(1));
    // Most words of a note can start no time, and the rules need not be tried on them.
    let opens = || token.text.starts_with('q') || PHASES.iter().any(|phase| token.text.starts_with(phase));
    let is_plain = token.sense == Sense::Word && !token.has(Role::VAGUE) && token.text.len() > 1;
    if is_plain && !OPENINGS.contains(token.text) && !opens() || matches!(token.text, "," | ";" | ")" | "%") {
        return false;
    }
    if !token.is_glued() || token.sense == Sense::Masked {
        return true;
    }
    if !token.is_digits() {
        return !token.is_word() || !last.is_digits();
    }
    match last.text {
        "x" => true,
        "." | "," | ":" => !(last.is_glued() && c.back(2).is_digits()) && (last.text != "." || last.is_glued()),
        "-" => {
            !(last.is_glued() && c.back(2).is_digits())
                || c.attempt.previous.is_some_and(|last| last.tokens.end + 1 == c.at)
        }
        // 25+1 weeks is the age of a pregnancy.
        "+" => !c.back(2).is_digits(),
        "/" | "$" | "£" | "€" | "#" => false,
        _ => !last.is_word(),
    }
}

fn expression(c: Cursor) -> Read<Reading> {
    let plain = |meaning| (meaning, None);
    let rough = |rough: bool| rough.then_some(Modifier::Approx);
    let hedged = c.row(lengths::HEDGES).and_then(|(rest, modifier)| {
        let time = clock::time(rest).filter(|_| !rest.peek().is_word()).map(|(end, meaning)| (end, plain(meaning)));
        longest([measured(rest), time]).map(|(end, (meaning, _))| (end, (meaning, Some(modifier))))
    });
    longest([
        dated(c).map(|(end, meaning)| (end, plain(meaning))),
        clock::time(c).map(|(end, meaning)| (end, plain(meaning))),
        repeats::frequency(c).map(|(end, (repeat, ranged))| (end, (Meaning::Set(repeat), rough(ranged)))),
        measured(c),
        offsets::ahead(c)
            .or_else(|| offsets::elapsed(c))
            .map(|(end, (when, ranged))| (end, (Meaning::Date(when), rough(ranged)))),
        hedged,
        portion(c),
        fixed(c).map(|(end, meaning)| (end, plain(meaning))),
    ])
}

/// Any date that does not start with a length.
fn date(c: Cursor) -> Read<When> {
    longest([names::date(c).map(|(end, named)| (end, When::Named(named))), offsets::named(c)])
}

/// A date with any time of day that follows it.
fn dated(c: Cursor) -> Read<Meaning> {
    let (end, when) = date(c)?;
    Some(match clock::after_date(end).filter(|_| when.is_day()) {
        Some((end, time)) => {
            let (end, when) = with_late_year(end, when);
            (end, Meaning::Time(Some(when), time))
        }
        None => (end, Meaning::Date(when)),
    })
}

/// Gives a day the year that follows its time, and perhaps a zone: "Mar 12 09:41:00 EST 2019".
fn with_late_year(c: Cursor, when: When) -> (Cursor, When) {
    let zone = c.peek_in_line().case == Case::Upper
        && (2..=4).contains(&c.peek().text.len())
        && c.peek().text.ends_with(['t', 'c']);
    let rest = if zone { c.next() } else { c }.maybe(&[","]).maybe(&["in", "of"]);
    let year =
        rest.digits(4..=4).and(numbers::year(rest)).filter(|(end, _)| !end.counts_something() && !end.figures_go_on());
    match (year.filter(|_| rest.peek().gap < Gap::Wrap), when) {
        (Some((end, year)), When::Named(named)) if named.year.is_none() && named.pattern.is_yearly() => {
            (end, When::Named(Named { year: Some(year), ..named }))
        }
        (_, when) => (c, when),
    }
}

/// A length, as a duration or as the distance to a date.
fn measured(c: Cursor) -> Read<Reading> {
    let framed = lengths::framed(c);
    let lasts = framed.is_some() || c.back(1).is(&["for", "x", "within", "over"]);
    let (end, (length, ranged)) = framed.or_else(|| lengths::length(c))?;
    // "For 3 days before admission" says how long, and not when.
    let date = offsets::directed(end, length).filter(|_| !lasts || end.peek().is(&["ago", "later", "from"]));
    let (end, meaning) = date.map_or((end, Meaning::Duration(length)), |(end, when)| (end, Meaning::Date(when)));
    Some((end, (meaning, ranged.then_some(Modifier::Approx))))
}

/// "Early May" and "the end of last year".
fn portion(c: Cursor) -> Read<Reading> {
    let (rest, modifier) = c.maybe(&["the"]).row(PORTIONS)?;
    let (end, meaning) = decade(rest)
        .or_else(|| date(rest).filter(|(_, when)| !when.is_day()).map(|(end, when)| (end, Meaning::Date(when))))?;
    Some((end, (meaning, Some(modifier))))
}

/// "The 1980s".
fn decade(c: Cursor) -> Read<Meaning> {
    let (rest, year) =
        c.maybe(&["the"]).digits(4..=4).filter(|(_, year)| (1900..2100).contains(year) && year % 10 == 0)?;
    let end = rest.maybe_glued(&["'"]).glued()?.any(&["s"])?;
    (!c.follows_measure()).then(|| (end, Meaning::Fixed(Class::Date, Some((year / 10).to_string()))))
}

fn fixed(c: Cursor) -> Read<Meaning> {
    let reference = c.row(REFERENCES).map(|(end, value)| (end, Meaning::Fixed(Class::Date, Some(value.to_owned()))));
    let quantifier = repeats::quantifier(c).map(|end| (end, Meaning::Fixed(Class::Quantifier, None)));
    let phase = PHASES.iter().find_map(|phase| match c.peek().text.strip_prefix(phase)? {
        "" => c.next().maybe(&["-"]).any(PROCEDURES),
        rest => PROCEDURES.contains(&rest).then(|| c.next()),
    });
    longest([reference, quantifier, phase.map(|end| (end, Meaning::Fixed(Class::PrePostExp, None))), decade(c)])
}
