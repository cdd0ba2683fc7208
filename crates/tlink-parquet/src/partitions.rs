//! The columns that Hive and Spark keep in the names of folders.

use std::path::Path;

use percent_encoding::percent_decode_str;

/// Their name for a null.
const NULL: &str = "__HIVE_DEFAULT_PARTITION__";

/// The key and the value of each folder named `KEY=VALUE`, from the file's own up to the first that is not.
pub(crate) fn above(file: &Path) -> impl Iterator<Item = (String, Vec<u8>)> {
    file.ancestors().skip(1).map_while(|folder| {
        let (key, value) = folder.file_name()?.to_str()?.split_once('=')?;
        let value: Vec<u8> = if value == NULL { Vec::new() } else { percent_decode_str(value).collect() };
        Some((percent_decode_str(key).decode_utf8_lossy().into_owned(), value))
    })
}
