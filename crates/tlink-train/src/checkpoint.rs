//! The state of a stage on disk, under a name that says exactly which run it belongs to.

use std::fs;
use std::path::{Path, PathBuf};

use candle_core::{Device, Tensor, Var};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use tlink_document::Document;
use tlink_model::Parameters;
use tlink_pipeline::{Error, hex, load_tensors, save_tensors};

use crate::{Result, StageName};

const PREFIX: &str = "checkpoint-v";
const FORMAT: u32 = 1;
/// The history, as the bytes of its JSON. In the same file as the tensors, the two cannot fall out of step.
const HISTORY: &str = "history";

/// A SHA-256 of everything that a result depends on.
#[derive(Clone, Default)]
pub(crate) struct Fingerprint(Sha256);

impl Fingerprint {
    pub fn json(mut self, value: &impl Serialize) -> Self {
        self.0.update(serde_json::to_vec(value).expect("strings, numbers and documents are always valid JSON"));
        self
    }

    pub fn bytes(mut self, bytes: &[u8]) -> Self {
        self.0.update(bytes);
        self.json(&bytes.len())
    }

    pub fn words(mut self, words: &[u32]) -> Self {
        words
            .chunks(4096)
            .for_each(|words| self.0.update(Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()))));
        self.json(&words.len())
    }

    pub fn parameters(self, parameters: &Parameters) -> Result<Self> {
        parameters.iter().try_fold(self, |fingerprint, (name, value)| {
            let bits: Vec<u32> = value.flatten_all()?.to_vec1::<f32>()?.into_iter().map(f32::to_bits).collect();
            Ok(fingerprint.json(&name).words(&bits))
        })
    }

    pub fn hex(self) -> String {
        hex(&self.0.finalize())
    }
}

/// The SHA-256, in hexadecimal, of some documents with their annotations, in this order.
pub fn checksum<'a>(documents: impl IntoIterator<Item = &'a Document>) -> String {
    documents.into_iter().fold(Fingerprint::default(), Fingerprint::json).hex()
}

pub(crate) struct Checkpoint(pub PathBuf);

impl Checkpoint {
    pub fn new(folder: &Path, stage: StageName, fingerprint: Fingerprint) -> Result<Self> {
        fs::create_dir_all(folder).map_err(Error::file(folder))?;
        let stage = stage.to_string().replace(' ', "-");
        Ok(Self(folder.join(format!("{PREFIX}{FORMAT}-{stage}-{}.safetensors", &fingerprint.hex()[..32]))))
    }

    pub fn remove_all(folder: &Path) -> std::io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_name().to_str().is_some_and(|name| name.starts_with(PREFIX) && name.contains(".safetensors"))
            {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }

    pub fn save(&self, state: &[(String, &Var)], history: &impl Serialize) -> Result<()> {
        let json = serde_json::to_vec(history).map_err(|error| Error::damaged(&self.0, error))?;
        let tensors = state.iter().map(|(name, value)| (name.clone(), value.detach()));
        Ok(save_tensors(&self.0, tensors.chain([(HISTORY.into(), Tensor::new(json, &Device::Cpu)?)]))?)
    }

    /// Fills `state` and returns the history, if there is a checkpoint.
    pub fn restore<H: DeserializeOwned>(&self, state: &[(String, &Var)]) -> Result<Option<H>> {
        if !self.0.exists() {
            return Ok(None);
        }
        let damaged =
            |why: &dyn std::fmt::Display| Error::damaged(&self.0, format_args!("{why}; delete it to start afresh"));
        let tensors = load_tensors(&self.0, &Device::Cpu).map_err(|error| match error {
            Error::Damaged { message, .. } => damaged(&message),
            other => other,
        })?;
        let saved = |name: &str| tensors.get(name).ok_or_else(|| damaged(&format_args!("it has no `{name}`")));
        for (name, value) in state {
            value.set(&saved(name)?.to_device(value.device())?).map_err(|error| damaged(&error))?;
        }
        let json = saved(HISTORY)?.to_vec1::<u8>().map_err(|error| damaged(&error))?;
        Ok(Some(serde_json::from_slice(&json).map_err(|error| damaged(&error))?))
    }
}
