//! Frequencies and numbers of times.

use tlink_syntax::{Role, Sense, TimeUnit as Unit};

use super::cursor::{Cursor, Read, longest};
use super::{lengths, numbers};
use crate::calendar::Length;
use crate::meaning::Repeat;

/// Prescribers' abbreviations, which may have a full stop after each letter.
const ABBREVIATIONS: &[(&str, &str)] = &[
    ("qd", "P1D"),
    ("qday", "P1D"),
    ("qdaily", "P1D"),
    ("qam", "P1D"),
    ("qpm", "P1D"),
    ("qhs", "P1D"),
    ("mane", "P1D"),
    ("nocte", "P1D"),
    ("bid", "PT12H"),
    ("bd", "PT12H"),
    ("tid", "PT8H"),
    ("tds", "PT8H"),
    ("qid", "PT6H"),
    ("qds", "PT6H"),
    ("qod", "P2D"),
    ("qh", "PT1H"),
    ("qwk", "P1W"),
    ("qweek", "P1W"),
    ("qmonth", "P1M"),
];
/// Those that mean once a day only after a dose: OD is also the right eye.
const AFTER_DOSE: &[&str] = &["od", "hs", "om"];
const LONGEST_ABBREVIATION: usize = 3;
const ADVERBS: &[(&str, (u8, Unit))] = &[
    ("hourly", (1, Unit::Hour)),
    ("hrly", (1, Unit::Hour)),
    ("daily", (1, Unit::Day)),
    ("nightly", (1, Unit::Day)),
    ("weekly", (1, Unit::Week)),
    ("fortnightly", (2, Unit::Week)),
    ("monthly", (1, Unit::Month)),
    ("quarterly", (3, Unit::Month)),
    ("yearly", (1, Unit::Year)),
    ("annually", (1, Unit::Year)),
];

/// A frequency, and whether it is the middle of a range.
pub(super) fn frequency(c: Cursor) -> Read<(Repeat, bool)> {
    longest([once(c, abbreviation(c)), once(c, every(c)), times_in_period(c), once(c, adverb(c))])
}

/// Once in each of the periods that were read from `c`.
fn once<'a>(c: Cursor<'a>, period: Read<'a, (String, bool)>) -> Read<'a, (Repeat, bool)> {
    period.map(|(end, (value, ranged))| (end, (repeat(c, value, 1.0, 'X'), ranged)))
}

/// So many times (`X`) or days (`D`) in each period. The words for the period start at `c`.
fn repeat(c: Cursor, value: String, count: f64, unit: char) -> Repeat {
    let quant = if c.peek().is(&["each"]) { "EACH" } else { "EVERY" };
    Repeat { value, freq: format!("{}{unit}", (count * 100.0).round() / 100.0), quant }
}

fn abbreviation(c: Cursor) -> Read<(String, bool)> {
    let value = |word: &str| {
        let dosed = AFTER_DOSE.contains(&word) && c.back(1).has(Role::QUANTITY);
        let listed = ABBREVIATIONS.iter().find(|(abbreviation, _)| *abbreviation == word).map(|&(_, value)| value);
        listed.or(dosed.then_some("P1D")).map(|value| (value.to_owned(), false))
    };
    if c.peek().text.len() > 1 {
        return Some((c.next(), value(c.peek().text)?));
    }
    c.next().joint(&["."])?;
    let (mut letters, mut end) = (String::new(), c);
    while end.peek().is_word() && letters.len() < LONGEST_ABBREVIATION && (end.at == c.at || end.peek().is_glued()) {
        letters.push_str(end.peek().text);
        end = end.next().maybe_glued(&["."]);
    }
    Some((end, value(&letters)?))
}

/// "Every 2 weeks", "q4-6h", "every other day", "each morning" and "every Monday".
fn every(c: Cursor) -> Read<(String, bool)> {
    if let Some(end) = c.phrase("alternate days") {
        return Some((end, ("P2D".to_owned(), false)));
    }
    let rest = c.any(&["every", "each", "q"])?.maybe_glued(&["."]);
    match rest.peek().sense {
        Sense::Part(code) => return Some((rest.next(), (format!("XXXX-XX-XXT{code}"), false))),
        Sense::Weekday(weekday) => return Some((rest.next(), (format!("XXXX-WXX-{weekday}"), false))),
        _ if rest.peek().is(&["am", "pm", "hs"]) => return Some((rest.next(), ("P1D".to_owned(), false))),
        _ => {}
    }
    let other = rest.any(&["other"]).map(|rest| (rest, 2)).or_else(|| numbers::ordinal(rest));
    let counted =
        other.map(|(rest, number)| (rest, (f64::from(number), false))).or_else(|| numbers::amount_or_range(rest));
    let (name, (amount, ranged)) = counted.unwrap_or((rest, (1.0, false)));
    let degrees = name.any(&["°"]).map(|end| (end, (1, Unit::Hour)));
    let name = name.maybe(&["-"]);
    let (end, (multiple, unit)) = lengths::unit(name).or_else(|| name.row(ADVERBS)).or(degrees)?;
    Some((end, (Length::of(amount * f64::from(multiple), unit).to_string(), ranged)))
}

/// "Twice", "3 times" or "3x", with the number.
fn times(c: Cursor) -> Read<(f64, bool)> {
    if let Some((end, count)) = c.row(&[("once", 1.0), ("twice", 2.0), ("thrice", 3.0)]) {
        return Some(end.phrase("or twice").map_or((end, (count, false)), |end| (end, (1.5, true))));
    }
    let (rest, count) = numbers::amount_or_range(c)?;
    Some((rest.any(&["times", "time", "x", "nights", "days"])?, count))
}

/// "Twice a day", "three times weekly" and "3x/week". Doses in a day give the hours between them, with one in each.
fn times_in_period(c: Cursor) -> Read<(Repeat, bool)> {
    let (counted, (count, ranged)) = times(c)?;
    let counts = if counted.back(1).is(&["days", "nights"]) { 'D' } else { 'X' };
    let rest = counted.maybe(&["-"]);
    let period = rest.any(&["a", "an", "per", "each", "every", "/"]).and_then(lengths::unit);
    let Some((end, (multiple, unit))) = period.or_else(|| rest.row(ADVERBS)) else {
        // "5 days every 4 weeks" is the length of a course, and "2 x q6h" counts tablets.
        let is_times = counted.back(1).is(&["once", "twice", "thrice", "times"]);
        let (end, (value, is_rough)) = every(rest).filter(|_| is_times)?;
        return Some((end, (repeat(rest, value, count, counts), ranged || is_rough)));
    };
    let (length, count) = match unit {
        Unit::Day if count > 1.0 && !ranged && 24.0 % count == 0.0 => (Length::of(24.0 / count, Unit::Hour), 1.0),
        _ => (Length::of(multiple, unit), count),
    };
    Some((end, (repeat(rest, length.to_string(), count, counts), ranged)))
}

/// "Daily" and "6-hourly".
fn adverb(c: Cursor) -> Read<(String, bool)> {
    if let Some((rest, (amount, ranged))) = numbers::amount_or_range(c) {
        let name = rest.maybe(&["-"]);
        let (end, (multiple, unit)) = name.row(ADVERBS)?;
        // "Take 2 daily" counts tablets.
        let interval = unit == Unit::Hour || name.at > rest.at && unit != Unit::Day;
        return interval.then(|| (end, (Length::of(amount * f64::from(multiple), unit).to_string(), ranged)));
    }
    let (end, (multiple, unit)) = c.row(ADVERBS)?;
    let habitual = end.peek().is(&["living", "life", "activities", "activity"]);
    (!habitual).then(|| (end, (Length::of(multiple, unit).to_string(), false)))
}

/// "Twice", "four times" and "two occasions".
pub(super) fn quantifier(c: Cursor) -> Option<Cursor> {
    let counted = numbers::amount_or_range(c).map(|(rest, _)| rest).or(c.peek().has(Role::VAGUE).then(|| c.next()));
    let end = match counted {
        Some(rest) => rest.any(&["times", "occasions"])?,
        None => c.any(&["twice", "thrice"]).or_else(|| {
            // Most often "once" means "when" or "formerly".
            c.any(&["once"])
                .filter(|end| end.peek().is(&["", ".", ",", ";", "on", "in", "and"]) && c.back(1).text != "at")
        })?,
    };
    let multiplies =
        end.peek().is(&["the", "as", "that", "normal", "upper", "higher", "lower", "greater", "more", "uln"]);
    (!multiplies).then_some(end)
}

pub(super) fn openings() -> Vec<&'static str> {
    ABBREVIATIONS
        .iter()
        .map(|row| row.0)
        .chain(ADVERBS.iter().map(|row| row.0))
        .chain(AFTER_DOSE.iter().copied())
        .collect()
}
