//! On VAERS reports: does an event get the day that the annotators gave it, and does its score say how likely that is?

use std::collections::BTreeMap;

use anyhow::Result;
use tlink::{Date, Document, EventRow, Extractor, Span};
use tlink_document::TextIndex;

use super::{Table, covers, extract, rates, share};
use crate::model::vaers::{Report, Row, cell, span};

const DENIALS: [&str; 8] = ["no", "not", "non", "denies", "denied", "without", "never", "negative"];
const PLACES: [&str; 3] = ["The date is in its sentence", "The date is in another sentence", "The time is relative"];

/// An annotated event, and what tlink made of it.
struct Outcome {
    /// Its row among `PLACES`, unless the annotators gave it no time.
    place: Option<usize>,
    /// Whether the answer is right, and its score. A month or year that holds the right day is no answer.
    answer: Option<(bool, f64)>,
    has_day: bool,
}

pub(super) fn tables(extractor: &Extractor, reports: &[Report]) -> Result<[Table; 2]> {
    let rows = extract(extractor, &Vec::from_iter(reports.iter().map(|own| Document::new(&own.id, &own.text))))?;
    let all = Vec::from_iter(reports.iter().zip(&rows).flat_map(|(report, rows)| outcomes(report, rows)));
    let (timed, untimed): (Vec<_>, Vec<_>) = all.iter().partition(|own| own.place.is_some());
    let row = |name: &str, place: Option<usize>| {
        let own = Vec::from_iter(timed.iter().filter(|own| place.is_none() || own.place == place));
        let answers = Vec::from_iter(own.iter().filter_map(|own| own.answer));
        let guessed = share(untimed.iter().filter(|own| own.has_day).count(), untimed.len());
        let mut shares = rates(answers.iter().filter(|own| own.0).count(), answers.len(), own.len());
        shares.push(guessed.filter(|_| place.is_none()));
        (name.into(), own.len(), shares)
    };
    let days = Table {
        title: format!(
            "VAERS dev, {} reports. Guessed is the share of events with no annotated time that get a day",
            reports.len()
        ),
        columns: &["Gets the annotators' day", "Events", "Precision", "Recall", "F1", "Guessed"],
        rows: [row("All", None)].into_iter().chain((0..3).map(|place| row(PLACES[place], Some(place)))).collect(),
    };
    let fifth = |number: usize| {
        let answers = timed.iter().filter_map(|own| own.answer);
        let own = Vec::from_iter(answers.filter(|own| ((own.1 * 5.0) as usize).min(4) == number));
        let mean = own.iter().map(|own| own.1).sum::<f64>() / own.len() as f64;
        let shares = vec![Some(mean), share(own.iter().filter(|own| own.0).count(), own.len())];
        (format!("{:.1} to {:.1}", number as f64 / 5.0, (number + 1) as f64 / 5.0), own.len(), shares)
    };
    let rows = (0..5).map(fifth).filter(|row| row.1 > 0).collect();
    Ok([
        days,
        Table { title: "The scores of those dates".into(), columns: &["Score", "Dates", "Mean score", "Right"], rows },
    ])
}

/// Events that are denied, ruled out or the family's do not count, and nor do those whose time has no day.
fn outcomes(report: &Report, rows: &[EventRow]) -> Vec<Outcome> {
    let (index, mut events) = (TextIndex::new(&report.text), BTreeMap::<Span, Vec<&Row>>::new());
    report.features.iter().for_each(|row| events.entry(span(row)).or_default().push(row));
    let judge = |(event, links): (Span, Vec<&Row>)| {
        let opening = index.slice(event).unwrap_or_default().split(|c: char| !c.is_alphanumeric()).next()?;
        if DENIALS.contains(&opening.to_lowercase().as_str()) || matches!(cell(links[0], "FEATURE_TYPE"), "FHx" | "R/O")
        {
            return None;
        }
        let is_linked = |time: &&Row| {
            links
                .iter()
                .any(|link| cell(link, "TIME_REL").is_empty() && cell(link, "TIME_ID") == cell(time, "ANNOTATION_ID"))
        };
        let times = report.times.iter().filter(is_linked);
        let times = Vec::from_iter(times.filter_map(|time| Some((time, day(time, &report.text, &index)?.to_string()))));
        let place = |time: &Row| {
            let (from, to) = (event.begin.min(span(time).begin), event.begin.max(span(time).begin));
            let between = index.slice(Span::new(from, to + 1)).unwrap_or_default();
            if cell(time, "TIME_TYPE") == "Date" { usize::from(has_sentence_end(between)) } else { 2 }
        };
        let found =
            rows.iter().filter(|row| covers(row, event)).find_map(|row| Some((row.date.as_deref()?, row.score)));
        let answer = found.and_then(|(date, score)| {
            let is_right = times.iter().any(|own| own.1 == date);
            (is_right || !times.iter().any(|own| own.1.starts_with(date))).then_some((is_right, score.unwrap_or(0.0)))
        });
        let (place, has_day) = (times.iter().map(|own| place(own.0)).min(), found.is_some_and(|own| own.0.len() == 10));
        let is_untimed = links.iter().all(|link| cell(link, "TIME_ID").is_empty());
        (place.is_some() || is_untimed).then_some(Outcome { place, answer, has_day })
    };
    events.into_iter().filter_map(judge).collect()
}

fn has_sentence_end(text: &str) -> bool {
    let opens = |rest: &str| {
        rest.starts_with(char::is_whitespace) && rest.trim_start().starts_with(|c: char| c.is_ascii_uppercase())
    };
    text.split(['.', '!', '?']).skip(1).any(opens)
}

/// A time's day, if the narrative gives its year. The publisher's table writes a bare month as its first day.
fn day(time: &Row, text: &str, index: &TextIndex) -> Option<Date> {
    let day = Date::strptime("%m/%d/%Y", cell(time, "DATETIME"))
        .ok()
        .filter(|day| day.year() > 1900 && span(time).end > 0)?;
    let pieces = index.slice(span(time)).unwrap_or_default().split(|c: char| !c.is_ascii_digit());
    let numbers = Vec::from_iter(pieces.filter_map(|piece| piece.parse::<u64>().ok()));
    let is_sure = day.month() > 1 || numbers.len() > 2 || cell(time, "STRING").to_lowercase().contains("jan");
    let is_written = cell(time, "TIME_TYPE") == "Date" && numbers.contains(&1) && is_sure;
    let ends_date = |(at, _): (usize, &str)| {
        text[..at].ends_with(|c: char| c.is_ascii_alphabetic() || "-/".contains(c))
            && !text[at + 2..].starts_with(char::is_alphanumeric)
    };
    let has_year = text.contains(&day.year().to_string())
        || text.match_indices(&format!("{:02}", day.year() % 100)).any(ends_date);
    (has_year && (day.day() > 1 || is_written)).then_some(day)
}

#[test]
#[ignore = "needs TLINK_DATA"]
fn the_ready_made_model_dates_most_events_of_vaers() {
    let data = crate::root().join(std::env::var_os("TLINK_DATA").expect("TLINK_DATA"));
    let reports = crate::model::vaers::read(&data.join("vaers/dev")).unwrap();
    let [days, _] = tables(&Extractor::english().unwrap(), &reports).unwrap();
    let [precision, _, f1, guessed] = std::array::from_fn(|column| days.rows[0].2[column].unwrap());
    assert!(precision >= 0.89 && f1 >= 0.77 && guessed <= 0.15, "{precision} {f1} {guessed}");
}
