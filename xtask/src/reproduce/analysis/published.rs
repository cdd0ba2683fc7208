//! What the two papers report, in percent.

use tlink_report::{Cell, Column, Published, Row, Scores, Table, Unit};

pub const THYME: &str = "THYME";
pub const SCIENCEIE: &str = "ScienceIE";
const LEEUWENBERG_MOENS: &str = "Leeuwenberg and Moens (2018)";
const LABDA: &str = "LaBDA (2017)";

/// Table 2: precision, recall, F1 and its deviation.
const TABLE_2: [(&str, [f64; 3], f64); 5] = [
    ("rc-random", [67.9, 52.1, 58.9], 0.2),
    ("rc-sg-init", [71.2, 52.0, 60.0], 1.2),
    ("rc-sg-fixed", [68.9, 54.6, 60.9], 0.8),
    ("rc-sg", [66.2, 59.7, 62.8], 0.2),
    ("rc-sglr", [68.7, 57.5, 62.5], 0.3),
];

/// The upper half of Table 2.
const OTHER_SYSTEMS: [(&str, [f64; 3]); 5] = [
    ("Best of Clinical TempEval (2016)", [58.8, 55.9, 57.3]),
    ("Lin et al. (2016)", [66.9, 53.4, 59.4]),
    ("Leeuwenberg and Moens (2017)", [f64::NAN, f64::NAN, 60.8]),
    ("Tourille et al. (2017)", [65.7, 57.5, 61.3]),
    ("Lin et al. (2017)", [66.2, 58.5, 62.1]),
];

/// LaBDA's Tables 1 and 2, by label and then in all.
const LABDA_TABLES: [(&str, Option<&str>, [f64; 3]); 6] = [
    ("labda-no-position", Some("Hyponym-of"), [27.0, 7.0, 12.0]),
    ("labda-no-position", Some("Synonym-of"), [65.0, 32.0, 43.0]),
    ("labda-no-position", None, [53.0, 21.0, 30.0]),
    ("labda", Some("Hyponym-of"), [54.0, 7.0, 13.0]),
    ("labda", Some("Synonym-of"), [61.0, 46.0, 52.0]),
    ("labda", None, [60.0, 28.0, 38.0]),
];

/// The recipes that a paper sets against each other, each with its baseline.
pub const COMPARISONS: [(&str, &str); 11] = [
    ("rc-sg-init", "rc-random"),
    ("rc-sg-fixed", "rc-sg-init"),
    ("rc-sg", "rc-sg-fixed"),
    ("rc-sglr", "rc-sg-fixed"),
    ("rc-sg", "rc-sg-init"),
    ("rc-sglr", "rc-sg-init"),
    ("rc-sg", "rc-random"),
    ("rc-sglr", "rc-random"),
    ("rc-sg", "rc-sglr"),
    ("labda", "labda-no-position"),
    ("labda-plus", "labda"),
];

fn figures(source: &str, corpus: &str, percentages: [f64; 3]) -> Published {
    let [precision, recall, f1] = percentages.map(fraction);
    Published::new(source, corpus, Scores::new(precision, recall, f1))
}

/// By way of a whole number, so that 58.9 becomes exactly what 0.589 reads as.
fn fraction(percentage: f64) -> f64 {
    (percentage * 10.0).round() / 1000.0
}

/// A recipe's scores on the test set, for one label or for all.
pub fn scores(recipe: &str, label: Option<&str>) -> Option<Published> {
    let temporal = TABLE_2.iter().find(|row| row.0 == recipe && label.is_none()).map(|&(_, scores, deviation)| {
        let mut published = figures(LEEUWENBERG_MOENS, THYME, scores);
        published.f1_deviation = Some(fraction(deviation));
        published
    });
    let labda = LABDA_TABLES.iter().find(|row| (row.0, row.1) == (recipe, label));
    temporal.or(labda.map(|row| figures(LABDA, SCIENCEIE, row.2)))
}

pub fn other_systems() -> Vec<Published> {
    OTHER_SYSTEMS.map(|(source, scores)| figures(source, THYME, scores)).into()
}

pub fn table_1() -> Table {
    let rows = [
        ("rc-random", [44.5, 64.4, 40.5, 57.8, 63.4, 53.4]),
        ("rc-sg-init", [49.5, 68.6, 44.1, 62.5, 67.0, 57.3]),
        ("rc-sg-fixed", [48.9, 68.7, 44.1, 62.7, 67.3, 57.6]),
        ("rc-sg", [51.6, 67.4, 46.4, 62.5, 66.8, 58.2]),
        ("rc-sglr", [51.7, 68.5, 45.3, 63.0, 68.1, 58.4]),
    ];
    let columns = ["Event–event", "Time–event", "0–100", "100–500", "500+", "All"];
    table("Table 1, on Dev", "Recipe", columns, Unit::Score, &rows.map(|(name, row)| (name, row.map(fraction))))
}

pub fn table_3() -> Table {
    let rows = [
        ("rc-sg-init", [36.0, 26.0, 40.0, 28.0, 5.0]),
        ("rc-sg-fixed", [39.0, 15.0, 50.0, 15.0, 8.0]),
        ("rc-sg", [42.0, 11.0, 37.0, 21.0, 10.0]),
    ];
    let columns = ["cross-clause", "infrequent-argument", "frequent-argument", "other", "mistake in the annotations"];
    table("Table 3, of 100 links sorted by a reader", "Recipe", columns, Unit::Count, &rows)
}

fn table<const N: usize>(title: &str, label: &str, columns: [&str; N], unit: Unit, rows: &[(&str, [f64; N])]) -> Table {
    let mut table = Table::new(label, columns.map(|title| Column::new(title, unit)));
    table.title = format!("{LEEUWENBERG_MOENS}, {title}");
    table.published_on = Some(THYME.into());
    table.rows =
        rows.iter().map(|(name, row)| Row::new(*name, row.map(|value| Cell::new(value, Vec::new())))).collect();
    table
}
