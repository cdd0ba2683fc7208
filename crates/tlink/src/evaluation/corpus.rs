//! Finds the documents of each side, and pairs them.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anafora_reader::{Data, DocumentFiles, find_documents};
use tlink_document::{Document, Span};
use tlink_eval::anafora::{Annotations, Side};
use tlink_formats::{AnaforaFiles, Counting, Format, Parsed, ReadOptions, Regex, Severity};
use walkdir::WalkDir;

use super::mixed;
use super::pairing::{self, Named};
use crate::{Error, Result};

/// One document of one side.
pub struct Entry {
    pub name: String,
    /// Its Anafora folder, from the root of its side.
    place: Option<PathBuf>,
    source: Source,
    /// Whether the user has said how its offsets count.
    recounted: bool,
}

enum Source {
    /// The Anafora files that match. They are read when they are scored, and there must then be just one.
    Files(Vec<PathBuf>, Arc<AnaforaFiles>),
    Read(Box<Parsed>),
}

/// What the table compares. Anafora's own data keeps what a [`Document`] cannot, such as links between links.
#[expect(clippy::large_enum_variant, reason = "one is held at a time")]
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

    /// The fragments of all entities.
    pub fn spans(&self) -> Vec<Span> {
        match self {
            Self::Data(data) => {
                let spans = data.entities.iter().flat_map(|entity| &entity.spans);
                spans.map(|span| Span::new(span.begin, span.end)).collect()
            }
            Self::Document(document) => document.entities.iter().flat_map(|entity| &entity.spans).copied().collect(),
        }
    }
}

/// The documents under `root`, in order of path.
pub fn open(root: &Path, side: Side, options: &ReadOptions) -> Result<Vec<Entry>> {
    let is_empty = root.read_dir().is_ok_and(|mut files| files.next().is_none());
    if is_empty && side == Side::Predicted {
        return Ok(Vec::new());
    }
    let recounted = options.counting != Counting::default();
    let folders = anafora_documents(root, options)?;
    let entry = |parsed: Parsed| Entry {
        name: parsed.document.id.clone(),
        place: None,
        source: Source::Read(Box::new(parsed)),
        recounted,
    };
    if folders.is_empty() {
        let documents = mixed::documents(crate::stream(root, options)?, false)?;
        if documents.is_empty() {
            return Err(Error::data(format!("{}: no documents found", root.display())));
        }
        return Ok(documents.into_iter().map(entry).collect());
    }
    let reader = Arc::new(AnaforaFiles::new(root, options)?);
    // anaforatools takes a prediction only from a file whose name starts with its folder's. If none does, the layout
    // is not one that it reads.
    let by_prefix = side == Side::Predicted
        && folders.iter().any(|document| {
            document.folder.ends_with(&document.name)
                && document.annotations.iter().any(|file| starts_with(&file.path, &document.name))
        });
    let entries = folders.into_iter().filter_map(|document| {
        let mut files = matching_files(&document, side, options);
        for path in files.extract_if(.., |path| by_prefix && !starts_with(path, &document.name)) {
            tracing::warn!("{}: not scored, since its name does not start with its folder's", path.display());
        }
        let place = document.folder.strip_prefix(root).ok().map(Path::to_owned);
        (!files.is_empty()).then(|| Entry {
            name: document.name,
            place,
            source: Source::Files(files, reader.clone()),
            recounted,
        })
    });
    let mut entries: Vec<_> = entries.collect();
    let others = other_formats(root, options, &entries)?;
    entries.extend(others.into_iter().map(entry));
    if side == Side::Reference {
        if entries.is_empty() {
            return Err(none_matches(root));
        }
        entries.iter().try_for_each(|entry| entry.only_file().map(drop))?;
    }
    Ok(entries)
}

pub fn none_matches(root: &Path) -> Error {
    Error::data(format!("{}: no annotation file matches -x", root.display()))
}

/// The annotated documents in other formats that lie among Anafora files, unless they are copies of those.
fn other_formats(root: &Path, options: &ReadOptions, anafora: &[Entry]) -> Result<Vec<Parsed>> {
    if options.format.is_some() || !root.is_dir() {
        return Ok(Vec::new());
    }
    let mut options = options.clone();
    options.xml_name_regex = Some(Regex::new(r"[^\s\S]").expect("it is valid, and matches nothing"));
    let mut others = match tlink_formats::read(root, &options) {
        Ok(reader) => mixed::documents(reader, true)?,
        Err(error) => mixed::documents(std::iter::once(Err(error)), true)?,
    };
    let names: HashSet<_> = anafora.iter().map(|entry| &entry.name).collect();
    for copy in others.extract_if(.., |parsed| names.contains(&parsed.document.id)) {
        tracing::warn!(
            "{}: {:?} is not scored, since it is there as Anafora too",
            copy.path.display(),
            copy.document.id
        );
    }
    others.iter().flat_map(|parsed| &parsed.findings).for_each(|finding| tracing::warn!("{finding}"));
    Ok(others)
}

fn starts_with(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|file| file.to_string_lossy().starts_with(name))
}

/// The Anafora documents under `root`, if that is a format that it may have.
pub fn anafora_documents(root: &Path, options: &ReadOptions) -> Result<Vec<DocumentFiles>> {
    let may_be_anafora = root != Path::new("-") && options.format.is_none_or(|format| format == Format::Anafora);
    Ok(if may_be_anafora { find_documents(root).map_err(Error::data)? } else { Vec::new() })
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
/// Anafora folders pair by their place below the two roots, as in anaforatools. If none do, or if some
/// documents are in another format, documents pair by name.
pub fn pair<'a>(reference: &[Entry], predicted: &'a [Entry], root: &Path) -> Result<Vec<Option<&'a Entry>>> {
    let places: HashSet<_> = reference.iter().map(|entry| (&entry.place, &entry.name)).collect();
    let by_place = reference.iter().chain(predicted).all(|entry| entry.place.is_some())
        && predicted.iter().any(|entry| places.contains(&(&entry.place, &entry.name)));
    let [ours, theirs] =
        [reference, predicted].map(|entries| Vec::from_iter(entries.iter().map(|entry| entry.named(by_place))));
    let positions = pairing::partners(&ours, &theirs, |warning| tracing::warn!("{}: {warning}", root.display()))?;
    let partner = |(entry, position): (&Entry, Option<usize>)| {
        let found = position.map(|position| &predicted[position]);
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
    Ok(reference.iter().zip(positions).map(partner).collect())
}

impl Entry {
    /// The file that holds its annotations.
    pub fn path(&self) -> &Path {
        match &self.source {
            Source::Files(files, _) => &files[0],
            Source::Read(parsed) => &parsed.path,
        }
    }

    fn named(&self, by_place: bool) -> Named<'_> {
        let place = self.place.as_deref().filter(|_| by_place);
        Named { key: (place, self.name.as_str()), quoted: format!("{:?}", self.name), file: Some(self.path()) }
    }

    pub fn contents(&self, side: Side) -> Result<Contents<'_>> {
        // Offsets that count in another way must be converted, and that takes the text.
        if matches!(self.source, Source::Files(..)) && !self.recounted {
            let data = Data::read(self.only_file()?).map_err(Error::data)?;
            self.require_entities(side, data.entities.is_empty() && !data.relations.is_empty())?;
            if side == Side::Predicted || !AnaforaFiles::has_ignored_regions(&data) {
                return Ok(Contents::Data(Box::new(data)));
            }
        }
        self.document(side).map(Contents::Document)
    }

    pub fn document(&self, side: Side) -> Result<Cow<'_, Document>> {
        let parsed = self.parsed()?;
        if let Cow::Owned(parsed) = &parsed {
            parsed.findings.iter().for_each(|finding| tracing::warn!("{finding}"));
        }
        // A reader drops each link whose ends are missing, and reports it.
        let lost = parsed.findings.iter().any(|finding| finding.severity == Severity::Error);
        self.require_entities(side, parsed.document.entities.is_empty() && lost)?;
        Ok(match parsed {
            Cow::Borrowed(parsed) => Cow::Borrowed(&parsed.document),
            Cow::Owned(parsed) => Cow::Owned(parsed.document),
        })
    }

    /// The note as its offsets fit it, which is empty if it was not found.
    pub fn text(&self) -> Result<String> {
        Ok(self.parsed()?.document.text.clone())
    }

    /// The note as it was saved, if it can be read. The table needs none, so a fault in it is no error.
    pub fn saved_text(&self) -> Option<Cow<'_, str>> {
        match &self.source {
            Source::Files(files, reader) => reader.text(&self.name, &files[0]).ok()?.map(Cow::Owned),
            Source::Read(parsed) => {
                Some(parsed.document.text.as_str().into()).filter(|text: &Cow<str>| !text.is_empty())
            }
        }
    }

    fn parsed(&self) -> Result<Cow<'_, Parsed>> {
        Ok(match &self.source {
            Source::Files(_, reader) => Cow::Owned(reader.read(&self.name, self.only_file()?)?),
            Source::Read(parsed) => Cow::Borrowed(parsed),
        })
    }

    fn only_file(&self) -> Result<&Path> {
        if let Source::Files(files, _) = &self.source
            && files.len() > 1
        {
            let names: Vec<_> = files.iter().filter_map(|path| Some(path.file_name()?.to_string_lossy())).collect();
            return Err(Error::data(format!(
                "{}: {:?} has {} annotation files ({}); choose one with -x and a part of its name",
                self.path().parent().unwrap_or(self.path()).display(),
                self.name,
                files.len(),
                names.join(", "),
            )));
        }
        Ok(self.path())
    }

    fn require_entities(&self, side: Side, only_links: bool) -> Result<()> {
        if only_links && side == Side::Predicted {
            return Err(Error::data(format!(
                "{}: {:?} has links but no entities that can be read. Links match by the spans of their ends, so the \
                 predictions must also hold the entities that they link",
                self.path().display(),
                self.name,
            )));
        }
        Ok(())
    }
}
