#![doc = include_str!("../README.md")]

pub mod clinical;
mod context;
mod document;
mod offsets;
mod properties;

pub use clinical::DateOrder;
pub use document::{Document, Entity, Group, Relation};
pub use offsets::{ByteSpan, Span, TextIndex};
pub use properties::Properties;
