//! The tables and plots that a study adds to its main table.

use serde::{Deserialize, Serialize};

use crate::results::{Interval, number};

/// Plots and tables under one heading.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Section {
    /// A short, lasting name for scripts to find it by.
    pub id: String,
    /// The heading.
    pub title: String,
    /// Paragraphs under the heading.
    #[serde(default)]
    pub notes: Vec<String>,
    /// The plots, which come first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plots: Vec<Plot>,
    /// The tables.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<Table>,
}

impl Section {
    /// A section with only its heading.
    pub fn new(id: impl Into<String>, title: impl Into<String>) -> Self {
        Self { id: id.into(), title: title.into(), ..Self::default() }
    }
}

/// Labelled rows of numbers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Table {
    /// The caption, which may be empty.
    #[serde(default)]
    pub title: String,
    /// The heading over the rows' labels.
    pub label: String,
    /// The columns after the labels.
    pub columns: Vec<Column>,
    /// The rows.
    pub rows: Vec<Row>,
    /// Set on a table of a paper's figures: the corpus that they were measured on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub published_on: Option<String>,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(label: impl Into<String>, columns: impl IntoIterator<Item = Column>) -> Self {
        Self { label: label.into(), columns: columns.into_iter().collect(), ..Self::default() }
    }
}

/// A column's heading and the way that its numbers are shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Column {
    /// The heading.
    pub title: String,
    /// What the numbers are.
    pub unit: Unit,
    /// Whether the highest number is the best, and is marked. [`Column::new`] sets it for scores.
    #[serde(default)]
    pub mark_highest: bool,
    /// Set on a column of a paper's figures: the corpus that they were measured on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub published_on: Option<String>,
}

impl Column {
    /// A column of our own numbers.
    pub fn new(title: impl Into<String>, unit: Unit) -> Self {
        Self { title: title.into(), unit, mark_highest: unit == Unit::Score, published_on: None }
    }
}

/// What the numbers in a column or along an axis are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unit {
    /// A fraction from 0 to 1, shown as a percentage.
    Score,
    /// A difference between scores, shown in percentage points with its sign.
    Difference,
    /// A whole number.
    Count,
    /// A p-value.
    Probability,
    /// Any other number.
    #[default]
    Number,
}

/// A row of a table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    /// What the row is about.
    pub label: String,
    /// One cell for each column.
    pub cells: Vec<Cell>,
}

impl Row {
    /// A label and its cells.
    pub fn new(label: impl Into<String>, cells: impl IntoIterator<Item = Cell>) -> Self {
        Self { label: label.into(), cells: cells.into_iter().collect() }
    }
}

/// A number and where it came from. The default is an empty cell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cell {
    /// The number.
    pub value: Option<f64>,
    /// Its standard deviation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deviation: Option<f64>,
    /// Its confidence interval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interval: Option<Interval>,
    /// The [id](crate::Run::id) of each run behind it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<String>,
}

impl Cell {
    /// A number that these runs gave.
    pub fn new(value: f64, runs: Vec<String>) -> Self {
        Self { value: Some(value), runs, ..Self::default() }
    }
}

/// A line plot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Plot {
    /// The caption.
    pub title: String,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// The lines.
    pub series: Vec<Series>,
}

impl Plot {
    /// A plot with no lines yet.
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), x, y, series: Vec::new() }
    }
}

/// An axis. Its range follows the data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Axis {
    /// The label. For scores, the plot adds the percent sign.
    pub title: String,
    /// What the numbers are.
    pub unit: Unit,
    /// Whether the scale is logarithmic. Points at zero or below are then listed under the plot, and not drawn.
    #[serde(default)]
    pub log: bool,
}

impl Axis {
    /// A linear axis.
    pub fn linear(title: impl Into<String>, unit: Unit) -> Self {
        Self { title: title.into(), unit, log: false }
    }

    /// A logarithmic axis.
    pub fn log(title: impl Into<String>, unit: Unit) -> Self {
        Self { title: title.into(), unit, log: true }
    }
}

/// A line through points, in their order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Series {
    /// The name in the legend. It decides the colour and the marker, and a recipe keeps its own across a report.
    pub name: String,
    /// Tells apart lines with one name, such as a recipe's precision and its recall, by their dashes.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub variant: String,
    /// The points.
    pub points: Vec<Point>,
    /// The [id](crate::Run::id) of each run behind the points that name none of their own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<String>,
}

impl Series {
    /// A named line.
    pub fn new(name: impl Into<String>, points: impl IntoIterator<Item = Point>) -> Self {
        Self { name: name.into(), variant: String::new(), points: points.into_iter().collect(), runs: Vec::new() }
    }
}

/// A point of a line. One that is not a number leaves a gap.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Point {
    /// Its place along the horizontal axis.
    #[serde(deserialize_with = "number")]
    pub x: f64,
    /// Its place along the vertical axis.
    #[serde(deserialize_with = "number")]
    pub y: f64,
    /// The [id](crate::Run::id) of each run behind it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<String>,
}

impl Point {
    /// A point that these runs gave, or with none, the runs of its series.
    pub fn new(x: f64, y: f64, runs: Vec<String>) -> Self {
        Self { x, y, runs }
    }
}
