//! Standard vocabularies: telling one from a table of terms, and reading the part of it that is wanted.

pub(super) mod entries;
mod obo;
mod omop;
mod rows;
mod rxnorm;

use std::fs;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use tlink_formats::Encoding;
use tlink_formats::table::is_parquet;

use self::entries::Entries;
use crate::{Error, Result};

/// The part of a vocabulary that is wanted. The default is all that can be an event.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Narrowing {
    /// Only the concepts in one of these OMOP domains or OBO namespaces, in any letter case.
    pub domains: Vec<String>,
    /// Only these concepts and their descendants. Each is a code, as `SNOMED:38341003`, or an OMOP id or an RXCUI.
    pub under: Vec<String>,
}

/// Terms as they were read, in one text that needs no file, to be hashed or sent to another process.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TermList {
    /// What [`Terms::parse`](crate::Terms::parse) takes. For a vocabulary, its form may change in any release.
    pub text: String,
    /// The files that were read.
    pub files: Vec<PathBuf>,
}

impl TermList {
    /// Reads a table of terms, OMOP's `CONCEPT.csv`, RxNorm's `RXNCONSO.RRF`, an OBO file, or a vocabulary's folder.
    ///
    /// A vocabulary is known by its contents, and is streamed. The `encoding` holds for a table that is not UTF-8.
    pub fn read(path: &Path, narrowing: &Narrowing, encoding: Encoding) -> Result<Self> {
        let file = if path.is_dir() { in_folder(path)? } else { path.to_owned() };
        if is_parquet(&file) {
            return Err(Error::vocabulary(&file, "terms are not read from Parquet: export the table as CSV"));
        }
        // A pipe cannot be read twice, so it is taken for a table.
        let start = if file.is_file() { rows::start(&file)? } else { String::new() };
        let mut entries = Entries::new();
        let others = if obo::is_shown_by(&start) {
            obo::read(&file, narrowing, &mut entries)?
        } else if rxnorm::is_shown_by(&start) {
            rxnorm::read(&file, narrowing, &mut entries)?
        } else if omop::is_shown_by(&start) {
            omop::read(&file, narrowing, &mut entries)?
        } else {
            let text = encoding.read(&file)?;
            if !narrowing.domains.is_empty() || !narrowing.under.is_empty() {
                let message = "only a vocabulary can be narrowed, and this is not CONCEPT.csv, RXNCONSO.RRF or OBO";
                return Err(Error::vocabulary(&file, message));
            }
            return Ok(Self { text, files: vec![file] });
        };
        let empty = || Error::vocabulary(&file, "it has no concept that is current and among those asked for");
        Ok(Self { text: entries.finish().ok_or_else(empty)?, files: others.into_iter().chain([file]).collect() })
    }
}

/// The one vocabulary in a folder.
fn in_folder(folder: &Path) -> Result<PathBuf> {
    let mut files = listed(folder)?;
    // RxNorm's release keeps its files one level down.
    if folder.join("rrf").is_dir() {
        files.extend(listed(&folder.join("rrf"))?);
    }
    files.retain(|file| is_table(file, "CONCEPT") || is_table(file, "RXNCONSO") || name(file).ends_with(".OBO"));
    match files.len() {
        1 => Ok(files.remove(0)),
        0 => Err(Error::vocabulary(folder, "the folder has no CONCEPT.csv, RXNCONSO.RRF or .obo file")),
        _ => Err(Error::vocabulary(folder, "the folder has several vocabularies: name the file of one")),
    }
}

/// The file of this table in the same folder as `file`.
fn beside(file: &Path, table: &str) -> Result<Option<PathBuf>> {
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    Ok(listed(folder)?.into_iter().find(|own| is_table(own, table)))
}

/// The same for the file that holds the hierarchy, without which there are no descendants.
fn hierarchy(file: &Path, table: &str, extension: &str) -> Result<PathBuf> {
    let message =
        format!("a concept's descendants are in {table}.{extension}, which is missing: put it beside this file");
    beside(file, table)?.ok_or_else(|| Error::vocabulary(file, message))
}

fn listed(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).map_err(Error::io(folder))?;
    let mut files = Vec::from_iter(entries.flatten().map(|entry| entry.path()));
    files.retain(|file| file.is_file() && !name(file).starts_with('.'));
    files.sort();
    Ok(files)
}

/// In capitals, and without `.gz`.
fn name(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().to_uppercase().trim_end_matches(".GZ").into()
}

fn is_table(file: &Path, table: &str) -> bool {
    matches!(name(file).strip_prefix(table), Some(".CSV" | ".TSV" | ".TXT" | ".RRF"))
}

/// The roots with all that lies below them.
fn descendants<K: Eq + Hash>(mut roots: Vec<K>, mut children: FxHashMap<K, Vec<K>>) -> FxHashSet<K> {
    let mut all = FxHashSet::default();
    while let Some(next) = roots.pop() {
        roots.extend(children.remove(&next).unwrap_or_default());
        all.insert(next);
    }
    all
}

fn no_such_concept(file: &Path, wanted: &str, example: &str) -> Error {
    Error::vocabulary(file, format!("it has no concept {wanted}: expected one such as {example}"))
}

impl Narrowing {
    /// Whether it lets this domain through.
    fn admits(&self, domain: &str) -> bool {
        self.domains.is_empty() || self.domains.iter().any(|own| own.trim().eq_ignore_ascii_case(domain))
    }

    /// Refuses a domain that is not among those that a file has, since it is probably misspelt.
    fn check_domains<'a>(&self, file: &Path, known: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let mut known = Vec::from_iter(known.into_iter().filter(|domain| !domain.is_empty()));
        known.sort_unstable();
        let is_known = |wanted: &str| known.iter().any(|own| own.eq_ignore_ascii_case(wanted.trim()));
        let Some(unknown) = self.domains.iter().find(|wanted| !is_known(wanted)) else { return Ok(()) };
        let known = if known.is_empty() { "none".into() } else { known[..known.len().min(60)].join(", ") };
        Err(Error::vocabulary(file, format!("no concept is in the domain {unknown}: it has {known}")))
    }
}
