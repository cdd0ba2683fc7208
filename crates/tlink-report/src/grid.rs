//! A table with its numbers formatted, ready for a page or a terminal.

use crate::format::{self, MISSING};
use crate::{Cell, Column, Interval, Table, Unit};

pub(crate) struct Grid {
    pub title: String,
    pub label: String,
    /// Headings over several columns. Empty unless some figures are published ones.
    pub groups: Vec<Group>,
    pub columns: Vec<GridColumn>,
    pub rows: Vec<GridRow>,
    pub footnotes: Vec<String>,
}

pub(crate) struct Group {
    pub title: String,
    pub span: usize,
    pub published: bool,
}

/// A [`Column`] gives one of these for its values, and one more each for any deviations and intervals.
pub(crate) struct GridColumn {
    pub title: String,
    pub part: Part,
    pub published: bool,
    pub opens_group: bool,
    pub cells: Vec<GridCell>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Part {
    Value,
    Deviation,
    Interval,
}

pub(crate) struct GridRow {
    pub label: String,
    pub description: String,
}

#[derive(Default)]
pub(crate) struct GridCell {
    pub text: String,
    pub best: bool,
    pub runs: Vec<String>,
    pub whisker: Option<Whisker>,
}

/// An interval drawn beside its figures, in percent of a width that its column shares.
pub(crate) struct Whisker {
    pub low: f64,
    pub value: Option<f64>,
    pub high: f64,
    pub zero: Option<f64>,
}

impl Grid {
    /// `corpus` is the study's own, against which published figures are marked.
    pub fn new(table: &Table, corpus: &str) -> Self {
        let mut grid = Self {
            title: table.title.clone(),
            label: table.label.clone(),
            groups: Vec::new(),
            columns: Vec::new(),
            rows: table
                .rows
                .iter()
                .map(|row| GridRow { label: row.label.clone(), description: String::new() })
                .collect(),
            footnotes: Vec::new(),
        };
        // Cells past the last heading are shown under a blank one, and not lost.
        let width = table.rows.iter().map(|row| row.cells.len()).fold(table.columns.len(), usize::max);
        let (untitled, empty) = (Column::new("", Unit::Number), Cell::default());
        for index in 0..width {
            let column = table.columns.get(index).unwrap_or(&untitled);
            let cells: Vec<_> = table.rows.iter().map(|row| row.cells.get(index).unwrap_or(&empty)).collect();
            grid.push(parts(column, &cells), column.published_on.as_ref().or(table.published_on.as_ref()), corpus);
        }
        if !grid.groups.iter().any(|group| group.published) {
            grid.groups.clear();
        }
        grid
    }

    fn push(&mut self, parts: Vec<(Part, String, Vec<GridCell>)>, published_on: Option<&String>, corpus: &str) {
        let published = published_on.is_some();
        let heading = match published_on {
            None => format!("Ours, on {corpus}"),
            Some(other) if other.to_lowercase() == corpus.to_lowercase() => format!("Published, on {other}"),
            Some(other) => {
                let footnote = format!("† Measured on {other}, not on {corpus}: the figures are not comparable.");
                if !self.footnotes.contains(&footnote) {
                    self.footnotes.push(footnote);
                }
                format!("Published, on {other} †")
            }
        };
        for (part, title, cells) in parts {
            let mut opens_group = false;
            match self.groups.last_mut() {
                Some(group) if group.title == heading => group.span += 1,
                last => {
                    opens_group = last.is_some();
                    self.groups.push(Group { title: heading.clone(), span: 1, published });
                }
            }
            self.columns.push(GridColumn { title, part, published, opens_group, cells });
        }
    }
}

impl GridColumn {
    pub fn classes(&self) -> String {
        let part = match self.part {
            Part::Value => "value",
            Part::Deviation => "deviation",
            Part::Interval => "interval",
        };
        format!("{part}{}", if self.published { " published" } else { "" })
    }
}

fn parts(column: &Column, cells: &[&Cell]) -> Vec<(Part, String, Vec<GridCell>)> {
    let values: Vec<f64> = cells.iter().filter_map(|cell| cell.value).filter(|value| value.is_finite()).collect();
    let decimals = values.iter().map(|&value| format::decimals(value)).max().unwrap_or(0);
    let show = |value| format::aligned(value, column.unit, decimals);
    // Numbers that round to the same figure tie, or the mark would look arbitrary.
    let best = (column.mark_highest && values.len() > 1).then(|| show(values.iter().copied().fold(f64::MIN, f64::max)));
    let value = |cell: &&Cell| {
        let text = cell.value.map_or(MISSING.into(), show);
        GridCell { best: best.as_ref() == Some(&text), text, runs: cell.runs.clone(), whisker: None }
    };
    let mut parts = vec![(Part::Value, column.title.clone(), cells.iter().map(value).collect())];

    let deviations: Vec<_> = cells.iter().map(|cell| cell.deviation.filter(|value| value.is_finite())).collect();
    if deviations.iter().any(Option::is_some) {
        let unit = if column.unit == Unit::Difference { Unit::Score } else { column.unit };
        let decimals = deviations.iter().flatten().map(|&value| format::decimals(value)).max().unwrap_or(0);
        let cell = |deviation: &Option<f64>| GridCell {
            text: deviation.map(|value| format!("± {}", format::aligned(value, unit, decimals))).unwrap_or_default(),
            ..GridCell::default()
        };
        parts.push((Part::Deviation, "± SD".into(), deviations.iter().map(cell).collect()));
    }

    let interval = |cell: &Cell| cell.interval.filter(|ends| ends.low.is_finite() && ends.high.is_finite());
    if cells.iter().any(|cell| interval(cell).is_some()) {
        let zero = (column.unit == Unit::Difference).then_some(0.0);
        let ends = cells.iter().filter_map(|cell| interval(cell)).flat_map(|ends| [ends.low, ends.high]);
        let (least, most) =
            ends.chain(values).chain(zero).fold((f64::MAX, f64::MIN), |(least, most), x| (least.min(x), most.max(x)));
        let place = |x: f64| ((x - least) / (most - least) * 1000.0).round() / 10.0;
        let cell = |cell: &&Cell| match interval(cell) {
            None => GridCell::default(),
            Some(Interval { low, high }) => GridCell {
                text: format!("[{}, {}]", show(low), show(high)),
                whisker: (most - least).is_normal().then(|| Whisker {
                    low: place(low),
                    value: cell.value.filter(|value| value.is_finite()).map(place),
                    high: place(high),
                    zero: zero.map(place),
                }),
                ..GridCell::default()
            },
        };
        parts.push((Part::Interval, "95% interval".into(), cells.iter().map(cell).collect()));
    }
    parts
}
