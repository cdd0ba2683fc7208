//! Numbers in figures and in words.

use tlink_syntax::Sense;

use super::cursor::{Cursor, Read};
use crate::meaning::Year;

/// The years that a full date may have. De-identified notes are moved as far as the 2200s.
pub(super) const YEARS: std::ops::RangeInclusive<u32> = 1700..=2299;

const FRACTIONS: &[(&str, f64)] =
    &[("a half", 0.5), ("half", 0.5), ("a quarter", 0.25), ("½", 0.5), ("¼", 0.25), ("1 / 2", 0.5)];

/// "Seven" or "twenty-one", below a hundred.
fn spelt(c: Cursor) -> Read<u32> {
    let Sense::Cardinal(tens) = c.peek().sense else { return None };
    let rest = c.next().maybe(&["-"]);
    match rest.peek().sense {
        Sense::Cardinal(units @ 1..=9) if tens >= 20 => Some((rest.next(), tens + units)),
        _ => Some((c.next(), tens)),
    }
}

/// A whole number in figures or in words.
pub(super) fn whole(c: Cursor) -> Read<u32> {
    c.digits(1..=4).or_else(|| {
        let (end, number) = spelt(c)?;
        let Some(end) = end.any(&["hundred"]) else { return Some((end, number)) };
        let (end, rest) = spelt(end.maybe(&["and"])).unwrap_or((end, 0));
        Some((end, number * 100 + rest))
    })
}

/// "3rd", "third" or "twenty-third".
pub(super) fn ordinal(c: Cursor) -> Read<u32> {
    match c.peek().sense {
        Sense::Ordinal(number) => Some((c.next(), number)),
        Sense::Cardinal(tens @ 20..) => {
            let rest = c.next().maybe(&["-"]);
            let Sense::Ordinal(units @ 1..=9) = rest.peek().sense else { return None };
            Some((rest.next(), tens + units))
        }
        _ => {
            let (end, number) = c.digits(1..=3)?;
            Some((end.glued()?.any(&["st", "nd", "rd", "th"])?, number))
        }
    }
}

/// "And a half", as it follows a number or a unit.
pub(super) fn added_fraction(c: Cursor) -> Read<f64> {
    c.maybe(&["-"]).maybe(&["and"]).maybe(&["-"]).row(FRACTIONS).filter(|_| !c.peek().is(&["a", "half"]))
}

/// "3", "3.5", "three and a half" or "½".
pub(super) fn amount(c: Cursor) -> Read<f64> {
    if let Some((end, fraction)) = c.row(FRACTIONS) {
        return Some((end.maybe(&["of"]).maybe(&["a", "an"]), fraction));
    }
    let (end, number) = whole(c)?;
    let decimals = end.joint(&["."]).and_then(|point| {
        let (end, digits) = point.digits(1..=3)?;
        Some((end, f64::from(digits) / 10f64.powi(point.peek().text.len() as i32)))
    });
    let (end, fraction) = decimals.or_else(|| added_fraction(end)).unwrap_or((end, 0.0));
    Some((end, f64::from(number) + fraction))
}

/// An amount, or the middle of a range such as "2-3", and whether it was a range.
pub(super) fn amount_or_range(c: Cursor) -> Read<(f64, bool)> {
    let (end, low) = amount(c)?;
    let joined = end.maybe(&["-"]).any(&["to", "or"]).map(|rest| rest.maybe(&["-"])).or_else(|| end.any(&["-"]));
    match joined.and_then(amount) {
        Some((end, high)) if high > low => Some((end, ((low + high) / 2.0, true))),
        _ => Some((end, (low, false))),
    }
}

/// "2019", "'19", "nineteen eighty-six" or "two thousand and five".
pub(super) fn year(c: Cursor) -> Read<Year> {
    if let Some((end, short)) = c.any(&["'"]).and_then(|rest| rest.glued()?.digits(2..=2)) {
        return Some((end, Year::Short(short as i16)));
    }
    let (end, number) = whole(c)?;
    let (end, year) = match end.any(&["thousand"]) {
        Some(end) => spelt(end.maybe(&["and"])).map_or((end, number * 1000), |(end, rest)| (end, number * 1000 + rest)),
        None if number < 100 && c.peek().is_word() => spelt(end).map(|(end, rest)| (end, number * 100 + rest))?,
        None => (end, number),
    };
    YEARS.contains(&year).then_some((end, Year::Full(year as i16)))
}

/// A year of two or four digits.
pub(super) fn year_in_figures(c: Cursor) -> Read<Year> {
    let short = c.digits(2..=2).map(|(end, short)| (end, Year::Short(short as i16)));
    short.or_else(|| c.digits(4..=4).and_then(|_| year(c)))
}
