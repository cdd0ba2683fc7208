//! UIMA XMI, as WebAnno, INCEpTION, cTAKES and this crate write it.

mod cas;
mod ctakes;
mod ctakes_dates;
mod names;
mod native;
mod read;
mod type_system;
mod webanno;
mod write;

pub(crate) use read::read;
pub(crate) use type_system::TypeSystem;
pub(crate) use write::write;
