#![doc = include_str!("../README.md")]

mod error;
mod finding;
mod format;
pub mod limits;
mod losses;
mod options;
mod parsed;
mod reader;
mod writer;
mod xmi;

pub use error::{Error, Result};
pub use finding::{Finding, Severity};
pub use format::{Format, UnknownName};
pub use losses::Loss;
pub use options::{Columns, Counting, DateOrder, Encoding, ReadOptions, WriteOptions};
pub use parsed::Parsed;
pub use reader::{Reader, read};
pub use regex::Regex;
pub use writer::{Writer, Written};
