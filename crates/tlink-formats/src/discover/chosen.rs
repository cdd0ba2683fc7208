//! Anafora files that the caller picks, one at a time.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::files::{self, File};
use super::texts::Texts;
use crate::{Format, Parsed, ReadOptions, Result, anafora, decode, reader, validate};

/// Reads single Anafora files below a root, for a caller that finds and picks them with `anafora-reader`.
///
/// The folders are searched for texts once, where [`read`](crate::read) would search them for each file.
pub struct AnaforaFiles {
    options: ReadOptions,
    apart: Texts,
    beside: HashMap<PathBuf, Texts>,
}

impl AnaforaFiles {
    /// Lists the texts below the folder `root`, or beside the file `root`, and in the folder that the options name.
    pub fn new(root: &Path, options: &ReadOptions) -> Result<Self> {
        let files =
            if root.is_dir() { files::list(root, true)? } else { files::list(File::new(root).folder(), false)? };
        let mut folders: HashMap<PathBuf, Vec<File>> = HashMap::new();
        files.into_iter().for_each(|file| folders.entry(file.folder().into()).or_default().push(file));
        let beside = folders.into_iter().map(|(folder, files)| (folder, Texts::new(files))).collect();
        Ok(Self { options: options.clone(), apart: Texts::apart(options)?, beside })
    }

    /// Reads the annotation file at `path` as the document `id`.
    pub fn read(&self, id: &str, path: &Path) -> Result<Parsed> {
        let parsed = Parsed::new(id, path, Format::Anafora);
        let parsed = reader::with_text(parsed, self.find_text(id, path)?, &self.options)?;
        validate::clean(anafora::read(parsed, &self.options)?)
    }

    /// Reads just the text of that document, as it is in its file, if it has one.
    pub fn text(&self, id: &str, path: &Path) -> Result<Option<String>> {
        self.find_text(id, path)?.map(|text| decode::read(&text, self.options.encoding)).transpose()
    }

    /// Whether a file marks regions that nobody annotated, which only [`read`](Self::read) makes sense of.
    pub fn has_ignored_regions(data: &anafora_reader::Data) -> bool {
        data.info.get(anafora::IGNORED).is_some()
    }

    fn find_text(&self, id: &str, path: &Path) -> Result<Option<PathBuf>> {
        let (file, none) = (File::new(path), Texts::default());
        self.apart.find_or(self.beside.get(file.folder()).unwrap_or(&none), id, &file, Format::Anafora)
    }
}
