//! JSON Lines, and JSON files that hold one document or an array of them.

mod keys;
mod read;
mod record;
mod write;

pub(crate) use read::Documents;
pub(crate) use write::write;
