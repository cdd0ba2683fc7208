#![doc = include_str!("../README.md")]

mod document;
mod offsets;
mod properties;

pub use document::{Document, Entity, Group, Relation};
pub use offsets::{ByteSpan, Span, TextIndex};
pub use properties::Properties;
