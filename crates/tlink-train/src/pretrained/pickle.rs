//! Weights as PyTorch saves them: a zip archive since version 1.6, and before that bare pickles, which candle cannot read.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use candle_core::Tensor;

use super::{CONFIG, PICKLE, SAFETENSORS, TOKENIZER, TOKENIZER_CONFIG, VOCABULARY, error, in_file};
use crate::{Error, Result};

/// How many bytes [`is_old`] needs.
pub(super) const START: u64 = 2;

/// A pickle opens with the number of its protocol.
pub(super) fn is_old(start: &[u8]) -> bool {
    matches!(start, [0x80, 2..=5, ..])
}

pub(super) fn read(encoder: &str, path: &Path) -> Result<HashMap<String, Tensor>> {
    let mut start = Vec::new();
    File::open(path).and_then(|file| file.take(START).read_to_end(&mut start)).map_err(in_file(path))?;
    if is_old(&start) {
        return Err(too_old(encoder));
    }
    let tensors = candle_core::pickle::read_all(path).map(HashMap::from_iter);
    tensors.map_err(|cause| in_file(path)(format!("the file is damaged or incomplete ({cause})")))
}

/// The commands leave the tokenizer alone, since `transformers` would save a cased one with no settings as uncased.
pub(super) fn too_old(encoder: &str) -> Error {
    let install = r#"pip install "torch>=2.6" numpy safetensors"#;
    let steps = if Path::new(encoder).is_dir() {
        format!("run these in that folder:\n  {install}")
    } else {
        let folder = encoder.rsplit_once('/').map_or(encoder, |(_, model)| model);
        let files = [CONFIG, TOKENIZER, TOKENIZER_CONFIG, VOCABULARY, PICKLE].join(" ");
        format!(
            "run these, and then give the folder {folder} as encoder.model:\n  {install} huggingface_hub\n  \
             hf download {encoder} {files} --local-dir {folder}\n  cd {folder}"
        )
    };
    // The weights are cloned because safetensors refuses those that share memory, as BERT's first and last layers do.
    let convert = format!(
        "import torch, safetensors.torch as s; w = torch.load('{PICKLE}', map_location='cpu', weights_only=True); \
         s.save_file({{k: v.contiguous().clone() for k, v in w.items()}}, '{SAFETENSORS}', {{'format': 'pt'}})"
    );
    let problem = format!("{PICKLE} is in the format from before PyTorch 1.6, which tlink cannot read");
    error(encoder, format!("{problem}. To convert it, {steps}\n  python -c \"{convert}\""))
}
