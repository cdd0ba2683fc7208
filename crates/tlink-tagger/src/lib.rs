#![doc = include_str!("../README.md")]

mod features;
mod file;
mod tag;
mod tagger;
mod training;

pub use file::Error;
pub use tag::Tag;
pub use tagger::Tagger;
