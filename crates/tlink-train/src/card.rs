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
    let refit = match record.refit_epochs {
        0 => String::new(),
        epochs => format!(" It was then trained for {epochs} more epochs, on those documents too."),
    };
    format!(
        "# A tlink model

Trained by tlink {version} with the recipe `{name}` and seed {seed}. `recipe.toml` holds every value used.

## What it predicts

Links between entities that are given:

{labels}

## Training data

| | |
|---|---|
| Labelled documents | {training_documents} for training, {validation_documents} for validation |
| SHA-256 of the labelled documents | `{checksum}` |
| Pairs | {reach} |
| Tokens, with any unlabelled text | {tokens} |

The vocabulary in `tokenizer.json` holds {words} words from the training notes, and those can include names. Treat this
folder as you treat the notes. Their licence may apply to the model too.

## Scores

Epoch {best_epoch} of {epochs} was kept. At the threshold {threshold}, on the validation documents, it has precision
{precision:.1}, recall {recall:.1} and F1 {f1:.1}. Those documents chose the epoch, and the threshold unless the recipe fixed
it, so expect less on new notes.{refit}

The model is a research tool and not a medical device.
{warnings}",
        version = env!("CARGO_PKG_VERSION"),
        name = recipe.name,
        seed = recipe.seed,
        labels = labels.join("\n"),
        epochs = record.epochs.len(),
        threshold = validation.threshold,
    )
}
