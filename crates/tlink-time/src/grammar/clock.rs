//! Times of day, alone or with their day.

use tlink_syntax::{Gap, Role, Sense, TimeUnit as Unit};

use super::cursor::{Cursor, Read, longest};
use super::{numbers, offsets};
use crate::calendar::Length;
use crate::meaning::{Anchor, Meaning, When};

/// Whether each spelling means the afternoon.
const MERIDIEMS: &[(&str, bool)] =
    &[("am", false), ("pm", true), ("a . m .", false), ("p . m .", true), ("a . m", false), ("p . m", true)];
const NAMED_TIMES: &[(&str, &str)] = &[("noon", "12:00"), ("midday", "12:00"), ("midnight", "00:00")];

/// The time of day that follows a date: "(yesterday) afternoon", "(3 May) at 10:00", "(2024-05-03)T10:00".
pub(super) fn after_date(c: Cursor) -> Read<String> {
    if let Some(rest) = c.joint(&["t"]) {
        return clock(rest, true).map(|(end, time)| (end.maybe_glued(&["z"]), time));
    }
    (c.peek().gap < Gap::Wrap || !c.peek().is_digits()).then_some(())?;
    let at = |c: Cursor<'_>| clock(c.maybe(&[","]).maybe(&["at", "@"]), false).map(|(end, time)| (end.at, time));
    let (end, time) = match part(c) {
        Some((end, code)) => at(end).map_or((end.at, code.to_owned()), |(end, time)| (end, in_part(time, code))),
        None => at(c)?,
    };
    Some((Cursor { at: end, ..c }, time))
}

/// An expression that starts with its time of day.
pub(super) fn time(c: Cursor) -> Read<Meaning> {
    if let Some(end) = c.any(&["overnight"]) {
        return Some((end, Meaning::Overnight));
    }
    let part_alone = part_of_day(c).map(|(end, (when, code))| match clock(end.maybe(&["at"]), false) {
        Some((end, time)) => (end, Meaning::Time(Some(when), in_part(time, code))),
        None => (end, Meaning::Time(Some(when), code.to_owned())),
    });
    let with_clock = clock(c, false).map(|(end, time)| {
        if let Some((end, (when, code))) = part_of_day(end) {
            return (end, Meaning::Time(Some(when), in_part(time, code)));
        }
        match super::date(end.maybe(&["on"])).filter(|(_, when)| when.is_day() && end.peek().gap < Gap::Wrap) {
            Some((end, when)) => (end, Meaning::Time(Some(when), time)),
            None => (end, Meaning::Time(None, time)),
        }
    });
    longest([part_alone, with_clock])
}

/// Moves "7:20" to the evening if that is where the words put it.
fn in_part(time: String, code: &str) -> String {
    match time.split_once(':').map(|(hour, rest)| (hour.parse::<u8>(), rest)) {
        Some((Ok(hour @ 1..12), rest)) if code != "MO" && (code != "NI" || hour > 6) => format!("{}:{rest}", hour + 12),
        _ => time,
    }
}

fn part(c: Cursor) -> Read<&'static str> {
    match c.peek().sense {
        Sense::Part(code) => Some((c.next(), code)),
        _ => c.row(MERIDIEMS).map(|(end, afternoon)| (end, if afternoon { "AF" } else { "MO" })),
    }
}

/// "Tonight", "this morning", "the next evening" and "the night of the 23rd".
fn part_of_day(c: Cursor) -> Read<(When, &'static str)> {
    if let Some(end) = c.any(&["tonight", "tonite"]) {
        return Some((end, (When::days(Anchor::Note, 0), "NI")));
    }
    if let Some((rest, (anchor, step))) = offsets::step(c) {
        return part(rest).map(|(end, code)| (end, (When::days(anchor, step.into()), code)));
    }
    let (rest, code) = part(c.any(&["the"])?)?;
    let (end, when) = match rest.any(&["of"]) {
        Some(of) => super::date(of).filter(|(_, when)| when.is_day()).or_else(|| {
            offsets::landmark_next(of).map(|(end, landmark)| (end, When::days(Anchor::Landmark(landmark), 0)))
        })?,
        None => offsets::directed(rest, Length::of(1, Unit::Day)).filter(|(end, _)| end.at > rest.at)?,
    };
    Some((end, (when, code)))
}

/// A time on the clock, as `hh:mm` or `hh:mm:ss`.
fn clock(c: Cursor, certain: bool) -> Read<String> {
    if let Some((end, time)) = c.maybe(&["12"]).row(NAMED_TIMES) {
        return Some((end, time.to_owned()));
    }
    let (rest, number) = numbers::whole(c)?;
    let at = c.before().take(2).find(|token| !token.is(&["about", "around", "approximately", "~"]));
    let at = at.is_some_and(|token| token.is(&["at", "@"]));
    if c.digits(4..=4).is_some() {
        let hours = rest.any(&["h", "hrs", "hours"]);
        let padded = c.peek().text.starts_with('0');
        let placed =
            c.peek().gap >= Gap::Wrap || c.cued(Role::BEFORE_PERIOD) || hours.is_some() || c.listed_after().is_some();
        let amount = rest.figures_go_on()
            || hours.is_none() && (rest.counts_something() || rest.joint(&["-", "/"]).is_some() && !padded);
        let sure = (at && !c.back(2).has(Role::MEASURE) || padded && placed) && !amount;
        let (hour, minute) = (number / 100, number % 100);
        return (sure && hour < 24 && minute < 60).then(|| (hours.unwrap_or(rest), format!("{hour:02}:{minute:02}")));
    }
    let separator = rest.peek().text;
    let minutes = rest.joint(&[":", "."]).and_then(|rest| rest.digits(2..=2));
    let (rest, minute) = minutes.unwrap_or((rest, 0));
    let seconds = minutes.and(rest.joint(&[":"])).and_then(|rest| rest.digits(2..=2));
    let rest = seconds.map_or(rest, |(rest, _)| rest);
    let (end, hour) = match rest.row(MERIDIEMS) {
        Some((end, afternoon)) if (1..=12).contains(&number) => (end, number % 12 + 12 * u32::from(afternoon)),
        Some((end, _)) if minutes.is_some() => (end, number),
        _ => {
            // 1:16 and 1:40 are titres unless something says otherwise.
            let ratio =
                c.peek().text == "1" && (!at || c.follows_measure()) || c.back(1).is(&["ratio", "titer", "titre"]);
            let sure = minutes.is_some()
                && separator == ":"
                && (certain || !ratio && !rest.peek().has(Role::QUANTITY) && !rest.figures_go_on());
            sure.then_some((rest.maybe(&["h", "hrs", "hours"]), number))?
        }
    };
    let seconds = seconds.map_or(String::new(), |(_, second)| format!(":{second:02}"));
    (hour < 24 && minute < 60).then(|| (end, format!("{hour:02}:{minute:02}{seconds}")))
}
