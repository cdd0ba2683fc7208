//! The `tlink` command.

use std::env;
use std::process::ExitCode;

fn main() -> ExitCode {
    tlink::cli::main(env::args_os().collect()).into()
}
