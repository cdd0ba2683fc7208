//! The extension module `tlink._native`. Documents cross to and from Python as lines of JSON Lines.

mod document;
mod episodes;
mod error;
mod extractor;
mod files;
mod jobs;
mod scores;
mod training;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::{self, Write};

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        document::{closure, events, timeline},
        episodes::{Episodes, real_dates},
        extractor::{Extractor, Stream, read_rules, read_terms},
        files::{Reader, write},
        jobs::start_tensor_pool,
        scores::evaluate,
        training::train,
    };

    #[pymodule_export]
    const VERSION: &str = tlink::VERSION;

    /// Runs the `tlink` command, once in a process, and gives its exit code.
    #[pyfunction]
    fn main(py: Python, arguments: Vec<OsString>) -> u8 {
        let code = py.detach(|| tlink::cli::main(arguments));
        // Python's exit does not flush Rust's buffer.
        io::stdout().flush().ok();
        code
    }
}
