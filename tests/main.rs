//! End-to-end tests, through the `tlink` binary.

mod check;
mod convert;
mod evaluate;
mod evaluate_peers;
#[cfg(unix)]
mod manual;
mod predict;
mod train;

/// The binary under test.
fn tlink() -> assert_cmd::Command {
    assert_cmd::Command::new(env!("CARGO_BIN_EXE_tlink"))
}
