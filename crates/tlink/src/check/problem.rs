//! Problems, and how they are shown.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::Path;

use serde::Serialize;
use tlink_document::Span;
use tlink_formats::{Error, Finding, Severity};

use super::layout::{counted, inert, table};

/// Every problem of a corpus, in the order of its files and lines.
#[derive(Default, Serialize)]
pub struct Problems {
    errors: usize,
    warnings: usize,
    problems: Vec<Problem>,
}

impl Problems {
    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// The number of problems of each kind, and the totals.
    pub fn verdict(&self) -> impl Display {
        let mut kinds = BTreeMap::<&str, [usize; 2]>::new();
        for problem in &self.problems {
            kinds.entry(problem.kind).or_default()[usize::from(!problem.is_error())] += 1;
        }
        fmt::from_fn(move |f| {
            table(f, "Problems", ["errors", "warnings"], kinds.iter().map(|(&kind, &counts)| (kind.into(), counts)))?;
            writeln!(f, "\n{}, {}", counted(self.errors, "error"), counted(self.warnings, "warning"))
        })
    }
}

impl Extend<Problem> for Problems {
    fn extend<I: IntoIterator<Item = Problem>>(&mut self, problems: I) {
        for problem in problems {
            *(if problem.is_error() { &mut self.errors } else { &mut self.warnings }) += 1;
            self.problems.push(problem);
        }
    }
}

impl Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.problems.iter().try_for_each(|problem| write!(f, "{problem}"))?;
        if self.problems.is_empty() { Ok(()) } else { writeln!(f) }
    }
}

/// A finding, with the annotations that it concerns.
#[derive(Serialize)]
pub struct Problem {
    /// A fixed name, for scripts to select by.
    pub kind: &'static str,
    pub document: Option<String>,
    #[serde(flatten)]
    pub finding: Finding,
    pub links: Vec<ShownLink>,
    pub entities: Vec<ShownEntity>,
}

impl Problem {
    pub fn new(kind: &'static str, finding: Finding, document: Option<&str>) -> Self {
        Self { kind, document: document.map(String::from), finding, links: Vec::new(), entities: Vec::new() }
    }

    /// What a reader found: a bad span, a link to a missing entity, a repeated id and the like.
    pub fn reading(finding: &Finding, document: Option<&str>) -> Self {
        Self::new("reading", finding.clone(), document)
    }

    /// A file or a line that could not be read, somewhere under `root`.
    pub fn unreadable(error: &Error, root: &Path) -> Self {
        let (file, line, message) = match error {
            Error::Invalid { path, line, message } => (path.as_path(), *line, message.clone()),
            Error::Io { path, cause } => (path.as_path(), None, cause.to_string()),
            other => (root, None, other.to_string()),
        };
        let mut finding = Finding::new(Severity::Error, file, message);
        finding.line = line;
        Self::new("unreadable", finding, None)
    }

    fn is_error(&self) -> bool {
        self.finding.severity == Severity::Error
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}: {}", if self.is_error() { "error" } else { "warning" }, inert(&self.finding))?;
        let place = |line: Option<usize>| line.map(|line| format!("line {line}: ")).unwrap_or_default();
        for ShownLink { id, line, label, source, target, .. } in &self.links {
            writeln!(f, "    {}", inert(format_args!("{}{id}: {source} {label} {target}", place(*line))))?;
        }
        self.entities.iter().try_for_each(|entity| writeln!(f, "    {}{}", place(entity.line), inert(entity)))
    }
}

/// A link as the report shows it.
#[derive(Serialize)]
pub struct ShownLink {
    pub id: String,
    pub line: Option<usize>,
    #[serde(rename = "type")]
    pub kind: String,
    pub label: String,
    pub source: ShownEntity,
    pub target: ShownEntity,
}

/// An entity as the report shows it.
#[derive(Serialize)]
pub struct ShownEntity {
    pub id: String,
    pub line: Option<usize>,
    #[serde(rename = "type")]
    pub kind: String,
    pub spans: Vec<Span>,
    /// Its words, only if the user asked for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl Display for ShownEntity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let spans: Vec<String> = self.spans.iter().map(|span| format!("{},{}", span.begin, span.end)).collect();
        write!(f, "{} [{}]", self.id, spans.join(";"))?;
        self.text.iter().try_for_each(|text| write!(f, " \"{text}\""))
    }
}
