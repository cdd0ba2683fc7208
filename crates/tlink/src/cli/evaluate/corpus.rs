//! Finds the documents of each side, and pairs them.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anafora_reader::{Data, DocumentFiles, find_documents};
use anyhow::{Context, Result, bail, ensure};
use tlink_document::Document;
use tlink_eval::anafora::{Annotations, Side};
use tlink_formats::{Counting, Format, Parsed, ReadOptions, Severity};
use walkdir::WalkDir;


/// One document of one side.
pub struct Entry {
    pub name: String,
    /// Its Anafora folder, from the root of its side.
    place: Option<PathBuf>,
    source: Source,
}

enum Source {
    /// The Anafora files that match. They are read when they are scored, and there must then be just one.
    Files(Vec<PathBuf>),
    Read(Box<Parsed>),
}

/// What the table compares. Anafora's own data keeps what a [`Document`] cannot, such as links between links.
pub enum Contents<'a> {
    Data(Box<Data>),
    Document(Cow<'a, Document>),
}

impl Contents<'_> {
    pub fn annotations(&self) -> Annotations<'_> {
        match self {
            Self::Data(data) => data.as_ref().into(),
            Self::Document(document) => document.as_ref().into(),
        }
    }
}

/// The documents under `root`, in order of path.
pub fn open(root: &Path, side: Side, options: &ReadOptions) -> Result<Vec<Entry>> {
    let is_empty = root.read_dir().is_ok_and(|mut files| files.next().is_none());
    if is_empty && side == Side::Predicted {
        return Ok(Vec::new());
    }
    let folders = anafora_documents(root, options)?;
    if folders.is_empty() {
        let entry = |parsed: Parsed| Entry {
            name: parsed.document.id.clone(),
            place: None,
            source: Source::Read(Box::new(parsed)),
        };
        return tlink::stream(root, options)?.map(|parsed| Ok(entry(parsed?))).collect();
    }
    let entries = folders.into_iter().filter_map(|document| {
        let files = matching_files(&document, side, options);
        let place = document.folder.strip_prefix(root).ok().map(Path::to_owned);
        (!files.is_empty()).then_some(Entry { name: document.name, place, source: Source::Files(files) })
    });
    let entries: Vec<_> = entries.collect();
    if side == Side::Reference {
        ensure!(!entries.is_empty(), "{}: no annotation file matches -x", root.display());
        entries.iter().try_for_each(|entry| entry.only_file().map(drop))?;
    }
    Ok(entries)
}

/// The Anafora documents under `root`, if that is a format that it may have.
pub fn anafora_documents(root: &Path, options: &ReadOptions) -> Result<Vec<DocumentFiles>> {
    let may_be_anafora = root != Path::new("-") && options.format.is_none_or(|format| format == Format::Anafora);
    Ok(if may_be_anafora { find_documents(root)? } else { Vec::new() })
}

/// The files that `-x` lets through. anaforatools tests the name of a reference, but the whole path of a prediction.
pub fn matching_files(document: &DocumentFiles, side: Side, options: &ReadOptions) -> Vec<PathBuf> {
    let matches = |path: &&PathBuf| {
        let tested = path.file_name().filter(|_| side == Side::Reference).unwrap_or(path.as_os_str());
        options.xml_name_regex.as_ref().is_none_or(|regex| regex.is_match(&tested.to_string_lossy()))
    };
    document.annotations.iter().map(|file| &file.path).filter(matches).cloned().collect()
}

/// The place of each path in the order in which the system lists `root`, which is the order that anaforatools follows.
pub fn listing_order(root: &Path) -> HashMap<PathBuf, usize> {
    WalkDir::new(root).into_iter().flatten().map(walkdir::DirEntry::into_path).zip(0..).collect()
}

/// Each reference document's predictions. `root` is where the predictions are.
///
/// Anafora folders pair by their place below the two roots, as in anaforatools. If none do, documents pair by name.
pub fn pair<'a>(reference: &[Entry], predicted: &'a [Entry], root: &Path) -> Result<Vec<Option<&'a Entry>>> {
    let places: HashSet<_> = reference.iter().map(|entry| (&entry.place, &entry.name)).collect();
    let by_place = predicted.iter().any(|entry| entry.place.is_some() && places.contains(&(&entry.place, &entry.name)));
    let key = |entry: &Entry| (entry.place.clone().filter(|_| by_place), entry.name.clone());
    let [ours, theirs] = [reference, predicted].map(|entries| {
        let mut positions = HashMap::new();
        for (position, entry) in entries.iter().enumerate() {
            if let Some(other) = positions.insert(key(entry), position) {
                let (first, second) = (entries[other].path().display(), entry.path().display());
                bail!("two documents are named {:?}, in {first} and {second}, so they cannot be paired", entry.name);
            }
        }
        Ok(positions)
    });
    let (ours, theirs) = (if predicted.is_empty() { HashMap::new() } else { ours? }, theirs?);
    let strays = theirs.keys().filter(|key| !ours.contains_key(key)).count();
    if strays > 0 {
        tracing::warn!(
            "{}: {strays} of {} documents have no reference and are not scored",
            root.display(),
            theirs.len()
        );
    }
    let partner = |entry: &Entry| {
        let found = theirs.get(&key(entry)).map(|&position| &predicted[position]);
        if found.is_none() {
            tracing::warn!("{}: no predictions for {:?}, so all of it counts as missed", root.display(), entry.name);
        }
        if let (Source::Read(ours), Some(Source::Read(theirs))) = (&entry.source, found.map(|entry| &entry.source))
            && ours.has_text
            && theirs.has_text
            && ours.document.text != theirs.document.text
        {
            let path = theirs.path.display();
            tracing::warn!("{path}: the text of {:?} is not the reference's, so its spans may not match", entry.name);
        }
        found
    };
    Ok(reference.iter().map(partner).collect())
}

impl Entry {
    /// The file that holds its annotations.
    pub fn path(&self) -> &Path {
        match &self.source {
            Source::Files(files) => &files[0],
            Source::Read(parsed) => &parsed.path,
        }
    }

    pub fn contents(&self, side: Side, options: &ReadOptions) -> Result<Contents<'_>> {
        // Offsets that count in another way must be converted, and that takes the text.
        if matches!(self.source, Source::Read(_)) || options.counting != Counting::default() {
            return self.document(side, options).map(Contents::Document);
        }
        let data = Data::read(self.only_file()?)?;
        self.require_entities(side, data.entities.is_empty() && !data.relations.is_empty())?;
        Ok(Contents::Data(Box::new(data)))
    }

    pub fn document(&self, side: Side, options: &ReadOptions) -> Result<Cow<'_, Document>> {
        let parsed = self.parsed(options, true)?;
        // A reader drops each link whose ends are missing, and reports it.
        let lost = parsed.findings.iter().any(|finding| finding.severity == Severity::Error);
        self.require_entities(side, parsed.document.entities.is_empty() && lost)?;
        Ok(match parsed {
            Cow::Borrowed(parsed) => Cow::Borrowed(&parsed.document),
            Cow::Owned(parsed) => Cow::Owned(parsed.document),
        })
    }

    /// The note, which is empty if it was not found.
    pub fn text(&self, options: &ReadOptions) -> Result<String> {
        Ok(self.parsed(options, false)?.document.text.clone())
    }

    fn parsed(&self, options: &ReadOptions, warn: bool) -> Result<Cow<'_, Parsed>> {
        if let Source::Read(parsed) = &self.source {
            return Ok(Cow::Borrowed(parsed));
        }
        let (path, mut options) = (self.only_file()?, options.clone());
        options.xml_name_regex = None;
        let first =
            if warn { tlink::stream(path, &options)?.next() } else { tlink_formats::read(path, &options)?.next() };
        Ok(Cow::Owned(first.with_context(|| format!("{}: no annotations found", path.display()))??))
    }

    fn only_file(&self) -> Result<&Path> {
        if let Source::Files(files) = &self.source
            && files.len() > 1
        {
            let names: Vec<_> = files.iter().filter_map(|path| Some(path.file_name()?.to_string_lossy())).collect();
            bail!(
                "{}: {:?} has {} annotation files ({}); choose one with -x and a part of its name",
                self.path().parent().unwrap_or(self.path()).display(),
                self.name,
                files.len(),
                names.join(", "),
            );
        }
        Ok(self.path())
    }

    fn require_entities(&self, side: Side, only_links: bool) -> Result<()> {
        if only_links && side == Side::Predicted {
            bail!(
                "{}: {:?} has links but no entities that can be read. Links match by the spans of their ends, so the \
                 predictions must also hold the entities that they link",
                self.path().display(),
                self.name,
            );
        }
        Ok(())
    }
}
