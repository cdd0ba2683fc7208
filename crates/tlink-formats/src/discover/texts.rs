//! Finding the text that belongs to an annotation file.

use std::collections::HashMap;
use std::path::PathBuf;

use super::files::File;
use crate::{Error, Format, Result};

/// Files that may be texts, by the id that each would have.
#[derive(Default)]
pub(super) struct Texts<'a> {
    by_id: HashMap<&'a str, Vec<&'a File>>,
}

impl<'a> Texts<'a> {
    pub fn new(files: impl IntoIterator<Item = &'a File>) -> Self {
        let mut by_id: HashMap<_, Vec<_>> = HashMap::new();
        for file in files {
            by_id.entry(file.name.as_str()).or_default().push(file);
            if matches!(file.extension.as_str(), "txt" | "text" | "") && file.stem != file.name {
                by_id.entry(file.stem.as_str()).or_default().push(file);
            }
        }
        Self { by_id }
    }

    pub fn has(&self, id: &str) -> bool {
        self.by_id.contains_key(id)
    }

    /// The text of `id`. Of several, it is the one whose folders are named most like those of its annotations, and
    /// then the one that the format's own tool would open.
    pub fn find(&self, id: &str, annotations: &File, format: Format) -> Result<Option<PathBuf>> {
        let fit = |text: &File| {
            let folders = text.folder().iter().rev().zip(annotations.folder().iter().rev());
            (folders.take_while(|(a, b)| a == b).count(), (text.name == id) == (format == Format::Anafora))
        };
        let texts = self.by_id.get(id).into_iter().flatten().filter(|text| text.path != annotations.path);
        let best = texts.clone().map(|text| fit(text)).max();
        match texts.filter(|text| Some(fit(text)) == best).collect::<Vec<_>>()[..] {
            [] => Ok(None),
            [text] => Ok(Some(text.path.clone())),
            [a, b, ..] => {
                let message = format!("both {} and {} could be its text", a.path.display(), b.path.display());
                Err(Error::invalid(&annotations.path, None, message))
            }
        }
    }
}
