//! From counts to the numbers that the report shows.

use tlink::eval::{self, Bootstrap, Counts};
use tlink_report::{Cell, Interval, Scores};

use crate::reproduce::corpus::Paper;
use crate::reproduce::outcome::Tally;
use crate::reproduce::plan::SEED;

/// As each task's official scorer gives them: with no predictions, anaforatools' precision is 1 and ScienceIE's 0.
pub fn scores(paper: Paper, counts: &Counts) -> Scores {
    let strict = counts.strict_rates();
    match paper {
        Paper::LeeuwenbergMoens => Scores::new(counts.precision(), counts.recall(), counts.f1()),
        Paper::Labda => Scores::new(strict.precision, strict.recall, strict.f1),
    }
}

pub fn mean_scores(paper: Paper, tally: &Tally) -> Scores {
    let mean = |figure: fn(Scores) -> f64| tally.mean(|counts| figure(scores(paper, counts)));
    Scores::new(mean(|scores| scores.precision), mean(|scores| scores.recall), mean(|scores| scores.f1))
}

/// The mean F1. It is empty if the annotations have no such link.
pub fn f1_cell(tally: &Tally, runs: Vec<String>) -> Cell {
    if tally.support() == 0 { Cell::default() } else { Cell::new(tally.mean(Counts::f1), runs) }
}

pub fn f1_cell_with_interval(tally: &Tally, runs: Vec<String>) -> Cell {
    let mut cell = f1_cell(tally, runs);
    cell.deviation = cell.value.and_then(|_| tally.deviation(Counts::f1));
    cell.interval = cell.value.and_then(|_| f1_interval(tally));
    cell
}

pub fn f1_interval(tally: &Tally) -> Option<Interval> {
    Bootstrap::new(SEED).f1(&tally.by_document()).map(ends)
}

/// The difference between the mean F1s, and its interval.
pub fn difference(tally: &Tally, baseline: &Tally) -> (f64, Option<Interval>) {
    let interval = Bootstrap::new(SEED).difference(&tally.paired(baseline)).map(ends);
    (tally.mean(Counts::f1) - baseline.mean(Counts::f1), interval)
}

fn ends(interval: eval::Interval) -> Interval {
    Interval::new(interval.low, interval.high)
}
