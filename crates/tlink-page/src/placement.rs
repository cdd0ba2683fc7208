//! Which part of the timeline an event's dates put it in, and how to say those dates.

use jiff::civil::Date;
use serde::Serialize;
use tlink_time::dates::{Basis, Bound, Dated, Period, Range, Standing};

use crate::wording;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Place {
    /// On the axis.
    Dated,
    /// Known only to be current when its note was written.
    Note,
    /// With no date, but before, after or inside something.
    Ordered,
}

/// The event's place on the axis. "Some time before the note" is none, and what did not happen has none.
pub(crate) fn on_axis(event: &Dated, written: Option<Date>) -> Option<Place> {
    let (start, end) = (event.start.range, event.end.range);
    let is_written = |day: Date| Some(day) == written;
    let periods = [start.earliest, start.latest, end.earliest, end.latest].into_iter().flatten();
    let only_the_note = periods.flat_map(|period| [period.first_day(), period.last_day()]).all(is_written);
    let has_no_floor = start.earliest.is_none() && end.earliest.is_none();
    let cites_the_note = |bound: &Bound| bound.evidence.iter().all(|step| step.to.is_none());
    if event.standing != Standing::Happened || (only_the_note && has_no_floor) {
        None
    } else if only_the_note && cites_the_note(&event.start) && cites_the_note(&event.end) {
        Some(Place::Note)
    } else {
        Some(Place::Dated)
    }
}

/// The shortest true account of an event's dates, to go beside its bar.
pub(crate) fn when(event: &Dated) -> Option<String> {
    let (start, end) = (event.start.range, event.end.range);
    let given = |bound: &Bound| wording::roughly(bound.range).filter(|_| bound.basis <= Basis::Occurred);
    let outer = || wording::range(Range::new(start.earliest, end.latest));
    match (given(&event.start), given(&event.end)) {
        _ if start.earliest.is_some() && start.earliest == end.latest => outer(),
        (Some(_), Some(_)) if start == end => outer(),
        (Some(_), Some(_)) if event.start.basis == Basis::Occurred && event.end.basis == Basis::Occurred => outer(),
        (Some(from), Some(to)) if from == to => Some(from),
        (Some(from), Some(to)) => Some(format!("{from} to {to}")),
        (Some(from), None) => Some(format!("from {from}")),
        (None, Some(to)) => Some(format!("until {to}")),
        (None, None) => match start.latest.zip(end.earliest) {
            Some((by, still)) if by.last_day() <= still.first_day() => {
                Some(format!("present {}", wording::span(by, still, "to")))
            }
            Some((by, still)) if event.start.basis == Basis::Ongoing => {
                let within = wording::span(still, by, "to");
                Some(format!("present at some point in {within}"))
            }
            _ => outer()
                .or_else(|| Some(format!("began {}", wording::range(start)?)))
                .or_else(|| Some(format!("lasted until {}", wording::range(end)?))),
        },
    }
}

/// The range of the event's end, as it is drawn. For an illness years ago, "over by the date of the note" is true, but
/// a bar up to the note would suggest that it lasted, so that end is left to fade.
pub(crate) fn drawn_end(event: &Dated, written: Option<Date>) -> Range {
    let (start, end) = (event.start.range, event.end.range);
    let is_only_the_note = event.end.basis > Basis::Occurred && end.latest == written.map(Period::from);
    let is_long_before = |period: Option<Period>| {
        period.zip(written).is_some_and(|(period, written)| day_number(written) - day_number(period.last_day()) > 31)
    };
    let fades = is_only_the_note && is_long_before(start.latest) && is_long_before(end.earliest);
    if fades { Range::new(end.earliest, None) } else { end }
}

/// Days since 1 January 1970, as the page's script counts.
pub(crate) fn day_number(day: Date) -> i64 {
    day.duration_since(Date::constant(1970, 1, 1)).as_hours() / 24
}

/// The numbers of a range's first and last days.
pub(crate) fn day_numbers(range: Range) -> [Option<i64>; 2] {
    [range.earliest.map(|first| first.first_day()), range.latest.map(|last| last.last_day())]
        .map(|day| day.map(day_number))
}
