//! A folder that holds more than annotated documents is read whole, or refused.

use std::path::Path;

use tlink_formats::{Error as ReadError, Format, Parsed};

use crate::{Error, Result};

/// The documents to score among all that a reader `found`. `beside_anafora` says that the folder has more of them.
///
/// Beside annotated documents, a bare note could be a document with nothing in it or one that nobody has annotated
/// yet. The scores differ, so the user must choose.
pub fn documents(found: impl Iterator<Item = Result<Parsed, ReadError>>, beside_anafora: bool) -> Result<Vec<Parsed>> {
    let (mut annotated, mut bare, mut first_bare) = (Vec::new(), Vec::new(), None);
    for parsed in found {
        match parsed {
            Ok(parsed) if matches!(parsed.format, Format::Text | Format::Csv | Format::Parquet) => {
                if first_bare.is_none() && !is_in_anafora_layout(&parsed) {
                    first_bare = Some(parsed.path.clone());
                }
                bare.push(Ok(parsed));
            }
            Ok(parsed) => annotated.push(parsed),
            Err(ReadError::Unread { path, .. }) => {
                tracing::warn!("{}: not scored, since it is in no known format", path.display());
            }
            Err(ReadError::NoDocuments { .. }) if beside_anafora => {}
            // A table of metadata has no column of notes, so it comes as an error.
            Err(ReadError::Invalid { path, line, message } | ReadError::Broken { path, line, message })
                if is_table(&path) =>
            {
                first_bare.get_or_insert_with(|| path.clone());
                bare.push(Err(ReadError::Invalid { path, line, message }));
            }
            Err(error) if beside_anafora => {
                let place = "in a folder of Anafora files, which --from anafora would read alone";
                return Err(Error::data(format!("{place}: {error}")));
            }
            Err(error) => return Err(error.into()),
        }
        if let Some(path) = &first_bare
            && (beside_anafora || !annotated.is_empty())
        {
            let advice = "move it away, or read one format alone with --from FORMAT";
            let path = path.display();
            return Err(Error::data(format!("{path}: it has no annotations, beside annotated documents: {advice}")));
        }
    }
    let bare = bare.into_iter().collect::<Result<Vec<Parsed>, ReadError>>()?;
    if annotated.is_empty() && !beside_anafora {
        return Ok(bare);
    }
    for text in bare {
        tracing::warn!("{}: not scored, since it has no annotation file", text.path.display());
    }
    Ok(annotated)
}

/// Whether it is a text that is named after its folder, which anaforatools passes over.
fn is_in_anafora_layout(parsed: &Parsed) -> bool {
    parsed.format == Format::Text && parsed.path.file_name() == parsed.path.parent().and_then(Path::file_name)
}

fn is_table(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    [".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet"].into_iter().any(|ending| name.ends_with(ending))
}
