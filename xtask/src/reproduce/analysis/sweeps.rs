//! The experiments that vary one thing on development data.

use tlink_report::{Axis, Cell, Column, Plot, Point, Row, Scores, Section, Series, Table, Unit};

use super::figures;
use super::ranking::Ranking;
use crate::reproduce::corpus::Paper;
use crate::reproduce::outcome::Finished;

/// What each row's F1 is set against.
#[derive(Clone, Copy)]
pub enum Baseline {
    None,
    /// One of the rows, and what the heading calls it.
    Row(usize, &'static str),
    Previous,
}

/// A row of scores for each variant.
pub fn table(paper: Paper, rows: &[Finished], baseline: Baseline) -> Table {
    let mut table = Table::new("Variant", ["Precision", "Recall", "F1"].map(|title| Column::new(title, Unit::Score)));
    table.columns.extend(match baseline {
        Baseline::None => None,
        Baseline::Row(_, name) => Some(Column::new(format!("F1 less {name}'s"), Unit::Difference)),
        Baseline::Previous => Some(Column::new("F1 less the row above's", Unit::Difference)),
    });
    let totals = Vec::from_iter(rows.iter().map(Finished::total));
    for (place, (row, total)) in rows.iter().zip(&totals).enumerate() {
        let scores = figures::mean_scores(paper, total);
        let mut cells = Vec::from([scores.precision, scores.recall].map(|score| Cell::new(score, row.ids())));
        cells.push(figures::f1_cell_with_interval(total, row.ids()));
        let against = |other: usize| {
            let (difference, interval) = figures::difference(total, &totals[other]);
            let mut cell = Cell::new(difference, [row.ids(), rows[other].ids()].concat());
            cell.interval = interval;
            cell
        };
        cells.extend(match baseline {
            Baseline::None => None,
            Baseline::Row(other, _) => Some(if place == other { Cell::default() } else { against(other) }),
            Baseline::Previous => Some(place.checked_sub(1).map_or_else(Cell::default, against)),
        });
        table.rows.push(Row::new(row.row.label(), cells));
    }
    table
}

/// Recipes or settings over several seeds, from which a user is to choose. The first note says which is best.
pub fn choice(paper: Paper, rows: &[Finished], mut section: Section, baseline: Option<Baseline>) -> Section {
    let totals = Vec::from_iter(rows.iter().map(Finished::total));
    let ranking = Ranking::new(rows, &totals);
    let mut table = table(paper, rows, baseline.unwrap_or(Baseline::Row(ranking.order[0], "the best")));
    table.columns.push(Column::new("Seeds", Unit::Count));
    for (shown, row) in table.rows.iter_mut().zip(rows) {
        shown.cells.push(Cell::new(row.seeds.len() as f64, Vec::new()));
    }
    section.notes.push(ranking.sentence("development data"));
    section.tables.push(table);
    section
}

/// Figure 6.
pub fn lambda(paper: Paper, rows: &[Finished]) -> Section {
    let mut section = Section::new("lambda", "The weight λ of the skip-gram loss (Figure 6)");
    let mut plot = Plot::new("Scores against λ", Axis::log("λ", Unit::Number), Axis::linear("Score", Unit::Score));
    plot.series.extend(lines(paper, rows, "F1", |scores| scores.f1));
    plot.series.extend(lines(paper, rows, "precision", |scores| scores.precision));
    plot.series.extend(lines(paper, rows, "recall", |scores| scores.recall));
    section.notes.push("At λ = 0 either loss gives rc-sg-init. The paper chose 0.1 for both.".into());
    section.plots.push(plot);
    section.tables.push(table(paper, rows, Baseline::None));
    section
}

/// Figure 7.
pub fn sizes(paper: Paper, rows: &[Finished]) -> Section {
    let mut section = Section::new("sizes", "The size of the training set (Figure 7)");
    let x = Axis::linear("Training documents used, in percent", Unit::Count);
    let mut plot = Plot::new("F1 against the size of the training set", x, Axis::linear("F1", Unit::Score));
    plot.series = lines(paper, rows, "", |scores| scores.f1);
    section.notes.push("Each subset holds the smaller ones. The documents left out still give their text.".into());
    section.plots.push(plot);
    section.tables.push(table(paper, rows, Baseline::None));
    section
}

/// A line for each recipe.
fn lines(paper: Paper, rows: &[Finished], variant: &str, figure: fn(Scores) -> f64) -> Vec<Series> {
    let point =
        |row: &Finished| Some(Point::new(row.row.x?, figure(figures::mean_scores(paper, &row.total())), row.ids()));
    let line = |rows: &[Finished]| {
        let mut series = Series::new(&rows[0].row.name, rows.iter().filter_map(point));
        series.variant = variant.into();
        series
    };
    rows.chunk_by(|a, b| a.row.name == b.row.name).map(line).collect()
}
