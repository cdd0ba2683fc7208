#![doc = include_str!("../README.md")]

mod anafora;
mod brat;
mod counting;
mod dates;
mod decode;
mod discover;
mod error;
mod finding;
mod format;
mod json;
pub mod limits;
mod losses;
mod names;
mod opened;
mod options;
mod parsed;
mod partial;
mod reader;
mod table;
mod thyme;
mod validate;
mod writer;
mod xmi;

pub use discover::AnaforaFiles;
pub use error::{Error, Result};
pub use finding::{Finding, Severity};
pub use format::{Format, UnknownName};
pub use losses::Loss;
pub use options::{Columns, Counting, DateOrder, Encoding, ReadOptions, WriteOptions};
pub use parsed::Parsed;
pub use reader::{Reader, read};
pub use regex::Regex;
pub use writer::{Writer, Written};

/// What the `tlink` command shares with this crate. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::opened::Opened;
    pub use crate::partial::Partial;
    pub use crate::reader::read_opened;
    pub use crate::table::is_table_of_events;
    pub use crate::writer::{is_stream, is_zipped, json_line};
}
