//! The jobs that write each note with its annotations: `extract` and `predict`.

use std::io::{self, IsTerminal};
use std::path::Path;

use serde_json::Value;
use tlink_document::clinical::Kind;
use tlink_formats::internal::json_line;
use tlink_formats::output::{extension, is_stream};
use tlink_formats::table::TableWriter;
use tlink_formats::{Format, ReadOptions, Writer};

use super::convert::refuse_standard_output;
use super::notes::{Notes, Rendered};
use super::omop::{self, Numbering};
use super::place::{Place, Shape};
use super::sink::{check_parquet, csv_writer, names_parquet};
use super::{Job, Layout, Progress, Table, Tally, count, is_standard};
use crate::readable::readable;
use crate::{Document, Error, EventRow, Extractor, ModelError, Result};

/// A form in which annotated notes are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum To {
    /// For a person to read
    Text,
    /// A row for each event
    Csv,
    /// A line for each note
    Jsonl,
    /// A folder for Anafora
    Anafora,
    /// A folder for brat
    Brat,
    /// A folder for UIMA and INCEpTION
    Xmi,
    /// A row for each event, with typed columns and real dates
    Parquet,
    /// OMOP's table NOTE_NLP, as CSV, or as Parquet for -o NAME.parquet
    Omop,
}

impl To {
    fn folder_format(self) -> Option<Format> {
        match self {
            Self::Anafora => Some(Format::Anafora),
            Self::Brat => Some(Format::Brat),
            Self::Xmi => Some(Format::Xmi),
            Self::Text | Self::Csv | Self::Jsonl | Self::Parquet | Self::Omop => None,
        }
    }

    fn is_table(self) -> bool {
        matches!(self, Self::Csv | Self::Parquet | Self::Omop)
    }

    fn is_parquet(self, out: &Path) -> bool {
        self == Self::Parquet || self == Self::Omop && names_parquet(out)
    }
}

/// What is written of each note.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// The form. By default it goes by the output's extension, or is text on a terminal and JSON Lines in a pipe.
    pub to: Option<To>,
    /// Give each event's sentence, in a table or in text.
    pub show_text: bool,
    /// The kinds of event that a table or a text shows. By default a table has all, and a text all but `other`.
    pub kinds: Vec<Kind>,
    /// Columns of the notes, or keys of their JSON, that a table repeats in each of a note's rows.
    pub keep: Vec<String>,
    /// For OMOP, the id of the first row, if it is not 1.
    pub first_id: Option<i64>,
}

impl Output {
    /// The form that is written to `out`.
    pub fn form(&self, out: &Path) -> Result<To> {
        let to = match (self.to, extension(out).as_str()) {
            (Some(to), _) => to,
            (None, "jsonl" | "ndjson" | "json") => To::Jsonl,
            (None, "csv" | "tsv") => To::Csv,
            (None, "parquet") => To::Parquet,
            (None, "txt" | "text") => To::Text,
            _ if is_standard(out) && io::stdout().is_terminal() => To::Text,
            _ if is_stream(out) => To::Jsonl,
            _ => {
                let advice =
                    "the name does not show the format: end it in .jsonl, .csv, .parquet or .txt, or give --to";
                return Err(Error::usage(format_args!("-o {}: {advice}", out.display())));
            }
        };
        if !to.is_table() && to != To::Text && !self.kinds.is_empty() {
            return Err(Error::usage("--kind takes effect only with --to csv, parquet, omop or text"));
        } else if !to.is_table() && !self.keep.is_empty() {
            return Err(Error::usage("--keep takes effect only with --to csv, parquet or omop"));
        } else if to != To::Omop && self.first_id.is_some() {
            return Err(Error::usage("--first-id takes effect only with --to omop"));
        } else if to.is_parquet(out) {
            check_parquet(out)?;
        }
        to.folder_format().map(|format| refuse_standard_output(out, format)).transpose()?;
        Ok(to)
    }

    fn layout(&self, to: To) -> Layout {
        let layout = match to {
            To::Omop => omop::layout(),
            _ if self.show_text => Table::Events.layout(to == To::Parquet).with_sentence(),
            _ => Table::Events.layout(to == To::Parquet),
        };
        layout.keeping(self.keep.iter().cloned())
    }

    /// The bytes to write or, if the output is made from all the notes together, the note or its rows in JSON.
    fn render(&self, note: &Document, to: To, layout: &Layout, table: &TableWriter) -> io::Result<Vec<u8>> {
        let is_shown = |row: &EventRow| match row.kind.as_deref().and_then(Kind::parse) {
            kind if !self.kinds.is_empty() => self.kinds.contains(&kind.unwrap_or(Kind::Other)),
            kind => to.is_table() || kind != Some(Kind::Other) || row.concept.is_some(),
        };
        let all = || if self.show_text { crate::events_with_sentences(note) } else { crate::events(note) };
        let rows = || Vec::from_iter(all().into_iter().filter(is_shown));
        let kept = Vec::from_iter(self.keep.iter().map(|name| note.kept.get(name).map(String::as_str)));
        let cells = || rows().into_iter().map(|row| layout.cells(row, &kept));
        match to {
            To::Text => Ok(readable(note, rows()).into()),
            To::Csv => {
                let mut bytes = Vec::new();
                table.write(cells(), &mut bytes).map(|()| bytes)
            }
            To::Parquet => Ok(serde_json::to_vec(&Vec::from_iter(cells()))?),
            To::Omop => {
                let cells = omop::rows(note, &rows()).into_iter().map(|row| layout.cells(row, &kept));
                Ok(serde_json::to_vec(&Vec::from_iter(cells))?)
            }
            To::Jsonl => json_line(note),
            To::Anafora | To::Brat | To::Xmi => Ok(serde_json::to_vec(note)?),
        }
    }
}

impl Job {
    fn reading_for(&self, output: &Output) -> Result<ReadOptions> {
        output.form(&self.out)?;
        let mut reading = self.checked_reading()?;
        reading.kept.clone_from(&output.keep);
        Ok(reading)
    }

    /// Finds the events, times and links of raw notes. A bad note is listed and passed over.
    pub fn extract(&self, output: &Output, progress: &mut dyn Progress) -> Result<Tally> {
        let (reading, extractor) = (self.reading_for(output)?, self.setup.extractor()?);
        self.setup.check_finds_events(&extractor)?;
        let notes = Notes {
            path: &self.path,
            reader: tlink_formats::read(&self.path, &reading)?,
            strict: false,
            need_dates: true,
            progress,
        };
        Ok(self.annotate(notes, output, extractor, "extract", Extractor::extract)?.conclude())
    }

    /// Finds the links between the entities of annotated notes. A note that cannot be read stops it.
    pub fn predict(&self, output: &Output, progress: &mut dyn Progress) -> Result<Tally> {
        let (reading, extractor) = (self.reading_for(output)?, self.setup.extractor()?);
        let Some(model) = extractor.model() else {
            return Err(Error::usage(
                "this build has no ready-made model: give --model with one that `tlink train` wrote",
            ));
        };
        let (reader, need_dates) = (tlink_formats::read(&self.path, &reading)?, model.finds_entities());
        let notes = Notes { path: &self.path, reader, strict: true, need_dates, progress };
        let tally = self.annotate(notes, output, extractor.clone(), "predict", Extractor::predict)?;
        match tally {
            // The counts leave out these notes.
            Tally { passed_over: 1.., .. } | Tally { resumed: 1.., .. } => {}
            Tally { entities: 0, .. } => {
                tracing::warn!("the notes have no entities, and predict only links those that are given: use extract")
            }
            Tally { links: 0, .. } => {
                let threshold = self.setup.threshold.unwrap_or(model.threshold());
                let labels = Vec::from_iter(model.schema().labels.iter().take(5).map(ToString::to_string)).join(" | ");
                tracing::warn!("the model found no links at the threshold {threshold}; it knows {labels}");
            }
            Tally { links, entities, .. } => tracing::info!("found {links} links between {entities} entities"),
        }
        Ok(tally.conclude())
    }

    /// Annotates each note and writes it. `command` names what `annotate` does.
    fn annotate(
        &self,
        notes: Notes,
        output: &Output,
        extractor: Extractor,
        command: &str,
        annotate: fn(&Extractor, Document) -> Result<Document, ModelError>,
    ) -> Result<Tally> {
        let (to, out, output) = (output.form(&self.out)?, &self.out, output.clone());
        let layout = output.layout(to);
        let table = csv_writer(&layout, out);
        let heading = if to == To::Csv { table.header() } else { Vec::new() };
        let shape = match to {
            To::Text | To::Csv | To::Jsonl => Shape::Joined(&heading),
            To::Parquet | To::Omop => Shape::File,
            To::Anafora | To::Brat | To::Xmi => Shape::Folder,
        };
        let work = self.setup.fingerprint(&format!("{command} {to:?} {output:?} {table:?}"));
        let mut place = Place::new(out, shape, self.writing.force, work)?;
        place.answers_bad_notes = to == To::Jsonl && is_standard(&self.path);

        let mut sink = matches!(shape, Shape::File).then(|| place.table(&layout, to.is_parquet(out))).transpose()?;
        let mut numbering = (to == To::Omop).then(|| Numbering::new(output.first_id.unwrap_or(1)));
        let mut writer = None;
        if let (Some(format), Some(folder)) = (to.folder_format(), place.content()) {
            std::fs::create_dir(&folder).map_err(Error::io(&folder))?;
            writer = Some(Writer::into_folder(&folder, out, format, &self.writing)?);
        }
        let extractor = if to.is_table() || to == To::Text { extractor.for_rows() } else { extractor };
        let work = move |note: Document| {
            if to == To::Omop && omop::note_id(&note).is_none() {
                return Ok(Rendered::refused(omop::BAD_ID));
            }
            let note = annotate(&extractor, note)?;
            Ok(Rendered::new(&note, output.render(&note, to, &layout, &table).map_err(Error::data)?))
        };
        // A folder's files, Parquet's footer and OMOP's ids depend on all the notes, so a run that resumes writes them
        // again from the results.
        let tally = notes.run(&mut place, work, |result| match (&mut writer, &mut sink) {
            (Some(writer), _) => Ok(writer.write(&serde_json::from_slice(result).map_err(Error::data)?)?),
            (None, Some(sink)) => {
                let mut rows: Vec<Vec<Value>> = serde_json::from_slice(result).map_err(Error::data)?;
                if let Some(numbering) = &mut numbering {
                    rows.iter_mut().try_for_each(|row| numbering.stamp(row))?;
                }
                sink.push(rows)
            }
            (None, None) => Ok(()),
        })?;
        if let Some(sink) = sink {
            place.keep();
            sink.finish()?;
        }
        if let Some(writer) = writer {
            writer.finish()?.losses.iter().for_each(|loss| tracing::warn!("{loss}"));
        }
        place.finish(&count(tally.notes, "note"))?;
        Ok(tally)
    }
}
