#![doc = include_str!("../README.md")]

mod anafora;
mod brat;
mod columns;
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
pub mod output;
mod parsed;
mod reader;
mod rows;
pub mod table;
mod thyme;
mod validate;
mod values;
mod writer;
mod xmi;

pub use discover::AnaforaFiles;
pub use error::{Error, Result};
pub use finding::{Finding, Severity};
pub use format::{Format, UnknownName};
pub use losses::Loss;
pub use options::{Columns, Counting, Encoding, ReadOptions, WriteOptions};
pub use parsed::Parsed;
pub use reader::{Reader, read};
pub use regex::Regex;
pub use table::Quoting;
pub use tlink_document::DateOrder;
pub use writer::{Writer, Written};

/// What the `tlink` crate shares with this one. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::columns::{is_table_of_events, named as find_column};
    pub use crate::opened::Opened;
    pub use crate::reader::read_opened;
    pub use crate::validate::fault;
    pub use crate::values::{BadValue, read_values};
    pub use crate::writer::json_line;
}
