//! A model on disk.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use candle_core::Tensor;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tlink_model::{Network, Parameters};
use tlink_text::Vocabulary;

use crate::{Device, Error, Features, Model, Recipe, Result, Schema};

const FORMAT: u64 = 1;
const DESCRIPTION: &str = "model.json";
const WEIGHTS: &str = "weights.safetensors";
const TOKENIZER: &str = "tokenizer.json";
const RECIPE: &str = "recipe.toml";
const CARD: &str = "README.md";

#[derive(Deserialize)]
struct Version {
    format: u64,
}

#[derive(Serialize, Deserialize)]
struct Description {
    format: u64,
    /// By file name. A flipped bit in the weights, or a recipe cut short, would otherwise load and predict nonsense.
    sha256: BTreeMap<String, String>,
    #[serde(flatten)]
    schema: Schema,
}

impl Model {
    /// Opens a model folder on the CPU.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self> {
        Self::load_on(folder, Device::Cpu)
    }

    /// Opens a model folder on any device, whichever it was trained on.
    pub fn load_on(folder: impl AsRef<Path>, device: Device) -> Result<Self> {
        let (folder, device) = (folder.as_ref(), device.open()?);
        let text = |path: &Path| fs::read_to_string(path).map_err(Error::file(path));

        let path = folder.join(DESCRIPTION);
        let (json, damaged) = (text(&path)?, |error| Error::damaged(&path, error));
        let json = json.trim_start_matches('\u{feff}');
        let Version { format } = serde_json::from_str(json).map_err(damaged)?;
        if format > FORMAT {
            return Err(Error::Newer { path, format });
        }
        let Description { sha256, schema, .. } = serde_json::from_str(json).map_err(damaged)?;
        let verify = |name: &str, bytes: &[u8]| match sha256.get(name) {
            Some(expected) if *expected == checksum(bytes) => Ok(()),
            _ => Err(Error::damaged(&folder.join(name), format_args!("its checksum is not the one in {DESCRIPTION}"))),
        };
        // Git and editors on Windows change line ends and add a byte-order mark, which change nothing here.
        let verified_text = |name: &str| {
            let text = text(&folder.join(name))?.trim_start_matches('\u{feff}').replace("\r\n", "\n");
            verify(name, text.as_bytes()).map(|()| text)
        };

        let path = folder.join(TOKENIZER);
        let vocabulary =
            Vocabulary::from_json(&verified_text(TOKENIZER)?).map_err(|error| Error::damaged(&path, error))?;
        verified_text(RECIPE)?;
        let features = Features::new(Recipe::load(folder.join(RECIPE))?, schema, vocabulary)?;

        let path = folder.join(WEIGHTS);
        let bytes = fs::read(&path).map_err(Error::file(&path))?;
        verify(WEIGHTS, &bytes)?;
        let mut parameters = Parameters::default();
        for (name, value) in
            candle_core::safetensors::load_buffer(&bytes, &device).map_err(|error| Error::damaged(&path, error))?
        {
            parameters.insert(&name, &value)?;
        }
        let network = Network::new(features.architecture(), parameters)
            .map_err(|error| Error::damaged(folder, format_args!("{WEIGHTS} does not fit the other files: {error}")))?;
        Ok(Self { features, network, card: text(&folder.join(CARD)).unwrap_or_default() })
    }

    /// Writes the model's five files into a folder, which is made if need be, over any with the same names.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        let folder = folder.as_ref();
        fs::create_dir_all(folder).map_err(Error::file(folder))?;
        let weights =
            serialize(self.network.parameters().iter().map(|(name, value)| (name.to_owned(), value.detach())))?;
        let (tokenizer, recipe) = (self.features.vocabulary.to_json(), self.recipe().to_toml()?);
        let mut description = Description { format: FORMAT, sha256: BTreeMap::new(), schema: self.schema().clone() };
        for (name, bytes) in [(WEIGHTS, &weights[..]), (TOKENIZER, tokenizer.as_bytes()), (RECIPE, recipe.as_bytes())] {
            replace(&folder.join(name), bytes)?;
            description.sha256.insert(name.into(), checksum(bytes));
        }
        let description = serde_json::to_string_pretty(&description).map_err(|error| Error::damaged(folder, error))?;
        replace(&folder.join(CARD), self.card.as_bytes())?;
        // Last, so that a folder with a description is whole.
        replace(&folder.join(DESCRIPTION), description.as_bytes())
    }
}

/// Writes a safetensors file. If that fails or is killed, a file that was there before is unharmed.
pub fn save_tensors(path: &Path, tensors: impl IntoIterator<Item = (String, Tensor)>) -> Result<()> {
    replace(path, &serialize(tensors)?)
}

/// Reads a safetensors file.
pub fn load_tensors(path: &Path, device: &candle_core::Device) -> Result<HashMap<String, Tensor>> {
    let bytes = fs::read(path).map_err(Error::file(path))?;
    candle_core::safetensors::load_buffer(&bytes, device).map_err(|error| Error::damaged(path, error))
}

fn serialize(tensors: impl IntoIterator<Item = (String, Tensor)>) -> Result<Vec<u8>> {
    safetensors::serialize(BTreeMap::from_iter(tensors), None).map_err(|error| Error::Tensor(error.to_string()))
}

fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_file(path, bytes).map_err(Error::file(path))
}

/// Writes a file that takes its name only when it is whole and on the disk.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let partial = path.with_added_extension("partial");
    let written = File::create(&partial).and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all()));
    written.and_then(|()| fs::rename(&partial, path)).inspect_err(|_| drop(fs::remove_file(&partial)))
}

fn checksum(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
