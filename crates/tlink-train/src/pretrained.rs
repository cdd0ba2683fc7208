//! A pretrained encoder, from a folder or by its Hugging Face name.

#[cfg(feature = "hub")]
mod hub;
mod pickle;
#[cfg(test)]
mod tests;
mod tiny;

use std::collections::HashMap;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use candle_core::{Device, Tensor};
use serde::Deserialize;
use tlink_model::{Parameters, Transformer};
use tlink_text::Pieces;

pub use self::tiny::write_tiny_encoder;
use crate::{Error, Result};

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const VOCABULARY: &str = "vocab.txt";
const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
const SAFETENSORS: &str = "model.safetensors";
const PICKLE: &str = "pytorch_model.bin";
const TOKENIZERS: &[&str] = &[TOKENIZER, VOCABULARY];
const WEIGHTS: &[&str] = &[SAFETENSORS, PICKLE];

/// An encoder as its makers published it.
#[derive(Debug)]
pub(crate) struct Pretrained {
    pub transformer: Transformer,
    pub pieces: Pieces,
    pub parameters: Parameters,
}

/// Where an encoder's files come from.
trait Files {
    /// The first of these files that the encoder has, on this machine.
    fn first(&self, names: &[&str]) -> Result<Option<PathBuf>>;
}

impl Files for &Path {
    fn first(&self, names: &[&str]) -> Result<Option<PathBuf>> {
        Ok(names.iter().map(|name| self.join(name)).find(|path| path.exists()))
    }
}

impl Pretrained {
    /// Reads a folder if there is one of this name. Otherwise only what can be nothing but a name goes to the hub.
    pub fn open(name_or_folder: &str, device: &Device) -> Result<Self> {
        let folder = Path::new(name_or_folder);
        if folder.is_dir() {
            return Self::read(name_or_folder, &folder, device);
        }
        if folder.exists() {
            return Err(error(name_or_folder, format!("this is a file; give the folder that holds {CONFIG}")));
        }
        if !is_hub_name(name_or_folder) {
            return Err(error(name_or_folder, "there is no such folder"));
        }
        #[cfg(feature = "hub")]
        return hub::open(name_or_folder, &hub::Settings::from_env(), device);
        #[cfg(not(feature = "hub"))]
        Err(error(
            name_or_folder,
            "there is no such folder, and downloading an encoder needs a build with the feature `hub`",
        ))
    }

    /// The small files come first, so that an encoder of the wrong kind is refused before its weights are fetched.
    fn read(name: &str, files: &impl Files, device: &Device) -> Result<Self> {
        let need = |names: &[&str]| {
            files.first(names)?.ok_or_else(|| error(name, format!("the encoder has no {}", names.join(" or "))))
        };
        let path = need(&[CONFIG])?;
        let transformer = Transformer::from_config(&text(&path)?).map_err(in_file(&path))?;

        let path = need(TOKENIZERS)?;
        let pieces = if path.ends_with(TOKENIZER) {
            Pieces::from_json(&text(&path)?)
        } else {
            Pieces::from_wordpiece(&text(&path)?, lowercase(files)?)
        };
        let pieces = pieces.map_err(in_file(&path))?;
        if pieces.len() > transformer.pieces() {
            let message = format!("it has {} pieces, and {CONFIG} only {}", pieces.len(), transformer.pieces());
            return Err(in_file(&path)(message));
        }

        let path = need(WEIGHTS)?;
        let parameters = transformer.import(tensors(name, &path)?, device).map_err(in_file(&path))?;
        Ok(Self { transformer, pieces, parameters })
    }
}

/// `model` or `organisation/model`, where no folder is called `organisation`.
fn is_hub_name(name: &str) -> bool {
    let is_word = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    match name.split_once('/') {
        Some((organisation, model)) => is_word(organisation) && is_word(model) && !Path::new(organisation).exists(),
        None => is_word(name),
    }
}

/// Whether a `vocab.txt` is for text in lower case, if the encoder's makers say.
fn lowercase(files: &impl Files) -> Result<Option<bool>> {
    #[derive(Deserialize)]
    struct Settings {
        do_lower_case: Option<bool>,
    }
    let Some(path) = files.first(&[TOKENIZER_CONFIG])? else { return Ok(None) };
    let settings: Settings =
        serde_json::from_str(text(&path)?.trim_start_matches('\u{feff}')).map_err(in_file(&path))?;
    Ok(settings.do_lower_case)
}

fn tensors(name: &str, path: &Path) -> Result<HashMap<String, Tensor>> {
    if path.ends_with(SAFETENSORS) {
        return candle_core::safetensors::load(path, &Device::Cpu)
            .map_err(|cause| in_file(path)(format!("the file is damaged or incomplete ({cause})")));
    }
    pickle::read(name, path)
}

fn text(path: &Path) -> Result<String> {
    fs::read_to_string(path).map_err(in_file(path))
}

fn error(place: impl Display, message: impl Display) -> Error {
    Error::Encoder { place: place.to_string(), message: message.to_string() }
}

fn in_file<E: Display>(path: &Path) -> impl FnOnce(E) -> Error {
    move |cause| error(path.display(), cause)
}
