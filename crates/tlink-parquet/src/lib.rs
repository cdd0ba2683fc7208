#![doc = include_str!("../README.md")]

mod cells;
mod error;
mod partitions;
mod read;
mod write;
mod zones;

pub use error::{Error, Result};
pub use read::Reader;
pub use write::{Type, Writer};
