//! `tlink check`.

mod candidates;
mod contents;
mod distances;
mod documents;
mod layout;
mod problem;
mod rules;

use std::collections::HashMap;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde::Serialize;
use temporal_closure::Table;
use tlink::Recipe;
use tlink_document::{Document, Entity, Relation};

use self::candidates::{Candidates, Measurable};
use self::contents::Contents;
use self::distances::Distances;
use self::documents::DocumentIds;
use self::problem::{Problem, Problems};
use super::Outcome;
use super::input::Input;

/// Count what a corpus holds, and list every problem in its annotations
#[derive(Args)]
#[command(after_help = "\
Exits 1 if there are errors, and 0 if there are only warnings.

Examples:
  tlink check corpus/
  tlink check thyme/Dev -x Temporal-Relation --text thyme/text --show-text
  tlink check notes.jsonl --json > report.json")]
pub struct Check {
    /// A file, a folder, or - for standard input
    path: PathBuf,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Show the words of the entities in each problem, as well as their ids and offsets
    #[arg(long)]
    show_text: bool,
    /// What BEGINS-ON and ENDS-ON mean in the search for contradictions
    #[arg(long, value_enum, value_name = "TABLE", default_value_t, ignore_case = true)]
    meanings: Meanings,
    /// The recipe whose candidates are measured, by name or as a file [default: the one that `tlink train` would use]
    #[arg(long, value_name = "NAME|FILE")]
    recipe: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Meanings {
    /// The two start together, or end together, as in scoring
    #[default]
    Anaforatools,
    /// The source starts where the target ends, or ends where it starts
    Thyme,
}

/// All that is printed. A section is a field that takes in each document, and displays and serialises itself.
#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    contents: Contents,
    distances: Distances,
    candidates: Candidates,
    #[serde(flatten)]
    problems: Problems,
}

impl Check {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let report = self.survey()?;
        match self.print(&report) {
            // `tlink check | head` still owes its verdict.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ if report.problems.has_errors() => Ok(Outcome::BadData),
            _ => Ok(Outcome::Done),
        }
    }

    fn survey(&self) -> anyhow::Result<Report> {
        let recipe = self.recipe.as_ref().map(Recipe::load).transpose()?;
        let mut options = self.input.options();
        options.allow_missing_text = true;
        options.every_annotation_file = true;
        let table = match self.meanings {
            Meanings::Anaforatools => Table::anaforatools(),
            Meanings::Thyme => Table::thyme(),
        };

        let reader = tlink_formats::read(&self.path, &options)?;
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
                    problems.extend(rules::problems(&parsed, &links, &table, self.show_text));
                    measurable.add(parsed);
                }
                Err(error) => problems.extend([Problem::unreadable(&error, &self.path)]),
            }
        }
        if self.show_text && contents.lacks_text() {
            tracing::warn!("some documents have no text, so their words are not shown: name its folder with --text");
        }
        Ok(Report { contents, distances, candidates: measurable.measure(recipe), problems })
    }

    fn print(&self, report: &Report) -> io::Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        if self.json {
            serde_json::to_writer_pretty(&mut out, report)?;
            writeln!(out)?;
        } else {
            // The counts come after the problems, so that they are what stays on the screen.
            let Report { contents, distances, candidates, problems } = report;
            write!(out, "{problems}{contents}{distances}{candidates}{}", problems.verdict())?;
        }
        out.flush()
    }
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
