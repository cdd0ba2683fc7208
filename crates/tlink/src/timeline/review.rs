//! From notes to the page on which a sample of first dates is reviewed, and from verdicts to corrections.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use tlink_chart::Review;
use tlink_formats::ReadOptions;
use tlink_formats::output::is_stream;

use super::preparation::Preparation;
use super::{Options, Source, To};
use crate::bulk::place::{Place, Shape};
use crate::bulk::{Job, Progress, Tally, count};
use crate::review::{Verdict, draw, read_verdicts};
use crate::{Document, Episodes, Error, EventRow, Result, TooLarge};

impl Job {
    /// Writes a page on which a person checks `size` pairs of a patient and a concept, drawn by `seed`.
    ///
    /// The notes are read twice, and only those of the patients drawn are kept in memory.
    pub fn review(&self, size: usize, seed: u64, progress: &mut dyn Progress) -> Result<Tally> {
        let options = Options { to: Some(To::Html), ..Options::default() };
        options.form(&self.out)?;
        let (reading, preparation) =
            (self.checked_reading()?, Arc::new(Preparation::new(&self.setup, &options, To::Csv)?));
        let concepts = preparation.extractor.concepts();
        if concepts.is_empty() {
            return Err(Error::usage(
                "a review needs --terms FILE, a CSV of concept,term, to know what could have been missed",
            ));
        } else if is_stream(&self.path) {
            return Err(Error::usage("a review reads the notes twice, so give a file or a folder"));
        }
        let Source::Notes(reader) = self.source(&reading)? else {
            return Err(Error::usage(format_args!(
                "{} holds events without their notes: give the notes",
                self.path.display()
            )));
        };
        let mut place = Place::new(&self.out, Shape::File, self.writing.force, self.setup.fingerprint("review"))?;
        let (mut episodes, mut patients) = (Episodes::of_terms(), BTreeSet::new());
        let tally = self.prepare(*reader, &preparation, (&mut place, progress), |result, head| {
            patients.insert(head.subject().into());
            let events: Vec<EventRow> = serde_json::from_slice(result).map_err(Error::data)?;
            events.iter().try_for_each(|event| episodes.add_row(event)).map_err(Error::Data)
        })?;

        let questions = draw(&episodes, &patients, &concepts, size, seed);
        let drawn = HashSet::<&str>::from_iter(questions.iter().map(|own| own.patient.as_str()));
        let (mut notes, mut bytes) = (Vec::new(), 0);
        let too_large =
            |_| Error::data("the notes of the patients drawn are more than a page can hold: give a smaller --sample");
        for note in tlink_formats::read(&self.path, &reading)?.flatten().map(|parsed| parsed.document) {
            if drawn.contains(note.patient().unwrap_or(&note.id)) {
                bytes += note.text.len();
                notes.push(note);
                TooLarge::check_totals(notes.len(), bytes, 0).map_err(too_large)?;
            }
        }
        // Any note that fails here has been listed already.
        let notes: Vec<Document> =
            notes.into_par_iter().filter_map(|note| preparation.extractor.prepare(note, true).ok()).collect();
        let page = tlink_page::review_html(&questions, &notes);
        place.write(|file| file.write_all(page.as_bytes()))?;
        place.finish(&format!("a review of {}", count(questions.len(), "answer")))?;
        Ok(tally.conclude())
    }
}

/// The settled verdicts of `--corrections`.
#[derive(Default)]
pub(super) struct Corrections {
    path: PathBuf,
    verdicts: Vec<Verdict>,
    patients: HashSet<String>,
}

impl Corrections {
    pub fn read(options: &Options, reading: &ReadOptions) -> Result<Self> {
        let Some(path) = &options.corrections else { return Ok(Self::default()) };
        // `--quoting` describes the notes.
        let mut own = ReadOptions::default();
        (own.encoding, own.date_order) = (reading.encoding, reading.date_order);
        let mut verdicts = read_verdicts(path, &own)?;
        verdicts.retain(|verdict| !verdict.is_open && options.chooses(Some(&verdict.review.patient)));
        Ok(Self {
            path: path.clone(),
            patients: verdicts.iter().map(|own| own.review.patient.clone()).collect(),
            verdicts,
        })
    }

    /// Whether a verdict is about this patient.
    pub fn concerns(&self, patient: &str) -> bool {
        self.patients.contains(patient)
    }

    /// The verdicts whose patient and concept the run has met, with the concept as the run spells it. The others are listed.
    pub fn matched<'c>(&self, patients: &BTreeSet<String>, concepts: impl Iterator<Item = &'c str>) -> Vec<Review> {
        let known = HashMap::<_, _>::from_iter(
            concepts.take_while(|_| !self.verdicts.is_empty()).map(|name| (Episodes::key(name), name)),
        );
        let matched = |Verdict { review, line, .. }: &Verdict| {
            let has_patient = patients.contains(&review.patient);
            let Some(&name) = known.get(&Episodes::key(&review.concept)).filter(|_| has_patient) else {
                let what = if has_patient { "concept" } else { "patient" };
                tracing::warn!(
                    "{}:{line}: the verdict matches nothing, since the run has no such {what}",
                    self.path.display()
                );
                return None;
            };
            let mut review = review.clone();
            review.concept = name.into();
            Some(review)
        };
        self.verdicts.iter().filter_map(matched).collect()
    }
}
