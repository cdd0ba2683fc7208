//! Tables as plain text.

use unicode_width::UnicodeWidthStr;

use crate::format::printable;
use crate::grid::{Grid, GridColumn, Part};
use crate::{Results, Section, summary};

const GAP: usize = 2;

/// The summary, the main table, the scores by label and the comparisons, for a terminal. A star marks a column's best.
pub fn summary_text(results: &Results) -> String {
    let grids = summary::main_tables(results).into_iter().chain(summary::labels(results));
    let text = blocks(&format!("{}: {}", results.corpus, results.measure), grids.chain(summary::comparisons(results)));
    if results.summary.is_empty() { text } else { format!("{}\n\n{text}", printable(&results.summary)) }
}

/// A section's heading and tables, for a terminal. A star marks the best of a column.
pub fn section_text(results: &Results, section: &Section) -> String {
    blocks(&section.title, section.tables.iter().map(|table| Grid::new(table, &results.corpus)))
}

fn blocks(heading: &str, grids: impl Iterator<Item = Grid>) -> String {
    let mut lines = vec![printable(heading)];
    for grid in grids {
        lines.push(String::new());
        lines.extend(table(&grid));
    }
    lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

fn table(grid: &Grid) -> Vec<String> {
    // The heading, then each row.
    let mut body: Vec<_> =
        [&grid.label].into_iter().chain(grid.rows.iter().map(|row| &row.label)).map(|label| printable(label)).collect();
    let mut width = widest(&body);
    body.iter_mut().for_each(|line| pad(line, width));

    let mut groups = grid.groups.iter();
    let mut over = String::new();
    for (index, column) in grid.columns.iter().enumerate() {
        let mut gap = if column.part == Part::Deviation { 1 } else { GAP };
        if let Some(group) = (index == 0 || column.opens_group).then(|| groups.next()).flatten() {
            // A heading wider than its columns pushes the next group along.
            gap = GAP + over.width().saturating_sub(width) + if index == 0 { 0 } else { GAP };
            pad(&mut over, width + gap);
            over += &printable(&group.title);
        }
        let texts = texts(column);
        let room = gap + widest(&texts);
        for (line, text) in body.iter_mut().zip(&texts) {
            *line += &" ".repeat(room - text.width());
            *line += text;
        }
        width += room;
    }
    body.insert(1, "─".repeat(width.max(over.width())));

    let above = [printable(&grid.title), over].into_iter().filter(|line| !line.is_empty());
    above.chain(body).chain(grid.footnotes.iter().map(|note| printable(note))).collect()
}

/// A column's heading and cells.
fn texts(column: &GridColumn) -> Vec<String> {
    let unmarked = if column.cells.iter().any(|cell| cell.best) { " " } else { "" };
    let cells = column.cells.iter().map(|cell| format!("{}{}", cell.text, if cell.best { "*" } else { unmarked }));
    [printable(&column.title) + unmarked].into_iter().chain(cells).collect()
}

fn widest(texts: &[String]) -> usize {
    texts.iter().map(|text| text.width()).max().unwrap_or(0)
}

fn pad(line: &mut String, width: usize) {
    *line += &" ".repeat(width.saturating_sub(line.width()));
}
