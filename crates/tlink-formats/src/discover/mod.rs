//! Which files under a path are documents, and which belong together.

mod chosen;
mod files;
mod texts;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anafora_reader::{AnnotationFile, DocumentFiles, Status, group_files};

pub use self::chosen::AnaforaFiles;
use self::files::File;
use self::texts::Texts;
use crate::names::fingerprint;
use crate::opened::Opened;
use crate::{Error, Finding, Format, ReadOptions, Result, Severity, table};

/// A file to read.
pub(crate) struct Source {
    /// The id, where the file's name does not give it.
    id: Option<Box<str>>,
    pub path: Arc<Path>,
    pub content: Content,
}

pub(crate) enum Content {
    Anafora {
        text: Option<Box<Path>>,
    },
    Brat {
        text: Option<Box<Path>>,
    },
    Xmi,
    /// `lines` if the name promises one document a line.
    Json {
        lines: bool,
    },
    Table,
    Text,
    /// Reported in its turn, so that a caller can go on to the other documents.
    Refused(Box<Error>),
}

impl Content {
    fn is_annotated(&self) -> bool {
        !matches!(self, Self::Text | Self::Table | Self::Json { lines: false })
    }
}

/// The files to read, in order, and findings about those that are passed over.
pub(crate) fn sources(path: &Path, options: &ReadOptions) -> Result<(Vec<Source>, Vec<Finding>)> {
    let is_folder = path != Path::new("-") && fs::metadata(path).map_err(Error::io(path))?.is_dir();
    let mut search = Search {
        root: path,
        options,
        apart: Texts::apart(options)?,
        sources: Vec::new(),
        filtered: false,
        filtered_texts: Vec::new(),
        findings: Vec::new(),
    };
    if is_folder {
        search.tree()?;
    } else {
        search.file(&File::new(path))?;
    }
    if search.sources.is_empty() {
        let hint = match options.format {
            _ if search.filtered => ": no Anafora file's name matches -x",
            Some(_) => " in the format that --from names",
            None => {
                ": expected Anafora or XMI .xml, .xmi, .ann, .jsonl, .json, .csv, .tsv, .parquet, .txt, .rtf or .html files"
            }
        };
        return Err(Error::NoDocuments { path: path.into(), hint });
    }
    Ok((search.sources, search.findings))
}

struct Search<'a> {
    root: &'a Path,
    options: &'a ReadOptions,
    /// The texts in the folder that the options name.
    apart: Texts,
    sources: Vec<Source>,
    /// Whether the regular expression has turned a file away.
    filtered: bool,
    /// The texts of the documents that have no file left.
    filtered_texts: Vec<Box<Path>>,
    findings: Vec<Finding>,
}

impl Search<'_> {
    fn file(&mut self, file: &File) -> Result<()> {
        let format = match self.options.format.or_else(|| file.format()) {
            Some(Format::Text) | None if self.options.format.is_none() && self.options.columns.text.is_some() => {
                Format::Csv
            }
            Some(format) => format,
            None if file.name() == folder_name(file.folder()) => Format::Text,
            None => {
                let message = match file.extension().as_str() {
                    "xml" => "expected Anafora's <data> or XMI's <xmi:XMI> as the root element",
                    "xlsx" | "xls" | "ods" => "expected CSV or TSV, found a workbook: save the sheet as CSV",
                    "zip" | "tar" | "tgz" => "expected a file or a folder, found an archive: unpack it",
                    _ => "the name does not show the format: give it with --from",
                };
                return Err(Error::invalid(&file.path, None, message));
            }
        };
        let stand_off = matches!(format, Format::Anafora | Format::Brat);
        let neighbours = if stand_off { files::list(file.folder(), false)? } else { Vec::new() };
        let beside = Texts::new(neighbours);
        let id = match format {
            _ if *file.path == *Path::new("-") => "stdin".into(),
            Format::Anafora => {
                let document = self.anafora(file.folder(), true, [file], &beside).pop();
                document.map_or_else(|| plain_id(file), |document| document.name)
            }
            _ => plain_id(file),
        };
        self.add(Some(id), file, format, &beside);
        Ok(())
    }

    fn tree(&mut self) -> Result<()> {
        let mut files = files::list(self.root, true)?;
        for excluded in self.options.excluded.iter().flat_map(fs::canonicalize) {
            let is_same = |path: &Path| fs::canonicalize(path).is_ok_and(|path| path == excluded);
            files.retain(|file| file.path.file_name() != excluded.file_name() || !is_same(&file.path));
        }
        let mut folders: BTreeMap<&Path, Vec<&File>> = BTreeMap::new();
        files.iter().for_each(|file| folders.entry(file.folder()).or_default().push(file));
        let mut passed: Vec<Arc<Path>> =
            folders.iter().flat_map(|(folder, files)| self.folder(folder, files)).collect();

        let mut texts: HashSet<Box<Path>> = self.sources.iter().filter_map(Source::text).collect();
        texts.extend(self.filtered_texts.drain(..));
        passed.retain(|path| !texts.contains(&**path));
        if self.options.format.is_none() {
            self.sources.retain(|source| source.content.is_annotated() || !texts.contains(&*source.path));
        }
        if self.options.annotated_only {
            // Beside annotations, bare notes are lists of ids, metadata or work not yet done.
            let annotated = self.filtered || self.sources.iter().any(|source| source.content.is_annotated());
            if annotated && self.options.format.is_none() {
                let bare = self.sources.extract_if(.., |source| !source.content.is_annotated());
                let bare = bare.map(|source| source.path).collect();
                self.pass_over(bare, "with no annotations, beside annotated documents (--from reads one format alone)");
            }
            self.pass_over(passed, "in no known format");
        } else {
            self.tell_apart();
            // With one format named, the user has chosen to leave the other files.
            let unread = passed.into_iter().filter(|_| self.options.format.is_none());
            let refusal = |path: &Path| Content::Refused(Error::Unread { path: path.into() }.into());
            self.sources.extend(unread.map(|path| Source { id: None, content: refusal(&path), path }));
        }
        self.sources.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(())
    }

    /// Files that would give the same id take their paths as ids: `a/discharge` and `b/discharge`.
    fn tell_apart(&mut self) {
        let mut counts: HashMap<u64, u8> = HashMap::new();
        for source in &self.sources {
            counts.entry(fingerprint(source.id())).and_modify(|count| *count = 2).or_insert(1);
        }
        for source in self.sources.iter_mut().filter(|source| !matches!(source.content, Content::Anafora { .. })) {
            let id = source.id();
            if counts[&fingerprint(&id)] > 1 {
                let folder = folder_of(&source.path).strip_prefix(self.root).unwrap_or(Path::new(""));
                let names = folder.iter().map(|name| name.to_string_lossy()).chain([id.into()]);
                source.id = Some(Vec::from_iter(names).join("/").into());
            }
        }
    }

    /// Adds one folder's documents, and gives the files that are in no known format.
    fn folder(&mut self, folder: &Path, files: &[&File]) -> Vec<Arc<Path>> {
        let (name, only) = (folder_name(folder), self.options.format);
        let wanted = |format| only.is_none_or(|only| only == format);
        let formats: Vec<_> = files.iter().map(|&file| (file, file.format())).collect();
        let of = |format| formats.iter().filter(move |file| file.1 == Some(format)).map(|file| file.0);
        // Only stand-off annotations look for a text, and the index of a million bare notes would be large.
        let stand_off = of(Format::Anafora).chain(of(Format::Brat)).next().is_some();
        let beside = Texts::new(files.iter().filter(|_| stand_off).copied().cloned().collect());

        let annotations = of(Format::Anafora).filter(|_| wanted(Format::Anafora));
        let documents = self.anafora(folder, folder == self.root, annotations, &beside);
        let anafora: HashSet<_> = documents.iter().map(|document| &document.name).collect();
        let brat: HashSet<_> = of(Format::Brat).filter(|_| wanted(Format::Brat)).map(File::stem).collect();
        // For notes with names such as `1042.note`.
        let any_name_is_text = only == Some(Format::Text);
        let is_table = |file: &File| match only {
            Some(Format::Csv) => {
                Opened::new(&file.path, self.options.encoding).is_ok_and(|own| own.is_table(self.options))
            }
            Some(Format::Parquet) => table::is_parquet(&file.path),
            _ => false,
        };
        let tables: HashSet<_> = of(Format::Text).filter(|file| is_table(file)).map(File::name).collect();
        let mut unknown = Vec::new();
        for &(file, format) in &formats {
            let is_text = |id: &String| anafora.contains(id) || brat.contains(id);
            let format = format.or((file.name() == name).then_some(Format::Text));
            match format {
                Some(Format::Anafora) => {}
                // The source from which an annotated text was made may lie beside it.
                Some(Format::Text) | None if is_text(&file.stem()) => {}
                Some(Format::Text) if tables.contains(&file.name()) => self.add(None, file, Format::Csv, &beside),
                _ if anafora.contains(&file.name()) => {}
                Some(Format::Text) | None if file.is_companion() => {}
                // Spark writes one for an empty partition.
                Some(Format::Csv) if files.len() > 1 && file.path.metadata().is_ok_and(|own| own.len() == 0) => {}
                Some(format) if wanted(format) => {
                    self.add(None, file, format, &beside);
                }
                None if any_name_is_text => {
                    self.add(Some(file.name()), file, Format::Text, &beside);
                }
                None => unknown.push(file.path.clone()),
                Some(_) => {}
            }
        }
        documents.into_iter().for_each(|document| self.choose(document, &beside));
        unknown
    }

    /// Picks a document's Anafora file, or refuses to.
    fn choose(&mut self, document: DocumentFiles, beside: &Texts) {
        let DocumentFiles { name: id, folder, annotations: mut files, .. } = document;
        let name = |file: &AnnotationFile| file.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        files.retain(|file| self.options.xml_name_regex.as_ref().is_none_or(|regex| regex.is_match(&name(file))));
        if files.is_empty() {
            self.filtered = true;
            let text = self.apart.find_or(beside, &id, &File::new(folder.join("annotations")), Format::Anafora);
            self.filtered_texts.extend(text.ok().flatten().map(Into::into));
        }
        let unfinished = |file: &AnnotationFile| file.status == Some(Status::InProgress);
        if !files.iter().all(unfinished) {
            for file in files.extract_if(.., |file| unfinished(file)) {
                let message = "passed over: it is in progress, and the document has a completed file";
                self.findings.push(Finding::new(Severity::Warning, &file.path, message));
            }
        }
        if files.len() > 1 && !self.options.every_annotation_file {
            let names = files.iter().map(name).collect();
            let content = Content::Refused(Error::SeveralFiles { path: folder, names }.into());
            return self.sources.push(Source { id: Some(id.into()), path: files[0].path.as_path().into(), content });
        }
        for file in files {
            if unfinished(&file) {
                self.findings.push(Finding::new(Severity::Warning, &file.path, "read, although it is in progress"));
            }
            self.add(Some(id.clone()), &File::new(file.path), Format::Anafora, beside);
        }
    }

    /// The documents that these Anafora files of one folder belong to.
    fn anafora<'f>(
        &self,
        folder: &Path,
        is_root: bool,
        files: impl IntoIterator<Item = &'f File>,
        beside: &Texts,
    ) -> Vec<DocumentFiles> {
        let paths = files.into_iter().map(|file| file.path.to_path_buf());
        group_files(folder, is_root, paths, |id| beside.has(id) || self.apart.has(id))
    }

    fn add(&mut self, id: Option<String>, file: &File, format: Format, beside: &Texts) {
        let text = || match self.apart.find_or(beside, &id.clone().unwrap_or_else(|| plain_id(file)), file, format) {
            Ok(text) => Ok(text.map(Into::into)),
            Err(error) => Err(Box::new(error)),
        };
        let content = match format {
            Format::Anafora => text().map_or_else(Content::Refused, |text| Content::Anafora { text }),
            Format::Brat => text().map_or_else(Content::Refused, |text| Content::Brat { text }),
            Format::Xmi => Content::Xmi,
            Format::Jsonl => Content::Json { lines: matches!(file.extension().as_str(), "jsonl" | "ndjson") },
            Format::Csv | Format::Parquet => Content::Table,
            Format::Text => Content::Text,
        };
        self.sources.push(Source { id: id.map(Into::into), path: file.path.clone(), content });
    }

    fn pass_over(&mut self, paths: Vec<Arc<Path>>, why: &str) {
        let message = match &paths[..] {
            [] => return,
            [path] => format!("passed over a file {why}: {}", path.display()),
            [path, ..] => format!("passed over {} files {why}, such as {}", paths.len(), path.display()),
        };
        self.findings.push(Finding::new(Severity::Warning, self.root, message));
    }
}

impl Source {
    /// The id of its document, or the stem of the ids that its documents lack.
    pub fn id(&self) -> String {
        self.id.as_deref().map_or_else(|| plain_id(&File::new(self.path.clone())), String::from)
    }

    fn text(&self) -> Option<Box<Path>> {
        match &self.content {
            Content::Anafora { text } | Content::Brat { text } => text.clone(),
            _ => None,
        }
    }
}

/// The stem, unless the file is the text in an Anafora folder, whose name may have dots.
fn plain_id(file: &File) -> String {
    let whole = file.name() != file.stem() && file.format().is_none() && file.name() == folder_name(file.folder());
    if whole { file.name() } else { file.stem() }
}

pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
}

pub(crate) fn folder_name(folder: &Path) -> String {
    let resolved = || Some(fs::canonicalize(folder).ok()?.file_name()?.to_owned());
    folder.file_name().map(Into::into).or_else(resolved).unwrap_or_default().to_string_lossy().into_owned()
}
