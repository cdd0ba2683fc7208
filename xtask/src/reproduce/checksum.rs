//! SHA-256, in hexadecimal.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

pub fn of_bytes(bytes: &[u8]) -> String {
    hexadecimal(Sha256::new_with_prefix(bytes))
}

/// Reads the file in constant memory.
pub fn of_file(path: &Path) -> Result<String> {
    let place = || path.display().to_string();
    let (mut file, mut hash) =
        (BufReader::with_capacity(1 << 20, File::open(path).with_context(place)?), Sha256::new());
    while let bytes @ [_, ..] = file.fill_buf().with_context(place)? {
        hash.update(bytes);
        let read = bytes.len();
        file.consume(read);
    }
    Ok(hexadecimal(hash))
}

fn hexadecimal(hash: Sha256) -> String {
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
