//! What can be wrong with a file of cues or terms.

use std::io;
use std::path::{Path, PathBuf};

/// The result of reading a file of cues or terms.
pub type Result<T> = std::result::Result<T, Error>;

/// A file of cues or terms that cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file cannot be read, or is no table.
    #[error(transparent)]
    File(#[from] tlink_formats::Error),
    /// Something in the file is wrong.
    #[error("{}:{line}: {message}", path.display())]
    #[non_exhaustive]
    Invalid {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1.
        line: usize,
        /// What was expected there.
        message: String,
    },
    /// A vocabulary lacks a file, a domain or a concept that was asked for.
    #[error("{}: {message}", path.display())]
    #[non_exhaustive]
    Vocabulary {
        /// Its file or folder.
        path: PathBuf,
        /// What is missing.
        message: String,
    },
}

impl Error {
    pub(crate) fn invalid(path: &Path, line: usize, message: impl Into<String>) -> Self {
        Self::Invalid { path: path.into(), line, message: message.into() }
    }

    pub(crate) fn vocabulary(path: &Path, message: impl Into<String>) -> Self {
        Self::Vocabulary { path: path.into(), message: message.into() }
    }

    /// For `map_err`.
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File(tlink_formats::Error::Io { path: path.into(), cause })
    }
}
