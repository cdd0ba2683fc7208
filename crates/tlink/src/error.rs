//! What can stop a job.

use std::io;
use std::path::{Path, PathBuf};

/// The result of a job.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job could not be done. No message quotes a note.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The options do not go together, or do not fit the input.
    #[error("{0}")]
    Usage(String),
    /// The input cannot be used.
    #[error("{0}")]
    Data(String),
    /// The system refused a read or a write.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// Documents cannot be read or written.
    #[error(transparent)]
    Formats(#[from] tlink_formats::Error),
    /// A model or a recipe cannot be used.
    #[error(transparent)]
    Model(#[from] tlink_pipeline::Error),
    /// The terms or the cues cannot be used.
    #[error(transparent)]
    Rules(#[from] tlink_cues::Error),
    /// Training failed or was stopped.
    #[error(transparent)]
    Training(#[from] tlink_train::Error),
}

impl Error {
    pub(crate) fn data(message: impl ToString) -> Self {
        Self::Data(message.to_string())
    }

    pub(crate) fn usage(message: impl ToString) -> Self {
        Self::Usage(message.to_string())
    }

    /// For `map_err`.
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.into(), cause }
    }

    /// The system's reason, if a read or a write of notes or results failed.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        match self {
            Self::Io { cause, .. } | Self::Formats(tlink_formats::Error::Io { cause, .. }) => Some(cause.kind()),
            _ => None,
        }
    }
}
