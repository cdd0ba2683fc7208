//! A user's file as text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::{Error, Result};

/// A million terms take about a fifth of this.
const LARGEST_FILE: usize = 256 << 20;

/// The text of a file in UTF-8, or in the encoding that its byte-order mark names, with line feeds alone.
pub(crate) fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::Io { path: path.into(), cause })?;
    if bytes.len() > LARGEST_FILE {
        return Err(Error::invalid(
            path,
            1,
            format!("the file is larger than the limit of {} MiB", LARGEST_FILE >> 20),
        ));
    }
    let text = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n");
    match text.find([char::REPLACEMENT_CHARACTER, '\0']) {
        Some(fault) => {
            Err(Error::invalid(path, text[..fault].matches('\n').count() + 1, "not UTF-8 text: save the file as UTF-8"))
        }
        None => Ok(text),
    }
}
