//! Numbers and labels as they are shown.

use crate::Unit;

/// What stands for a number that is absent or undefined.
pub(crate) const MISSING: &str = "–";

/// A number in a column of like numbers, which all get the same decimals so that they line up.
pub(crate) fn aligned(value: f64, unit: Unit, decimals: usize) -> String {
    let text = match unit {
        _ if !(value * 100.0).is_finite() => return MISSING.into(),
        Unit::Score => format!("{:.1}", value * 100.0),
        Unit::Difference => format!("{:+.1}", value * 100.0),
        Unit::Probability if value < 0.0001 => return "< 0.0001".into(),
        Unit::Probability => format!("{value:.4}"),
        Unit::Count | Unit::Number => format!("{value:.decimals$}"),
    };
    if text.parse() == Ok(0.0) { text.trim_start_matches(['+', '-']).into() } else { text.replace('-', "−") }
}

/// A number on its own.
pub(crate) fn single(value: f64, unit: Unit) -> String {
    aligned(value, unit, decimals(value))
}

/// The fewest decimals that give two places, or two significant figures of a small number.
pub(crate) fn decimals(value: f64) -> usize {
    if !value.is_normal() {
        return 0;
    }
    let most = (1.0 - value.abs().log10().floor()).clamp(2.0, 12.0) as usize;
    format!("{value:.most$}").split_once('.').map_or(0, |(_, fraction)| fraction.trim_end_matches('0').len())
}

/// Seconds as hours, minutes and seconds.
pub(crate) fn duration(seconds: f64) -> String {
    let seconds = seconds.round() as u64;
    format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// A label on one line, without the characters that XML forbids or that a terminal would obey.
pub(crate) fn printable(label: &str) -> String {
    label.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}
