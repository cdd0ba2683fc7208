//! A note's events as text for a person to read.

use std::fmt::Write;

use tlink_document::TextIndex;

use crate::{Document, Entity, EventRow, Span};

/// The characters shown on each side of an event.
const CONTEXT: usize = 28;
/// A column is padded to its longest cell, up to this.
const WIDEST: usize = 34;

/// Each standing, with its heading and the word that starts its lines, so that a line still says so on its own.
const GROUPS: [(&str, &str, &str); 5] = [
    ("happened", "Happened to the patient", ""),
    ("planned", "Planned or expected", "PLANNED"),
    ("hypothetical", "Possible, conditional or general", "POSSIBLE"),
    ("negated", "Denied or not found", "NEGATED"),
    ("other-person", "About someone else", "OTHER PERSON"),
];

/// The events in groups, each with when it was and the words round it, or its whole sentence. Then the times.
pub fn readable(note: &Document, mut events: Vec<EventRow>) -> String {
    events.sort_by_cached_key(|event| (event.date.is_none(), event.date.clone(), event.offset_begin));
    let index = note.index();
    let line = |event: &EventRow, mark: &str| {
        let when = match when(event) {
            Some(when) => format!("{mark} {when}{}", if event.conflict { " (conflict)" } else { "" }),
            None if mark.is_empty() => undated(event).into(),
            None => mark.into(),
        };
        let concepts = event.concepts().join(", ");
        let is_plain = concepts.is_empty() || concepts.eq_ignore_ascii_case(&event.words);
        let what = if is_plain { event.words.clone() } else { format!("{} ({concepts})", event.words) };
        [when, what, event.sentence.clone().unwrap_or_else(|| context(event, &index))]
    };
    let group = |(standing, heading, mark): (&str, &'static str, &str)| {
        let members = events.iter().filter(|event| event.standing == standing);
        (heading, Vec::from_iter(members.map(|event| line(event, mark))))
    };
    let time = |time: &Entity| {
        let value = time.properties.get("Value").filter(|value| !value.is_empty()).unwrap_or("not resolved");
        [value.into(), index.words(&time.spans).unwrap_or_default(), String::new()]
    };
    let times = Vec::from_iter(note.entities.iter().filter(|entity| entity.kind == "TIMEX3").map(time));
    let mut groups = Vec::from_iter(GROUPS.map(group).into_iter().chain([("Times", times)]));
    groups.retain(|(_, lines)| !lines.is_empty());
    groups.iter_mut().flat_map(|(_, lines)| lines).flatten().for_each(|cell| *cell = harmless(cell));

    let patient = note.patient.as_ref().map(|patient| format!(", patient {patient}")).unwrap_or_default();
    let date = note.date.as_ref().map_or(", no date".into(), |date| format!(", written {date}"));
    let mut text = harmless(&format!("Note {}{patient}{date}", note.id)) + "\n";
    if events.is_empty() {
        text += "\nNo events found\n";
    }
    let [first, second] = [0, 1].map(|column| {
        let cells = groups.iter().flat_map(|(_, lines)| lines).map(|line| line[column].chars().count());
        cells.filter(|&width| width <= WIDEST).max().unwrap_or(0)
    });
    for (heading, lines) in &groups {
        writeln!(text, "\n{heading}").expect("a string takes any write");
        for [when, what, context] in lines {
            text += format!("  {when:first$}  {what:second$}  {context}").trim_end();
            text.push('\n');
        }
    }
    text + "\n"
}

/// The dates that the note gives, beyond its own.
fn when(event: &EventRow) -> Option<String> {
    let range = |earliest: &Option<String>, latest: &Option<String>| match (earliest, latest) {
        (Some(earliest), Some(latest)) if earliest == latest => Some(earliest.clone()),
        (Some(earliest), Some(latest)) => Some(format!("{earliest}/{latest}")),
        _ => None,
    };
    let (start, end) =
        (range(&event.start_earliest, &event.start_latest), range(&event.end_earliest, &event.end_latest));
    let is_stated = |basis: &str| matches!(basis, "stated" | "duration");
    // A start that is counted back from a length of time is seldom one day.
    let about = |start: &String| match &event.date {
        Some(date) if start.contains('/') => format!("about {date}"),
        _ => start.clone(),
    };
    let stated_start = start.as_ref().filter(|_| is_stated(&event.start_basis)).map(about);
    match (stated_start, end.filter(|_| is_stated(&event.end_basis)), event.basis.as_str()) {
        (Some(start), Some(end), _) => Some(format!("from {start} until {end}")),
        (Some(start), None, _) => Some(format!("from {start}")),
        (None, Some(end), _) => Some(format!("until {end}")),
        (_, _, "note-date" | "unknown") => None,
        (_, _, "ongoing") if event.date == event.note_date => None,
        (_, _, "ongoing") => event.date.as_ref().map(|date| format!("as of {date}")),
        _ => {
            let by = event.end_latest.as_ref().or(event.start_latest.as_ref()).map(|date| format!("by {date}"));
            start.or(by).or_else(|| event.start_earliest.as_ref().map(|date| format!("{date} or later")))
        }
    }
}

fn undated(event: &EventRow) -> &'static str {
    match event.doc_time_rel.as_deref() {
        Some("BEFORE") => "earlier",
        Some("OVERLAP") => "at this note",
        Some("BEFORE/OVERLAP") => "ongoing",
        _ => "undated",
    }
}

/// The whole words on each side of the event, as far as the end of a line or a full stop.
fn context(event: &EventRow, index: &TextIndex) -> String {
    let (begin, end) = (event.offset_begin, event.offset_end);
    let slice = |begin, end: usize| index.slice(Span::new(begin, end.min(index.char_count()))).unwrap_or_default();
    let (before, after) = (slice(begin.saturating_sub(CONTEXT), begin), slice(end, end + CONTEXT));
    let before = match before.rfind('\n').map(|at| at + 1).max(before.rfind(". ").map(|at| at + 2)) {
        Some(at) => before[at..].into(),
        None if begin <= CONTEXT => before.into(),
        None => format!("…{}", before.split_once(' ').map_or(before, |(_, words)| words)),
    };
    let after = match after.find('\n').into_iter().chain(after.find(". ").map(|at| at + 1)).min() {
        Some(at) => after[..at].into(),
        None if end + CONTEXT >= index.char_count() => after.into(),
        None => format!("{}…", after.rsplit_once(' ').map_or(after, |(words, _)| words)),
    };
    format!("{before}[{}]{after}", slice(begin, end))
}

/// On one line, and without what would command a terminal or turn the line round.
fn harmless(text: &str) -> String {
    let is_active = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    Vec::from_iter(text.split_whitespace()).join(" ").replace(is_active, "\u{fffd}")
}
