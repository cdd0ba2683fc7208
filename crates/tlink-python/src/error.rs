//! The library's errors as Python's ordinary exceptions.

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::str::FromStr;

use pyo3::PyErr;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use tlink::{CuesError, ModelError, formats, train};

pub type Result<T> = std::result::Result<T, Error>;

/// An exception, which any thread can make without the GIL.
pub struct Error(PyErr);

impl Error {
    pub fn value(message: impl Display) -> Self {
        Self(PyValueError::new_err(message.to_string()))
    }

    pub fn runtime(message: impl Display) -> Self {
        Self(PyRuntimeError::new_err(message.to_string()))
    }

    /// The subclass of `OSError` for that `kind`.
    pub fn system(kind: ErrorKind, message: impl Display) -> Self {
        Self(io::Error::new(kind, message.to_string()).into())
    }
}

/// The value of a keyword argument that names a choice.
pub fn choice<T: FromStr<Err: Display>>(keyword: &str, name: Option<&str>) -> Result<Option<T>> {
    name.map(str::parse).transpose().map_err(|error| Error::value(format_args!("{keyword}: {error}")))
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<formats::Error> for Error {
    fn from(error: formats::Error) -> Self {
        match &error {
            formats::Error::Io { cause, .. } => Self::system(cause.kind(), error),
            formats::Error::Exists { .. } => Self::system(ErrorKind::AlreadyExists, error),
            _ => Self::value(error),
        }
    }
}

impl From<ModelError> for Error {
    fn from(error: ModelError) -> Self {
        match &error {
            ModelError::File { cause, .. } => Self::system(cause.kind(), error),
            ModelError::Device(_) | ModelError::Tensor(_) => Self::runtime(error),
            _ => Self::value(error),
        }
    }
}

impl From<CuesError> for Error {
    fn from(error: CuesError) -> Self {
        match error {
            CuesError::File(error) => error.into(),
            _ => Self::value(error),
        }
    }
}

impl From<tlink::Error> for Error {
    fn from(error: tlink::Error) -> Self {
        match error {
            tlink::Error::Io { ref cause, .. } => Self::system(cause.kind(), error),
            tlink::Error::Formats(error) => error.into(),
            tlink::Error::Model(error) => error.into(),
            tlink::Error::Rules(error) => error.into(),
            tlink::Error::Training(error) => error.into(),
            _ => Self::value(error),
        }
    }
}

impl From<train::Error> for Error {
    fn from(error: train::Error) -> Self {
        match error {
            train::Error::Pipeline(error) => error.into(),
            train::Error::Diverged(_) => Self::runtime(error),
            _ => Self::value(error),
        }
    }
}
