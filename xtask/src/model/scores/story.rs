//! Is a story put in order, and do its main events get their dates?

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use tlink::{Document, EventRow, Span};

use super::{Table, covers, share};

/// Over the pairs that MACCROBAT's chains of `BEFORE` order, and of which both are found and have a `step`.
pub(super) fn order(cases: &[Document], rows: &[Vec<EventRow>]) -> Table {
    let (mut pairs, mut by_step, mut by_text) = (0, 0, 0);
    for (case, rows) in cases.iter().zip(rows) {
        let placed = HashMap::<&str, _>::from_iter(case.entities.iter().filter_map(|entity| {
            let span = entity.extent()?;
            Some((entity.id.as_str(), (rows.iter().find(|row| covers(row, span))?.step?, span.begin)))
        }));
        let mut next = HashMap::<&str, Vec<&str>>::new();
        for link in &case.relations {
            match link.label.as_str() {
                "BEFORE" => next.entry(&link.source).or_default().push(&link.target),
                "AFTER" => next.entry(&link.target).or_default().push(&link.source),
                _ => {}
            }
        }
        for (first, (step, begin)) in &placed {
            let (mut reached, mut at) = (vec![*first], 0);
            while let Some(&own) = reached.get(at) {
                let new = Vec::from_iter(next.get(own).into_iter().flatten().filter(|id| !reached.contains(id)));
                reached.extend(new);
                at += 1;
            }
            for later in reached[1..].iter().filter_map(|id| placed.get(id)) {
                (pairs, by_step, by_text) =
                    (pairs + 1, by_step + usize::from(*step < later.0), by_text + usize::from(*begin < later.1));
            }
        }
    }
    Table {
        title: "MACCROBAT dev, the pairs of events that its chains of BEFORE order".into(),
        columns: &["Order", "Pairs", "Right"],
        rows: [("By step", by_step), ("By the text", by_text)]
            .map(|(name, right)| (name.into(), pairs, vec![share(right, pairs)]))
            .into(),
    }
}

/// A date is right if it lies in the labelled one, and missing if there is none or only a coarser one.
pub(super) fn key_dates<'a>(labels: &Path, rows: impl Iterator<Item = &'a EventRow> + Clone) -> Result<Table> {
    let mut counts = [0; 3];
    for label in csv::ReaderBuilder::new().delimiter(b'\t').from_path(labels)?.deserialize() {
        let (_, id, begin, end, _, wanted): (String, String, usize, usize, String, String) = label?;
        let found = rows
            .clone()
            .filter(|row| row.note == id && covers(row, Span::new(begin, end)))
            .find_map(|row| row.date.as_ref());
        counts[match found {
            Some(date) if date.starts_with(&wanted) => 0,
            Some(date) if !wanted.starts_with(date) => 1,
            _ => 2,
        }] += 1;
    }
    let all = counts.iter().sum();
    Ok(Table {
        title: "Onsets, diagnoses, therapies and operations in MACCROBAT dev and the test notes (model-labelled)"
            .into(),
        columns: &["Dates", "Labelled", "Right", "Wrong", "Missing"],
        rows: vec![("All".into(), all, counts.map(|count| share(count, all)).into())],
    })
}
