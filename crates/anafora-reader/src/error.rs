//! What can go wrong, and where.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::{MAX_BYTES, MAX_DEPTH};

/// The result of reading or writing.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure with its place, shown as `file:line: cause`. It never quotes a value or the text.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub struct Error {
    /// The file or folder, if the data came from one.
    pub path: Option<PathBuf>,
    /// The line, from 1.
    pub line: Option<usize>,
    /// The cause.
    pub kind: ErrorKind,
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file or folder could not be read or written.
    #[error("{0}")]
    Io(io::Error),
    /// The bytes are not valid in the named encoding.
    #[error("the file is not valid {0}")]
    Encoding(&'static str),
    /// The XML is not well formed.
    #[error("malformed XML: {0}")]
    Malformed(&'static str),
    /// The XML is well formed, but is not an annotation file.
    #[error("not an Anafora annotation file: {0}")]
    NotAnafora(&'static str),
    /// The input is larger than [`MAX_BYTES`].
    #[error("the file is larger than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    /// Elements are nested deeper than [`MAX_DEPTH`].
    #[error("elements are nested deeper than the limit of {MAX_DEPTH}")]
    TooDeep,
    /// XML cannot hold a name or a value.
    #[error("cannot write {place}: {reason}")]
    #[non_exhaustive]
    Unwritable {
        /// The annotation, or other part of the data, that has it.
        place: String,
        /// What is wrong with it.
        reason: &'static str,
    },
}

impl Error {
    pub(crate) fn io(path: &Path, error: io::Error) -> Self {
        Self::from(ErrorKind::Io(error)).in_file(path)
    }

    /// An error at the end of `before`, which is the input up to the fault.
    pub(crate) fn after(before: &[u8], kind: ErrorKind) -> Self {
        Self { path: None, line: Some(1 + memchr::memchr_iter(b'\n', before).count()), kind }
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self { path: Some(path.to_owned()), ..self }
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self { path: None, line: None, kind }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.path, self.line) {
            (Some(path), Some(line)) => write!(f, "{}:{line}: ", path.display())?,
            (Some(path), None) => write!(f, "{}: ", path.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        self.kind.fmt(f)
    }
}
