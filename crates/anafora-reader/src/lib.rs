#![doc = include_str!("../README.md")]

mod data;
mod element;
mod error;
mod folders;
mod parse;
mod text;
pub mod thyme;
mod write;
mod xml;

/// The string type of ids, names and values. It dereferences to `str`, and holds up to 24 bytes without allocating.
pub use compact_str::CompactString;
pub use data::{Data, Entity, Relation, Span};
pub use element::{Element, Elements};
pub use error::{Error, ErrorKind, Result};
pub use folders::{AnnotationFile, DocumentFiles, Status, find_documents, group_files};
pub use text::Text;
pub use xml::{MAX_BYTES, MAX_DEPTH, decode_xml, is_xml_char, is_xml_name};
