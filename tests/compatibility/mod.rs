//! The flags, fields and stored files that a release promises. `cargo xtask ci --refresh` rewrites the snapshots.

mod fields;
mod flags;
mod stored;

use std::path::{Path, PathBuf};

/// A file or a folder beside this module.
fn kept(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/compatibility").join(name)
}
