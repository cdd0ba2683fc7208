//! The formats, by name.

use std::fmt;
use std::str::FromStr;

/// A way of storing documents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Anafora XML, in a folder for each document.
    Anafora,
    /// brat's `.ann` and `.txt` pairs.
    Brat,
    /// UIMA XMI.
    Xmi,
    /// JSON Lines, one document a line. `.json` files are read too.
    Jsonl,
    /// A table with a note in each row, whatever its separator. Read only.
    Csv,
    /// A note in each file. Read only.
    Text,
    /// A Parquet table with a note in each row. Read only, with the feature `parquet`.
    Parquet,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[Self::Anafora, Self::Brat, Self::Xmi, Self::Jsonl, Self::Csv, Self::Text, Self::Parquet];

    /// The formats that a [`Writer`](crate::Writer) takes.
    pub const WRITABLE: &[Self] = &[Self::Anafora, Self::Brat, Self::Xmi, Self::Jsonl];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Anafora => "anafora",
            Self::Brat => "brat",
            Self::Xmi => "xmi",
            Self::Jsonl => "jsonl",
            Self::Csv => "csv",
            Self::Text => "text",
            Self::Parquet => "parquet",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Format {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        match name.to_ascii_lowercase().as_str() {
            "tsv" => Ok(Self::Csv),
            "json" => Ok(Self::Jsonl),
            "txt" => Ok(Self::Text),
            name => Self::ALL
                .iter()
                .copied()
                .find(|format| format.name() == name)
                .ok_or(UnknownName("anafora, brat, xmi, jsonl, csv, tsv, parquet or text")),
        }
    }
}

/// A name that is not one of an option's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {0}")]
pub struct UnknownName(pub(crate) &'static str);
