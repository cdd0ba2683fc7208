#![doc = include_str!("../README.md")]

mod format;
mod grid;
mod mistakes;
mod plot;
mod provenance;
mod report;
mod results;
mod section;
mod summary;
mod terminal;

pub use mistakes::{MISTAKES_FILE, Mistake, MistakeKind, mistakes_html};
pub use plot::plot_svg;
pub use report::{REPORT_FILE, report_html};
pub use results::{
    Comparison, FORMAT, Interval, LabelResult, Published, RecipeResult, Results, Run, Scores, SeedResult,
};
pub use section::{Axis, Cell, Column, Plot, Point, Row, Section, Series, Table, Unit};
pub use terminal::{section_text, summary_text};
pub use tlink_page::{TooLarge, timeline_html};
