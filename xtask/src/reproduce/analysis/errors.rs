//! Table 3: a sample of each recipe's wrong links, sorted into the paper's classes.

use std::ops::Range;

use anyhow::Result;
use tlink::eval::{ErrorClass, ErrorRules, Frequencies, Link, Wording, sample};
use tlink::{Document, Entity, Relation, Span};
use tlink_report::{Cell, Column, Mistake, MistakeKind, Row, Section, Table, Unit};

use super::published;
use crate::reproduce::corpus::{Corpus, Name, Paper, thyme};
use crate::reproduce::outcome::Finished;
use crate::reproduce::plan::SEED;

/// Of each kind, for each recipe.
const SAMPLE: usize = 50;
/// The characters shown on each side of a link.
const CONTEXT: usize = 120;
const PAPER_RULES: ErrorRules = ErrorRules::new(10.0, 250.0);

/// The table, and the links behind it. Each recipe's come from its first seed.
pub fn analyse(corpus: &Corpus, rows: &[Finished]) -> (Section, Vec<Mistake>) {
    let first = &rows[0].seeds[0][0];
    let seen: Frequencies = corpus.documents(&first.run.split.train).map(|document| &document.text).collect();
    let wordings = Vec::from_iter(first.references.iter().map(|document| Wording::new(&document.text, &seen)));
    let rules = rules(corpus);

    let titles = ErrorClass::ALL.iter().map(|class| class.name()).chain(["links drawn"]);
    let (mut table, mut mistakes) = (Table::new("Recipe", titles.map(|title| Column::new(title, Unit::Count))), vec![]);
    for row in rows {
        let (outcome, start) = (&row.seeds[0][0], mistakes.len());
        let predictions = (0..wordings.len()).map(|place| outcome.prediction(place, outcome.saved.threshold));
        let predictions = Vec::from_iter(predictions);
        let (mut invented, mut missed) = (Vec::new(), Vec::new());
        for (place, prediction) in predictions.iter().enumerate() {
            let judgement = corpus.measure.judge(outcome.references[place], prediction);
            invented.extend(judgement.false_positives().map(|link| (place, link)));
            missed.extend(judgement.false_negatives().map(|link| (place, link)));
        }
        for (kind, links) in [(MistakeKind::FalsePositive, invented), (MistakeKind::FalseNegative, missed)] {
            for (place, link) in sample(&links, SAMPLE, SEED) {
                let mut mistake = in_passage(&row.row.name, kind, &link, outcome.references[place]);
                mistake.classes = rules.classify(&link, &wordings[place]).iter().map(|c| c.name().into()).collect();
                mistake.score = score(link.relation, &outcome.saved.links[place]);
                mistakes.push(mistake);
            }
        }
        let drawn = &mistakes[start..];
        let count = |class: &ErrorClass| drawn.iter().filter(|m| m.classes.iter().any(|c| c == class.name())).count();
        let counts = ErrorClass::ALL.iter().map(count).chain([drawn.len()]);
        table.rows.push(Row::new(&row.row.name, counts.map(|count| Cell::new(count as f64, vec![outcome.run.id()]))));
    }

    let mut section = Section::new("errors", "Wrong links on the test set");
    section.notes = vec![
        format!(
            "Up to {SAMPLE} false positives and {SAMPLE} false negatives of each recipe's first seed, sorted by rule. A \
             link can be in several classes. errors.html shows them in their passages. Mistakes in the annotations need \
             a reader, for whom errors.csv has an empty column."
        ),
        format!(
            "An argument is infrequent if its count in the annotated training text is below {}, and frequent above {}.",
            rules.infrequent, rules.frequent
        ),
    ];
    if rules != PAPER_RULES {
        section.notes[1] += " These are the limits for THYME, 10 and 250, scaled by the number of training links.";
    }
    section.tables.push(table);
    if corpus.name.paper() == Paper::LeeuwenbergMoens {
        section.title += " (Table 3)";
        section.tables.push(published::table_3());
    }
    (section, mistakes)
}

fn rules(corpus: &Corpus) -> ErrorRules {
    if corpus.name == Name::Thyme {
        return PAPER_RULES;
    }
    let scale = corpus.links(&corpus.train) as f64 / thyme::PUBLISHED[0].2 as f64;
    let scaled = |limit: f64| (limit * scale).round().max(1.0);
    ErrorRules::new(scaled(PAPER_RULES.infrequent), scaled(PAPER_RULES.frequent))
}

/// What the model gave this link, if that was enough to be saved.
fn score(link: &Relation, saved: &[Relation]) -> Option<f64> {
    let same = |other: &&Relation| {
        let ends = (&link.source, &link.target);
        other.label == link.label
            && (ends == (&other.source, &other.target) || other.set.is_some() && ends == (&other.target, &other.source))
    };
    saved.iter().find(same)?.score.map(f64::from)
}

fn in_passage(recipe: &str, kind: MistakeKind, link: &Link, document: &Document) -> Mistake {
    let (index, spans) = (document.index(), || link.source.spans.iter().chain(&link.target.spans));
    let (first, last) =
        (spans().map(|span| span.begin).min().unwrap_or(0), spans().map(|span| span.end).max().unwrap_or(0));
    // The passage starts and ends between words, if its margins have any.
    let is_edge =
        |at: &usize| *at == 0 || index.slice(Span::new(*at, at + 1)).is_none_or(|next| next.trim().is_empty());
    let begin = (first.saturating_sub(CONTEXT)..first).find(is_edge).unwrap_or(first);
    let end = (last..=(last + CONTEXT).min(index.char_count())).rfind(is_edge).unwrap_or(last);
    let marks = |entity: &Entity| entity.spans.iter().map(|span| span.begin - begin..span.end - begin).collect();
    let mut mistake = Mistake::new(recipe, kind, index.slice(Span::new(begin, end)).unwrap_or_default());
    (mistake.document, mistake.label) = (document.id.clone(), link.relation.label.clone());
    (mistake.source, mistake.target) = (marks(link.source), marks(link.target));
    mistake
}

/// The mistakes as a sheet for a reader, who fills in the last column.
pub fn csv(mistakes: &[Mistake]) -> Result<Vec<u8>> {
    let mut sheet = csv::Writer::from_writer(Vec::new());
    let header = "recipe,kind,document,source,label,target,classes,score,passage,verdict";
    sheet.write_record(header.split(','))?;
    for mistake in mistakes {
        let cells = [
            mistake.recipe.clone(),
            if mistake.kind == MistakeKind::FalsePositive { "false positive" } else { "false negative" }.into(),
            mistake.document.clone(),
            words(&mistake.passage, &mistake.source),
            mistake.label.clone(),
            words(&mistake.passage, &mistake.target),
            mistake.classes.join(" "),
            mistake.score.map(|score| format!("{score:.3}")).unwrap_or_default(),
            bracketed(mistake),
            String::new(),
        ];
        sheet.write_record(cells.map(|cell| tlink::formats::table::guarded(&cell).into_owned()))?;
    }
    Ok(sheet.into_inner()?)
}

fn words(passage: &str, marks: &[Range<usize>]) -> String {
    Vec::from_iter(marks.iter().map(|mark| String::from_iter(passage.chars().take(mark.end).skip(mark.start))))
        .join(" ")
}

/// The passage with `[[source]]` and `{{target}}` marked, since their words may occur in it twice.
fn bracketed(mistake: &Mistake) -> String {
    let (sides, mut text) = ([(&mistake.source, "[[", "]]"), (&mistake.target, "{{", "}}")], String::new());
    for (offset, character) in mistake.passage.chars().enumerate() {
        text.extend(sides.iter().filter(|side| side.0.iter().any(|mark| mark.start == offset)).map(|side| side.1));
        text.push(character);
        text.extend(sides.iter().filter(|side| side.0.iter().any(|mark| mark.end == offset + 1)).map(|side| side.2));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sheet_marks_the_link_and_holds_no_formula() {
        let mut mistake = Mistake::new("rc-sg", MistakeKind::FalseNegative, "=é pain, -2 days");
        mistake.source.push(9..16);
        mistake.target.push(3..7);
        (mistake.document, mistake.label) = ("@n1".into(), "CONTAINS".into());
        let sheet = String::from_utf8(csv(&[mistake]).unwrap()).unwrap();
        let row = "rc-sg,false negative,'@n1,'-2 days,CONTAINS,pain,,,\"'=é {{pain}}, [[-2 days]]\",";
        assert_eq!(sheet.lines().nth(1), Some(row));
    }
}
