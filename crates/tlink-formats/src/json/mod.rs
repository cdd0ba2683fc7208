//! JSON Lines, and JSON files that hold one document or an array of them. FHIR's resources come this way too.

mod bundle;
#[cfg(feature = "fhir")]
mod fhir;
mod keys;
mod read;
mod record;
mod write;

pub(crate) use read::Documents;
pub(crate) use write::write;
