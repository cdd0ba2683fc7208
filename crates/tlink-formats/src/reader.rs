//! A path as a stream of documents.

use std::path::Path;

use crate::{Error, Finding, Parsed, ReadOptions, Result};

/// Reads a file, or a folder and all below it. `-` is standard input.
pub fn read(path: impl AsRef<Path>, _options: &ReadOptions) -> Result<Reader> {
    Err(Error::invalid(path.as_ref(), None, "the readers are being written"))
}

/// The documents under a path, in the order of their paths and then of their lines.
pub struct Reader {
    findings: Vec<Finding>,
}

impl Reader {
    /// What concerns the path as a whole, such as files that are passed over.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }
}

impl Iterator for Reader {
    type Item = Result<Parsed>;

    fn next(&mut self) -> Option<Self::Item> {
        None
    }
}
