//! Colours, markers and dashes. Each colour has its own marker, so that a plot also reads in grey.

use std::collections::{BTreeMap, BTreeSet};

use crate::Series;

/// Okabe and Ito's palette for colour-blind readers, without its yellow, which is too pale for a line on white.
const COLOURS: [&str; 7] = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#333333", "#cc79a7", "#56b4e9"];

/// Paths from the centre: circle, square, triangle, diamond, inverted triangle, plus. Their number is coprime with
/// that of the colours, so pairs of the two go on differing after the colours run out.
const MARKERS: [&str; 6] = [
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "m-3.1-3.1h6.2v6.2h-6.2z",
    "m0-4.6l4.3 7.6h-8.6z",
    "m0-4.6l4.6 4.6-4.6 4.6-4.6-4.6z",
    "m0 4.6l4.3-7.6h-8.6z",
    "m-1.5-4.4h3v2.9h2.9v3h-2.9v2.9h-3v-2.9h-2.9v-3h2.9z",
];

const DASHES: [&str; 5] = ["none", "7 4", "1.5 3.5", "9 3 2 3", "14 5"];

#[derive(Clone, Copy)]
pub(super) struct Style {
    pub colour: &'static str,
    pub marker: &'static str,
    pub dashes: &'static str,
}

/// The styles of one plot's lines.
pub(super) struct Styles<'a> {
    /// The names and the variants in the order that they first occur.
    pub names: Vec<&'a str>,
    pub variants: Vec<&'a str>,
    pens: BTreeMap<&'a str, usize>,
}

impl<'a> Styles<'a> {
    /// A name among the first `recipes` takes the colour of its place there, and other names take what is left.
    pub fn new(series: &'a [Series], recipes: &[&str]) -> Self {
        let names = distinct(series.iter().map(|series| series.name.as_str()));
        let variants = distinct(series.iter().map(|series| series.variant.as_str()));
        let reserved = |name: &str| recipes.iter().take(COLOURS.len()).position(|&recipe| recipe == name);
        let taken: BTreeSet<_> = names.iter().filter_map(|name| reserved(name)).collect();
        let mut free = (0..).filter(|pen| !taken.contains(pen));
        let pens = names.iter().filter_map(|&name| Some((name, reserved(name).or_else(|| free.next())?))).collect();
        Self { names, variants, pens }
    }

    pub fn of_series(&self, series: &Series) -> Style {
        Style { dashes: self.of_variant(&series.variant).dashes, ..self.of_name(&series.name) }
    }

    pub fn of_name(&self, name: &str) -> Style {
        let pen = self.pens[name];
        Style { colour: COLOURS[pen % COLOURS.len()], marker: MARKERS[pen % MARKERS.len()], dashes: DASHES[0] }
    }

    pub fn of_variant(&self, variant: &str) -> Style {
        let place = self.variants.iter().position(|&other| other == variant).unwrap_or(0);
        Style { colour: "#555d68", marker: "", dashes: DASHES[place % DASHES.len()] }
    }
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = BTreeSet::new();
    names.filter(|&name| seen.insert(name)).collect()
}
