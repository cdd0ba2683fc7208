//! Shares from a weighted sample.

use std::fmt;

use serde::Serialize;

/// The normal quantile of a 95% interval.
const Z: f64 = 1.959_964;

/// A share of the population, with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// From 0 to 1.
    pub value: f64,
    /// The interval's lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
    /// The verdicts behind it.
    pub count: usize,
}

impl Estimate {
    /// Wilson's interval at Kish's effective size, from each verdict's weight and whether it counts. `None` for none.
    pub(super) fn of(verdicts: impl Iterator<Item = (f64, bool)>) -> Option<Self> {
        let (mut count, mut total, mut squares, mut hits) = (0, 0.0, 0.0, 0.0);
        for (weight, is_hit) in verdicts {
            (count, total, squares) = (count + 1, total + weight, squares + weight * weight);
            hits += if is_hit { weight } else { 0.0 };
        }
        (count > 0).then(|| Self::wilson(hits / total, total * total / squares, count))
    }

    fn wilson(value: f64, size: f64, count: usize) -> Self {
        let pull = Z * Z / size;
        let (centre, half) = (value + pull / 2.0, (pull * value * (1.0 - value) + pull * pull / 4.0).sqrt());
        let [low, high] = [centre - half, centre + half].map(|end| (end / (1.0 + pull)).clamp(0.0, 1.0));
        Self { value, low, high, count }
    }

    /// The share of the hits that lie in the first of some strata. Each has its verdicts' weights, and whether they are hits.
    ///
    /// A stratum in which no hit was seen may still hold some, so each one's own interval is carried through the ratio
    /// (the method of variance estimates recovery).
    pub(super) fn share_in_first(strata: &[Vec<(f64, bool)>]) -> Option<Self> {
        let totals = |stratum: &Vec<(f64, bool)>| {
            let size = stratum.iter().map(|own| own.0).sum::<f64>();
            Self::of(stratum.iter().copied())
                .map_or([0.0; 3], |own| [own.value, own.low, own.high].map(|share| share * size))
        };
        let ([found, least, most], others) = (totals(strata.first()?), Vec::from_iter(strata[1..].iter().map(totals)));
        let missed = others.iter().map(|own| own[0]).sum::<f64>();
        let spread = |end: usize| others.iter().map(|own| (own[end] - own[0]).powi(2)).sum::<f64>().sqrt();
        let value = found / (found + missed);
        // The share is `s` where (1 − s) × found − s × missed is zero, so its ends are where that is just within doubt.
        let end = |own: f64, other: f64, mut outside: f64| {
            let mut inside = value;
            for _ in 0..50 {
                let share = f64::midpoint(inside, outside);
                let is_within =
                    ((1.0 - share) * found - share * missed).abs() <= ((1.0 - share) * own).hypot(share * other);
                *(if is_within { &mut inside } else { &mut outside }) = share;
            }
            inside
        };
        let count = strata.iter().flatten().filter(|own| own.1).count();
        (count > 0).then(|| Self {
            value,
            low: end(found - least, spread(2), 0.0),
            high: end(most - found, spread(1), 1.0),
            count,
        })
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.1} ({:.1}-{:.1})", 100.0 * self.value, 100.0 * self.low, 100.0 * self.high)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn equal_weights_give_wilsons_interval() {
        let estimate = Estimate::of((0..10).map(|at| (3.0, at < 8))).unwrap();
        assert_eq!(estimate.to_string(), "80.0 (49.0-94.3)");
    }

    /// Each stratum has its size, the number drawn, and the share in which the concept really happened.
    #[test]
    fn the_intervals_cover_the_truth_about_19_times_in_20() {
        let mut generator = ChaCha8Rng::seed_from_u64(1);
        for strata in [
            [(1000.0, 60, 0.9), (400.0, 25, 0.3), (5000.0, 15, 0.01)],
            [(300.0, 120, 0.75), (300.0, 50, 0.5), (900.0, 30, 0.2)],
        ] {
            let sensitivity = strata[0].0 * strata[0].2 / strata.iter().map(|own| own.0 * own.2).sum::<f64>();
            let mut covered = [0; 2];
            for _ in 0..1000 {
                let drawn = strata.map(|(size, count, share)| {
                    Vec::from_iter((0..count).map(|_| (size / f64::from(count), generator.random_bool(share))))
                });
                let estimates = [
                    (Estimate::of(drawn[0].iter().copied()), strata[0].2),
                    (Estimate::share_in_first(&drawn), sensitivity),
                ];
                for (covered, (estimate, truth)) in covered.iter_mut().zip(estimates) {
                    *covered += usize::from(estimate.is_some_and(|own| (own.low..=own.high).contains(&truth)));
                }
            }
            assert!(covered.iter().all(|count| (925..=985).contains(count)), "{covered:?}");
        }
    }
}
