//! The flags that say where and how to write documents.

use std::path::{Path, PathBuf};

use clap::Args;
use tlink::bulk::{Job, Output, To};
use tlink::clinical::Kind;
use tlink::formats::WriteOptions;
use tlink::{Error, Result};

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
    /// Give each event's sentence, in a table or in text
    #[arg(long)]
    show_text: bool,
    /// Give only events of these kinds, in a table or in text: problem, drug, procedure, test, encounter or other
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',', value_parser = kind)]
    kinds: Vec<Kind>,
    /// Carry this column of the notes, such as a visit's id, through to the table; may be repeated
    #[arg(long, value_name = "COLUMN")]
    keep: Vec<String>,
    /// For omop, the first row's note_nlp_id, to follow the rows that the table has already [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(0..))]
    first_id: Option<i64>,
    #[command(flatten)]
    writing: Writing,
}

impl Results {
    /// A job that writes the notes at `path` as the flags say.
    pub fn job(&self, path: &Path) -> Result<(Job, Output)> {
        let (mut job, mut output) = (Job::new(path, self.out.as_deref().unwrap_or(Path::new("-"))), Output::default());
        (output.to, output.show_text, output.kinds) = (self.to, self.show_text, self.kinds.clone());
        (output.keep, output.first_id) = (self.keep.clone(), self.first_id);
        job.writing = self.writing.options(output.form(&job.out)? == To::Anafora, &job.writing.annotator)?;
        Ok((job, output))
    }
}

/// How documents are written.
#[derive(Args)]
#[command(next_help_heading = "Writing")]
pub struct Writing {
    /// Replace files that exist
    #[arg(long)]
    force: bool,
    /// The annotator in Anafora's file names and ids [default: gold from convert, system from a model]
    #[arg(long, value_name = "NAME", value_parser = annotator)]
    annotator: Option<String>,
    /// Count Anafora's offsets in UTF-16 units, as its web pages do: this matters only after an emoji or the like
    #[arg(long)]
    write_utf16: bool,
}

impl Writing {
    /// The flags as the library takes them. Anafora files are named for `annotator` unless the user named another.
    pub fn options(&self, is_anafora: bool, annotator: &str) -> Result<WriteOptions> {
        if !is_anafora && (self.annotator.is_some() || self.write_utf16) {
            return Err(Error::Usage("--annotator and --write-utf16 take effect only with --to anafora".into()));
        }
        let mut options = WriteOptions::default();
        (options.force, options.utf16) = (self.force, self.write_utf16);
        options.annotator = self.annotator.as_deref().unwrap_or(annotator).into();
        Ok(options)
    }
}

fn annotator(name: &str) -> Result<String, &'static str> {
    WriteOptions::is_annotator(name).then(|| name.into()).ok_or("expected up to 32 letters, digits, - and _")
}

fn kind(name: &str) -> Result<Kind, &'static str> {
    Kind::parse(name).ok_or("expected problem, drug, procedure, test, encounter or other")
}
