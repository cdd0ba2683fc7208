//! The ready-made model's card.

use tlink::{Model, Recipe};

use super::material::Material;
use super::scores::Scores;
use crate::saved::encoder_name;

pub fn write(model: &Model, material: &Material, teacher: &Recipe, teachers: u64, scores: &Scores) -> String {
    let schema = model.schema();
    let labels = schema.labels.iter().map(|label| format!("- {} {label}\n", label.kind));
    let properties =
        schema.properties.iter().map(|own| format!("- {} of {}: {}\n", own.name, own.kind, own.values.join(", ")));
    let (labelled, encoder) = match (teachers, encoder_name(teacher)) {
        (0, _) => ("as text alone".into(), String::new()),
        (count, name) => (
            format!("labelled by {count} fine-tuned {} of `{name}`", if count == 1 { "copy" } else { "copies" }),
            match name {
                "bert-base-uncased" => {
                    "The teachers' encoder is Google's BERT (Devlin et al., 2019), under Apache-2.0. \
                                        None of its weights is in this model.\n\n"
                        .into()
                }
                _ => format!("The teachers' encoder, `{name}`, has its own licence.\n\n"),
            },
        ),
    };
    format!(
        "# tlink's ready-made English model

It finds events and times in raw clinical text, gives their properties, and links them. It has {millions:.1} million
weights. `cargo xtask model --install` rebuilds it, and `recipe.toml` holds every value used.

{predicted}
## Licence

**For non-commercial use only.** It was trained on E3C, which its publisher releases under CC BY-NC, and the weights and
vocabulary are offered under [CC BY-NC 4.0](https://creativecommons.org/licenses/by-nc/4.0/).

## Data

| Data | Amount | Licence |
|---|---|---|
| E3C English, the annotated training documents | {case_reports} case reports | CC BY-NC |
| E3C English, the longest texts of layers 2 and 3, {labelled} | {texts} texts, {tokens} tokens | CC BY-NC |
| tlink's sample, which is invented and model-labelled | {notes} training notes | MIT OR Apache-2.0 |

[E3C](https://github.com/hltfbk/E3C-Corpus), the European Clinical Case Corpus, is the work of Bernardo Magnini, Begoña
Altuna, Alberto Lavelli, Manuela Speranza and Roberto Zanoli at Fondazione Bruno Kessler (The E3C Project: Collection and
Annotation of a Multilingual Corpus of Clinical Cases, CLiC-it 2020).

{encoder}No stage of training saw either test set.

## Scores

These are for the model together with tlink's rules for times and cues, as `tlink extract` runs it.

{scores}
## Limits

- Its real training text is published case reports, not hospital notes. Expect it to do worse on yours, and measure that.
- E3C has almost no planned or conditional events. What the model knows of them comes from the invented sample, and scores
  on the sample show agreement with a language model's labels, not accuracy on real notes.
- It reads English only, and misses most links: the absence of one is no evidence.
- It is a research tool and not a medical device. Do not base a patient's care on it.
",
        millions = model.weights() as f64 / 1e6,
        predicted = String::from_iter(labels.chain(properties)),
        case_reports = material.case_reports,
        notes = material.gold.len() - material.case_reports,
        texts = material.unlabeled.notes(),
        tokens = material.unlabeled.tokens(),
    )
}
