//! The jobs that write each note with its annotations: `extract` and `predict`.

use std::io::{self, IsTerminal};
use std::path::Path;

use tlink_document::clinical::Kind;
use tlink_formats::internal::json_line;
use tlink_formats::output::{extension, is_stream};
use tlink_formats::table::TableWriter;
use tlink_formats::{Format, Writer};

use super::convert::refuse_standard_output;
use super::notes::{Notes, Rendered};
use super::place::{Place, Shape};
use super::{Job, Progress, Tally, count, is_standard};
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
}

impl To {
    fn folder_format(self) -> Option<Format> {
        match self {
            Self::Anafora => Some(Format::Anafora),
            Self::Brat => Some(Format::Brat),
            Self::Xmi => Some(Format::Xmi),
            Self::Text | Self::Csv | Self::Jsonl => None,
        }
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
}

impl Output {
    /// The form that is written to `out`.
    pub fn form(&self, out: &Path) -> Result<To> {
        let to = match (self.to, extension(out).as_str()) {
            (Some(to), _) => to,
            (None, "jsonl" | "ndjson" | "json") => To::Jsonl,
            (None, "csv" | "tsv") => To::Csv,
            (None, "txt" | "text") => To::Text,
            _ if is_standard(out) && io::stdout().is_terminal() => To::Text,
            _ if is_stream(out) => To::Jsonl,
            _ => {
                let advice = "the name does not show the format: end it in .jsonl, .csv or .txt, or give --to";
                return Err(Error::usage(format_args!("-o {}: {advice}", out.display())));
            }
        };
        if !matches!(to, To::Csv | To::Text) && !self.kinds.is_empty() {
            return Err(Error::usage("--kind takes effect only with --to csv or text"));
        }
        to.folder_format().map(|format| refuse_standard_output(out, format)).transpose()?;
        Ok(to)
    }

    fn render(&self, note: &Document, to: To, table: &TableWriter) -> io::Result<Vec<u8>> {
        let is_shown = |row: &EventRow| match row.kind.as_deref().and_then(Kind::parse) {
            kind if !self.kinds.is_empty() => self.kinds.contains(&kind.unwrap_or(Kind::Other)),
            kind => to == To::Csv || kind != Some(Kind::Other) || row.concept.is_some(),
        };
        let all = || if self.show_text { crate::events_with_sentences(note) } else { crate::events(note) };
        let rows = || Vec::from_iter(all().into_iter().filter(is_shown));
        match to {
            To::Text => Ok(readable(note, rows()).into()),
            To::Csv => {
                let mut bytes = Vec::new();
                table.write(rows(), &mut bytes).map(|()| bytes)
            }
            To::Jsonl => json_line(note),
            To::Anafora | To::Brat | To::Xmi => Ok(serde_json::to_vec(note)?),
        }
    }
}

impl Job {
    /// Finds the events, times and links of raw notes. A bad note is listed and passed over.
    pub fn extract(&self, output: &Output, progress: &mut dyn Progress) -> Result<Tally> {
        output.form(&self.out)?;
        let (reading, extractor) = (self.checked_reading()?, self.setup.extractor()?);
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
        output.form(&self.out)?;
        let (reading, extractor) = (self.checked_reading()?, self.setup.extractor()?);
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
        let table = TableWriter::new(
            EventRow::COLUMNS.iter().flat_map(|&name| {
                [name].into_iter().chain((output.show_text && name == "conflict").then_some("sentence"))
            }),
            out,
        );
        let heading = if to == To::Csv { table.header() } else { Vec::new() };
        let shape = if to.folder_format().is_some() { Shape::Folder } else { Shape::Joined(&heading) };
        let work = self.setup.fingerprint(&format!("{command} {to:?} {output:?} {table:?}"));
        let mut place = Place::new(out, shape, self.writing.force, work)?;

        let mut writer = None;
        if let (Some(format), Some(folder)) = (to.folder_format(), place.content()) {
            std::fs::create_dir(&folder).map_err(Error::io(&folder))?;
            writer = Some(Writer::into_folder(&folder, out, format, &self.writing)?);
        }
        let work = move |note| {
            let note = annotate(&extractor, note)?;
            Ok(Rendered::new(&note, output.render(&note, to, &table).map_err(Error::data)?))
        };
        // A folder has files that depend on all its notes, so a run that resumes writes it again from the results.
        let tally = notes.run(&mut place, work, |result| match &mut writer {
            Some(writer) => Ok(writer.write(&serde_json::from_slice(result).map_err(Error::data)?)?),
            None => Ok(()),
        })?;
        if let Some(writer) = writer {
            writer.finish()?.losses.iter().for_each(|loss| tracing::warn!("{loss}"));
        }
        place.finish(&count(tally.notes, "note"))?;
        Ok(tally)
    }
}
