//! The `tlink` command.

mod cli;

use std::io;
use std::process::ExitCode;

use cli::{Outcome, Usage};

fn main() -> ExitCode {
    match cli::run() {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::BadData) => ExitCode::from(1),
        Ok(Outcome::PassedOver) => ExitCode::from(3),
        Err(error) if error.chain().any(is_closed_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error:#}");
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}

fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    let kind = error.downcast_ref().map(io::Error::kind);
    let kind = kind.or_else(|| error.downcast_ref().and_then(serde_json::Error::io_error_kind));
    kind == Some(io::ErrorKind::BrokenPipe) || error.downcast_ref().is_some_and(tlink_formats::Error::is_broken_pipe)
}
