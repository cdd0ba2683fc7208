//! What can go wrong.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use tlink_document::Document;

/// A result with this crate's error.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error. None quotes a note.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A recipe or a setting is wrong.
    #[error("{place}: {message}")]
    #[non_exhaustive]
    Recipe {
        /// The file and line, or the setting.
        place: String,
        /// What is wrong.
        message: String,
    },
    /// A saved file does not hold what it should.
    #[error("{} is damaged: {message}", path.display())]
    #[non_exhaustive]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong.
        message: String,
    },
    /// A model was saved by a later release.
    #[error("{}: this model has format {format}, which needs a later release of tlink", path.display())]
    #[non_exhaustive]
    Newer {
        /// The model's description.
        path: PathBuf,
        /// Its format version.
        format: u64,
    },
    /// A document is past a limit.
    #[error("document {id:?}: {message}")]
    #[non_exhaustive]
    Document {
        /// The document's id.
        id: String,
        /// Which limit.
        message: String,
    },
    /// The device cannot be used.
    #[error("{0}")]
    Device(String),
    /// A computation on tensors failed.
    #[error("{0}")]
    Tensor(String),
}

impl Error {
    /// For `map_err` on an operation on a file.
    pub fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { path: path.into(), cause }
    }

    /// A saved file that does not hold what it should.
    pub fn damaged(path: &Path, message: impl Display) -> Self {
        Self::Damaged { path: path.into(), message: message.to_string() }
    }

    #[doc(hidden)]
    pub fn document(document: &Document, message: impl Display) -> Self {
        Self::Document { id: document.id.clone(), message: message.to_string() }
    }

    pub(crate) fn recipe(place: impl Display, message: impl Display) -> Self {
        Self::Recipe { place: place.to_string(), message: message.to_string() }
    }
}

/// As text, so that a new release of candle does not change this type.
impl From<candle_core::Error> for Error {
    fn from(error: candle_core::Error) -> Self {
        Self::Tensor(error.to_string())
    }
}
