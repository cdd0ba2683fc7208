//! How often first dates are right, by a person's verdicts.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::path::PathBuf;

use serde::Serialize;
use tlink_formats::ReadOptions;
use tlink_time::calendar::days_between;
use tlink_time::dates::Period;

use super::{Estimate, Verdict, read_verdicts};
use crate::{Error, Result};

/// What [`score`] compares.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scoring {
    /// A review's verdicts, or a table of `patient,concept,first`.
    pub verdicts: PathBuf,
    /// tlink's table of first dates or of episodes.
    pub dates: Option<PathBuf>,
    /// A second reviewer's verdicts.
    pub second: Option<PathBuf>,
    /// How many days a date may be out, for `within`.
    pub tolerance: u32,
    /// How the files are read.
    pub reading: ReadOptions,
}

/// The result of a review. Every share is weighted for the sampling.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Accuracy {
    /// The rows that the reviewer settled.
    pub reviewed: usize,
    /// Those that they could not tell or did not reach, which count for nothing.
    pub unsettled: usize,
    /// In days.
    pub tolerance: u32,
    /// All the rows, then those of each concept, and then those of each basis.
    pub groups: Vec<Group>,
    /// How far a second reviewer agrees.
    pub agreement: Option<Agreement>,
}

/// The shares for some of the rows. One is `None` if no row bears on it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// `all`, `concept` or `basis`.
    pub by: &'static str,
    /// The concept or the basis.
    pub name: String,
    /// Its settled rows.
    pub reviewed: usize,
    /// Of those that tlink dated, the share that really happened.
    pub ppv: Option<Estimate>,
    /// Of those that really happened, the share that tlink dated.
    pub sensitivity: Option<Estimate>,
    /// Of those that both dated, the share in which tlink's date is the reviewer's or lies within it.
    pub exact: Option<Estimate>,
    /// The share in which it is no more than the tolerance outside it.
    pub within: Option<Estimate>,
}

/// Two reviewers, on the rows that both settled.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Agreement {
    /// The share in which they agree on whether it happened.
    pub happened: Option<Estimate>,
    /// Cohen's kappa for that, unless both always say the same one thing.
    pub kappa: Option<f64>,
    /// Of those that both dated, the share with the same date.
    pub exact: Option<Estimate>,
    /// The share with dates within the tolerance.
    pub within: Option<Estimate>,
}

/// A settled verdict, with tlink's row if that has a date.
type Pair<'a> = (&'a Verdict, Option<&'a Verdict>);

/// Scores tlink's dates, or a second reviewer's, by the verdicts. A pair that tlink's table lacks has no date.
pub fn score(scoring: &Scoring) -> Result<Accuracy> {
    let read = |path: &PathBuf| read_verdicts(path, &scoring.reading);
    let (mut verdicts, tolerance) = (read(&scoring.verdicts)?, i64::from(scoring.tolerance));
    let (all, path) = (verdicts.len(), scoring.verdicts.display());
    reweigh(&mut verdicts);
    verdicts.retain(|verdict| !verdict.is_open);
    if verdicts.is_empty() {
        return Err(Error::data(format_args!("{path}: no row has a verdict")));
    }
    let [dates, second] = [&scoring.dates, &scoring.second].map(|path| path.as_ref().map(read).transpose());
    let (dates, second, mut groups) = (dates?, second?, Vec::new());
    if let Some(dates) = &dates {
        let patients = BTreeSet::from_iter(dates.iter().map(|row| &row.review.patient));
        if !verdicts.iter().any(|verdict| patients.contains(&verdict.review.patient)) {
            return Err(Error::data(format_args!(
                "{path}: none of its patients is in the table of dates: has a spreadsheet rewritten their ids?"
            )));
        }
        let dated = HashMap::<_, _>::from_iter(
            dates.iter().filter(|row| row.review.first.is_some()).map(|row| (row.key(), row)),
        );
        let pairs = Vec::from_iter(verdicts.iter().map(|verdict| (verdict, dated.get(&verdict.key()).copied())));
        let (mut concepts, mut bases) = (BTreeMap::<_, Vec<Pair>>::new(), BTreeMap::<_, Vec<Pair>>::new());
        for &pair in &pairs {
            concepts.entry(pair.0.key().1).or_default().push(pair);
            pair.1
                .into_iter()
                .filter(|own| !own.basis.is_empty())
                .for_each(|own| bases.entry(&own.basis).or_default().push(pair));
        }
        groups.push(Group::of("all", "", &pairs, tolerance));
        groups.extend(concepts.values().map(|own| Group::of("concept", &own[0].0.review.concept, own, tolerance)));
        groups.extend(
            bases.iter().map(|(basis, own)| Group { sensitivity: None, ..Group::of("basis", basis, own, tolerance) }),
        );
    } else if second.is_none() {
        return Err(Error::usage(format_args!("{path} holds verdicts: give tlink's table of first dates with -p")));
    }
    let agreement = second.map(|second| Agreement::of(&verdicts, &second, tolerance));
    Ok(Accuracy {
        reviewed: verdicts.len(),
        unsettled: all - verdicts.len(),
        tolerance: scoring.tolerance,
        groups,
        agreement,
    })
}

/// The settled rows of a stratum stand for its unsettled ones too.
fn reweigh(verdicts: &mut [Verdict]) {
    let mut totals = HashMap::<String, [f64; 2]>::new();
    verdicts
        .iter()
        .for_each(|own| totals.entry(own.stratum.clone()).or_default()[usize::from(own.is_open)] += own.weight);
    for own in verdicts {
        let [settled, open] = totals[&own.stratum];
        own.weight *= (settled + open) / settled;
    }
}

/// By how many days a date reaches outside the true one.
fn error(date: Period, truth: Period) -> i64 {
    days_between(date.first_day(), truth.first_day()).max(days_between(truth.last_day(), date.last_day())).max(0)
}

impl Group {
    fn of(by: &'static str, name: &str, pairs: &[Pair], tolerance: i64) -> Self {
        let mut strata = BTreeMap::<_, Vec<_>>::from([(None, Vec::new())]);
        for (verdict, row) in pairs {
            strata
                .entry(row.is_none().then_some(&verdict.stratum))
                .or_default()
                .push((verdict.weight, verdict.review.happened));
        }
        let strata = Vec::from_iter(strata.into_values());
        let errors = || {
            pairs.iter().filter_map(|(verdict, row)| {
                Some((verdict.weight, error((*row)?.review.first?, verdict.review.first?)))
            })
        };
        let [exact, within] =
            [0, tolerance].map(|most| Estimate::of(errors().map(|(weight, days)| (weight, days <= most))));
        // In a table that was not drawn by strata, what happened is a plain sample.
        let happened = pairs.iter().filter(|pair| pair.0.review.happened).map(|pair| (pair.0.weight, pair.1.is_some()));
        let is_drawn = pairs.iter().any(|pair| !pair.0.stratum.is_empty()) && strata.len() > 1;
        let sensitivity = if is_drawn { Estimate::share_in_first(&strata) } else { Estimate::of(happened) };
        Self {
            by,
            name: name.into(),
            reviewed: pairs.len(),
            ppv: Estimate::of(strata[0].iter().copied()),
            sensitivity,
            exact,
            within,
        }
    }
}

impl Agreement {
    fn of(first: &[Verdict], second: &[Verdict], tolerance: i64) -> Self {
        let second =
            HashMap::<_, _>::from_iter(second.iter().filter(|own| !own.is_open).map(|own| (own.key(), &own.review)));
        let both = Vec::from_iter(first.iter().filter_map(|own| Some([&own.review, *second.get(&own.key())?])));
        let happened = Estimate::of(both.iter().map(|[a, b]| (1.0, a.happened == b.happened)));
        let [a, b] = [0, 1].map(|side| both.iter().filter(|own| own[side].happened).count() as f64 / both.len() as f64);
        let chance = a * b + (1.0 - a) * (1.0 - b);
        let gaps = || both.iter().filter_map(|[a, b]| Some(error(a.first?, b.first?).min(error(b.first?, a.first?))));
        let [exact, within] = [0, tolerance].map(|most| Estimate::of(gaps().map(|days| (1.0, days <= most))));
        Self {
            happened,
            kappa: happened.filter(|_| chance < 1.0).map(|own| (own.value - chance) / (1.0 - chance)),
            exact,
            within,
        }
    }
}

impl fmt::Display for Accuracy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let shown = |estimate: Option<Estimate>| estimate.map_or("-".into(), |own| own.to_string());
        let within = format!("within {} days", self.tolerance);
        writeln!(f, "{} reviewed, {} unsettled. Percentages, with 95% intervals.", self.reviewed, self.unsettled)?;
        let names = Vec::from_iter(self.groups.iter().map(|own| format!("{} {}", own.by, own.name.escape_debug())));
        let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        let mut row = |name: &str, count: &str, cells: [String; 4]| {
            writeln!(f, "{name:width$}  {count:>8}{}", String::from_iter(cells.map(|cell| format!("  {cell:>19}"))))
        };
        if !names.is_empty() {
            row("", "reviewed", ["PPV", "sensitivity", "exact date", &within].map(String::from))?;
        }
        for (name, own) in names.iter().zip(&self.groups) {
            row(name, &own.reviewed.to_string(), [own.ppv, own.sensitivity, own.exact, own.within].map(shown))?;
        }
        if let Some(own) = &self.agreement {
            let (both, kappa) =
                (own.happened.map_or(0, |own| own.count), own.kappa.map_or("-".into(), |own| format!("{own:.2}")));
            writeln!(
                f,
                "\nThe two reviewers both settled {both}. They agree on whether it happened in {}, kappa {kappa};",
                shown(own.happened)
            )?;
            writeln!(f, "on the exact date in {}, and {within} in {}.", shown(own.exact), shown(own.within))?;
        }
        Ok(())
    }
}
