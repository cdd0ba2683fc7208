//! The recipes on the test set: their scores, and whether they differ by more than chance.

use tlink::eval::Counts;
use tlink_report::{Column, LabelResult, RecipeResult, Results, Row, Section, SeedResult, Table, Unit};

use super::ranking::Ranking;
use super::{figures, published};
use crate::reproduce::corpus::Paper;
use crate::reproduce::outcome::{Finished, Tally};

const SCIENCEIE_LABELS: [&str; 2] = ["Hyponym-of", "Synonym-of"];
const PAST_THE_PAPER: [(&str, &str); 3] =
    [("one-pass", "rc-sg"), ("transformer", "one-pass"), ("distilled", "one-pass")];

pub fn add(results: &mut Results, paper: Paper, rows: &[Finished]) {
    let totals = Vec::from_iter(rows.iter().map(Finished::total));
    results.recipes = rows.iter().zip(&totals).map(|(row, total)| recipe(paper, row, total)).collect();
    let (ranking, mut pairs) = (Ranking::new(rows, &totals), Vec::new());
    results.summary = ranking.sentence("the test set");
    // The best meets the next, and any recipe that no paper sets against another.
    let usual = || published::COMPARISONS.iter().chain(&PAST_THE_PAPER);
    let is_unpaired = |name: &str| usual().all(|&(recipe, baseline)| name != recipe && name != baseline);
    for (rank, &other) in ranking.order.iter().enumerate().skip(1) {
        pairs.extend((rank == 1 || is_unpaired(&rows[other].row.name)).then_some((ranking.order[0], other)));
    }
    let place = |name: &str| rows.iter().position(|row| row.row.name == name);
    for (ours, theirs) in usual().filter_map(|&(recipe, baseline)| place(recipe).zip(place(baseline))) {
        if !pairs.contains(&(ours, theirs)) && !pairs.contains(&(theirs, ours)) {
            pairs.push((ours, theirs));
        }
    }
    results.comparisons = pairs.into_iter().map(|(ours, theirs)| ranking.compare(ours, theirs)).collect();
    match paper {
        Paper::LeeuwenbergMoens => results.other_systems = published::other_systems(),
        Paper::Labda => add_labels(results, rows),
    }
}

fn recipe(paper: Paper, row: &Finished, total: &Tally) -> RecipeResult {
    let mut result = RecipeResult::new(&row.row.name, figures::mean_scores(paper, total));
    result.description = description(&row.row.name).into();
    result.f1_deviation = total.deviation(Counts::f1);
    result.f1_interval = figures::f1_interval(total);
    result.published = published::scores(&row.row.name, None);
    for (outcome, counts) in row.outcomes().zip(total.by_seed()) {
        result.seeds.push(SeedResult::new(outcome.run.recipe.seed, outcome.run.id(), figures::scores(paper, &counts)));
    }
    result
}

fn description(recipe: &str) -> &'static str {
    match recipe {
        "rc-random" => "random word vectors",
        "rc-sg-init" => "pre-trained word vectors",
        "rc-sg-fixed" => "pre-trained word vectors, fixed",
        "rc-sg" => "with the skip-gram loss",
        "rc-sglr" => "with the left/right skip-gram loss",
        "one-pass" => "reads each note once, for links of every type",
        "transformer" => "the same head on a pretrained encoder",
        "distilled" => "a small network, taught by a pretrained encoder on the unlabelled text",
        "labda-no-position" => "the CNN without position vectors",
        "labda" => "the CNN as published",
        "labda-plus" => "with the paper's future work",
        _ => "",
    }
}

fn add_labels(results: &mut Results, rows: &[Finished]) {
    let mut table = Table::new("Recipe", SCIENCEIE_LABELS.map(|label| Column::new(label, Unit::Score)));
    for (row, result) in rows.iter().zip(&mut results.recipes) {
        let cells = SCIENCEIE_LABELS.map(|label| {
            let tally = row.tally(None, |_, judgement| judgement.scores().label(label));
            let mut scores = LabelResult::new(label, figures::mean_scores(Paper::Labda, &tally));
            scores.support = Some(tally.support() as u64);
            scores.published = published::scores(&row.row.name, Some(label));
            result.labels.push(scores);
            figures::f1_cell_with_interval(&tally, row.ids())
        });
        table.rows.push(Row::new(&row.row.name, cells));
    }
    let mut section = Section::new("labels", "F1 by label on the test set, with 95% intervals");
    section.tables.push(table);
    results.sections.push(section);
}
