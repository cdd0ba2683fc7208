//! The card in a model's folder.

use tlink_pipeline::{Recipe, Schema};

use crate::Record;

/// What the model was trained on and how it scored. It holds no date and no path, so equal runs give equal cards.
pub(crate) fn write(recipe: &Recipe, schema: &Schema, record: &Record, checksum: &str) -> String {
    let Record { reach, training_documents, validation_documents, tokens, words, best_epoch, .. } = record;
    let labels: Vec<String> = schema.labels.iter().map(|label| format!("- {label}")).collect();
    let validation = record.validation().copied().unwrap_or_default();
    let [precision, recall, f1] =
        [validation.counts.precision(), validation.counts.recall(), validation.counts.f1()].map(|x| 100.0 * x);
    let warnings: String = record.warnings.iter().map(|warning| format!("\n**Warning:** {warning}.\n")).collect();
    let entities = match recipe.task.entities[..] {
        [] => "Links between entities that are given".into(),
        _ => format!("Entities of the types {}, and links between them", schema.types.join(", ")),
    };
    let properties =
        schema.properties.iter().map(|own| format!("- {} of {}: {}", own.name, own.kind, own.values.join(", ")));
    let predicted = Vec::from_iter(labels.into_iter().chain(properties)).join("\n");
    let (documents, validated) = match (record.folds, record.refit_epochs) {
        (0, refit) => (
            format!("{training_documents} for training, {validation_documents} for validation"),
            format!(
                "Epoch {best_epoch} of {} was kept{}. On the validation documents",
                record.epochs.len(),
                if refit > 0 {
                    format!(", and then trained for {refit} more with the held-out notes")
                } else {
                    String::new()
                },
            ),
        ),
        (folds, _) => (training_documents.to_string(), format!("In {folds}-fold cross-validation")),
    };
    let vocabulary = match words {
        0 => "The encoder was pretrained elsewhere and has its own licence. Fine-tuning can leave traces of the notes"
            .into(),
        _ => format!(
            "With `input.min_patients = {}`, the vocabulary in `tokenizer.json` holds {}",
            recipe.input.min_patients,
            record.vocabulary()
        ),
    };
    format!(
        "# A tlink model

Trained by tlink {version} with the recipe `{name}` and seed {seed}. `recipe.toml` holds every value used.

## What it predicts

{entities}:

{predicted}

## Training data

| | |
|---|---|
| Labelled documents | {documents} |
| SHA-256 of the labelled documents | `{checksum}` |
| Pairs | {reach} |
| Notes labelled by a teacher | {taught} |
| Tokens, with any unlabelled text | {tokens} |

{vocabulary}.
Treat this folder as you treat the notes. Their licence may apply to the model too.

## Scores

{validated},
at the threshold {threshold}, its links have precision {precision:.1}, recall {recall:.1} and F1 {f1:.1}. The same documents chose
the threshold, unless the recipe fixed it, so expect less on new notes.

The model is a research tool and not a medical device.
{warnings}",
        version = env!("CARGO_PKG_VERSION"),
        name = recipe.name,
        seed = recipe.seed,
        taught = record.taught_documents,
        threshold = validation.threshold,
    )
}
