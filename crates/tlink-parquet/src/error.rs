//! What stops a file from being read.

use std::io;

use parquet::errors::ParquetError;

/// The result of reading.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file cannot be read, or read on. No message quotes a cell.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system refused a read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The bytes are not Parquet's.
    #[error("expected Parquet, but the file is cut short, damaged, encrypted or zipped")]
    Damaged,
    /// The file is sound, but needs what this says.
    #[error("{0}")]
    Unsupported(String),
}

impl From<ParquetError> for Error {
    fn from(error: ParquetError) -> Self {
        let ParquetError::External(cause) = error else { return Self::Damaged };
        match cause.downcast::<io::Error>() {
            // A codec reports bad bytes as an `io::Error` too, and a bad offset makes a seek fail.
            Ok(cause) if cause.raw_os_error().is_some() && cause.kind() != io::ErrorKind::InvalidInput => {
                Self::Io(*cause)
            }
            _ => Self::Damaged,
        }
    }
}
