//! The flags that say where and how to write documents.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tlink_formats::{Format, WriteOptions, Writer};

use super::Usage;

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
    /// Replace files that exist
    #[arg(long)]
    pub force: bool,
    /// The annotator in Anafora's file names and ids [default: gold from convert, system from a model]
    #[arg(long, value_name = "NAME", value_parser = annotator)]
    pub annotator: Option<String>,
    /// Count Anafora's offsets in UTF-16 units, as its web pages do: this matters only after an emoji or the like
    #[arg(long)]
    pub write_utf16: bool,
}

impl Output {
    /// Starts the output. Anafora files are named for `annotator` unless the user named another.
    pub fn create(&self, annotator: &str) -> anyhow::Result<Writer> {
        if self.out == Path::new("-") && self.to != Format::Jsonl {
            return Err(Usage(format!("{} is written to a folder, so -o cannot be -", self.to)).into());
        }
        let mut options = WriteOptions::default();
        options.force = self.force;
        options.utf16 = self.write_utf16;
        options.annotator = self.annotator.as_deref().unwrap_or(annotator).into();
        Ok(Writer::create(&self.out, self.to, &options)?)
    }

    /// Completes the output, and says what it holds and what the format could not.
    pub fn finish(&self, writer: Writer) -> anyhow::Result<()> {
        let written = writer.finish()?;
        written.losses.iter().for_each(|loss| tracing::warn!("{loss}"));
        if self.out != Path::new("-") {
            let plural = if written.documents == 1 { "" } else { "s" };
            tracing::info!("wrote {} document{plural} to {}", written.documents, self.out.display());
        }
        Ok(())
    }
}

fn writable() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::WRITABLE.iter().map(|format| format.name())).try_map(|name| name.parse())
}

fn annotator(name: &str) -> Result<String, &'static str> {
    WriteOptions::is_annotator(name).then(|| name.into()).ok_or("expected up to 32 letters, digits, - and _")
}
