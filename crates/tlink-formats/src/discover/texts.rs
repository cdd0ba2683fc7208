//! Finding the text that belongs to an annotation file.

use std::collections::HashMap;
use std::path::PathBuf;

use super::files::{self, File};
use crate::{Error, Format, ReadOptions, Result};

/// Files that may be texts, by the id that each would have.
#[derive(Default)]
pub(super) struct Texts {
    files: Vec<File>,
    by_id: HashMap<String, Vec<usize>>,
}

impl Texts {
    pub fn new(files: Vec<File>) -> Self {
        let mut by_id: HashMap<_, Vec<_>> = HashMap::new();
        for (place, file) in files.iter().enumerate() {
            by_id.entry(file.name()).or_default().push(place);
            if matches!(file.extension().as_str(), "txt" | "text" | "") && file.stem() != file.name() {
                by_id.entry(file.stem()).or_default().push(place);
            }
        }
        Self { files, by_id }
    }

    /// The texts in the folder that the options name.
    pub fn apart(options: &ReadOptions) -> Result<Self> {
        let files = options.text_dir.as_deref().map(|folder| files::list(folder, true)).transpose()?;
        Ok(Self::new(files.unwrap_or_default()))
    }

    /// The text of `id` among these, or else among those `beside` its annotations.
    pub fn find_or(&self, beside: &Self, id: &str, annotations: &File, format: Format) -> Result<Option<PathBuf>> {
        match self.find(id, annotations, format)? {
            None => beside.find(id, annotations, format),
            found => Ok(found),
        }
    }

    pub fn has(&self, id: &str) -> bool {
        self.by_id.contains_key(id)
    }

    /// The text of `id`. Of several, it is the one whose folders are named most like those of its annotations, and
    /// then the one that the format's own tool would open.
    fn find(&self, id: &str, annotations: &File, format: Format) -> Result<Option<PathBuf>> {
        let fit = |text: &File| {
            let folders = text.folder().iter().rev().zip(annotations.folder().iter().rev());
            (folders.take_while(|(a, b)| a == b).count(), (text.name() == id) == (format == Format::Anafora))
        };
        let texts = self.by_id.get(id).into_iter().flatten().map(|&place| &self.files[place]);
        let texts = texts.filter(|text| text.path != annotations.path);
        let best = texts.clone().map(fit).max();
        match texts.filter(|text| Some(fit(text)) == best).collect::<Vec<_>>()[..] {
            [] => Ok(None),
            [text] => Ok(Some(text.path.to_path_buf())),
            [a, b, ..] => {
                let message = format!("both {} and {} could be its text", a.path.display(), b.path.display());
                Err(Error::invalid(&annotations.path, None, message))
            }
        }
    }
}
