//! The scores of `python -m anafora.evaluate`: a row of counts for each type, property and value, in any schema.
//!
//! ```
//! use anafora_reader::Data;
//! use tlink_eval::anafora::Comparison;
//!
//! let file = |polarity: &str| {
//!     Data::parse(&format!(
//!         "<data><annotations><entity><id>1</id><span>3,8</span><type>EVENT</type>\
//!          <properties><Polarity>{polarity}</Polarity></properties></entity></annotations></data>"
//!     ))
//! };
//! let (reference, predicted) = (file("NEG")?, file("POS")?);
//! let report = Comparison::default().compare(&(&reference).into(), &(&predicted).into())?;
//! let f1 = |name: &[&str]| report.rows.iter().find(|row| row.name == name).map(|row| row.counts.f1());
//! assert_eq!(f1(&["EVENT", "<span>"]), Some(1.0));
//! assert_eq!(f1(&["EVENT", "Polarity"]), Some(0.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod annotations;
mod matching;
mod overlap;
mod select;
mod term;
mod view;

use std::collections::BTreeSet;

use tlink_document::Span;

pub use self::annotations::Annotations;
use self::annotations::{Annotation, Place};
use self::select::Selection;
use self::term::{Key, Term};
use self::view::{MAX_REACH, Members, View};
use crate::Counts;

/// What to compare, and how. The fields are anaforatools' flags, and the default is none of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comparison {
    /// Expressions of the form `type[:property[:value]]`, in which `*` is anything. With none, all is included.
    pub include: Vec<String>,
    /// Expressions for what to leave out.
    pub exclude: Vec<String>,
    /// Count a link as right if the other side implies it. `include` must then name a property of links.
    pub closure: bool,
    /// Let spans match if they share a character.
    pub overlap: bool,
    /// List the annotations that only one side has. Under closure none are listed.
    pub differences: bool,
}

/// The outcome for one document.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The rows, in order of name.
    pub rows: Vec<Row>,
    /// The annotations that a row could not count.
    pub passed_over: BTreeSet<PassedOver>,
}

/// One row of the table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// A type or `*`; then perhaps a property or `<span>`; then perhaps a value.
    pub name: Vec<String>,
    /// The counts.
    pub counts: Counts,
    /// What only one side has, in order of span, if [`Comparison::differences`] asks for it.
    pub differences: Vec<Difference>,
}

/// One of the two sets of annotations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    /// The gold standard.
    Reference,
    /// A system's output.
    Predicted,
}

const SIDES: [Side; 2] = [Side::Reference, Side::Predicted];

/// An annotation that only one side has.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The side that has it.
    pub side: Side,
    /// Its spans, or those of its arguments.
    pub spans: Vec<Span>,
    /// What the row compares of it, written as a Python tuple.
    pub key: String,
}

/// A broken annotation, with its place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct PassedOver {
    /// The side that has it.
    pub side: Side,
    /// Its line, if it was read from XML.
    pub line: Option<usize>,
    /// Its id.
    pub id: String,
    /// What is wrong with it.
    pub fault: Fault,
}

/// Why an annotation was not counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// Another annotation has its id.
    #[error("its id is already in use")]
    RepeatedId,
    /// It, or an annotation that it names, has a span that is not a list of offsets.
    #[error("it has, or depends on, a span that is not a list of offsets")]
    UnreadableSpan,
    /// Its properties lead to more than a thousand annotations, as they do if they lead in a circle.
    #[error("its properties lead in a circle, or to more than {MAX_REACH} annotations")]
    TooDeep,
    /// Closure needs a link with two ends.
    #[error("closure needs a link between two annotations that are in the file")]
    NotBinary,
    /// Closure does not know its label.
    #[error("its value is not a temporal relation that closure knows")]
    NotTemporal,
}

/// Closure was asked of a row that is not one property of links.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("temporal closure needs one property of a link, such as TLINK:Type, and the row {row} is not one")]
#[non_exhaustive]
pub struct NotLinks {
    /// The name of the row.
    pub row: String,
}

impl Comparison {
    /// Compares the annotations of one document. Regions that the reference ignores count on neither side.
    pub fn compare(&self, reference: &Annotations, predicted: &Annotations) -> Result<Report, NotLinks> {
        let selection = Selection::new(&self.include, &self.exclude);
        let mut run = Run { comparison: self, selection, sides: [reference, predicted], report: Report::default() };
        for (side, annotations) in run.sides.into_iter().enumerate() {
            annotations.repeats.iter().for_each(|repeat| run.pass_over(side, repeat, Fault::RepeatedId));
        }
        for (view, members) in view::views(run.sides, &run.selection) {
            let row = if self.closure { run.closure_row(view, &members)? } else { run.row(view, &members) };
            run.report.rows.push(row);
        }
        Ok(run.report)
    }
}

struct Run<'a> {
    comparison: &'a Comparison,
    selection: Selection<'a>,
    sides: [&'a Annotations<'a>; 2],
    report: Report,
}

impl<'a> Run<'a> {
    fn row(&mut self, view: View<'a>, members: &Members) -> Row {
        let keys = [0, 1].map(|side| members[side].iter().filter_map(|&index| self.key(view, side, index)).collect());
        let (counts, unmatched) =
            if self.comparison.overlap { matching::overlapping(&keys) } else { matching::equal(&keys) };
        let differences = if self.comparison.differences { differences(unmatched) } else { Vec::new() };
        Row { name: view.name(), counts, differences }
    }

    fn closure_row(&mut self, view: View<'a>, members: &Members) -> Result<Row, NotLinks> {
        let mut links = members.each_ref().map(|members| Vec::with_capacity(members.len()));
        for (side, annotations) in self.sides.into_iter().enumerate() {
            for &index in &members[side] {
                let Some(key) = self.key(view, side, index) else { continue };
                let annotation = &annotations.list[index];
                match matching::link(&key) {
                    Ok(link) => links[side].push(link),
                    Err(fault) if is_broken_link(view, annotation, &key, fault) => {
                        self.pass_over(side, annotation, fault);
                    }
                    Err(_) => return Err(NotLinks { row: view.name().join(":") }),
                }
            }
        }
        let counts = matching::under_closure(links, self.comparison.overlap);
        Ok(Row { name: view.name(), counts, differences: Vec::new() })
    }

    fn key(&mut self, view: View<'a>, side: usize, index: usize) -> Option<Key<'a>> {
        let annotations = self.sides[side];
        let key = view.key(annotations, index, &self.selection);
        key.map_err(|fault| self.pass_over(side, &annotations.list[index], fault)).ok()
    }

    fn pass_over(&mut self, side: usize, annotation: &Annotation, fault: Fault) {
        let (line, id) = (annotation.line, annotation.id.to_owned());
        self.report.passed_over.insert(PassedOver { side: SIDES[side], line, id, fault });
    }
}

/// Whether a fault lies with one annotation, and not with the choice of row.
fn is_broken_link(view: View, annotation: &Annotation, key: &Key, fault: Fault) -> bool {
    if view.has_property() {
        fault == Fault::NotTemporal || matches!(annotation.place, Place::Arguments)
    } else {
        // anaforatools mistakes two properties for a name and a value, finds no temporal relation, and goes on.
        fault == Fault::NotTemporal && matches!(&key.properties, Term::List(properties) if properties.len() == 2)
    }
}

fn differences(unmatched: [Vec<&Key>; 2]) -> Vec<Difference> {
    let sided = unmatched.into_iter().zip(SIDES).flat_map(|(keys, side)| keys.into_iter().map(move |key| (key, side)));
    let mut all: Vec<_> = sided.collect();
    all.sort_unstable();
    let difference = |(key, side): (&Key, Side)| {
        let mut spans = Vec::new();
        key.spans.clone().take_spans(&mut spans);
        Difference { side, spans: spans.concat(), key: key.to_string() }
    };
    all.into_iter().map(difference).collect()
}
