//! The flags that say where and how to write documents.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tlink_formats::internal::is_zipped;
use tlink_formats::{Format, WriteOptions, Writer};

use super::Usage;
use super::bulk::count;

/// Where documents go.
#[derive(Args)]
#[command(next_help_heading = "Writing")]
pub struct Output {
    /// The format to write
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = writable())]
    pub to: Format,
    /// A folder; for jsonl a file, gzipped if it ends in .gz, or - for standard output
    #[arg(short, long = "output", visible_alias = "out", value_name = "OUT")]
    pub out: PathBuf,
    #[command(flatten)]
    writing: Writing,
}

/// How documents are written.
#[derive(Args)]
#[command(next_help_heading = "Writing")]
pub struct Writing {
    /// Replace files that exist
    #[arg(long)]
    pub force: bool,
    /// The annotator in Anafora's file names and ids [default: gold from convert, system from a model]
    #[arg(long, value_name = "NAME", value_parser = annotator)]
    annotator: Option<String>,
    /// Count Anafora's offsets in UTF-16 units, as its web pages do: this matters only after an emoji or the like
    #[arg(long)]
    write_utf16: bool,
}

impl Writing {
    /// The flags as the library takes them. Anafora files are named for `annotator` unless the user named another.
    pub fn options(&self, annotator: &str) -> WriteOptions {
        let mut options = WriteOptions::default();
        options.force = self.force;
        options.utf16 = self.write_utf16;
        options.annotator = self.annotator.as_deref().unwrap_or(annotator).into();
        options
    }
}

impl Output {
    /// Starts the output.
    pub fn create(&self, annotator: &str) -> anyhow::Result<Writer> {
        if self.to != Format::Jsonl {
            refuse_standard_output(&self.out, self.to)?;
        }
        Ok(Writer::create(&self.out, self.to, &self.writing.options(annotator))?)
    }

    /// Completes the output, and says what it holds and what the format could not.
    pub fn finish(&self, writer: Writer) -> anyhow::Result<()> {
        let written = writer.finish()?;
        written.losses.iter().for_each(|loss| tracing::warn!("{loss}"));
        if self.out != Path::new("-") {
            tracing::info!("wrote {} to {}", count(written.documents, "document"), self.out.display());
        }
        Ok(())
    }
}

/// For a format that is written to a folder.
pub fn refuse_standard_output(out: &Path, format: Format) -> Result<(), Usage> {
    if out == Path::new("-") {
        return Err(Usage(format!("{format} is written to a folder, so -o cannot be - or left out")));
    }
    Ok(())
}

/// A name's extension in lower case, before any `.gz`.
pub fn extension(path: &Path) -> String {
    let name = if is_zipped(path) { path.with_extension("") } else { path.into() };
    name.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn writable() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::WRITABLE.iter().map(|format| format.name())).try_map(|name| name.parse())
}

fn annotator(name: &str) -> Result<String, &'static str> {
    WriteOptions::is_annotator(name).then(|| name.into()).ok_or("expected up to 32 letters, digits, - and _")
}
