//! Which predictions belong to each document of the reference.

use std::collections::HashMap;
use std::path::Path;

use crate::{Error, Result};

/// A document's folder, if that counts, and its name.
pub type Key<'a> = (Option<&'a Path>, &'a str);

/// What pairing knows of a document.
pub struct Named<'a> {
    pub key: Key<'a>,
    /// Its name as messages give it.
    pub quoted: String,
    pub file: Option<&'a Path>,
}

/// For each document of the reference, the position of its predictions. It warns of any document that has no partner.
pub fn partners<'a>(
    reference: &'a [Named<'a>],
    predicted: &'a [Named<'a>],
    mut warn: impl FnMut(String),
) -> Result<impl Iterator<Item = Option<usize>>> {
    let ours = if predicted.is_empty() { HashMap::new() } else { positions(reference)? };
    let theirs = positions(predicted)?;
    let strays = predicted.iter().filter(|document| !ours.contains_key(&document.key)).count();
    if strays > 0 {
        warn(format!("{strays} of {} documents have no reference and are not scored", predicted.len()));
    }
    Ok(reference.iter().map(move |document| {
        let found = theirs.get(&document.key).copied();
        if found.is_none() {
            warn(format!("no predictions for {}, so all of it counts as missed", document.quoted));
        }
        found
    }))
}

/// The position of each key. It is an error for two documents to share one.
pub fn positions<'a>(documents: &[Named<'a>]) -> Result<HashMap<Key<'a>, usize>> {
    let mut positions = HashMap::<Key, usize>::new();
    for (position, Named { key, quoted, file }) in documents.iter().enumerate() {
        if let Some(other) = positions.insert(*key, position) {
            let files = documents[other].file.zip(*file);
            let files = files.map(|(a, b)| format!(", in {} and {}", a.display(), b.display())).unwrap_or_default();
            return Err(Error::data(format!("two documents are named {quoted}{files}, so they cannot be paired")));
        }
    }
    Ok(positions)
}
