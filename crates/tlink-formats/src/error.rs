//! What stops a file from being read or written.

use std::io;
use std::path::{Path, PathBuf};

use crate::Format;

/// The result of reading or writing.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A file that cannot be read or written. No message quotes a note.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system refused a read or a write.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// A file is not what its format requires, or is past a [limit](crate::limits).
    #[error("{}{}: {message}", path.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
    Invalid {
        /// The file or folder.
        path: PathBuf,
        /// The line, from 1.
        line: Option<usize>,
        /// What was expected and what was found.
        message: String,
    },
    /// A file of many notes cannot be read on from here, so nobody knows which notes are lost.
    #[error("{}{}: {message}", path.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
    Broken {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: Option<usize>,
        /// What is wrong, and what to do about it.
        message: String,
    },
    /// A file in a folder may be a note, but is in no known format.
    #[error("{}: the name does not show a known format (--from text reads any file as a note)", path.display())]
    Unread {
        /// The file.
        path: PathBuf,
    },
    /// Annotations came without their text.
    #[error(
        "{}: the text of {id} is missing: put it beside this file as {id} or {id}.txt, or name its folder with --text",
        path.display()
    )]
    MissingText {
        /// The annotation file.
        path: PathBuf,
        /// The document.
        id: String,
    },
    /// A document has several annotation files, and nothing says which to read.
    #[error("{}: several annotation files match ({}): choose one with -x REGEX", path.display(), names.join(", "))]
    SeveralFiles {
        /// The document's folder.
        path: PathBuf,
        /// The names of the files.
        names: Vec<String>,
    },
    /// A path holds nothing to read.
    #[error("{}: no documents found{hint}", path.display())]
    NoDocuments {
        /// The file or folder.
        path: PathBuf,
        /// What may explain it, or nothing.
        hint: &'static str,
    },
    /// The output would replace the user's files.
    #[error("{} already exists: choose another name, or replace its contents with --force", path.display())]
    Exists {
        /// The output.
        path: PathBuf,
    },
    /// The format can only be read.
    #[error("{0} can be read but not written: choose anafora, brat, xmi or jsonl")]
    NotWritable(Format),
    /// A fault in a note whose id is known. A [`Reader`](crate::Reader) gives the two apart.
    #[doc(hidden)]
    #[error("{fault}")]
    Named {
        /// The note's id.
        id: String,
        /// What is wrong with it.
        fault: Box<Error>,
    },
}

impl Error {
    /// Whether more may be lost than the one note that this names. A run should then stop.
    pub fn is_fatal(&self) -> bool {
        matches!(self, Self::Io { .. } | Self::Broken { .. } | Self::NoDocuments { .. })
    }

    /// The same fault, as one that [is fatal](Self::is_fatal).
    pub(crate) fn fatal(self) -> Self {
        match self {
            Self::Invalid { path, line, message } => Self::Broken { path, line, message },
            other => other,
        }
    }

    /// The same fault, with the id of its note unless more than that note is lost.
    pub(crate) fn named(self, id: &str) -> Self {
        if self.is_fatal() || id.is_empty() { self } else { Self::Named { id: id.into(), fault: Box::new(self) } }
    }

    pub(crate) fn broken(path: &Path, line: impl Into<Option<usize>>, message: impl Into<String>) -> Self {
        Self::invalid(path, line, message).fatal()
    }

    pub(crate) fn invalid(path: &Path, line: impl Into<Option<usize>>, message: impl Into<String>) -> Self {
        Self::Invalid { path: path.into(), line: line.into(), message: message.into() }
    }

    /// For `map_err`.
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.into(), cause }
    }
}
