//! What a corpus holds, and every problem in its annotations: the work of `tlink check`.

mod candidates;
mod contents;
mod distances;
mod documents;
mod layout;
mod problem;
mod rules;

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use serde::Serialize;
use temporal_closure::Table;
use tlink_document::{Document, Entity, Relation};
use tlink_formats::ReadOptions;

use self::candidates::{Candidates, Measurable};
use self::contents::Contents;
use self::distances::Distances;
use self::documents::DocumentIds;
use self::problem::{Problem, Problems};
use crate::{Recipe, Result};

/// How to [`check`] a corpus. The default is that of the command.
#[derive(Clone, Debug)]
pub struct Options {
    /// How to read it. Every annotation file is read, with or without its text, and bare notes beside them are not.
    pub reading: ReadOptions,
    /// What the labels mean in the search for contradictions.
    pub meanings: Table,
    /// The recipe whose candidates are measured, by name or as a file, in place of the one that training would use.
    pub recipe: Option<PathBuf>,
    /// Show the words of the entities in each problem.
    pub show_text: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { reading: ReadOptions::default(), meanings: Table::anaforatools(), recipe: None, show_text: false }
    }
}

/// A corpus's counts and problems. It displays and serialises as `tlink check` prints it.
#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    contents: Contents,
    distances: Distances,
    candidates: Candidates,
    #[serde(flatten)]
    problems: Problems,
}

impl Report {
    /// Whether any problem is worse than a warning.
    pub fn has_errors(&self) -> bool {
        self.problems.has_errors()
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // The counts come after the problems, so that they are what stays on the screen.
        let Self { contents, distances, candidates, problems } = self;
        write!(f, "{problems}{contents}{distances}{candidates}{}", problems.verdict())
    }
}

/// Checks a file or a folder. A file in it that cannot be read is a problem in the report, and no error.
pub fn check(path: &Path, options: &Options) -> Result<Report> {
    let recipe = options.recipe.as_ref().map(Recipe::load).transpose()?;
    let mut reading = options.reading.clone();
    reading.allow_missing_text = true;
    reading.every_annotation_file = true;
    reading.annotated_only = true;

    let reader = tlink_formats::read(path, &reading)?;
    let (mut contents, mut distances) = (Contents::default(), Distances::default());
    let (mut problems, mut measurable) = (Problems::default(), Measurable::default());
    problems.extend(reader.findings().iter().map(|finding| Problem::reading(finding, None)));
    let mut ids = DocumentIds::default();
    for parsed in reader {
        match parsed {
            Ok(parsed) => {
                if !ids.continues(&parsed) {
                    contents.add_document(&parsed);
                    problems.extend(ids.add(&parsed));
                }
                let links = Joined::all(&parsed.document);
                contents.add_annotations(&parsed, &links);
                distances.add(&parsed, &links);
                problems.extend(rules::problems(&parsed, &links, &options.meanings, options.show_text));
                measurable.add(parsed);
            }
            Err(error) => problems.extend([Problem::unreadable(&error, path)]),
        }
    }
    if options.show_text && contents.lacks_text() {
        tracing::warn!("some documents have no text, so their words are not shown: name its folder with --text");
    }
    Ok(Report { contents, distances, candidates: measurable.measure(recipe), problems })
}

/// A link with the entities at its ends, and their places among the document's entities.
#[derive(Clone, Copy)]
struct Joined<'a> {
    relation: &'a Relation,
    source: &'a Entity,
    target: &'a Entity,
    places: (usize, usize),
}

impl<'a> Joined<'a> {
    /// Every link of a document. The reader has already reported and removed those that name a missing entity.
    fn all(document: &'a Document) -> Vec<Self> {
        let entities = &document.entities;
        let places: HashMap<&str, usize> = entities.iter().map(|e| e.id.as_str()).zip(0..).collect();
        let join = |relation: &'a Relation| {
            let places = (*places.get(relation.source.as_str())?, *places.get(relation.target.as_str())?);
            Some(Self { relation, source: &entities[places.0], target: &entities[places.1], places })
        };
        document.relations.iter().filter_map(join).collect()
    }
}
