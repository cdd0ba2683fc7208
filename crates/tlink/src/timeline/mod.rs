//! From raw notes, annotated notes or tables of events to each patient's dates or page.

mod events;
mod kept;
mod preparation;
mod review;
mod write;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tlink_formats::internal::{Opened, read_opened};
use tlink_formats::output::{extension, is_stream};
use tlink_formats::{ReadOptions, Reader};

use self::kept::Kept;
use self::preparation::{Head, Preparation};
use self::review::Corrections;
use crate::bulk::notes::Notes;
use crate::bulk::place::{Place, Shape};
use crate::bulk::sink::{check_parquet, names_parquet};
use crate::bulk::{Job, Progress, Tally, count, is_standard};
use crate::{Document, Episodes, Error, EventRow, Model, Result, TooLarge};

/// A form in which timelines are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum To {
    /// A page with the notes beside their timelines
    Html,
    /// A row for each patient and concept
    Csv,
    /// A row for each course of a drug, bout of an illness or occurrence of a procedure
    Episodes,
    /// The rows of csv, with typed columns and real dates. For episodes, give -o NAME.parquet
    Parquet,
    /// Episodes as FHIR R4 resources, one a line
    #[cfg(feature = "fhir")]
    Fhir,
}

/// What [`Job::timeline`] writes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The form. By default it goes by the output's extension, or is CSV in a pipe.
    pub to: Option<To>,
    /// Take only these patients' notes. Empty for all.
    pub patients: Vec<String>,
    /// A review's verdicts, or a table of `patient,concept,first`, which take the place of what the notes say.
    pub corrections: Option<PathBuf>,
    /// Columns of the notes, or keys of their JSON, that a table gives for the first and the last note that a row cites.
    pub keep: Vec<String>,
}

impl Options {
    fn form(&self, out: &Path) -> Result<To> {
        let to = self.named_form(out)?;
        if !self.keep.is_empty() && !matches!(to, To::Csv | To::Episodes | To::Parquet) {
            return Err(Error::usage("--keep takes effect only with --to csv, episodes or parquet"));
        } else if self.is_parquet(out) {
            check_parquet(out)?;
        }
        Ok(to)
    }

    fn is_parquet(&self, out: &Path) -> bool {
        self.to == Some(To::Parquet) || matches!(self.to, None | Some(To::Episodes)) && names_parquet(out)
    }

    fn named_form(&self, out: &Path) -> Result<To> {
        match (self.to, extension(out).as_str()) {
            (Some(To::Html), _) if is_standard(out) && io::stdout().is_terminal() => {
                Err(Error::usage("name a file for the page, as in -o timeline.html"))
            }
            (Some(to), _) => Ok(to),
            (None, "html" | "htm") => Ok(To::Html),
            (None, "csv" | "tsv") => Ok(To::Csv),
            (None, "parquet") => Ok(To::Parquet),
            #[cfg(feature = "fhir")]
            (None, "ndjson") => Ok(To::Fhir),
            _ if is_stream(out) => Ok(To::Csv),
            _ => {
                let advice = "the name does not show the format: end it in .html, .csv or .parquet, or give --to";
                Err(Error::usage(format_args!("-o {}: {advice}", out.display())))
            }
        }
    }

    fn chooses(&self, patient: Option<&str>) -> bool {
        self.patients.is_empty() || self.patients.iter().any(|chosen| Some(chosen.as_str()) == patient)
    }

    /// Refuses a choice of patients of whom none was `seen`, and warns if only some were.
    fn check_patients(&self, path: &Path, seen: &BTreeSet<String>) -> Result<()> {
        let missing = Vec::from_iter(self.patients.iter().filter(|chosen| !seen.contains(*chosen)));
        if !missing.is_empty() && seen.is_empty() {
            return Err(Error::data(format_args!("{}: no note has the patient that --patient names", path.display())));
        }
        missing.iter().for_each(|patient| tracing::warn!("no note has the patient {patient:?}, whom --patient names"));
        Ok(())
    }
}

/// What the path holds.
enum Source {
    Notes(Box<Reader>),
    /// Standard input, which is a table of events.
    PipedEvents(Opened),
    Events(Vec<PathBuf>),
}

impl Job {
    /// Writes the patients' timelines. Raw notes are extracted on the way, and rules fill in what annotated ones lack.
    pub fn timeline(&self, options: &Options, progress: &mut dyn Progress) -> Result<Tally> {
        let (to, reading) = (options.form(&self.out)?, self.checked_reading()?);
        let preparation = Arc::new(Preparation::new(&self.setup, options, to)?);
        tlink_formats::output::refuse_overlap(&self.out, &options.corrections)?;
        let (corrections, mut reading) = (Corrections::read(options, &reading)?, reading);
        reading.excluded.extend(options.corrections.clone());
        reading.kept.clone_from(&options.keep);
        let source = self.source(&reading)?;
        if !matches!(source, Source::Notes(_)) {
            self.refuse_what_needs_text(to)?;
        } else if to == To::Html && !is_stream(&self.path) {
            self.check_page_size(options, &reading)?;
        }
        let work = self.setup.fingerprint(&format!("timeline {:?} {:?} {to:?}", options.patients, options.keep));
        let place = Place::new(&self.out, Shape::File, self.writing.force, work)?;
        let tally = match source {
            Source::Notes(reader) if to == To::Html => self.page(*reader, &preparation, &corrections, place, progress),
            source => self.table(source, &preparation, &corrections, place, progress),
        };
        tally.map(Tally::conclude)
    }

    fn source(&self, reading: &ReadOptions) -> Result<Source> {
        if is_stream(&self.path) {
            let input = Opened::new(&self.path, reading.encoding)?;
            return Ok(if input.is_table_of_events() {
                Source::PipedEvents(input)
            } else {
                Source::Notes(read_opened(input, reading)?.into())
            });
        }
        let tables = events::tables(&self.path, reading.encoding);
        Ok(if tables.is_empty() {
            Source::Notes(tlink_formats::read(&self.path, reading)?.into())
        } else {
            Source::Events(tables)
        })
    }

    fn refuse_what_needs_text(&self, to: To) -> Result<()> {
        let reading = &self.reading;
        let chooses_notes =
            reading.columns.names_any() || !reading.row_conditions.is_empty() || reading.patient_from_folder;
        let flag = self
            .setup
            .model_options()
            .or(self.setup.rule_options())
            .or(chooses_notes.then_some("a flag for reading notes"));
        let advice = match flag {
            _ if to == To::Html => "for a page, give the notes or extract's jsonl".into(),
            Some(flag) => format!("{flag} cannot take effect: give it to extract, or give the notes here"),
            None => return Ok(()),
        };
        Err(Error::usage(format_args!("{} holds events without their notes: {advice}", self.path.display())))
    }

    /// Reads the notes once beforehand, which takes a small part of the time that annotating them does.
    fn check_page_size(&self, options: &Options, reading: &ReadOptions) -> Result<()> {
        let notes = tlink_formats::read(&self.path, reading)?.flatten().map(|parsed| parsed.document);
        TooLarge::check(notes.filter(|note| options.chooses(note.patient()))).map_err(Error::data)
    }

    /// Gives `take` the result of each note that has one, with its head, and checks that every option took effect.
    fn prepare(
        &self,
        reader: Reader,
        preparation: &Arc<Preparation>,
        (place, progress): (&mut Place, &mut dyn Progress),
        mut take: impl FnMut(&[u8], &Head) -> Result<()>,
    ) -> Result<Tally> {
        let (own, notes) =
            (preparation.clone(), Notes { path: &self.path, reader, strict: false, need_dates: true, progress });
        let (mut patients, mut has_raw) = (BTreeSet::new(), false);
        let tally = notes.run(
            place,
            move |note| own.apply(note),
            |result| {
                let Some((head, body)) = preparation::split(result)? else { return Ok(()) };
                patients.extend(head.patient.clone().filter(|_| !preparation.options.patients.is_empty()));
                has_raw |= head.is_raw;
                take(body, &head)
            },
        )?;
        preparation.options.check_patients(&self.path, &patients)?;
        if let Some(flag) = self.setup.model_options().filter(|_| !has_raw) {
            let path = self.path.display();
            return Err(Error::usage(format_args!(
                "the notes in {path} are annotated already, so {flag} cannot take effect: give it to extract"
            )));
        }
        Ok(tally)
    }

    fn page(
        &self,
        reader: Reader,
        preparation: &Arc<Preparation>,
        corrections: &Corrections,
        mut place: Place,
        progress: &mut dyn Progress,
    ) -> Result<Tally> {
        let (mut notes, mut bytes) = (Vec::<Document>::new(), 0);
        let tally = self.prepare(reader, preparation, (&mut place, progress), |result, _| {
            notes.push(serde_json::from_slice(result).map_err(Error::data)?);
            bytes += notes[notes.len() - 1].text.len();
            TooLarge::check_totals(notes.len(), bytes, 0).map_err(Error::data)
        })?;
        if !notes.iter().flat_map(|note| &note.entities).any(|entity| entity.is_event()) {
            self.setup.check_finds_events(&preparation.extractor)?;
        }
        let patients = notes.iter().map(|note| note.patient().unwrap_or(&note.id).to_owned()).collect();
        let named = notes.iter().flat_map(|note| &note.entities).flat_map(|own| {
            own.concepts()
                .chain(own.context.as_ref().and_then(|own| own.name.as_deref()).filter(|_| !preparation.has_terms))
        });
        let reviews = corrections.matched(&patients, named.chain(preparation.extractor.concepts()));
        let page = tlink_page::reviewed_timeline_html(&notes, &reviews).map_err(Error::data)?;
        place.write(|file| file.write_all(page.as_bytes()))?;
        place.finish(&format!("the timeline of {}", count(notes.len(), "note")))?;
        Ok(tally)
    }

    fn table(
        &self,
        source: Source,
        preparation: &Arc<Preparation>,
        corrections: &Corrections,
        mut place: Place,
        progress: &mut dyn Progress,
    ) -> Result<Tally> {
        let (options, has_terms) = (&preparation.options, preparation.has_terms);
        let mut episodes = if has_terms { Episodes::of_terms() } else { Episodes::default() };
        let reviewed = RefCell::new(BTreeSet::new());
        let meet =
            |patient: &str| reviewed.borrow_mut().extend(corrections.concerns(patient).then(|| patient.to_owned()));
        let mut kept = Kept::new(&options.keep);
        let mut add = |event: &EventRow, cells: &[String]| {
            kept.add(event, cells);
            meet(event.patient.as_ref().unwrap_or(&event.note));
            episodes.add_row(event)
        };
        let mut read = |inputs: &mut dyn Iterator<Item = (Option<Opened>, &Path)>| {
            let (mut tally, mut patients) = (Tally::default(), BTreeSet::new());
            for (input, path) in inputs {
                tally.passed_over += events::read(input, path, &self.reading, &options.keep, |event, cells| {
                    if !options.chooses(event.patient.as_deref()) {
                        return Ok(());
                    }
                    patients.extend(event.patient.clone().filter(|_| !options.patients.is_empty()));
                    add(event, cells)
                })?;
            }
            options.check_patients(&self.path, &patients).map(|()| tally)
        };
        let mut has_raw = false;
        let tally = match source {
            Source::PipedEvents(input) => read(&mut [(Some(input), self.path.as_path())].into_iter())?,
            Source::Events(tables) => read(&mut tables.iter().map(|path| (None, path.as_path())))?,
            Source::Notes(reader) => self.prepare(*reader, preparation, (&mut place, progress), |result, head| {
                has_raw |= head.is_raw;
                meet(head.subject());
                let events: Vec<EventRow> = serde_json::from_slice(result).map_err(Error::data)?;
                events.iter().try_for_each(|event| add(event, &head.kept)).map_err(Error::Data)
            })?,
        };
        let reviews =
            corrections.matched(&reviewed.take(), episodes.concepts().chain(preparation.extractor.concepts()));
        reviews.into_iter().for_each(|review| episodes.review(review));
        if episodes.is_empty()
            && (has_terms
                || !options.patients.is_empty()
                || preparation.extractor.model().is_some_and(Model::gives_kinds) && has_raw)
        {
            tracing::warn!("no note that was read mentions a concept");
        } else if episodes.is_empty() {
            return Err(Error::usage(format_args!(
                "no event in {} has a concept or a kind: give --terms FILE, a CSV of concept,term, with the notes, here or to \
                 extract; or ask for a page with -o timeline.html",
                self.path.display()
            )));
        } else if episodes.has_anonymous() {
            tracing::warn!("a note that names no patient is a patient of its own, under the note's id")
        }
        self.write_episodes(&episodes, &kept, (options, preparation.to), place)?;
        Ok(tally)
    }
}
