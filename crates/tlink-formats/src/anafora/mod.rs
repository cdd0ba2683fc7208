//! Anafora XML, through `anafora-reader`.

mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;

/// The properties that make a relation a link.
const LINK: [&str; 3] = ["Source", "Type", "Target"];

// What we add to `<info>`, which Anafora and anaforatools pass over.
const DATE: &str = "notedate";
const PATIENT: &str = "patient";
pub(crate) const IGNORED: &str = "ignored";
