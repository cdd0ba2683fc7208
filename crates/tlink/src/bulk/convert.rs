//! From one format to another.

use std::path::Path;

use tlink_formats::{Format, ReadOptions, WriteOptions, Writer, output};

use super::{Tally, announce, count, is_standard};
use crate::{Error, Result};

/// Writes the documents under `path` in another format. A bad document stops it, and a file in no known format is listed.
pub fn convert(
    path: &Path,
    reading: &ReadOptions,
    out: &Path,
    format: Format,
    writing: &WriteOptions,
) -> Result<Tally> {
    output::refuse_overlap(out, [path].into_iter().chain(reading.text_dir.as_deref()))?;
    if format != Format::Jsonl {
        refuse_standard_output(out, format)?;
    }
    let (documents, mut tally) = (crate::stream(path, reading)?, Tally::default());
    let mut writer = Writer::create(out, format, writing)?;
    for parsed in documents {
        match parsed {
            Err(unread @ tlink_formats::Error::Unread { .. }) => {
                tracing::warn!("{unread}; it was passed over");
                tally.passed_over += 1;
            }
            parsed => writer.write(&parsed?.document)?,
        }
    }
    let written = writer.finish()?;
    written.losses.iter().for_each(|loss| tracing::warn!("{loss}"));
    announce(&count(written.documents, "document"), out, written.older);
    Ok(Tally { notes: written.documents, ..tally }.conclude())
}

/// For a format that is written to a folder.
pub(super) fn refuse_standard_output(out: &Path, format: Format) -> Result<()> {
    if is_standard(out) {
        return Err(Error::usage(format_args!("{format} is written to a folder, so -o cannot be - or left out")));
    }
    Ok(())
}
