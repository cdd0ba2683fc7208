//! F1 for each type of link, where the main table has CONTAINS alone.

use std::collections::BTreeSet;

use tlink::eval::{Measure, Scorer, is_temporal};
use tlink_report::{Cell, Column, Row, Section, Table, Unit};

use super::figures;
use crate::reproduce::outcome::Finished;

const TLINK: &str = "TLINK";
const ALINK: &str = "ALINK";

pub fn section(rows: &[Finished]) -> Section {
    let links = || rows[0].seeds[0][0].references.iter().flat_map(|document| &document.relations);
    let labels = BTreeSet::from_iter(links().filter(|link| link.kind == TLINK).map(|link| link.label.as_str()));
    let mut measures = Vec::from_iter(labels.into_iter().map(|label| {
        let scorer = if is_temporal(label) { Scorer::Closure } else { Scorer::Exact };
        (label, measure(scorer, TLINK, Some(label)))
    }));
    measures.push(("All TLINKs", measure(Scorer::Closure, TLINK, None)));
    if links().any(|link| link.kind == ALINK) {
        measures.push(("ALINKs", measure(Scorer::Exact, ALINK, None)));
    }

    let table = |corner, unit| Table::new(corner, measures.iter().map(|(title, _)| Column::new(*title, unit)));
    let (mut scores, mut sizes) = (table("Recipe", Unit::Score), table("", Unit::Count));
    for row in rows {
        let tallies = measures.iter().map(|(_, own)| row.tally_by(own, None, |_, judged| judged.scores().total()));
        let tallies = Vec::from_iter(tallies);
        let cells = tallies.iter().zip(&measures).map(|(tally, (_, measure))| {
            if learns(row, measure) { figures::f1_cell(tally, row.ids()) } else { Cell::default() }
        });
        scores.rows.push(Row::new(&row.row.name, cells));
        let supports = tallies.iter().map(|tally| Cell::new(tally.support() as f64, Vec::new()));
        sizes.rows = vec![Row::new("Annotated links", supports)];
    }
    (scores.title, sizes.title) = ("F1 by type".into(), "The types' sizes".into());
    let mut section = Section::new("types", "The test set's links by type");
    section.notes.push(
        "Each type of TLINK is scored by itself under closure, and then all together. ALINKs must match exactly. A cell \
         is empty where the recipe does not learn those links."
            .into(),
    );
    section.tables = vec![scores, sizes];
    section
}

fn measure(scorer: Scorer, kind: &str, label: Option<&str>) -> Measure {
    let mut measure = Measure::new(scorer);
    (measure.kind, measure.labels) = (Some(kind.into()), Vec::from_iter(label.map(String::from)));
    measure
}

fn learns(row: &Finished, measure: &Measure) -> bool {
    let task = &row.row.recipe().task;
    let kind =
        task.kind.is_empty() || measure.kind.iter().all(|own| *own == task.kind || task.other_kinds.contains(own));
    kind && task.labels.as_ref().is_none_or(|named| measure.labels.iter().any(|label| named.contains(label)))
}
