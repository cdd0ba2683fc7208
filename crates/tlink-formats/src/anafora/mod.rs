//! Anafora XML, through `anafora-reader`.

mod read;
mod schema;
mod write;

pub(crate) use read::read;
pub(crate) use schema::Schema;
pub(crate) use write::{text, write};

/// The file in an output folder that holds its schema.
pub(crate) const SCHEMA: &str = "temporal-schema.xml";

/// The annotator whose file Anafora copies when someone starts a task.
const PREANNOTATION: &str = "preannotation";

/// The properties that make a relation a link.
const LINK: [&str; 3] = ["Source", "Type", "Target"];

// What we add to `<info>`, which Anafora and anaforatools pass over.
const DATE: &str = "notedate";
const PATIENT: &str = "patient";
pub(crate) const IGNORED: &str = "ignored";
const OFFSETS: &str = "offsets";
/// The bytes of a task's text at which a space stands for the CR of a CRLF.
const RETURNS: &str = "returns";

/// What `<offsets>` says where they count UTF-16 units, and that makes a difference.
const UTF16: &str = "utf16";

/// The name of an annotation file that we write.
pub(crate) fn file_name(document: &str, annotator: &str) -> String {
    format!("{document}.Temporal-Relation.{annotator}.completed.xml")
}
