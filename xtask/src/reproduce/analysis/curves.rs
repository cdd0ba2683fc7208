//! How the test runs learned, and how they trade precision for recall.

use tlink::eval::Counts;
use tlink::train::Epoch;
use tlink_report::{Axis, Plot, Point, Section, Series, Unit};

use crate::reproduce::outcome::Finished;
use crate::reproduce::training::LOWEST_SCORE;

const THRESHOLDS: [f64; 13] = [LOWEST_SCORE, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98];

pub fn precision_recall(rows: &[Finished]) -> Section {
    let title = "Precision against recall";
    let mut plot = Plot::new(title, Axis::linear("Recall", Unit::Score), Axis::linear("Precision", Unit::Score));
    for row in rows {
        let pooled = THRESHOLDS.into_iter().map(|threshold| {
            row.tally(Some(threshold), |_, judgement| judgement.scores().total()).by_seed().into_iter().sum::<Counts>()
        });
        // The precision of a handful of links is chance, and would set the scale of the plot.
        let points = pooled.filter(|counts| counts.predicted > counts.reference / 100);
        let mut series =
            Series::new(&row.row.name, points.map(|at| Point::new(at.recall(), at.precision(), Vec::new())));
        series.runs = row.ids();
        plot.series.push(series);
    }
    let mut section = Section::new("precision-recall", title);
    section.notes.push(format!(
        "The test set at thresholds from {LOWEST_SCORE} to {}, with the counts of all seeds added up. Each model's own \
         threshold was chosen without the test set.",
        THRESHOLDS[THRESHOLDS.len() - 1]
    ));
    section.plots.push(plot);
    section
}

pub fn learning(rows: &[Finished]) -> Section {
    let plot = |title: &str, y: Axis, figure: fn(&Epoch) -> Option<f64>| {
        let mut plot = Plot::new(title, Axis::linear("Epoch", Unit::Count), y);
        for (row, outcome) in rows.iter().map(|row| (row.row, &row.seeds[0][0])) {
            let point = |epoch: &Epoch| Some(Point::new(epoch.number as f64, figure(epoch)?, Vec::new()));
            let mut series = Series::new(&row.name, outcome.saved.record.epochs.iter().filter_map(point));
            series.runs.push(outcome.run.id());
            plot.series.push(series);
        }
        plot
    };
    let mut section = Section::new("learning", "Learning curves");
    section.notes.push(
        "The first seed of each recipe. The validation documents also chose the epoch, so they flatter the model. \
         They are scored on all the types of link that the recipe learns, and a cross-validation scores only the last epoch."
            .into(),
    );
    section.plots = vec![
        plot("F1 in validation", Axis::linear("F1", Unit::Score), |epoch| Some(epoch.validation?.counts.f1())),
        plot("The relation loss in training", Axis::linear("Cross-entropy", Unit::Number), |epoch| Some(epoch.loss)),
    ];
    section
}
