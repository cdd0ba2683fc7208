//! On invented charts: do the episodes have the right starts and ends?

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use tlink::{CourseRow, Episodes, Extractor, Terms};

use super::{Table, share};

#[derive(Deserialize)]
struct Episode {
    patient: String,
    concept: String,
    episode: usize,
    start: Option<String>,
    end: Option<String>,
}

/// A date is right if it lies in the true one, which is as fine as the notes allow.
pub(super) fn table(extractor: &Extractor, charts: &Path, parts: &[&str]) -> Result<Table> {
    let row = |&part: &&str| {
        let (folder, mut episodes) = (charts.join(part), Episodes::of_terms());
        let extractor = extractor.clone().terms(Terms::read(folder.join("terms.csv"))?);
        for note in tlink::read(folder.join("notes.jsonl"))? {
            episodes.add(&extractor.extract(note)?);
        }
        let (found, mut counts) = (Vec::from_iter(episodes.courses()), [0; 3]);
        for truth in csv::Reader::from_path(folder.join("episodes.csv"))?.deserialize() {
            let Episode { patient, concept, episode, start, end } = truth?;
            let own =
                found.iter().find(|own| (&own.patient, &own.concept, own.episode) == (&patient, &concept, episode));
            let (start_of, end_of) = (|own: &CourseRow| own.start.clone(), |own: &CourseRow| own.end.clone());
            for (wanted, given) in [(start, own.and_then(start_of)), (end, own.and_then(end_of))] {
                wanted.into_iter().for_each(|wanted| {
                    counts[given.as_ref().map_or(2, |date| usize::from(!date.starts_with(&wanted)))] += 1
                });
            }
        }
        let all = counts.iter().sum();
        Ok((part.into(), all, counts.map(|count| share(count, all)).into()))
    };
    Ok(Table {
        title: "Invented charts with their terms (model-labelled)".into(),
        columns: &["Charts", "Starts and ends", "Right", "Wrong", "Missing"],
        rows: parts.iter().map(row).collect::<Result<_>>()?,
    })
}
