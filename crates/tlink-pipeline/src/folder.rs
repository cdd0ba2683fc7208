//! A model on disk.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use candle_core::{DType, Tensor};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tlink_model::{Network, Parameters, Transformer};
use tlink_text::{Pieces, Vocabulary};

use crate::{Chooser, Device, Error, Features, Lexicon, Model, Recipe, Result, Schema};

/// Format 2 adds layers and anchors. A model with neither is written in format 1.
const FORMAT: u64 = 2;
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    transformer: Option<Transformer>,
}

impl Model {
    /// The names of the files in a model's folder.
    pub const FILES: [&str; 5] = [DESCRIPTION, WEIGHTS, TOKENIZER, RECIPE, CARD];

    /// Opens a model folder on the CPU.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self> {
        Self::load_on(folder, Device::Cpu)
    }

    /// Opens a model folder on any device, whichever it was trained on.
    pub fn load_on(folder: impl AsRef<Path>, device: Device) -> Result<Self> {
        let folder = folder.as_ref();
        Self::read(folder, device, |name| fs::read(folder.join(name)).map(Cow::Owned))
    }

    /// Opens a model from the names and contents of its folder's files.
    pub fn from_files(files: &[(&str, &[u8])], device: Device) -> Result<Self> {
        let find = |name: &str| files.iter().find(|file| file.0 == name).map(|file| Cow::Borrowed(file.1));
        Self::read(Path::new(""), device, |name| find(name).ok_or(io::ErrorKind::NotFound.into()))
    }

    fn read<'a>(folder: &Path, device: Device, open: impl Fn(&str) -> io::Result<Cow<'a, [u8]>>) -> Result<Self> {
        let device = device.open()?;
        let bytes = |name: &str| open(name).map_err(Error::file(&folder.join(name)));
        let damaged = |name: &str, why: &dyn Display| Error::damaged(&folder.join(name), why);
        // Git and editors on Windows change line ends and add a byte-order mark, which change nothing here.
        let text = |name: &str| -> Result<String> {
            let bytes = bytes(name)?;
            let text = str::from_utf8(&bytes).map_err(|error| damaged(name, &error))?;
            Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
        };

        let json = text(DESCRIPTION)?;
        let Version { format } = serde_json::from_str(&json).map_err(|error| damaged(DESCRIPTION, &error))?;
        if format > FORMAT {
            return Err(Error::Newer { path: folder.join(DESCRIPTION), format });
        }
        let Description { sha256, schema, transformer, .. } =
            serde_json::from_str(&json).map_err(|error| damaged(DESCRIPTION, &error))?;
        let (tokenizer, recipe, weights) = (text(TOKENIZER)?, text(RECIPE)?, bytes(WEIGHTS)?);
        for (name, bytes) in [(TOKENIZER, tokenizer.as_bytes()), (RECIPE, recipe.as_bytes()), (WEIGHTS, &weights)] {
            if sha256.get(name) != Some(&checksum(bytes)) {
                return Err(damaged(name, &format_args!("its checksum is not the one in {DESCRIPTION}")));
            }
        }

        let lexicon = match transformer {
            Some(transformer) => {
                let pieces = Pieces::from_json(&tokenizer).map_err(|error| damaged(TOKENIZER, &error))?;
                Lexicon::Pieces(Box::new(pieces), transformer)
            }
            None => Lexicon::Words(Vocabulary::from_json(&tokenizer).map_err(|error| damaged(TOKENIZER, &error))?),
        };
        let features = Features::new(Recipe::from_toml(&recipe, &folder.join(RECIPE))?, schema, lexicon)?;
        let mut tensors =
            candle_core::safetensors::load_buffer(&weights, &device).map_err(|error| damaged(WEIGHTS, &error))?;
        let head = tensors.remove(Chooser::TABLE).zip(tensors.remove(Chooser::OUTPUT));
        let anchors = head.map(|(table, output)| {
            Chooser::new(&table, &output).ok_or_else(|| damaged(WEIGHTS, &"its head for anchors is misshapen"))
        });
        let (anchors, mut parameters) = (anchors.transpose()?.map(Arc::new), Parameters::default());
        for (name, value) in tensors {
            parameters.insert(&name, &value.to_dtype(DType::F32)?)?;
        }
        let network = Network::new(features.architecture(), parameters)
            .and_then(Network::finished)
            .map_err(|error| Error::damaged(folder, format_args!("{WEIGHTS} does not fit the other files: {error}")))?;
        Ok(Self { features, network, anchors, card: text(CARD).unwrap_or_default() })
    }

    /// Writes the model's five files into a folder, which is made if need be, over any with the same names.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        let folder = folder.as_ref();
        fs::create_dir_all(folder).map_err(Error::file(folder))?;
        let stored = self.recipe().stored_type();
        let anchors = self.anchor_parameters()?;
        let weights = self.network.parameters().iter().chain(anchors.iter());
        let weights = weights.map(|(name, value)| Ok((name.to_owned(), value.detach().to_dtype(stored)?)));
        let weights = serialize(weights.collect::<Result<Vec<_>>>()?)?;
        let (tokenizer, recipe) = (self.features.lexicon.to_json(), self.recipe().to_toml()?);
        let (schema, transformer) = (self.schema().clone(), self.features.lexicon.transformer().cloned());
        let format = if schema.layers.is_empty() && self.recipe().corpora.is_empty() && self.anchors.is_none() {
            1
        } else {
            FORMAT
        };
        let mut description = Description { format, sha256: BTreeMap::new(), schema, transformer };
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
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.prefix(".tlink-").tempfile_in(std::path::absolute(path)?.parent().unwrap_or(path))?;
    file.write_all(bytes).and_then(|()| file.as_file().sync_all())?;
    Ok(file.persist(path).map(drop)?)
}

fn checksum(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

/// A digest in hexadecimal.
pub fn hex(digest: &[u8]) -> String {
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}
