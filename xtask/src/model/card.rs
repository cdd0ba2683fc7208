//! The ready-made model's card.

use tlink::{Document, Model, Recipe};

use super::material::Material;
use super::scores::Scores;
use crate::saved::encoder_name;

pub fn write(model: &Model, material: &Material, teacher: &Recipe, teachers: u64, scores: &Scores) -> String {
    let schema = model.schema();
    let labels = schema.labels.iter().map(|label| format!("- {} {label}\n", label.kind));
    let properties =
        schema.properties.iter().map(|own| format!("- {} of {}: {}\n", own.name, own.kind, own.values.join(", ")));
    let taught = match (teachers, encoder_name(teacher)) {
        (0, _) => "No teacher labelled them.".into(),
        (count, name) => {
            format!("They were labelled by {count} fine-tuned `{name}`, whose weights are not in this model.")
        }
    };
    let words = |notes: &[Document]| notes.iter().map(|note| note.text.split_whitespace().count()).sum::<usize>();
    format!(
        "# tlink's ready-made English model

It finds problems, drugs, procedures, tests and times in raw clinical text, gives their properties, links them, and chooses
the time that dates each. It has {millions:.1} million weights. `cargo xtask model --install` rebuilds it, and `recipe.toml`
holds every value used.

{predicted}
## Licence

The weights and vocabulary are under [CC BY 4.0](https://creativecommons.org/licenses/by/4.0/). No stage of training saw E3C,
or anything else that is known to be for non-commercial use.

## Data

| Source | Used | Its terms, as far as they are known |
|---|---|---|
| MACCROBAT2020, annotated by Caufield and others (figshare 9764942) | {cases} case reports | CC BY 4.0, by others' accounts of figshare. The copy is from `Kaushik-46/MedNer` |
| The FDA's annotated VAERS reports (Foster, Pandey, Kreimeyer and Botsis, Vaccine 36(29), 2018) | {reports} reports | Published by the US FDA over public reports. No licence is named |
| VAERS narratives of 2006 | Unlabelled text | US government data. No licence is named |
| ACI-Bench (Yim and others), MTS-Dialog (Ben Abacha and others) and PriMock57 (Papadopoulos Korfiatis and others) | {notes} model-labelled words, and the rest unlabelled | CC BY 4.0 |
| tlink's sample, invented notes and lists of names, all model-written and model-labelled | {invented} words of notes | MIT OR Apache-2.0 |

The unlabelled texts hold {tokens} tokens. {taught} The default teacher, DistilBERT (Sanh and others, 2019), is under Apache-2.0.

## Scores

These are for the model together with tlink's rules, as `tlink extract` runs it. No stage was trained on these sets. Settings
and rules were chosen on those named dev or development. The errors in the table of onsets and diagnoses, and those of the rules
for dates on the sample's test notes, were also read, so those figures may flatter.

{scores}## Limits

- Its real training text is case reports, vaccine reports and notes of mock visits. Expect it to do worse on a hospital's
  records, and measure that.
- Scores on model-labelled sets show agreement with a language model, not with clinicians.
- It reads English only, and misses most links between events: the absence of one is no evidence.
- It is a research tool and not a medical device. Do not base a patient's care on it.
",
        millions = model.weights() as f64 / 1e6,
        predicted = String::from_iter(labels.chain(properties)),
        cases = material.maccrobat.len(),
        reports = material.vaers.len(),
        notes = words(&material.notes),
        invented = words(&material.sample) + words(&material.invented) + words(&material.more),
        tokens = material.unlabeled.tokens(),
    )
}
