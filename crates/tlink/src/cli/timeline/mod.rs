//! `tlink timeline`.

mod events;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use tlink::time::dates::Mention;
use tlink::{Document, EpisodeRow, Episodes, EventRow, Extractor, TIMELINE_TEXT_LIMIT, Terms};
use tlink_formats::Reader;
use tlink_formats::internal::{Opened, is_stream, is_table_of_events, read_opened};

use super::annotator::{Annotator, Finding, Loaded};
use super::bulk::{Failure, Made, Notes, Place, Shape, check_length, count};
use super::input::Input;
use super::output::extension;
use super::table::Table;
use super::{Global, Outcome, Usage};

/// Draw each patient's timeline, or list when each concept first and last happened
#[derive(Args)]
#[command(after_help = "\
Raw notes are extracted on the way. Annotated ones keep their annotations, and rules fill in what they lack. If a run \
with -o is killed, the same command goes on from OUT.partial.

Examples:
  tlink timeline data/examples/notes.csv -o timeline.html
  tlink timeline data/examples/notes.csv --terms data/examples/terms.csv -o first-dates.csv
  tlink timeline extracted.jsonl.gz --patient 10042 -o 10042.html")]
pub struct Timeline {
    /// Raw notes, an annotated corpus, or what extract wrote: a file, a folder, or - for standard input
    path: PathBuf,
    /// The format to write [default: by OUT's extension; with no OUT, csv]
    #[arg(long, value_enum, value_name = "FORMAT", ignore_case = true)]
    to: Option<To>,
    /// The file to write [default: standard output]
    #[arg(short, long = "output", visible_alias = "out", value_name = "OUT")]
    out: Option<PathBuf>,
    /// Replace a file that exists
    #[arg(long)]
    force: bool,
    /// Take only this patient's notes; may be repeated
    #[arg(long = "patient", value_name = "ID")]
    patients: Vec<String>,
    #[command(flatten)]
    finding: Finding,
    #[command(flatten)]
    annotator: Annotator,
    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum To {
    /// A page with the notes beside their timelines
    Html,
    /// A row for each patient and concept
    Csv,
}

/// What PATH holds.
enum Source {
    Notes(Reader),
    /// Standard input, which is a table of events.
    PipedEvents(Opened),
    Events(Vec<PathBuf>),
}

impl Timeline {
    pub fn run(self, global: &Global) -> Result<Outcome> {
        let to = self.format()?;
        let loaded = self.annotator.load(&self.finding, &self.input, global)?;
        let source = self.source()?;
        if !matches!(source, Source::Notes(_)) {
            self.refuse_what_needs_text(to)?;
        }
        let work = loaded.fingerprint(&format!("timeline {to:?} {:?}", self.patients));
        let place = Place::new(self.out(), Shape::File, self.force, work)?;
        match source {
            Source::Notes(reader) if to == To::Html => self.page(reader, &loaded, place),
            source => self.table(source, &loaded, place),
        }
    }

    fn out(&self) -> &Path {
        self.out.as_deref().unwrap_or(Path::new("-"))
    }

    fn format(&self) -> Result<To> {
        let to = match (self.to, extension(self.out()).as_str()) {
            (Some(to), _) => to,
            (None, "html" | "htm") => To::Html,
            (None, "csv" | "tsv") => To::Csv,
            _ if is_stream(self.out()) => To::Csv,
            _ => bail!(Usage(format!(
                "-o {}: the name does not show the format: end it in .html or .csv, or give --to",
                self.out().display()
            ))),
        };
        if to == To::Html && self.out.is_none() && io::stdout().is_terminal() {
            bail!(Usage("name a file for the page, as in -o timeline.html".into()));
        }
        Ok(to)
    }

    fn source(&self) -> Result<Source> {
        let mut options = self.input.options();
        options.refuse_bad_dates = true;
        if is_stream(&self.path) {
            let input = Opened::new(&self.path, options.encoding)?;
            let is_events = is_table_of_events(input.first_line());
            return Ok(if is_events {
                Source::PipedEvents(input)
            } else {
                Source::Notes(read_opened(input, &options)?)
            });
        }
        let tables = events::tables(&self.path, options.encoding);
        Ok(if tables.is_empty() {
            Source::Notes(tlink_formats::read(&self.path, &options)?)
        } else {
            Source::Events(tables)
        })
    }

    fn refuse_what_needs_text(&self, to: To) -> Result<()> {
        let path = self.path.display();
        if to == To::Html {
            bail!(Usage(format!(
                "{path} holds events without their notes: for a page, give the notes or extract's jsonl"
            )));
        } else if self.finding.terms.is_some() {
            tracing::warn!("{path} holds events without their notes, so its own concepts are used, and not --terms");
        }
        Ok(())
    }

    fn notes(&self, reader: Reader) -> Notes<'_> {
        Notes { path: &self.path, reader, strict: false, need_dates: true }
    }

    fn preparation(&self, loaded: &Loaded, to: To) -> Preparation {
        Preparation {
            extractor: loaded.extractor.clone(),
            terms: loaded.terms.clone(),
            patients: self.patients.clone(),
            to,
        }
    }

    fn page(&self, reader: Reader, loaded: &Loaded, mut place: Place) -> Result<Outcome> {
        let (preparation, mut notes, mut bytes) = (self.preparation(loaded, To::Html), Vec::new(), 0);
        let work = move |note| preparation.apply(note, serde_json::to_vec);
        let tally = self.notes(reader).run(&mut place, work, |result| {
            if !result.is_empty() {
                let note: Document = serde_json::from_slice(result)?;
                bytes += note.text.len();
                notes.push(note);
            }
            // It refuses, with the limit, before any more is read.
            if bytes > TIMELINE_TEXT_LIMIT {
                tlink::timeline_html(&notes)?;
            }
            Ok(())
        })?;
        let has_events = notes.iter().flat_map(|note| &note.entities).any(|entity| entity.kind == "EVENT");
        if notes.is_empty() {
            bail!("{}: no note has the patient that --patient names", self.path.display());
        } else if let Some(why) = loaded.cannot_find_events(&self.finding).filter(|_| !has_events) {
            bail!(Usage(why.into()));
        }
        let page = tlink::timeline_html(&notes)?;
        place.write(|file| file.write_all(page.as_bytes()))?;
        place.finish(&format!("the timeline of {}", count(notes.len(), "note")))?;
        Ok(tally.outcome())
    }

    fn table(&self, source: Source, loaded: &Loaded, mut place: Place) -> Result<Outcome> {
        let mut episodes = Episodes::default();
        let mut add = |mention: Mention| {
            if is_chosen(&self.patients, &mention.patient) {
                episodes.add_mention(mention);
            }
        };
        let has_terms = loaded.terms.is_some() && matches!(source, Source::Notes(_));
        let after_rows = |bad_rows| if bad_rows == 0 { Outcome::Done } else { Outcome::PassedOver };
        let outcome = match source {
            Source::PipedEvents(input) => after_rows(events::read(input, &self.path, add)?),
            Source::Events(tables) => {
                let read = |path: &PathBuf| events::read(Opened::new(path, self.input.encoding)?, path, &mut add);
                after_rows(tables.iter().map(read).sum::<Result<usize>>()?)
            }
            Source::Notes(reader) => {
                let preparation = self.preparation(loaded, To::Csv);
                let work = move |note| preparation.apply(note, |note| serde_json::to_vec(&events_with_concepts(note)));
                let take = |result: &[u8]| {
                    for events in serde_json::Deserializer::from_slice(result).into_iter::<Vec<EventRow>>() {
                        for event in events? {
                            events::mentions(&event)?.into_iter().for_each(&mut add);
                        }
                    }
                    Ok(())
                };
                self.notes(reader).run(&mut place, work, take)?.outcome()
            }
        };
        match episodes.rows().len() {
            0 if !self.patients.is_empty() => {
                tracing::warn!("no note has a patient that --patient names, or none of those mentions a concept");
            }
            0 if has_terms => tracing::warn!("no note that was read mentions a concept"),
            0 => bail!(Usage(format!(
                "no event in {} has a concept: give --terms FILE, a CSV of concept,term, with the notes, here or to \
                 extract; or ask for a page with -o timeline.html",
                self.path.display()
            ))),
            _ if episodes.rows().any(|episode| episode.anonymous) => {
                tracing::warn!("a note that names no patient is a patient of its own, under the note's id")
            }
            _ => {}
        }
        let table = Table::new(EpisodeRow::COLUMNS.iter().copied(), self.out());
        place.write(|file| {
            file.write_all(&table.header())?;
            table.write(episodes.rows().map(EpisodeRow::from), file)
        })?;
        place.finish(&count(episodes.rows().len(), "row"))?;
        Ok(outcome)
    }
}

/// What is done to each note on its way to a timeline.
struct Preparation {
    extractor: Extractor,
    terms: Option<Terms>,
    patients: Vec<String>,
    to: To,
}

impl Preparation {
    /// The result is empty for a note that adds nothing.
    fn apply(
        &self,
        mut note: Document,
        result: impl Fn(&Document) -> serde_json::Result<Vec<u8>>,
    ) -> Result<Made, Failure> {
        if !is_chosen(&self.patients, &note.patient) {
            return Ok(Made::default());
        }
        let note = if note.entities.iter().all(|entity| entity.kind == "DOCTIME") {
            check_length(&note)?;
            // The model is most of the work, and only a term's mention can reach the table.
            if self.to == To::Csv && !self.mentions_a_term(&note) {
                return Ok(Made::default());
            }
            self.extractor.extract(note)?
        } else {
            // These terms take the place of any with which it was extracted.
            for entity in note.entities.iter_mut().filter(|_| self.terms.is_some()) {
                entity.properties.retain(|name, _| name != "Concept");
            }
            self.extractor.complete(note)
        };
        Ok(Made::new(&note, result(&note).map_err(|error| Failure::Run(error.into()))?))
    }

    fn mentions_a_term(&self, note: &Document) -> bool {
        self.terms.as_ref().is_some_and(|terms| {
            let mut bare = Document::new("", &note.text);
            terms.mark(&mut bare);
            !bare.entities.is_empty()
        })
    }
}

fn events_with_concepts(note: &Document) -> Vec<EventRow> {
    if note.entities.iter().all(|entity| entity.properties.get("Concept").is_none()) {
        return Vec::new();
    }
    tlink::events(note).into_iter().filter(|event| event.concept.is_some()).collect()
}

fn is_chosen(patients: &[String], patient: &Option<String>) -> bool {
    patients.is_empty() || patient.as_ref().is_some_and(|patient| patients.contains(patient))
}
