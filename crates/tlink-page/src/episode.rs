//! A patient's episodes, as the rows with which the page leads.

use std::collections::HashMap;

use serde::Serialize;
use tlink_chart::{Course, History, Sighting, Status};
use tlink_document::clinical::Kind;
use tlink_time::dates::{Basis, Range};

use crate::item::Bar;
use crate::note::Note;
use crate::{placement, wording};

#[derive(Serialize)]
pub(crate) struct Episode {
    name: String,
    kind: Option<Kind>,
    /// Its dates, in words.
    when: String,
    #[serde(flatten)]
    bar: Option<Bar>,
    conflict: bool,
    /// The position of each mention's note, and its own among that note's items.
    mentions: Vec<(usize, usize)>,
}

/// Each mention that happened goes to the last episode that had begun by its date.
pub(crate) fn episodes(histories: &[History], notes: &[Note]) -> Vec<Episode> {
    let mut by_key = HashMap::<&str, Vec<_>>::new();
    for (at, note) in notes.iter().enumerate() {
        note.named.iter().for_each(|(key, item, range)| by_key.entry(key).or_default().push((at, *item, *range)));
    }
    let mut all = Vec::new();
    for history in histories.iter().filter(|history| !history.courses.is_empty()) {
        let mut own = Vec::from_iter(history.courses.iter().map(|course| Episode::new(history, course)));
        let mut mentions = Vec::from_iter(history.keys.iter().filter_map(|key| by_key.get(key.as_str())).flatten());
        mentions.sort_by_key(|own| (own.0, own.1));
        for &(note, item, range) in mentions {
            let has_begun = |course: &Course| {
                range.zip(course.first.as_ref()).is_none_or(|(own, first)| !own.precedes(first.range))
            };
            own[history.courses.iter().rposition(has_begun).unwrap_or(0)].mentions.push((note, item));
        }
        all.extend(own);
    }
    all
}

impl Episode {
    fn new(history: &History, course: &Course) -> Self {
        let bar = course.first.as_ref().filter(|first| first.date.is_some()).map(|first| {
            let last = course.last.as_ref().map_or(first.range, |last| last.range);
            let end =
                if course.status == Status::Ended { last } else { Range::new(last.earliest.or(last.latest), None) };
            Bar {
                start: placement::day_numbers(first.range),
                end: placement::day_numbers(end),
                limits: [first.range, end].map(wording::range),
            }
        });
        let is_reviewed = course.first.as_ref().is_some_and(|first| first.basis == Basis::Reviewed);
        let when = when(course).unwrap_or_else(|| "no date".into()) + if is_reviewed { " (reviewed)" } else { "" };
        Self {
            name: history.concept.clone(),
            kind: history.kind,
            when,
            bar,
            conflict: course.has_conflict(),
            mentions: Vec::new(),
        }
    }
}

/// A date that only bounds the start is told as "by".
fn when(course: &Course) -> Option<String> {
    let date = |own: &Option<Sighting>| own.as_ref()?.date.map(wording::period);
    let Some(first) = date(&course.first) else {
        return Some(format!("before {}", wording::period(course.first.as_ref()?.range.latest?)));
    };
    let is_stated = course.start.as_ref().map(|start| start.basis != Basis::Occurred && course.status != Status::Ended);
    Some(match (is_stated, date(&course.end), date(&course.last).filter(|last| *last != first)) {
        (None, Some(end), _) if end == first => format!("until {end}"),
        (None, Some(end), _) => format!("by {first}, until {end}"),
        (Some(_), Some(end), _) if end != first => format!("{first} to {end}"),
        (None, None, Some(last)) => format!("by {first}, seen {last}"),
        (None, None, None) => format!("by {first}"),
        (Some(true), None, Some(last)) => format!("from {first}, seen {last}"),
        (Some(true), None, None) => format!("from {first}"),
        _ => first,
    })
}
