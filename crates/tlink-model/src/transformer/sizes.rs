//! An encoder's sizes, as a model saves them and as Hugging Face's `config.json` gives them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sizes {
    pub pieces: usize,
    /// The longest sequence, its two ends included.
    pub positions: usize,
    /// The rows that a checkpoint has before that of the first position. RoBERTa counts on from its padding id.
    pub unused_positions: usize,
    pub width: usize,
    /// The width inside a feed-forward network.
    pub inner: usize,
    pub heads: usize,
    pub layers: usize,
    pub epsilon: f32,
    pub dropout: f32,
    pub attention_dropout: f32,
}

/// Read first, since other kinds of model have other keys. The oldest BERTs do not name their kind.
#[derive(Deserialize)]
struct Kind {
    model_type: Option<String>,
    #[serde(alias = "activation")]
    hidden_act: Option<String>,
    position_embedding_type: Option<String>,
    is_decoder: Option<bool>,
}

/// The aliases are DistilBERT's.
#[derive(Deserialize)]
struct Config {
    vocab_size: usize,
    max_position_embeddings: usize,
    #[serde(alias = "dim")]
    hidden_size: usize,
    #[serde(alias = "hidden_dim")]
    intermediate_size: usize,
    #[serde(alias = "n_heads")]
    num_attention_heads: usize,
    #[serde(alias = "n_layers")]
    num_hidden_layers: usize,
    pad_token_id: Option<u16>,
    layer_norm_eps: Option<f32>,
    hidden_dropout_prob: Option<f32>,
    attention_probs_dropout_prob: Option<f32>,
}

impl Sizes {
    /// What the file leaves out has Hugging Face's default.
    pub fn from_config(json: &str) -> Result<Self, String> {
        let json = json.trim_start_matches('\u{feff}');
        let kind: Kind = serde_json::from_str(json).map_err(|error| error.to_string())?;
        for (key, found, known) in [
            ("model_type", &kind.model_type, &["bert", "distilbert", "roberta", "xlm-roberta", "camembert"][..]),
            ("hidden_act", &kind.hidden_act, &["gelu"]),
            ("position_embedding_type", &kind.position_embedding_type, &["absolute"]),
        ] {
            if let Some(found) = found.as_deref().filter(|found| !known.contains(found)) {
                return Err(format!("{key} is {found:?}, and tlink can use only {}", known.join(", ")));
            }
        }
        if kind.is_decoder == Some(true) {
            return Err("is_decoder is true, and tlink needs an encoder".into());
        }
        let config: Config = serde_json::from_str(json).map_err(|error| error.to_string())?;
        let unused_positions = match kind.model_type.as_deref() {
            None | Some("bert" | "distilbert") => 0,
            Some(_) => usize::from(config.pad_token_id.unwrap_or(1)) + 1,
        };
        Ok(Self {
            pieces: config.vocab_size,
            positions: config.max_position_embeddings.saturating_sub(unused_positions),
            unused_positions,
            width: config.hidden_size,
            inner: config.intermediate_size,
            heads: config.num_attention_heads,
            layers: config.num_hidden_layers,
            epsilon: config.layer_norm_eps.unwrap_or(1e-12),
            dropout: config.hidden_dropout_prob.unwrap_or(0.1),
            attention_dropout: config.attention_probs_dropout_prob.unwrap_or(0.1),
        })
    }

    /// The upper limits are several times those of any published encoder of these kinds.
    pub fn check(&self) -> Result<(), String> {
        for (what, found, least, most) in [
            ("pieces", self.pieces, 1, 1 << 22),
            ("positions", self.positions, 3, 1 << 15),
            ("unused positions", self.unused_positions, 0, 1 << 16),
            ("hidden units", self.width, 1, 1 << 14),
            ("intermediate units", self.inner, 1, 1 << 16),
            ("attention heads", self.heads, 1, 1 << 10),
            ("layers", self.layers, 1, 1 << 8),
        ] {
            if !(least..=most).contains(&found) {
                return Err(format!("an encoder must have from {least} to {most} {what}, and this has {found}"));
            }
        }
        if !self.width.is_multiple_of(self.heads) {
            return Err(format!("{} hidden units cannot be shared among {} attention heads", self.width, self.heads));
        }
        if let Some(rate) = [self.dropout, self.attention_dropout].iter().find(|rate| !(0.0..1.0).contains(*rate)) {
            return Err(format!("a dropout rate must be at least 0 and below 1, and one is {rate}"));
        }
        if !(self.epsilon > 0.0 && self.epsilon < 1.0) {
            return Err(format!("the layer norm's epsilon must lie between 0 and 1, and is {}", self.epsilon));
        }
        Ok(())
    }
}
