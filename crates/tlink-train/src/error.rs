//! What can stop training.

/// A result with this crate's error.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error. None quotes a note.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The corpus has nothing that the recipe could learn. The text says why.
    #[error("nothing to learn: {0}")]
    NoLinks(String),
    /// A file of word vectors cannot be used.
    #[error("{place}: {message}")]
    #[non_exhaustive]
    Vectors {
        /// The file, and the line or entry.
        place: String,
        /// What is wrong.
        message: String,
    },
    /// A pretrained encoder cannot be found or used.
    #[error("{place}: {message}")]
    #[non_exhaustive]
    Encoder {
        /// The encoder's name, its folder or one of its files.
        place: String,
        /// What is wrong.
        message: String,
    },
    /// A teacher cannot be used. The text says why.
    #[error("cannot learn from the teacher: {0}")]
    Teacher(String),
    /// The loss is no longer a number.
    #[error("training diverged in epoch {0}; try a lower schedule.rate")]
    Diverged(usize),
    /// The progress callback asked to stop. A checkpoint, if any, holds the last whole epoch.
    #[error("training was stopped")]
    Stopped,
    /// A recipe, a file, a document or the device.
    #[error(transparent)]
    Pipeline(#[from] tlink_pipeline::Error),
}

impl From<candle_core::Error> for Error {
    fn from(error: candle_core::Error) -> Self {
        Self::Pipeline(error.into())
    }
}
