//! Recipes that were stored with a model before `input.min_patients` existed. They were trained without its rule.

use toml::{Table, Value};

const TOP: &str = "name seed half_precision rules";
const SCHEDULE: &str =
    "batch rate pretrained_rate negatives averaging min_epochs max_epochs patience folds held_out refit threshold";
/// With [`TOP`], every key that such a recipe has. Keys that recipes gain later do not belong here.
const TABLES: [(&str, &str); 9] = [
    ("task", "kind other_kinds labels undirected scorer consistent inferred entities properties"),
    ("candidates", "pairs same_type max_tokens max_sentences overlapping"),
    ("window", "passage arguments context cross_sentences"),
    (
        "input",
        "word_width min_count vectors fixed_words tag_width shape_width affix_width type_width position_width \
         position_features",
    ),
    ("encoder", "kind units bidirectional attention widths filters layers pretrain_epochs model bfloat16 pair_width"),
    ("dropout", "input output words"),
    ("skip_gram", "pretrain_epochs weight window left_right"),
    ("schedule", SCHEDULE),
    ("large_corpus", SCHEDULE),
];

/// Whether a file spells out every key, as a stored recipe does and one that a person wrote does not.
pub(super) fn is_stored(file: &Table) -> bool {
    let has = |table: &Table, keys: &str| keys.split(' ').all(|key| table.contains_key(key));
    has(file, TOP)
        && TABLES.iter().all(|&(name, keys)| file.get(name).and_then(Value::as_table).is_some_and(|own| has(own, keys)))
}

/// Turns the rule off in a stored recipe that lacks its key, so that the recipe repeats its training.
pub(super) fn migrate(file: &mut Table) {
    if let Some(Value::Table(input)) = file.get_mut("input") {
        input.entry("min_patients").or_insert(Value::Integer(1));
    }
}
