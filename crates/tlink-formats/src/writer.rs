//! Documents to a file or a folder.

use std::path::Path;

use tlink_document::Document;

use crate::{Error, Format, Loss, Result, WriteOptions};

/// Writes documents one at a time. The output takes its name in [`finish`](Self::finish).
pub struct Writer(Format);

/// What a writer did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Written {
    /// The number of documents.
    pub documents: usize,
    /// What the format could not hold.
    pub losses: Vec<Loss>,
}

impl Writer {
    /// Starts the output: a file for JSON Lines (`-` is standard output), and a folder otherwise.
    pub fn create(_out: impl AsRef<Path>, format: Format, _options: &WriteOptions) -> Result<Self> {
        Ok(Self(format))
    }

    /// Adds a document.
    pub fn write(&mut self, _document: &Document) -> Result<()> {
        Err(Error::NotWritable(self.0))
    }

    /// Completes the output and gives it its name.
    pub fn finish(self) -> Result<Written> {
        Err(Error::NotWritable(self.0))
    }
}
