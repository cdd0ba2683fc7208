//! Counts for parts of the links (Leeuwenberg and Moens, Table 1).
//!
//! Links are judged against the whole of the other side and only then divided, so that a link inferred through another
//! subset still counts, and subsets that do not overlap add up to the total.

use crate::{Counts, Judgement, Link, Wording};

impl<'a> Judgement<'a> {
    /// The counts of the links that pass a test.
    pub fn subset(&self, mut test: impl FnMut(&Link<'a>) -> bool) -> Counts {
        self.tallies().filter(|(link, _)| test(link)).map(|(_, counts)| counts).sum()
    }

    /// The counts of the links that join an entity of one of `kinds` to one of `others`, in either direction.
    pub fn between<S: AsRef<str>>(&self, kinds: &[S], others: &[S]) -> Counts {
        let among = |kinds: &[S], kind: &str| kinds.iter().any(|wanted| wanted.as_ref() == kind);
        self.subset(|link| {
            let (source, target) = (&link.source.kind, &link.target.kind);
            among(kinds, source) && among(others, target) || among(others, source) && among(kinds, target)
        })
    }

    /// The counts in bands of [argument frequency](Wording::frequency): one band more than there are `limits`.
    ///
    /// The paper's limits, 100 and 500, give the bands below 100, from 100 to below 500, and from 500 upwards.
    pub fn by_frequency(&self, wording: &Wording, limits: &[f64]) -> Vec<Counts> {
        let mut bands = vec![Counts::default(); limits.len() + 1];
        for (link, counts) in self.tallies() {
            let frequency = wording.frequency(link);
            bands[limits.iter().filter(|&&limit| limit <= frequency).count()] += counts;
        }
        bands
    }
}
