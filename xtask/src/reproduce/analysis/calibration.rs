//! Whether a link with a score of 0.7 is right seven times in ten.

use anyhow::Result;
use tlink::Recipe;
use tlink::eval::{Measure, Scorer};
use tlink_report::{Axis, Cell, Column, Plot, Point, Row, Section, Series, Table, Unit};

use crate::reproduce::outcome::Finished;
use crate::reproduce::training::LOWEST_SCORE;

const BINS: usize = 10;

/// The links whose scores fall in each tenth of the range.
#[derive(Default)]
struct Bins([Bin; BINS]);

#[derive(Clone, Copy, Default)]
struct Bin {
    links: f64,
    /// The sum of their scores, which is how many should be right.
    expected: f64,
    right: f64,
}

pub fn section(rows: &[Finished]) -> Result<Section> {
    let title = "Calibration";
    let mut plot = Plot::new(title, Axis::linear("Score", Unit::Score), Axis::linear("Share right", Unit::Score));
    let ranges = || (0..BINS).map(|bin| format!("{}–{}", 100 * bin / BINS, 100 * (bin + 1) / BINS));
    let mut shares = Table::new("Recipe", ranges().chain(["Error".into()]).map(|own| Column::new(own, Unit::Score)));
    let mut sizes = Table::new("Recipe", ranges().map(|own| Column::new(own, Unit::Count)));
    for row in rows {
        let (bins, name) = (Bins::of(row)?, &row.row.name);
        let cell = |value: f64| if value.is_finite() { Cell::new(value, row.ids()) } else { Cell::default() };
        let figures = bins.0.iter().map(|bin| bin.right / bin.links).chain([bins.error()]);
        shares.rows.push(Row::new(name, figures.map(cell)));
        sizes.rows.push(Row::new(name, bins.0.map(|bin| cell(bin.links))));
        let filled = bins.0.iter().filter(|bin| bin.links > 0.0);
        let points = filled.map(|bin| Point::new(bin.expected / bin.links, bin.right / bin.links, Vec::new()));
        let mut series = Series::new(name, points);
        series.runs = row.ids();
        plot.series.push(series);
    }
    (shares.title, sizes.title) = ("The share of links that are right, by score".into(), "The bins' sizes".into());
    shares.columns.iter_mut().chain(&mut sizes.columns).for_each(|column| column.mark_highest = false);
    let mut section = Section::new("calibration", title);
    section.notes.push(format!(
        "Every link of any type that scores {LOWEST_SCORE} or more on the test set, from all seeds. It is right if that \
         very link is annotated, with no closure. The error is the expected calibration error: the gap between a bin's \
         mean score and its share right, averaged over the links."
    ));
    (section.tables, section.plots) = (vec![shares, sizes], vec![plot]);
    Ok(section)
}

impl Bins {
    fn of(row: &Finished) -> Result<Self> {
        let mut bins = Self::default();
        for outcome in row.outcomes() {
            let trained: Recipe = toml::from_str(&outcome.saved.recipe)?;
            let mut measure = Measure::new(Scorer::Exact);
            measure.undirected = trained.task.undirected.unwrap_or_default();
            for (place, gold) in outcome.references.iter().enumerate() {
                for link in measure.judge(gold, &outcome.prediction(place, LOWEST_SCORE)).predicted {
                    link.relation.score.into_iter().for_each(|score| bins.add(score.into(), link.correct));
                }
            }
        }
        Ok(bins)
    }

    fn add(&mut self, score: f64, right: bool) {
        let bin = &mut self.0[((score * BINS as f64) as usize).min(BINS - 1)];
        *bin = Bin { links: bin.links + 1.0, expected: bin.expected + score, right: bin.right + f64::from(right) };
    }

    /// The expected calibration error (Naeini et al., 2015), or NaN if there are no links.
    fn error(&self) -> f64 {
        let sum = |figure: fn(&Bin) -> f64| self.0.iter().map(figure).sum::<f64>();
        sum(|bin| (bin.right - bin.expected).abs()) / sum(|bin| bin.links)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_error_weighs_each_bins_gap_by_its_links() {
        let mut bins = Bins::default();
        [true, false, false, false].into_iter().for_each(|right| bins.add(0.25, right));
        assert_eq!(bins.error(), 0.0);
        bins.add(1.0, false);
        assert_eq!((bins.error(), bins.0[2].links, bins.0[9].links), (0.2, 4.0, 1.0));
    }
}
