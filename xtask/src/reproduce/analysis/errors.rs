//! Table 3: a sample of each recipe's wrong links, sorted into the paper's classes.

use std::collections::HashMap;

use tlink::eval::{ErrorClass, ErrorRules, Frequencies, Link, Wording, sample};
use tlink::{Document, Entity, Relation, Span};
use tlink_report::{Cell, Column, Mistake, MistakeKind, Row, Section, Table, Unit};

use super::published;
use crate::reproduce::corpus::{Corpus, Name, Paper, thyme};
use crate::reproduce::outcome::Finished;
use crate::reproduce::plan::SEED;
use crate::reproduce::sheets::{Sheets, Verdict};
use crate::reproduce::training::LOWEST_SCORE;

/// Of each kind, for each recipe.
const SAMPLE: usize = 50;
/// The characters shown on each side of a link.
const CONTEXT: usize = 120;
const PAPER_RULES: ErrorRules = ErrorRules::new(10.0, 250.0);
const UNREACHED: &str = "not scored: the pair was no candidate";
const OUTSCORED: &str = "scored lower than another link of the same pair";
const VERDICTS: [(Verdict, &str); 4] = [
    (Verdict::Gold, "mistake in the annotations"),
    (Verdict::Model, "mistake of the model"),
    (Verdict::Unsure, "unsure"),
    (Verdict::Unknown, "not understood"),
];

/// The table, and the links behind it. Each recipe's come from its first seed.
pub fn analyse(corpus: &Corpus, rows: &[Finished], sheets: &Sheets) -> (Section, Vec<Mistake>) {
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
                mistake.drawn_from = Some(links.len());
                let (saved, unreached) = (&outcome.saved.links[place], &outcome.saved.unreached[place]);
                let consistent = outcome.run.recipe.task.consistent;
                match score(link.relation, outcome.references[place], saved, unreached, consistent) {
                    Ok(score) => mistake.score = Some(score),
                    Err(why) => mistake.why_no_score = why,
                }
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
             a reader: write gold, model or unsure in the verdict column of errors.csv, and repeat the command with \
             --report-only."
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
    add_verdicts(&mut section, rows, &mistakes, sheets);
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

/// What the model gave this link, or else why that was not saved. A `consistent` model refuses some links.
fn score(
    link: &Relation,
    gold: &Document,
    saved: &[Relation],
    unreached: &[String],
    consistent: bool,
) -> Result<f64, String> {
    // Entities with the same spans are one mention, and a model names only one of them.
    let spans: HashMap<&str, _> = gold.entities.iter().map(|entity| (entity.id.as_str(), &entity.spans)).collect();
    let ends = |link: &Relation| (spans.get(&*link.source).copied(), spans.get(&*link.target).copied());
    let (source, target) = ends(link);
    let pair = Vec::from_iter(saved.iter().filter(|other| [(source, target), (target, source)].contains(&ends(other))));
    let same = pair.iter().find(|other| other.label == link.label && (other.set.is_some() || ends(other).0 == source));
    match same.and_then(|other| other.score) {
        Some(score) => Ok(score.into()),
        None if unreached.contains(&link.id) => Err(UNREACHED.into()),
        None if !pair.is_empty() => Err(OUTSCORED.into()),
        None if consistent => Err(format!("scored below {LOWEST_SCORE}, or contradicted likelier links")),
        None => Err(format!("scored below {LOWEST_SCORE}")),
    }
}

/// The paper's last class, which needs a reader.
fn add_verdicts(section: &mut Section, rows: &[Finished], mistakes: &[Mistake], sheets: &Sheets) {
    let titles = VERDICTS.iter().map(|own| own.1).chain(["links judged"]);
    let (mut table, mut found) = (Table::new("Recipe", titles.map(|title| Column::new(title, Unit::Count))), 0);
    for row in rows {
        let own = mistakes.iter().filter(|mistake| mistake.recipe == row.row.name);
        let given = Vec::from_iter(own.filter_map(|mistake| sheets.verdict(mistake)));
        let counts = VERDICTS.iter().map(|own| given.iter().filter(|said| **said == own.0).count());
        let cells = counts.chain([given.len()]).map(|count| Cell::new(count as f64, vec![row.seeds[0][0].run.id()]));
        if !given.is_empty() {
            table.rows.push(Row::new(&row.row.name, cells));
        }
        found += given.len();
    }
    table.title = "A reader's verdicts".into();
    section.tables.extend((found > 0).then_some(table));
    if let strays @ 1.. = sheets.judged().saturating_sub(found) {
        let note = format!("Verdicts on links that are not in this sample, and so not counted: {strays}.");
        tracing::warn!("{note} Their runs have changed, or a cell other than the verdict.");
        section.notes.push(note);
    }
    section.notes.extend(sheets.unread.iter().map(|name| format!("Not all of {name} could be read.")));
}

fn in_passage(recipe: &str, kind: MistakeKind, link: &Link, document: &Document) -> Mistake {
    let (index, spans) = (document.index(), || link.source.spans.iter().chain(&link.target.spans));
    let (first, last) =
        (spans().map(|span| span.begin).min().unwrap_or(0), spans().map(|span| span.end).max().unwrap_or(0));
    // The passage starts and ends between words, if its margins have any.
    let is_edge =
        |at: &usize| *at == 0 || index.slice(Span::new(*at, at + 1)).is_none_or(|next| next.trim().is_empty());
    let begin = (first.saturating_sub(CONTEXT)..first).find(is_edge).unwrap_or(first);
    let is_filled = |at: &usize| index.slice(Span::new(*at, at + 1)).is_some_and(|next| !next.trim().is_empty());
    let begin = (begin..first).find(is_filled).unwrap_or(first);
    let end = (last..=(last + CONTEXT).min(index.char_count())).rfind(is_edge).unwrap_or(last);
    let marks = |entity: &Entity| entity.spans.iter().map(|span| span.begin - begin..span.end - begin).collect();
    let mut mistake = Mistake::new(recipe, kind, index.slice(Span::new(begin, end)).unwrap_or_default());
    (mistake.document, mistake.label) = (document.id.clone(), link.relation.label.clone());
    (mistake.source, mistake.target) = (marks(link.source), marks(link.target));
    mistake
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_passage_starts_at_a_word() {
        let (mut gold, none) = (Document::new("note", "\n\n so a b"), Document::default());
        gold.entities = [("a", 6), ("b", 8)].map(|(id, at)| Entity::new(id, "EVENT", [Span::new(at, at + 1)])).into();
        gold.relations.push(Relation::new("r", "TLINK", "CONTAINS", "a", "b"));
        let measure = Paper::LeeuwenbergMoens.measure().unwrap();
        let judgement = measure.judge(&gold, &none);
        let link = judgement.false_negatives().next().unwrap();
        let mistake = in_passage("rc-sg", MistakeKind::FalseNegative, &link, &gold);
        assert_eq!((mistake.passage.as_str(), mistake.source[0].start), ("so a b", 3));
    }

    #[test]
    fn a_low_score_is_told_from_a_pair_that_was_no_candidate() {
        let mut gold = Document::new("note", "a b c d e");
        let entity = |(place, id): (usize, &str)| Entity::new(id, "EVENT", [Span::new(2 * place, 2 * place + 1)]);
        gold.entities = ["a", "b", "c", "d", "e"].into_iter().enumerate().map(entity).collect();
        let link = |source: &str, target: &str| Relation::new(target, "TLINK", "CONTAINS", source, target);
        gold.relations = ["b", "c", "d", "e"].map(|target| link("a", target)).into();
        let mut saved = [link("a", "b"), link("c", "a")];
        saved[0].score = Some(0.25);
        let scores = gold.relations.iter().map(|link| score(link, &gold, &saved, &["e".to_owned()], false));
        let expected: [Result<f64, String>; 4] =
            [Ok(0.25), Err(OUTSCORED.into()), Err("scored below 0.02".into()), Err(UNREACHED.into())];
        assert_eq!(Vec::from_iter(scores), expected);
    }
}
