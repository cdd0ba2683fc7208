//! Where a bulk run's output goes.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::Value;
use tlink_formats::output::{Partial, is_stream, is_zipped};

use super::journal::{Earlier, Fingerprint, Finished, Journal};
use super::sink::Sink;
use super::tables::Layout;
use crate::{Error, Result};

/// How the output is made from the notes' results.
#[derive(Clone, Copy)]
pub enum Shape<'a> {
    /// It is this heading and then the results, one after another.
    Joined(&'a [u8]),
    /// The command makes a file of them.
    File,
    /// The command makes a folder of them.
    Folder,
}

/// Standard output, a pipe or a device; or else a file or a folder, which grows in `OUT.partial` beside a journal.
pub struct Place {
    out: PathBuf,
    /// For a stream that takes the results as they are, what has yet to come before them.
    heading: Option<Vec<u8>>,
    target: Target,
    /// Whether a stream gets a line of JSON for each note that is passed over, since a program waits for one.
    pub answers_bad_notes: bool,
}

enum Target {
    Stream(Box<dyn Write>),
    /// The journal's files are closed before their folder is removed.
    Partial(Box<Journal>, Partial),
}

impl Place {
    /// `work` stands for everything but the notes that the results depend on.
    pub fn new(out: &Path, shape: Shape, force: bool, work: Fingerprint) -> Result<Self> {
        let heading = match shape {
            Shape::Joined(heading) => Some(pack(heading.into(), is_zipped(out))),
            _ => None,
        };
        let is_folder = matches!(shape, Shape::Folder);
        let target = if out == Path::new("-") {
            Target::Stream(Box::new(io::stdout()))
        } else if is_stream(out) && !is_folder {
            Target::Stream(Box::new(File::create(out).map_err(Error::io(out))?))
        } else {
            let mut partial = Partial::create(out, is_folder, force)?;
            if heading.is_none() || partial.content().is_dir() {
                partial.clear()?;
            }
            let folder = partial.folder().to_owned();
            let results = if heading.is_some() { partial.content() } else { folder.join("results") };
            let journal =
                Journal::open(&folder.join("journal"), &results, work, heading.as_deref().unwrap_or_default());
            let journal = journal.map_err(Error::io(&folder))?;
            if journal.earlier == Earlier::OtherWork {
                tracing::warn!("{} is from another model, release or options: starting afresh", folder.display());
            }
            partial.keep(journal.earlier != Earlier::Nothing);
            Target::Partial(Box::new(journal), partial)
        };
        Ok(Self { out: out.into(), heading, target, answers_bad_notes: false })
    }

    /// The file or folder to write, unless the output is a stream.
    pub fn content(&self) -> Option<PathBuf> {
        match &self.target {
            Target::Stream(_) => None,
            Target::Partial(_, partial) => Some(partial.content()),
        }
    }

    pub(super) fn journal(&mut self) -> Option<&mut Journal> {
        match &mut self.target {
            Target::Stream(_) => None,
            Target::Partial(journal, _) => Some(journal),
        }
    }

    /// Whether results will appear on a terminal while the run goes on.
    pub(super) fn is_watched(&self) -> bool {
        self.heading.is_some() && self.out == Path::new("-") && io::stdout().is_terminal()
    }

    /// Whether each result is to be [packed](pack) in gzip.
    pub(super) fn zips_results(&self) -> bool {
        self.heading.is_some() && is_zipped(&self.out)
    }

    /// Takes the result of a note that no earlier run finished, or that it was passed over.
    pub(super) fn add(&mut self, note: Fingerprint, result: Option<&Finished>) -> Result<()> {
        let added = match (&mut self.target, &mut self.heading, result) {
            (Target::Partial(journal, _), ..) => journal.add(note, result),
            (Target::Stream(stream), Some(heading), Some(result)) => {
                let heading = std::mem::take(heading);
                stream.write_all(&heading).and_then(|()| stream.write_all(&result.bytes)).and_then(|()| stream.flush())
            }
            (Target::Stream(_), ..) => Ok(()),
        };
        added.map_err(Error::io(&self.out))
    }

    /// Tells a program that waits for a note's result why there is none.
    pub(super) fn answer(&mut self, id: Option<&str>, why: &str) -> Result<()> {
        let (Target::Stream(stream), true) = (&mut self.target, self.answers_bad_notes) else { return Ok(()) };
        let line = format!("{{\"id\":{},\"error\":{}}}\n", Value::from(id), Value::from(why));
        let line = pack(line.into_bytes(), is_zipped(&self.out));
        stream.write_all(&line).and_then(|()| stream.flush()).map_err(Error::io(&self.out))
    }

    /// Keeps the work so far, if there is any, should the run now fail.
    pub(super) fn keep(&mut self) {
        if let Target::Partial(journal, partial) = &mut self.target
            && journal.has_entries()
        {
            partial.keep(true);
        }
    }

    /// Writes the output of a [`Shape::File`].
    pub fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.keep();
        let zipped = is_zipped(&self.out);
        let fill = |file: &mut dyn Write| {
            if zipped {
                let mut encoder = GzEncoder::new(&mut *file, Compression::default());
                write(&mut encoder).and_then(|()| encoder.try_finish())?;
            } else {
                write(file)?;
            }
            file.flush()
        };
        let written = match &mut self.target {
            Target::Stream(stream) => fill(stream),
            Target::Partial(_, partial) => File::create(partial.content()).and_then(|mut file| fill(&mut file)),
        };
        written.map_err(Error::io(&self.out))
    }

    /// Starts the output of a [`Shape::File`] that is a table.
    pub fn table(&mut self, layout: &Layout, is_parquet: bool) -> Result<Sink> {
        self.keep();
        let file: Box<dyn Write> = match &mut self.target {
            Target::Stream(stream) => std::mem::replace(stream, Box::new(io::sink())),
            Target::Partial(_, partial) => Box::new(File::create(partial.content()).map_err(Error::io(&self.out))?),
        };
        Sink::new(layout, is_parquet, &self.out, file)
    }

    /// Gives the output its name, and says that it holds `what`.
    pub fn finish(mut self, what: &str) -> Result<()> {
        self.keep();
        if let Target::Partial(journal, partial) = self.target {
            journal.finish().map_err(Error::io(&self.out))?;
            super::announce(what, &self.out, partial.finish()?);
        }
        Ok(())
    }
}

/// A gzip file can be any number of them joined. With one for each note, a run can be cut after any note.
pub(super) fn pack(bytes: Vec<u8>, zipped: bool) -> Vec<u8> {
    if !zipped || bytes.is_empty() {
        return bytes;
    }
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(&bytes).and_then(|()| encoder.finish()).expect("memory takes any write")
}
