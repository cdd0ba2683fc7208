//! An encoder to test with.

use std::fs;
use std::path::Path;

use serde_json::json;
use tlink_model::Transformer;

use super::{CONFIG, SAFETENSORS, TOKENIZER_CONFIG, VOCABULARY, in_file};
use crate::Result;

/// Writes the folder of a BERT with 2 layers, 16 units, 64 positions and random weights.
///
/// It knows `words`, which must be in lower case, and spells out any others that are in ASCII.
pub fn write_tiny_encoder(folder: &Path, words: &[&str]) -> Result<()> {
    let mut pieces = Vec::from(["[PAD]", "[UNK]", "[CLS]", "[SEP]"].map(String::from));
    pieces.extend(('!'..='~').flat_map(|c| [c.to_string(), format!("##{c}")]));
    pieces.extend(words.iter().map(|word| word.to_string()));
    pieces.sort();
    pieces.dedup();
    let config = json!({
        "model_type": "bert", "vocab_size": pieces.len(), "max_position_embeddings": 64, "hidden_size": 16,
        "intermediate_size": 32, "num_attention_heads": 2, "num_hidden_layers": 2,
    });
    fs::create_dir_all(folder).map_err(in_file(folder))?;
    let case = json!({"do_lower_case": true}).to_string();
    for (name, text) in [(CONFIG, config.to_string()), (VOCABULARY, pieces.join("\n")), (TOKENIZER_CONFIG, case)] {
        fs::write(folder.join(name), text).map_err(in_file(folder))?;
    }
    let tensors = Transformer::from_config(&config.to_string())?.random_checkpoint(1)?;
    Ok(candle_core::safetensors::save(&tensors, folder.join(SAFETENSORS))?)
}
