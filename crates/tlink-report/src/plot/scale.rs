//! An axis's range and ticks.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;

use crate::format::{self, printable};
use crate::{Axis, Unit};

const MOST_TICKS: usize = 9;

/// Maps an axis's values to fractions of its length. One type serves linear and logarithmic axes.
#[derive(Clone)]
pub(super) struct Scale {
    pub title: String,
    log: bool,
    factor: f64,
    /// The ends and the ticks are in the units drawn: logarithms, or percentages.
    ends: Range<f64>,
    ticks: Vec<f64>,
}

/// Whether the axis has a place for the value. The bound keeps the arithmetic of ranges finite.
pub(super) fn holds(axis: &Axis, value: f64) -> bool {
    value.abs() < 1e100 && (!axis.log || value > 0.0)
}

impl Scale {
    /// A scale over values that the axis [`holds`]. A `swept` one has a tick at each value if they are few.
    pub fn new(axis: &Axis, values: impl Iterator<Item = f64>, swept: bool) -> Self {
        let (factor, suffix) = match axis.unit {
            Unit::Score => (100.0, " (%)"),
            Unit::Difference => (100.0, " (points)"),
            _ => (1.0, ""),
        };
        let title = printable(&axis.title) + suffix + if axis.log { ", log scale" } else { "" };
        let mut scale = Self { title, log: axis.log, factor, ends: 0.0..1.0, ticks: Vec::new() };

        let mut places: Vec<_> = values.map(|value| scale.place(value)).collect();
        places.sort_by(f64::total_cmp);
        places.dedup();
        let (Some(&least), Some(&most)) = (places.first(), places.last()) else { return scale };
        let size = least.abs().max(most.abs());
        let flat = most - least < (size * 1e-6).max(1e-9);
        let margin = if flat { (size * 0.1).max(1.0) } else { (most - least) * if swept { 0.04 } else { 0.08 } };
        scale.ends = least - margin..most + margin;

        let apart = places.windows(2).all(|pair| pair[1] - pair[0] > (most - least) / 15.0);
        scale.ticks = if swept && apart && !flat && places.len() <= MOST_TICKS && axis.unit != Unit::Score {
            places
        } else {
            let mut ticks = RangedCoordf64::from(scale.ends.clone()).key_points(MOST_TICKS);
            let whole = |tick: &f64| (tick - tick.round()).abs() < 1e-6;
            if axis.log && ticks.iter().filter(|tick| whole(tick)).count() > 1 || !axis.log && axis.unit == Unit::Count
            {
                ticks.retain(whole);
            }
            ticks
        };
        scale
    }

    fn place(&self, value: f64) -> f64 {
        if self.log { (value * self.factor).log10() } else { value * self.factor }
    }

    /// The pixel of a value, to a tenth, between the pixels of the two ends.
    pub fn pixel(&self, value: f64, (start, end): (i32, i32)) -> f64 {
        (self.between(self.place(value), start, end) * 10.0).round() / 10.0
    }

    fn between(&self, place: f64, start: i32, end: i32) -> f64 {
        f64::from(start) + f64::from(end - start) * (place - self.ends.start) / (self.ends.end - self.ends.start)
    }

    /// The characters in the longest tick label.
    pub fn label_length(&self) -> usize {
        self.ticks.iter().map(|tick| self.format_ext(tick).chars().count()).max().unwrap_or(0)
    }
}

impl Ranged for Scale {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, place: &f64, (start, end): (i32, i32)) -> i32 {
        self.between(*place, start, end).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() { Vec::new() } else { self.ticks.clone() }
    }

    fn range(&self) -> Range<f64> {
        self.ends.clone()
    }
}

impl ValueFormatter<f64> for Scale {
    fn format_ext(&self, place: &f64) -> String {
        let value = if self.log { 10f64.powf(*place) } else { *place };
        if value.abs() >= 1e7 || self.log && value < 1e-5 {
            format!("{value:.1e}")
        } else if self.log {
            format::single(value, Unit::Number)
        } else {
            // Ticks can be closer than the two decimals that a lone number gets.
            let steps = self.ticks.windows(2).map(|pair| format::decimals(pair[1] - pair[0]));
            format::aligned(value, Unit::Number, steps.fold(format::decimals(value), usize::max))
        }
    }
}
