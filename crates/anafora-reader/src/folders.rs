//! Finds documents in Anafora's folders.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;

use crate::{Data, Error, Result, Text, xml};

/// The files of one document.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DocumentFiles {
    /// The document's name. Documents in different folders can share one.
    pub name: String,
    /// The folder that holds its annotation files.
    pub folder: PathBuf,
    /// Its annotation files, sorted by path. There is at least one.
    pub annotations: Vec<AnnotationFile>,
    /// Its text, if that lies beside them: a file with the document's name, alone or with `.txt`.
    pub text: Option<PathBuf>,
}

/// An annotation file, which Anafora names `document.schema.annotator.status.xml`. A part that the name lacks is `None`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AnnotationFile {
    /// Where it is.
    pub path: PathBuf,
    /// The schema, with its mode if it has one: `Temporal-Relation`, `Temporal-Relation-Adjudication`.
    pub schema: Option<String>,
    /// Whose work it is. An adjudicated file is by `gold`.
    pub annotator: Option<String>,
    /// Whether the annotator has finished.
    pub status: Option<Status>,
}

/// How far an annotator has got with a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// `inprogress`
    InProgress,
    /// `completed`
    Completed,
}

impl Status {
    /// The status with which a file's name ends, before its extension, in any letter case.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        split_status(&unzipped_stem(path.as_ref())).1
    }
}

/// Finds every document that has an annotation file in or below `root`, sorted by folder and then by name.
/// If `root` is one file, the result is that file's document, with that file alone.
///
/// A file belongs to the document that its folder is named after, or, in a flat folder, to the one that it is itself
/// named after. Hidden files and folders, `__MACOSX`, and XML of other kinds, such as schemas, are passed over.
pub fn find_documents(root: impl AsRef<Path>) -> Result<Vec<DocumentFiles>> {
    let root = root.as_ref();
    if !fs::metadata(root).map_err(|error| Error::io(root, error))?.is_dir() {
        let folder = root.parent().unwrap_or(root);
        let siblings = fs::read_dir(folder.join(".")).map_err(|error| Error::io(folder, error))?;
        let siblings = siblings.flatten().map(|entry| folder.join(entry.file_name()));
        let texts = siblings.filter(|path| stem(path, "xml").is_none() && path.is_file());
        return Ok(documents_in(folder, &texts.chain([root.to_owned()]).collect::<Vec<_>>(), true));
    }
    let mut folders = BTreeMap::<PathBuf, Vec<PathBuf>>::new();
    let walk = WalkDir::new(root).follow_links(true).into_iter();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_clutter(entry.path())) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                folders.entry(entry.path().parent().unwrap_or(root).to_owned()).or_default().push(entry.into_path());
            }
            Ok(_) => {}
            // An editor's lock file is a hidden link to nowhere, and a loop leads to nothing new.
            Err(error) if error.path().is_some_and(is_clutter) && error.depth() > 0 => {}
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) => {
                let path = error.path().unwrap_or(root).to_owned();
                return Err(Error::io(&path, error.into_io_error().unwrap_or_else(|| io::ErrorKind::Other.into())));
            }
        }
    }
    Ok(folders.iter().flat_map(|(folder, files)| documents_in(folder, files, folder == root)).collect())
}

impl DocumentFiles {
    /// Looks for the text in a separate folder: `name` or `name.txt`, in `folder` or in `folder/name`.
    pub fn find_text(&self, folder: impl AsRef<Path>) -> Option<PathBuf> {
        let folders = [folder.as_ref().to_owned(), folder.as_ref().join(&self.name)];
        let names = ["", ".txt", ".TXT"].map(|extension| format!("{}{extension}", self.name));
        folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name))).find(|path| path.is_file())
    }

    /// Reads the text, if the document has one.
    pub fn read_text(&self) -> Result<Option<Text>> {
        self.text.as_ref().map(Text::read).transpose()
    }
}

impl AnnotationFile {
    /// Reads the file.
    pub fn read(&self) -> Result<Data> {
        Data::read(&self.path)
    }
}

fn is_clutter(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX")
}

/// The file's name without `.extension`, in any letter case, if it ends so.
fn stem(path: &Path, extension: &str) -> Option<String> {
    path.extension()?.eq_ignore_ascii_case(extension).then_some(())?;
    Some(path.file_stem()?.to_string_lossy().into_owned())
}

fn file_name(path: &Path) -> Option<String> {
    Some(path.file_name()?.to_string_lossy().into_owned())
}

/// The documents among the files of one folder, with their texts.
fn documents_in(folder: &Path, files: &[PathBuf], is_root: bool) -> Vec<DocumentFiles> {
    // Later entries win, so `name` is preferred to `name.txt`.
    let with_extension = files.iter().filter_map(|path| Some((stem(path, "txt")?, path)));
    let texts: HashMap<_, _> =
        with_extension.chain(files.iter().filter_map(|path| Some((file_name(path)?, path)))).collect();
    let holds_annotations =
        |path: &&PathBuf| stem(path, "xml").is_some() && (Status::of(path).is_some() || !xml::has_other_root(path));
    let annotations = files.iter().filter(holds_annotations).cloned();
    let mut documents = group_files(folder, is_root, annotations, |name| texts.contains_key(name));
    for document in &mut documents {
        document.text = texts.get(&document.name).map(|path| (*path).clone());
    }
    documents
}

/// Sorts the annotation files of one folder into documents as [`find_documents`] does, for a caller that lists files
/// and finds texts in its own way. Their names may end in `.gz`. No document is given a text.
///
/// `is_root` says that the search began at `folder`, which makes it less likely to be one document's. `has_text` says
/// whether there is a text for a document of some name.
pub fn group_files(
    folder: &Path,
    is_root: bool,
    annotations: impl IntoIterator<Item = PathBuf>,
    has_text: impl Fn(&str) -> bool,
) -> Vec<DocumentFiles> {
    // A path such as `.` does not show its name.
    let folder_name = file_name(folder).or_else(|| file_name(&folder.join(".").canonicalize().ok()?));
    let folder_name = folder_name.unwrap_or_default();
    // The text of a document can have a name such as `scan.xml`.
    let is_text = |path: &PathBuf| path.file_name().is_some_and(|name| *name == *folder_name);
    let mut paths: Vec<_> = annotations.into_iter().collect();
    if paths.len() > 1 {
        paths.retain(|path| !is_text(path));
    }
    paths.sort();
    let stems: Vec<_> = paths.iter().map(|path| unzipped_stem(path)).collect();
    let named: Vec<_> = (stems.iter().map(|stem| split_status(stem)))
        .map(|(stem, status)| {
            let parts = after_name(stem, &folder_name).map(|labels| (folder_name.as_str(), labels));
            (parts.or_else(|| split_flat(stem, status.is_some(), &has_text)).unwrap_or((stem, "")), status)
        })
        .collect();
    let names: HashSet<_> = named.iter().map(|((name, _), _)| *name).collect();
    let is_document_folder = has_text(&folder_name) || names.contains(&*folder_name) || (names.len() == 1 && !is_root);

    let mut documents = BTreeMap::<&str, Vec<AnnotationFile>>::new();
    for (path, ((own_name, labels), status)) in paths.into_iter().zip(named) {
        let name = if is_document_folder && !has_text(own_name) { &folder_name } else { own_name };
        // An account's name may have dots in it; a schema's may not.
        let (schema, annotator) = labels.split_once('.').unwrap_or((labels, ""));
        let [schema, annotator] = [schema, annotator].map(|part| (!part.is_empty()).then(|| part.to_owned()));
        documents.entry(name).or_default().push(AnnotationFile { path, schema, annotator, status });
    }
    let document = |(name, annotations): (&str, _)| DocumentFiles {
        name: name.to_owned(),
        folder: folder.to_owned(),
        annotations,
        text: None,
    };
    documents.into_iter().map(document).collect()
}

fn unzipped_stem(path: &Path) -> String {
    let name = stem(path, "gz").or_else(|| file_name(path)).unwrap_or_default();
    Path::new(&name).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn split_status(stem: &str) -> (&str, Option<Status>) {
    match stem.rsplit_once('.') {
        Some((rest, last)) if last.eq_ignore_ascii_case("completed") => (rest, Some(Status::Completed)),
        Some((rest, last)) if last.eq_ignore_ascii_case("inprogress") => (rest, Some(Status::InProgress)),
        _ => (stem, None),
    }
}

/// What follows `name` and a dot in `stem`, if it starts with the whole name.
fn after_name<'a>(stem: &'a str, name: &str) -> Option<&'a str> {
    let rest = stem.strip_prefix(name)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') }
}

/// Splits a file's name into the document's and the rest. A text beside it settles which dots are the document's own.
fn split_flat(stem: &str, has_status: bool, has_text: impl Fn(&str) -> bool) -> Option<(&str, &str)> {
    if has_text(stem) {
        return Some((stem, ""));
    }
    let mut splits = stem.rmatch_indices('.').map(|(dot, _)| (&stem[..dot], &stem[dot + 1..]));
    let by_text = splits.clone().find(|(name, _)| has_text(name));
    by_text.or_else(|| splits.nth(1).filter(|_| has_status))
}
