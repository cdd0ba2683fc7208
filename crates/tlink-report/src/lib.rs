#![doc = include_str!("../README.md")]

mod mistakes;
mod results;
mod section;

pub use mistakes::{Mistake, MistakeKind};
pub use results::{
    Comparison, FORMAT, Interval, LabelResult, Published, RecipeResult, Results, Run, Scores, SeedResult,
};
pub use section::{Axis, Cell, Column, Plot, Point, Row, Section, Series, Table, Unit};

/// The report, as one HTML file that loads nothing.
pub fn report_html(_results: &Results) -> String {
    todo!()
}

/// The error browser, as one HTML file that loads nothing. It holds the passages, and says so at its top.
pub fn mistakes_html(_title: &str, _mistakes: &[Mistake]) -> String {
    todo!()
}

/// One plot as an SVG file, with its title and legend, on white.
pub fn plot_svg(_plot: &Plot) -> String {
    todo!()
}

/// The main table, the scores by label and the comparisons, for a terminal.
pub fn summary_text(_results: &Results) -> String {
    todo!()
}

/// A section's heading and tables, for a terminal.
pub fn section_text(_results: &Results, _section: &Section) -> String {
    todo!()
}
