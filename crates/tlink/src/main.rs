//! The `tlink` command.

use std::env;
use std::process::ExitCode;

// The system's takes a tenth of a bulk run.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[allow(unsafe_code)]
fn main() -> ExitCode {
    // Our threads share out the work. candle's own pool would ignore `--threads`, and only this variable sizes it.
    // SAFETY: no other thread exists yet.
    unsafe { env::set_var("CANDLE_NUM_THREADS", "1") };
    tlink::cli::main(env::args_os().collect()).into()
}
