//! End-to-end tests, through the `tlink` binary.

mod bulk;
#[cfg(feature = "english")]
mod cases;
mod check;
mod compatibility;
mod convert;
mod episodes;
mod evaluate;
mod evaluate_peers;
mod exports;
mod extract;
#[cfg(feature = "fhir")]
mod fhir;
#[cfg(unix)]
mod manual;
#[cfg(feature = "parquet")]
mod parquet;
mod predict;
mod review;
#[cfg(feature = "serve")]
mod serve;
mod tables;
mod timeline;
mod train;
mod vocabularies;
mod ward;

/// The binary under test.
fn tlink() -> assert_cmd::Command {
    assert_cmd::Command::new(env!("CARGO_BIN_EXE_tlink"))
}
