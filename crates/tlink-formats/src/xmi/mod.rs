//! UIMA XMI. PLACEHOLDER: these are the signatures that the rest of the crate calls.

use tlink_document::Document;

use crate::losses::Losses;
use crate::{Error, Parsed, Result};

/// Fills `parsed.document` from one file's content (decoded, with no byte-order mark, within the size limit).
///
/// `parsed.path` and the document's id (the file's stem) are set. Use `parsed.declare(id, line)` for each annotation,
/// `parsed.report` or `report_at` for findings, and `Error::invalid` for a file that cannot be read. The caller then
/// checks the limits on entities and links, and drops and reports spans outside the text, links and group members
/// that name a missing entity, and dates that are not ISO; it also takes `date` from a DOCTIME's `Value` if unset.
pub(crate) fn read(_content: &str, parsed: &mut Parsed) -> Result<()> {
    Err(Error::invalid(&parsed.path, None, "the XMI reader is being written"))
}

/// The content of `<id>.xmi`. The caller has checked that ids are unique, that spans lie within the text and that
/// links end on entities. `losses.add("XMI cannot hold ...")` counts what is left out or changed.
pub(crate) fn write(_document: &Document, _types: &mut TypeSystem, losses: &mut Losses) -> String {
    losses.add("the XMI writer is being written");
    String::new()
}

/// The types that the documents written so far use.
#[derive(Debug, Default)]
pub(crate) struct TypeSystem {}

impl TypeSystem {
    /// The content of `TypeSystem.xml`, which is written after the last document.
    pub(crate) fn to_xml(&self) -> String {
        String::new()
    }
}
