//! The flags that say where and how a bulk run writes its notes.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use tlink::{Document, EventRow, Extractor};
use tlink_formats::internal::{is_stream, json_line};
use tlink_formats::{Format, Writer};

use super::Usage;
use super::annotator::Loaded;
use super::bulk::{Failure, Made, Notes, Place, Shape, Tally, count};
use super::output::{Writing, extension, refuse_standard_output};
use super::readable::readable;
use super::table::Table;

/// Where annotated notes go.
#[derive(Args)]
#[command(next_help_heading = "Writing")]
pub struct Results {
    /// The format to write [default: by OUT's extension; with no OUT, text on a terminal and otherwise jsonl]
    #[arg(long, value_enum, value_name = "FORMAT", ignore_case = true)]
    to: Option<To>,
    /// A file, gzipped if it ends in .gz, or a folder for anafora, brat and xmi [default: standard output]
    #[arg(short, long = "output", visible_alias = "out", value_name = "OUT")]
    out: Option<PathBuf>,
    /// Give each event's sentence, in csv and text
    #[arg(long)]
    show_text: bool,
    #[command(flatten)]
    writing: Writing,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum To {
    Text,
    Csv,
    Jsonl,
    Anafora,
    Brat,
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

impl Results {
    fn out(&self) -> &Path {
        self.out.as_deref().unwrap_or(Path::new("-"))
    }

    /// The format that the flags ask for.
    pub fn format(&self) -> Result<To> {
        let to = match (self.to, extension(self.out()).as_str()) {
            (Some(to), _) => to,
            (None, "jsonl" | "ndjson" | "json") => To::Jsonl,
            (None, "csv" | "tsv") => To::Csv,
            (None, "txt" | "text") => To::Text,
            _ if self.out() == Path::new("-") && io::stdout().is_terminal() => To::Text,
            _ if is_stream(self.out()) => To::Jsonl,
            _ => bail!(Usage(format!(
                "-o {}: the name does not show the format: end it in .jsonl, .csv or .txt, or give --to",
                self.out().display()
            ))),
        };
        to.folder_format().map(|format| refuse_standard_output(self.out(), format)).transpose()?;
        Ok(to)
    }

    /// Annotates each note and writes it. `command` names what `annotate` does.
    pub fn write(
        &self,
        notes: Notes,
        loaded: &Loaded,
        command: &str,
        annotate: fn(&Extractor, Document) -> Result<Document, Failure>,
    ) -> Result<Tally> {
        let (to, out, show_text) = (self.format()?, self.out(), self.show_text);
        let table = Table::new(EventRow::COLUMNS.iter().copied().chain(show_text.then_some("sentence")), out);
        let heading = if matches!(to, To::Csv) { table.header() } else { Vec::new() };
        let shape = if to.folder_format().is_some() { Shape::Folder } else { Shape::Joined(&heading) };
        let work = loaded.fingerprint(&format!("{command} {to:?} {table:?}"));
        let mut place = Place::new(out, shape, self.writing.force, work)?;

        let mut writer = None;
        if let (Some(format), Some(folder)) = (to.folder_format(), place.content()) {
            fs::create_dir(&folder).with_context(|| folder.display().to_string())?;
            writer = Some(Writer::into_folder(&folder, out, format, &self.writing.options("system"))?);
        }
        let extractor = loaded.extractor.clone();
        let work = move |note| {
            let note = annotate(&extractor, note)?;
            let bytes = render(&note, to, &table, show_text).map_err(|error| Failure::Run(error.into()))?;
            Ok(Made::new(&note, bytes))
        };
        // A folder has files that depend on all its notes, so a run that resumes writes it again from the results.
        let tally = notes.run(&mut place, work, |result| match &mut writer {
            Some(writer) => Ok(writer.write(&serde_json::from_slice(result)?)?),
            None => Ok(()),
        })?;
        if let Some(writer) = writer {
            writer.finish()?.losses.iter().for_each(|loss| tracing::warn!("{loss}"));
        }
        place.finish(&count(tally.notes, "note"))?;
        Ok(tally)
    }
}

fn render(note: &Document, to: To, table: &Table, show_text: bool) -> io::Result<Vec<u8>> {
    match to {
        To::Text => Ok(readable(note, show_text).into()),
        To::Csv => {
            let (rows, mut bytes) =
                (if show_text { tlink::events_with_sentences(note) } else { tlink::events(note) }, Vec::new());
            table.write(rows, &mut bytes).map(|()| bytes)
        }
        To::Jsonl => json_line(note),
        To::Anafora | To::Brat | To::Xmi => Ok(serde_json::to_vec(note)?),
    }
}
