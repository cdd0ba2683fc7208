//! Which row won, and whether by more than chance.

use tlink::eval::{Counts, paired_t_test};
use tlink_report::Comparison;

use super::figures;
use crate::reproduce::outcome::{Finished, Tally};

const SIGNIFICANT: f64 = 0.05;

pub struct Ranking<'a> {
    /// Each row's name and number of seeds.
    rows: Vec<(&'a str, usize)>,
    totals: &'a [Tally],
    /// The rows' places, from the highest F1 down.
    pub order: Vec<usize>,
}

impl<'a> Ranking<'a> {
    /// There is at least one row.
    pub fn new(rows: &'a [Finished], totals: &'a [Tally]) -> Self {
        let mut order = Vec::from_iter(0..rows.len());
        order.sort_by(|&a, &b| totals[b].mean(Counts::f1).total_cmp(&totals[a].mean(Counts::f1)));
        Self { rows: rows.iter().map(|row| (row.row.name.as_str(), row.seeds.len())).collect(), totals, order }
    }

    pub fn compare(&self, row: usize, baseline: usize) -> Comparison {
        let (ours, theirs) = (&self.totals[row], &self.totals[baseline]);
        let ((difference, interval), test) = (figures::difference(ours, theirs), paired_t_test(&ours.paired(theirs)));
        let mut comparison = Comparison::new(self.rows[row].0, self.rows[baseline].0, difference);
        (comparison.interval, comparison.t, comparison.p) =
            (interval, test.map(|test| test.t), test.map(|test| test.p));
        comparison
    }

    /// The result on some data, in words.
    pub fn sentence(&self, data: &str) -> String {
        let described = |place: usize| {
            let ((name, seeds), f1) = (self.rows[place], 100.0 * self.totals[place].mean(Counts::f1));
            format!("“{name}” ({f1:.1} over {seeds} {})", if seeds == 1 { "seed" } else { "seeds" })
        };
        match self.order[..] {
            [best, next, ..] => {
                let lead = lead(&self.compare(best, next), &described(next));
                format!("The highest F1 on {data} is that of {}, which {lead}.", described(best))
            }
            _ => format!("The only F1 on {data} so far is that of {}.", described(0)),
        }
    }
}

fn lead(comparison: &Comparison, next: &str) -> String {
    let points = format!("{:.1}", 100.0 * comparison.difference);
    if points == "0.0" {
        return format!("is level with {next}");
    }
    let chance = match comparison.p {
        None => "cannot be tested on these documents".into(),
        // The test weighs each document alike, and F1 weighs each link, so they can favour different rows.
        Some(p) if p < SIGNIFICANT && comparison.t.is_some_and(|t| t < 0.0) => {
            "the test by document significantly reverses".into()
        }
        Some(p) if p < 0.001 => "is significant (p < 0.001)".into(),
        Some(p) if p < SIGNIFICANT => format!("is significant (p = {p:.3})"),
        Some(p) => format!("could be chance (p = {p:.2})"),
    };
    format!("leads {next} by {points} points, a lead that {chance}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lead_is_called_significant_only_if_its_test_says_so() {
        let said = |difference: f64, p: Option<f64>| {
            let mut comparison = Comparison::new("a", "b", difference);
            comparison.p = p;
            lead(&comparison, "b")
        };
        assert_eq!(said(0.015, Some(0.14)), "leads b by 1.5 points, a lead that could be chance (p = 0.14)");
        assert!(said(0.015, Some(0.02)).ends_with("is significant (p = 0.020)"));
        assert!(said(0.015, None).ends_with("cannot be tested on these documents"));
        assert_eq!(said(0.0001, Some(0.01)), "is level with b");
    }

    #[test]
    fn a_test_that_favours_the_other_row_does_not_confirm_a_lead() {
        let mut comparison = Comparison::new("a", "b", 0.015);
        (comparison.t, comparison.p) = (Some(-2.5), Some(0.02));
        assert!(lead(&comparison, "b").ends_with("a lead that the test by document significantly reverses"));
    }
}
