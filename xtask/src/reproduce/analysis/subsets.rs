//! Table 1: F1 by the types of a link's entities, and by how common their words are.

use std::collections::HashMap;

use tlink::eval::{Counts, Frequencies, Judgement, Wording};
use tlink::{Document, Unlabeled};
use tlink_report::{Cell, Column, Row, Section, Table, Unit};

use super::figures;
use crate::reproduce::corpus::{Corpus, Name};
use crate::reproduce::outcome::Finished;

const EVENTS: &[&str] = &["EVENT"];
const TIMES: &[&str] = &["TIMEX3", "SECTIONTIME", "DOCTIME"];
const PAPER_LIMITS: [f64; 2] = [100.0, 500.0];

pub fn frequencies(unlabeled: &Unlabeled) -> Frequencies {
    unlabeled.spellings().map(|(spelling, times)| format!("{spelling} ").repeat(times as usize)).collect()
}

/// Adds the table for some rows, which all divide the corpus in the same way.
pub fn add(section: &mut Section, corpus: &Corpus, unlabeled: &Frequencies, rows: &[Finished]) {
    let mut wordings = HashMap::new();
    for outcome in &rows[0].seeds[0] {
        let (split, mut seen) = (&outcome.run.split, unlabeled.clone());
        corpus.documents(&split.train).for_each(|document| seen.add(&document.text));
        let each = outcome.references.iter().map(|document| Wording::new(&document.text, &seen));
        wordings.extend(split.predict.iter().copied().zip(each));
    }
    section.notes.push("A link's band is the mean frequency of its entities' words in all the training text.".into());
    let limits = if corpus.name == Name::Thyme {
        PAPER_LIMITS.into()
    } else {
        section.notes.push(
            "The paper's limits, 100 and 500, suit a corpus of THYME's size. Here the limits cut the annotated links \
             into thirds, as nearly as ties allow."
                .into(),
        );
        terciles(link_frequencies(corpus, &wordings))
    };

    let starts = || [0.0].into_iter().chain(limits.iter().copied());
    let bands = starts().enumerate().map(|(band, start)| match limits.get(band) {
        Some(end) => format!("{start}–{end}"),
        None => format!("{start}+"),
    });
    let titles =
        Vec::from_iter(["Event–event".into(), "Time–event".into()].into_iter().chain(bands).chain(["All".into()]));
    let count = |column: usize, document: usize, judgement: &Judgement| -> Counts {
        match column {
            0 => judgement.between(EVENTS, EVENTS),
            1 => judgement.between(TIMES, EVENTS),
            _ if column + 1 == titles.len() => judgement.scores().total(),
            _ => judgement.by_frequency(&wordings[&document], &limits)[column - 2],
        }
    };
    let mut scores = Table::new("Recipe", titles.iter().map(|title| Column::new(title, Unit::Score)));
    let mut sizes = Table::new("", titles.iter().map(|title| Column::new(title, Unit::Count)));
    for row in rows {
        let tallies =
            (0..titles.len()).map(|column| row.tally(None, |document, judged| count(column, document, judged)));
        let tallies = Vec::from_iter(tallies);
        scores.rows.push(Row::new(&row.row.name, tallies.iter().map(|tally| figures::f1_cell(tally, row.ids()))));
        let supports = tallies.iter().map(|tally| Cell::new(tally.support() as f64, Vec::new()));
        sizes.rows = vec![Row::new("Annotated links", supports)];
    }
    (scores.title, sizes.title) = ("F1 by subset".into(), "The subsets' sizes".into());
    section.tables.extend([scores, sizes]);
}

fn link_frequencies(corpus: &Corpus, wordings: &HashMap<usize, Wording>) -> Vec<f64> {
    let (nothing, mut frequencies) = (Document::default(), Vec::new());
    for (&index, wording) in wordings {
        for gold in corpus.documents(&[index]) {
            frequencies
                .extend(corpus.measure.judge(gold, &nothing).reference.iter().map(|link| wording.frequency(link)));
        }
    }
    frequencies
}

/// Whole numbers above zero, and only one if the two are the same.
fn terciles(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_unstable_by(f64::total_cmp);
    let limits = [1, 2].into_iter().filter_map(|third| values.get(values.len() * third / 3));
    let mut limits = Vec::from_iter(limits.map(|limit| limit.round().max(1.0)));
    limits.dedup();
    limits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terciles_cut_into_thirds_and_never_repeat() {
        assert_eq!(terciles(vec![60.0, 1.0, 30.2, 2.0, 50.0, 40.0]), [30.0, 50.0]);
        assert_eq!(terciles(vec![0.0; 9]), [1.0]);
        assert!(terciles(Vec::new()).is_empty());
    }

    #[test]
    fn unlabelled_text_counts_as_if_it_were_read_again() {
        let mut unlabeled = Unlabeled::default();
        unlabeled.extend(&["Pain, pain in 2019.\nPain in 1987"]);
        assert_eq!(["pain", "2000", "\n", "fever"].map(|word| frequencies(&unlabeled).of(word)), [3, 2, 1, 0]);
    }
}
